//! Renumbering slots after a population has fallen, so that captures shrink with it.
//!
//! The capture that announces a move holds the entity in both slots. The picture reaches that capture
//! by the old slot and leaves it by the new one, so nothing is seen to happen.

use throng_presentation::writer::Slot;

use super::builder::CaptureBuilder;
use super::contents::Contents;

/// There may be twice as many slots as a capture needs, and this many more.
const SPARE_SLOTS: usize = 64;
/// Slots are renumbered once there have been too many in this many captures in a row.
const PATIENCE: u32 = 16;

impl CaptureBuilder {
    /// Moves the highest entities to the lowest free slots, if most slots have long been free. Call it
    /// when the capture is complete, and then renumber whatever holds one of its `moves`.
    pub fn compact(&mut self, contents: &mut Contents) {
        let needed = self.occupied.len() - self.free.len();
        let is_sparse = self.occupied.len() > 2 * needed + SPARE_SLOTS;
        self.sparse_captures = if is_sparse { self.sparse_captures + 1 } else { 0 };
        if self.sparse_captures < PATIENCE {
            return;
        }
        self.sparse_captures = 0;
        self.free.sort_unstable();
        let downwards = |count: usize| (0..count as u32).rev().map(Slot::new);
        let highest = downwards(self.occupied.len()).filter(|slot| self.occupied[slot.index()]);
        let pairs = highest.zip(self.free.drain(..));
        contents.moves.extend(pairs.take_while(|(from, to)| to < from));
        contents.moves.reverse();
        for &(from, to) in &contents.moves {
            self.occupied.swap(from.index(), to.index());
        }
        while self.occupied.pop_if(|is_occupied| !*is_occupied).is_some() {}
        self.freed.clear();
        self.free
            .extend(downwards(self.occupied.len()).filter(|slot| !self.occupied[slot.index()]));
        contents.copy_to_new_slots();
    }
}

impl Contents {
    /// The slot that this one's entity has from the next capture on.
    pub(super) fn slot_after_moves(&self, slot: Slot) -> Slot {
        let found = self.moves.binary_search_by_key(&slot, |&(from, _)| from);
        found.map_or(slot, |index| self.moves[index].1)
    }

    /// Gives each move's new slot the transform, values and parent of its old one.
    fn copy_to_new_slots(&mut self) {
        if self.moves.is_empty() {
            return;
        }
        for &(from, to) in &self.moves {
            self.transforms[to.index()] = self.transforms[from.index()];
            for (_, column) in &mut self.values {
                column[to.index()] = column[from.index()];
            }
        }
        for index in 0..self.non_uniform_scales.len() {
            let (slot, scale) = self.non_uniform_scales[index];
            let moved = self.slot_after_moves(slot);
            self.non_uniform_scales.extend((moved != slot).then_some((moved, scale)));
        }
        // Unchanged pairs are repeated too, so that each parent still comes before its children.
        for index in 0..self.parents.len() {
            let (child, parent) = self.parents[index];
            self.parents.push((self.slot_after_moves(child), self.slot_after_moves(parent)));
        }
    }
}
