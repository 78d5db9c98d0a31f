//! Arrows in flight.

use serde::{Deserialize, Serialize};
use throng_sim::{Commands, Component, Entity, Transform, Visual, World, glam::Vec3};

use super::wounds::Blow;
use crate::{
    dice::Dice,
    fighter::{Team, Velocity, ground, lifted},
    grid::Grid,
    names,
};

/// Metres a second, each second.
const GRAVITY: f32 = 9.8;
/// The height and radius, in metres, of the cylinder in which an arrow hits a fighter.
const BODY: (f32, f32) = (1.8, 0.5);
/// The share of arrows that find a gap in the armour, and do ten times the harm.
const LUCKY_SHARE: f32 = 0.3;

/// An arrow in flight, which points along its +Z. It passes through its own army.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Arrow {
    /// The army that shot it.
    pub team: Team,
    /// The points that a hit takes.
    pub damage: u16,
}

impl Component for Arrow {}

/// Looses an arrow in an arc, at about where a target that moves by `drift` will be.
pub(crate) fn shoot(
    from: Vec3,
    target: Vec3,
    drift: Vec3,
    team: Team,
    damage: u16,
    mut dice: Dice,
    commands: &mut Commands,
) {
    let distance = from.distance(target);
    let seconds = (distance * dice.between(0.075, 0.095)).clamp(0.15, 2.0);
    let aim = target + drift * (seconds / 2.0) + lifted(dice.scatter(distance * 0.05), 0.0);
    let velocity = (aim - from) / seconds + Vec3::Y * (GRAVITY * seconds / 2.0);
    let transform = Transform::from_translation(from).facing(velocity);
    let damage = if dice.chance(LUCKY_SHARE) { damage.saturating_mul(10) } else { damage };
    commands.spawn((
        transform,
        Visual::new(names::ARROW),
        Velocity(velocity),
        Arrow { team, damage },
    ));
}

pub(crate) fn fly(world: &mut World, commands: &mut Commands) {
    let delta = world.delta_seconds();
    world.with_resource(|world, grid: &mut Grid| {
        let arrows = world.query_mut::<(Entity, &Arrow, &mut Velocity, &mut Transform)>();
        arrows.par_for_each_with(commands, |(entity, arrow, velocity, transform), commands| {
            let fall = Vec3::NEG_Y * (GRAVITY * delta);
            transform.translation += (velocity.0 + fall / 2.0) * delta;
            velocity.0 += fall;
            *transform = transform.facing(velocity.0);

            let height = transform.translation.y;
            if height > BODY.0 {
                return;
            }
            if let Some(target) = grid.nearest_enemy(ground(transform), BODY.1, arrow.team) {
                commands.send(Blow { target, damage: arrow.damage, cause: names::ARROW });
                commands.despawn(entity);
            } else if height <= 0.0 {
                commands.despawn(entity);
            }
        });
    });
}
