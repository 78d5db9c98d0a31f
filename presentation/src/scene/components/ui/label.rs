//! The component that shows text above a node.

use std::sync::Arc;

#[cfg(feature = "render")]
use super::font::Font;
use crate::color::Color;

/// A node component: outlined text above the node that faces the camera.
///
/// Lines are centred, and run left to right with kerning but no shaping. Text that would be under
/// five pixels tall is not drawn. Cloning a label shares its text.
#[derive(Clone, Debug)]
#[doc(alias = "Text", alias = "Billboard")]
pub struct Label {
    pub(crate) text: Arc<str>,
    #[cfg(feature = "render")]
    pub(crate) font: Option<Font>,
    /// This is the height of a line, in metres or in pixels.
    pub(crate) size: f32,
    pub(crate) in_pixels: bool,
    pub(crate) above: f32,
    /// This says whether `above` counts from the top of the figure, and not from its node.
    pub(crate) is_from_top: bool,
    /// The colours are in sRGB.
    pub(crate) color: [u8; 4],
    pub(crate) outline: [u8; 4],
}

impl Label {
    /// White text with a dark outline, in lines 0.3 m tall. It is 0.3 m above the top of the
    /// figure's rest pose, or 2.2 m above a node with no model.
    pub fn new(text: impl Into<Arc<str>>) -> Self {
        Self {
            text: text.into(),
            #[cfg(feature = "render")]
            font: None,
            size: 0.3,
            in_pixels: false,
            above: 0.3,
            is_from_top: true,
            color: [255; 4],
            outline: [12, 13, 18, 235],
        }
    }

    /// The height of a line in metres, whatever the node's scale.
    #[must_use]
    pub fn size(self, metres: f32) -> Self {
        Self { size: metres, in_pixels: false, ..self }
    }

    /// The height of a line in pixels, the same at any distance.
    #[must_use]
    pub fn pixels(self, pixels: f32) -> Self {
        Self { size: pixels, in_pixels: true, ..self }
    }

    /// How far straight above the node the bottom of the text is, in metres, whatever the
    /// figure's size.
    #[must_use]
    pub fn above(self, metres: f32) -> Self {
        Self { above: metres, is_from_top: false, ..self }
    }

    /// The colour of the letters.
    #[must_use]
    pub fn color(self, color: Color) -> Self {
        Self { color: color.to_bytes(), ..self }
    }

    /// The colour around the letters. [`Color::CLEAR`] gives no outline.
    #[must_use]
    pub fn outline(self, color: Color) -> Self {
        Self { outline: color.to_bytes(), ..self }
    }

    /// Another font than the built-in one, which covers Latin, Greek and Cyrillic.
    #[cfg(feature = "render")]
    #[must_use]
    pub fn font(self, font: &Font) -> Self {
        Self { font: Some(font.clone()), ..self }
    }

    /// The text that the label shows.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Changes what it says. It allocates only when the text differs.
    pub fn set_text(&mut self, text: &str) {
        if *self.text != *text {
            self.text = text.into();
        }
    }

    /// Changes the colour of the letters.
    pub fn set_color(&mut self, color: Color) {
        self.color = color.to_bytes();
    }
}
