//! What a capture's bytes say: the changes since the capture before, or since nothing in a full one.

use serde::{Deserialize, Serialize};
use throng_presentation::writer::Slot;
use throng_sim::Name;

use super::packet::{VERSION_WITH_MOVES, VERSION_WITH_THROWS};
use super::{WireError, check_limit};
use crate::capture::contents::BirthRecord;
use crate::capture::stamp::STEP_RANGE;
use crate::recycle::{IdleUses, is_oversized};
use throng_presentation::writer::MAX_MAGNITUDE;

const MAX_SLOTS: usize = 1 << 23;
const MAX_BINDINGS: usize = 64;
/// A value that has not changed takes one bit here and four bytes in memory.
const MAX_VALUES: usize = 1 << 26;

/// These are bits of a slot's byte in [`Payload::changes`]. The lowest three are x, y and z, and the next four the rotation's lanes.
pub(super) const FIRST_ROTATION_BIT: usize = 3;
pub(super) const SCALE_BIT: usize = 7;

/// The order and types of these fields are the format. Names are their 64-bit hashes.
#[derive(Debug, Default, Serialize)]
pub(super) struct Payload {
    /// The length of a tick, in seconds.
    pub step: f64,
    /// The length of one unit of `position_deltas`, in metres.
    pub precision: f64,
    /// Each slot has a byte that says which of its numbers have changed.
    pub changes: Vec<u8>,
    pub position_deltas: Vec<i64>,
    pub rotation_deltas: Vec<i16>,
    pub scales: Vec<f32>,
    pub columns: Vec<Column>,
    pub non_uniform_scales: Vec<(u32, [f32; 3])>,
    pub non_finite: Vec<u32>,
    pub parents: Vec<(u32, u32)>,
    pub teleports: Vec<u32>,
    pub removals: Vec<u32>,
    /// Each birth is a slot, an id and a visual.
    pub births: Vec<(u32, u64, u64)>,
    pub cues: Vec<(u32, u64)>,
    pub effects: Vec<([f32; 3], u64)>,
    pub deaths: Vec<(u32, Option<u64>)>,
    /// The texts of names that the reader may not have met, each ended by a newline. Only messages use them.
    pub texts: String,
    /// Version 1 ends before this list of old and new slots.
    #[serde(skip)]
    pub moves: Vec<(u32, u32)>,
    /// Version 2 ends before this list of slots and velocities.
    #[serde(skip)]
    pub throws: Vec<(u32, [f32; 3])>,
    /// A full capture leaves `births` as large as the population.
    #[serde(skip)]
    pub births_idle_uses: IdleUses,
}

#[derive(Debug, Default, Serialize)]
pub(super) struct Column {
    pub name: u64,
    /// Each slot has a bit, lowest first, that says whether its value has changed.
    pub changed: Vec<u8>,
    pub values: Vec<f32>,
}

impl Payload {
    /// Replaces it with what `bytes` say, in its own memory. After an error it holds nothing of use.
    pub fn read(&mut self, version: u16, bytes: &[u8]) -> Result<(), WireError> {
        // The counts that decide how much the rest may allocate come first, so look at them first.
        let (_, _, slots) = Reader(bytes).value::<(f64, f64, u64)>()?;
        let slots = usize::try_from(slots).unwrap_or(usize::MAX);
        check_limit("entities in a capture", slots, MAX_SLOTS)?;
        self.reset(slots);
        let mut reader = Reader(bytes);
        (self.step, self.precision) = reader.value()?;
        self.changes.extend_from_slice(reader.value()?);
        reader.list(&mut self.position_deltas)?;
        reader.list(&mut self.rotation_deltas)?;
        reader.list(&mut self.scales)?;
        let columns = reader.value()?;
        check_limit("bound values in a capture", columns, MAX_BINDINGS)?;
        self.columns.resize_with(columns, Column::default);
        for column in &mut self.columns {
            column.name = reader.value()?;
            column.changed.extend_from_slice(reader.value()?);
            reader.list(&mut column.values)?;
        }
        reader.list(&mut self.non_uniform_scales)?;
        reader.list(&mut self.non_finite)?;
        reader.list(&mut self.parents)?;
        reader.list(&mut self.teleports)?;
        reader.list(&mut self.removals)?;
        reader.list(&mut self.births)?;
        reader.list(&mut self.cues)?;
        reader.list(&mut self.effects)?;
        reader.list(&mut self.deaths)?;
        self.texts.push_str(reader.value()?);
        if version >= VERSION_WITH_MOVES {
            reader.list(&mut self.moves)?;
        }
        if version >= VERSION_WITH_THROWS {
            reader.list(&mut self.throws)?;
        }
        if !reader.0.is_empty() {
            return Err(unreadable());
        }
        self.check()
    }

    /// Empties every list, for a capture of this many slots. The columns stay, with no values.
    pub fn reset(&mut self, slots: usize) {
        if is_oversized(self.changes.capacity(), slots) {
            *self = Self::default();
        }
        self.changes.clear();
        self.position_deltas.clear();
        self.rotation_deltas.clear();
        self.scales.clear();
        for column in &mut self.columns {
            column.changed.clear();
            column.values.clear();
        }
        self.non_uniform_scales.clear();
        self.non_finite.clear();
        self.parents.clear();
        self.teleports.clear();
        self.removals.clear();
        self.births_idle_uses.recycle(&mut self.births);
        self.cues.clear();
        self.effects.clear();
        self.deaths.clear();
        self.texts.clear();
        self.moves.clear();
        self.throws.clear();
    }

