//! What a capture's bytes say: the changes since the capture before, or since nothing in a full one.

use serde::{Deserialize, Serialize};

use super::{WireError, check_limit};
use crate::capture::packed_transform::FARTHEST;

const MOST_SLOTS: usize = 1 << 23;
const MOST_BINDINGS: usize = 64;
/// A value that has not changed takes one bit here and four bytes in memory.
const MOST_VALUES: usize = 1 << 26;

/// Bits of a slot's byte in [`Body::changes`]. The lowest three are x, y and z, and the next four the rotation's lanes.
pub(super) const FIRST_TURN_BIT: usize = 3;
pub(super) const SCALE_BIT: usize = 7;

/// The order and types of these fields are the format. Names are their 64-bit hashes.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Body {
    /// Seconds in a tick.
    pub step: f64,
    /// Metres in one unit of `moves`.
    pub precision: f64,
    /// For each slot, which of its numbers have changed.
    pub changes: Vec<u8>,
    pub moves: Vec<i64>,
    pub turns: Vec<i16>,
    pub scales: Vec<f32>,
    pub columns: Vec<Column>,
    pub stretches: Vec<(u32, [f32; 3])>,
    pub broken: Vec<u32>,
    pub mounts: Vec<(u32, u32)>,
    pub teleports: Vec<u32>,
    pub vanished: Vec<u32>,
    /// Slot, id and visual.
    pub births: Vec<(u32, u64, u64)>,
    pub cues: Vec<(u32, u64)>,
    pub effects: Vec<([f32; 3], u64)>,
    pub deaths: Vec<(u32, Option<u64>)>,
    /// The texts of names that the reader may not have met, each ended by a newline. Only messages use them.
    pub texts: String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Column {
    pub name: u64,
    /// A bit for each slot, lowest first.
    pub changed: Vec<u8>,
    pub values: Vec<f32>,
}

impl Body {
    pub fn parse(bytes: &[u8]) -> Result<Self, WireError> {
        // The counts that decide how much the rest may allocate come first, so look at them first.
        let ((_, _, slots), _) =
            postcard::take_from_bytes::<(f64, f64, u64)>(bytes).map_err(|_| unreadable())?;
        check_limit(
            "entities in a capture",
            usize::try_from(slots).unwrap_or(usize::MAX),
            MOST_SLOTS,
        )?;
        let (body, rest) = postcard::take_from_bytes::<Self>(bytes).map_err(|_| unreadable())?;
        if !rest.is_empty() {
            return Err(unreadable());
        }
        body.check()?;
        Ok(body)
    }

    pub fn check_limits(&self) -> Result<(), WireError> {
        check_limit("entities in a capture", self.changes.len(), MOST_SLOTS)?;
        check_limit("bound values in a capture", self.columns.len(), MOST_BINDINGS)?;
        let values = self.changes.len() * self.columns.len();
        check_limit("entities times bound values in a capture", values, MOST_VALUES)
    }

    fn check(&self) -> Result<(), WireError> {
        self.check_limits()?;
        let slots = self.changes.len();
        let count = |bytes: &[u8], bits: u8| {
            bytes.iter().map(|byte| (byte & bits).count_ones() as usize).sum::<usize>()
        };
        let column_fits = |column: &Column| {
            column.changed.len() == slots.div_ceil(8)
                && count(&column.changed, 0xff) == column.values.len()
        };
        let counts =
            [(0x07, self.moves.len()), (0x78, self.turns.len()), (0x80, self.scales.len())];
        if counts.iter().any(|&(bits, len)| count(&self.changes, bits) != len)
            || !self.columns.iter().all(column_fits)
        {
            return Err(WireError::Damaged(
                "a capture holds more or fewer numbers than it says have changed",
            ));
        }
        let mut named = (self.broken.iter().chain(&self.teleports).chain(&self.vanished).copied())
            .chain(self.stretches.iter().map(|stretch| stretch.0))
            .chain(self.mounts.iter().flat_map(|&(child, parent)| [child, parent]))
            .chain(self.births.iter().map(|birth| birth.0))
            .chain(self.cues.iter().map(|cue| cue.0))
            .chain(self.deaths.iter().map(|death| death.0));
        if named.any(|slot| slot as usize >= slots) {
            return Err(WireError::Damaged("a capture names an entity that it does not hold"));
        }
        let drawable =
            self.stretches.iter().flat_map(|stretch| stretch.1).all(|scale| scale.abs() < FARTHEST)
                && self.effects.iter().flat_map(|effect| effect.0).all(f32::is_finite)
                && self.scales.iter().all(|scale| !scale.is_finite() || scale.abs() < FARTHEST);
        if !(drawable
            && (1e-10..=1e6).contains(&self.step)
            && (1e-12..=1e6).contains(&self.precision))
        {
            return Err(WireError::Damaged("a capture holds a number that is out of range"));
        }
        Ok(())
    }
}

fn unreadable() -> WireError {
    WireError::Damaged("a capture's contents cannot be read")
}
