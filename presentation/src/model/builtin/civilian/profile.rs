//! Describes a trunk or a head as a stack of superellipses, so that collars, hair and features can
//! be laid on its surface.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec3};

use crate::model::builtin::loft::interpolate;

/// One level of a profile: its height, half width, half depth and the Z of its centre.
pub(super) type Level = [f32; 4];

pub(super) struct Profile {
    /// The heights rise.
    pub levels: Vec<Level>,
    /// The exponent of the cross-section: 2 gives an ellipse, and more gives a squarer shape.
    pub exponent: f32,
}

/// Returns the angle of a corner of a closed section, from the front towards the left. A flat side
/// is in front, and the last corner is the first again.
pub(super) fn corner_angle(corner: usize, sides: usize) -> f32 {
    TAU * ((corner % sides) as f32 + 0.5) / sides as f32
}

impl Profile {
    pub fn level(&self, height: f32) -> Level {
        let [_, half_width, half_depth, z] = interpolate(&self.levels, height);
        [height, half_width, half_depth, z]
    }

    /// Returns the point of a level that lies at an angle from the front towards the left.
    pub fn around(&self, [height, half_width, half_depth, z]: Level, angle: f32) -> Vec3 {
        let direction = Vec2::from(angle.sin_cos());
        let norm = direction.abs().powf(self.exponent).element_sum().powf(self.exponent.recip());
        let unit = direction / norm;
        vec3(unit.x * half_width, height, z + unit.y * half_depth)
    }

    /// Returns the point that is `lift` in front of the surface, where it is seen at `x` and `height`.
    pub fn front(&self, x: f32, height: f32, lift: f32) -> Vec3 {
        let [_, half_width, half_depth, z] = self.level(height);
        let left = (1.0 - (x / half_width).abs().powf(self.exponent)).max(0.0);
        vec3(x, height, z + half_depth * left.powf(self.exponent.recip()) + lift)
    }

    /// Lists both heights, and the height of every level between them.
    pub fn heights(&self, low: f32, high: f32) -> Vec<f32> {
        let between = self.levels.iter().map(|level| level[0]);
        let between = between.filter(|height| (low + 0.004..high - 0.004).contains(height));
        [low].into_iter().chain(between).chain([high]).collect()
    }
}
