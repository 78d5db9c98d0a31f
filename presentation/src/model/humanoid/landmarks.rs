//! Measures a body from its four limbs: where they end, and which way is up and left.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::role::{ByRole, Role, RoleBones, SIDES, Side};
use crate::model::skeleton::{BonePoint, Skeleton, cosine, mean, position_of, rotation_of};

/// The three joints of each limb. A limb with no hand or foot has a point where that would be.
#[derive(Clone, Debug)]
pub(crate) struct Landmarks(ByRole<Option<BonePoint>>);

impl Landmarks {
    /// Returns `None` unless every limb has its upper and its lower bone.
    pub(super) fn new(skeleton: &Skeleton, bones: &RoleBones, pose: &[Affine3A]) -> Option<Self> {
        let mut points = ByRole::default();
        for roles in SIDES.into_iter().flat_map(Side::limbs) {
            let (upper, lower) = (bones[roles[0]]?, bones[roles[1]]?);
            let estimate = || BonePoint::new(lower, pose, limb_end(skeleton, upper, lower, pose));
            points[roles[0]] = Some(BonePoint::origin_of(upper));
            points[roles[1]] = Some(BonePoint::origin_of(lower));
            points[roles[2]] = Some(bones[roles[2]].map_or_else(estimate, BonePoint::origin_of));
        }
        Some(Self(points))
    }

    pub fn point(&self, role: Role) -> BonePoint {
        self.0[role].expect("only the joints of limbs are asked for")
    }

    pub fn limb(&self, roles: [Role; 3], pose: &[Affine3A]) -> [Vec3; 3] {
        roles.map(|role| self.point(role).at(pose))
    }

    /// Returns the left and the right position of one joint of the arms or of the legs.
    fn pair(&self, limb: fn(Side) -> [Role; 3], joint: usize, pose: &[Affine3A]) -> [Vec3; 2] {
        SIDES.map(|side| self.point(limb(side)[joint]).at(pose))
    }

    pub fn middle(&self, limb: fn(Side) -> [Role; 3], joint: usize, pose: &[Affine3A]) -> Vec3 {
        let [left, right] = self.pair(limb, joint, pose);
        left.midpoint(right)
    }

    /// Returns the direction from a joint on the right to its twin on the left.
    pub fn across(&self, limb: fn(Side) -> [Role; 3], joint: usize, pose: &[Affine3A]) -> Vec3 {
        let [left, right] = self.pair(limb, joint, pose);
        (left - right).normalize_or_zero()
    }

    /// Returns the point between the hip joints, which rigs agree on more than on the hips' bone.
    pub fn pelvis(&self, pose: &[Affine3A]) -> Vec3 {
        self.middle(Side::leg, 0, pose)
    }

    pub fn shoulders(&self, pose: &[Affine3A]) -> Vec3 {
        self.middle(Side::arm, 0, pose)
    }

    /// Returns the direction from the ankles to the shoulders.
    pub fn up(&self, pose: &[Affine3A]) -> Vec3 {
        (self.shoulders(pose) - self.middle(Side::leg, 2, pose)).normalize_or(Vec3::Y)
    }

    pub fn leg_length(&self, pose: &[Affine3A]) -> f32 {
        let length = |[hip, knee, ankle]: [Vec3; 3]| hip.distance(knee) + knee.distance(ankle);
        SIDES.iter().map(|side| 0.5 * length(self.limb(side.leg(), pose))).sum()
    }

    /// Returns the rotation that takes a character with +Y up and facing +Z to this pose's axes.
    pub fn axes(&self, skeleton: &Skeleton, pose: &[Affine3A]) -> Quat {
        let up = snap(self.up(pose), Quat::IDENTITY, 0.8);
        let lefts = [Side::arm, Side::leg]
            .map(|limb| [0, 1, 2].map(|joint| self.across(limb, joint, pose)));
        let left = (lefts[0][0] + lefts[1][0]).reject_from_normalized(up).normalize_or_zero();
        // A figure that rests in a stance has its hips at an angle, but it is still meant to face
        // along an axis of its armature.
        let left = if lefts.as_flattened().iter().all(|&it| cosine(it, left) > 0.997) {
            snap(left, Quat::IDENTITY, 0.999)
        } else {
            let legs = SIDES.map(|side| self.point(side.leg()[0]).bone);
            let hips = skeleton.common_ancestor(&legs);
            let top = hips.and_then(|hips| skeleton.lineage(hips).skip(1).last());
            snap(left, top.map_or(Quat::IDENTITY, |top| rotation_of(&pose[top])), 0.0)
        };
        let forward = left.cross(up).normalize_or(up.any_orthonormal_vector());
        Quat::from_mat3(&Mat3::from_cols(up.cross(forward), up, forward)).normalize()
    }
}

/// Returns the axis of `frame` nearest to a direction, if the cosine between them is above `least`.
fn snap(direction: Vec3, frame: Quat, least: f32) -> Vec3 {
    let axes = Vec3::AXES.into_iter().flat_map(|axis| [frame * axis, frame * -axis]);
    let nearest = axes.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)));
    nearest.filter(|axis| axis.dot(direction) > least).unwrap_or(direction)
}

/// Estimates where a lower limb ends: at its children, or at the end of its skin, or straight on.
fn limb_end(skeleton: &Skeleton, upper: usize, lower: usize, pose: &[Affine3A]) -> Vec3 {
    let start = position_of(&pose[lower]);
    let upper_bone = start - position_of(&pose[upper]);
    let far_enough = |end: &Vec3| end.distance(start) > 0.3 * upper_bone.length();
    let children = skeleton.children[lower].iter().filter(|&&it| !skeleton.is_rigid_mesh(it));
    let by_skin = || {
        let points = skeleton.points_below(lower, pose);
        let along = (mean(points.iter().copied())? - start).try_normalize()?;
        let length = points.iter().map(|&point| (point - start).dot(along)).fold(0.0, f32::max);
        Some(start + 0.85 * length * along).filter(far_enough)
    };
    mean(children.map(|&child| position_of(&pose[child])))
        .filter(far_enough)
        .or_else(by_skin)
        .unwrap_or(start + upper_bone)
}
