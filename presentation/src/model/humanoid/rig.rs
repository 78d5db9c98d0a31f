//! Holds all that is measured of a humanoid: its frames, how it stands in its file, and the points
//! at which it can touch the ground.

use glam::{Affine3A, Quat, Vec3};

use super::detect::Body;
use super::frames::{aimed, local_frames};
use super::landmarks::Landmarks;
use super::role::{ByRole, Role, SIDES, Side};
use crate::model::error::Fault;
use crate::model::skeleton::{BonePoint, Skeleton, position_of, rotation_of};

/// The starts of this many clips are enough to show how a file's clips stand.
const MOST_CLIPS_TRIED: usize = 16;

/// *Character space* has +Y up and the front towards +Z, its origin on the ground below the pelvis,
/// and the model's unit.
pub(crate) struct Rig {
    pub body: Body,
    /// A role's anatomical frame is its bone's rotation times this.
    pub local_frames: ByRole<Quat>,
    /// The rotation from character space to model space.
    pub axes: Quat,
    /// The origin of character space, in model space.
    pub origin: Vec3,
    pub leg_length: f32,
    /// The height of an ankle above its sole.
    ankle_height: f32,
    /// The points of each sole that are below the ankle and below the ball of the foot.
    pub soles: [[BonePoint; 2]; 2],
    /// The clip at whose start the character stands, if it does not at rest.
    pub standing_clip: Option<usize>,
    /// Half the depth of the trunk, from front to back.
    trunk_radius: f32,
    pub skull: Option<Sphere>,
}

/// A sphere that moves with a bone.
#[derive(Clone, Copy)]
pub(crate) struct Sphere {
    pub centre: BonePoint,
    pub radius: f32,
}

/// How far the lowest point of the feet is above the ground, and that of the knees and the trunk.
#[derive(Clone, Copy)]
pub(crate) struct Clearance {
    pub feet: f32,
    pub body: f32,
    /// That of the trunk alone.
    pub trunk: f32,
}

impl Rig {
    pub fn of(skeleton: &Skeleton) -> Result<Self, Fault> {
        let body = Body::find(skeleton)?;
        let landmarks = &body.landmarks;
        let leg_length = landmarks.leg_length(&skeleton.rest);
        let standing_clip = standing_clip(skeleton, landmarks);
        let clip = standing_clip.map(|clip| &*skeleton.model.clips[clip]);
        let pose = &skeleton.model.bone_matrices(clip, 0.0);

        let axes = landmarks.axes(skeleton, pose);
        let (up, pelvis) = (axes * Vec3::Y, landmarks.pelvis(pose));
        let ankles = SIDES.map(|side| landmarks.point(side.leg()[2]));
        let ankle = ankles[0].at(pose).dot(up).min(ankles[1].at(pose).dot(up));
        let soles = ankles.iter().flat_map(|it| skeleton.points_below(it.bone, pose));
        let heights = [soles.map(|point| point.dot(up)).reduce(f32::min), Some(0.0)];
        let ankle_height = (heights.into_iter().flatten().map(|ground| ankle - ground))
            .find(|height| (-0.1..0.6).contains(&(height / leg_length)))
            .unwrap_or(0.1 * leg_length);

        let reference_axes = landmarks.axes(skeleton, &body.reference);
        let to_reference = landmarks.leg_length(&body.reference) / leg_length;
        let depth = trunk_depth(skeleton, &body, reference_axes * Vec3::Z);
        let radius = depth.map_or(0.12 * leg_length, |depth| 0.45 * depth / to_reference);
        let rig = Self {
            local_frames: local_frames(skeleton, &body),
            axes,
            origin: pelvis + (ankle - ankle_height - pelvis.dot(up)) * up,
            leg_length,
            ankle_height,
            standing_clip,
            soles: SIDES
                .map(|it| sole(skeleton, &body, it, reference_axes, to_reference * ankle_height)),
            trunk_radius: radius.min(0.6 * (leg_length + ankle_height)),
            skull: skull(skeleton, &body, reference_axes, to_reference),
            body,
        };
        if rig.origin.is_finite() && rig.axes.is_finite() && leg_length.is_normal() {
            Ok(rig)
        } else {
            Err(Fault::invalid(
                "its skeleton is too large or too small to measure; check the scales",
            ))
        }
    }

    /// Takes a point from model space to character space.
    pub fn to_character(&self, point: Vec3) -> Vec3 {
        self.axes.inverse() * (point - self.origin)
    }

    pub fn pelvis(&self, pose: &[Affine3A]) -> Vec3 {
        self.to_character(self.body.landmarks.pelvis(pose))
    }

    /// Returns every role's frame in character space. A role with no bone has its parent's.
    pub fn frames(&self, pose: &[Affine3A]) -> ByRole<Quat> {
        let (mut frames, to_character) = (ByRole::<Quat>::default(), self.axes.inverse());
        for role in Role::all() {
            frames[role] = match self.body.bones[role] {
                Some(bone) => to_character * rotation_of(&pose[bone]) * self.local_frames[role],
                None => role.ancestors().next().map_or(Quat::IDENTITY, |parent| frames[parent]),
            };
        }
        // A clip can move joints as well as turn them, and it is where they end up that shows.
        for side in SIDES {
            for (roles, along) in side.limbs().into_iter().zip(side.limb_axes()) {
                let joints = self.body.landmarks.limb(roles, pose);
                for index in 0..2 {
                    let direction = to_character * (joints[index + 1] - joints[index]);
                    frames[roles[index]] = aimed(frames[roles[index]], along, direction);
                }
            }
        }
        frames
    }

