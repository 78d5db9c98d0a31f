//! Animation events: raising one each time that a playing clip passes a marker.

use super::blend::Stop;
use super::chunk::{AnimationChunk, RaisedMarker};
use super::compiled::{CompiledAnimator, Marker};
use super::state::{LayerPriority, Playhead};

/// After a longer step than this many seconds, only the markers of its last part are raised.
const MAX_LOOK_BACK: f64 = 10.0;
/// One marker is raised at most this many times in one step, however fast its clip runs.
pub(super) const MAX_REPEATS: i64 = 256;
/// This much phase keeps a marker that falls exactly on a step's edge on one side, despite rounding.
const PHASE_EPSILON: f64 = 1e-7;
/// Within this much phase of a marker, on either side, a figure is swept in every step.
const TIMER_MARGIN: f64 = 10.0 * PHASE_EPSILON;

impl AnimationChunk {
    /// Raises what the figure's newest playheads passed since the last call. Those fading out are silent.
    pub(super) fn raise_markers(&mut self, index: usize, animator: &CompiledAnimator, time: f64) {
        let since = self.markers_since(index).max(time - MAX_LOOK_BACK);
        self.markers_raised_until[index] = time;
        let record = self.records[index];
        if since >= time || record.speed == 0.0 {
            return;
        }
        let (from, to) = (record.clock(since), record.clock(time));
        let mut raised = std::mem::take(&mut self.raised);
        let mut sweep = |playhead: &Playhead, from: f64| {
            let heaviest = self.heaviest_stop(index, animator, playhead);
            let playhead = swept_playhead(playhead, heaviest);
            // A blend raises a marker only while its heaviest clip has one of that name.
            let is_raised = |marker: &&Marker| {
                heaviest.is_none_or(|stop| {
                    let mut all = animator.markers.iter();
                    all.any(|own| own.motion == stop.clip && own.name == marker.name)
                })
            };
            let markers = animator.markers.iter().filter(|marker| marker.motion == playhead.motion);
            for marker in markers.filter(is_raised) {
                raised.extend(crossings(&playhead, marker.phase, from, to).map(|clock| {
                    RaisedMarker {
                        index: index as u32,
                        time: ((clock - record.clock_offset) / f64::from(record.speed)).min(time),
                        name: marker.name.clone(),
                    }
                }));
            }
        };
        let mut held_from = from;
        for crossfade in self.crossfades_of(index).filter(|crossfade| {
            crossfade.priority > LayerPriority::Held && crossfade.ends.is_infinite()
        }) {
            sweep(&crossfade.playhead, from);
            if crossfade.priority == LayerPriority::OneShot {
                let end = (1.0 - crossfade.playhead.offset) / f64::from(crossfade.playhead.rate);
                held_from = held_from.max(end).min(to);
            }
        }
        let mut held = self.held(index);
        if held_from != from {
            held.leave_start();
        }
        sweep(&held, held_from);
        self.raised = raised;
        self.records[index].base.leave_start();
        self.change_crossfades(index, |crossfade| crossfade.playhead.leave_start());
    }

    /// Gives the scene time after which a figure's markers are still to be raised. A figure whose
    /// timer did not expire in the last step passed none in it.
    #[inline]
    pub(super) fn markers_since(&self, index: usize) -> f64 {
        let until = self.markers_raised_until[index];
        if self.records[index].is_new { until } else { until.max(self.timers.last_step()) }
    }

    /// Gives a scene time, from `time` on, before which the figure passes no marker.
    pub(super) fn next_marker(&self, index: usize, animator: &CompiledAnimator, time: f64) -> f64 {
        let (record, held) = (&self.records[index], self.held(index));
        if record.speed == 0.0 {
            return f64::INFINITY;
        }
        let over = self.crossfades_of(index).filter(|it| it.priority > LayerPriority::Held);
        let mut next = f64::INFINITY;
        for playhead in over.map(|crossfade| &crossfade.playhead).chain([&held]) {
            if playhead.is_starting() {
                return time;
            }
            let playhead = swept_playhead(playhead, self.heaviest_stop(index, animator, playhead));
            let pace = f64::from(playhead.rate) * f64::from(record.speed);
            let phase = playhead.phase(record.clock(time));
            for marker in animator.markers.iter().filter(|it| it.motion == playhead.motion) {
                let ahead = (f64::from(marker.phase) - phase) * pace.signum() + TIMER_MARGIN;
                let ahead = if playhead.looping { ahead.rem_euclid(1.0) } else { ahead };
                if ahead >= 0.0 && pace != 0.0 {
                    next = next.min(time + (ahead - 2.0 * TIMER_MARGIN) / pace.abs());
                }
            }
        }
        next
    }

    fn heaviest_stop<'a>(
        &self,
        index: usize,
        animator: &'a CompiledAnimator,
        playhead: &Playhead,
    ) -> Option<&'a Stop> {
        let blend = animator.blend(playhead.motion)?;
        Some(blend.heaviest(self.blend_value(index, blend)))
    }
}

/// Gives the playhead whose markers count: that of a blend's heaviest clip if the clip keeps its own pace.
fn swept_playhead(playhead: &Playhead, heaviest: Option<&Stop>) -> Playhead {
    match heaviest {
        Some(&Stop { clip, own_rate: Some(rate), .. }) => {
            Playhead { stage: playhead.stage, ..Playhead::at_phase(clip, true, rate, 0.0, 0.0) }
        }
        _ => *playhead,
    }
}

/// Lists the readings of the figure's clock, after `from` and up to `to`, at which `playhead` passes `phase`.
/// For a playhead that is starting, `from` itself counts too.
fn crossings(playhead: &Playhead, phase: f32, from: f64, to: f64) -> impl Iterator<Item = f64> {
    // A clip played once starts exactly on a marker at 0, which must still count as passed.
    let phase =
        if playhead.looping { f64::from(phase) } else { f64::from(phase).max(2.0 * PHASE_EPSILON) };
    let lap = |clock: f64, nudge: f64| (playhead.phase(clock) - phase + nudge).floor() as i64;
    // A loop's end has the phase of its start, but has not been reached then.
    let counts_start = playhead.is_starting() && playhead.rate > 0.0 && phase < 1.0 - PHASE_EPSILON;
    let a = lap(from, if counts_start { -PHASE_EPSILON } else { PHASE_EPSILON });
    let b = lap(to, PHASE_EPSILON);
    let (first, last) = (a.min(b).saturating_add(1), a.max(b));
    let laps = if playhead.looping {
        first.max(last.saturating_sub(MAX_REPEATS))..=last
    } else {
        first.max(0)..=last.min(0)
    };
    laps.map(move |lap| (lap as f64 + phase - playhead.offset) / f64::from(playhead.rate))
}
