//! Spawns, steers and heals the fighter that the player controls.

use serde::{Deserialize, Serialize};
use throng_sim::{Commands, Component, Entity, Transform, Visual, With, World, glam::Vec2};

use super::{combat, loot::Inventory};
use crate::{
    field::Field,
    fighter::{
        Ai, Health, Intent, RUN_SPEED, SWORD_REACH, Team, Velocity, Weapon, WeaponKind,
        ground_position,
    },
    grid::Grid,
    names,
    rng::Rng,
};

/// Marks the player's fighter. When it is beaten it is not despawned, but teleported behind the
/// middle front at full health.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hero;

impl Component for Hero {}

/// `HeroInput` is a resource with the player's input, which holds until it is changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeroInput {
    /// The hero goes this way along X and Z. A length of 1 or more is a run.
    pub movement: Vec2,
    /// The hero swings while this is set. A hero who stands still strikes enemies in reach without
    /// being told.
    pub attack: bool,
}

impl HeroInput {
    /// Returns an input with these values.
    pub fn new(movement: Vec2, attack: bool) -> Self {
        Self { movement, attack }
    }
}

pub(crate) fn spawn(world: &mut World) -> Entity {
    let appearance = (Transform::at(0.0, 0.0, -1.0), Visual::new(names::HERO));
    let combat_stats =
        (Team::Red, Ai::Idle, Health::full(1500), Weapon::new(WeaponKind::Sword, 70));
    world.spawn((
        Hero,
        appearance,
        combat_stats,
        Velocity::default(),
        Intent::default(),
        Inventory::default(),
    ))
}

/// Sets the hero's target and intent from the player's input, as the AI does for the others.
pub(crate) fn apply_input(world: &mut World, commands: &mut Commands) {
    let rng = Rng::for_tick(world, "hero");
    let input: HeroInput = world.resource().copied().unwrap_or_default();
    let movement = input.movement.normalize_or_zero() * input.movement.length().min(1.0);
    world.with_resource(|world, grid: &mut Grid| {
        let (heroes, transforms) = world.query_pair::<(
            (Entity, &Transform, With<Hero>),
            &mut Ai,
            &mut Intent,
            &mut Weapon,
        ), &Transform>();
        heroes.for_each(|((entity, transform, ()), ai, intent, weapon)| {
            let place = ground_position(transform);
            let may_attack = input.attack || movement == Vec2::ZERO || weapon.windup > 0;
            let enemy = grid.nearest_enemy(place, SWORD_REACH, Team::Red).filter(|_| may_attack);
            *ai = enemy.map_or(Ai::Idle, Ai::Attack);
            let to_enemy =
                enemy.and_then(|enemy| transforms.get(enemy)).map(|at| ground_position(at) - place);
            *intent =
                Intent { velocity: movement * RUN_SPEED, facing: to_enemy.unwrap_or(movement) };
            if input.attack && weapon.cooldown == 0 {
                combat::start_attack(entity, weapon, rng, commands);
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
