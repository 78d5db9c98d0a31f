//! Defines the settings that trade the picture's quality against time.

/// A cascade is at least this many texels wide.
const MIN_SHADOW_RESOLUTION: u32 = 256;
/// Two cascades side by side then fill the largest texture that every GPU has.
const MAX_SHADOW_RESOLUTION: u32 = 4096;
const MAX_EXPOSURE_STOPS: f32 = 32.0;

/// A curve that maps light of any brightness to what a screen can show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias("tonemapping", "HDR"))]
pub enum ToneMapping {
    /// Khronos PBR Neutral leaves ordinary colours as they are, and takes brighter ones towards
    /// white with no change of hue.
    #[default]
    Neutral,
    /// AgX has the look of film, with paler colours and a longer way to white.
    Agx,
}

/// How well the renderer draws. Any of it can change between frames.
///
/// The default is the plainest and fastest picture, and [`high_quality`](Self::high_quality) turns
/// everything on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("quality", "graphics options"))]
pub struct Settings {
    /// A coarser LOD or a shared pose may be off by about this many pixels. The default is 1, and 0
    /// draws everything at full detail.
    #[doc(alias("LOD bias", "screen-space error"))]
    pub detail: f32,
    /// The sun casts shadows if this is true. The default is off.
    #[doc(alias("cascaded shadow maps", "CSM"))]
    pub shadows: bool,
    /// Each pixel takes this many samples: 1, the default, or 4. Any number above 1 gives 4, the
    /// one count that every GPU has.
    #[doc(alias("MSAA", "antialiasing"))]
    pub samples: u32,
    /// This curve keeps light that is brighter than white from being clipped. The default is none.
    /// Unlit surfaces, a flat background, bars, labels, rings, lines and the HUD are not mapped.
    #[doc(alias("HDR", "high dynamic range"))]
    pub tone_mapping: Option<ToneMapping>,
    /// The scene's light is doubled this many times, from -32 to 32. The default is 0.
    #[doc(alias("stops", "EV", "brightness"))]
    pub exposure: f32,
    /// Light that is brighter than white glows this strongly. The default is 0, which is off, and 1
    /// is the usual strength.
    #[doc(alias("glow", "glare"))]
    pub bloom: f32,
    /// Creases, and places where things touch, are darkened this strongly. The default is 0, which
    /// is off, and 1 is the usual strength.
    #[doc(alias("SSAO", "contact shadows"))]
    pub ambient_occlusion: f32,
    /// Surfaces darken each other up to this many metres apart. The default is 1, which suits
    /// people.
    pub occlusion_radius: f32,
    /// Glossy surfaces reflect the sky if this is true, or a studio's lamps where the background is
    /// one flat colour. The default is off. An [`EnvironmentMap`](crate::EnvironmentMap) is
    /// reflected either way.
    #[doc(alias("IBL", "specular"))]
    pub reflections: bool,
    /// Shadows have smooth edges if this is true, even under a low sun. The default is off.
    #[doc(alias = "PCF")]
    pub soft_shadows: bool,
    /// Shadows fade out at this many metres from the eye, and are sharper the nearer that is. The
    /// default is infinite. An orthographic view ignores it, as its shadows are fitted to the view.
    pub shadow_distance: f32,
    /// Each of the four shadow cascades is this many texels wide, from 256 to 4,096. The default is
    /// 2,048.
    #[doc(alias = "shadow map size")]
    pub shadow_resolution: u32,
    /// Faded figures are blended if this is true, in place of being dithered, and shadows are soft.
    /// The default is off.
    #[doc(alias("transparency", "dither", "alpha blending"))]
    pub smooth_fades: bool,
    /// A figure near a change of LOD is drawn at both if this is true, and passes from one to the
    /// other over about a quarter of its distance. The default is off.
    #[doc(alias("cross-fade", "LOD popping", "LOD transition"))]
    pub lod_fade: bool,
    /// The outlines of figures are this many pixels wide, up to 16. The default is 2.
    pub outline_width: f32,
}

impl Settings {
    /// Returns the best picture: soft shadows, four samples, tone mapping, bloom, ambient
    /// occlusion, reflections, smooth fades and cross-faded LODs.
    #[doc(alias("HDR", "cinematic", "post-processing"))]
    pub fn high_quality() -> Self {
        Self {
            shadows: true,
            samples: 4,
            tone_mapping: Some(ToneMapping::Neutral),
            bloom: 1.0,
            ambient_occlusion: 1.0,
            reflections: true,
            soft_shadows: true,
            smooth_fades: true,
            lod_fade: true,
            ..Self::default()
        }
    }

    /// Returns the same settings with another [`detail`](Self::detail).
    #[must_use]
    pub fn with_detail(self, pixels: f32) -> Self {
        Self { detail: pixels, ..self }
    }

