//! Places a retargeted body over the ground. The pelvis travels in proportion to the legs. Bodies
//! differ in girth and in the size of their feet, so the height is set by whatever is lowest.

use glam::{Affine3A, Quat, Vec3};

use crate::model::humanoid::rig::Rig;
use crate::model::humanoid::role::Side;
use crate::model::skeleton::position_of;

/// A body that lies down is tilted by at most this many radians to rest it on the ground.
const MOST_TILT: f32 = 0.2;
/// Its head is raised by at most this many radians.
const MOST_NOD: f32 = 0.9;

/// Where the source is in one pose, in the target's character space and at the target's size.
pub(super) struct Grounding<'a> {
    target: &'a Rig,
    pelvis: Vec3,
    /// The height of the lowest point, and that of the trunk's underside.
    lowest: f32,
    trunk: f32,
}

/// Bodies are measured by rough spheres, so one that dips a little into the ground only touches it.
fn touching(height: f32, rig: &Rig) -> f32 {
    height.max((height + 0.3 * rig.leg_length).min(0.0))
}

impl<'a> Grounding<'a> {
    pub fn new(source: &Rig, pose: &[Affine3A], target: &'a Rig) -> Self {
        let (scale, clearance) = (target.leg_length / source.leg_length, source.clearance(pose));
        Self {
            target,
            pelvis: scale * source.pelvis(pose),
            lowest: scale * clearance.feet.min(touching(clearance.body, source)),
            trunk: scale * touching(clearance.trunk, source),
        }
    }

    /// Returns how far to move the target from a pose, in character space.
    pub fn shift(&self, pose: &[Affine3A]) -> Vec3 {
        let ours = self.target.clearance(pose);
        let lift = (self.lowest - ours.feet).max(touching(self.lowest, self.target) - ours.body);
        (self.pelvis - self.target.pelvis(pose)).with_y(lift)
    }

    /// A stout character lies with its legs sloping down, which would prop a slim one up on its
    /// heels. This returns the rotation about the feet that lowers such a trunk, if there is need.
    pub fn tilt(&self, pose: &[Affine3A]) -> Option<Quat> {
        let (rig, landmarks) = (self.target, &self.target.body.landmarks);
        let [ankles, shoulders] = [landmarks.middle(Side::leg, 2, pose), landmarks.shoulders(pose)]
            .map(|point| rig.to_character(point));
        let pelvis = rig.pelvis(pose);
        let lying = 2.0 - 4.0 * (shoulders - pelvis).normalize_or_zero().y.abs();
        let low = 2.0 - 4.0 * self.trunk / rig.leg_length;
        let excess = rig.clearance(pose).trunk + self.shift(pose).y - self.trunk;
        let lever = (pelvis - ankles).with_y(0.0);
        let reach = 4.0 * lever.length() / rig.leg_length - 1.0;
        let weight: f32 = [lying, low, reach].map(|it| it.clamp(0.0, 1.0)).iter().product();
        let angle = weight * (excess / lever.length()).min(MOST_TILT);
        (angle > 1e-3).then(|| Quat::from_axis_angle(Vec3::Y.cross(lever).normalize(), angle))
    }

    /// A large head would sink into the ground where a small one lies on it. This returns the
    /// rotation about its joint that raises it, if there is need.
    pub fn nod(&self, pose: &[Affine3A]) -> Option<Quat> {
        let (rig, skull) = (self.target, self.target.skull?);
        let joint = rig.to_character(position_of(&pose[skull.centre.bone]));
        let offset = rig.to_character(skull.centre.at(pose)) - joint;
        let ground = touching(self.lowest, rig).min(0.0);
        let rise = ground + skull.radius - (joint.y + self.shift(pose).y);
        let elevation = |height: f32| (height / offset.length()).clamp(-1.0, 1.0).asin();
        // A head that points straight up or down has no side on which to rise.
        let level = offset.normalize_or_zero().with_y(0.0);
        let weight = (2.0 * level.length() - 0.5).clamp(0.0, 1.0);
        let angle = weight * (elevation(rise) - elevation(offset.y)).clamp(0.0, MOST_NOD);
        (angle > 1e-3).then(|| Quat::from_axis_angle(level.cross(Vec3::Y).normalize(), angle))
    }
}
