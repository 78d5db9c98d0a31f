//! Turning blows into wounds and deaths.

use serde::{Deserialize, Serialize};
use throng_sim::{Entity, Name, Transform, World, glam::Vec2};

use crate::{
    field::Post,
    fighter::{Health, Weapon, WeaponKind, ground},
    names,
    stats::Stats,
};

/// An event: a sword or an arrow has reached its target.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Blow {
    pub(crate) target: Entity,
    pub(crate) damage: u16,
    pub(crate) cause: Name,
}

/// An event: a fighter was killed and despawned.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Fallen {
    pub(crate) place: Vec2,
    pub(crate) post: Post,
    pub(crate) weapon: WeaponKind,
}

pub(crate) fn suffer(world: &mut World) {
    for at in 0..world.events::<Blow>().len() {
        let Blow { target, damage, cause } = world.events()[at];
        let Some(health) = world.get_mut::<Health>(target) else { continue };
        health.current = health.current.saturating_sub(damage);
        let slain = health.current == 0;
        // The hero has no post, and so is never slain.
        match world.query::<(&Transform, &Post, &Weapon)>().get(target).filter(|_| slain) {
            Some((transform, &post, weapon)) => {
                world.send(Fallen { place: ground(transform), post, weapon: weapon.kind });
                world.despawn_with_cause(target, cause);
            }
            None => _ = world.cue(target, names::HIT),
        }
    }
    let deaths = world.events::<Fallen>().len() as u64;
    if let Some(stats) = world.resource_mut::<Stats>() {
        stats.deaths += deaths;
    }
}
