//! The light and the background of a whole scene: the sun, the sky and fog.

pub(crate) mod map;
pub(crate) mod prefilter;

use glam::Vec3;

use crate::color::Color;

/// The light that falls on everything, and what is seen behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "Skybox", alias = "AmbientLight", alias = "DirectionalLight")]
pub struct Environment {
    /// The way that sunlight travels. Its length does not matter.
    pub sun_direction: Vec3,
    /// The colour that the sun alone gives a white matt surface that faces it.
    pub sun: Color,
    /// The light on surfaces that face up, in the same measure.
    pub sky_light: Color,
    /// The light on surfaces that face down.
    pub ground_light: Color,
    /// The background straight up. Its opacity goes into the picture.
    pub zenith: Color,
    /// The background at and below the horizon, and the colour of fog.
    pub horizon: Color,
    /// Haze that grows with distance. There is none by default.
    pub fog: Option<Fog>,
    /// How brightly the sun's disc and its halo show in the sky. The default is 0, which shows
    /// neither, and 1 is the usual brightness.
    pub sun_glow: f32,
}

/// Haze that takes things to the horizon's colour with distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// Metres from the eye at which it begins.
    pub start: f32,
    /// Metres from the eye at which it hides everything.
    pub end: f32,
}

impl Fog {
    /// Fog that thickens between two distances from the eye.
    pub fn between(start: f32, end: f32) -> Self {
        Self { start, end }
    }
}

impl Environment {
    /// A clear afternoon. This is the default.
    pub fn day() -> Self {
        Self {
            sun_direction: Vec3::new(-1.0, -2.0, -1.0),
            sun: Color::linear(0.92, 0.86, 0.74),
            sky_light: Color::linear(0.34, 0.38, 0.46),
            ground_light: Color::linear(0.18, 0.17, 0.14),
            zenith: Color::hex(0x4f86cf),
            horizon: Color::hex(0xc7d9e8),
            fog: None,
            sun_glow: 0.0,
        }
    }

    /// A low orange sun with its glow in the sky, and long blue shadows.
    pub fn dusk() -> Self {
        Self {
            sun_direction: Vec3::new(-1.0, -0.24, -0.6),
            sun: Color::linear(2.3, 1.3, 0.5),
            sky_light: Color::linear(0.27, 0.29, 0.44),
            ground_light: Color::linear(0.16, 0.12, 0.09),
            zenith: Color::hex(0x3a5a9c),
            horizon: Color::hex(0xe8b584),
            fog: None,
            sun_glow: 1.0,
        }
    }

    /// White light before a flat grey background, for judging a model's colours and materials.
    pub fn studio() -> Self {
        Self {
            sun_direction: Vec3::new(-0.64, -0.75, -0.6),
            sun: Color::linear(0.6, 0.6, 0.6),
            sky_light: Color::linear(0.7, 0.7, 0.7),
            ground_light: Color::linear(0.35, 0.35, 0.35),
            ..Self::day().with_background(Color::hex(0xb4b4b4))
        }
    }

    /// A clear night, lit by the moon.
    pub fn night() -> Self {
        Self {
            sun: Color::linear(0.045, 0.06, 0.11),
            sky_light: Color::linear(0.02, 0.028, 0.055),
            ground_light: Color::linear(0.008, 0.009, 0.014),
            zenith: Color::hex(0x04060f),
            horizon: Color::hex(0x141c30),
            ..Self::day()
        }
    }

    /// The same light before one flat background. [`Color::CLEAR`] makes it transparent.
    #[must_use]
    pub fn with_background(self, color: Color) -> Self {
        Self { zenith: color, horizon: color, sun_glow: 0.0, ..self }
    }

    /// The same light with fog.
    #[must_use]
    pub fn with_fog(self, fog: Fog) -> Self {
        Self { fog: Some(fog), ..self }
    }
}

impl Default for Environment {
    fn default() -> Self {
        Self::day()
    }
}
