//! The axes that trajectories and their geometry share. Longitude and latitude become metres by an
//! equirectangular projection, with the WGS 84 ellipsoid's radii at the middle of the data.

use glam::{DVec2, Vec2};

pub(crate) const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
pub(crate) const FLATTENING: f64 = 1.0 / 298.257_223_563;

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
        let (sine, cosine) = least.midpoint(greatest).y.to_radians().sin_cos();
        let eccentricity_squared = FLATTENING * (2.0 - FLATTENING);
        let w_squared = 1.0 - eccentricity_squared * sine * sine;
        let prime_vertical = EQUATORIAL_RADIUS / w_squared.sqrt();
        let meridional = prime_vertical * (1.0 - eccentricity_squared) / w_squared;
        let scale = DVec2::new(prime_vertical * cosine, meridional) * 1f64.to_radians();
        Self { origin: ((greatest - least) * scale / 2.0).round(), scale, corner: Some(least) }
    }

    pub(crate) fn place(&self, point: DVec2) -> Vec2 {
        ((point - self.corner.unwrap_or_default()) * self.scale - self.origin).as_vec2()
    }
}