    /// The earliest version of the format that can hold it.
    pub fn version(&self) -> u16 {
        match (self.throws.is_empty(), self.moves.is_empty()) {
            (false, _) => VERSION_WITH_THROWS,
            (true, false) => VERSION_WITH_MOVES,
            (true, true) => 1,
        }
    }

    /// Appends its bytes, in that version.
    pub fn write(&self, bytes: Vec<u8>) -> postcard::Result<Vec<u8>> {
        match self.version() {
            VERSION_WITH_THROWS => postcard::to_extend(&(self, &self.moves, &self.throws), bytes),
            VERSION_WITH_MOVES => postcard::to_extend(&(self, &self.moves), bytes),
            _ => postcard::to_extend(self, bytes),
        }
    }

    pub fn birth_records(&self) -> impl Iterator<Item = BirthRecord> {
        self.births.iter().map(|&(slot, id, visual)| BirthRecord {
            id,
            visual: Name::from_bits(visual),
            slot: Slot::new(slot),
        })
    }

    pub fn check_limits(&self) -> Result<(), WireError> {
        check_limit("entities in a capture", self.changes.len(), MAX_SLOTS)?;
        check_limit("bound values in a capture", self.columns.len(), MAX_BINDINGS)?;
        let values = self.changes.len() * self.columns.len();
        check_limit("entities times bound values in a capture", values, MAX_VALUES)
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
        let counts = [
            (0x07, self.position_deltas.len()),
            (0x78, self.rotation_deltas.len()),
            (0x80, self.scales.len()),
        ];
        if counts.iter().any(|&(bits, len)| count(&self.changes, bits) != len)
            || !self.columns.iter().all(column_fits)
        {
            return Err(WireError::Damaged(
                "a capture holds more or fewer numbers than it says have changed",
            ));
        }
        let mut named =
            (self.non_finite.iter().chain(&self.teleports).chain(&self.removals).copied())
                .chain(self.non_uniform_scales.iter().map(|entry| entry.0))
                .chain(self.parents.iter().flat_map(|&(child, parent)| [child, parent]))
                .chain(self.moves.iter().flat_map(|&(from, to)| [from, to]))
                .chain(self.births.iter().map(|birth| birth.0))
                .chain(self.cues.iter().map(|cue| cue.0))
                .chain(self.throws.iter().map(|throw| throw.0))
                .chain(self.deaths.iter().map(|death| death.0));
        if named.any(|slot| slot as usize >= slots) {
            return Err(WireError::Damaged("a capture names an entity that it does not hold"));
        }
        let drawable = self
            .non_uniform_scales
            .iter()
            .flat_map(|entry| entry.1)
            .all(|scale| scale.abs() < MAX_MAGNITUDE)
            && self.effects.iter().flat_map(|effect| effect.0).all(f32::is_finite)
            && self.throws.iter().flat_map(|throw| throw.1).all(f32::is_finite)
            && self.scales.iter().all(|scale| !scale.is_finite() || scale.abs() < MAX_MAGNITUDE);
        if !(drawable && STEP_RANGE.contains(&self.step) && (1e-12..=1e6).contains(&self.precision))
        {
            return Err(WireError::Damaged("a capture holds a number that is out of range"));
        }
        Ok(())
    }
}

/// The bytes of a payload that are yet to be read.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    fn value<T: Deserialize<'a>>(&mut self) -> Result<T, WireError> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(|_| unreadable())?;
        self.0 = rest;
        Ok(value)
    }

    /// Appends a list's items. It grows only with those that are really there, whatever its length claims.
    fn list<T: Deserialize<'a>>(&mut self, list: &mut Vec<T>) -> Result<(), WireError> {
        for _ in 0..self.value::<usize>()? {
            list.push(self.value()?);
        }
        Ok(())
    }
}

/// Gives a birth in the form that [`Payload::births`] holds.
pub(super) fn encode_birth(birth: BirthRecord) -> (u32, u64, u64) {
    (birth.slot.get(), birth.id, birth.visual.to_bits())
}

pub(super) fn encode_slots(slots: &[Slot]) -> impl Iterator<Item = u32> {
    slots.iter().map(|slot| slot.get())
}

pub(super) fn encode_pairs(pairs: &[(Slot, Slot)]) -> impl Iterator<Item = (u32, u32)> {
    pairs.iter().map(|(first, second)| (first.get(), second.get()))
}

pub(super) fn decode_pairs(pairs: &[(u32, u32)]) -> impl Iterator<Item = (Slot, Slot)> {
    pairs.iter().map(|&(first, second)| (Slot::new(first), Slot::new(second)))
}

pub(super) fn decode_slots(numbers: &[u32]) -> impl Iterator<Item = Slot> {
    numbers.iter().copied().map(Slot::new)
}

fn unreadable() -> WireError {
    WireError::Damaged("a capture's contents cannot be read")
}
