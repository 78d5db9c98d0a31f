//! Defines the world and its tick. Each submodule adds the methods of one topic.

mod cleanups;
mod cues;
mod entities;
mod events;
mod hierarchy;
mod memory;
mod queries;
mod resources;
mod state;

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::appearance::{Cause, Visual};
use crate::cleanup::CleanupStores;
use crate::cloning::Cloners;
use crate::cue::CueLog;
use crate::events::Events;
use crate::hierarchy::{Hierarchy, Parent};
use crate::raw::store::Store;
use crate::remains::Reason;
use crate::resources::Resources;
use crate::snapshot::registry::Registry;
use crate::transform::Transform;
use crate::unwind::DeferredPanic;
use memory::HighWater;

/// A `World` is the whole state of a simulation: entities, their components, resources, events and
/// the tick.
///
/// If a component's `Drop` panics, the operation still completes, every other value is dropped
/// once, and then the panic goes on.
#[doc(alias = "Registry", alias = "EntityManager")]
pub struct World {
    pub(crate) store: Store,
    hierarchy: Hierarchy,
    cleanup_stores: CleanupStores,
    resources: Resources,
    events: Events,
    cues: CueLog,
    cloners: Cloners,
    registry: Registry,
    /// This list is reused for the entity indices of a subtree that is being walked.
    subtree: Vec<u32>,
    high_water: HighWater,
    rate: u32,
    tick: u64,
    epoch: u64,
    serial: u64,
}

impl World {
    /// Returns an empty world of 60 ticks a second.
    pub fn new() -> Self {
        Self::with_rate(60)
    }

    /// Returns an empty world of `rate` ticks a second.
    ///
    /// # Panics
    /// Panics if the rate is zero.
    pub fn with_rate(rate: u32) -> Self {
        assert!(rate > 0, "a world needs at least one tick a second");
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);
        let mut world = Self {
            store: Store::default(),
            hierarchy: Hierarchy::default(),
            cleanup_stores: CleanupStores::default(),
            resources: Resources::default(),
            events: Events::default(),
            cues: CueLog::default(),
            cloners: Cloners::default(),
            registry: Registry::default(),
            subtree: Vec::new(),
            high_water: HighWater::default(),
            rate,
            tick: 0,
            epoch: 0,
            serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed),
        };
        world.register::<Transform>("throng.transform").register::<Parent>("throng.parent");
        world.register::<Visual>("throng.visual").register::<Cause>("throng.cause");
        world
    }

    /// Returns the number of ticks in a simulated second.
    #[inline]
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// Returns how many ticks have ended.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Returns the length of a tick in seconds.
    #[inline]
    pub fn delta_seconds(&self) -> f32 {
        1.0 / self.rate as f32
    }

    /// Returns the simulated time at the end of the last tick.
    #[inline]
    pub fn seconds(&self) -> f64 {
        self.tick as f64 / f64::from(self.rate)
    }

    /// Returns a number that changes at every [`clear`](Self::clear) and
    /// [`restore`](Self::restore), so that a watcher can tell that what it remembers is void. It is
    /// outside snapshots and hashes.
    #[inline]
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// Returns a number that tells this world from every other of the process.
    #[doc(hidden)]
    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// Ends a tick: counts it, and expires old events and cues.
    /// [`Schedule::run`](crate::Schedule::run) does this itself.
    pub fn advance(&mut self) {
        let mut deferred = DeferredPanic::default();
        self.tick = self.tick.saturating_add(1);
        self.give_back_idle_memory();
        self.cues.end_tick();
        self.events.end_tick(&mut deferred);
        deferred.resume();
    }

    /// Despawns every entity, and drops all events and cues. Cleanup components become remains.
    /// Resources, registrations, groups, the tick and the memory stay. A world that then stays
    /// nearly empty for 120 ticks gives most of that memory back.
    pub fn clear(&mut self) {
        let mut deferred = DeferredPanic::default();
        self.end_epoch(Reason::Cleared, &mut deferred);
        deferred.resume();
    }

    fn end_epoch(&mut self, reason: Reason, deferred: &mut DeferredPanic) {
        self.epoch += 1;
        self.cleanup_stores.record_all_deaths(&self.store, self.tick, reason, deferred);
        self.store.clear(deferred);
        self.hierarchy.clear();
        self.events.clear(deferred);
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
