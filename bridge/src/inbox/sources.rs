//! Choosing which stream is shown, and noticing when captures come that cannot be.
//!
//! A new stream takes over with its first full capture. The one that it replaces is *retired*, and
//! may still send late captures, or never stop. So a retired stream comes back only by failover: at
//! a frame, and if the shown stream has sent nothing since the retired one began again.

use crate::capture::Capture;
use crate::capture::pool::Maker;
use crate::capture::stamp::{Stamp, TIME_TOLERANCE};
use crate::reorder::{Delivery, ReorderBuffer};

/// This many retired streams are remembered. An older one counts as new.
const MAX_RETIRED: usize = 8;
/// The shown stream has stopped once it has missed this many of its ticks.
const MISSED_TICKS: f64 = 2.0;
/// Against a stream that has been sending at the same time, it must be silent for this many seconds more.
const RIVAL_TIMEOUT: f64 = 1.0;
/// The picture counts as stalled after a second's worth of unusable captures, within these bounds.
const STALL_CAPTURES: (f64, f64) = (16.0, 60.0);

#[derive(Debug)]
struct Retired {
    /// The stamp of its last capture that was delivered.
    last: Stamp,
    step: f64,
    maker: Maker,
    /// The shown stream's time when this one last sent anything.
    heard_at: f64,
    /// Whether it has been sending at the same time as the shown stream.
    is_rival: bool,
    /// Whether its maker has been asked for a full capture since it was last heard from.
    is_asked: bool,
}

/// What a retired stream has sent since the shown one last sent anything.
#[derive(Debug)]
struct Comeback {
    first: Stamp,
    held: ReorderBuffer<Capture>,
    /// Whether it may take over, once it has a full capture.
    is_allowed: bool,
}

#[derive(Debug, Default)]
pub(super) struct Sources {
    reorder: ReorderBuffer<Capture>,
    /// The length of the shown stream's ticks.
    step: f64,
    maker: Maker,
    /// The stream that was retired last is at the end.
    retired: Vec<Retired>,
    comeback: Option<Comeback>,
    /// How many captures in a row could not be used.
    unusable: u32,
    /// Whether a stall has begun that has not been reported.
    stall_began: bool,
}

impl Sources {
    /// The stamp of the last capture that was delivered.
    pub fn last(&self) -> Option<Stamp> {
        self.reorder.last()
    }

    /// Whether captures are waiting for one that has not come.
    pub fn has_gap(&self) -> bool {
        let needs_full = |it: &Comeback| it.is_allowed && !it.held.holds_full();
        self.reorder.has_gap() || self.comeback.as_ref().is_some_and(needs_full)
    }

    /// Gives a capture back if it is the next to be shown. Otherwise it is held or dropped.
    pub fn admit(&mut self, capture: Capture) -> Option<Capture> {
        let stamp = capture.contents.stamp;
        if let Some(index) = self.retired.iter().position(|old| old.last.stream == stamp.stream) {
            self.hold_retired(index, capture);
            return None;
        }
        let last = self.last().filter(|last| last.stream == stamp.stream);
        match self.reorder.delivery(&stamp) {
            Delivery::Deliver => return Some(capture),
            Delivery::Discard if last.is_some_and(|last| last.sequence == stamp.sequence) => {}
            Delivery::Discard => _ = self.count_unusable(),
            Delivery::Hold => {
                // A full capture would overtake any that are only late, and lose their cues and exits.
                let is_under_way = last.is_none() && stamp.sequence > STALL_CAPTURES.1 as u64;
                if self.count_unusable() || is_under_way {
                    capture.maker().request_full();
                }
                self.reorder.hold(stamp, capture.contents.array_bytes(), capture);
            }
        }
        None
    }

    /// Takes a held capture that can now be delivered.
    pub fn next_held(&mut self) -> Option<Capture> {
        self.reorder.next_held()
    }

