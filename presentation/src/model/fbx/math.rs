//! Converts ufbx's vectors and matrices, which hold `f64`, to glam's.

use glam::{Affine3A, DVec2, DVec3, DVec4, Quat, Vec2, Vec3, Vec4};

use crate::placement::Placement;

/// FBX's V points up the image, and glTF's points down.
pub(super) fn uv(it: ufbx::Vec2) -> Vec2 {
    DVec2::new(it.x, 1.0 - it.y).as_vec2()
}

pub(super) fn vec3(it: ufbx::Vec3) -> Vec3 {
    DVec3::new(it.x, it.y, it.z).as_vec3()
}

pub(super) fn vec4(it: ufbx::Vec4) -> Vec4 {
    DVec4::new(it.x, it.y, it.z, it.w).as_vec4()
}

/// Returns a rotation's four numbers, whatever their length.
pub(super) fn quat(it: ufbx::Quat) -> Vec4 {
    DVec4::new(it.x, it.y, it.z, it.w).as_vec4()
}

pub(super) fn affine(it: &ufbx::Matrix) -> Affine3A {
    let ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = *it;
    let columns = [m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23];
    Affine3A::from_cols_array(&columns.map(|number| number as f32))
}

pub(super) fn placement(it: &ufbx::Transform) -> Placement {
    let rotation = Quat::from_vec4(quat(it.rotation));
    Placement { translation: vec3(it.translation), rotation, scale: vec3(it.scale) }
}
