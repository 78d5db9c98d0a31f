//! Chooses each fighter's target and the way that it wants to go, with a finite-state machine.
//! Searches for a target are time-sliced across ticks.

use throng_sim::{Entity, Transform, View, World, glam::Vec2};

use crate::{
    field::{Field, Post},
    fighter::{
        Ai, Intent, RUN_SPEED, SWORD_REACH, Velocity, WALK_SPEED, Weapon, WeaponKind,
        ground_position,
    },
    grid::Grid,
    rng::Rng,
};

/// A charging swordsman notices an enemy within this many metres.
const CHARGE_SIGHT_RADIUS: f32 = 7.0;
/// A fighter who waits in formation notices an enemy within this many metres.
const GUARD_SIGHT_RADIUS: f32 = 3.5;
/// A swordsman stops chasing an enemy who is this many metres past the front.
const MAX_CHASE_DEPTH: f32 = 6.0;
/// A swordsman stops closing in at this many metres from its target.
const STOP_DISTANCE: f32 = 1.85;
/// An arrow carries this many metres.
const BOW_RANGE: f32 = 34.0;
/// Archers look for a target up to this many metres past the front.
const VOLLEY_DEPTH: f32 = 13.0;
/// A fighter looks around once in this many ticks, and they take turns.
const SEARCH_INTERVAL: u64 = 8;

type Agent<'a> =
    (Entity, &'a Transform, &'a Velocity, &'a Post, &'a Weapon, &'a mut Ai, &'a mut Intent);

/// Holds what every fighter can see in this tick.
struct Perception<'a> {
    grid: &'a Grid,
    field: &'a Field,
    transforms: View<'a, &'a Transform>,
    rng: Rng,
    tick: u64,
}

pub(crate) fn choose_targets(world: &mut World) {
    let (rng, tick) = (Rng::for_tick(world, "ai"), world.tick());
    world.with_resource(|world, grid: &mut Grid| {
        world.with_resource(|world, field: &mut Field| {
            let (agents, transforms) = world.query_pair::<Agent, &Transform>();
            let perception = Perception { grid, field, transforms, rng, tick };
            agents.par_for_each(|agent| perception.update(agent));
        })
    });
}

impl Perception<'_> {
    fn update(&self, (entity, transform, velocity, &post, weapon, ai, intent): Agent<'_>) {
        let place = ground_position(transform);
        let column = self.field.column(post);
        let orders = self.field.orders(post, weapon.kind);
        let to_post = orders.place - place;
        let archer = weapon.kind == WeaponKind::Bow;

        let mut target = ai.target();
        if (self.tick + u64::from(entity.index())).is_multiple_of(SEARCH_INTERVAL) {
            let nearest = |around, radius| self.grid.nearest_enemy(around, radius, column.team);
            if !archer && !matches!(ai, Ai::Attack(_)) {
                target = nearest(
                    place,
                    if orders.charging { CHARGE_SIGHT_RADIUS } else { GUARD_SIGHT_RADIUS },
                );
            } else if archer && target.is_none() && to_post.length_squared() < 1.0 {
                // Each archer aims at a spot of its own, or all would pick the foremost enemy.
                let mut rng = self.rng.for_entity(entity);
                let ahead = Vec2::new(
                    place.x,
                    column.centre.y + rng.range(2.0, VOLLEY_DEPTH) * column.forward,
                );
                target = nearest(place, GUARD_SIGHT_RADIUS)
                    .or_else(|| nearest(ahead + rng.in_square(4.0), CHARGE_SIGHT_RADIUS));
            }
        }
        let seen =
            target.and_then(|enemy| Some((enemy, ground_position(self.transforms.get(enemy)?))));
        let seen = seen.filter(|&(_, there)| match archer {
            true => there.distance_squared(place) < BOW_RANGE * BOW_RANGE,
            false => {
                (there.y - column.centre.y) * column.forward < MAX_CHASE_DEPTH
                    || there.distance_squared(place) < SWORD_REACH * SWORD_REACH
            }
        });
        // No two fighters run quite alike, which loosens a charge.
        let run =
            RUN_SPEED * (0.9 + (entity.index().wrapping_mul(0x9e37_79b9) >> 24) as f32 / 1280.0);

        (*ai, *intent) = match seen {
            Some((enemy, there)) if archer => {
                (Ai::Attack(enemy), Intent { velocity: Vec2::ZERO, facing: there - place })
            }
            Some((enemy, there)) => {
                let (direction, distance) = (there - place).normalize_and_length();
                // A runner swings early, so that the blow lands as it arrives.
                let lead = 0.3 * Vec2::new(velocity.0.x, velocity.0.z).dot(direction).max(0.0);
                let close = distance < SWORD_REACH - 0.2 + lead;
                let speed = ((distance - STOP_DISTANCE) * 4.0).clamp(0.0, run);
                let state = if close { Ai::Attack(enemy) } else { Ai::Chase(enemy) };
                (state, Intent { velocity: direction * speed, facing: direction })
            }
            None => {
                let pace = if orders.charging { run } else { WALK_SPEED };
                (Ai::Idle, move_to_post(to_post, pace, Vec2::new(0.0, column.forward)))
            }
        };
    }
}

/// Goes to a post, and on arriving turns to the enemy.
fn move_to_post(to_post: Vec2, pace: f32, forward: Vec2) -> Intent {
    if to_post.length_squared() < 0.2 * 0.2 {
        return Intent { velocity: Vec2::ZERO, facing: forward };
    }
    let (direction, distance) = to_post.normalize_and_length();
    let facing = if distance > 1.0 { direction } else { forward };
    Intent { velocity: direction * pace.min(distance * 2.5), facing }
}
