//! Caches where the glyphs of each text lie, in the text and in a glyph atlas.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec2;

use super::atlas::{GlyphAtlas, Tile};
use super::distance_field::SPREAD;
use crate::scene::components::ui::font::{Font, LINE_HEIGHT, WeightedFont};

/// A glyph can be thickened by at most this many texels before it reaches the edge of its field.
pub(super) const MAX_DILATION: f32 = 0.7 * SPREAD;

struct TextLayout {
    tiles: Vec<Tile>,
    /// This clone keeps the font's address from being reused.
    _font: Font,
    is_used: bool,
}

pub(super) struct TextCache {
    atlas: GlyphAtlas,
    /// The key is the font's address, the text, and the column that its lines align on.
    layouts: HashMap<(usize, Arc<str>, u8), TextLayout>,
    /// This counts the texts of the current frame.
    texts: usize,
}

impl TextCache {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { atlas: GlyphAtlas::new(device), layouts: HashMap::new(), texts: 0 }
    }

    pub fn texture(&self) -> &wgpu::TextureView {
        &self.atlas.view
    }

    /// Runs `list_quads`, which asks for all the texts of a frame. If they fill the atlas, it is
    /// emptied and `list_quads` runs again, so it must start by clearing its list.
    pub fn frame(&mut self, queue: &wgpu::Queue, mut list_quads: impl FnMut(&mut Self)) {
        if !self.atlas.is_full {
            list_quads(self);
        }
        if self.atlas.is_full {
            self.atlas.clear(queue);
            self.layouts.clear();
            list_quads(self);
        }
        if self.layouts.len() > 2 * std::mem::take(&mut self.texts) + 256 {
            self.layouts.retain(|_, layout| std::mem::take(&mut layout.is_used));
        }
    }

    /// Returns a text's tiles. Their corners are counted from a point on its bottom edge, `column`
    /// halves of the width from the left, and its lines align on that point.
    pub fn tiles(
        &mut self,
        queue: &wgpu::Queue,
        text: &Arc<str>,
        font: WeightedFont<'_>,
        column: u8,
    ) -> &[Tile] {
        let key = (Arc::as_ptr(&font.font.0).addr(), Arc::clone(text), column);
        let layout = self.layouts.entry(key).or_insert_with(|| {
            let mut tiles = Vec::with_capacity(text.len());
            for (lines_below, line) in text.lines().rev().enumerate() {
                let first = tiles.len();
                let baseline = lines_below as f32 * LINE_HEIGHT + font.baseline();
                let width = font.set_line(line, |glyph, pen| {
                    let pen = Vec2::new(pen, baseline);
                    let tile = self.atlas.tile(queue, font.font, glyph);
                    tiles.extend(tile.map(|tile| Tile { corner: tile.corner + pen, ..tile }));
                });
                let shift = 0.5 * f32::from(column) * width;
                tiles[first..].iter_mut().for_each(|tile| tile.corner.x -= shift);
            }
            TextLayout { tiles, _font: font.font.clone(), is_used: true }
        });
        layout.is_used = true;
        self.texts += 1;
        &layout.tiles
    }
}
