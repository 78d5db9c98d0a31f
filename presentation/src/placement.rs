//! Where something is, which way it faces and how big it is.

use glam::{Affine3A, Quat, Vec3};
use throng_geometry::Trs;

/// A translation, a rotation and a scale, applied in reverse order.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "Transform", alias = "TRS")]
pub struct Placement {
    /// The position, in metres.
    pub translation: Vec3,
    /// The orientation, as a unit quaternion.
    pub rotation: Quat,
    /// The factor on the size along each axis.
    pub scale: Vec3,
}

impl Placement {
    /// The placement that changes nothing.
    pub const IDENTITY: Self =
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// A placement that only moves.
    pub const fn at(x: f32, y: f32, z: f32) -> Self {
        Self { translation: Vec3::new(x, y, z), ..Self::IDENTITY }
    }

    /// The same placement with another rotation.
    #[must_use]
    pub const fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// The same placement with one scale on every axis.
    #[must_use]
    pub const fn with_scale(self, scale: f32) -> Self {
        Self { scale: Vec3::splat(scale), ..self }
    }

    /// Where `child`, given relative to this placement, ends up. This is the product of their
    /// matrices, less the shear that an uneven scale can give a turned child.
    #[inline]
    #[must_use]
    #[doc(alias = "mul_transform", alias = "compose")]
    pub fn then(&self, child: &Self) -> Self {
        Self::from_trs(self.to_trs().then(&child.to_trs()))
    }

    /// This placement as seen from `parent`: the reverse of [`then`](Self::then).
    #[must_use]
    pub fn relative_to(&self, parent: &Self) -> Self {
        Self::from_trs(self.to_trs().relative_to(&parent.to_trs()))
    }

    #[doc(hidden)]
    #[inline]
    pub fn to_trs(self) -> Trs {
        Trs { translation: self.translation, rotation: self.rotation, scale: self.scale }
    }

    #[doc(hidden)]
    #[inline]
    pub fn from_trs(Trs { translation, rotation, scale }: Trs) -> Self {
        Self { translation, rotation, scale }
    }

    /// Where a point given relative to this placement ends up.
    #[inline]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.to_trs().transform_point(point)
    }

    /// Which way a direction given relative to this placement points, as a unit vector. It is
    /// mirrored and stretched as well as turned. One that is scaled to nothing is only turned.
    #[inline]
    pub fn transform_direction(&self, direction: Vec3) -> Vec3 {
        let scaled = (self.scale * direction).try_normalize();
        self.rotation * scaled.unwrap_or_else(|| direction.normalize_or_zero())
    }

    /// The placement as a matrix.
    #[inline]
    pub fn to_affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Whether it holds no NaN or infinity.
    #[inline]
    pub fn is_finite(&self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }
}

impl Default for Placement {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Vec3> for Placement {
    fn from(translation: Vec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }
}
