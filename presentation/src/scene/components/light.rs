//! Point and spot lights.

use std::f32::consts::PI;

use glam::Vec3;

use crate::color::Color;
use crate::noise::value_noise;
use crate::scene::Scene;

/// A node component that lights what is around it. It casts no shadow.
///
/// *Intensity* is how bright the light makes a white matt surface that faces it from one metre, in
/// the measure of [`Environment::sun`](crate::Environment::sun): 1 is full white. It falls with the
/// square of the distance, and eases to nothing at the *range*. A torch is about 3, with a range of
/// 8 m. A hidden node gives no light, and a fading one gives less.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "PointLight", alias = "SpotLight")]
pub struct Light {
    color: Color,
    intensity: f32,
    range: f32,
    /// This means what [`WorldLight::cone`] does.
    cone: [f32; 2],
    offset: Vec3,
    flicker: f32,
}

impl Light {
    /// Shines every way, as far as `range` metres.
    pub fn point(color: Color, intensity: f32, range: f32) -> Self {
        Self { color, intensity, range, cone: [0.0, 1.0], offset: Vec3::ZERO, flicker: 0.0 }
    }

    /// Shines along the node's -Z: fully within `inner` radians of it, and not at all past `outer`.
    pub fn spot(color: Color, intensity: f32, range: f32, inner: f32, outer: f32) -> Self {
        let steepness = 1.0 / (inner.cos() - outer.cos()).max(0.001);
        Self { cone: [steepness, -outer.cos() * steepness], ..Self::point(color, intensity, range) }
    }

    /// The intensity of a `KHR_lights_punctual` point or spot light of so many candela.
    ///
    /// It takes one watt as 683 lumens, so a light from Blender is as bright here as it was there.
    pub fn intensity_from_candela(candela: f32) -> f32 {
        candela / (683.0 * PI)
    }

    /// The range past which a light of this intensity adds under 1% of white. Use it for a glTF
    /// light that gives none.
    pub fn natural_range(intensity: f32) -> f32 {
        10.0 * intensity.max(0.0).sqrt()
    }

    /// Moves the light from its node's origin, along the node's axes.
    #[must_use]
    pub fn offset(self, offset: Vec3) -> Self {
        Self { offset, ..self }
    }

    /// Makes a point light a glowing ball of this radius, so that it does not burn out what is next
    /// to it. It then falls with the sum of the squares of the distance and the radius. The default
    /// is 0, and a spot light has no radius.
    #[must_use]
    #[doc(alias("source size", "soft"))]
    pub fn radius(mut self, metres: f32) -> Self {
        if self.cone[0] == 0.0 {
            self.cone[1] = 1.0 + if metres > 0.0 { metres.min(1e6).powi(2) } else { 0.0 };
        }
        self
    }

    /// Dims it at random like a flame, by up to this share of its intensity, from 0 to 1.
    #[must_use]
    pub fn flicker(self, share: f32) -> Self {
        Self { flicker: share.clamp(0.0, 1.0), ..self }
    }

    /// The colour of the light.
    pub fn color(&self) -> Color {
        self.color
    }

    /// Changes its colour.
    pub fn set_color(&mut self, color: Color) {
        self.color = color;
    }

    /// Its intensity, before flicker and fading.
    pub fn intensity(&self) -> f32 {
        self.intensity
    }

    /// Changes its intensity. At 0 it costs nothing to draw.
    pub fn set_intensity(&mut self, intensity: f32) {
        self.intensity = intensity;
    }

    /// How far it reaches, in metres.
    pub fn range(&self) -> f32 {
        self.range
    }

    /// Changes how far it reaches. A light costs in step with the pixels within its range.
    pub fn set_range(&mut self, metres: f32) {
        self.range = metres;
    }
}

/// A light as it shines at this instant, in the world.
///
/// At distance `d` it gives `color / d^2 * saturate(1 - (d / range)^4)`, times the cone's factor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WorldLight {
    pub position: Vec3,
    /// The range is in metres, and above 0.
    pub range: f32,
    /// This is the linear colour times the intensity, the flicker and the node's opacity.
    pub color: Vec3,
    /// A spot light shines along this unit vector.
    pub direction: Vec3,
    /// The factor is `saturate(cosine * cone[0] + cone[1])^2`, which is 1 for a point light. Its
    /// `cone[0]` is 0, and its `cone[1]` is 1 plus the square of its radius, which is added to `d^2`.
    pub cone: [f32; 2],
}

impl Scene {
    /// Lists every light that gives any light now.
    pub(crate) fn world_lights(&self) -> impl Iterator<Item = WorldLight> + '_ {
        let (rows, lights) = self.store::<Light>();
        let time = self.time();
        rows.iter().zip(lights).filter_map(move |(&row, light)| {
            let style = self.instances.style(row);
            let mut intensity = light.intensity * f32::from(style.opacity()) / 255.0;
            if !(style.is_visible() && intensity > 0.0 && light.range > 0.0) {
                return None;
            }
            if light.flicker > 0.0 {
                let dip = 0.6 * value_noise(row, time * 7.0) + 0.4 * value_noise(!row, time * 17.0);
                intensity *= 1.0 - light.flicker * dip;
            }
            let placement = self.instances.placement(row);
            let light = WorldLight {
                position: placement.transform_point(light.offset),
                range: light.range.min(1e6),
                color: light.color.to_linear().truncate() * intensity,
                direction: placement.transform_direction(Vec3::NEG_Z),
                cone: light.cone,
            };
            (light.position.is_finite() && light.color.is_finite()).then_some(light)
        })
    }
}
