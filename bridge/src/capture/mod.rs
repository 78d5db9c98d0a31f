//! The capturing half: what the bridge takes from a tick, from a world or from a feed.
//!
//! Each captured entity has a *slot*, a small index into the capture's arrays. A slot is freed by
//! one capture and reused only by a later one, and captures are applied in order, so a slot never
//! means two entities at once.

mod builder;
pub(crate) mod feed;
pub(crate) mod packed_transform;
pub(crate) mod pool;
mod stamps;
pub(crate) mod world;

use glam::Vec3;
use throng_presentation::Placement;
use throng_sim::Name;

use packed_transform::Spot;
use pool::Pool;

/// All that is shown of one tick: transforms, bound values, births, cues and deaths. It is plain
/// data that can cross threads, and dropping it gives its memory back to whatever made it.
#[derive(Clone)]
pub struct Capture {
    pub(crate) contents: Contents,
    home: Pool,
}

impl Capture {
    /// Its stamp, in simulated seconds. Stamps keep rising across a clear or a restore.
    pub fn seconds(&self) -> f64 {
        self.contents.stamp.time
    }

    /// Whether it lists every entity, so that a newcomer needs none before it.
    pub fn is_full(&self) -> bool {
        self.contents.stamp.full
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.home.give_back(std::mem::take(&mut self.contents));
    }
}

impl std::fmt::Debug for Capture {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Capture").field("seconds", &self.seconds()).finish_non_exhaustive()
    }
}

/// A capture's place among the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Stamp {
    /// Differs for each capturer and feed.
    pub stream: u64,
    /// Counts the stream's captures from 0.
    pub sequence: u64,
    pub time: f64,
    /// Its births are every living entity, and any slot that it does not mention is empty.
    pub full: bool,
    /// Everything before it goes at once, bodies too. A reset is also full.
    pub reset: bool,
}

impl Stamp {
    /// Whether slots mean the same in `earlier` as in this one.
    pub fn follows(&self, earlier: &Self) -> bool {
        !self.reset
            && self.stream == earlier.stream
            && self.sequence == earlier.sequence.wrapping_add(1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Newcomer {
    pub id: u64,
    pub visual: Name,
    pub slot: u32,
}

/// The lists take effect in this order: vanished, values, births (with their values), cues, deaths.
#[derive(Clone, Debug, Default)]
pub(crate) struct Contents {
    pub stamp: Stamp,
    /// Seconds in a tick.
    pub step: f64,
    /// How long it took to make, in this process.
    pub cost: std::time::Duration,
    /// World transforms by slot, the final ones of the dead included. Empty slots hold anything.
    pub spots: Vec<Spot>,
    /// The scales of the spots that are stretched, by rising slot.
    pub stretches: Vec<(u32, Vec3)>,
    /// Slots whose transform is not finite.
    pub broken: Vec<u32>,
    /// Child and parent, with every parent's own entry before its children's.
    pub mounts: Vec<(u32, u32)>,
    /// Sorted.
    pub teleports: Vec<u32>,
    /// For each binding, its value by slot, or NaN where there is none.
    pub values: Vec<(Name, Vec<f32>)>,
    /// Entities that go with no exit. A change of visual is this and a birth in the same slot.
    pub vanished: Vec<u32>,
    pub births: Vec<Newcomer>,
    pub cues: Vec<(u32, Name)>,
    pub effects: Vec<(Vec3, Name)>,
    /// With their causes.
    pub deaths: Vec<(u32, Option<Name>)>,
    /// Set once spots and values have been dropped to bound a backlog: the placements that its
    /// cues and deaths still need, by rising slot.
    pub thinned: Option<Vec<(u32, Placement)>>,
}

impl Contents {
    #[inline]
    pub fn placement(&self, slot: u32) -> Option<Placement> {
        match self.spots.get(slot as usize) {
            Some(spot) if spot.is_plain() => Some(spot.unpack()),
            Some(spot) => {
                let scale = find(&self.stretches, slot).filter(|_| spot.is_stretched())?;
                Some(Placement { scale, ..spot.unpack() })
            }
            None => find(self.thinned.as_ref()?, slot),
        }
    }

    pub fn column(&self, name: Name) -> Option<&[f32]> {
        self.values.iter().find(|(known, _)| *known == name).map(|(_, values)| values.as_slice())
    }

    /// The memory that thinning would free.
    pub fn bulk(&self) -> usize {
        self.spots.len() * (size_of::<Spot>() + size_of::<f32>() * self.values.len())
    }

    /// Keeps only the events.
    pub fn thin(&mut self) {
        let slots =
            self.cues.iter().map(|cue| cue.0).chain(self.deaths.iter().map(|death| death.0));
        let mut kept: Vec<(u32, Placement)> =
            slots.filter_map(|slot| Some((slot, self.placement(slot)?))).collect();
        kept.sort_unstable_by_key(|entry| entry.0);
        self.thinned = Some(kept);
        (self.spots, self.values, self.stretches, self.mounts) = Default::default();
    }
}

fn find<T: Copy>(sorted: &[(u32, T)], slot: u32) -> Option<T> {
    sorted.binary_search_by_key(&slot, |entry| entry.0).ok().map(|index| sorted[index].1)
}

/// Empties a list. It keeps its memory, unless one great wave of births or deaths left it huge and
/// this use was far smaller.
pub(crate) fn recycle<T>(list: &mut Vec<T>) {
    const LARGEST_KEPT: usize = 32_768;
    if list.capacity() > LARGEST_KEPT && list.len() < list.capacity() / 16 {
        *list = Vec::new();
    }
    list.clear();
}
