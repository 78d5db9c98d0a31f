//! Choosing a target and a way to go.

use throng_sim::{Entity, Transform, View, World, glam::Vec2};

use crate::{
    dice::Dice,
    field::{Field, Post},
    fighter::{Ai, Intent, REACH, RUN, Velocity, WALK, Weapon, WeaponKind, ground},
    grid::Grid,
};

/// Metres within which a charging swordsman notices an enemy.
const AGGRO: f32 = 7.0;
/// The same for one who waits in formation.
const GUARD: f32 = 3.5;
/// Metres past the front beyond which an enemy is let go.
const LEASH: f32 = 6.0;
/// Metres at which a swordsman stops closing in.
const DUEL: f32 = 1.85;
/// Metres that an arrow carries.
const BOW_RANGE: f32 = 34.0;
/// Metres past the front up to which archers look for a mark.
const VOLLEY_DEPTH: f32 = 13.0;
/// A fighter looks around once in this many ticks, and they take turns.
const GLANCE: u64 = 8;

type Thinker<'a> =
    (Entity, &'a Transform, &'a Velocity, &'a Post, &'a Weapon, &'a mut Ai, &'a mut Intent);

/// What every fighter can see in this tick.
struct Sight<'a> {
    grid: &'a Grid,
    field: &'a Field,
    places: View<'a, &'a Transform>,
    dice: Dice,
    tick: u64,
}

pub(crate) fn decide(world: &mut World) {
    let (dice, tick) = (Dice::of_tick(world, "ai"), world.tick());
    world.with_resource(|world, grid: &mut Grid| {
        world.with_resource(|world, field: &mut Field| {
            let (thinkers, places) = world.query_pair::<Thinker, &Transform>();
            let sight = Sight { grid, field, places, dice, tick };
            thinkers.par_for_each(|thinker| sight.think(thinker));
        })
    });
}

impl Sight<'_> {
    fn think(&self, (entity, transform, velocity, &post, weapon, ai, intent): Thinker<'_>) {
        let place = ground(transform);
        let column = self.field.column(post);
        let orders = self.field.orders(post, weapon.kind);
        let to_post = orders.place - place;
        let archer = weapon.kind == WeaponKind::Bow;

        let mut target = ai.target();
        if (self.tick + u64::from(entity.index())).is_multiple_of(GLANCE) {
            let nearest = |around, radius| self.grid.nearest_enemy(around, radius, column.team);
            if !archer && !matches!(ai, Ai::Attack(_)) {
                target = nearest(place, if orders.charging { AGGRO } else { GUARD });
            } else if archer && target.is_none() && to_post.length_squared() < 1.0 {
                // Each aims at a spot of its own, or all would pick the foremost enemy.
                let mut dice = self.dice.of(entity);
                let ahead = Vec2::new(
                    place.x,
                    column.centre.y + dice.between(2.0, VOLLEY_DEPTH) * column.forward,
                );
                target =
                    nearest(place, GUARD).or_else(|| nearest(ahead + dice.scatter(4.0), AGGRO));
            }
        }
        let seen = target.and_then(|enemy| Some((enemy, ground(self.places.get(enemy)?))));
        let seen = seen.filter(|&(_, there)| match archer {
            true => there.distance_squared(place) < BOW_RANGE * BOW_RANGE,
            false => {
                (there.y - column.centre.y) * column.forward < LEASH
                    || there.distance_squared(place) < REACH * REACH
            }
        });
        // No two run quite alike, which loosens a charge.
        let run = RUN * (0.9 + (entity.index().wrapping_mul(0x9e37_79b9) >> 24) as f32 / 1280.0);

        (*ai, *intent) = match seen {
            Some((enemy, there)) if archer => {
                (Ai::Attack(enemy), Intent { velocity: Vec2::ZERO, facing: there - place })
            }
            Some((enemy, there)) => {
                let (direction, distance) = (there - place).normalize_and_length();
                // A runner swings early, so that the blow lands as it arrives.
                let lead = 0.3 * Vec2::new(velocity.0.x, velocity.0.z).dot(direction).max(0.0);
                let close = distance < REACH - 0.2 + lead;
                let speed = ((distance - DUEL) * 4.0).clamp(0.0, run);
                let state = if close { Ai::Attack(enemy) } else { Ai::Chase(enemy) };
                (state, Intent { velocity: direction * speed, facing: direction })
            }
            None => {
                let pace = if orders.charging { run } else { WALK };
                (Ai::Idle, march(to_post, pace, Vec2::new(0.0, column.forward)))
            }
        };
    }
}

/// Goes to a post, and on arriving turns to the enemy.
fn march(to_post: Vec2, pace: f32, forward: Vec2) -> Intent {
    if to_post.length_squared() < 0.2 * 0.2 {
        return Intent { velocity: Vec2::ZERO, facing: forward };
    }
    let (direction, distance) = to_post.normalize_and_length();
    let facing = if distance > 1.0 { direction } else { forward };
    Intent { velocity: direction * pace.min(distance * 2.5), facing }
}
