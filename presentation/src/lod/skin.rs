//! Skinning on the CPU, to measure what a simpler binding would cost.

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use super::rig::Rig;
use super::vertex::{Corner, Shift};
use crate::model::data::{Joint, ModelData};

/// Floats that [`Skin::motion`] gives.
pub(super) const MOTION_LANES: usize = 12;
/// Vertices tried when choosing how many influences a mesh needs.
const MOST_TRIED: usize = 256;

/// Joint matrices in each of a rig's poses.
pub(super) struct Skin {
    poses: Vec<Vec<Affine3A>>,
}

impl Skin {
    pub fn new(rig: &Rig, joints: &[Joint]) -> Self {
        let pose = |bones: &Vec<Affine3A>| {
            joints.iter().map(|joint| bones[joint.bone as usize] * joint.inverse_bind).collect()
        };
        Self { poses: rig.poses.iter().map(pose).collect() }
    }

    fn matrix(&self, pose: usize, corner: &Corner) -> Affine3A {
        let mut sum = Affine3A::ZERO;
        for (joint, weight) in corner.pulls() {
            sum.matrix3 += self.poses[pose][joint].matrix3 * weight;
            sum.translation += self.poses[pose][joint].translation * weight;
        }
        sum
    }

    /// From a vertex's own space to the reference pose.
    pub fn reference(&self, corner: &Corner) -> Affine3A {
        self.matrix(0, corner)
    }

    pub fn position(&self, corner: &Corner) -> Vec3 {
        self.reference(corner).transform_point3(corner.position())
    }

    /// The reference pose, which is the first, and the probes.
    pub fn pose_count(&self) -> usize {
        self.poses.len()
    }

    pub fn position_in(&self, pose: usize, corner: &Corner) -> Vec3 {
        self.matrix(pose, corner).transform_point3(corner.position())
    }

    pub fn normal(&self, corner: &Corner) -> Vec3 {
        let to_reference = self.reference(corner).matrix3.inverse().transpose();
        (to_reference * corner.normal()).normalize_or_zero()
    }

    /// Moves a vertex so that the reference pose has it at `position`.
    pub fn place(&self, corner: &mut Corner, position: Vec3) {
        let own = self.reference(corner).inverse().transform_point3(position);
        if own.is_finite() {
            corner.vertex.position = own.into();
        }
    }

    /// Attributes that vary where the surface bends or morphs, which keep a simplifier from
    /// straightening a knee. `size` is the model's.
    pub fn motion(&self, corner: &Corner, shifts: &[Shift], size: f32) -> [f32; MOTION_LANES] {
        let mut lanes = [Vec3::ZERO; 4];
        let reference = self.reference(corner).matrix3;
        let (undo, probes) = (reference.inverse(), self.poses.len() - 1);
        for (lane, axis) in Vec3::AXES.into_iter().enumerate().take(probes) {
            let turn = self.matrix(1 + lane * probes / 3, corner).matrix3 * undo;
            lanes[lane] = 0.2 * (turn * (Vec3::ONE - 2.0 * axis)).normalize_or_zero();
        }
        for shift in corner.shifts(shifts) {
            // Each morph is turned its own way, so that opposite ones do not cancel.
            let spin = Mat3A::from_axis_angle(Vec3::ONE.normalize(), 2.4 * shift.morph as f32);
            lanes[3] += spin * (reference * Vec3::from(shift.position)) * (20.0 / size);
        }
        bytemuck::cast(lanes.map(|lane| if lane.is_finite() { lane } else { Vec3::ZERO }))
    }

    /// The farthest that two bindings of one vertex come apart.
    fn parting(&self, one: &Corner, other: &Corner) -> f32 {
        let at = |pose: &[Affine3A], corner: &Corner| -> Vec3A {
            let own = Vec3A::from(corner.position());
            corner.pulls().map(|(joint, weight)| pose[joint].transform_point3a(own) * weight).sum()
        };
        let gaps = self.poses.iter().map(|pose| at(pose, one).distance_squared(at(pose, other)));
        gaps.fold(0.0, f32::max).sqrt()
    }

    /// Keeps the fewest influences with which nearly every vertex stays within `error`.
    pub fn shed_influences(&self, corners: &mut [Corner], error: f32) {
        let cut = |corner: &Corner, most: usize| {
            let mut simpler = *corner;
            simpler.set_pulls(corner.pulls().take(most));
            self.place(&mut simpler, self.position(corner));
            simpler
        };
        let needs_more = |corner: &Corner, most: usize| corner.pulls().nth(most).is_some();
        let enough = [1, 2, 4].into_iter().find(|&most| {
            let tried = corners.iter().step_by(corners.len().div_ceil(MOST_TRIED).max(1));
            let mut allowed = tried.len() / 20;
            tried.filter(|corner| needs_more(corner, most)).all(|corner| {
                let gap = self.parting(corner, &cut(corner, most));
                let excused = gap > error && gap < 2.5 * error && allowed > 0;
                allowed -= usize::from(excused);
                gap <= error || excused
            })
        });
        if let Some(most) = enough {
            for corner in corners.iter_mut().filter(|corner| needs_more(corner, most)) {
                *corner = cut(corner, most);
            }
        }
    }

    /// Binds each vertex as near the root as `error` allows, which leaves fingers and the like unused.
    pub fn shed_bones(&self, corners: &mut [Corner], elders: &[Option<usize>], error: f32) {
        for corner in corners.iter_mut().filter(|corner| corner.extra.shifts[1] == 0) {
            let (original, position) = (*corner, self.position(corner));
            for _ in 0..8 {
                let mut higher = *corner;
                let raised =
                    |(joint, weight): (usize, f32)| (elders[joint].unwrap_or(joint), weight);
                higher.set_pulls(corner.pulls().map(raised));
                self.place(&mut higher, position);
                if higher.vertex.joints == corner.vertex.joints
                    || self.parting(&original, &higher) > error
                {
                    break;
                }
                *corner = higher;
            }
        }
    }
}

/// For each joint, a joint on the nearest bone above its own that has one.
pub(super) fn elders(model: &ModelData, joints: &[Joint]) -> Vec<Option<usize>> {
    let mut nearest = vec![None; model.bones.len()];
    for (index, joint) in joints.iter().enumerate().rev() {
        nearest[joint.bone as usize] = Some(index);
    }
    let above =
        |nearest: &[Option<usize>], bone: usize| nearest[model.bones[bone].parent? as usize];
    for bone in 0..nearest.len() {
        nearest[bone] = nearest[bone].or(above(&nearest, bone));
    }
    joints.iter().map(|joint| above(&nearest, joint.bone as usize)).collect()
}

/// The longest side of the box around some points.
pub(super) fn size_of(points: impl Iterator<Item = Vec3>) -> f32 {
    let (min, max) = box_around(points);
    (max - min).max_element().max(0.0)
}

pub(super) fn box_around(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), at| (min.min(at), max.max(at)))
}
