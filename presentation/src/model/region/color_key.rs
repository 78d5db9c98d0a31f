//! Measures how far a colour is from being a shade of another, for chroma keying.
//!
//! The space is Oklab (Ottosson, 2020) with chroma divided by lightness. Darkening a colour then
//! moves it along one axis only, and that axis counts for little.

use glam::{Mat3, Vec3, Vec3Swizzles};

/// A colour is wholly in a key's range up to this distance, and is out of it past `OUTER`.
const INNER: f32 = 0.075;
const OUTER: f32 = 0.095;
const LIGHTNESS_WEIGHT: f32 = 0.38;
/// A swatch is in or out as a whole. Its shades need no allowance, so its hue counts for this much more.
const SWATCH_HUE_WEIGHT: f32 = 2.0;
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
pub(crate) struct ColorKey {
    place: Vec3,
    /// It stands for a whole gradient of an atlas.
    is_swatch: bool,
}

impl ColorKey {
    pub fn of(linear: Vec3) -> Self {
        let [lightness, a, b] =
            (OKLAB_FROM_CONES * (CONES_FROM_LINEAR * linear).map(f32::cbrt)).to_array();
        let per_lightness = (lightness.abs() + LIGHTNESS_FLOOR).recip();
        let place = Vec3::new(LIGHTNESS_WEIGHT * lightness, a * per_lightness, b * per_lightness);
        Self { place, is_swatch: false }
    }

    pub fn with_swatch(self, is_swatch: bool) -> Self {
        Self { is_swatch, ..self }
    }

    pub fn is_finite(self) -> bool {
        self.place.is_finite()
    }

    /// Returns how far `other` counts as a shade of this colour, from 0 to 1.
    pub fn matches(self, other: Self, tolerance: f32) -> f32 {
        // A strong colour's gradient drifts further in hue and saturation than a grey's does.
        let chroma = self.place.y.hypot(self.place.z);
        let range = tolerance * (0.7 + 2.4 * chroma);
        let mut apart = other.place - self.place;
        // Faint tints such as skin are near to grey, and must not be taken for it.
        apart *= Vec3::new(0.7 + 0.9 * chroma, 1.0, 1.0);
        if other.is_swatch {
            let hue = self.place.yz().normalize_or_zero().perp_dot(apart.yz());
            let squared = apart.length_squared() + (SWATCH_HUE_WEIGHT.powi(2) - 1.0) * hue * hue;
            return f32::from(squared.sqrt() < range * INNER.midpoint(OUTER));
        }
        ((OUTER - apart.length() / range) / (OUTER - INNER)).clamp(0.0, 1.0)
    }
}
