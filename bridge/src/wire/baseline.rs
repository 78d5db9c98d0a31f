//! The baseline of delta compression: what both ends know after a capture. The encoder and the
//! decoder update it with the same code.

use glam::{DVec3, Vec3};
use throng_presentation::writer::Slot;
use throng_sim::Name;

use super::payload::{Column, FIRST_ROTATION_BIT, Payload, SCALE_BIT, decode_pairs, decode_slots};
use crate::capture::contents::Contents;
use crate::capture::population::Population;
use crate::capture::stamp::Stamp;
use crate::recycle::trim;
use throng_presentation::writer::{MAX_MAGNITUDE, PackedTransform};

/// Rotations lose this many low bits, which leaves steps of about a fiftieth of a degree.
const ROTATION_SHIFT: u32 = 2;

/// A transform in whole numbers, so that differences between two of them are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct QuantizedTransform {
    position: [i64; 3],
    rotation: [i16; 4],
    scale_bits: u32,
}

impl QuantizedTransform {
    pub fn new(packed: &PackedTransform, precision: f64) -> Self {
        Self {
            position: (packed.translation.as_dvec3() / precision)
                .round()
                .to_array()
                .map(|units| units as i64),
            rotation: packed.rotation.map(|lane| lane / (1 << ROTATION_SHIFT)),
            scale_bits: packed.scale.to_bits(),
        }
    }

    fn dequantize(&self, precision: f64) -> PackedTransform {
        let translation =
            (DVec3::from_array(self.position.map(|units| units as f64)) * precision).as_vec3();
        let rotation = self.rotation.map(|lane| lane.saturating_mul(1 << ROTATION_SHIFT));
        let packed =
            PackedTransform { translation, scale: f32::from_bits(self.scale_bits), rotation };
        if rotation == [0; 4] || translation.abs().max_element() >= MAX_MAGNITUDE {
            PackedTransform::ABSENT
        } else {
            packed
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Baseline {
    pub transforms: Vec<QuantizedTransform>,
    pub values: Vec<(u64, Vec<f32>)>,
    pub population: Population,
    /// The last payload. Its changes are in the fields above.
    pub last: Payload,
}

impl Payload {
    /// Notes how a slot's transform differs from what it was. Call it for each slot in order.
    pub(super) fn push_transform(&mut self, old: &QuantizedTransform, new: &QuantizedTransform) {
        let mut bits = 0;
        for axis in (0..3).filter(|&axis| old.position[axis] != new.position[axis]) {
            bits |= 1 << axis;
            self.position_deltas.push(new.position[axis].wrapping_sub(old.position[axis]));
        }
        for lane in (0..4).filter(|&lane| old.rotation[lane] != new.rotation[lane]) {
            bits |= 1 << (FIRST_ROTATION_BIT + lane);
            self.rotation_deltas.push(new.rotation[lane].wrapping_sub(old.rotation[lane]));
        }
        if old.scale_bits != new.scale_bits {
            bits |= 1 << SCALE_BIT;
            self.scales.push(f32::from_bits(new.scale_bits));
        }
        self.changes.push(bits);
    }
}

impl Column {
    /// Notes in an empty column how values differ from what they were. Slots past the end of `old` were NaN.
    pub(super) fn fill(&mut self, name: u64, old: &[f32], new: &[f32]) {
        self.name = name;
        self.changed.resize(new.len().div_ceil(8), 0);
        for (slot, value) in new.iter().enumerate() {
            if old.get(slot).unwrap_or(&f32::NAN).to_bits() != value.to_bits() {
                self.changed[slot / 8] |= 1 << (slot % 8);
                self.values.push(*value);
            }
        }
    }
}

impl Baseline {
    /// The values against which a column is encoded. A column continues the one at the same position, if that has the same name.
    pub fn column(&self, index: usize, name: u64) -> &[f32] {
        self.values.get(index).filter(|column| column.0 == name).map_or(&[], |column| &column.1)
    }

    /// Applies the next payload, which must have passed its checks, and swaps it for the last one.
    pub fn apply(&mut self, payload: &mut Payload, full: bool) {
        if full {
            self.transforms.clear();
            self.values.clear();
        }
        let slots = payload.changes.len();
        self.transforms.resize(slots, QuantizedTransform::default());
        trim(&mut self.transforms, slots);
        let (mut position_deltas, mut rotation_deltas, mut scales) =
            (payload.position_deltas.iter(), payload.rotation_deltas.iter(), payload.scales.iter());
        for (transform, bits) in self.transforms.iter_mut().zip(&payload.changes) {
            let set = |bit: usize| bits >> bit & 1 == 1;
            for (axis, step) in (0..3).filter(|&axis| set(axis)).zip(&mut position_deltas) {
                transform.position[axis] = transform.position[axis].wrapping_add(*step);
            }
            for (lane, step) in
                (0..4).filter(|&lane| set(FIRST_ROTATION_BIT + lane)).zip(&mut rotation_deltas)
            {
                transform.rotation[lane] = transform.rotation[lane].wrapping_add(*step);
            }
            if set(SCALE_BIT) {
                transform.scale_bits = scales.next().map_or(0, |scale| scale.to_bits());
            }
        }
        self.values.resize_with(payload.columns.len(), Default::default);
        for ((name, values), column) in self.values.iter_mut().zip(&payload.columns) {
            if std::mem::replace(name, column.name) != column.name {
                values.clear();
            }
            values.resize(slots, f32::NAN);
            trim(values, slots);
            let changed = (0..slots).filter(|slot| column.changed[slot / 8] >> (slot % 8) & 1 == 1);
            changed.zip(&column.values).for_each(|(slot, value)| values[slot] = *value);
        }
        self.population.resize(slots);
        let deaths = payload.deaths.iter().map(|&(slot, _)| Slot::new(slot));
        self.population.apply(
            full,
            decode_slots(&payload.removals),
            payload.birth_records(),
            deaths,
        );
        decode_pairs(&payload.moves).for_each(|(from, to)| self.population.relocate(from, to));
        std::mem::swap(&mut self.last, payload);
    }

    /// Fills an empty capture with how things stand, and with no events.
    pub fn write_state(&self, stamp: Stamp, contents: &mut Contents) {
        let last = &self.last;
        (contents.stamp, contents.step) = (stamp, last.step);
        contents.transforms.clear();
        contents
            .transforms
            .extend(self.transforms.iter().map(|quantized| quantized.dequantize(last.precision)));
        contents.values.resize_with(self.values.len(), || (Name::from_bits(0), Vec::new()));
        for (to, (name, values)) in contents.values.iter_mut().zip(&self.values) {
            to.0 = Name::from_bits(*name);
            to.1.clone_from(values);
        }
        contents.index_columns();
        contents.non_uniform_scales.extend(
            last.non_uniform_scales
                .iter()
                .map(|&(slot, scale)| (Slot::new(slot), Vec3::from(scale))),
        );
        contents.non_uniform_scales.sort_unstable_by_key(|entry| entry.0);
        contents.non_finite.extend(decode_slots(&last.non_finite));
        contents.parents.extend(decode_pairs(&last.parents));
        contents.trim_arrays();
    }
}
