//! The presentation clock, and the captures on either side of it.
//!
//! The timeline decides when each capture takes effect. It never touches the scene.

pub(crate) mod clock;
pub(super) mod interpolation;

use std::collections::VecDeque;

use crate::capture::Capture;
use crate::capture::contents::{BirthRecord, Contents};
use crate::capture::stamp::{Stamp, TIME_TOLERANCE};
use crate::inbox::Inbox;
use crate::inbox::backlog::ClockRange;
use clock::Clock;
use interpolation::Interval;

/// When the bridge catches up after an overflow or a replay, it drops the cues older than this many seconds.
const MAX_CUE_AGE: f64 = 0.25;

/// The moment that a frame shows.
#[derive(Clone, Copy, Debug)]
pub(super) struct FrameTime {
    /// The presentation clock's reading.
    pub seconds: f64,
    /// Whether the inbox lost captures since the last frame, because it held too many.
    pub overflowed: bool,
    /// Whether the bridge is coming back from a replay.
    pub resumed: bool,
}

impl FrameTime {
    /// Whether this frame plays the cues of a capture that takes effect at `time`.
    pub fn plays_cues_from(self, time: f64) -> bool {
        !(self.overflowed || self.resumed) || self.seconds - time < MAX_CUE_AGE
    }
}

#[derive(Debug, Default)]
pub(super) struct Timeline {
    clock: Clock,
    /// The stamp of the newest capture that has been applied.
    applied: Stamp,
    /// Whether that capture was thinned, in which case its bound values were never applied.
    applied_was_thinned: bool,
    /// The newest capture that has been applied and that has transforms.
    shown: Option<Capture>,
    /// The captures that have left the inbox but are not applied yet. Between frames, it holds at
    /// most the one that the clock is heading for.
    ahead: VecDeque<Capture>,
    /// Whether the next frame is the first after a replay.
    resumed: bool,
}

impl Timeline {
    /// Sets the clock as near to the time that `wanted` gives as the captures allow. It takes from
    /// the inbox what the clock has reached, and one capture more. Before the first capture there is no time.
    pub fn advance(
        &mut self,
        inbox: &Inbox,
        wanted: impl FnOnce(&mut Clock, &ClockRange) -> f64,
    ) -> Option<FrameTime> {
        let mut backlog = inbox.backlog();
        let range = backlog.begin_frame()?;
        if range.restarted {
            self.clock = Clock::default();
            self.ahead.clear();
        }
        let wanted = wanted(&mut self.clock, &range);
        let seconds = self.clock.set(wanted, &range);
        let overflowed = backlog.take_due(seconds, &mut self.ahead);
        Some(FrameTime { seconds, overflowed, resumed: std::mem::take(&mut self.resumed) })
    }

    /// Makes the next frame start from the shown capture again, as a reset that holds `population`.
    pub fn resume(&mut self, population: Vec<BirthRecord>) {
        self.resumed = true;
        if let Some(mut shown) = self.shown.take() {
            shown.contents.make_reset(population);
            self.ahead.push_front(shown);
        }
    }

    /// Takes the next capture that `time` has reached. Apply it, then pass it to [`mark_applied`](Self::mark_applied).
    pub fn pop_due(&mut self, time: f64) -> Option<Capture> {
        self.ahead.pop_front_if(|capture| capture.seconds() <= time + TIME_TOLERANCE)
    }

    /// Records that a capture has taken effect, and keeps it to interpolate from.
    pub fn mark_applied(&mut self, mut capture: Capture) {
        self.applied = capture.contents.stamp;
        self.applied_was_thinned = capture.contents.is_thinned();
        if self.applied.full {
            // This list holds the whole population, and nothing reads it again.
            capture.contents.births = Vec::new();
        }
        if !self.applied_was_thinned {
            self.shown = Some(capture);
        }
    }

    /// The stamp of the newest capture that has been applied.
    pub fn applied(&self) -> &Stamp {
        &self.applied
    }

    /// The newest capture that has been applied and that has transforms.
    pub fn shown(&self) -> Option<&Contents> {
        self.shown.as_ref().map(|shown| &shown.contents)
    }

    /// Lists the captures that have left the inbox and are yet to take effect.
    pub fn ahead(&self) -> impl Iterator<Item = &Contents> {
        self.ahead.iter().map(|capture| &capture.contents)
    }

    /// Drops the shown capture, whose slots mean nothing after a reset.
    pub fn forget_shown(&mut self) {
        self.shown = None;
    }

    /// The shown capture, if it comes directly before `next`. In any other capture, a slot may
    /// belong to another entity than it does in `next`.
    pub fn shown_just_before(&self, next: &Stamp) -> Option<&Contents> {
        self.shown().filter(|shown| next.follows(&shown.stamp))
    }

    /// The capture whose bound values the companions hold when `next` takes effect. There is none
    /// if values were skipped, and then every value of `next` counts as changed.
    pub fn values_before(&self, next: &Stamp) -> Option<&Contents> {
        let after_gap = next.full && !next.follows(&self.applied);
        self.shown().filter(|_| !self.applied_was_thinned && !after_gap)
    }

    /// The two captures between which `time` lies, with their transforms ready to be shared.
    pub fn interval(&mut self, time: f64) -> Option<Interval<'_>> {
        for capture in self.shown.iter_mut().chain(self.ahead.front_mut()) {
            capture.contents.transforms.share();
        }
        Some(Interval::new(self.shown()?, self.ahead.front().map(|next| &next.contents), time))
    }
}
