//! The description of one thing on the HUD.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::Vec2;

use super::anchor::Anchor;
use crate::color::Color;
use crate::ramp::ColorRamp;
use crate::scene::components::ui::font::Font;

/// Text, a rectangle or a colour bar on a scene's [`Hud`](crate::Hud).
///
/// Sizes and offsets are in the picture's pixels, with x to the right and y down. A widget whose
/// place or size is not finite is not drawn.
#[derive(Clone, Debug)]
#[must_use]
pub struct Widget {
    pub(super) content: Content,
    pub(super) anchor: Anchor,
    pub(super) offset: Vec2,
    /// With none, the pivot is the widget's own point of the same name as the anchor.
    pub(super) pivot: Option<Anchor>,
    /// The colours are in sRGB.
    pub(super) color: [u8; 4],
    pub(super) outline: [u8; 4],
    pub(super) outline_width: f32,
    pub(super) line_height: f32,
    pub(super) font: Option<Font>,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    Text(Arc<str>),
    Rectangle(Vec2),
    ColorBar(ColorBar),
}

#[derive(Clone, Debug)]
pub(super) struct ColorBar {
    pub ramp: ColorRamp,
    pub range: RangeInclusive<f32>,
    pub size: Vec2,
    pub ticks: Vec<(f32, Arc<str>)>,
}

impl Widget {
    fn new(content: Content) -> Self {
        Self {
            content,
            anchor: Anchor::TopLeft,
            offset: Vec2::ZERO,
            pivot: None,
            color: [255; 4],
            outline: [0; 4],
            outline_width: 0.0,
            line_height: 20.0,
            font: None,
        }
    }

    /// Makes white text in lines 20 pixels tall. Several lines are aligned on the side of the pivot.
    pub fn text(text: impl Into<Arc<str>>) -> Self {
        Self::new(Content::Text(text.into()))
    }

    /// Makes a white rectangle.
    pub fn rectangle(size: impl Into<Vec2>) -> Self {
        Self::new(Content::Rectangle(size.into().abs()))
    }

    /// Makes a white rectangle between two pixels, such as the ends of a drag, in either order.
    #[doc(alias = "selection box")]
    pub fn between(one: impl Into<Vec2>, other: impl Into<Vec2>) -> Self {
        let (one, other) = (one.into(), other.into());
        Self::rectangle(one - other).at(Anchor::TopLeft, one.min(other))
    }

    /// Makes a bar with a ramp's colours over a range of values. They run upwards in a bar that is
    /// taller than it is wide, and otherwise to the right.
    #[doc(alias = "colorbar")]
    pub fn color_bar(ramp: ColorRamp, range: RangeInclusive<f32>, size: impl Into<Vec2>) -> Self {
        Self::new(Content::ColorBar(ColorBar {
            ramp,
            range,
            size: size.into().abs(),
            ticks: Vec::new(),
        }))
    }

    /// Labels values of a colour bar, to the right of an upright bar and below a level one. Values
    /// outside its range are left out. Other widgets have no ticks.
    pub fn ticks<T: Into<Arc<str>>>(mut self, ticks: impl IntoIterator<Item = (f32, T)>) -> Self {
        if let Content::ColorBar(bar) = &mut self.content {
            bar.ticks = ticks.into_iter().map(|(value, text)| (value, text.into())).collect();
        }
        self
    }

    /// Puts the widget at an offset from a point of the screen. For a margin of 16 pixels at the
    /// bottom right, the offset is `[-16.0, -16.0]`.
    pub fn at(self, anchor: Anchor, offset: impl Into<Vec2>) -> Self {
        Self { anchor, offset: offset.into(), ..self }
    }

    /// Chooses the point of the widget that [`at`](Self::at) places. By default it is the one with
    /// the anchor's name, which keeps the widget inside the screen.
    pub fn pivot(self, pivot: Anchor) -> Self {
        Self { pivot: Some(pivot), ..self }
    }

    /// Sets the colour of the text, of the rectangle's inside, or of a colour bar's ticks.
    pub fn color(self, color: Color) -> Self {
        Self { color: color.to_bytes(), ..self }
    }

    /// Adds a line just inside the edge of a rectangle or a colour bar, or around the letters of a
    /// text, where it is at most a tenth of the line's height.
    pub fn outline(self, color: Color, pixels: f32) -> Self {
        Self { outline: color.to_bytes(), outline_width: pixels.max(0.0), ..self }
    }

    /// Sets the height of a line of the text or of the ticks.
    pub fn pixels(self, pixels: f32) -> Self {
        Self { line_height: pixels.max(0.0), ..self }
    }

    /// Uses another font than the built-in one, which covers Latin, Greek and Cyrillic.
    pub fn font(self, font: &Font) -> Self {
        Self { font: Some(font.clone()), ..self }
    }

    /// Returns what a text says, or `None` for another kind of widget.
    pub fn as_text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            _ => None,
        }
    }
}
