//! Defines an entity's translation, rotation and scale (TRS), and how two of them compose.

use glam::{Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};
use throng_geometry::Trs;

use crate::component::Component;

/// A `Transform` is an entity's place in the world, or relative to its [`Parent`](crate::Parent) if
/// it has one.
///
/// Units are metres, Y is up, and a character faces +Z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[doc(alias = "TRS", alias = "LocalTransform")]
pub struct Transform {
    /// The position is in metres.
    pub translation: Vec3,
    /// The orientation must be of unit length.
    pub rotation: Quat,
    /// Each local axis is scaled by its factor before the rotation.
    pub scale: Vec3,
}

impl Component for Transform {}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// The identity stands at the origin and faces +Z, at its own size.
    pub const IDENTITY: Self = Self::from_translation(Vec3::ZERO);

    /// Returns a transform at these coordinates.
    #[inline]
    pub const fn at(x: f32, y: f32, z: f32) -> Self {
        Self::from_translation(Vec3::new(x, y, z))
    }

    /// Returns a transform at this position.
    #[inline]
    pub const fn from_translation(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// Returns the same transform with this rotation.
    #[inline]
    #[must_use]
    pub const fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Returns the same transform with this scale along every axis.
    #[inline]
    #[must_use]
    pub const fn with_scale(self, scale: f32) -> Self {
        Self { scale: Vec3::splat(scale), ..self }
    }

    /// Returns the same transform turned so that +Z points along `direction`, with no roll. A
    /// direction of no length leaves the rotation as it is.
    #[must_use]
    #[doc(alias = "look_to", alias = "looking_to")]
    pub fn facing(self, direction: Vec3) -> Self {
        let Some(forward) = direction.try_normalize() else { return self };
        let side = Vec3::Y.cross(forward).normalize_or(Vec3::X);
        self.with_rotation(Quat::from_mat3(&Mat3::from_cols(side, forward.cross(side), forward)))
    }

    /// Returns the direction in which the rotation turns +Z. A negative scale does not reverse it.
    #[inline]
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::Z
    }

    /// Returns a local point, in the space that this transform is given in.
    #[inline]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.to_trs().transform_point(point)
    }

    /// Composes two transforms: returns where `child`, given relative to this one, ends up. This
    /// is the product of their matrices, less the shear that an uneven scale can give a rotated child.
    ///
    /// ```
    /// use throng_sim::Transform;
    ///
    /// let horse = Transform::at(10.0, 0.0, 0.0).with_scale(2.0);
    /// let saddle = Transform::at(0.0, 1.5, 0.0);
    /// assert_eq!(horse.then(&saddle), Transform::at(10.0, 3.0, 0.0).with_scale(2.0));
    /// ```
    #[inline]
    #[must_use]
    #[doc(alias = "compose")]
    pub fn then(&self, child: &Self) -> Self {
        Self::from_trs(self.to_trs().then(&child.to_trs()))
    }

    /// Returns this transform as seen from `parent`, which reverses [`then`](Self::then). An axis
    /// that the parent scales to zero is left unscaled.
    ///
    /// ```
    /// use throng_sim::{Transform, glam::Vec3};
    ///
    /// let horse = Transform::at(10.0, 0.0, 0.0).facing(Vec3::X).with_scale(2.0);
    /// let rider = Transform::at(14.0, 3.0, 0.0);
    /// let local = rider.relative_to(&horse);
    /// assert!(local.translation.abs_diff_eq(Vec3::new(0.0, 1.5, 2.0), 1e-5));
    /// assert!(local.forward().abs_diff_eq(Vec3::NEG_X, 1e-5));
    /// assert_eq!(local.scale, Vec3::splat(0.5));
    /// assert!(horse.then(&local).translation.abs_diff_eq(rider.translation, 1e-5));
    /// ```
    #[must_use]
    #[doc(alias = "reparented_to", alias = "inverse")]
    pub fn relative_to(&self, parent: &Self) -> Self {
        Self::from_trs(self.to_trs().relative_to(&parent.to_trs()))
    }

    #[inline]
    pub(crate) fn to_trs(self) -> Trs {
        Trs { translation: self.translation, rotation: self.rotation, scale: self.scale }
    }

    #[inline]
    pub(crate) fn from_trs(Trs { translation, rotation, scale }: Trs) -> Self {
        Self { translation, rotation, scale }
    }

    /// Does the same as [`then`](Self::then), and takes the child by value.
    #[inline]
    #[must_use]
    pub fn mul_transform(&self, child: Transform) -> Self {
        self.then(&child)
    }
}
