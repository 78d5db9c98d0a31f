//! One translation, rotation and scale, and how a child composes with it.

use glam::{Mat3, Quat, Vec3};

/// A scale, then a rotation, then a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trs {
    /// The position.
    pub translation: Vec3,
    /// The orientation, as a unit quaternion.
    pub rotation: Quat,
    /// The factor along each axis. A negative one mirrors.
    pub scale: Vec3,
}

impl Trs {
    /// Returns where a point that is given relative to this ends up.
    #[inline]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.translation + self.rotation * (self.scale * point)
    }

    /// Returns where `child`, given relative to this, ends up.
    #[inline]
    #[must_use]
    pub fn then(&self, child: &Self) -> Self {
        if !self.is_uniform() {
            return self.then_non_uniform(*child);
        }
        Self {
            translation: self.transform_point(child.translation),
            rotation: self.rotation * child.rotation,
            scale: self.scale * child.scale,
        }
    }

    #[cold]
    fn then_non_uniform(self, child: Self) -> Self {
        Self {
            translation: self.transform_point(child.translation),
            rotation: self.rotation * mirror(child.rotation, self.scale),
            scale: self.stretch_of(child.rotation) * child.scale,
        }
    }

    /// Reverses [`then`](Self::then). An axis that the parent scales to zero is left unscaled.
    #[inline]
    #[must_use]
    pub fn relative_to(&self, parent: &Self) -> Self {
        let inverse_rotation = parent.rotation.conjugate();
        let (mut rotation, mut stretch) = (inverse_rotation * self.rotation, parent.scale);
        if !parent.is_uniform() {
            rotation = mirror(rotation, parent.scale);
            stretch = parent.stretch_of(rotation);
        }
        let offset = inverse_rotation * (self.translation - parent.translation);
        Self {
            translation: offset * reciprocal(parent.scale),
            rotation,
            scale: self.scale * reciprocal(stretch),
        }
    }

    /// Whether the axes are scaled by different amounts, which can shear a turned child.
    #[inline]
    pub fn can_shear(&self) -> bool {
        self.scale.abs() != Vec3::splat(self.scale.x.abs())
    }

    pub(crate) fn axes(&self) -> Mat3 {
        Mat3::from_quat(self.rotation) * Mat3::from_diagonal(self.scale)
    }

    #[inline]
    fn is_uniform(&self) -> bool {
        (self.scale.x == self.scale.y) & (self.scale.x == self.scale.z)
    }

    /// Returns the signed factor by which this scales each axis of a child that has this rotation.
    fn stretch_of(&self, rotation: Quat) -> Vec3 {
        if !self.can_shear() || rotation.xyz() == Vec3::ZERO {
            return self.scale;
        }
        signs(self.scale) * axis_lengths(Mat3::from_diagonal(self.scale), rotation)
    }
}

/// Returns -1 for each axis that a scale mirrors, and 1 for the others.
#[inline]
pub fn signs(scale: Vec3) -> Vec3 {
    Vec3::select(scale.cmplt(Vec3::ZERO), Vec3::NEG_ONE, Vec3::ONE)
}

/// Returns a rotation as it looks in the mirrors of a scale. Doing so twice gives it back.
#[inline]
pub(crate) fn mirror(rotation: Quat, scale: Vec3) -> Quat {
    // The axis of a rotation is a pseudovector, so it turns round once more for each mirror.
    let signs = signs(scale);
    Quat::from_vec4((rotation.xyz() * signs * signs.element_product()).extend(rotation.w))
}

/// Returns how long a matrix makes each axis of a child that has this rotation.
pub(crate) fn axis_lengths(matrix: Mat3, rotation: Quat) -> Vec3 {
    let axes = (matrix * Mat3::from_quat(rotation)).as_dmat3();
    Vec3::from([axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis.length() as f32))
}

/// Returns the reciprocal of each factor, or 1 for a factor of zero.
#[inline]
pub(crate) fn reciprocal(scale: Vec3) -> Vec3 {
    Vec3::select(scale.cmpeq(Vec3::ZERO), Vec3::ONE, scale.recip())
}
