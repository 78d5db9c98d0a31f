//! Moves fighters as they intend, with steering behaviours for avoidance and separation.

use throng_sim::{
    Entity, Transform, World,
    glam::{Quat, Vec2, Vec3Swizzles},
};

use crate::{
    field::Field,
    fighter::{Ai, Intent, Velocity, at_height, ground_position},
    grid::Grid,
};

/// A fighter starts to give way to one in its path at this many metres.
const AVOIDANCE_RADIUS: f32 = 1.7;
/// Two fighters push each other apart when they are closer than this many metres.
const SEPARATION_RADIUS: f32 = 1.3;
/// This share of a change of velocity is made in one tick.
const VELOCITY_SMOOTHING: f32 = 0.25;
/// This share of a turn is made in one tick.
const TURN_SMOOTHING: f32 = 0.18;

type Mover<'a> = (Entity, &'a Ai, &'a Intent, &'a mut Velocity, &'a mut Transform);

pub(crate) fn move_fighters(world: &mut World) {
    let delta = world.delta_seconds();
    let bounds = world.resource().map_or(Vec2::INFINITY, Field::half_extent);
    world.with_resource(|world, grid: &mut Grid| {
        world.query_mut::<Mover>().par_for_each(|(entity, ai, intent, velocity, transform)| {
            let (place, old) = (ground_position(transform), velocity.0.xz());
            // An idle fighter who stands still skips the neighbour search, since the others walk
            // around it.
            if intent.velocity != Vec2::ZERO || old != Vec2::ZERO || *ai != Ai::Idle {
                let wanted = steer(grid, entity, place, intent.velocity, *ai == Ai::Idle);
                let new = old.lerp(wanted, VELOCITY_SMOOTHING);
                let new = if new.length_squared() < 0.02 * 0.02 { Vec2::ZERO } else { new };
                velocity.0 = at_height(new, 0.0);
                transform.translation =
                    at_height((place + new * delta).clamp(-bounds, bounds), 0.0);
            }
            transform.rotation = turn_towards(transform.rotation, intent.facing);
        });
    });
}

/// Bends a velocity around the neighbours. Those behind a fight wait instead of pressing, which
/// is what keeps a front from becoming a pile; those on the march step aside and go on.
fn steer(grid: &Grid, entity: Entity, place: Vec2, intended: Vec2, marching: bool) -> Vec2 {
    let (mut velocity, mut push) = (intended, Vec2::ZERO);
    grid.for_each_neighbour(entity, place, AVOIDANCE_RADIUS, |other, squared| {
        let distance = squared.sqrt();
        let toward = match distance > 1e-4 {
            true => (other.position - place) / distance,
            false if other.entity > entity => Vec2::X,
            false => Vec2::NEG_X,
        };
        let nearness =
            ((AVOIDANCE_RADIUS - distance) / (AVOIDANCE_RADIUS - SEPARATION_RADIUS - 0.1)).min(1.0);
        let blocked = velocity.dot(toward).max(0.0) * nearness;
        velocity -= toward * blocked;
        if marching {
            velocity += toward.perp() * (0.5 * blocked).copysign(intended.dot(toward.perp()));
        }
        push -= toward * (SEPARATION_RADIUS - distance).max(0.0) * 6.0;
    });
    let hemmed_in = !marching && velocity.dot(intended) < 0.3 * intended.length_squared();
    if hemmed_in { push } else { velocity + push }
}

/// Returns a rotation about Y, part of the way to facing `direction`.
fn turn_towards(rotation: Quat, direction: Vec2) -> Quat {
    let now = Vec2::new(rotation.y, rotation.w);
    let heading = Vec2::new(2.0 * now.x * now.y, now.y * now.y - now.x * now.x);
    let aligned = heading.perp_dot(direction).abs() <= 2e-3 * heading.dot(direction);
    if aligned || direction.length_squared() < 1e-6 {
        return rotation;
    }
    let length = direction.length();
    // Both are the sine and cosine of half the heading, scaled; each fails where the other is best.
    let goal = match direction.y >= 0.0 {
        true => Vec2::new(direction.x, length + direction.y),
        false => Vec2::new(length - direction.y, direction.x),
    };
    let goal = goal * goal.length_recip().copysign(goal.dot(now));

    let next = now.lerp(goal, TURN_SMOOTHING).normalize();
    Quat::from_xyzw(0.0, next.x, 0.0, next.y)
}
