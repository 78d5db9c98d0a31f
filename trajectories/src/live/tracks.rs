//! Keeps the recent past of each live agent, which is all that speeds, headings and trails need.

use std::collections::{BTreeMap, VecDeque};
use std::f32::consts::FRAC_PI_2;

use throng::glam::Vec2;

use crate::axes::{raise, turn_between};
use crate::figure::Figure;
use crate::player::motion::SPEED_WINDOW;
use crate::plot::trails::{Segment, TrailPoint, TrailTimes};

/// An agent heads along the chord from where it last chose a heading, once that is this many metres.
const CHORD: f32 = 0.3;
/// It turns towards that heading with this time constant, in seconds.
const TURN_SECONDS: f64 = 0.2;
/// A step is a jump if it crosses this share of the field and is this many times the usual step.
const JUMP_SHARE: f32 = 0.5;
const JUMP_RATIO: f32 = 3.0;
/// Where everyone's steps are tiny, a step of less than this many metres is still no jump.
const SHORTEST_JUMP: f32 = 0.5;

/// What a tick says of one agent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sighting {
    pub id: u64,
    pub position: Vec2,
    pub value: f64,
    pub height: Option<f32>,
}

#[derive(Clone, Copy, Debug)]
struct Sample {
    time: f64,
    position: Vec2,
    /// This counts the agent's jumps so far.
    leg: usize,
    /// The agent was gone between the sample before and this one.
    returns: bool,
    value: f64,
    /// These two hold on the way to this sample from the one before.
    speed: f32,
    course: Option<f32>,
    /// This is the heading on reaching this sample.
    heading: f32,
}

#[derive(Debug)]
struct Track {
    /// There is at least one.
    samples: VecDeque<Sample>,
    anchor: Vec2,
    height: Option<f32>,
}

#[derive(Debug, Default)]
pub(super) struct Tracks {
    /// The order of the ids makes pictures repeatable.
    tracks: BTreeMap<u64, Track>,
    latest: Option<f64>,
    steps: Vec<f32>,
    /// This is the median of the last tick's steps that moved, in metres.
    usual_step: f32,
}

impl Tracks {
    /// Adds a tick in a field of this size, and forgets what a trail of `trail` seconds does not need.
    pub fn add(&mut self, time: f64, sightings: &[Sighting], field: Vec2, trail: f64) {
        let previous = self.latest.replace(time).unwrap_or(time);
        let is_long = |step: Vec2| {
            step.length() > SHORTEST_JUMP && step.abs().cmpgt(JUMP_SHARE * field).any()
        };
        let steps = sightings
            .iter()
            .filter_map(|seen| Some(seen.position - self.tracks.get(&seen.id)?.last().position));
        self.steps.clear();
        self.steps.extend(steps.map(Vec2::length).filter(|&metres| metres > 0.0));
        if let Some(middle) = self.steps.len().checked_sub(1).map(|last| last / 2) {
            let median = *self.steps.select_nth_unstable_by(middle, f32::total_cmp).1;
            // With so few agents, the median may itself be a jump.
            let is_reliable = self.steps.len() > 2 || self.usual_step == 0.0;
            let before = std::mem::replace(&mut self.usual_step, median);
            self.usual_step = if is_reliable { median } else { median.min(1.5 * before) };
        }
        for seen in sightings {
            let track = self.tracks.entry(seen.id).or_insert_with(|| Track::new(time, seen));
            let last = track.last();
            let step = seen.position - last.position;
            let jumps = is_long(step) && step.length() > JUMP_RATIO * self.usual_step;
            if last.time < time {
                track.extend(time, seen, jumps, last.time < previous);
            }
        }
        let needed = previous - trail.max(SPEED_WINDOW);
        self.tracks.retain(|_, track| {
            while track.samples.get(1).is_some_and(|second| second.time <= needed) {
                track.samples.pop_front();
            }
            track.last().time >= previous - trail
        });
    }

