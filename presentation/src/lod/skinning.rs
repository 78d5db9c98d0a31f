//! Linear blend skinning on the CPU, used to measure the error of binding a vertex to fewer joints.

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use super::motion_range::MotionRange;
use super::vertex::{FullVertex, MorphDelta};
use crate::model::data::{Joint, ModelData};

/// The number of floats that [`Skinner::motion_attributes`] returns.
pub(super) const MOTION_ATTRIBUTES: usize = 12;
/// At most this many vertices are tested when choosing how many influences a mesh needs.
const MAX_TESTED_VERTICES: usize = 256;

/// Skins vertices, with a joint palette for each pose of a [`MotionRange`].
pub(super) struct Skinner {
    poses: Vec<Vec<Affine3A>>,
}

impl Skinner {
    pub fn new(motion_range: &MotionRange, joints: &[Joint]) -> Self {
        let pose = |bones: &Vec<Affine3A>| {
            joints.iter().map(|joint| bones[joint.bone as usize] * joint.inverse_bind).collect()
        };
        Self { poses: motion_range.poses.iter().map(pose).collect() }
    }

    fn matrix(&self, pose: usize, vertex: &FullVertex) -> Affine3A {
        let mut sum = Affine3A::ZERO;
        for (joint, weight) in vertex.influences() {
            sum.matrix3 += self.poses[pose][joint].matrix3 * weight;
            sum.translation += self.poses[pose][joint].translation * weight;
        }
        sum
    }

    /// Returns the matrix from a vertex's bind space to the reference pose.
    pub fn to_reference_pose(&self, vertex: &FullVertex) -> Affine3A {
        self.matrix(0, vertex)
    }

    /// Returns whether a joint mirrors its vertices in the reference pose.
    pub fn is_mirrored(&self, joint: usize) -> bool {
        self.poses[0][joint].matrix3.as_dmat3().determinant() < 0.0
    }

    pub fn position(&self, vertex: &FullVertex) -> Vec3 {
        self.to_reference_pose(vertex).transform_point3(vertex.position())
    }

    /// Counts the poses. The first is the reference pose, and the others are sampled from clips.
    pub fn pose_count(&self) -> usize {
        self.poses.len()
    }

    pub fn position_in_pose(&self, pose: usize, vertex: &FullVertex) -> Vec3 {
        self.matrix(pose, vertex).transform_point3(vertex.position())
    }

    pub fn normal(&self, vertex: &FullVertex) -> Vec3 {
        let to_reference = self.to_reference_pose(vertex).matrix3.inverse().transpose();
        (to_reference * vertex.normal()).normalize_or_zero()
    }

    /// Moves a vertex so that the reference pose has it at `position`.
    pub fn set_position(&self, vertex: &mut FullVertex, position: Vec3) {
        let bind_position = self.to_reference_pose(vertex).inverse().transform_point3(position);
        if bind_position.is_finite() {
            vertex.base.position = bind_position.into();
        }
    }

    /// Returns attributes that vary where the surface bends or morphs, which keep a simplifier from
    /// straightening a knee. `size` is the longest side of the model.
    pub fn motion_attributes(
        &self,
        vertex: &FullVertex,
        deltas: &[MorphDelta],
        size: f32,
    ) -> [f32; MOTION_ATTRIBUTES] {
        let mut values = [Vec3::ZERO; 4];
        let reference = self.to_reference_pose(vertex).matrix3;
        let (from_reference, sample_count) = (reference.inverse(), self.poses.len() - 1);
        for (index, axis) in Vec3::AXES.into_iter().enumerate().take(sample_count) {
            let rotation =
                self.matrix(1 + index * sample_count / 3, vertex).matrix3 * from_reference;
            values[index] = 0.2 * (rotation * (Vec3::ONE - 2.0 * axis)).normalize_or_zero();
        }
        for delta in vertex.morph_deltas(deltas) {
            // Each morph is turned its own way, so that opposite ones do not cancel.
            let rotation = Mat3A::from_axis_angle(Vec3::ONE.normalize(), 2.4 * delta.morph as f32);
            values[3] += rotation * (reference * Vec3::from(delta.position)) * (20.0 / size);
        }
        bytemuck::cast(values.map(|value| if value.is_finite() { value } else { Vec3::ZERO }))
    }

    /// Returns the farthest that two bindings of one vertex come apart in any pose.
    fn max_separation(&self, one: &FullVertex, other: &FullVertex) -> f32 {
        let at = |pose: &[Affine3A], vertex: &FullVertex| -> Vec3A {
            let bind_position = Vec3A::from(vertex.position());
            vertex
                .influences()
                .map(|(joint, weight)| pose[joint].transform_point3a(bind_position) * weight)
                .sum()
        };
        let gaps = self.poses.iter().map(|pose| at(pose, one).distance_squared(at(pose, other)));
        gaps.fold(0.0, f32::max).sqrt()
    }

    /// Keeps the fewest influences with which nearly every vertex stays within `error`.
    pub fn reduce_influences(&self, vertices: &mut [FullVertex], error: f32) {
        let truncated = |vertex: &FullVertex, limit: usize| {
            let mut simpler = *vertex;
            simpler.set_influences(vertex.influences().take(limit));
            self.set_position(&mut simpler, self.position(vertex));
            simpler
        };
        let needs_more =
            |vertex: &FullVertex, limit: usize| vertex.influences().nth(limit).is_some();
        let enough = [1, 2, 4].into_iter().find(|&limit| {
            let tested =
                vertices.iter().step_by(vertices.len().div_ceil(MAX_TESTED_VERTICES).max(1));
            let mut outliers_left = tested.len() / 20;
            tested.filter(|vertex| needs_more(vertex, limit)).all(|vertex| {
                let gap = self.max_separation(vertex, &truncated(vertex, limit));
                let is_outlier = gap > error && gap < 2.5 * error && outliers_left > 0;
                outliers_left -= usize::from(is_outlier);
                gap <= error || is_outlier
            })
        });
        if let Some(limit) = enough {
            for vertex in vertices.iter_mut().filter(|vertex| needs_more(vertex, limit)) {
                *vertex = truncated(vertex, limit);
            }
        }
    }

    /// Binds each vertex as near the root as `error` allows, which leaves fingers and the like unused.
    pub fn reduce_bones(
        &self,
        vertices: &mut [FullVertex],
        parent_joints: &[Option<usize>],
        error: f32,
    ) {
        for vertex in vertices.iter_mut().filter(|vertex| !vertex.has_morphs()) {
            let (original, position) = (*vertex, self.position(vertex));
            for _ in 0..8 {
                let mut higher = *vertex;
                let raised =
                    |(joint, weight): (usize, f32)| (parent_joints[joint].unwrap_or(joint), weight);
                higher.set_influences(vertex.influences().map(raised));
                self.set_position(&mut higher, position);
                if higher.base.joints == vertex.base.joints
                    || self.max_separation(&original, &higher) > error
                {
                    break;
                }
                *vertex = higher;
            }
        }
    }
}

/// Returns, for each joint, a joint on the nearest ancestor bone that has one.
pub(super) fn parent_joints(model: &ModelData, joints: &[Joint]) -> Vec<Option<usize>> {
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

/// Returns the longest side of the bounding box of some points.
pub(super) fn longest_side(points: impl Iterator<Item = Vec3>) -> f32 {
    let (min, max) = bounding_box(points);
    (max - min).max_element().max(0.0)
}

pub(super) fn bounding_box(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), at| (min.min(at), max.max(at)))
}
