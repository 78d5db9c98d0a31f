//! The companions of living entities: making them, moving them, and passing values and cues to them.
//!
//! [`table`] holds their state. When an entity dies, [`deaths`] hands its node over to
//! [`exits`](super::exits), which frees it.

pub(super) mod births;
mod children;
mod cues;
mod deaths;
pub(super) mod ground;
mod interpolated;
pub(crate) mod lineage;
pub(super) mod motion;
pub(crate) mod parent_map;
mod renumbering;
mod spawn_queue;
pub(crate) mod table;
mod values;

use std::collections::{BTreeMap, VecDeque};

use throng_presentation::writer::Slot;
use throng_sim::Name;

use super::prefabs::PrefabId;
use children::Children;
use ground::Ground;
use spawn_queue::SpawnQueue;
use table::CompanionTable;

#[derive(Default)]
pub(super) struct Companions {
    interpolated: Vec<interpolated::Interpolated>,
    table: CompanionTable,
    queue: SpawnQueue,
    /// These cues, with their times, were sent to each slot while its companion was pending.
    waiting_cues: BTreeMap<Slot, VecDeque<(Name, f64)>>,
    ground: Ground,
    children: Children,
    /// This scratch list holds where each of a capture's dead was drawn.
    stances: Vec<Option<lineage::Stance>>,
}

impl Companions {
    #[inline]
    pub fn table(&self) -> &CompanionTable {
        &self.table
    }

    /// Makes the next frame queue the entities that wait for this prefab.
    pub fn queue_entities_of(&mut self, prefab: PrefabId) {
        self.queue.add_prefab(prefab);
    }

    pub fn ground(&self) -> &Ground {
        &self.ground
    }

    /// Counts bodies that have come back with no entity before them.
    pub fn add_leaving(&mut self, bodies: usize) {
        self.table.add_leaving(bodies);
    }

    pub fn set_ground(&mut self, ground: Ground) {
        self.ground = ground;
    }

    pub fn set_spawn_budget(&mut self, per_frame: Option<usize>) {
        self.queue.budget = per_frame;
    }
}
