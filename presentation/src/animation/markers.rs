//! Raising an event each time a playing clip passes a marker.

use std::sync::Arc;

use super::player::{Cycle, Tier};
use super::program::{Marker, Program, Stop};
use super::troupe::Troupe;

/// After a longer step than this many seconds, only the markers of its last part are raised.
const LONGEST_LOOK_BACK: f64 = 10.0;
/// The most times that one marker is raised in one step, however fast its clip runs.
const MOST_REPEATS: i64 = 256;
/// In phase. It keeps a marker that falls exactly on a step's edge on one side, despite rounding.
const EDGE: f64 = 1e-7;

#[derive(Debug)]
pub(crate) struct Raised {
    pub seat: u32,
    pub time: f64,
    pub name: Arc<str>,
}

impl Troupe {
    /// Raises what the figure's newest cycles passed since the last call. Those fading out are silent.
    pub(super) fn raise_markers(&mut self, seat: usize, program: &Program, time: f64) {
        let since = std::mem::replace(&mut self.marked[seat], time).max(time - LONGEST_LOOK_BACK);
        let player = self.players[seat];
        if since >= time || player.speed == 0.0 {
            return;
        }
        let (from, to) = (player.clock(since), player.clock(time));
        let mut raised = std::mem::take(&mut self.raised);
        let mut sweep = |cycle: &Cycle, from: f64| {
            let heaviest = self.heaviest_stop(seat, program, cycle);
            let cycle = match heaviest {
                Some(&Stop { clip, own_rate: Some(rate), .. }) => {
                    Cycle::through(clip, true, rate, 0.0, 0.0)
                }
                _ => *cycle,
            };
            // A blend raises a marker only while its heaviest clip has one of that name.
            let is_heard = |marker: &&Marker| {
                heaviest.is_none_or(|stop| {
                    let mut all = program.markers.iter();
                    all.any(|own| own.reel == stop.clip && own.name == marker.name)
                })
            };
            let markers = program.markers.iter().filter(|marker| marker.reel == cycle.reel);
            for marker in markers.filter(is_heard) {
                raised.extend(crossings(&cycle, marker.phase, from, to).map(|clock| Raised {
                    seat: seat as u32,
                    time: ((clock - player.epoch) / f64::from(player.speed)).min(time),
                    name: marker.name.clone(),
                }));
            }
        };
        let mut held_from = from;
        for overlay in self
            .overlays_of(seat)
            .filter(|overlay| overlay.tier > Tier::Held && overlay.ends.is_infinite())
        {
            sweep(&overlay.cycle, from);
            if overlay.tier == Tier::Shot {
                let end = (1.0 - overlay.cycle.offset) / f64::from(overlay.cycle.rate);
                held_from = held_from.max(end).min(to);
            }
        }
        sweep(&self.held(seat), held_from);
        self.raised = raised;
    }

    fn heaviest_stop<'a>(
        &self,
        seat: usize,
        program: &'a Program,
        cycle: &Cycle,
    ) -> Option<&'a Stop> {
        let blend = program.blend(cycle.reel)?;
        let (low, high, share) = blend.around(self.parameter(seat, blend.parameter));
        Some(if share < 0.5 { low } else { high })
    }
}

/// The readings of the figure's clock, after `from` and up to `to`, at which `cycle` passes `phase`.
fn crossings(cycle: &Cycle, phase: f32, from: f64, to: f64) -> impl Iterator<Item = f64> {
    // A clip played once starts exactly on a marker at 0, which must still count as passed.
    let phase = if cycle.looping { f64::from(phase) } else { f64::from(phase).max(2.0 * EDGE) };
    let lap = |clock: f64| (cycle.phase(clock) - phase + EDGE).floor() as i64;
    let (a, b) = (lap(from), lap(to));
    let (first, last) = (a.min(b).saturating_add(1), a.max(b));
    let laps = if cycle.looping {
        first.max(last.saturating_sub(MOST_REPEATS))..=last
    } else {
        first.max(0)..=last.min(0)
    };
    laps.map(move |lap| (lap as f64 + phase - cycle.offset) / f64::from(cycle.rate))
}
