//! Putting captures that come late, early or twice back in order.

use crate::capture::Stamp;

/// The most captures that wait for an earlier one, and the most memory that they may take.
const MOST_EARLY: usize = 256;
const MOST_EARLY_BYTES: usize = 256 << 20;

pub(crate) enum Turn {
    Now,
    Later,
    Never,
}

#[derive(Debug)]
pub(crate) struct Order<T> {
    /// The last one that took its turn.
    last: Option<Stamp>,
    /// The stream before the present one, whose stragglers must not bring it back.
    retired: Option<u64>,
    early: Vec<(Stamp, usize, T)>,
}

impl<T> Default for Order<T> {
    fn default() -> Self {
        Self { last: None, retired: None, early: Vec::new() }
    }
}

impl<T> Order<T> {
    pub fn last(&self) -> Option<Stamp> {
        self.last
    }

    /// Whether a capture is waiting for one that has not come.
    pub fn has_gap(&self) -> bool {
        !self.early.is_empty()
    }

    /// A full capture need not wait for those before it.
    pub fn turn(&self, stamp: &Stamp) -> Turn {
        match self.last.filter(|last| last.stream == stamp.stream) {
            _ if self.retired == Some(stamp.stream) => Turn::Never,
            Some(last) if stamp.sequence <= last.sequence => Turn::Never,
            Some(last) if stamp.follows(&last) => Turn::Now,
            _ if stamp.full => Turn::Now,
            _ => Turn::Later,
        }
    }

    pub fn took(&mut self, stamp: Stamp) {
        let before = self.last.replace(stamp).map(|last| last.stream);
        if before != Some(stamp.stream) {
            self.retired = before;
            self.early.retain(|(held, ..)| held.stream == stamp.stream);
        }
    }

    /// Past the limits, those that have waited longest are dropped.
    pub fn hold(&mut self, stamp: Stamp, bytes: usize, item: T) {
        if self.early.iter().all(|(held, ..)| *held != stamp) {
            self.early.push((stamp, bytes, item));
        }
        while self.early.len() > MOST_EARLY
            || self.early.iter().map(|held| held.1).sum::<usize>() > MOST_EARLY_BYTES
        {
            self.early.remove(0);
        }
    }

    /// A held one whose turn has come.
    pub fn next_held(&mut self) -> Option<T> {
        let mut index = 0;
        while let Some((stamp, ..)) = self.early.get(index) {
            match self.turn(stamp) {
                Turn::Now => return Some(self.early.remove(index).2),
                Turn::Never => drop(self.early.remove(index)),
                Turn::Later => index += 1,
            }
        }
        None
    }
}
