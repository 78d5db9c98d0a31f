//! Filling one capture after another, and allocating their slots from a free list.

use std::cmp::Reverse;
use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use glam::Vec3;
use throng_presentation::writer::{PackedTransform, Slot};
use throng_sim::{Name, Transform};

use super::Capture;
use super::contents::{BirthRecord, Contents};
use super::pool::Pool;
use super::stamp::Stamp;
use crate::recycle::trim;

#[derive(Debug)]
pub(super) struct CaptureBuilder {
    pool: Pool,
    /// The stamp of the next capture. Its time is still that of the last one.
    pub stamp: Stamp,
    /// This says for each slot whether an entity has it.
    pub occupied: Vec<bool>,
    pub free: Vec<Slot>,
    /// The slots that the capture being built has freed. It still needs them for final transforms.
    pub freed: Vec<Slot>,
    /// In this many captures in a row, most slots have been free.
    pub sparse_captures: u32,
    started: Instant,
}

impl CaptureBuilder {
    pub fn new() -> Self {
        let stream = RandomState::new().hash_one(std::process::id());
        let stamp = Stamp { stream, full: true, reset: true, ..Stamp::default() };
        Self {
            pool: Pool::default(),
            stamp,
            occupied: Vec::new(),
            free: Vec::new(),
            freed: Vec::new(),
            sparse_captures: 0,
            started: Instant::now(),
        }
    }

    /// Frees every slot, and makes the next capture a reset.
    pub fn reset(&mut self) {
        (self.stamp.full, self.stamp.reset) = (true, true);
        self.occupied.clear();
        self.free.clear();
        self.freed.clear();
    }

    pub fn allocate_slot(&mut self) -> Slot {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.occupied.push(false);
            Slot::new(self.occupied.len() as u32 - 1)
        });
        self.occupied[slot.index()] = true;
        slot
    }

    pub fn free_slot(&mut self, slot: Slot) {
        self.occupied[slot.index()] = false;
        self.freed.push(slot);
    }

    pub fn occupied_count(&self) -> usize {
        self.occupied.len() - self.free.len() - self.freed.len()
    }

    /// Starts a capture with no events, and with room for the transform of every slot.
    pub fn begin(&mut self) -> Capture {
        self.started = Instant::now();
        self.stamp.full |= self.pool.take_full_request();
        let mut capture = Capture::from_pool(&self.pool);
        capture.contents.transforms.resize(self.occupied.len(), PackedTransform::ABSENT);
        capture
    }

    /// Sorts and stamps a capture, and makes the slots that it freed available to the next.
    pub fn finish(&mut self, contents: &mut Contents, time: f64, step: f64) {
        contents.non_uniform_scales.sort_unstable_by_key(|entry| entry.0);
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
        let slots = self.occupied.len();
        trim(&mut self.occupied, slots);
        trim(&mut self.free, slots);
        trim(&mut self.freed, slots);
        contents.trim_arrays();
        contents.cost = self.started.elapsed();
    }
}

impl Contents {
    /// Records that a slot's entity has a visual. If it had another one, that is recorded as a
    /// removal and a birth in the same slot.
    pub(super) fn record_birth(&mut self, birth: BirthRecord, previous_visual: Option<Name>) {
        if previous_visual.is_some_and(|previous| previous != birth.visual) {
            self.removals.push(birth.slot);
        }
        self.births.push(birth);
    }

    /// Records a death, with the entity's final transform if it had one.
    pub(super) fn record_death(
        &mut self,
        slot: Slot,
        last: Option<&Transform>,
        cause: Option<Name>,
    ) {
        match last {
            Some(transform) => self.place(slot, transform),
            None => self.transforms[slot.index()] = PackedTransform::ABSENT,
        }
        self.deaths.push((slot, cause));
    }

    /// Records the throws of the dead from `sent`, which it empties. Each is a slot, a number that
    /// rises in the order of sending, and a velocity. Of a slot's finite ones, the last counts.
    pub(super) fn record_throws(&mut self, sent: &mut Vec<(Slot, usize, Vec3)>) {
        sent.retain(|(.., velocity)| velocity.is_finite());
        sent.sort_unstable_by_key(|&(slot, order, _)| (slot, Reverse(order)));
        sent.dedup_by_key(|entry| entry.0);
        self.throws.extend(sent.drain(..).map(|(slot, _, velocity)| (slot, velocity)));
    }

    /// Stores a slot's world transform.
    #[inline]
    pub(super) fn place(&mut self, slot: Slot, transform: &Transform) {
        let &Transform { translation, rotation, scale, .. } = transform;
        match self.transforms.get_mut(slot.index()) {
            Some(stored) if PackedTransform::is_ordinary(translation, rotation, scale) => {
                *stored = PackedTransform::pack_ordinary(translation, rotation, scale.x);
            }
            _ => self.place_slow(slot, transform),
        }
    }

    /// Handles a new slot, and a transform that is unevenly scaled, not normalised or not finite.
    #[inline(never)]
    fn place_slow(&mut self, slot: Slot, transform: &Transform) {
        if self.transforms.len() <= slot.index() {
            self.transforms.resize(slot.index() + 1, PackedTransform::ABSENT);
        }
        let packed =
            PackedTransform::pack(transform.translation, transform.rotation, transform.scale);
        match packed {
            None => self.non_finite.push(slot),
            Some(packed) if packed.is_non_uniform() => {
                self.non_uniform_scales.push((slot, transform.scale))
            }
            Some(_) => {}
        }
        self.transforms[slot.index()] = packed.unwrap_or(PackedTransform::ABSENT);
    }

    /// Ends an entity with no exit. It holds still until then.
    pub(super) fn record_removal(&mut self, slot: Slot) {
        self.transforms[slot.index()] = PackedTransform::ABSENT;
        self.removals.push(slot);
    }

    /// Gives the capture one column of NaN for each name.
    pub(super) fn reset_values(&mut self, names: impl ExactSizeIterator<Item = Name>) {
        self.values.resize_with(names.len(), || (Name::from_bits(0), Vec::new()));
        for (column, name) in self.values.iter_mut().zip(names) {
            column.0 = name;
            column.1.clear();
            column.1.resize(self.transforms.len(), f32::NAN);
        }
        self.index_columns();
    }
}
