//! The queue of captures that the clock has not reached, and the two bounds on it.

use std::collections::VecDeque;
use std::time::Duration;

use super::digest::Digest;
use crate::capture::{Capture, Stamp};
use crate::order::{Order, Turn};
use crate::times::StageTimes;

/// Past this many, the oldest are reduced to who came and went.
const MOST_CAPTURES: usize = 1024;
/// Past this many bytes of transforms and values, the oldest keep only their events.
const MOST_BULK: usize = 64 << 20;
/// Stamps this close to the clock, in seconds, count as reached. It absorbs the rounding of tick times.
pub(crate) const SLACK: f64 = 1e-6;

#[derive(Debug, Default)]
pub(crate) struct Backlog {
    order: Order<Capture>,
    digest: Option<Digest>,
    queue: VecDeque<Capture>,
    /// How many at the front of the queue are thinned.
    thinned: usize,
    bulk: usize,
    /// The newest capture's time and step.
    latest: Option<(f64, f64)>,
    /// The clock must start afresh, because the captures now come from elsewhere.
    restarted: bool,
    /// `None` is one tick.
    pub delay: Option<Duration>,
    /// The stamp of the newest reset. Ids from before it mean nothing to the simulation.
    reset: Stamp,
    pub despawn_requests: Vec<u64>,
    pub times: StageTimes,
}

/// The times between which the clock must lie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    /// What comes before it cannot be drawn.
    pub earliest: f64,
    pub latest: f64,
    pub step: f64,
    pub delay: f64,
    pub restarted: bool,
}

impl Backlog {
    pub fn receive(&mut self, capture: Capture) {
        let stamp = capture.contents.stamp;
        match self.order.turn(&stamp) {
            Turn::Never => {}
            Turn::Later => self.order.hold(stamp, capture.contents.bulk(), capture),
            Turn::Now => {
                self.push(capture);
                while let Some(held) = self.order.next_held() {
                    self.push(held);
                }
            }
        }
    }

    pub fn has_gap(&self) -> bool {
        self.order.has_gap()
    }

    /// `shown` is the capture that the id is from.
    pub fn request_despawn(&mut self, id: u64, shown: &Stamp) {
        if shown.stream == self.reset.stream && shown.sequence >= self.reset.sequence {
            self.despawn_requests.push(id);
        }
    }

    /// Forgets every capture, so that the next full one is a new beginning even if it was seen before.
    pub fn forget(&mut self) {
        *self = Self { delay: self.delay, ..Self::default() };
    }

    /// Starts a frame. There is no span before the first capture.
    pub fn span(&mut self) -> Option<Span> {
        let (latest, step) = self.latest?;
        let restarted = std::mem::take(&mut self.restarted);
        let behind = restarted || self.thinned > 0 || self.digest.is_some();
        let earliest =
            self.queue.get(self.thinned).filter(|_| behind).map_or(f64::MIN, Capture::seconds);
        Some(Span { earliest, latest, step, delay: self.delay_seconds(step), restarted })
    }

    pub fn latest(&self) -> Option<f64> {
        self.latest.map(|(time, _)| time)
    }

    /// Moves captures to `due` until it holds one that lies ahead of the clock. Returns whether some had been lost.
    pub fn take_due(&mut self, clock: f64, due: &mut VecDeque<Capture>) -> bool {
        let digest = self.digest.take().map(|digest| due.push_back(digest.into_capture()));
        while due.back().is_none_or(|last| last.seconds() <= clock + SLACK) {
            let Some(capture) = self.pop() else { break };
            due.push_back(capture);
        }
        digest.is_some()
    }

    fn delay_seconds(&self, step: f64) -> f64 {
        self.delay.map_or(step, |delay| delay.as_secs_f64())
    }

    fn push(&mut self, mut capture: Capture) {
        let contents = &mut capture.contents;
        match self.order.last().filter(|last| last.stream == contents.stamp.stream) {
            Some(last) => contents.stamp.time = contents.stamp.time.max(last.time),
            None => {
                (self.digest, self.thinned, self.bulk, self.restarted) = (None, 0, 0, true);
                self.queue.clear();
                contents.stamp.reset = true;
            }
        }
        if contents.stamp.reset {
            self.reset = contents.stamp;
            self.despawn_requests.clear();
        }
        self.order.took(contents.stamp);
        self.latest = Some((contents.stamp.time, contents.step));
        self.times.capture = contents.cost;
        self.bulk += contents.bulk();
        let needed = contents.stamp.time - self.delay_seconds(contents.step) - contents.step;
        self.queue.push_back(capture);

        while self.bulk > MOST_BULK
            && let Some(next) = self.queue.get(self.thinned + 1)
            && next.seconds() <= needed.max(self.queue[self.thinned].seconds()) + SLACK
        {
            let oldest = &mut self.queue[self.thinned].contents;
            self.bulk -= oldest.bulk();
            oldest.thin();
            self.thinned += 1;
        }
        if self.queue.len() > MOST_CAPTURES
            && let Some(oldest) = self.pop()
        {
            self.digest.get_or_insert_default().absorb(&oldest.contents);
        }
    }

    fn pop(&mut self) -> Option<Capture> {
        let capture = self.queue.pop_front()?;
        self.thinned = self.thinned.saturating_sub(1);
        self.bulk -= capture.contents.bulk();
        Some(capture)
    }
}
