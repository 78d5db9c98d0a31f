//! Launches arrows on ballistic arcs, moves them, and tests them for hits.

use serde::{Deserialize, Serialize};
use throng_sim::{Commands, Component, Entity, Transform, Visual, World, glam::Vec3};

use super::damage::DamageEvent;
use crate::{
    fighter::{Team, Velocity, at_height, ground_position},
    grid::Grid,
    names,
    rng::Rng,
};

/// Gravity is in metres a second squared.
const GRAVITY: f32 = 9.8;
/// These are the height and radius, in metres, of the cylinder in which an arrow hits a fighter.
const HIT_CYLINDER: (f32, f32) = (1.8, 0.5);
/// This share of arrows are critical hits, which do ten times the damage.
const CRITICAL_CHANCE: f32 = 0.3;
/// An arrow takes between these times for each metre to its target.
const SECONDS_A_METRE: [f32; 2] = [0.075, 0.095];

/// An `Arrow` marks an arrow in flight, which points along its +Z. It passes through its own army.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Arrow {
    /// This army shot it.
    pub team: Team,
    /// A hit takes this many points of health.
    pub damage: u16,
}

impl Component for Arrow {}

impl Arrow {
    /// Gives the velocity at which an arrow leaves for a target that stands still, on average.
    pub fn usual_velocity(from: Vec3, target: Vec3) -> Vec3 {
        let [least, most] = SECONDS_A_METRE;
        launch_velocity(from, target, flight_seconds(from.distance(target), least.midpoint(most)))
    }
}

fn flight_seconds(distance: f32, seconds_a_metre: f32) -> f32 {
    (distance * seconds_a_metre).clamp(0.15, 2.0)
}

fn launch_velocity(from: Vec3, to: Vec3, seconds: f32) -> Vec3 {
    (to - from) / seconds + Vec3::Y * (GRAVITY * seconds / 2.0)
}

/// Shoots an arrow in an arc, at about where a target that moves at `target_velocity` will be.
pub(crate) fn shoot(
    from: Vec3,
    target: Vec3,
    target_velocity: Vec3,
    team: Team,
    damage: u16,
    mut rng: Rng,
    commands: &mut Commands,
) {
    let distance = from.distance(target);
    let seconds = flight_seconds(distance, rng.range(SECONDS_A_METRE[0], SECONDS_A_METRE[1]));
    let aim =
        target + target_velocity * (seconds / 2.0) + at_height(rng.in_square(distance * 0.05), 0.0);
    let velocity = launch_velocity(from, aim, seconds);
    let transform = Transform::from_translation(from).facing(velocity);
    let damage = if rng.chance(CRITICAL_CHANCE) { damage.saturating_mul(10) } else { damage };
    commands.spawn((
        transform,
        Visual::new(names::ARROW),
        Velocity(velocity),
        Arrow { team, damage },
    ));
}

pub(crate) fn move_arrows(world: &mut World, commands: &mut Commands) {
    let delta = world.delta_seconds();
    world.with_resource(|world, grid: &mut Grid| {
        let arrows = world.query_mut::<(Entity, &Arrow, &mut Velocity, &mut Transform)>();
        arrows.par_for_each_with(commands, |(entity, arrow, velocity, transform), commands| {
            let fall = Vec3::NEG_Y * (GRAVITY * delta);
            transform.translation += (velocity.0 + fall / 2.0) * delta;
            velocity.0 += fall;
            *transform = transform.facing(velocity.0);

            let height = transform.translation.y;
            if height > HIT_CYLINDER.0 {
                return;
            }
            if let Some(target) =
                grid.nearest_enemy(ground_position(transform), HIT_CYLINDER.1, arrow.team)
            {
                commands.send(DamageEvent { target, damage: arrow.damage, cause: names::ARROW });
                commands.despawn(entity);
            } else if height <= 0.0 {
                commands.despawn(entity);
            }
        });
    });
}
