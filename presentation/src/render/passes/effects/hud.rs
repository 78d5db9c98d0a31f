//! Lists a quad for each box and each glyph of the HUD, in the order of drawing.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::text::{MAX_DILATION, TextCache};
use crate::scene::components::ui::font::LINE_HEIGHT;
use crate::scene::hud::Hud;
use crate::scene::hud::layout::{PlacedText, Primitive};

/// `hud.wgsl` says what each field means.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct HudQuad {
    pub corner: Vec2,
    pub extent: Vec2,
    pub texel: [u16; 2],
    pub size: [u16; 2],
    pub color: u32,
    pub dilation: f32,
}

#[derive(Default)]
pub(super) struct HudQuads {
    pub quads: Vec<HudQuad>,
    text: Option<TextCache>,
}

impl HudQuads {
    pub fn texture(&self) -> Option<&wgpu::TextureView> {
        self.text.as_ref().map(TextCache::texture)
    }

    pub fn gather(&mut self, hud: &Hud, screen: Vec2, device: &wgpu::Device, queue: &wgpu::Queue) {
        let quads = &mut self.quads;
        quads.clear();
        if hud.widgets().next().is_none() {
            return;
        }
        self.text.get_or_insert_with(|| TextCache::new(device)).frame(queue, |cache| {
            quads.clear();
            for widget in hud.widgets() {
                widget.primitives(screen, &mut |primitive| match primitive {
                    Primitive::Box { min, max, color } => {
                        quads.extend(box_quad(min, max, color, screen));
                    }
                    Primitive::Text(text) => push_glyphs(quads, &text, screen, cache, queue),
                });
            }
        });
    }
}

/// Makes a quad of the part of a box that is on the screen.
fn box_quad(min: Vec2, max: Vec2, color: [u8; 4], screen: Vec2) -> Option<HudQuad> {
    let (min, max) = (min.max(Vec2::ZERO), max.min(screen));
    (color[3] > 0 && min.cmplt(max).all()).then(|| HudQuad {
        corner: Vec2::new(min.x, screen.y - max.y),
        extent: max - min,
        color: u32::from_le_bytes(color),
        ..Zeroable::zeroed()
    })
}

fn push_glyphs(
    quads: &mut Vec<HudQuad>,
    text: &PlacedText<'_>,
    screen: Vec2,
    cache: &mut TextCache,
    queue: &wgpu::Queue,
) {
    let pixels_per_texel = text.line_height / LINE_HEIGHT;
    // The baseline lies between two rows of pixels, which keeps small letters sharp.
    let baseline = text.font.baseline() * pixels_per_texel;
    let bottom = (screen.y - text.origin.y + baseline).round() - baseline;
    let origin = Vec2::new(text.origin.x.round(), bottom);
    let weight = text.font.weight;
    let outline = (weight + text.outline_width / pixels_per_texel).min(MAX_DILATION);
    let tiles = cache.tiles(queue, text.text, text.font, text.column);
    for (color, dilation) in [(text.outline, outline), (text.color, weight)] {
        if color[3] > 0 {
            quads.extend(tiles.iter().map(|tile| HudQuad {
                corner: origin + tile.corner * pixels_per_texel,
                extent: Vec2::from(tile.size.map(f32::from)) * pixels_per_texel,
                texel: tile.texel,
                size: tile.size,
                color: u32::from_le_bytes(color),
                dilation,
            }));
        }
    }
}
