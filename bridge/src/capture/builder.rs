//! Filling one capture after another, and handing out their slots.

use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use throng_sim::{Name, Transform};

use super::packed_transform::Spot;
use super::pool::Pool;
use super::{Capture, Contents, Stamp};

#[derive(Debug)]
pub(super) struct Drafts {
    pool: Pool,
    /// The next capture's, but for its time.
    pub stamp: Stamp,
    /// For each slot, whether an entity has it.
    pub taken: Vec<bool>,
    free: Vec<u32>,
    /// Freed by the capture in hand, which still needs them for final transforms.
    freed: Vec<u32>,
    begun: Instant,
}

impl Drafts {
    pub fn new() -> Self {
        let stream = RandomState::new().hash_one(std::process::id());
        let stamp = Stamp { stream, full: true, reset: true, ..Stamp::default() };
        Self {
            pool: Pool::default(),
            stamp,
            taken: Vec::new(),
            free: Vec::new(),
            freed: Vec::new(),
            begun: Instant::now(),
        }
    }

    /// Frees every slot, and makes the next capture a reset.
    pub fn reset(&mut self) {
        (self.stamp.full, self.stamp.reset) = (true, true);
        self.taken.clear();
        self.free.clear();
        self.freed.clear();
    }

    pub fn take_slot(&mut self) -> u32 {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.taken.push(false);
            self.taken.len() as u32 - 1
        });
        self.taken[slot as usize] = true;
        slot
    }

    pub fn free_slot(&mut self, slot: u32) {
        self.taken[slot as usize] = false;
        self.freed.push(slot);
    }

    pub fn slots_taken(&self) -> usize {
        self.taken.len() - self.free.len() - self.freed.len()
    }

    pub fn begin(&mut self) -> Capture {
        self.begun = Instant::now();
        let mut capture = self.pool.take();
        capture.contents.spots.resize(self.taken.len(), Spot::ABSENT);
        capture
    }

    pub fn finish(&mut self, contents: &mut Contents, time: f64, step: f64) {
        contents.stretches.sort_unstable_by_key(|stretch| stretch.0);
        contents.teleports.sort_unstable();
        contents.teleports.dedup();
        contents.effects.retain(|(position, _)| position.is_finite());
        (contents.stamp, contents.step) = (Stamp { time, ..self.stamp }, step);
        self.stamp = Stamp {
            sequence: self.stamp.sequence + 1,
            time,
            full: false,
            reset: false,
            ..self.stamp
        };
        self.free.append(&mut self.freed);
        contents.cost = self.begun.elapsed();
    }
}

impl Contents {
    #[inline]
    pub(super) fn place(&mut self, slot: u32, transform: &Transform) {
        match (Spot::pack_plain(transform), self.spots.get_mut(slot as usize)) {
            (Some(spot), Some(place)) => *place = spot,
            _ => self.place_unusual(slot, transform),
        }
    }

    #[inline(never)]
    fn place_unusual(&mut self, slot: u32, transform: &Transform) {
        if self.spots.len() <= slot as usize {
            self.spots.resize(slot as usize + 1, Spot::ABSENT);
        }
        let spot = Spot::pack(transform);
        match spot {
            None => self.broken.push(slot),
            Some(spot) if spot.is_stretched() => self.stretches.push((slot, transform.scale)),
            Some(_) => {}
        }
        self.spots[slot as usize] = spot.unwrap_or(Spot::ABSENT);
    }

    /// Ends an entity with no exit. It holds still until then.
    pub(super) fn vanish(&mut self, slot: u32) {
        self.spots[slot as usize] = Spot::ABSENT;
        self.vanished.push(slot);
    }

    /// Gives the capture one column of NaN for each name.
    pub(super) fn blank_values(&mut self, names: impl ExactSizeIterator<Item = Name>) {
        self.values.resize_with(names.len(), || (Name::from_bits(0), Vec::new()));
        for (column, name) in self.values.iter_mut().zip(names) {
            column.0 = name;
            column.1.clear();
            column.1.resize(self.spots.len(), f32::NAN);
        }
    }
}