    /// Returns the same settings with shadows on or off.
    #[must_use]
    pub fn with_shadows(self, shadows: bool) -> Self {
        Self { shadows, ..self }
    }

    /// Returns the same settings with another number of [`samples`](Self::samples).
    #[must_use]
    pub fn with_samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Returns the same settings with another [`tone_mapping`](Self::tone_mapping), or with `None`.
    #[must_use]
    pub fn with_tone_mapping(self, curve: impl Into<Option<ToneMapping>>) -> Self {
        Self { tone_mapping: curve.into(), ..self }
    }

    /// Returns the same settings with another [`exposure`](Self::exposure).
    #[must_use]
    pub fn with_exposure(self, stops: f32) -> Self {
        Self { exposure: stops, ..self }
    }

    /// Returns the same settings with another strength of [`bloom`](Self::bloom).
    #[must_use]
    pub fn with_bloom(self, strength: f32) -> Self {
        Self { bloom: strength, ..self }
    }

    /// Returns the same settings with another strength of [`ambient_occlusion`](Self::ambient_occlusion).
    #[must_use]
    pub fn with_ambient_occlusion(self, strength: f32) -> Self {
        Self { ambient_occlusion: strength, ..self }
    }

    /// Returns the same settings with another [`occlusion_radius`](Self::occlusion_radius).
    #[must_use]
    pub fn with_occlusion_radius(self, metres: f32) -> Self {
        Self { occlusion_radius: metres, ..self }
    }

    /// Returns the same settings with [`reflections`](Self::reflections) on or off.
    #[must_use]
    pub fn with_reflections(self, is_on: bool) -> Self {
        Self { reflections: is_on, ..self }
    }

    /// Returns the same settings with [`soft_shadows`](Self::soft_shadows) on or off.
    #[must_use]
    pub fn with_soft_shadows(self, is_on: bool) -> Self {
        Self { soft_shadows: is_on, ..self }
    }

    /// Returns the same settings with another [`shadow_distance`](Self::shadow_distance).
    #[must_use]
    pub fn with_shadow_distance(self, metres: f32) -> Self {
        Self { shadow_distance: metres, ..self }
    }

    /// Returns the same settings with another [`shadow_resolution`](Self::shadow_resolution).
    #[must_use]
    pub fn with_shadow_resolution(self, texels: u32) -> Self {
        Self { shadow_resolution: texels, ..self }
    }

    /// Returns the same settings with [`smooth_fades`](Self::smooth_fades) on or off.
    #[must_use]
    pub fn with_smooth_fades(self, is_on: bool) -> Self {
        Self { smooth_fades: is_on, ..self }
    }

    /// Returns the same settings with [`lod_fade`](Self::lod_fade) on or off.
    #[must_use]
    pub fn with_lod_fade(self, is_on: bool) -> Self {
        Self { lod_fade: is_on, ..self }
    }

    /// Returns the same settings with another [`outline_width`](Self::outline_width).
    #[must_use]
    pub fn with_outline_width(self, pixels: f32) -> Self {
        Self { outline_width: pixels, ..self }
    }

    /// Returns whether the scene is drawn in high dynamic range, and then post-processed.
    pub(super) fn is_hdr(&self) -> bool {
        self.tone_mapping.is_some()
            || self.exposure_factor() != 1.0
            || self.bloom > 0.0
            || self.has_occlusion()
    }

    pub(super) fn has_occlusion(&self) -> bool {
        self.ambient_occlusion > 0.0 && self.occlusion_radius > 0.0
    }

    /// Only the soft filter hides the pattern in a faded figure's shadow.
    pub(super) fn has_soft_shadows(&self) -> bool {
        self.shadows && (self.soft_shadows || self.smooth_fades)
    }

    /// NaN counts as 0 stops.
    pub(super) fn exposure_factor(&self) -> f32 {
        let stops = self.exposure.clamp(-MAX_EXPOSURE_STOPS, MAX_EXPOSURE_STOPS);
        if stops.is_nan() { 1.0 } else { stops.exp2() }
    }

    /// Returns a multiple of 4, so that the pattern of a fade's shadow fits a cascade.
    pub(super) fn cascade_texels(&self) -> u32 {
        self.shadow_resolution.clamp(MIN_SHADOW_RESOLUTION, MAX_SHADOW_RESOLUTION) & !3
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            detail: 1.0,
            shadows: false,
            samples: 1,
            tone_mapping: None,
            exposure: 0.0,
            bloom: 0.0,
            ambient_occlusion: 0.0,
            occlusion_radius: 1.0,
            reflections: false,
            soft_shadows: false,
            shadow_distance: f32::INFINITY,
            shadow_resolution: 2048,
            smooth_fades: false,
            lod_fade: false,
            outline_width: 2.0,
        }
    }
}

/// Clamps, and takes NaN as the least.
pub(super) fn within(value: f32, least: f32, most: f32) -> f32 {
    value.max(least).min(most)
}