    /// Measures a pose against the ground, with a sphere for each ankle, knee and end of the trunk.
    pub fn clearance(&self, pose: &[Affine3A]) -> Clearance {
        let landmarks = &self.body.landmarks;
        let height = |point: Vec3| self.to_character(point).y;
        let trunk = height(landmarks.pelvis(pose)).min(height(landmarks.shoulders(pose)));
        let trunk = trunk - self.trunk_radius;
        let mut lowest = Clearance { feet: f32::INFINITY, body: trunk, trunk };
        for (side, [_, ball]) in SIDES.into_iter().zip(self.soles) {
            let [_, knee, ankle] = landmarks.limb(side.leg(), pose).map(height);
            lowest.feet = lowest.feet.min(ankle - self.ankle_height).min(height(ball.at(pose)));
            lowest.body = lowest.body.min(knee - 0.06 * self.leg_length);
        }
        lowest
    }
}

/// Some files rest lying down or sunk to the hips, and leave it to their clips to stand up. For
/// those, this returns a clip that starts on its feet.
fn standing_clip(skeleton: &Skeleton, landmarks: &Landmarks) -> Option<usize> {
    let stands = |pose: &[Affine3A]| {
        let ankles = landmarks.middle(Side::leg, 2, pose).y / landmarks.leg_length(pose);
        landmarks.up(pose).y > 0.8 && (-0.3..0.7).contains(&ankles)
    };
    if stands(&skeleton.rest) {
        return None;
    }
    let model = skeleton.model;
    let tried = model.clips.len().min(MOST_CLIPS_TRIED);
    let starts_standing =
        |&clip: &usize| stands(&model.bone_matrices(Some(&model.clips[clip]), 0.0));
    let standing: Vec<usize> = (0..tried).filter(starts_standing).collect();
    (2 * standing.len() > tried).then(|| standing[0])
}

fn sole(
    skeleton: &Skeleton,
    body: &Body,
    side: Side,
    axes: Quat,
    ankle_height: f32,
) -> [BonePoint; 2] {
    let (pose, ankle) = (&body.reference[..], body.landmarks.point(side.leg()[2]));
    let ahead = |point: Vec3| (point - ankle.at(pose)).dot(axes * Vec3::Z);
    let by_toes = body.bones[side.toes()].map(|toes| ahead(position_of(&pose[toes])));
    let by_skin = || {
        let points = skeleton.points_below(ankle.bone, pose);
        points.into_iter().map(|point| 0.7 * ahead(point)).reduce(f32::max)
    };
    let length = match body.bones[side.leg()[2]] {
        Some(_) => by_toes.or_else(by_skin).unwrap_or(0.15 * body.landmarks.leg_length(pose)),
        None => 0.0,
    };
    let offsets = [0.0, length].map(|ahead| axes * Vec3::new(0.0, -ankle_height, ahead));
    offsets.map(|offset| BonePoint::new(ankle.bone, pose, ankle.at(pose) + offset))
}

/// Measures the skin of the hips and the spine from front to back.
fn trunk_depth(skeleton: &Skeleton, body: &Body, forward: Vec3) -> Option<f32> {
    let trunk = [Role::HIPS].into_iter().chain(Role::SPINE).filter_map(|role| body.bones[role]);
    let with_skin = trunk.flat_map(|bone| {
        let meshes = skeleton.children[bone].iter().copied();
        let rigid =
            move |&it: &usize| skeleton.points[bone].is_empty() && skeleton.is_rigid_mesh(it);
        meshes.filter(rigid).chain([bone])
    });
    let points = with_skin.flat_map(|bone| skeleton.points_on(bone, &body.reference));
    extent(points, forward).map(|[back, front]| front - back)
}

/// Fits a sphere to all that the head carries above its joint, which leaves out long hair.
fn skull(skeleton: &Skeleton, body: &Body, axes: Quat, to_reference: f32) -> Option<Sphere> {
    let (head, pose) = (body.bones[Role::HEAD]?, &body.reference[..]);
    let mut points = skeleton.points_below(head, pose);
    points.retain(|&point| (point - position_of(&pose[head])).dot(axes * Vec3::Y) > 0.0);
    let [x, y, z] = Vec3::AXES.map(|axis| extent(points.iter().copied(), axes * axis));
    let [min, max] = [0, 1].map(|end| Some(Vec3::new(x?[end], y?[end], z?[end])));
    let (centre, size) = (axes * min?.midpoint(max?), max? - min?);
    let radius = 0.5 * size.x.min(size.z) / to_reference;
    Some(Sphere { centre: BonePoint::new(head, pose, centre), radius })
}

/// Returns the least and the greatest distance of points along an axis, less the outermost.
fn extent(points: impl Iterator<Item = Vec3>, axis: Vec3) -> Option<[f32; 2]> {
    let mut distances: Vec<f32> = points.map(|point| point.dot(axis)).collect();
    distances.sort_by(f32::total_cmp);
    let outliers = distances.len() / 20;
    Some([*distances.get(outliers)?, *distances.iter().nth_back(outliers)?])
}
