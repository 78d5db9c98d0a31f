//! The battle's running totals.

use serde::{Deserialize, Serialize};
use throng_sim::World;

/// A resource with the totals at the end of the last tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    /// Living fighters, the hero included. [`World::len`] also counts arrows and loot.
    pub alive: usize,
    /// Fighters killed so far.
    pub deaths: u64,
}

impl Stats {
    /// The totals of a battle's world, or zeros for another world.
    pub fn of(world: &World) -> Self {
        world.resource().copied().unwrap_or_default()
    }
}
