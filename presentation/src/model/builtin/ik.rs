//! Poses the soldier from the positions of his hands and feet, by analytic two-bone inverse
//! kinematics (IK).

use glam::{EulerRot, Mat3, Quat, Vec3, vec3};

use super::skeleton;
use super::skeleton::*;
use crate::placement::Placement;

/// Where a limb ends. Angles are in degrees: pitch forwards, yaw to the left, and roll to the
/// right.
#[derive(Clone, Copy)]
pub(super) struct IkTarget {
    /// The position of the middle of the fist, or of the ankle.
    pub position: Vec3,
    /// The orientation of the prop in the hand, or of the foot.
    pub angles: Vec3,
    /// The pole vector, which is the direction in which the elbow or knee points.
    pub pole: Vec3,
}

/// A whole pose. The hips and feet are in model space. The rest is carried by the hips, and given
/// as if they were at rest, so it reads the same when layered over another clip's legs.
#[derive(Clone, Copy)]
pub(super) struct IkPose {
    pub hips: Vec3,
    pub hips_angles: Vec3,
    pub chest_angles: Vec3,
    pub head_angles: Vec3,
    /// The left limb comes first, here and in `feet`.
    pub hands: [IkTarget; 2],
    pub feet: [IkTarget; 2],
}

const fn ik_target(position: [f32; 3], angles: [f32; 3], pole: [f32; 3]) -> IkTarget {
    IkTarget {
        position: Vec3::from_array(position),
        angles: Vec3::from_array(angles),
        pole: Vec3::from_array(pole),
    }
}

pub(super) const LEFT: usize = 0;
pub(super) const RIGHT: usize = 1;

/// The soldier stands on guard. Every one-shot clip starts from this pose.
pub(super) const GUARD_POSE: IkPose = IkPose {
    hips: vec3(0.0, 0.89, 0.0),
    hips_angles: Vec3::ZERO,
    chest_angles: vec3(2.0, -6.0, 0.0),
    head_angles: Vec3::ZERO,
    hands: [
        ik_target([0.37, 1.06, 0.27], [8.0, 28.0, 0.0], [0.5, -0.4, -1.0]),
        ik_target([-0.39, 0.98, 0.2], [38.0, -12.0, 0.0], [-0.5, -0.2, -1.0]),
    ],
    feet: [
        ik_target([0.16, ANKLE_HEIGHT, 0.09], [0.0, 10.0, 0.0], [0.2, 0.0, 1.0]),
        ik_target([-0.17, ANKLE_HEIGHT, -0.1], [0.0, -22.0, 0.0], [-0.35, 0.0, 1.0]),
    ],
};

impl IkPose {
    pub fn hips(self, position: [f32; 3], angles: [f32; 3]) -> Self {
        Self { hips: position.into(), hips_angles: angles.into(), ..self }
    }

    pub fn trunk(self, chest: [f32; 3], head: [f32; 3]) -> Self {
        Self { chest_angles: chest.into(), head_angles: head.into(), ..self }
    }

    pub fn hand(mut self, side: usize, position: [f32; 3], angles: [f32; 3]) -> Self {
        self.hands[side] = ik_target(position, angles, self.hands[side].pole.into());
        self
    }

    pub fn elbow(mut self, side: usize, pole: [f32; 3]) -> Self {
        self.hands[side].pole = pole.into();
        self
    }

    pub fn foot(mut self, side: usize, position: [f32; 3], angles: [f32; 3]) -> Self {
        self.feet[side] = ik_target(position, angles, self.feet[side].pole.into());
        self
    }

    pub fn knees(mut self, pole: [f32; 3]) -> Self {
        for (foot, side) in self.feet.iter_mut().zip(SIDES) {
            foot.pole = Vec3::from(pole) * vec3(side.sign, 1.0, 1.0);
        }
        self
    }

    /// Visits every vector of the pose in a fixed order, so that poses can be interpolated.
    pub fn vectors(&mut self) -> impl Iterator<Item = &mut Vec3> {
        let limbs = self.hands.iter_mut().chain(&mut self.feet);
        [&mut self.hips, &mut self.hips_angles, &mut self.chest_angles, &mut self.head_angles]
            .into_iter()
            .chain(limbs.flat_map(|limb| [&mut limb.position, &mut limb.angles, &mut limb.pole]))
    }

