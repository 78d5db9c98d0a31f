//! Lays out the labels that are in view, and lists a quad of SDF text for each glyph.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::fade::{apply_fade, visible_fade};
use super::text::{MAX_DILATION, TextCache};
use super::view::CameraView;
use crate::scene::Scene;
use crate::scene::components::ui::font::{LINE_HEIGHT, WeightedFont};
use crate::scene::components::ui::label::Label;

/// Lines that are fewer pixels tall than this cannot be read. They fade over the next two.
const MIN_PIXELS: f32 = 5.0;
/// An outline is at least this many texels thick.
const OUTLINE_TEXELS: f32 = 2.6;
/// Lines align on the point that is one half of their width from the left.
const CENTRED: u8 = 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GlyphQuad {
    pub offset: Vec3,
    pub pixels_per_texel: f32,
    pub corner: Vec2,
    pub texel: [u16; 2],
    pub size: [u16; 2],
    pub color: u32,
    pub dilation: f32,
    pub padding: [u32; 2],
}

/// A label in view.
struct VisibleLabel {
    index: usize,
    offset: Vec3,
    depth: f32,
    /// A line of the label is this many pixels tall.
    pixels: f32,
    fade: u8,
}

#[derive(Default)]
pub(super) struct Labels {
    pub glyphs: Vec<GlyphQuad>,
    text: Option<TextCache>,
    visible: Vec<VisibleLabel>,
}

impl Labels {
    pub fn texture(&self) -> Option<&wgpu::TextureView> {
        self.text.as_ref().map(TextCache::texture)
    }

    pub fn gather(
        &mut self,
        scene: &Scene,
        view: &CameraView,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
    ) {
        let (rows, labels) = scene.store::<Label>();
        self.glyphs.clear();
        self.visible.clear();
        let cull = |index| cull_label(scene, view, index, rows[index], &labels[index]);
        self.visible.extend((0..rows.len()).filter_map(cull));
        if self.visible.is_empty() {
            return;
        }
        self.visible.sort_unstable_by(|one, other| {
            other.depth.total_cmp(&one.depth).then(rows[one.index].cmp(&rows[other.index]))
        });
        self.text.get_or_insert_with(|| TextCache::new(device)).frame(queue, |cache| {
            self.glyphs.clear();
            for visible in &self.visible {
                push_glyphs(&mut self.glyphs, &labels[visible.index], visible, cache, queue);
            }
        });
    }
}

fn push_glyphs(
    glyphs: &mut Vec<GlyphQuad>,
    label: &Label,
    visible: &VisibleLabel,
    cache: &mut TextCache,
    queue: &wgpu::Queue,
) {
    let font = WeightedFont::new(label.font.as_ref());
    let tiles = cache.tiles(queue, &label.text, font, CENTRED);
    let pixels_per_texel = visible.pixels / LINE_HEIGHT;
    let outline = (font.weight + OUTLINE_TEXELS.max(0.9 / pixels_per_texel)).min(MAX_DILATION);
    for (color, dilation) in [(label.outline, outline), (label.color, font.weight)] {
        if color[3] > 0 {
            glyphs.extend(tiles.iter().map(|tile| GlyphQuad {
                offset: visible.offset,
                pixels_per_texel,
                corner: tile.corner,
                texel: tile.texel,
                size: tile.size,
                color: apply_fade(color, visible.fade),
                dilation,
                padding: [0; 2],
            }));
        }
    }
}

fn cull_label(
    scene: &Scene,
    view: &CameraView,
    index: usize,
    row: u32,
    label: &Label,
) -> Option<VisibleLabel> {
    let offset = scene.point_above(row, label.above, label.is_from_top) - view.eye;
    let depth = offset.dot(view.forward);
    let pixel = view.pixel_size_at(depth);
    let pixels = if label.in_pixels { label.size } else { label.size / pixel };
    let legibility = Some(0.5 * (pixels - MIN_PIXELS)).filter(|&share| share > 0.0)?.min(1.0);
    // No byte of text takes up more than a line's height, across or up.
    view.cull_sphere(offset, pixels * pixel * label.text.len() as f32)
        .filter(|_| depth > view.near)?;
    let fade = (f32::from(visible_fade(scene, row)?) * legibility) as u8;
    Some(VisibleLabel { index, offset, depth, pixels, fade })
}
