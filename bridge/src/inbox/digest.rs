//! Any number of captures, reduced to their net effect on each slot.

use crate::capture::pool::Pool;
use crate::capture::{Capture, Contents, Newcomer, Stamp};

#[derive(Clone, Copy, Debug, Default)]
struct Change {
    /// Whoever had the slot before these captures is gone.
    emptied: bool,
    now: Option<Newcomer>,
}

#[derive(Debug, Default)]
pub(super) struct Digest {
    stamp: Stamp,
    step: f64,
    slots: Vec<Change>,
}

impl Digest {
    pub fn absorb(&mut self, contents: &Contents) {
        let Stamp { full, reset, .. } = contents.stamp;
        if full {
            self.slots.iter_mut().for_each(|change| change.now = None);
        }
        self.stamp = Stamp {
            full: self.stamp.full || full,
            reset: self.stamp.reset || reset,
            ..contents.stamp
        };
        self.step = contents.step;
        for &slot in &contents.vanished {
            *self.slot(slot) = Change { emptied: true, now: None };
        }
        for &birth in &contents.births {
            self.slot(birth.slot).now = Some(birth);
        }
        for &(slot, _) in &contents.deaths {
            *self.slot(slot) = Change { emptied: true, now: None };
        }
    }

    pub fn into_capture(self) -> Capture {
        let mut capture = Pool::default().take();
        capture.contents = Contents {
            stamp: self.stamp,
            step: self.step,
            vanished: (0..)
                .zip(&self.slots)
                .filter(|(_, change)| change.emptied)
                .map(|(slot, _)| slot)
                .collect(),
            births: self.slots.iter().filter_map(|change| change.now).collect(),
            thinned: Some(Vec::new()),
            ..Contents::default()
        };
        capture
    }

    fn slot(&mut self, slot: u32) -> &mut Change {
        if self.slots.len() <= slot as usize {
            self.slots.resize(slot as usize + 1, Change::default());
        }
        &mut self.slots[slot as usize]
    }
}