    /// Replaces `figures` with those at a time between the last two ticks.
    pub fn figures(&self, time: f64, by_speed: bool, figures: &mut Vec<Figure>) {
        figures.clear();
        figures.extend(self.tracks.iter().filter_map(|(&id, track)| {
            let Sample { position, heading, speed, value, .. } = track.at(time)?;
            Some(Figure {
                id,
                vehicle: None,
                position: raise(position, 0.0),
                heading,
                speed,
                height: track.height,
                value: if by_speed { speed.into() } else { value },
                is_riding: false,
            })
        }));
    }

    /// Replaces `segments` with the trails of `seconds` at a time between the last two ticks.
    pub fn trails(&self, time: f64, seconds: f64, by_speed: bool, segments: &mut Vec<Segment>) {
        segments.clear();
        let times = TrailTimes::new(seconds, self.tracks.len());
        for track in self.tracks.values() {
            let point_at = |time: f64| {
                let Sample { position, leg, speed, value, .. } = track.at(time)?;
                let value = if by_speed { speed.into() } else { value };
                Some(TrailPoint { position: raise(position, 0.0), leg, value })
            };
            times.trace(time, [track.samples[0].time, track.last().time], point_at, segments);
        }
    }
}

impl Track {
    fn new(time: f64, seen: &Sighting) -> Self {
        let Sighting { position, value, height, .. } = *seen;
        let first = Sample {
            time,
            position,
            leg: 0,
            returns: false,
            value,
            speed: 0.0,
            course: None,
            heading: -FRAC_PI_2,
        };
        Self { samples: VecDeque::from([first]), anchor: position, height }
    }

    fn last(&self) -> Sample {
        self.samples[self.samples.len() - 1]
    }

    fn extend(&mut self, time: f64, seen: &Sighting, jumps: bool, returns: bool) {
        let (Sighting { position, value, .. }, last) = (*seen, self.last());
        let leg = last.leg + usize::from(jumps || returns);
        let mut next = Sample { time, position, value, leg, returns, ..last };
        self.height = seen.height;
        if leg != last.leg {
            self.anchor = position;
            return self.samples.push_back(next);
        }
        let is_old = |old: &Sample| old.leg < leg || old.time < time - SPEED_WINDOW;
        let from = self.samples.get(self.samples.partition_point(is_old)).unwrap_or(&last);
        next.speed = position.distance(from.position) / (time - from.time) as f32;
        let chord = position - self.anchor;
        if chord.length() >= CHORD {
            (next.course, self.anchor) = (Some(chord.to_angle()), position);
        } else if last.course.is_none() && chord != Vec2::ZERO {
            next.course = Some(chord.to_angle());
        }
        if let (None, Some(course)) = (last.course, next.course) {
            // One who has not moved yet faces the way that it first goes.
            self.samples.iter_mut().for_each(|sample| sample.heading = course);
        }
        next.heading = turned(self.last().heading, next.course, time - last.time);
        self.samples.push_back(next);
    }

    /// Interpolates the samples. The agent waits at the near side of a jump until the far side's time.
    fn at(&self, time: f64) -> Option<Sample> {
        let reached = self.samples.partition_point(|sample| sample.time <= time);
        let from = self.samples[reached.checked_sub(1)?];
        let Some(to) = self.samples.get(reached) else {
            return (from.time == time).then_some(from);
        };
        if to.leg != from.leg {
            return (!to.returns || from.time == time).then_some(from);
        }
        let share = ((time - from.time) / (to.time - from.time)) as f32;
        let heading = turned(from.heading, to.course, time - from.time);
        Some(Sample {
            position: from.position.lerp(to.position, share),
            speed: to.speed,
            heading,
            ..from
        })
    }
}

/// Turns a heading towards a course for some seconds, by exponential smoothing.
fn turned(heading: f32, course: Option<f32>, seconds: f64) -> f32 {
    let share = 1.0 - (-seconds / TURN_SECONDS).exp() as f32;
    heading + course.map_or(0.0, |course| turn_between(heading, course) * share)
}
