//! Keeps every glyph in use in one texture atlas, by shelf packing.

use std::collections::HashMap;
use std::sync::Arc;

use ab_glyph::{Font as _, GlyphId};
use glam::{UVec2, Vec2};

use super::distance_field::DistanceField;
use crate::scene::components::ui::font::{Font, LINE_HEIGHT};

/// The atlas is this many texels wide and high, as in `glyph.wgsl`. It holds about 2,000 Latin
/// letters, or 1,300 Chinese characters.
const ATLAS_SIZE: u32 = 2048;

/// A glyph's place in the atlas.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    /// This leads from the pen position to the glyph's bottom left corner, in texels.
    pub corner: Vec2,
    pub texel: [u16; 2],
    pub size: [u16; 2],
}

pub(super) struct GlyphAtlas {
    pub view: wgpu::TextureView,
    /// The key is the font's address, which the clone beside the tile keeps from being reused.
    tiles: HashMap<(usize, GlyphId), (Option<Tile>, Font)>,
    /// The next tile goes here.
    cursor: UVec2,
    shelf_height: u32,
    /// This is true once a glyph has been left out for want of room.
    pub is_full: bool,
}

impl GlyphAtlas {
    pub fn new(device: &wgpu::Device) -> Self {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("glyph atlas"),
            size: extent(UVec2::splat(ATLAS_SIZE)),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let view = texture.create_view(&wgpu::TextureViewDescriptor::default());
        Self { view, tiles: HashMap::new(), cursor: UVec2::ZERO, shelf_height: 0, is_full: false }
    }

    /// Removes every glyph.
    pub fn clear(&mut self, queue: &wgpu::Queue) {
        self.tiles.clear();
        (self.cursor, self.shelf_height, self.is_full) = (UVec2::ZERO, 0, false);
        self.write(
            queue,
            UVec2::ZERO,
            UVec2::splat(ATLAS_SIZE),
            &vec![0; (ATLAS_SIZE * ATLAS_SIZE) as usize],
        );
    }

    /// Returns a glyph's tile, and makes it if the glyph is new. A blank has none.
    pub fn tile(&mut self, queue: &wgpu::Queue, font: &Font, glyph: GlyphId) -> Option<Tile> {
        let key = (Arc::as_ptr(&font.0).addr(), glyph);
        if let Some(&(tile, _)) = self.tiles.get(&key) {
            return tile;
        }
        if self.is_full {
            return None;
        }
        let scale = LINE_HEIGHT / font.0.height_unscaled();
        let field = font.0.outline(glyph).and_then(|outline| DistanceField::new(&outline, scale));
        let tile = field.and_then(|field| self.pack(queue, &field));
        self.tiles.insert(key, (tile, font.clone()));
        tile
    }

    fn pack(&mut self, queue: &wgpu::Queue, field: &DistanceField) -> Option<Tile> {
        if self.cursor.x + field.size.x > ATLAS_SIZE {
            self.cursor = UVec2::new(0, self.cursor.y + std::mem::take(&mut self.shelf_height));
        }
        if self.cursor.y + field.size.y > ATLAS_SIZE {
            self.is_full = true;
            return None;
        }
        self.write(queue, self.cursor, field.size, &field.texels);
        let [texel, size] = [self.cursor, field.size].map(|pair| [pair.x as u16, pair.y as u16]);
        self.cursor.x += field.size.x;
        self.shelf_height = self.shelf_height.max(field.size.y);
        Some(Tile { corner: field.corner, texel, size })
    }

    fn write(&self, queue: &wgpu::Queue, at: UVec2, size: UVec2, texels: &[u8]) {
        let origin = wgpu::Origin3d { x: at.x, y: at.y, z: 0 };
        queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin, ..self.view.texture().as_image_copy() },
            texels,
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(size.x), ..Default::default() },
            extent(size),
        );
    }
}

fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}
