//! Setting a held clip's time by hand, and raising the markers that the change passes.

use super::chunk::RaisedMarker;
use super::commands::FigureCommands;
use super::compiled::rate_of;
use super::markers::MAX_REPEATS;
use super::play::Play;
use super::state::{Playhead, Stage};

impl FigureCommands<'_> {
    /// Holds a clip still at `seconds`, and starts it first if the figure does not hold it yet.
    pub fn set_clip_time(&mut self, clip: u16, play: &Play<'_>, seconds: f32) {
        let Self { index, animator, time, .. } = *self;
        self.begin_change();
        self.chunk.report_ends(index, time, |_| false);
        let to = f64::from(seconds) * f64::from(rate_of(animator.seconds[usize::from(clip)]));
        let to = if play.looping { to } else { to.clamp(0.0, 1.0) };
        if !self.holds(clip, play) {
            self.play(clip, &play.speed(0.0).from_phase(to as f32));
        }

        let held = self.chunk.held(index);
        let (from, to_swept) = swept_phases(held.phase(self.clock()), to, play.looping);
        let is_starting = held.stage == Stage::Starting;
        let from = if is_starting { from - 1e-6 } else { from };
        for marker in animator.markers.iter().filter(|marker| marker.motion == clip) {
            // A loop's end has the phase of its start, but has not been reached then.
            let from = if is_starting && marker.phase == 1.0 { from + 1e-6 } else { from };
            let lap = |phase: f64| (phase - f64::from(marker.phase) + 1e-7).floor() as i64;
            let (first, last) = (lap(from).saturating_add(1), lap(to_swept));
            let laps = if play.looping { first..=last } else { first.max(0)..=last.min(0) };
            let raised = |_| RaisedMarker { index: index as u32, time, name: marker.name.clone() };
            self.chunk.raised.extend(laps.take(MAX_REPEATS as usize).map(raised));
        }

        // A clip that is taken back from its end can end again.
        let stage =
            if held.stage == Stage::Ended && to >= 1.0 { held.stage } else { Stage::Playing };
        let mut still = Playhead { offset: to, rate: 0.0, stage, ..held };
        if to >= 1.0 {
            self.chunk.finish_held(index, &mut still, time);
        }
        self.chunk.change_held(index, |held| *held = still);
    }
}

/// Gives the phases between which markers are passed when a clip is put from one to the other. A loop
/// that goes back by more than half its length has wrapped round. No marker is raised backwards.
fn swept_phases(from: f64, to: f64, looping: bool) -> (f64, f64) {
    if !looping {
        return (from.clamp(0.0, 1.0), to);
    }
    // A loop that has played by itself has counted laps that the caller knows nothing of.
    let from = if from - to >= 1.0 { to.floor() + from.rem_euclid(1.0) } else { from };
    (from, if from - to > 0.5 { to + 1.0 } else { to })
}
