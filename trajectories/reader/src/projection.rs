//! The axes that trajectories and their geometry share. Longitude and latitude become metres by an
//! equirectangular projection, on a sphere of the Earth's mean radius, as in the haversine formula.

use glam::{DVec2, Vec2};

const MEAN_RADIUS: f64 = 6_371_008.8;

/// Turns a file's coordinates into recentred metres.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axes {
    /// In metres on the file's axes.
    pub(crate) origin: DVec2,
    /// The metres in one of the file's units, along each axis.
    pub(crate) scale: DVec2,
    /// The longitude and latitude of the data's south-west corner, where its coordinates are degrees.
    pub(crate) corner: Option<DVec2>,
}

impl Axes {
    /// Axes for data that lies between two corners, in a unit of the given number of metres.
    pub(crate) fn planar(least: DVec2, greatest: DVec2, metres: f64) -> Self {
        Self {
            origin: (least.midpoint(greatest) * metres).round(),
            scale: DVec2::splat(metres),
            corner: None,
        }
    }

    /// Axes for data that lies between two corners in degrees.
    pub(crate) fn geographic(least: DVec2, greatest: DVec2) -> Self {
        let parallel = least.midpoint(greatest).y.to_radians().cos();
        let scale = DVec2::new(parallel, 1.0) * MEAN_RADIUS.to_radians();
        Self { origin: ((greatest - least) * scale / 2.0).round(), scale, corner: Some(least) }
    }

    #[inline]
    pub(crate) fn place(&self, point: DVec2) -> Vec2 {
        ((point - self.corner.unwrap_or_default()) * self.scale - self.origin).as_vec2()
    }
}
