//! Drops loot where fighters die, and lets the hero pick it up.

use serde::{Deserialize, Serialize};
use throng_sim::{Commands, Component, Entity, Transform, Visual, World};

use super::damage::DeathEvent;
use crate::{fighter::at_height, names, rng::Rng, tick_rate::RATE};

/// This share of the dead drop something.
const DROP_CHANCE: f32 = 0.3;
/// Loot lies on the ground for this many ticks.
const LIFETIME: u64 = 12 * RATE as u64;
/// Loot is picked up within this many metres.
const PICKUP_RADIUS: f32 = 1.8;

/// `Loot` is a purse on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Loot {
    /// It holds this many coins.
    pub coins: u32,
    /// It is despawned in this tick, unless it is picked up.
    pub expires: u64,
}

impl Component for Loot {}

/// An `Inventory` counts what a fighter has picked up. Only the hero has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Inventory {
    /// The fighter has picked up this many purses.
    pub purses: u32,
    /// The purses held this many coins.
    pub coins: u64,
}

impl Component for Inventory {}

pub(crate) fn spawn_drops(world: &mut World, commands: &mut Commands) {
    let mut rng = Rng::for_tick(world, "loot");
    for dead in world.events::<DeathEvent>() {
        if rng.chance(DROP_CHANCE) {
            let place =
                Transform::from_translation(at_height(dead.place + rng.in_square(0.4), 0.0));
            let loot =
                Loot { coins: rng.range(1.0, 13.0) as u32, expires: world.tick() + LIFETIME };
            commands.spawn((
                place.facing(at_height(rng.in_square(1.0), 0.0)),
                Visual::new(names::LOOT),
                loot,
            ));
        }
    }
}

/// Picks up the loot that is within the hero's reach, and removes what has expired.
pub(crate) fn pick_up(world: &mut World, commands: &mut Commands) {
    let tick = world.tick();
    let (mut carriers, purses) =
        world.query_pair::<(&Transform, &mut Inventory), (Entity, &Transform, &Loot)>();
    let mut carrier = carriers.iter_mut().next();
    purses.for_each(|(entity, place, loot)| match &mut carrier {
        Some((at, inventory)) if at.translation.distance(place.translation) < PICKUP_RADIUS => {
            inventory.purses += 1;
            inventory.coins += u64::from(loot.coins);
            commands.cue_at(place.translation, names::PICKUP);
            commands.despawn(entity);
        }
        _ if loot.expires <= tick => commands.despawn(entity),
        _ => {}
    });
}
