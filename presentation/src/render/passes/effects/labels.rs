//! Lays out the labels that are in view, and lists a quad of SDF text for each glyph.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use ab_glyph::Font as _;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::atlas::{GlyphAtlas, LINE_HEIGHT, Tile};
use super::distance_field::SPREAD;
use super::fade::{apply_fade, visible_fade};
use super::view::CameraView;
use crate::scene::Scene;
use crate::scene::components::ui::label::{Font, Label};

/// Lines that are fewer pixels tall than this cannot be read. They fade over the next two.
const MIN_PIXELS: f32 = 5.0;
/// An outline is at least this many texels thick.
const OUTLINE_TEXELS: f32 = 2.6;
/// The built-in font, a light one, is thickened by this many texels.
const BUILT_IN_WEIGHT: f32 = 0.75;
/// Other fonts are thickened by this many texels, which hides the seams where contours overlap.
const OTHER_WEIGHT: f32 = 0.2;

static BUILT_IN: LazyLock<Font> = LazyLock::new(|| {
    Font::from_bytes("the built-in font", epaint_default_fonts::UBUNTU_LIGHT).expect("it is whole")
});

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

/// A text in one font. Each tile's corner is counted from the middle of the text's bottom edge.
struct TextLayout {
    tiles: Vec<Tile>,
    /// This clone keeps the font's address from being reused.
    _font: Font,
    is_used: bool,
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
    atlas: Option<GlyphAtlas>,
    /// The key is the font's address and the text.
    layouts: HashMap<(usize, Arc<str>), TextLayout>,
    visible: Vec<VisibleLabel>,
}

impl Labels {
    pub fn texture(&self) -> Option<&wgpu::TextureView> {
        self.atlas.as_ref().map(|atlas| &atlas.view)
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
        let mut atlas = self.atlas.take().unwrap_or_else(|| GlyphAtlas::new(device));
        if !atlas.is_full {
            self.emit_glyphs(labels, &mut atlas, queue);
        }
        if atlas.is_full {
            atlas.clear(queue);
            self.layouts.clear();
            self.glyphs.clear();
            self.emit_glyphs(labels, &mut atlas, queue);
        }
        self.atlas = Some(atlas);
        if self.layouts.len() > 2 * self.visible.len() + 256 {
            self.layouts.retain(|_, layout| std::mem::take(&mut layout.is_used));
        }
    }

    fn emit_glyphs(&mut self, labels: &[Label], atlas: &mut GlyphAtlas, queue: &wgpu::Queue) {
        for visible in &self.visible {
            let label = &labels[visible.index];
            let (font, weight) = label
                .font
                .as_ref()
                .map_or((&*BUILT_IN, BUILT_IN_WEIGHT), |font| (font, OTHER_WEIGHT));
            let key = (Arc::as_ptr(&font.0).addr(), Arc::clone(&label.text));
            let layout = self.layouts.entry(key).or_insert_with(|| TextLayout {
                tiles: lay_out(&label.text, font, weight, atlas, queue),
                _font: font.clone(),
                is_used: true,
            });
            layout.is_used = true;
            let pixels_per_texel = visible.pixels / LINE_HEIGHT;
            let outline = (weight + OUTLINE_TEXELS.max(0.9 / pixels_per_texel)).min(0.7 * SPREAD);
            for (color, dilation) in [(label.outline, outline), (label.color, weight)] {
                if color[3] > 0 {
                    self.glyphs.extend(layout.tiles.iter().map(|tile| GlyphQuad {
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
    }
}

fn cull_label(
    scene: &Scene,
    view: &CameraView,
    index: usize,
    row: u32,
    label: &Label,
) -> Option<VisibleLabel> {
    let offset = scene.instances.placement(row).translation - view.eye + Vec3::Y * label.above;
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

fn lay_out(
    text: &str,
    font: &Font,
    weight: f32,
    atlas: &mut GlyphAtlas,
    queue: &wgpu::Queue,
) -> Vec<Tile> {
    let face = &*font.0;
    let scale = LINE_HEIGHT / face.height_unscaled();
    let mut tiles = Vec::with_capacity(text.len());
    for (lines_below, line) in text.lines().rev().enumerate() {
        let first = tiles.len();
        let mut pen =
            Vec2::new(0.0, lines_below as f32 * LINE_HEIGHT - face.descent_unscaled() * scale);
        let mut previous = None;
        for character in line.chars() {
            let glyph = face.glyph_id(if character.is_control() { ' ' } else { character });
            pen.x +=
                previous.replace(glyph).map_or(0.0, |previous| face.kern_unscaled(previous, glyph))
                    * scale;
            let tile = atlas.tile(queue, font, glyph);
            tiles.extend(tile.map(|tile| Tile { corner: tile.corner + pen, ..tile }));
            pen.x += face.h_advance_unscaled(glyph) * scale + weight;
        }
        tiles[first..].iter_mut().for_each(|tile| tile.corner.x -= 0.5 * pen.x);
    }
    tiles
}
