//! Swinging swords and drawing bows.

use throng_sim::{Commands, Entity, Transform, World, glam::Vec3};

use super::{arrows, wounds::Blow};
use crate::{
    dice::Dice,
    fighter::{Ai, CHEST, REACH, Team, Velocity, WALK, Weapon, WeaponKind},
    names,
};

/// Ticks from the start of a swing or a draw to its effect.
const WINDUP: u8 = 11;

type Wielder<'a> = (Entity, &'a Transform, &'a Velocity, &'a Team, &'a mut Ai, &'a mut Weapon);

pub(crate) fn wield(world: &mut World, commands: &mut Commands) {
    let dice = Dice::of_tick(world, "combat");
    let (wielders, targets) = world.query_pair::<Wielder, (&Transform, &Velocity)>();
    wielders.par_for_each_with(commands, |wielder, commands| {
        let (entity, transform, velocity, &team, ai, weapon) = wielder;
        weapon.cooldown = weapon.cooldown.saturating_sub(1);
        if weapon.windup == 0 {
            if weapon.cooldown == 0 && matches!(ai, Ai::Attack(_)) {
                begin(entity, weapon, dice.of(entity), commands);
            }
            return;
        }
        weapon.windup -= 1;
        let Some(target) = ai.target().filter(|_| weapon.windup == 0) else { return };
        let Some((there, drift)) = targets.get(target) else { return };

        let mut dice = dice.of(entity);
        let [from, to] = [transform, there].map(|place| place.translation + Vec3::Y * CHEST);
        let damage = f32::from(weapon.power) * dice.between(0.6, 1.4);
        if weapon.kind == WeaponKind::Bow {
            arrows::shoot(from, to, drift.0, team, damage as u16, dice, commands);
            *ai = Ai::Idle;
        } else if from.distance_squared(to) < REACH * REACH {
            let charging = velocity.0.length_squared() > WALK * WALK;
            let force = if charging { 2.0 } else { 1.0 } * if dice.chance(0.1) { 2.5 } else { 1.0 };
            commands.cue_at(from.lerp(to, 0.75), names::CLASH);
            commands.send(Blow { target, damage: (damage * force) as u16, cause: names::SWORD });
        }
    });
}

/// Starts a swing or a draw.
pub(crate) fn begin(entity: Entity, weapon: &mut Weapon, mut dice: Dice, commands: &mut Commands) {
    let (cue, pause) = match weapon.kind {
        WeaponKind::Sword => (names::ATTACK, dice.between(32.0, 50.0)),
        WeaponKind::Bow => (names::SHOOT, dice.between(80.0, 150.0)),
    };
    (weapon.windup, weapon.cooldown) = (WINDUP, pause as u8);
    commands.cue(entity, cue);
}
