//! The sizes and colours that all annotations share.

use throng::glam::Vec2;
use throng::{Anchor, Color, Widget};

pub(super) const INK: Color = Color::linear(0.015, 0.017, 0.02);
/// Text from a file is cut to this many letters.
const MAX_LETTERS: usize = 28;

/// Returns a picture's size relative to 1280 by 720, by which text and lines grow.
pub(crate) fn magnification([width, height]: [u32; 2]) -> f32 {
    let (width, height) = (width as f32 / 1280.0, height as f32 / 720.0);
    (width * height).sqrt().min(1.5 * width.min(height)).max(0.5)
}

/// Lays out annotations in multiples of a line of text.
#[derive(Clone, Copy, Debug)]
pub(super) struct TextStyle {
    /// This is the height of a line, in pixels.
    pub line: f32,
}

impl TextStyle {
    pub fn for_picture(size: [u32; 2]) -> Self {
        Self { line: (24.0 * magnification(size)).round() }
    }

    /// Returns the pixels between an annotation and the picture's edge.
    pub fn margin(self) -> f32 {
        (0.8 * self.line).round()
    }

    pub fn text(self, text: &str) -> Widget {
        Widget::text(text).pixels(self.line).color(INK)
    }

    /// Returns a white panel that keeps an annotation legible over the scene.
    pub fn backing(self, min: Vec2, size: Vec2) -> Widget {
        let padding = 0.3 * self.line;
        let panel = Widget::rectangle(size + 2.0 * padding).color(Color::WHITE.with_alpha(0.88));
        panel.at(Anchor::TopLeft, min - padding)
    }
}

/// Makes text from a file fit on one short line.
pub(super) fn shorten(text: &str) -> String {
    let letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    letters.take(MAX_LETTERS).chain(text.chars().nth(MAX_LETTERS).map(|_| '…')).collect()
}
