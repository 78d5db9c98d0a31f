//! Measures how far a colour is from being a shade of another, for chroma keying.
//!
//! The space is Oklab (Ottosson, 2020) with chroma divided by lightness. Darkening a colour then
//! moves it along one axis only, and that axis counts for little.

use glam::{Mat3, Vec3};

/// A colour is wholly in a key's range up to this distance, and is out of it past `OUTER`.
const INNER: f32 = 0.075;
const OUTER: f32 = 0.095;
const LIGHTNESS_WEIGHT: f32 = 0.38;
/// This is added to the lightness that divides chroma, since the hue of near black is noise.
const LIGHTNESS_FLOOR: f32 = 0.05;

const CONES_FROM_LINEAR: Mat3 = Mat3::from_cols(
    Vec3::new(0.412_221_5, 0.211_903_5, 0.088_302_5),
    Vec3::new(0.536_332_5, 0.680_699_5, 0.281_718_8),
    Vec3::new(0.051_446, 0.107_397, 0.629_978_7),
);
const OKLAB_FROM_CONES: Mat3 = Mat3::from_cols(
    Vec3::new(0.210_454_3, 1.977_998_5, 0.025_904),
    Vec3::new(0.793_617_8, -2.428_592_2, 0.782_771_8),
    Vec3::new(-0.004_072, 0.450_593_7, -0.808_675_8),
);

/// A colour in the space where shades of one colour lie close together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ColorKey(Vec3);

impl ColorKey {
    pub fn of(linear: Vec3) -> Self {
        let [lightness, a, b] =
            (OKLAB_FROM_CONES * (CONES_FROM_LINEAR * linear).map(f32::cbrt)).to_array();
        let per_lightness = (lightness.abs() + LIGHTNESS_FLOOR).recip();
        Self(Vec3::new(LIGHTNESS_WEIGHT * lightness, a * per_lightness, b * per_lightness))
    }

    pub fn is_finite(self) -> bool {
        self.0.is_finite()
    }

    /// Returns how far `other` counts as a shade of this colour, from 0 to 1.
    pub fn matches(self, other: Self, tolerance: f32) -> f32 {
        // A strong colour's gradient drifts further in hue and saturation than a grey's does.
        let chroma = self.0.y.hypot(self.0.z);
        let range = tolerance * (0.7 + 2.4 * chroma);
        let mut apart = other.0 - self.0;
        // Faint tints such as skin are near to grey, and must not be taken for it.
        apart *= Vec3::new(0.7 + 0.9 * chroma, 1.0, 1.0);
        ((OUTER - apart.length() / range) / (OUTER - INNER)).clamp(0.0, 1.0)
    }
}
