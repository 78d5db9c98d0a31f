//! Fonts, and setting a line of text in one: left to right, with kerning but no shaping.

use std::sync::{Arc, LazyLock};

use ab_glyph::{Font as _, GlyphId};

/// Text is set with lines this many units tall. A unit is one texel of the glyph atlas.
pub(crate) const LINE_HEIGHT: f32 = 48.0;
/// The built-in font, a light one, is thickened by this many units.
const BUILT_IN_WEIGHT: f32 = 0.75;
/// Other fonts are thickened by this many units, which hides the seams where contours overlap.
const OTHER_WEIGHT: f32 = 0.2;

static BUILT_IN: LazyLock<Font> = LazyLock::new(|| {
    Font::from_bytes("the built-in font", epaint_default_fonts::UBUNTU_LIGHT).expect("it is whole")
});

/// A typeface for labels and the HUD. Cloning one shares it.
#[derive(Clone, Debug)]
pub struct Font(pub(crate) Arc<ab_glyph::FontVec>);

impl Font {
    /// Reads the bytes of a TrueType or OpenType file. `name` is for the error.
    pub fn from_bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Self, FontError> {
        ab_glyph::FontVec::try_from_vec(bytes.into())
            .ok()
            .filter(|font| font.height_unscaled() > 0.0)
            .map(|font| Self(Arc::new(font)))
            .ok_or_else(|| FontError { name: name.to_owned() })
    }
}

/// Some bytes were not a font.
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "{name} is not a font that can be read. Use a whole TrueType (.ttf) or OpenType (.otf) file."
)]
pub struct FontError {
    name: String,
}

/// A font, with the number of units by which its glyphs are thickened.
#[derive(Clone, Copy)]
pub(crate) struct WeightedFont<'a> {
    pub font: &'a Font,
    pub weight: f32,
}

impl<'a> WeightedFont<'a> {
    /// Chooses the user's font, or the built-in one if there is none.
    pub fn new(font: Option<&'a Font>) -> Self {
        match font {
            Some(font) => Self { font, weight: OTHER_WEIGHT },
            None => Self { font: &BUILT_IN, weight: BUILT_IN_WEIGHT },
        }
    }

    fn scale(self) -> f32 {
        LINE_HEIGHT / self.font.0.height_unscaled()
    }

    /// Returns the height of the baseline above the bottom of a line.
    pub fn baseline(self) -> f32 {
        -self.font.0.descent_unscaled() * self.scale()
    }

    /// Passes each glyph of a line to `place` with the pen's position, and returns the line's width.
    pub fn set_line(self, line: &str, mut place: impl FnMut(GlyphId, f32)) -> f32 {
        let (face, scale) = (&*self.font.0, self.scale());
        let (mut pen, mut previous) = (0.0, None);
        for character in line.chars() {
            let glyph = face.glyph_id(if character.is_control() { ' ' } else { character });
            let kerning = previous.replace(glyph).map(|before| face.kern_unscaled(before, glyph));
            pen += kerning.unwrap_or(0.0) * scale;
            place(glyph, pen);
            pen += face.h_advance_unscaled(glyph) * scale + self.weight;
        }
        pen
    }
}
