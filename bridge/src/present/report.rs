//! Counting companions, and naming those that are stuck.

use std::collections::BTreeMap;
use std::fmt;

use throng_sim::Name;

use super::Bridge;
use super::cast::Stage;
use super::events::describe;
use crate::times::StageTimes;

/// How many companions are at each stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// Waiting for their prefab or for the spawn budget.
    pub pending: usize,
    /// Showing a living entity.
    pub live: usize,
    /// Bodies in their exits.
    pub leaving: usize,
    /// Destroyed by the scene side while their entities live.
    pub detached: usize,
}

/// Entities of one visual that are not shown as they should be, for one reason. It prints as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stuck {
    /// Their visual.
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
            describe(self.example)
        )
    }
}

impl Bridge {
    /// How many companions are at each stage, as of the last frame.
    pub fn census(&self) -> Census {
        Census {
            pending: self.cast.pending,
            live: self.cast.live,
            leaving: self.leaving,
            detached: self.cast.detached,
        }
    }

    /// What the last tick and the last frame cost the CPU. The renderer's share is in its own statistics.
    pub fn times(&self) -> StageTimes {
        self.inbox.backlog().times
    }

    /// How many times the bridge has had to catch up without the cues and exits of some ticks,
    /// because too many passed with no frame or some were lost on the way.
    pub fn resynchronisations(&self) -> u64 {
        self.events.resynchronisations
    }

    /// Whatever is stuck, by visual and reason. It walks every companion.
    pub fn stuck(&self) -> Vec<Stuck> {
        let mut groups: BTreeMap<(u32, Obstacle), Stuck> = BTreeMap::new();
        let mut note = |kind: u32, why: Obstacle, example: u64| {
            let visual = self.kinds.list[kind as usize].name;
            groups.entry((kind, why)).or_insert(Stuck { visual, why, count: 0, example }).count +=
                1;
        };
        let misplaced = |slot: u32| {
            self.shown.as_ref().is_some_and(|shown| shown.contents.placement(slot).is_none())
        };
        for (slot, seat) in (0..).zip(&self.cast.seats) {
            match seat.stage() {
                Stage::Pending if self.kinds.recipe(seat.kind).is_none() => {
                    note(seat.kind, Obstacle::NoPrefab, seat.id)
                }
                Stage::Pending => note(seat.kind, Obstacle::SpawnBudget, seat.id),
                Stage::Detached => note(seat.kind, Obstacle::Detached, seat.id),
                Stage::Live(_) if misplaced(slot) => note(seat.kind, Obstacle::Misplaced, seat.id),
                Stage::Live(_) | Stage::Vacant => {}
            }
        }
        for (index, kind) in (0..).zip(&self.kinds.list) {
            let bodies = kind.recipe.iter().flat_map(|recipe| kind.bodies.by_hand(recipe));
            let late = bodies.filter(|(_, died, limit)| self.scene.time() - died > 0.5 * limit);
            late.filter_map(|(node, ..)| self.scene.node(node)?.owner())
                .for_each(|id| note(index, Obstacle::ExitNotEnded, id));
        }
        groups.into_values().collect()
    }
}
