//! A reorder buffer, which puts captures that come late, early or twice back in order.

use crate::capture::stamp::Stamp;

/// The most captures that wait for an earlier one, and the most memory that they may take.
const MAX_EARLY: usize = 256;
const MAX_EARLY_BYTES: usize = 256 << 20;

/// What to do with a capture that has just come.
pub(crate) enum Delivery {
    /// It is the next one.
    Deliver,
    /// It must wait for an earlier one.
    Hold,
    /// It is a repeat, or it came too late.
    Discard,
}

#[derive(Debug)]
pub(crate) struct ReorderBuffer<T> {
    /// The stamp of the last capture that was delivered.
    last: Option<Stamp>,
    /// The captures that wait, each with its size in bytes.
    early: Vec<(Stamp, usize, T)>,
}

impl<T> Default for ReorderBuffer<T> {
    fn default() -> Self {
        Self { last: None, early: Vec::new() }
    }
}

impl<T> ReorderBuffer<T> {
    pub fn last(&self) -> Option<Stamp> {
        self.last
    }

    /// Whether a capture is waiting for one that has not come.
    pub fn has_gap(&self) -> bool {
        !self.early.is_empty()
    }

    /// Whether a full capture is among those that wait.
    pub fn holds_full(&self) -> bool {
        self.early.iter().any(|(held, ..)| held.full)
    }

    /// Decides what to do with a capture. A full capture need not wait for those before it.
    pub fn delivery(&self, stamp: &Stamp) -> Delivery {
        match self.last.filter(|last| last.stream == stamp.stream) {
            Some(last) if stamp.sequence <= last.sequence => Delivery::Discard,
            Some(last) if stamp.follows(&last) => Delivery::Deliver,
            _ if stamp.full => Delivery::Deliver,
            _ => Delivery::Hold,
        }
    }

    pub fn mark_delivered(&mut self, stamp: Stamp) {
        let before = self.last.replace(stamp).map(|last| last.stream);
        if before != Some(stamp.stream) {
            self.early.retain(|(held, ..)| held.stream == stamp.stream);
        }
    }

    /// Keeps a capture that is early. Past the limits, those that have waited longest are dropped.
    pub fn hold(&mut self, stamp: Stamp, bytes: usize, item: T) {
        if self.early.iter().all(|(held, ..)| *held != stamp) {
            self.early.push((stamp, bytes, item));
        }
        while self.early.len() > MAX_EARLY
            || self.early.iter().map(|held| held.1).sum::<usize>() > MAX_EARLY_BYTES
        {
            self.early.remove(0);
        }
    }

    /// Takes a held capture that can now be delivered.
    pub fn next_held(&mut self) -> Option<T> {
        let mut index = 0;
        while let Some((stamp, ..)) = self.early.get(index) {
            match self.delivery(stamp) {
                Delivery::Deliver => return Some(self.early.remove(index).2),
                Delivery::Discard => drop(self.early.remove(index)),
                Delivery::Hold => index += 1,
            }
        }
        None
    }
}
