//! Applies damage to fighters, and despawns those whose health runs out.

use serde::{Deserialize, Serialize};
use throng_sim::{
    Entity, Name, Transform, World,
    glam::{Vec2, Vec3},
};

use crate::{
    field::Post,
    fighter::{Health, Weapon, WeaponKind, ground_position},
    names,
    stats::Stats,
};

/// The lightest and the heaviest blows throw a body back at these many metres a second.
const THROW_SPEEDS: [f32; 2] = [1.0, 4.0];

/// This event says that a sword or an arrow has reached its target.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct DamageEvent {
    pub(crate) target: Entity,
    pub(crate) damage: u16,
    pub(crate) cause: Name,
}

/// This event says that a fighter was killed and despawned.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct DeathEvent {
    pub(crate) place: Vec2,
    pub(crate) post: Post,
    pub(crate) weapon: WeaponKind,
}

pub(crate) fn apply(world: &mut World) {
    for at in 0..world.events::<DamageEvent>().len() {
        let DamageEvent { target, damage, cause } = world.events()[at];
        let Some(health) = world.get_mut::<Health>(target) else { continue };
        health.current = health.current.saturating_sub(damage);
        let (killed, severity) =
            (health.current == 0, f32::from(damage) / f32::from(health.max.max(1)));
        // The hero has no post, and so is never despawned.
        match world.query::<(&Transform, &Post, &Weapon)>().get(target).filter(|_| killed) {
            Some((transform, &post, weapon)) => {
                // A fighter faces his enemy, so the blow throws him backwards.
                let speed = (THROW_SPEEDS[0] + THROW_SPEEDS[1] * severity).min(THROW_SPEEDS[1]);
                let throw = speed * (0.8 * Vec3::Y - transform.rotation * Vec3::Z);
                world.send(DeathEvent {
                    place: ground_position(transform),
                    post,
                    weapon: weapon.kind,
                });
                world.throw(target, throw);
                world.despawn_with_cause(target, cause);
            }
            None => _ = world.cue(target, names::HIT),
        }
    }
    let deaths = world.events::<DeathEvent>().len() as u64;
    if let Some(stats) = world.resource_mut::<Stats>() {
        stats.deaths += deaths;
    }
}
