//! The data in a capture: arrays by slot for what every entity has, and lists for what happens to a few.

use std::time::Duration;

use glam::Vec3;
use throng_presentation::Placement;
use throng_presentation::writer::{PackedTransform, Slot};
use throng_sim::Name;

use super::shared_vec::SharedVec;
use super::stamp::Stamp;

/// It says that an entity has a slot from this capture on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BirthRecord {
    pub id: u64,
    pub visual: Name,
    pub slot: Slot,
}

/// The lists take effect in this order: removals, values, births (with their values), cues, deaths.
#[derive(Clone, Debug, Default)]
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
    /// The entities that go with no exit. A change of visual is a removal and a birth in the same slot.
    pub removals: Vec<Slot>,
    pub births: Vec<BirthRecord>,
    /// The cues that were sent to entities.
    pub cues: Vec<(Slot, Name)>,
    /// The cues that were sent to positions.
    pub effects: Vec<(Vec3, Name)>,
    /// The entities that died, with their causes.
    pub deaths: Vec<(Slot, Option<Name>)>,
    /// What the capturer has logged about this tick. It is not encoded.
    pub warnings: Vec<String>,
    /// Only a thinned capture has this. It holds the placements that its cues and deaths still need, by rising slot.
    pub event_placements: Option<Vec<(Slot, Placement)>>,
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
            None => find(self.event_placements.as_ref()?, slot),
        }
    }

    /// The values of the binding with this name, by slot.
    pub fn column(&self, name: Name) -> Option<&[f32]> {
        self.values.iter().find(|(known, _)| *known == name).map(|(_, values)| values.as_slice())
    }

    /// The bytes that the transforms and values take, which thinning would free.
    pub fn array_bytes(&self) -> usize {
        self.transforms.len()
            * (size_of::<PackedTransform>() + size_of::<f32>() * self.values.len())
    }

    /// Whether the transforms and values have been dropped to bound a backlog.
    pub fn is_thinned(&self) -> bool {
        self.event_placements.is_some()
    }

    /// Turns it into a reset that holds this population and no events.
    pub fn make_reset(&mut self, population: Vec<BirthRecord>) {
        (self.stamp.full, self.stamp.reset, self.births) = (true, true, population);
        self.teleports.clear();
        self.removals.clear();
        self.cues.clear();
        self.effects.clear();
        self.deaths.clear();
    }

    /// Drops the transforms and values, and keeps the events.
    pub fn thin(&mut self) {
        let slots =
            self.cues.iter().map(|cue| cue.0).chain(self.deaths.iter().map(|death| death.0));
        let mut kept: Vec<(Slot, Placement)> =
            slots.filter_map(|slot| Some((slot, self.placement(slot)?))).collect();
        kept.sort_unstable_by_key(|entry| entry.0);
        self.event_placements = Some(kept);
        (self.transforms, self.values, self.non_uniform_scales, self.parents) = Default::default();
    }
}

fn find<T: Copy>(sorted: &[(Slot, T)], slot: Slot) -> Option<T> {
    sorted.binary_search_by_key(&slot, |entry| entry.0).ok().map(|index| sorted[index].1)
}
