//! What a bridge tells its user: the last frame's events, its counts and costs, and what is stuck.

use std::collections::BTreeMap;
use std::fmt;

use throng_sim::Name;

use super::Bridge;
use super::companions::table::{Census, Stage};
use super::events::{Birth, Cued, Death};
use super::prefabs::PrefabId;
use super::warnings::describe_id;
use crate::times::StageTimes;

/// Entities of one visual that are not shown as they should be, for one reason. It prints as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "diagnostics")]
pub struct Stuck {
    /// This is the visual that the entities share.
    pub visual: Name,
    /// What holds them up.
    pub why: Obstacle,
    /// How many there are.
    pub count: usize,
    /// One of their ids.
    pub example: u64,
}

/// Why a companion is stuck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Obstacle {
    /// No prefab has the visual's name.
    NoPrefab,
    /// Others have used up the spawn budget.
    SpawnBudget,
    /// The scene side destroyed it.
    Detached,
    /// Its transform is not finite.
    Misplaced,
    /// Its exit is run by hand, and more than half of the time limit has passed.
    ExitNotEnded,
}

impl fmt::Display for Stuck {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let why = match self.why {
            Obstacle::NoPrefab => "no prefab has that name",
            Obstacle::SpawnBudget => "waiting for the spawn budget",
            Obstacle::Detached => "the scene side destroyed the companion",
            Obstacle::Misplaced => "the transform holds NaN or infinity",
            Obstacle::ExitNotEnded => "an exit run by hand has not been ended",
        };
        write!(
            out,
            "{} of \"{}\", such as {}: {why}",
            self.count,
            self.visual,
            describe_id(self.example)
        )
    }
}

impl Bridge {
    /// The companions that the last frame made, in order.
    pub fn births(&self) -> &[Birth] {
        self.events.births()
    }

    /// The companions whose entities the last frame saw go, in order.
    pub fn deaths(&self) -> &[Death] {
        self.events.deaths()
    }

    /// The cues that took effect in the last frame, in order. Markers are in [`Scene::marker_events`](crate::Scene::marker_events).
    pub fn cues(&self) -> &[Cued] {
        self.events.cues()
    }

    /// What the last frame warned of. Warnings also go to `tracing`.
    pub fn warnings(&self) -> &[String] {
        self.events.warnings.messages()
    }

    /// The newest capture's stamp, in seconds.
    pub fn latest_seconds(&self) -> Option<f64> {
        self.shown_inbox().backlog().latest()
    }

    /// How many companions are at each stage, as of the last frame.
    pub fn census(&self) -> Census {
        self.companions.table().census()
    }

    /// What the last tick and the last frame cost the CPU. The renderer's share is in its own statistics.
    pub fn times(&self) -> StageTimes {
        self.inbox.backlog().times
    }

    /// How many times the bridge has had to catch up without the cues and exits of some ticks,
    /// because too many passed with no frame or some were lost on the way.
    pub fn resynchronisations(&self) -> u64 {
        self.events.warnings.resynchronisations()
    }

    /// Whatever is stuck, by visual and reason. It walks every companion.
    pub fn stuck(&self) -> Vec<Stuck> {
        let mut groups: BTreeMap<(PrefabId, Obstacle), Stuck> = BTreeMap::new();
        let mut add = |prefab: PrefabId, why: Obstacle, example: u64| {
            let first = Stuck { visual: self.prefabs.visual(prefab), why, count: 0, example };
            groups.entry((prefab, why)).or_insert(first).count += 1;
        };
        let (table, shown) = (self.companions.table(), self.timeline.shown());
        for (slot, entry) in table.slots().filter_map(|slot| Some((slot, table.get(slot)?))) {
            let why = match entry.stage() {
                Stage::Pending if self.prefabs.compiled(entry.prefab).is_none() => {
                    Obstacle::NoPrefab
                }
                Stage::Pending => Obstacle::SpawnBudget,
                Stage::Detached => Obstacle::Detached,
                Stage::Live(_) if shown.is_some_and(|shown| shown.placement(slot).is_none()) => {
                    Obstacle::Misplaced
                }
                Stage::Live(_) | Stage::Vacant | Stage::JustVacated => continue,
            };
            add(entry.prefab, why, entry.id);
        }
        for (prefab, node) in self.exits.late_by_hand(&self.prefabs, self.scene.time()) {
            if let Some(id) = self.scene.node(node).and_then(|node| node.owner()) {
                add(prefab, Obstacle::ExitNotEnded, id);
            }
        }
        groups.into_values().collect()
    }
}
