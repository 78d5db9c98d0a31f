//! A sphere that holds an outfit in every pose that its clips, and any blend of them, can give.

use glam::{Affine3A, Vec3};

use super::merge::largest_scale;
use super::rig::Rig;
use super::skin::box_around;
use super::vertex::{Corner, Shift};
use crate::model::data::{Joint, ModelData};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
}

impl Sphere {
    pub(super) fn around(points: impl Iterator<Item = Vec3> + Clone) -> Self {
        let (min, max) = box_around(points.clone());
        let centre = if min.x <= max.x { min.midpoint(max) } else { Vec3::ZERO };
        Self { centre, radius: points.map(|point| point.distance(centre)).fold(0.0, f32::max) }
    }

    pub(super) fn moved(self, by: &Affine3A) -> Self {
        Self { centre: by.transform_point3(self.centre), radius: self.radius * stretch(by) }
    }

    fn joined(self, other: Self) -> Self {
        let gap = self.centre.distance(other.centre);
        if gap + other.radius <= self.radius {
            return self;
        }
        if gap + self.radius <= other.radius {
            return other;
        }
        let radius = 0.5 * (gap + self.radius + other.radius);
        Self { centre: self.centre.lerp(other.centre, (radius - self.radius) / gap), radius }
    }
}

/// At least the most that a matrix lengthens anything, shear included.
fn stretch(matrix: &Affine3A) -> f32 {
    let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
    (largest_scale(matrix).powi(2) + x.dot(y).abs() + y.dot(z).abs() + z.dot(x).abs()).sqrt()
}

/// A skinned vertex lies between the places where each of its joints would put it, so it is
/// enough to bound each joint's vertices and carry those spheres up the skeleton.
pub(super) fn reach<'a>(
    model: &ModelData,
    rig: &Rig,
    joints: &[Joint],
    shifts: &[Shift],
    corners: impl Iterator<Item = &'a Corner> + Clone,
) -> Sphere {
    let mut boxes = vec![(Vec3::INFINITY, Vec3::NEG_INFINITY); joints.len()];
    for corner in corners.clone() {
        for (joint, _) in corner.pulls() {
            let (min, max) = boxes[joint];
            boxes[joint] = (min.min(corner.position()), max.max(corner.position()));
        }
    }
    let mut radii: Vec<Option<f32>> = vec![None; joints.len()];
    for corner in corners {
        let travel = |shift: &Shift| {
            Vec3::from(shift.position).length() * rig.morph_limits[shift.morph as usize]
        };
        let morphed: f32 = corner.shifts(shifts).iter().map(travel).sum();
        for (joint, _) in corner.pulls() {
            let far = corner.position().distance(boxes[joint].0.midpoint(boxes[joint].1)) + morphed;
            radii[joint] = Some(radii[joint].unwrap_or(0.0).max(far));
        }
    }

    let join = |held: &mut Option<Sphere>, sphere: Sphere| {
        *held = Some(held.map_or(sphere, |held| held.joined(sphere)));
    };
    let mut spheres = vec![None; model.bones.len()];
    for ((joint, (min, max)), radius) in joints.iter().zip(boxes).zip(radii) {
        if let Some(radius) = radius {
            let own = Sphere { centre: min.midpoint(max), radius };
            join(&mut spheres[joint.bone as usize], own.moved(&joint.inverse_bind));
        }
    }
    let mut whole = None;
    for (index, bone) in model.bones.iter().enumerate().rev() {
        let (Some(own), travel) = (spheres[index], rig.travels[index]) else { continue };
        let mut sphere = Sphere {
            centre: travel.min.midpoint(travel.max),
            radius: 0.5 * travel.min.distance(travel.max) + travel.largest_scale * own.radius,
        };
        if travel.is_stiff {
            sphere.centre += bone.rest.rotation * (bone.rest.scale * own.centre);
        } else {
            sphere.radius += travel.largest_scale * own.centre.length();
        }
        join(bone.parent.map_or(&mut whole, |parent| &mut spheres[parent as usize]), sphere);
    }
    let whole = whole.unwrap_or_default();
    Sphere { radius: 1.002 * whole.radius, ..whole }
}
