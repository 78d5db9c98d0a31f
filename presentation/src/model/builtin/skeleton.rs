//! Defines the soldier's bones. Limbs run down their own -Y, and the left side is +X.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec3, vec3};

use crate::model::build::ModelBuilder;
use crate::placement::Placement;

pub(super) const HIPS: usize = 0;
pub(super) const SPINE: usize = 1;
pub(super) const CHEST: usize = 2;
pub(super) const HEAD: usize = 3;
pub(super) const BONE_COUNT: usize = 22;

pub(super) const HIPS_HEIGHT: f32 = 0.92;
pub(super) const ANKLE_HEIGHT: f32 = 0.11;
/// The thigh and the shin both have this length.
pub(super) const LEG_BONE_LENGTH: f32 = 0.385;
pub(super) const UPPER_ARM_LENGTH: f32 = 0.26;
pub(super) const FOREARM_LENGTH: f32 = 0.23;
/// The distance from the wrist to the middle of the fist.
pub(super) const PALM_LENGTH: f32 = 0.075;
/// The heel and the ball of the foot are points on the sole, relative to the ankle.
pub(super) const HEEL: Vec3 = vec3(0.0, -ANKLE_HEIGHT, -0.085);
pub(super) const BALL: Vec3 = vec3(0.0, -ANKLE_HEIGHT, 0.12);
pub(super) const TOE_LENGTH: f32 = 0.1;

/// The bones of one arm and one leg.
#[derive(Clone, Copy)]
pub(super) struct Side {
    /// The sign of X on this side: 1 on the left and -1 on the right.
    pub sign: f32,
    /// The upper arm, forearm, wrist and hand.
    pub arm: [usize; 4],
    /// The thigh, shin, foot and toe.
    pub leg: [usize; 4],
    /// This bone carries the shoulder plate, which rises with the arm but must not roll with it.
    pub shoulder: usize,
}

pub(super) const SIDES: [Side; 2] = [
    Side { sign: 1.0, arm: [4, 5, 6, 7], leg: [8, 9, 10, 11], shoulder: 12 },
    Side { sign: -1.0, arm: [13, 14, 15, 16], leg: [17, 18, 19, 20], shoulder: 21 },
];

impl Side {
    /// Returns the matrix that makes +X point away from the body.
    pub fn mirror(&self) -> Affine3A {
        Affine3A::from_scale(vec3(self.sign, 1.0, 1.0))
    }

    /// A bone's space at rest, with +X away from the body.
    pub fn frame(&self, bone: usize) -> Affine3A {
        model_placement(&rest(), bone).to_affine() * self.mirror()
    }
}

/// Returns each bone's rest placement, relative to its parent.
pub(super) fn rest() -> [Placement; BONE_COUNT] {
    let mut rest = [Placement::IDENTITY; BONE_COUNT];
    for (bone, height) in [(HIPS, HIPS_HEIGHT), (SPINE, 0.1), (CHEST, 0.15), (HEAD, 0.29)] {
        rest[bone] = Placement::at(0.0, height, 0.0);
    }
    for Side { sign, arm: [upper, fore, wrist, hand], leg: [thigh, shin, foot, toe], shoulder } in
        SIDES
    {
        let outwards = Quat::from_rotation_z(0.25 * sign);
        rest[upper] = Placement::at(0.255 * sign, 0.19, 0.0).with_rotation(outwards);
        rest[shoulder] = Placement::at(0.1 * sign, 0.21, 0.0);
        rest[fore] = Placement::at(0.0, -UPPER_ARM_LENGTH, 0.0);
        rest[wrist] = Placement::at(0.0, -FOREARM_LENGTH, 0.0);
        // A prop's +Y leaves the fist by the thumb, and its +Z carries on from the forearm.
        rest[hand] =
            Placement::at(0.0, -PALM_LENGTH, 0.0).with_rotation(Quat::from_rotation_x(FRAC_PI_2));
        rest[thigh] =
            Placement::at(0.11 * sign, ANKLE_HEIGHT + 2.0 * LEG_BONE_LENGTH - HIPS_HEIGHT, 0.0);
        rest[shin] = Placement::at(0.0, -LEG_BONE_LENGTH, 0.0);
        rest[foot] = rest[shin];
        rest[toe] = BALL.into();
    }
    rest
}

fn parent(bone: usize) -> Option<usize> {
    match bone {
        HIPS => None,
        _ if SIDES.iter().any(|side| side.arm[0] == bone || side.shoulder == bone) => Some(CHEST),
        _ if SIDES.iter().any(|side| side.leg[0] == bone) => Some(HIPS),
        _ => Some(bone - 1),
    }
}

/// A bone's placement in model space.
pub(super) fn model_placement(locals: &[Placement; BONE_COUNT], bone: usize) -> Placement {
    parent(bone).map_or(locals[bone], |parent| model_placement(locals, parent).then(&locals[bone]))
}

pub(super) fn add_bones(builder: &mut ModelBuilder) {
    let trunk = ["hips", "spine", "chest", "head"].map(str::to_owned);
    let limbs =
        ["upperarm", "forearm", "wrist", "hand", "thigh", "shin", "foot", "toe", "shoulder"];
    let sides = ["l", "r"].map(|side| limbs.map(|limb| format!("{limb}.{side}")));
    for (bone, (name, rest)) in trunk.iter().chain(sides.as_flattened()).zip(rest()).enumerate() {
        builder.bone(name, parent(bone), rest);
    }
}
