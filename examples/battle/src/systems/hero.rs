//! The fighter that the player controls.

use serde::{Deserialize, Serialize};
use throng_sim::{Commands, Component, Entity, Transform, Visual, With, World, glam::Vec2};

use super::{combat, loot::Inventory};
use crate::{
    dice::Dice,
    field::Field,
    fighter::{Ai, Health, Intent, REACH, RUN, Team, Velocity, Weapon, WeaponKind, ground},
    grid::Grid,
    names,
};

/// Marks the player's fighter. When it is beaten it is not despawned, but teleported behind the
/// middle front at full health.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hero;

impl Component for Hero {}

/// A resource with the player's wishes, which hold until they are changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeroInput {
    /// Where to go, along X and Z. A length of 1 or more is a run.
    pub movement: Vec2,
    /// Whether to swing. A hero who stands still strikes enemies in reach without being told.
    pub attack: bool,
}

impl HeroInput {
    /// These wishes.
    pub fn new(movement: Vec2, attack: bool) -> Self {
        Self { movement, attack }
    }
}

pub(crate) fn spawn(world: &mut World) -> Entity {
    let look = (Transform::at(0.0, 0.0, -1.0), Visual::new(names::HERO));
    let arms = (Team::Red, Ai::Idle, Health::full(1500), Weapon::new(WeaponKind::Sword, 70));
    world.spawn((Hero, look, arms, Velocity::default(), Intent::default(), Inventory::default()))
}

/// Does for the hero what the AI does for the others.
pub(crate) fn obey(world: &mut World, commands: &mut Commands) {
    let dice = Dice::of_tick(world, "hero");
    let input: HeroInput = world.resource().copied().unwrap_or_default();
    let movement = input.movement.normalize_or_zero() * input.movement.length().min(1.0);
    world.with_resource(|world, grid: &mut Grid| {
        let (heroes, places) = world.query_pair::<(
            (Entity, &Transform, With<Hero>),
            &mut Ai,
            &mut Intent,
            &mut Weapon,
        ), &Transform>();
        heroes.for_each(|((entity, transform, ()), ai, intent, weapon)| {
            let place = ground(transform);
            let willing = input.attack || movement == Vec2::ZERO || weapon.windup > 0;
            let enemy = grid.nearest_enemy(place, REACH, Team::Red).filter(|_| willing);
            *ai = enemy.map_or(Ai::Idle, Ai::Attack);
            let threat = enemy.and_then(|enemy| places.get(enemy)).map(|at| ground(at) - place);
            *intent = Intent { velocity: movement * RUN, facing: threat.unwrap_or(movement) };
            if input.attack && weapon.cooldown == 0 {
                combat::begin(entity, weapon, dice, commands);
            }
        });
    });
}

/// Heals the hero a little each tick, and carries a beaten one to the rear.
pub(crate) fn recover(world: &mut World, commands: &mut Commands) {
    let rear = world.resource().map_or(0.0, Field::archer_depth) - 2.0;
    world.query_mut::<(Entity, &mut Health, With<Hero>)>().for_each(|(entity, health, ())| {
        if health.current == 0 {
            health.current = health.max;
            commands.teleport(entity, Transform::at(0.0, 0.0, -rear));
        }
        health.current = health.max.min(health.current.saturating_add(1));
    });
}
