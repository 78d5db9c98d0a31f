//! The data in a capture: arrays by slot for what every entity has, and lists for what happens to a few.

use std::time::Duration;

use glam::Vec3;
use throng_presentation::Placement;
use throng_presentation::writer::{PackedTransform, Slot};
use throng_sim::Name;

use super::shared_vec::SharedVec;
use super::stamp::Stamp;
use crate::recycle::{IdleUses, trim};

/// It says that an entity has a slot from this capture on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BirthRecord {
    pub id: u64,
    pub visual: Name,
    pub slot: Slot,
}

/// The fields of [`Contents`] that grow with the population, and that thinning takes away.
#[derive(Debug, Default)]
pub(super) struct Arrays {
    pub transforms: SharedVec<PackedTransform>,
    non_uniform_scales: Vec<(Slot, Vec3)>,
    parents: Vec<(Slot, Slot)>,
    values: Vec<(Name, Vec<f32>)>,
    columns_by_name: Vec<(Name, usize)>,
}

/// The lists take effect in this order: removals, values, births (with their values), cues, deaths, moves.
#[derive(Debug, Default)]
pub(crate) struct Contents {
    pub stamp: Stamp,
    /// The length of a tick, in seconds.
    pub step: f64,
    /// How long this process took to make the capture.
    pub cost: Duration,
    /// The world transform of each slot, which for the dead is their final one. An empty slot may hold anything.
    pub transforms: SharedVec<PackedTransform>,
    /// The scales that differ between axes, by rising slot.
    pub non_uniform_scales: Vec<(Slot, Vec3)>,
    /// The slots whose transforms are not finite.
    pub non_finite: Vec<Slot>,
    /// Pairs of a child and its parent. Every parent's own pair comes before its children's.
    /// A parent may be a pivot, which has a slot and a transform but is never born.
    pub parents: Vec<(Slot, Slot)>,
    /// The slots that jumped in this tick and must not be interpolated, in rising order.
    pub teleports: Vec<Slot>,
    /// Each binding has a column with its value for each slot, or NaN where there is none.
    pub values: Vec<(Name, Vec<f32>)>,
    /// This holds the name and the index of each of `values`, sorted.
    pub columns_by_name: Vec<(Name, usize)>,
    /// The entities that go with no exit. A change of visual is a removal and a birth in the same slot.
    pub removals: Vec<Slot>,
    pub births: Vec<BirthRecord>,
    /// The cues that were sent to entities.
    pub cues: Vec<(Slot, Name)>,
    /// The cues that were sent to positions.
    pub effects: Vec<(Vec3, Name)>,
    /// The entities that died, with their causes.
    pub deaths: Vec<(Slot, Option<Name>)>,
    /// These are the velocities at which some of the dead are thrown, by rising slot. All are finite.
    pub throws: Vec<(Slot, Vec3)>,
    /// These are the old and new slots of the entities that are renumbered, by rising old slot.
    pub moves: Vec<(Slot, Slot)>,
    /// What the capturer has logged about this tick. It is not encoded.
    pub warnings: Vec<String>,
    /// Whether the transforms and values have been dropped to bound a backlog.
    pub thinned: bool,
    /// A thinned capture keeps here the placements that its cues and deaths still need, by rising slot.
    pub event_placements: Vec<(Slot, Placement)>,
    /// There is one of these for each list that [`recycle`](Self::recycle) empties.
    pub idle_uses: [IdleUses; 8],
}

impl Contents {
    /// Where a slot's entity is in the world, if the capture knows that and it can be drawn.
    #[inline]
    pub fn placement(&self, slot: Slot) -> Option<Placement> {
        match self.transforms.get(slot.index()) {
            Some(packed) if packed.is_uniform() => Some(packed.unpack()),
            Some(packed) => {
                let scale =
                    find(&self.non_uniform_scales, slot).filter(|_| packed.is_non_uniform())?;
                Some(Placement { scale, ..packed.unpack() })
            }
            None => find(&self.event_placements, slot),
        }
    }

    /// The velocity at which a slot's entity is thrown, if it dies in this capture and is thrown.
    #[inline]
    pub fn throw(&self, slot: Slot) -> Option<Vec3> {
        find(&self.throws, slot)
    }

    /// A slot's bound value. The dead may have none, so it is then taken from the capture before.
    pub fn last_value(&self, previous: Option<&Self>, slot: Slot, name: Name) -> Option<f32> {
        let value =
            |of: &Self| of.column(name)?.get(slot.index()).copied().filter(|it| !it.is_nan());
        value(self).or_else(|| value(previous?))
    }

    /// The values of the binding with this name, by slot.
    pub fn column(&self, name: Name) -> Option<&[f32]> {
        let first = self.columns_by_name.partition_point(|&(known, _)| known < name);
        let &(known, index) = self.columns_by_name.get(first)?;
        (known == name).then(|| self.values[index].1.as_slice())
    }

