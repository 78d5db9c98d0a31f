//! Runs each weapon's attack: its wind-up, its effect and its cooldown.

use throng_sim::{Commands, Entity, Transform, World, glam::Vec3};

use super::{arrows, damage::DamageEvent};
use crate::{
    fighter::{Ai, CHEST_HEIGHT, SWORD_REACH, Team, Velocity, WALK_SPEED, Weapon, WeaponKind},
    names,
    rng::Rng,
};

/// A swing or a draw takes effect this many ticks after it starts.
const WINDUP: u8 = 11;

type Attacker<'a> = (Entity, &'a Transform, &'a Velocity, &'a Team, &'a mut Ai, &'a mut Weapon);

pub(crate) fn update_attacks(world: &mut World, commands: &mut Commands) {
    let rng = Rng::for_tick(world, "combat");
    let (attackers, targets) = world.query_pair::<Attacker, (&Transform, &Velocity)>();
    attackers.par_for_each_with(commands, |attacker, commands| {
        let (entity, transform, velocity, &team, ai, weapon) = attacker;
        weapon.cooldown = weapon.cooldown.saturating_sub(1);
        if weapon.windup == 0 {
            if weapon.cooldown == 0 && matches!(ai, Ai::Attack(_)) {
                start_attack(entity, weapon, rng.for_entity(entity), commands);
            }
            return;
        }
        weapon.windup -= 1;
        let Some(target) = ai.target().filter(|_| weapon.windup == 0) else { return };
        let Some((there, target_velocity)) = targets.get(target) else { return };

        let mut rng = rng.for_entity(entity);
        let [from, to] = [transform, there].map(|place| place.translation + Vec3::Y * CHEST_HEIGHT);
        let damage = f32::from(weapon.power) * rng.range(0.6, 1.4);
        if weapon.kind == WeaponKind::Bow {
            arrows::shoot(from, to, target_velocity.0, team, damage as u16, rng, commands);
            *ai = Ai::Idle;
        } else if from.distance_squared(to) < SWORD_REACH * SWORD_REACH {
            let charging = velocity.0.length_squared() > WALK_SPEED * WALK_SPEED;
            let multiplier =
                if charging { 2.0 } else { 1.0 } * if rng.chance(0.1) { 2.5 } else { 1.0 };
            commands.cue_at(from.lerp(to, 0.75), names::CLASH);
            commands.send(DamageEvent {
                target,
                damage: (damage * multiplier) as u16,
                cause: names::SWORD,
            });
        }
    });
}

/// Starts a swing or a draw.
pub(crate) fn start_attack(
    entity: Entity,
    weapon: &mut Weapon,
    mut rng: Rng,
    commands: &mut Commands,
) {
    let (cue, cooldown) = match weapon.kind {
        WeaponKind::Sword => (names::ATTACK, rng.range(32.0, 50.0)),
        WeaponKind::Bow => (names::SHOOT, rng.range(80.0, 150.0)),
    };
    (weapon.windup, weapon.cooldown) = (WINDUP, cooldown as u8);
    commands.cue(entity, cue);
}