    /// Solves for each bone's placement relative to its parent.
    pub fn solve(&self) -> [Placement; BONE_COUNT] {
        let rest = skeleton::rest();
        let mut bones = rest;
        let hips = Placement::from(self.hips).with_rotation(euler_rotation(self.hips_angles));
        let half_twist = Quat::IDENTITY.slerp(euler_rotation(self.chest_angles), 0.5);
        bones[HIPS] = hips;
        (bones[SPINE].rotation, bones[CHEST].rotation) = (half_twist, half_twist);
        bones[HEAD].rotation =
            euler_rotation(self.chest_angles).inverse() * euler_rotation(self.head_angles);
        for ((side, hand), foot) in SIDES.into_iter().zip(self.hands).zip(self.feet) {
            let grip = hips.rotation * euler_rotation(hand.angles);
            let wrist = hips.transform_point(hand.position - HIPS_HEIGHT * Vec3::Y)
                - grip * (PALM_LENGTH * Vec3::Z);
            let end =
                Placement::from(wrist).with_rotation(grip * bones[side.arm[3]].rotation.inverse());
            solve_two_bone_ik(&mut bones, side.arm, end, hips.rotation * hand.pole, -1.0);
            let [from, to] = [rest, bones].map(|it| it[side.arm[0]].rotation * Vec3::NEG_Y);
            let swung = Quat::from_rotation_arc(from, to);
            bones[side.shoulder].rotation = Quat::IDENTITY.slerp(swung, 0.32);
            let end = Placement::from(foot.position).with_rotation(euler_rotation(foot.angles));
            solve_two_bone_ik(&mut bones, side.leg, end, foot.pole, 1.0);
            // The toes lie flat under a raised heel, and straighten as the foot lifts.
            let flat = (0.5 * end.transform_point(BALL).y / TOE_LENGTH).clamp(0.0, 1.0).asin();
            let dip = (end.rotation * Vec3::NEG_Z).y.clamp(-1.0, 1.0).asin();
            let on_toes = (end.rotation * Vec3::Y).y > 0.0;
            let toe_angle = if on_toes { (flat - dip).min(0.0) } else { 0.0 };
            bones[side.leg[3]].rotation = Quat::from_rotation_x(toe_angle);
        }
        bones
    }
}

pub(super) fn euler_rotation(degrees: Vec3) -> Quat {
    let Vec3 { x: pitch, y: yaw, z: roll } = degrees.map(f32::to_radians);
    Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll)
}

/// Rotates a limb's bones so that it ends at `end`. `facing` is 1 if the middle joint points along
/// the limb's own +Z, as a knee does, and -1 for an elbow.
fn solve_two_bone_ik(
    bones: &mut [Placement; BONE_COUNT],
    [upper, lower, last, _]: [usize; 4],
    end: Placement,
    pole: Vec3,
    facing: f32,
) {
    bones[upper].rotation = Quat::IDENTITY;
    let root = model_placement(bones, upper);
    let lengths = [lower, last].map(|bone| bones[bone].translation.length());
    [bones[upper].rotation, bones[lower].rotation, bones[last].rotation] =
        two_bone_rotations(root, lengths, end, pole, facing);
}

/// Returns the local rotations of a limb's two bones, and of the hand or foot that ends it. `root`
/// is the first bone's placement in model space while it has no rotation of its own.
pub(super) fn two_bone_rotations(
    root: Placement,
    [first, second]: [f32; 2],
    end: Placement,
    pole: Vec3,
    facing: f32,
) -> [Quat; 3] {
    let (direction, distance) = (end.translation - root.translation).normalize_and_length();
    let distance = distance.clamp(0.1, 0.999 * (first + second));
    let along = (distance * distance + first * first - second * second) / (2.0 * distance);
    let aside = pole.reject_from_normalized(direction).normalize();
    let middle = along * direction + (first * first - along * along).max(0.0).sqrt() * aside;
    let hinge = facing * aside.cross(direction);
    let pointing = |down: Vec3| {
        let up = -down.normalize();
        Quat::from_mat3(&Mat3::from_cols(hinge, up, hinge.cross(up)))
    };
    let (high, low) = (pointing(middle), pointing(distance * direction - middle));
    [root.rotation.inverse() * high, high.inverse() * low, low.inverse() * end.rotation]
}
