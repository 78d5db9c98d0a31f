//! Where an entity is.

use glam::{Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::component::Component;

/// An entity's place in the world, or relative to its [`Parent`](crate::Parent) if it has one.
///
/// Units are metres, Y is up, and a character faces +Z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    /// The position.
    pub translation: Vec3,
    /// The orientation, of unit length.
    pub rotation: Quat,
    /// The size along each local axis, applied before the rotation.
    pub scale: Vec3,
}

impl Component for Transform {}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// At the origin, facing +Z, at its own size.
    pub const IDENTITY: Self = Self::from_translation(Vec3::ZERO);

    /// At these coordinates.
    #[inline]
    pub const fn at(x: f32, y: f32, z: f32) -> Self {
        Self::from_translation(Vec3::new(x, y, z))
    }

    /// At this position.
    #[inline]
    pub const fn from_translation(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// With this rotation.
    #[inline]
    #[must_use]
    pub const fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// With this scale along every axis.
    #[inline]
    #[must_use]
    pub const fn with_scale(self, scale: f32) -> Self {
        Self { scale: Vec3::splat(scale), ..self }
    }

    /// Turned so that +Z points along `direction`, with no roll. A direction of no length leaves
    /// the rotation as it is.
    #[must_use]
    pub fn facing(self, direction: Vec3) -> Self {
        let Some(forward) = direction.try_normalize() else { return self };
        let side = Vec3::Y.cross(forward).normalize_or(Vec3::X);
        self.with_rotation(Quat::from_mat3(&Mat3::from_cols(side, forward.cross(side), forward)))
    }

    /// The direction of the local +Z axis.
    #[inline]
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::Z
    }

    /// A local point, in the space that this transform is given in.
    #[inline]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.translation + self.rotation * (self.scale * point)
    }

    /// A child's local transform, in the space that this transform is given in. The shear that
    /// an uneven scale gives a rotated child is left out.
    #[inline]
    #[must_use]
    pub fn mul_transform(&self, child: Transform) -> Self {
        Self {
            translation: self.transform_point(child.translation),
            rotation: self.rotation * child.rotation,
            scale: self.scale * child.scale,
        }
    }
}
