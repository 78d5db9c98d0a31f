//! The product of a chain of ancestors. It keeps their shear, which still moves their descendants
//! although no TRS can show it.

use glam::{Mat3, Quat};

use crate::polar::nearest_rotation;
use crate::trs::{Trs, axis_lengths, mirror, reciprocal, signs};

/// The space in which the children of a chain's last member are placed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chain {
    /// The product with its shear left out. Its translation is exact.
    pub trs: Trs,
    /// The product's exact axes, if they may differ from those of `trs`.
    pub sheared: Option<Mat3>,
}

impl From<Trs> for Chain {
    #[inline]
    fn from(trs: Trs) -> Self {
        Self { trs, sheared: None }
    }
}

impl Chain {
    /// Returns this chain with another below it.
    #[inline]
    #[must_use]
    pub fn then(&self, below: &Self) -> Self {
        let is_exact = self.sheared.is_none() && below.sheared.is_none() && !self.trs.can_shear();
        Self {
            trs: self.place(&below.trs),
            sheared: (!is_exact).then(|| self.axes() * below.axes()),
        }
    }

    /// Returns where `child`, given relative to the chain's last member, ends up.
    #[inline]
    pub fn place(&self, child: &Trs) -> Trs {
        let Some(axes) = self.sheared else { return self.trs.then(child) };
        Trs {
            translation: self.trs.translation + axes * child.translation,
            rotation: self.rotation(axes) * mirror(child.rotation, self.trs.scale),
            scale: signs(self.trs.scale) * axis_lengths(axes, child.rotation) * child.scale,
        }
    }

    /// Reverses [`place`](Self::place): returns the child that ends up at `placed`.
    pub fn locate(&self, placed: &Trs) -> Trs {
        let Some(axes) = self.sheared.filter(|axes| axes.determinant().is_normal()) else {
            return placed.relative_to(&self.trs);
        };
        let rotation = mirror(self.rotation(axes).conjugate() * placed.rotation, self.trs.scale);
        Trs {
            translation: axes.inverse() * (placed.translation - self.trs.translation),
            rotation,
            scale: placed.scale * reciprocal(signs(self.trs.scale) * axis_lengths(axes, rotation)),
        }
    }

    fn axes(&self) -> Mat3 {
        self.sheared.unwrap_or_else(|| self.trs.axes())
    }

    fn rotation(&self, axes: Mat3) -> Quat {
        let unmirrored = axes * Mat3::from_diagonal(signs(self.trs.scale));
        nearest_rotation(unmirrored).unwrap_or(self.trs.rotation)
    }
}
