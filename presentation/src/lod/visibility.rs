//! Gives out the bits by which a figure shows only its own share of its batch's meshes.
//!
//! Each vertex has a set of bits, and so does each figure. The vertex shader draws a vertex if the
//! two have a bit in common.

use crate::look::batch::{Batch, MAX_OPTIONAL, Presence};
use crate::look::outfit::Outfit;

/// Every figure has this bit, and so do the vertices that all of them show.
pub(super) const ALWAYS: u32 = 1 << MAX_OPTIONAL;

/// The bit of each part and attachment of one batch. It is 0 for those that no figure shows.
pub(crate) struct VisibilityBits {
    /// This has an element for each of [`Outfit::shown_parts`].
    pub(super) parts: Vec<u32>,
    pub(super) attachments: Vec<u32>,
}

impl VisibilityBits {
    pub fn new(batch: &Batch) -> Self {
        let mut optional = (0..MAX_OPTIONAL).map(|bit| 1 << bit);
        let bits = batch.presences().map(|presence| match presence {
            Presence::Never => 0,
            Presence::Always => ALWAYS,
            Presence::Sometimes => optional.next().expect("a batch has few optional things"),
        });
        let mut parts: Vec<u32> = bits.collect();
        Self { attachments: parts.split_off(batch.parts.len()), parts }
    }

    /// Returns the bits of a figure. `batch` is the one that these were made from.
    pub fn of_outfit(&self, batch: &Batch, outfit: &Outfit) -> u32 {
        let parts = self.parts.iter().zip(outfit.shown_parts());
        let parts = parts.filter_map(|(&bit, is_shown)| is_shown.then_some(bit));
        let carried = outfit.attachments.iter().filter_map(|item| batch.attachment_index(item));
        parts.chain(carried.map(|at| self.attachments[at])).fold(ALWAYS, |all, bit| all | bit)
    }
}
