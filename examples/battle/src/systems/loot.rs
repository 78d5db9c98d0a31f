//! What the dead leave behind.

use serde::{Deserialize, Serialize};
use throng_sim::{Commands, Component, Entity, Transform, Visual, World};

use super::wounds::Fallen;
use crate::{RATE, dice::Dice, fighter::lifted, names};

/// The share of the dead who drop something.
const DROP_CHANCE: f32 = 0.3;
/// Ticks for which loot lies on the ground.
const LIFETIME: u64 = 12 * RATE as u64;
/// Metres within which loot is picked up.
const GRASP: f32 = 1.8;

/// A purse on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Loot {
    /// What is in it.
    pub coins: u32,
    /// The tick in which it goes, unless it is picked up.
    pub expires: u64,
}

impl Component for Loot {}

/// What a fighter has picked up. Only the hero has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Inventory {
    /// How many purses.
    pub purses: u32,
    /// The coins that were in them.
    pub coins: u64,
}

impl Component for Inventory {}

pub(crate) fn scatter(world: &mut World, commands: &mut Commands) {
    let mut dice = Dice::of_tick(world, "loot");
    for fallen in world.events::<Fallen>() {
        if dice.chance(DROP_CHANCE) {
            let place = Transform::from_translation(lifted(fallen.place + dice.scatter(0.4), 0.0));
            let loot =
                Loot { coins: dice.between(1.0, 13.0) as u32, expires: world.tick() + LIFETIME };
            commands.spawn((
                place.facing(lifted(dice.scatter(1.0), 0.0)),
                Visual::new(names::LOOT),
                loot,
            ));
        }
    }
}

/// Picks up the loot that is in someone's grasp, and removes what has expired.
pub(crate) fn gather(world: &mut World, commands: &mut Commands) {
    let tick = world.tick();
    let (mut carriers, purses) =
        world.query_pair::<(&Transform, &mut Inventory), (Entity, &Transform, &Loot)>();
    let mut carrier = carriers.iter_mut().next();
    purses.for_each(|(entity, place, loot)| match &mut carrier {
        Some((at, inventory)) if at.translation.distance(place.translation) < GRASP => {
            inventory.purses += 1;
            inventory.coins += u64::from(loot.coins);
            commands.cue_at(place.translation, names::PICKUP);
            commands.despawn(entity);
        }
        _ if loot.expires <= tick => commands.despawn(entity),
        _ => {}
    });
}
