//! Warning of positions so far from the origin that an `f32` cannot move smoothly there.

use throng_presentation::writer::Slot;

use super::companions::table::CompanionTable;
use super::warnings::{Warnings, describe_id};
use crate::capture::contents::Contents;

/// From this many metres on, an `f32` has steps of 8 mm or more.
const FAR: f32 = 65_536.0;
/// Besides its births, this many slots of each capture are checked, so that a crowd costs no more than a few.
const SLOTS_PER_CAPTURE: usize = 256;

#[derive(Debug, Default)]
pub(super) struct PrecisionCheck {
    /// The slots are checked in turn, and this one is next.
    next: usize,
    has_warned: bool,
}

impl PrecisionCheck {
    /// Looks at a capture that has just been applied. It warns once in the bridge's life.
    pub fn check(&mut self, contents: &Contents, table: &CompanionTable, warnings: &mut Warnings) {
        if self.has_warned {
            return;
        }
        let count = contents.transforms.len();
        let first = if self.next < count { self.next } else { 0 };
        self.next = count.min(first + SLOTS_PER_CAPTURE);
        let births = contents.births.iter().map(|birth| birth.slot);
        let far = (first as u32..self.next as u32).map(Slot::new).chain(births).find_map(|slot| {
            let distance = contents.transforms.get(slot.index())?.translation.abs().max_element();
            (distance >= FAR).then(|| Some((table.get(slot)?.id, distance)))?
        });
        let Some((id, distance)) = far else { return };
        self.has_warned = true;
        warnings.push(format!(
            "{} is {distance:.0} m from the origin, where positions move in steps of {:.3} m; \
             subtract an origin near your data, as Feed::with_origin does for f64 positions",
            describe_id(id),
            distance.next_up() - distance
        ));
    }
}