    /// Records that a capture from [`admit`](Self::admit) or [`next_held`](Self::next_held) is in the queue.
    pub fn mark_delivered(&mut self, capture: &Capture) {
        let stamp = capture.contents.stamp;
        self.dismiss_comeback();
        if self.last().is_none_or(|last| last.stream != stamp.stream) {
            self.retire();
            self.maker = capture.maker();
            self.retired.iter_mut().for_each(|old| old.heard_at = stamp.time);
        }
        self.reorder.mark_delivered(stamp);
        (self.step, self.unusable) = (capture.contents.step, 0);
        for old in &mut self.retired {
            let silence = stamp.time - old.heard_at + TIME_TOLERANCE;
            old.is_rival &= silence < RIVAL_TIMEOUT + MISSED_TICKS * old.step;
            // It has stopped, so its next capture is a return, which a full one makes at once.
            if !old.is_rival && !old.is_asked && silence >= old.step && old.maker.is_local() {
                old.is_asked = true;
                old.maker.request_full();
            }
        }
    }

    /// Lets a retired stream take over, if it is ready to. Its captures are then the held ones.
    /// `is_unseen` says that no frame has shown the present stream yet.
    pub fn fail_over(&mut self, is_unseen: bool) {
        let Some(comeback) = self.comeback.take_if(|it| it.is_allowed && it.held.holds_full())
        else {
            return;
        };
        let stream = comeback.first.stream;
        // What follows so closely on a change of stream was on its way before the change.
        if is_unseen && self.retired.last().is_some_and(|old| old.last.stream == stream) {
            return;
        }
        self.retired.retain(|old| old.last.stream != stream);
        self.retire();
        self.reorder = comeback.held;
    }

    /// Keeps a stream that the program is running from being replaced by a retired one.
    pub fn defend(&mut self, stream: u64) {
        if self.last().is_some_and(|last| last.stream == stream) {
            self.dismiss_comeback();
        }
    }

    /// Makes a stream count as new, and returns whether it was retired.
    pub fn reinstate(&mut self, stream: u64) -> bool {
        self.comeback.take_if(|comeback| comeback.first.stream == stream);
        self.retired.extract_if(.., |old| old.last.stream == stream).count() > 0
    }

    /// Counts a capture that could not be used, and returns whether the picture has stalled.
    pub fn count_unusable(&mut self) -> bool {
        let limit = self.step.recip().clamp(STALL_CAPTURES.0, STALL_CAPTURES.1) as u32;
        self.unusable = self.unusable.saturating_add(1);
        self.stall_began |= self.unusable == limit;
        self.unusable >= limit
    }

    /// Returns true once for each stall that is still going on.
    pub fn take_stall(&mut self) -> bool {
        std::mem::take(&mut self.stall_began) && self.unusable > 0
    }

    fn hold_retired(&mut self, index: usize, capture: Capture) {
        let stamp = capture.contents.stamp;
        let now = self.last().map_or(0.0, |last| last.time);
        let old = &mut self.retired[index];
        (old.heard_at, old.is_asked) = (now, false);
        if stamp.sequence < old.last.sequence {
            self.count_unusable();
            return;
        }
        self.comeback.take_if(|comeback| comeback.first.stream != stamp.stream);
        let comeback = self.comeback.get_or_insert_with(|| Comeback {
            first: stamp,
            held: ReorderBuffer::default(),
            is_allowed: false,
        });
        let timeout = MISSED_TICKS * self.step + if old.is_rival { RIVAL_TIMEOUT } else { 0.0 };
        let has_waited = stamp.time - comeback.first.time + TIME_TOLERANCE >= timeout;
        comeback.is_allowed |= has_waited || !old.is_rival;
        let maker = capture.maker();
        comeback.held.hold(stamp, capture.contents.array_bytes(), capture);
        if has_waited && !comeback.held.holds_full() {
            maker.request_full();
            self.count_unusable();
        }
    }

    /// Drops what a retired stream has sent, since the shown one is still running.
    fn dismiss_comeback(&mut self) {
        let Some(Comeback { first, .. }) = self.comeback.take() else { return };
        for old in self.retired.iter_mut().filter(|old| old.last.stream == first.stream) {
            old.is_rival = true;
        }
    }

    fn retire(&mut self) {
        let Some(last) = self.last() else { return };
        if self.retired.len() == MAX_RETIRED {
            self.retired.remove(0);
        }
        let (step, maker) = (self.step, std::mem::take(&mut self.maker));
        self.retired.push(Retired {
            last,
            step,
            maker,
            heard_at: 0.0,
            is_rival: false,
            is_asked: false,
        });
    }
}
