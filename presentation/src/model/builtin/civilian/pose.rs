//! Poses the civilian. The trunk and a free arm are given by their angles, and a leg or an arm that
//! holds something is placed by two-bone inverse kinematics. Angles are in degrees.

use glam::{Quat, Vec3};

use super::skeleton::{Bones, CHEST, HEAD, HIPS, NECK, SIDES, SPINE, Skeleton, in_model_space};
use crate::model::builtin::ik::{IkTarget, euler_rotation, two_bone_rotations};
use crate::placement::Placement;

#[derive(Clone, Copy)]
pub(in crate::model::builtin) enum Arm {
    /// The arm swings `forwards` from the shoulder, is raised `outwards` from where it hangs, and
    /// bends at the `elbow` towards a forearm that is turned `inwards`.
    Free { forwards: f32, outwards: f32, inwards: f32, elbow: f32 },
    /// The wrist is at this target in model space.
    Holding(IkTarget),
}

#[derive(Clone, Copy)]
pub(in crate::model::builtin) struct Foot {
    /// The ankle's target in model space.
    pub ankle: IkTarget,
    /// The toes bend up by this angle.
    pub toes: f32,
}

/// A whole pose. Each triple of angles is a pitch, a yaw and a roll in model space, and the left
/// limb comes first.
pub(in crate::model::builtin) struct BodyPose {
    pub hips: Vec3,
    pub hips_angles: Vec3,
    pub chest_angles: Vec3,
    pub head_angles: Vec3,
    pub arms: [Arm; 2],
    pub feet: [Foot; 2],
}

impl BodyPose {
    pub fn solve(&self, skeleton: &Skeleton) -> Bones {
        let mut bones = skeleton.rest;
        let [hips, chest, head] =
            [self.hips_angles, self.chest_angles, self.head_angles].map(euler_rotation);
        bones[HIPS] = Placement::from(self.hips).with_rotation(hips);
        for (pair, from, to) in [([SPINE, CHEST], hips, chest), ([NECK, HEAD], chest, head)] {
            for bone in pair {
                bones[bone].rotation = Quat::IDENTITY.slerp(from.inverse() * to, 0.5);
            }
        }
        for ((side, arm), foot) in SIDES.into_iter().zip(self.arms).zip(self.feet) {
            match arm {
                Arm::Free { forwards, outwards, inwards, elbow } => {
                    let upper = &mut bones[side.arm[0]].rotation;
                    *upper = Quat::from_rotation_x(-forwards.to_radians())
                        * Quat::from_rotation_z(side.sign * outwards.to_radians())
                        * *upper
                        * Quat::from_rotation_y(-side.sign * inwards.to_radians());
                    bones[side.arm[1]].rotation = Quat::from_rotation_x(-elbow.to_radians());
                }
                Arm::Holding(wrist) => reach(&mut bones, side.arm, wrist, -1.0),
            }
            reach(&mut bones, side.leg, foot.ankle, 1.0);
            bones[side.leg[3]].rotation = Quat::from_rotation_x(-foot.toes.to_radians());
        }
        bones
    }
}

fn reach(bones: &mut Bones, limb: [usize; 4], target: IkTarget, facing: f32) {
    bones[limb[0]].rotation = Quat::IDENTITY;
    let lengths = [limb[1], limb[2]].map(|bone| bones[bone].translation.length());
    let end = Placement::from(target.position).with_rotation(euler_rotation(target.angles));
    let root = in_model_space(bones, limb[0]);
    for (bone, rotation) in
        limb.into_iter().zip(two_bone_rotations(root, lengths, end, target.pole, facing))
    {
        bones[bone].rotation = rotation;
    }
}
