//! Defines the civilian's bones, which are named as the soldier's are. Limbs run down their own -Y,
//! and the left side is +X. Sizes are in metres at the standard height.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec3, vec3};

use super::variants::Variant;
use crate::model::build::ModelBuilder;
use crate::placement::Placement;

pub(crate) const HIPS: usize = 0;
pub(super) const SPINE: usize = 1;
pub(super) const CHEST: usize = 2;
pub(super) const NECK: usize = 3;
pub(super) const HEAD: usize = 4;
pub(crate) const BONE_COUNT: usize = 21;

pub(super) const STANDARD_HEIGHT: f32 = 1.75;
pub(super) const ANKLE_HEIGHT: f32 = 0.08;
/// The thigh and the shin both have this length.
pub(super) const LEG_BONE_LENGTH: f32 = 0.42;
/// The hips' bone lies midway between the hip joints.
pub(super) const HIPS_HEIGHT: f32 = ANKLE_HEIGHT + 2.0 * LEG_BONE_LENGTH;
pub(super) const HIP_JOINT_X: f32 = 0.082;
pub(super) const UPPER_ARM_LENGTH: f32 = 0.29;
pub(super) const FOREARM_LENGTH: f32 = 0.25;
/// These are points on the sole, relative to the ankle.
pub(super) const HEEL: Vec3 = vec3(0.0, -ANKLE_HEIGHT, -0.06);
pub(crate) const BALL: Vec3 = vec3(0.0, -ANKLE_HEIGHT, 0.135);
pub(super) const TOE_LENGTH: f32 = 0.065;

/// Each bone's placement relative to its parent.
pub(crate) type Bones = [Placement; BONE_COUNT];

/// The bones of one arm and one leg.
#[derive(Clone, Copy)]
pub(crate) struct Limbs {
    /// The sign of X on this side: 1 on the left and -1 on the right.
    pub sign: f32,
    /// The upper arm, forearm, wrist and hand.
    pub arm: [usize; 4],
    /// The thigh, shin, foot and toe.
    pub leg: [usize; 4],
}

pub(crate) const SIDES: [Limbs; 2] = [
    Limbs { sign: 1.0, arm: [5, 6, 7, 8], leg: [9, 10, 11, 12] },
    Limbs { sign: -1.0, arm: [13, 14, 15, 16], leg: [17, 18, 19, 20] },
];

impl Limbs {
    /// Returns the matrix that makes +X point to this side.
    pub fn mirror(self) -> Affine3A {
        Affine3A::from_scale(Vec3::ONE.with_x(self.sign))
    }
}

/// The rest pose of one civilian.
pub(crate) struct Skeleton {
    pub rest: Bones,
}

impl Skeleton {
    pub fn of(variant: &Variant) -> Self {
        let build = variant.build;
        let mut rest = [Placement::IDENTITY; BONE_COUNT];
        rest[HIPS] = Placement::at(0.0, HIPS_HEIGHT, 0.0);
        rest[SPINE] = Placement::at(0.0, 0.13, 0.0);
        rest[CHEST] = Placement::at(0.0, 0.17, 0.0);
        rest[NECK] = Placement::at(0.0, 0.26, -0.015);
        rest[HEAD] = Placement::at(0.0, 0.09, 0.01);
        // The arms hang just far enough out for the hands to clear the hips.
        let clearance = variant.half_width_at_hands() + 0.042 - build.shoulder;
        let abduction = (clearance / (UPPER_ARM_LENGTH + FOREARM_LENGTH)).asin();
        for Limbs { sign, arm, leg } in SIDES {
            rest[arm[0]] = Placement::at(build.shoulder * sign, 0.18, -0.012)
                .with_rotation(Quat::from_rotation_z(abduction * sign));
            rest[arm[1]] = Placement::at(0.0, -UPPER_ARM_LENGTH, 0.0);
            rest[arm[2]] = Placement::at(0.0, -FOREARM_LENGTH, 0.0);
            // Props fit the hand as they fit the soldier's.
            rest[arm[3]] = Placement::at(-0.02 * sign, -0.09, 0.0)
                .with_rotation(Quat::from_rotation_x(FRAC_PI_2));
            rest[leg[0]] = Placement::at(HIP_JOINT_X * sign, 0.0, 0.0);
            rest[leg[1]] = Placement::at(0.0, -LEG_BONE_LENGTH, 0.0);
            rest[leg[2]] = rest[leg[1]];
            rest[leg[3]] = BALL.into();
        }
        Self { rest }
    }

    /// Returns a bone's space at rest, with +X away from the body.
    pub fn frame(&self, side: Limbs, bone: usize) -> Affine3A {
        in_model_space(&self.rest, bone).to_affine() * side.mirror()
    }

    pub fn add_bones(&self, builder: &mut ModelBuilder, scale: f32) {
        let trunk = ["hips", "spine", "chest", "neck", "head"].map(str::to_owned);
        let limbs = ["upperarm", "forearm", "wrist", "hand", "thigh", "shin", "foot", "toe"];
        let sides = ["l", "r"].map(|side| limbs.map(|limb| format!("{limb}.{side}")));
        let names = trunk.iter().chain(sides.as_flattened());
        for (bone, (name, rest)) in names.zip(scaled(self.rest, scale)).enumerate() {
            builder.bone(name, parent(bone), rest);
        }
    }
}

/// Returns the bones of a figure that is `scale` times as tall.
pub(super) fn scaled(bones: Bones, scale: f32) -> Bones {
    bones.map(|bone| Placement::from(bone.translation * scale).with_rotation(bone.rotation))
}

/// Lists the bones that clips rotate, which are all but the grips of the hands.
pub(crate) fn rotating_bones() -> impl Iterator<Item = usize> {
    (0..BONE_COUNT).filter(|&bone| SIDES.iter().all(|side| side.arm[3] != bone))
}

pub(super) fn in_model_space(bones: &Bones, bone: usize) -> Placement {
    parent(bone).map_or(bones[bone], |parent| in_model_space(bones, parent).then(&bones[bone]))
}

fn parent(bone: usize) -> Option<usize> {
    let roots = SIDES.iter().flat_map(|side| [(side.arm[0], CHEST), (side.leg[0], HIPS)]);
    roots.into_iter().find(|root| root.0 == bone).map(|root| root.1).or(bone.checked_sub(1))
}
