//! The queue of captures that the clock has not reached, and the two bounds on it.

use std::collections::VecDeque;
use std::time::Duration;

use super::summary::Summary;
use crate::capture::Capture;
use crate::capture::stamp::{Stamp, TIME_TOLERANCE};
use crate::reorder::{Delivery, ReorderBuffer};
use crate::times::StageTimes;

/// Past this many captures, the oldest are reduced to a summary of their births and removals.
const MAX_CAPTURES: usize = 1024;
/// Past this many bytes of transforms and values, the oldest keep only their events.
const MAX_ARRAY_BYTES: usize = 64 << 20;

#[derive(Debug, Default)]
pub(crate) struct Backlog {
    reorder: ReorderBuffer<Capture>,
    /// The net effect of the captures that were dropped from the front of the queue.
    summary: Option<Summary>,
    queue: VecDeque<Capture>,
    /// How many at the front of the queue are thinned.
    thinned: usize,
    /// The bytes of transforms and values in the queue.
    array_bytes: usize,
    /// The newest capture's time and step.
    latest: Option<(f64, f64)>,
    /// The clock must start afresh, because the captures now come from elsewhere.
    restarted: bool,
    /// How far the clock runs behind the captures. `None` means one tick.
    pub delay: Option<Duration>,
    /// The stamp of the newest reset. Ids from before it mean nothing to the simulation.
    reset: Stamp,
    pub despawn_requests: Vec<u64>,
    pub times: StageTimes,
}

/// The times between which the clock must lie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClockRange {
    /// The captures before this time have no transforms, so they cannot be drawn.
    pub earliest: f64,
    pub latest: f64,
    pub step: f64,
    pub delay: f64,
    pub restarted: bool,
}

impl Backlog {
    pub fn receive(&mut self, capture: Capture) {
        let stamp = capture.contents.stamp;
        match self.reorder.delivery(&stamp) {
            Delivery::Discard => {}
            Delivery::Hold => self.reorder.hold(stamp, capture.contents.array_bytes(), capture),
            Delivery::Deliver => {
                self.push(capture);
                while let Some(held) = self.reorder.next_held() {
                    self.push(held);
                }
            }
        }
    }

    pub fn has_gap(&self) -> bool {
        self.reorder.has_gap()
    }

    /// Asks the simulation to despawn an id, unless there has been a reset since `shown`, the capture that the id is from.
    pub fn request_despawn(&mut self, id: u64, shown: &Stamp) {
        if shown.stream == self.reset.stream && shown.sequence >= self.reset.sequence {
            self.despawn_requests.push(id);
        }
    }

    /// Forgets every capture, so that the next full one is a new beginning even if it was seen before.
    pub fn forget(&mut self) {
        *self = Self { delay: self.delay, ..Self::default() };
    }

    /// Starts a frame, and gives the range in which its time must lie. There is none before the first capture.
    pub fn begin_frame(&mut self) -> Option<ClockRange> {
        let (latest, step) = self.latest?;
        let restarted = std::mem::take(&mut self.restarted);
        let behind = restarted || self.thinned > 0 || self.summary.is_some();
        let earliest =
            self.queue.get(self.thinned).filter(|_| behind).map_or(f64::MIN, Capture::seconds);
        Some(ClockRange { earliest, latest, step, delay: self.delay_seconds(step), restarted })
    }

    pub fn latest(&self) -> Option<f64> {
        self.latest.map(|(time, _)| time)
    }

    /// Moves captures to `due` until it holds one that lies ahead of the clock. Returns whether some had been lost.
    pub fn take_due(&mut self, clock: f64, due: &mut VecDeque<Capture>) -> bool {
        let summary = self.summary.take().map(|summary| due.push_back(summary.into_capture()));
        while due.back().is_none_or(|last| last.seconds() <= clock + TIME_TOLERANCE) {
            let Some(capture) = self.pop() else { break };
            due.push_back(capture);
        }
        summary.is_some()
    }

    fn delay_seconds(&self, step: f64) -> f64 {
        self.delay.map_or(step, |delay| delay.as_secs_f64())
    }

    fn push(&mut self, mut capture: Capture) {
        let contents = &mut capture.contents;
        match self.reorder.last().filter(|last| last.stream == contents.stamp.stream) {
            Some(last) => contents.stamp.time = contents.stamp.time.max(last.time),
            None => {
                (self.summary, self.thinned, self.array_bytes, self.restarted) = (None, 0, 0, true);
                self.queue.clear();
                contents.stamp.reset = true;
            }
        }
        if contents.stamp.reset {
            self.reset = contents.stamp;
            self.despawn_requests.clear();
        }
        self.reorder.mark_delivered(contents.stamp);
        self.latest = Some((contents.stamp.time, contents.step));
        self.times.capture = contents.cost;
        self.array_bytes += contents.array_bytes();
        let needed = contents.stamp.time - self.delay_seconds(contents.step) - contents.step;
        self.queue.push_back(capture);

        while self.array_bytes > MAX_ARRAY_BYTES
            && let Some(next) = self.queue.get(self.thinned + 1)
            && next.seconds() <= needed.max(self.queue[self.thinned].seconds()) + TIME_TOLERANCE
        {
            let oldest = &mut self.queue[self.thinned].contents;
            self.array_bytes -= oldest.array_bytes();
            oldest.thin();
            self.thinned += 1;
        }
        if self.queue.len() > MAX_CAPTURES
            && let Some(oldest) = self.pop()
        {
            self.summary.get_or_insert_default().add(&oldest.contents);
        }
    }

    fn pop(&mut self) -> Option<Capture> {
        let capture = self.queue.pop_front()?;
        self.thinned = self.thinned.saturating_sub(1);
        self.array_bytes -= capture.contents.array_bytes();
        Some(capture)
    }
}
