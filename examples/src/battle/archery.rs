//! Makes the archers of `--hills` take aim. It reads all that it needs from the battle's state, and
//! adds nothing to it.

use throng::glam::{Vec2, Vec3, Vec3Swizzles};
use throng::{Aim, Animator, Capturer, Entity, Motion, Transform, World, secs};
use throng_battle::{Ai, Arrow, Weapon, WeaponKind};

use super::hills;

/// An archer takes aim this many ticks before his bow is ready again, and corrects that this many
/// before the arrow leaves.
const AIMING_TICKS: u8 = 20;
const CORRECTING_TICKS: u8 = 10;
/// Arrows follow the ground's slope, which is measured over this many metres.
const SLOPE_SPAN: f32 = 2.0;

/// These are the values of `archery`, which are indices of the second layer's states.
const AT_EASE: f32 = 0.0;
const AIMING: f32 = 1.0;
const LOOSED: f32 = 2.0;

/// Binds what an archer does with his bow as `archery`, and where his arrow will go as `shot`.
pub fn bind(capturer: &mut Capturer, half_extent: Vec2) {
    capturer.bind_with("archery", |world, archer, weapon: &Weapon| {
        (weapon.kind == WeaponKind::Bow).then(|| match weapon {
            Weapon { windup: 1.., .. } => AIMING,
            Weapon { cooldown: 1.., .. } => LOOSED,
            _ if enemy_of(world, archer).is_some() => AIMING,
            _ => AT_EASE,
        })
    });
    capturer.bind_vector_with("shot", move |world, archer, weapon: &Weapon| {
        let is_aiming = weapon.cooldown == AIMING_TICKS || weapon.windup == CORRECTING_TICKS;
        (weapon.kind == WeaponKind::Bow && is_aiming).then_some(())?;
        let place = |entity| world.get::<Transform>(entity).map(|it| it.translation);
        Some(direction_of_shot(half_extent, place(archer)?, place(enemy_of(world, archer)?)?))
    });
}

fn enemy_of(world: &World, archer: Entity) -> Option<Entity> {
    world.get::<Ai>(archer)?.target()
}

fn direction_of_shot(half_extent: Vec2, from: Vec3, to: Vec3) -> Vec3 {
    let velocity = Arrow::usual_velocity(from, to);
    let (heading, speed) = velocity.xz().normalize_and_length();
    let [here, ahead] =
        [0.0, SLOPE_SPAN].map(|along| hills::height(half_extent, from.xz() + along * heading));
    velocity + Vec3::Y * (speed * (ahead - here) / SLOPE_SPAN)
}

/// Makes the built-in archer hold his bow drawn along the path of his next arrow.
pub fn with_aim(animator: Animator) -> Animator {
    let aim = Aim::direction("shot", ["spine", "chest"]).pointer("hand.l", Vec3::Z);
    animator
        .layer_in_model_space()
        .layer_states("archery", [None, Some(Motion::clip("Aim")), Some(Motion::once("Loose"))])
        .fade(secs(0.1))
        .aim(aim.weight("archery").smoothing(secs(0.3)))
}
