//! The world, with one file for each family of its methods.

mod cleanups;
mod entities;
mod family;
mod queries;
mod resources;
mod signals;
mod state;

use std::fmt;

use crate::{
    appearance::{Cause, Visual},
    cleanup::Ledgers,
    cloning::Cloners,
    cue::CueLog,
    events::Events,
    hierarchy::{Hierarchy, Parent},
    raw::Store,
    remains::Reason,
    resources::Resources,
    snapshot::Registry,
    transform::Transform,
    unwind::Unwind,
};

/// The whole state of a simulation: entities, their components, resources, events and the tick.
///
/// If a component's `Drop` panics, the operation still completes, every other value is dropped
/// once, and then the panic goes on.
pub struct World {
    store: Store,
    hierarchy: Hierarchy,
    ledgers: Ledgers,
    resources: Resources,
    events: Events,
    cues: CueLog,
    cloners: Cloners,
    registry: Registry,
    /// Room for the entity indices of a family that is being despawned.
    doomed: Vec<u32>,
    rate: u32,
    tick: u64,
    epoch: u64,
}

impl World {
    /// An empty world of 60 ticks a second.
    pub fn new() -> Self {
        Self::with_rate(60)
    }

    /// An empty world of `rate` ticks a second.
    ///
    /// # Panics
    /// If the rate is zero.
    pub fn with_rate(rate: u32) -> Self {
        assert!(rate > 0, "a world needs at least one tick a second");
        let mut world = Self {
            store: Store::default(),
            hierarchy: Hierarchy::default(),
            ledgers: Ledgers::default(),
            resources: Resources::default(),
            events: Events::default(),
            cues: CueLog::default(),
            cloners: Cloners::default(),
            registry: Registry::default(),
            doomed: Vec::new(),
            rate,
            tick: 0,
            epoch: 0,
        };
        world.register::<Transform>("throng.transform").register::<Parent>("throng.parent");
        world.register::<Visual>("throng.visual").register::<Cause>("throng.cause");
        world
    }

    /// Ticks in a simulated second.
    #[inline]
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// How many ticks have ended.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The length of a tick.
    #[inline]
    pub fn delta_seconds(&self) -> f32 {
        1.0 / self.rate as f32
    }

    /// The simulated time at the end of the last tick.
    #[inline]
    pub fn seconds(&self) -> f64 {
        self.tick as f64 / f64::from(self.rate)
    }

    /// A number that changes at every [`clear`](Self::clear) and [`restore`](Self::restore), so
    /// that a watcher can tell that what it remembers is void. It is outside snapshots and hashes.
    #[inline]
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// Ends a tick: counts it, and expires old events and cues.
    /// [`Schedule::run`](crate::Schedule::run) does this itself.
    pub fn advance(&mut self) {
        let mut unwind = Unwind::default();
        self.tick = self.tick.saturating_add(1);
        self.cues.end_tick();
        self.events.end_tick(&mut unwind);
        unwind.resume();
    }

    /// Despawns every entity, and drops all events and cues. Cleanup components become remains.
    /// Resources, registrations, groups, the tick and the memory stay.
    pub fn clear(&mut self) {
        let mut unwind = Unwind::default();
        self.end_epoch(Reason::Cleared, &mut unwind);
        unwind.resume();
    }

    fn end_epoch(&mut self, reason: Reason, unwind: &mut Unwind) {
        self.epoch += 1;
        self.ledgers.bury_all(&self.store, self.tick, reason, unwind);
        self.store.clear(unwind);
        self.hierarchy.clear();
        self.events.clear(unwind);
        self.cues.clear();
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("World");
        fields.field("entities", &self.len()).field("tick", &self.tick).finish_non_exhaustive()
    }
}
