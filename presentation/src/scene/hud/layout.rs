//! Measures and places widgets, and breaks each into the filled boxes and texts that draw it.
//! Everything here is in pixels from the top left corner.

use std::sync::Arc;

use glam::Vec2;

use super::anchor::Anchor;
use super::widget::{ColorBar, Content, Widget};
use crate::scene::components::ui::font::{LINE_HEIGHT, WeightedFont};

/// A colour bar has a band of colour for each pixel of its length, up to this many.
const MAX_BANDS: f32 = 4096.0;

/// Something that the renderer can draw. Its colours are in sRGB.
pub(crate) enum Primitive<'a> {
    Box { min: Vec2, max: Vec2, color: [u8; 4] },
    Text(PlacedText<'a>),
}

pub(crate) struct PlacedText<'a> {
    pub text: &'a Arc<str>,
    pub font: WeightedFont<'a>,
    /// This point is on the text's bottom edge, `column` halves of its width from the left.
    pub origin: Vec2,
    pub column: u8,
    pub line_height: f32,
    pub color: [u8; 4],
    pub outline: [u8; 4],
    pub outline_width: f32,
}

impl Widget {
    /// Returns the width and the height in pixels. Those of a colour bar include its ticks.
    pub fn size(&self) -> Vec2 {
        let [min, max] = self.extent();
        max - min
    }

    /// Returns the top left and the bottom right corner on a screen of this size, for example to
    /// tell whether a click hit the widget.
    pub fn bounds(&self, screen: impl Into<Vec2>) -> [Vec2; 2] {
        let size = self.size();
        let pivot = self.anchor.shares() * screen.into() + self.offset;
        let min = pivot - self.pivot.unwrap_or(self.anchor).shares() * size;
        [min, min + size]
    }

    /// Passes what the widget is made of to `draw`, from back to front.
    pub(crate) fn primitives<'a>(&'a self, screen: Vec2, draw: &mut impl FnMut(Primitive<'a>)) {
        let [min, max] = self.bounds(screen);
        if !(min.is_finite() && max.is_finite()) {
            return;
        }
        match &self.content {
            Content::Text(text) => {
                let text = self.place_text(text, min, self.pivot.unwrap_or(self.anchor));
                draw(Primitive::Text(PlacedText { outline: self.outline, ..text }));
            }
            Content::Rectangle(size) => {
                let [min, max] = snap(min, *size);
                draw(Primitive::Box { min, max, color: self.color });
                self.draw_border(min, max, draw);
            }
            Content::ColorBar(bar) => {
                let [min, max] = snap(min - self.extent()[0], bar.size);
                bar.draw_bands(min, max, draw);
                self.draw_border(min, max, draw);
                for tick in self.tick_layouts(bar) {
                    let [from, to] = tick.mark.map(|corner| min + corner);
                    draw(Primitive::Box { min: from, max: to, color: self.color });
                    let text = self.place_text(tick.text, min + tick.label[0], Anchor::TopLeft);
                    draw(Primitive::Text(text));
                }
            }
        }
    }

    /// Returns the widget's corners, counted from the top left of its text, rectangle or bar.
    fn extent(&self) -> [Vec2; 2] {
        match &self.content {
            Content::Text(text) => [Vec2::ZERO, self.text_size(text)],
            Content::Rectangle(size) => [Vec2::ZERO, *size],
            Content::ColorBar(bar) => {
                self.tick_layouts(bar).fold([Vec2::ZERO, bar.size], |[min, max], tick| {
                    [min.min(tick.label[0]), max.max(tick.label[1])]
                })
            }
        }
    }

    fn text_size(&self, text: &str) -> Vec2 {
        let font = WeightedFont::new(self.font.as_ref());
        let widths = text.lines().map(|line| font.set_line(line, |_, _| ()) / LINE_HEIGHT);
        let in_lines = widths.fold(Vec2::ZERO, |size, w| Vec2::new(size.x.max(w), size.y + 1.0));
        in_lines * self.line_height
    }

