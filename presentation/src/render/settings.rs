//! Defines the settings that trade the picture's quality against time.

/// How well the renderer draws. Any of it can change between frames.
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
}

impl Settings {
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
}

impl Default for Settings {
    fn default() -> Self {
        Self { detail: 1.0, shadows: false, samples: 1 }
    }
}
