//! Colours, written in sRGB and lit in linear light.

use std::sync::LazyLock;

use glam::Vec4;

/// The linear value of each sRGB byte.
pub(crate) static SRGB_TO_LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));

/// A colour with opacity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    linear: [f32; 4],
}

impl Color {
    /// As a tint, it changes nothing.
    pub const WHITE: Self = Self::linear(1.0, 1.0, 1.0);
    /// The colour of no light at all.
    pub const BLACK: Self = Self::linear(0.0, 0.0, 0.0);
    /// Black with no opacity.
    pub const CLEAR: Self = Self::BLACK.with_alpha(0.0);

    /// Makes a colour from sRGB channels between 0 and 1, as a colour picker gives them.
    pub fn srgb(red: f32, green: f32, blue: f32) -> Self {
        Self::linear(srgb_to_linear(red), srgb_to_linear(green), srgb_to_linear(blue))
    }

    /// Makes a colour from sRGB written as `0xRRGGBB`.
    pub fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self::from_bytes([red, green, blue, 255])
    }

    /// Makes a colour from linear channels. Values above 1 make lights and emissive surfaces brighter.
    pub const fn linear(red: f32, green: f32, blue: f32) -> Self {
        Self { linear: [red, green, blue, 1.0] }
    }

    /// The same colour with an opacity between 0 and 1.
    #[must_use]
    pub const fn with_alpha(mut self, alpha: f32) -> Self {
        self.linear[3] = alpha;
        self
    }

    /// The colour `share` of the way to `other`, mixed in linear light.
    #[must_use]
    pub fn mix(self, other: Self, share: f32) -> Self {
        Self { linear: self.to_linear().lerp(other.to_linear(), share).into() }
    }

    /// Gives linear red, green and blue, then opacity.
    pub const fn to_linear(self) -> Vec4 {
        Vec4::from_array(self.linear)
    }

    /// Gives sRGB red, green and blue, then opacity.
    pub fn to_bytes(self) -> [u8; 4] {
        let [red, green, blue, alpha] = self.linear;
        [linear_to_srgb(red), linear_to_srgb(green), linear_to_srgb(blue), alpha].map(unit_byte)
    }

    /// Makes a colour from sRGB red, green and blue, then opacity.
    pub fn from_bytes(bytes: [u8; 4]) -> Self {
        let [red, green, blue, alpha] = bytes.map(|byte| f32::from(byte) / 255.0);
        Self::srgb(red, green, blue).with_alpha(alpha)
    }
}

/// Rounds 0..=1 to 0..=255, clamping what lies outside.
#[inline]
pub(crate) fn unit_byte(share: f32) -> u8 {
    (share * 255.0 + 0.5) as u8
}

/// Decodes a texel of sRGB and opacity, by table.
#[inline]
pub(crate) fn linear_from_bytes(bytes: [u8; 4]) -> Vec4 {
    Vec4::from_array(bytes.map(|byte| SRGB_TO_LINEAR[usize::from(byte)]))
        .with_w(f32::from(bytes[3]) / 255.0)
}

fn srgb_to_linear(channel: f32) -> f32 {
    if channel <= 0.04045 { channel / 12.92 } else { ((channel + 0.055) / 1.055).powf(2.4) }
}

fn linear_to_srgb(channel: f32) -> f32 {
    if channel <= 0.003_130_8 { channel * 12.92 } else { 1.055 * channel.powf(1.0 / 2.4) - 0.055 }
}
