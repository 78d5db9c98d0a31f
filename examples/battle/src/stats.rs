//! Keeps the battle's running totals.

use serde::{Deserialize, Serialize};
use throng_sim::World;

/// `Stats` is a resource with the totals at the end of the last tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    /// This counts the living fighters, the hero included. [`World::len`] also counts arrows and
    /// loot.
    pub alive: usize,
    /// This counts the fighters killed so far.
    pub deaths: u64,
}

impl Stats {
    /// Returns the totals of a battle's world, or zeros for another world.
    pub fn of(world: &World) -> Self {
        world.resource().copied().unwrap_or_default()
    }
}
