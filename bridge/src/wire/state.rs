//! What both ends know after a capture. The writer and the reader update it with the same code.

use glam::{DVec3, Vec3};
use throng_sim::Name;

use super::body::{Body, Column, FIRST_TURN_BIT, SCALE_BIT};
use crate::capture::packed_transform::{FARTHEST, Spot};
use crate::capture::{Contents, Newcomer, Stamp};

/// Rotations lose this many low bits, which leaves steps of about a fiftieth of a degree.
const TURN_SHIFT: u32 = 2;

/// A spot in whole numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Rounded {
    position: [i64; 3],
    rotation: [i16; 4],
    scale_bits: u32,
}

impl Rounded {
    pub fn new(spot: &Spot, precision: f64) -> Self {
        Self {
            position: (spot.translation.as_dvec3() / precision)
                .round()
                .to_array()
                .map(|units| units as i64),
            rotation: spot.rotation.map(|lane| lane / (1 << TURN_SHIFT)),
            scale_bits: spot.scale.to_bits(),
        }
    }

    fn spot(&self, precision: f64) -> Spot {
        let translation =
            (DVec3::from_array(self.position.map(|units| units as f64)) * precision).as_vec3();
        let rotation = self.rotation.map(|lane| lane.saturating_mul(1 << TURN_SHIFT));
        let spot = Spot { translation, scale: f32::from_bits(self.scale_bits), rotation };
        if rotation == [0; 4] || translation.abs().max_element() >= FARTHEST {
            Spot::ABSENT
        } else {
            spot
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct State {
    pub spots: Vec<Rounded>,
    pub values: Vec<(u64, Vec<f32>)>,
    /// For each slot, its entity's id and visual.
    pub roster: Vec<Option<(u64, u64)>>,
    /// The last body. Its changes are in the fields above.
    pub last: Body,
}

impl Body {
    /// Notes how a slot's spot differs from what it was. Call it for each slot in order.
    pub(super) fn push_spot(&mut self, old: &Rounded, new: &Rounded) {
        let mut bits = 0;
        for axis in (0..3).filter(|&axis| old.position[axis] != new.position[axis]) {
            bits |= 1 << axis;
            self.moves.push(new.position[axis].wrapping_sub(old.position[axis]));
        }
        for lane in (0..4).filter(|&lane| old.rotation[lane] != new.rotation[lane]) {
            bits |= 1 << (FIRST_TURN_BIT + lane);
            self.turns.push(new.rotation[lane].wrapping_sub(old.rotation[lane]));
        }
        if old.scale_bits != new.scale_bits {
            bits |= 1 << SCALE_BIT;
            self.scales.push(f32::from_bits(new.scale_bits));
        }
        self.changes.push(bits);
    }

    /// Slots past the end of `old` were NaN.
    pub(super) fn push_column(&mut self, name: u64, old: &[f32], new: &[f32]) {
        let mut column =
            Column { name, changed: vec![0; new.len().div_ceil(8)], values: Vec::new() };
        for (slot, value) in new.iter().enumerate() {
            if old.get(slot).unwrap_or(&f32::NAN).to_bits() != value.to_bits() {
                column.changed[slot / 8] |= 1 << (slot % 8);
                column.values.push(*value);
            }
        }
        self.columns.push(column);
    }
}

impl State {
    /// A column continues the one at the same position, if that has the same name.
    pub fn column(&self, index: usize, name: u64) -> &[f32] {
        self.values.get(index).filter(|column| column.0 == name).map_or(&[], |column| &column.1)
    }

    /// The body must have passed its checks.
    pub fn apply(&mut self, body: Body, full: bool) {
        if full {
            self.spots.clear();
            self.values.clear();
            self.roster.clear();
        }
        let slots = body.changes.len();
        self.spots.resize(slots, Rounded::default());
        let (mut moves, mut turns, mut scales) =
            (body.moves.iter(), body.turns.iter(), body.scales.iter());
        for (spot, bits) in self.spots.iter_mut().zip(&body.changes) {
            let set = |bit: usize| bits >> bit & 1 == 1;
            for (axis, step) in (0..3).filter(|&axis| set(axis)).zip(&mut moves) {
                spot.position[axis] = spot.position[axis].wrapping_add(*step);
            }
            for (lane, step) in (0..4).filter(|&lane| set(FIRST_TURN_BIT + lane)).zip(&mut turns) {
                spot.rotation[lane] = spot.rotation[lane].wrapping_add(*step);
            }
            if set(SCALE_BIT) {
                spot.scale_bits = scales.next().map_or(0, |scale| scale.to_bits());
            }
        }
        self.values.resize_with(body.columns.len(), Default::default);
        for ((name, values), column) in self.values.iter_mut().zip(&body.columns) {
            if std::mem::replace(name, column.name) != column.name {
                values.clear();
            }
            values.resize(slots, f32::NAN);
            let changed = (0..slots).filter(|slot| column.changed[slot / 8] >> (slot % 8) & 1 == 1);
            changed.zip(&column.values).for_each(|(slot, value)| values[slot] = *value);
        }
        self.roster.resize(slots, None);
        body.vanished.iter().for_each(|&slot| self.roster[slot as usize] = None);
        body.births
            .iter()
            .for_each(|&(slot, id, visual)| self.roster[slot as usize] = Some((id, visual)));
        body.deaths.iter().for_each(|&(slot, _)| self.roster[slot as usize] = None);
        self.last = body;
    }

    /// Slot, id and visual of every living entity.
    pub fn living(&self) -> impl Iterator<Item = (u32, u64, u64)> {
        (0..)
            .zip(&self.roster)
            .filter_map(|(slot, entry)| entry.map(|(id, visual)| (slot, id, visual)))
    }

    /// Fills an empty capture with how things stand, and with no events.
    pub fn describe(&self, stamp: Stamp, contents: &mut Contents) {
        let last = &self.last;
        (contents.stamp, contents.step) = (stamp, last.step);
        contents.spots.clear();
        contents.spots.extend(self.spots.iter().map(|spot| spot.spot(last.precision)));
        contents.values.resize_with(self.values.len(), || (Name::from_bits(0), Vec::new()));
        for (to, (name, values)) in contents.values.iter_mut().zip(&self.values) {
            to.0 = Name::from_bits(*name);
            to.1.clone_from(values);
        }
        contents
            .stretches
            .extend(last.stretches.iter().map(|&(slot, scale)| (slot, Vec3::from(scale))));
        contents.stretches.sort_unstable_by_key(|stretch| stretch.0);
        contents.broken.extend(&last.broken);
        contents.mounts.extend(&last.mounts);
    }
}

pub(super) fn newcomer((slot, id, visual): (u32, u64, u64)) -> Newcomer {
    Newcomer { id, visual: Name::from_bits(visual), slot }
}
