//! Holds the battle's systems, one topic to a file. `battle.rs` puts them in order.

pub(crate) mod ai;
pub(crate) mod arrows;
pub(crate) mod combat;
pub(crate) mod damage;
pub(crate) mod hero;
pub(crate) mod loot;
pub(crate) mod movement;
pub(crate) mod respawn;
