//! Derives steady headings from positions.
//!
//! A tracked head sways from side to side with each step, so the direction from one sample to the
//! next swings widely, and in a queue it is noise. Each path is therefore cut into chords that span
//! a whole stride, as radial-distance simplification does. An agent faces along its current chord,
//! and turns smoothly as it sets out on the next. So a heading depends only on the time, and one
//! who stands still does not turn.

use throng::glam::Vec2;
use throng_trajectory_reader::Trajectories;

use crate::axes::turn_between;

/// A chord ends once it has this many metres and seconds, or else the longer length alone.
const SHORTEST_CHORD: f32 = 0.4;
const STRIDE_SECONDS: f64 = 1.0;
const LONGEST_CHORD: f32 = 2.0;
/// An agent has not set out while it is within this many metres of its chord's start.
const SWAY: f32 = 0.15;
/// A turn takes at most this many seconds.
const TURN_SECONDS: f64 = 1.2;
/// At most this many turns on either side of a time are still under way.
const OVERLAP: usize = 3;

#[derive(Clone, Copy, Debug)]
struct Turn {
    /// The turn is half done at this time.
    time: f64,
    seconds: f32,
    /// This is the heading after the turn.
    heading: f32,
}

#[derive(Debug)]
pub(super) struct Headings {
    turns: Vec<Turn>,
    /// An agent's turns start at its index here, and end where the next agent's start.
    starts: Vec<u32>,
}

impl Headings {
    pub fn new(data: &Trajectories) -> Self {
        let (times, positions) = (data.times(), data.positions());
        let (mut turns, mut starts) = (Vec::new(), vec![0]);
        for agent in data.agents() {
            let (samples, first_turn) = (agent.samples(), turns.len());
            let (mut anchor, mut departure) = (samples.start, samples.start);
            for sample in samples.clone().skip(1) {
                if data.is_teleport(sample) {
                    (anchor, departure) = (sample, sample);
                    continue;
                }
                let chord = positions[sample] - positions[anchor];
                let (length, seconds) = (chord.length(), times[sample] - times[anchor]);
                let is_whole = length >= SHORTEST_CHORD && seconds >= STRIDE_SECONDS;
                let shortest_last =
                    if turns.len() == first_turn { 0.2 * SWAY } else { SHORTEST_CHORD };
                let is_last = sample + 1 == samples.end && length >= shortest_last;
                if is_whole || is_last || length >= LONGEST_CHORD {
                    turns.push(Turn::along(chord, times[departure], seconds));
                    (anchor, departure) = (sample, sample);
                } else if length < SWAY {
                    departure = sample;
                }
            }
            starts.push(turns.len() as u32);
        }
        Self { turns, starts }
    }

    /// Returns radians anticlockwise from east, or `None` for an agent that never moves.
    pub fn at(&self, agent: usize, time: f64) -> Option<f32> {
        let turns = &self.turns[self.starts[agent] as usize..self.starts[agent + 1] as usize];
        let next = turns.partition_point(|turn| turn.time <= time);
        let near = &turns[next.saturating_sub(OVERLAP + 1)..turns.len().min(next + OVERLAP)];
        let turned = near.windows(2).map(|pair| {
            let share = ((time - pair[1].time) as f32 / pair[1].seconds + 0.5).clamp(0.0, 1.0);
            turn_between(pair[0].heading, pair[1].heading) * share * share * (3.0 - 2.0 * share)
        });
        Some(near.first()?.heading + turned.sum::<f32>())
    }
}

impl Turn {
    fn along(chord: Vec2, time: f64, chord_seconds: f64) -> Self {
        let seconds = (chord_seconds / STRIDE_SECONDS).clamp(1e-6, 1.0) * TURN_SECONDS;
        Self { time, seconds: seconds as f32, heading: chord.to_angle() }
    }
}
