//! Spawns both armies, and replaces each fighter that dies.

use throng_sim::{Bundle, Transform, Visual, With, World, glam::Vec2};

use super::damage::DeathEvent;
use crate::{
    field::{Field, Post},
    fighter::{Ai, Health, Intent, Team, Velocity, Weapon, WeaponKind, at_height},
    names,
    rng::Rng,
    stats::Stats,
};

/// A replacement appears this many metres behind its post.
const SPAWN_OFFSET: f32 = 2.5;

/// Spawns both armies some way behind their posts, so that the battle opens with an advance.
pub(crate) fn spawn_armies(world: &mut World, field: &Field) {
    let rng = Rng::for_tick(world, "muster");
    for (at, column) in field.columns.iter().enumerate() {
        let mut rng = rng.fork(at as u64);
        let (run_up, march) = (rng.range(5.5, 7.5), rng.range(2.0, 6.0));
        let swordsmen = (0..column.swordsmen).map(|serial| (serial, WeaponKind::Sword));
        let archers = (0..column.archers).map(|serial| (serial, WeaponKind::Bow));
        world.spawn_batch(swordsmen.chain(archers).map(|(serial, weapon)| {
            let post = Post { column: at as u32, serial };
            let charging = field.orders(post, weapon).charging;
            let behind = if charging { run_up + field.depth_ahead(post) } else { march };
            fighter_bundle(field, post, weapon, behind, &mut rng)
        }));
    }
}

pub(crate) fn replace_dead(world: &mut World) {
    let mut rng = Rng::for_tick(world, "respawn");
    world.with_resource(|world, field: &mut Field| {
        for at in 0..world.events::<DeathEvent>().len() {
            let DeathEvent { post, weapon, .. } = world.events()[at];
            let post = field.replace(post, weapon);
            // In a battle too small to have reserves, the replacement charges from the rear.
            let charging = field.orders(post, weapon).charging;
            let behind = if charging { field.archer_depth() } else { SPAWN_OFFSET };
            world.spawn(fighter_bundle(field, post, weapon, behind, &mut rng));
        }
    });
    let alive = world.query::<With<Health>>().count();
    if let Some(stats) = world.resource_mut::<Stats>() {
        stats.alive = alive;
    }
}

fn fighter_bundle(
    field: &Field,
    post: Post,
    kind: WeaponKind,
    behind: f32,
    rng: &mut Rng,
) -> impl Bundle + use<> {
    let column = field.column(post);
    let forward = Vec2::new(0.0, column.forward);
    let place = field.orders(post, kind).place - forward * behind + rng.in_square(0.12);
    let place = place.clamp(-field.half_extent(), field.half_extent());
    let visual = match (column.team, kind) {
        (Team::Red, WeaponKind::Sword) => names::RED_SOLDIER,
        (Team::Blue, WeaponKind::Sword) => names::BLUE_SOLDIER,
        (Team::Red, WeaponKind::Bow) => names::RED_ARCHER,
        (Team::Blue, WeaponKind::Bow) => names::BLUE_ARCHER,
    };
    let mut weapon = Weapon::new(kind, 20);
    if kind == WeaponKind::Bow {
        weapon.cooldown = rng.range(0.0, 100.0) as u8;
    }
    (
        Transform::from_translation(at_height(place, 0.0)).facing(at_height(forward, 0.0)),
        Visual::new(visual),
        Velocity::default(),
        Intent::default(),
        Health::full(rng.range(60.0, 140.0) as u16),
        Ai::Idle,
        column.team,
        weapon,
        post,
    )
}
