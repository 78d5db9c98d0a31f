//! Converting between the simulation's [`Transform`] and the scene's [`Placement`].
//!
//! Neither of their crates knows the other, so the conversions are extension traits and not `From`.

use throng_presentation::Placement;
use throng_sim::Transform;

/// Turns a simulation's [`Transform`] into the scene's [`Placement`], with nothing lost.
///
/// ```
/// use throng::{Placement, ToPlacement, ToTransform, Transform};
///
/// let transform = Transform::at(1.0, 0.0, 2.0);
/// let placement = transform.to_placement();
/// assert_eq!(placement, Placement::at(1.0, 0.0, 2.0));
/// assert_eq!(placement.to_transform(), transform);
/// ```
///
/// This trait is sealed, so only Throng can implement it.
pub trait ToPlacement: sealed::Sealed {
    /// The placement with the same translation, rotation and scale.
    #[must_use]
    fn to_placement(&self) -> Placement;
}

/// Turns the scene's [`Placement`] into a simulation's [`Transform`]. It is the inverse of [`ToPlacement`].
///
/// This trait is sealed, so only Throng can implement it.
pub trait ToTransform: sealed::Sealed {
    /// The transform with the same translation, rotation and scale.
    #[must_use]
    fn to_transform(&self) -> Transform;
}

impl ToPlacement for Transform {
    #[inline]
    fn to_placement(&self) -> Placement {
        Placement { translation: self.translation, rotation: self.rotation, scale: self.scale }
    }
}

impl ToTransform for Placement {
    #[inline]
    fn to_transform(&self) -> Transform {
        Transform { translation: self.translation, rotation: self.rotation, scale: self.scale }
    }
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for throng_presentation::Placement {}
    impl Sealed for throng_sim::Transform {}
}
