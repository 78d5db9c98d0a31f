//! The queue of captures that the clock has not reached, and the two bounds on it.

use std::collections::VecDeque;
use std::time::Duration;

use super::sources::Sources;
use super::summary::Summary;
use crate::capture::Capture;
use crate::capture::contents::Contents;
use crate::capture::stamp::{Stamp, TIME_TOLERANCE};
use crate::times::StageTimes;

/// Past this many captures besides those within the delay, the oldest are reduced to a summary of their births and removals.
const MAX_CAPTURES: usize = 1024;
/// However long the delay and however close the stamps, no more captures than this wait within it.
const MAX_DELAYED_CAPTURES: usize = 1 << 20;
/// Past this many bytes of transforms and values, the oldest keep only their events.
const MAX_ARRAY_BYTES: usize = 64 << 20;

#[derive(Debug, Default)]
pub(crate) struct Backlog {
    sources: Sources,
    /// This rises whenever the source shows that it is running.
    activity: u64,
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
    /// Whether the newest capture is a reset, so that all before it shows another world.
    pub ends_in_reset: bool,
}

impl ClockRange {
    /// The time `fraction` of a tick after the newest capture, less the delay.
    pub fn time_at(&self, fraction: f64) -> f64 {
        self.latest + fraction * self.step - self.delay
    }
}

impl Backlog {
    pub fn receive(&mut self, capture: Capture) {
        if let Some(next) = self.sources.admit(capture) {
            self.push(next);
            self.push_held();
        }
    }

    pub fn has_gap(&self) -> bool {
        self.sources.has_gap()
    }

    /// Counts a packet from which no capture could be decoded yet.
    pub fn count_unusable(&mut self) {
        self.sources.count_unusable();
    }

    /// Returns true once each time that captures keep coming and none can be shown.
    pub fn take_stall(&mut self) -> bool {
        self.sources.take_stall()
    }

    pub fn activity(&self) -> u64 {
        self.activity
    }

    /// Records that the program is running this stream's simulation, which `is_new` if it did not do
    /// so in the last frame. It returns whether the stream needs a full capture to be shown again.
    pub fn claim(&mut self, stream: u64, is_new: bool) -> bool {
        self.activity += 1;
        self.sources.defend(stream);
        is_new && self.sources.reinstate(stream)
    }

    /// Takes the despawn requests, if their ids are from this stream.
    pub fn take_despawn_requests_of(&mut self, stream: u64) -> Vec<u64> {
        if self.reset.stream == stream {
            std::mem::take(&mut self.despawn_requests)
        } else {
            Vec::new()
        }
    }

    /// Asks the simulation to despawn an id, unless there has been a reset since `shown`, the capture that the id is from.
    pub fn request_despawn(&mut self, id: u64, shown: &Stamp) {
        if shown.stream == self.reset.stream && shown.sequence >= self.reset.sequence {
            self.despawn_requests.push(id);
        }
    }

    /// Lets a stream that was shown earlier take over, if the present one has stopped.
    pub fn fail_over(&mut self) {
        self.sources.fail_over(self.restarted);
        self.push_held();
    }

    /// Starts a frame, and gives the range in which its time must lie. There is none before the first capture.
    pub fn begin_frame(&mut self) -> Option<ClockRange> {
        let (latest, step) = self.latest?;
        let restarted = std::mem::take(&mut self.restarted);
        let behind = restarted || self.thinned > 0 || self.summary.is_some();
        let earliest =
            self.queue.get(self.thinned).filter(|_| behind).map_or(f64::MIN, Capture::seconds);
        let ends_in_reset = self.sources.last().is_some_and(|last| last.reset);
        Some(ClockRange {
            earliest,
            latest,
            step,
            delay: self.delay_seconds(step),
            restarted,
            ends_in_reset,
        })
    }

    pub fn latest(&self) -> Option<f64> {
        self.latest.map(|(time, _)| time)
    }

    /// Lists the captures that wait, from the oldest.
    pub fn queued(&self) -> impl Iterator<Item = &Contents> {
        self.queue.iter().map(|capture| &capture.contents)
    }

    /// Moves captures to `due` until it holds one that lies ahead of the clock. Returns whether some had been lost.
    pub fn take_due(&mut self, clock: f64, due: &mut VecDeque<Capture>) -> bool {
        let summary = self.summary.take().map(|summary| due.extend(summary.into_captures()));
        while due.back().is_none_or(|last| last.seconds() <= clock + TIME_TOLERANCE) {
            let Some(capture) = self.pop() else { break };
            due.push_back(capture);
        }
        summary.is_some()
    }

    fn delay_seconds(&self, step: f64) -> f64 {
        self.delay.map_or(step, |delay| delay.as_secs_f64())
    }

    fn push_held(&mut self) {
        while let Some(held) = self.sources.next_held() {
            self.push(held);
        }
    }

    /// Whether more captures wait than the bound allows. Those within the delay are not late, and do not count.
    fn is_overfull(&self, newest: f64, step: f64) -> bool {
        let Some(last_allowed) = self.queue.get(MAX_CAPTURES - 1) else { return false };
        let delay = self.delay_seconds(step);
        // Stamps can lie much closer than a tick, so the delay alone would bound nothing.
        let delayed = ((delay / step).ceil() as usize).saturating_mul(MAX_CAPTURES);
        self.queue.len() > MAX_CAPTURES
            && (last_allowed.seconds() <= newest - delay + TIME_TOLERANCE
                || self.queue.len() > MAX_CAPTURES + delayed.min(MAX_DELAYED_CAPTURES))
    }

    fn push(&mut self, mut capture: Capture) {
        let contents = &mut capture.contents;
        match self.sources.last().filter(|last| last.stream == contents.stamp.stream) {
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
        self.activity += 1;
        self.latest = Some((contents.stamp.time, contents.step));
        self.times.capture = contents.cost;
        self.array_bytes += contents.array_bytes();
        let (time, step) = (contents.stamp.time, contents.step);
        let needed = time - self.delay_seconds(step) - step;
        self.sources.mark_delivered(&capture);
        self.queue.push_back(capture);

        while self.array_bytes > MAX_ARRAY_BYTES
            && let Some(next) = self.queue.get(self.thinned + 1)
            && next.seconds() <= needed.max(self.queue[self.thinned].seconds()) + TIME_TOLERANCE
        {
            let oldest = &mut self.queue[self.thinned];
            self.array_bytes -= oldest.contents.array_bytes();
            oldest.thin();
            self.thinned += 1;
        }
        while self.is_overfull(time, step)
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
