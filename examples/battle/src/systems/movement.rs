//! Moving fighters as they intend, as far as their neighbours let them.

use throng_sim::{
    Entity, Transform, World,
    glam::{Quat, Vec2, Vec3Swizzles},
};

use crate::{
    field::Field,
    fighter::{Ai, Intent, Velocity, ground, lifted},
    grid::Grid,
};

/// Metres at which a fighter starts to give way to one in its path.
const COURTESY: f32 = 1.7;
/// Metres below which two fighters push each other apart.
const ELBOW_ROOM: f32 = 1.3;
/// The share of a change of velocity that is made in one tick.
const AGILITY: f32 = 0.25;
/// The share of a turn that is made in one tick.
const TURN: f32 = 0.18;

type Mover<'a> = (Entity, &'a Ai, &'a Intent, &'a mut Velocity, &'a mut Transform);

pub(crate) fn advance(world: &mut World) {
    let delta = world.delta_seconds();
    let bounds = world.resource().map_or(Vec2::INFINITY, Field::half_extent);
    world.with_resource(|world, grid: &mut Grid| {
        world.query_mut::<Mover>().par_for_each(|(entity, ai, intent, velocity, transform)| {
            let (place, old) = (ground(transform), velocity.0.xz());
            // One who stands at ease is walked around, and need not look.
            if intent.velocity != Vec2::ZERO || old != Vec2::ZERO || *ai != Ai::Idle {
                let wanted = steer(grid, entity, place, intent.velocity, *ai == Ai::Idle);
                let new = old.lerp(wanted, AGILITY);
                let new = if new.length_squared() < 0.02 * 0.02 { Vec2::ZERO } else { new };
                velocity.0 = lifted(new, 0.0);
                transform.translation = lifted((place + new * delta).clamp(-bounds, bounds), 0.0);
            }
            transform.rotation = turned(transform.rotation, intent.facing);
        });
    });
}

/// Bends a velocity around the neighbours. Those behind a fight wait instead of pressing, which
/// is what keeps a front from becoming a pile; those on the march step aside and go on.
fn steer(grid: &Grid, entity: Entity, place: Vec2, intended: Vec2, marching: bool) -> Vec2 {
    let (mut velocity, mut push) = (intended, Vec2::ZERO);
    grid.around(entity, place, COURTESY, |other, squared| {
        let distance = squared.sqrt();
        let toward = match distance > 1e-4 {
            true => (other.place - place) / distance,
            false if other.entity > entity => Vec2::X,
            false => Vec2::NEG_X,
        };
        let nearness = ((COURTESY - distance) / (COURTESY - ELBOW_ROOM - 0.1)).min(1.0);
        let blocked = velocity.dot(toward).max(0.0) * nearness;
        velocity -= toward * blocked;
        if marching {
            velocity += toward.perp() * (0.5 * blocked).copysign(intended.dot(toward.perp()));
        }
        push -= toward * (ELBOW_ROOM - distance).max(0.0) * 6.0;
    });
    let hemmed_in = !marching && velocity.dot(intended) < 0.3 * intended.length_squared();
    if hemmed_in { push } else { velocity + push }
}

/// A rotation about Y, part of the way to facing `direction`.
fn turned(rotation: Quat, direction: Vec2) -> Quat {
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

    let next = now.lerp(goal, TURN).normalize();
    Quat::from_xyzw(0.0, next.x, 0.0, next.y)
}
