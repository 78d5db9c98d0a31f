//! What trades the picture's quality against time.

/// How well the renderer draws. Any of it can change between frames.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// About how many pixels a coarser mesh or a shared pose may be off by. The default is 1, and
    /// 0 draws everything at full detail.
    pub detail: f32,
    /// Whether the sun casts shadows. The default is off.
    pub shadows: bool,
    /// Samples for each pixel: 1, the default, or 4. Any number above 1 gives 4, the one count
    /// that every GPU has.
    pub samples: u32,
}

impl Settings {
    /// The same settings with another [`detail`](Self::detail).
    #[must_use]
    pub fn with_detail(self, pixels: f32) -> Self {
        Self { detail: pixels, ..self }
    }

    /// The same settings with shadows on or off.
    #[must_use]
    pub fn with_shadows(self, shadows: bool) -> Self {
        Self { shadows, ..self }
    }

    /// The same settings with another number of [`samples`](Self::samples).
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