    /// Lets [`column`](Self::column) find the values. Call it whenever their names have been set.
    pub fn index_columns(&mut self) {
        self.columns_by_name.clear();
        self.columns_by_name.extend(self.values.iter().map(|&(name, _)| name).zip(0..));
        self.columns_by_name.sort_unstable();
    }

    /// The bytes that the transforms and values take, which thinning would free.
    pub fn array_bytes(&self) -> usize {
        self.transforms.len()
            * (size_of::<PackedTransform>() + size_of::<f32>() * self.values.len())
    }

    /// Whether the transforms and values have been dropped to bound a backlog.
    pub fn is_thinned(&self) -> bool {
        self.thinned
    }

    /// Turns it into a reset that holds this population and no events.
    pub fn make_reset(&mut self, population: Vec<BirthRecord>) {
        (self.stamp.full, self.stamp.reset, self.births) = (true, true, population);
        self.teleports.clear();
        self.removals.clear();
        self.cues.clear();
        self.effects.clear();
        self.deaths.clear();
        self.throws.clear();
        self.moves.clear();
    }

    /// Marks it as thinned, and keeps the placements that its events need in the empty list
    /// `kept`. Take its arrays next.
    pub(super) fn keep_event_placements(&mut self, mut kept: Vec<(Slot, Placement)>) {
        let slots =
            self.cues.iter().map(|cue| cue.0).chain(self.deaths.iter().map(|death| death.0));
        kept.extend(slots.filter_map(|slot| Some((slot, self.placement(slot)?))));
        kept.sort_unstable_by_key(|entry| entry.0);
        (self.event_placements, self.thinned) = (kept, true);
    }

    /// Makes it say what `source` does, in its own memory.
    pub(super) fn copy_from(&mut self, source: &Self) {
        (self.stamp, self.step, self.cost) = (source.stamp, source.step, source.cost);
        self.reset_values(source.values.iter().map(|&(name, _)| name));
        self.values.iter_mut().zip(&source.values).for_each(|(to, from)| to.1.clone_from(&from.1));
        Vec::clone_from(&mut self.transforms, &source.transforms);
        self.non_uniform_scales.clone_from(&source.non_uniform_scales);
        self.non_finite.clone_from(&source.non_finite);
        self.parents.clone_from(&source.parents);
        self.teleports.clone_from(&source.teleports);
        self.removals.clone_from(&source.removals);
        self.births.clone_from(&source.births);
        self.cues.clone_from(&source.cues);
        self.effects.clone_from(&source.effects);
        self.deaths.clone_from(&source.deaths);
        self.throws.clone_from(&source.throws);
        self.moves.clone_from(&source.moves);
        self.warnings.clone_from(&source.warnings);
        self.event_placements.clone_from(&source.event_placements);
        self.thinned = source.thinned;
        self.trim_arrays();
    }

    /// Gives back what the arrays have kept from a far larger population.
    pub fn trim_arrays(&mut self) {
        let slots = self.transforms.len();
        trim(&mut self.transforms, slots);
        trim(&mut self.non_uniform_scales, slots);
        trim(&mut self.parents, slots);
        self.values.iter_mut().for_each(|(_, column)| trim(column, slots));
    }

    pub(super) fn swap_arrays(&mut self, arrays: &mut Arrays) {
        std::mem::swap(&mut self.transforms, &mut arrays.transforms);
        std::mem::swap(&mut self.non_uniform_scales, &mut arrays.non_uniform_scales);
        std::mem::swap(&mut self.parents, &mut arrays.parents);
        std::mem::swap(&mut self.values, &mut arrays.values);
        std::mem::swap(&mut self.columns_by_name, &mut arrays.columns_by_name);
    }

    /// Empties the lists of events for another capture, and keeps their memory while it is used.
    pub(super) fn recycle(&mut self) {
        if self.stamp.full {
            self.births = Vec::new();
        }
        let idle = &mut self.idle_uses;
        idle[0].recycle(&mut self.non_finite);
        idle[1].recycle(&mut self.teleports);
        idle[2].recycle(&mut self.removals);
        idle[3].recycle(&mut self.births);
        idle[4].recycle(&mut self.cues);
        idle[5].recycle(&mut self.effects);
        idle[6].recycle(&mut self.deaths);
        idle[7].recycle(&mut self.throws);
        self.moves = Vec::new();
        self.warnings.clear();
        self.thinned = false;
    }
}

fn find<T: Copy>(sorted: &[(Slot, T)], slot: Slot) -> Option<T> {
    sorted.binary_search_by_key(&slot, |entry| entry.0).ok().map(|index| sorted[index].1)
}
