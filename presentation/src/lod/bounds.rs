//! Computes a bounding sphere that holds a batch in every pose that its clips, and any blend of
//! them, can give.

use glam::{Affine3A, Vec3};

use super::merge::largest_scale;
use super::motion_range::MotionRange;
use super::skinning::bounding_box;
use super::vertex::{FullVertex, MorphDelta};
use crate::model::data::{Joint, ModelData};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
}

impl Sphere {
    pub(super) fn around(points: impl Iterator<Item = Vec3> + Clone) -> Self {
        let (min, max) = bounding_box(points.clone());
        let centre = if min.x <= max.x { min.midpoint(max) } else { Vec3::ZERO };
        Self { centre, radius: points.map(|point| point.distance(centre)).fold(0.0, f32::max) }
    }

    pub(super) fn transformed(self, matrix: &Affine3A) -> Self {
        Self {
            centre: matrix.transform_point3(self.centre),
            radius: self.radius * max_stretch(matrix),
        }
    }

    fn union(self, other: Self) -> Self {
        let distance = self.centre.distance(other.centre);
        if distance + other.radius <= self.radius {
            return self;
        }
        if distance + self.radius <= other.radius {
            return other;
        }
        let radius = 0.5 * (distance + self.radius + other.radius);
        Self { centre: self.centre.lerp(other.centre, (radius - self.radius) / distance), radius }
    }
}

/// Returns an upper bound on the factor by which a matrix lengthens any vector, shear included.
fn max_stretch(matrix: &Affine3A) -> f32 {
    let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
    (largest_scale(matrix).powi(2) + x.dot(y).abs() + y.dot(z).abs() + z.dot(x).abs()).sqrt()
}

/// Returns a sphere in model space that holds the vertices in every pose.
///
/// A skinned vertex lies between the places where each of its joints would put it, so it is enough
/// to bound each joint's vertices and carry those spheres up the skeleton.
pub(super) fn animated_bounds<'a>(
    model: &ModelData,
    motion_range: &MotionRange,
    joints: &[Joint],
    deltas: &[MorphDelta],
    vertices: impl Iterator<Item = &'a FullVertex> + Clone,
) -> Sphere {
    let mut boxes = vec![(Vec3::INFINITY, Vec3::NEG_INFINITY); joints.len()];
    for vertex in vertices.clone() {
        for (joint, _) in vertex.influences() {
            let (min, max) = boxes[joint];
            boxes[joint] = (min.min(vertex.position()), max.max(vertex.position()));
        }
    }
    let mut radii: Vec<Option<f32>> = vec![None; joints.len()];
    for vertex in vertices {
        let displacement = |delta: &MorphDelta| {
            Vec3::from(delta.position).length() * motion_range.morph_limits[delta.morph as usize]
        };
        let morphed: f32 = vertex.morph_deltas(deltas).iter().map(displacement).sum();
        for (joint, _) in vertex.influences() {
            let distance =
                vertex.position().distance(boxes[joint].0.midpoint(boxes[joint].1)) + morphed;
            radii[joint] = Some(radii[joint].unwrap_or(0.0).max(distance));
        }
    }

    let include = |total: &mut Option<Sphere>, sphere: Sphere| {
        *total = Some(total.map_or(sphere, |total| total.union(sphere)));
    };
    let mut spheres = vec![None; model.bones.len()];
    for ((joint, (min, max)), radius) in joints.iter().zip(boxes).zip(radii) {
        if let Some(radius) = radius {
            let own = Sphere { centre: min.midpoint(max), radius };
            include(&mut spheres[joint.bone as usize], own.transformed(&joint.inverse_bind));
        }
    }
    let mut model_sphere = None;
    for (index, bone) in model.bones.iter().enumerate().rev() {
        let (Some(own), range) = (spheres[index], motion_range.bone_ranges[index]) else {
            continue;
        };
        let mut sphere = Sphere {
            centre: range.min.midpoint(range.max),
            radius: 0.5 * range.min.distance(range.max) + range.largest_scale * own.radius,
        };
        if range.only_translates {
            sphere.centre += bone.rest.rotation * (bone.rest.scale * own.centre);
        } else {
            sphere.radius += range.largest_scale * own.centre.length();
        }
        include(
            bone.parent.map_or(&mut model_sphere, |parent| &mut spheres[parent as usize]),
            sphere,
        );
    }
    let model_sphere = model_sphere.unwrap_or_default();
    Sphere { radius: 1.002 * model_sphere.radius, ..model_sphere }
}