    /// Places a text, with no outline, by its top left corner. Its lines align on `side`.
    fn place_text<'a>(&'a self, text: &'a Arc<str>, min: Vec2, side: Anchor) -> PlacedText<'a> {
        PlacedText {
            text,
            font: WeightedFont::new(self.font.as_ref()),
            origin: min + self.text_size(text) * Vec2::new(side.shares().x, 1.0),
            column: side.column(),
            line_height: self.line_height,
            color: self.color,
            outline: [0; 4],
            outline_width: self.outline_width,
        }
    }

    /// Draws the outline as boxes that do not overlap, so that a translucent one is even.
    fn draw_border<'a>(&self, min: Vec2, max: Vec2, draw: &mut impl FnMut(Primitive<'a>)) {
        if self.outline_width == 0.0 {
            return;
        }
        let width = self.outline_width.round().max(1.0);
        let inner_min = (min + width).min(max);
        let inner_max = (max - width).max(inner_min);
        for (min, max) in [
            (min, max.with_y(inner_min.y)),
            (min.with_y(inner_max.y), max),
            (min.with_y(inner_min.y), inner_min.with_y(inner_max.y)),
            (inner_max.with_y(inner_min.y), max.with_y(inner_max.y)),
        ] {
            draw(Primitive::Box { min, max, color: self.outline });
        }
    }

    fn tick_layouts<'a>(&'a self, bar: &'a ColorBar) -> impl Iterator<Item = TickLayout<'a>> {
        let length = (0.25 * self.line_height).round().max(2.0);
        let thickness = (self.line_height / 20.0).round().max(1.0);
        let [_, size] = snap(Vec2::ZERO, bar.size);
        bar.ticks.iter().filter_map(move |(value, text)| {
            let share = (value - bar.range.start()) / (bar.range.end() - bar.range.start());
            // The margin keeps a tick that rounding has put just past an end.
            let share = (-1e-4..=1.0001).contains(&share).then_some(share)?;
            let text_size = self.text_size(text);
            let (mark, mark_size, gap) = if bar.is_upright() {
                let y = ((1.0 - share) * (size.y - thickness)).round();
                let gap = Vec2::new(1.7 * length, 0.5 * (thickness - text_size.y));
                (Vec2::new(size.x, y), Vec2::new(length, thickness), gap)
            } else {
                let x = (share * (size.x - thickness)).round();
                let gap = Vec2::new(0.5 * (thickness - text_size.x), 1.2 * length);
                (Vec2::new(x, size.y), Vec2::new(thickness, length), gap)
            };
            let label = [mark + gap, mark + gap + text_size];
            Some(TickLayout { text, mark: [mark, mark + mark_size], label })
        })
    }
}

/// The corners of a tick's mark and of its label, counted from the top left of the bar.
struct TickLayout<'a> {
    text: &'a Arc<str>,
    mark: [Vec2; 2],
    label: [Vec2; 2],
}

impl ColorBar {
    fn is_upright(&self) -> bool {
        self.size.y > self.size.x
    }

    fn draw_bands<'a>(&self, min: Vec2, max: Vec2, draw: &mut impl FnMut(Primitive<'a>)) {
        let axis = usize::from(self.is_upright());
        let length = max[axis] - min[axis];
        let bands = length.min(MAX_BANDS);
        for band in (0..bands as u16).map(f32::from) {
            let (mut from, mut to) = (min, max);
            [from[axis], to[axis]] =
                [band, band + 1.0].map(|edge| min[axis] + (edge * length / bands).round());
            let along = (band + 0.5) / bands;
            let share = if self.is_upright() { 1.0 - along } else { along };
            let value = self.range.start() + share * (self.range.end() - self.range.start());
            draw(Primitive::Box { min: from, max: to, color: self.ramp.at(value).to_bytes() });
        }
    }
}

/// Returns a box's corners on whole pixels, which keeps its edges sharp. A thin box keeps one pixel.
fn snap(min: Vec2, size: Vec2) -> [Vec2; 2] {
    [min.round(), min.round() + size.round().max(size.ceil().min(Vec2::ONE))]
}
