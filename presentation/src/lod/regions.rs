//! Turns a model's regions into what the shaders read: weights in the vertices, and a map of
//! weights where a region follows a texture or a mask.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use image::RgbaImage;
use rayon::prelude::*;

use super::mesh::Shading;
use super::vertex::RegionVertex;
use crate::color::unit_byte;
use crate::model::data::ModelData;
use crate::model::material::Texture;
use crate::model::mesh::Primitive;
use crate::model::region::SLOTS;
use crate::model::region::paint::{Painting, PrimitiveRegions, brightness};
use crate::model::region::rule::Rule;
use crate::model::region::surface_points::mean_region_colors;

/// A region map has this many channels. A region that needs none names this one, as in `regions.wgsl`.
const CHANNELS: usize = 4;
const MAX_MAP_SIDE: u32 = 2048;
/// This is added to both brightnesses of a ratio, so that black can be recoloured too.
const BRIGHTNESS_FLOOR: f32 = 0.02;
/// A baked triangle holds up to this many times its region's mean brightness.
const MAX_BAKED_SHADE: f32 = 2.55;

/// One region map, and the primitives that read it.
struct RegionMap {
    shading: Shading,
    layout: Texture,
    channels: Vec<(Rule, Painting)>,
    primitives: Vec<usize>,
}

/// The regions of every primitive of a model.
pub(super) struct ModelRegions {
    /// Each primitive has its rules, and for each slot the channel of its map that holds the weight.
    primitives: Vec<(PrimitiveRegions, [usize; SLOTS])>,
    mean_colors: [Vec3; SLOTS],
}

impl ModelRegions {
    /// Returns `None` for a model with no regions. It gives a region map to each of `shadings` that
    /// needs one. Primitives that shared a draw still do, unless they need more channels than a map has.
    pub fn new(model: &ModelData, shadings: &mut [Shading]) -> Option<Self> {
        if model.regions.is_empty() {
            return None;
        }
        let mut maps: Vec<RegionMap> = Vec::new();
        let regions = PrimitiveRegions::of_model(model);
        let mean_colors = mean_region_colors(model, &regions).map(Option::unwrap_or_default);
        let mut primitives = Vec::new();
        for (index, regions) in regions.into_iter().enumerate() {
            let channels = assign_channels(&mut maps, index, &regions, &shadings[index]);
            primitives.push((regions, channels));
        }
        let baked: Vec<Texture> = maps.iter().map(RegionMap::bake).collect();
        for (index, shading) in shadings.iter_mut().enumerate() {
            let own = maps.iter().position(|map| map.primitives.contains(&index));
            // A primitive that reads no channel takes the map too, so that it stays in the same draw.
            let map = own.or_else(|| maps.iter().position(|map| map.shading == *shading));
            if let Shading::Material { material, .. } = shading {
                material.region_map = map.map(|map| baked[map].clone());
            }
        }
        Some(Self { primitives, mean_colors })
    }

    /// Returns the region data of one vertex of the primitive with this index.
    pub fn vertex(&self, index: usize, primitive: &Primitive, vertex: usize) -> RegionVertex {
        let (regions, channels) = &self.primitives[index];
        let mut packed = RegionVertex::default();
        if regions.is_empty() {
            return packed;
        }
        let color = primitive.colors.get(vertex).map_or(Vec3::ONE, |color| color.truncate());
        let weights = regions.weights([Vec2::ZERO; 2], color);
        for slot in (0..SLOTS).filter(|&slot| regions.rules[slot] != Rule::Always(false)) {
            let [red, green, blue] =
                self.mean_colors[slot].to_array().map(|it| unit_byte(it.sqrt()));
            packed.slots[slot] = [red, green, blue, channels[slot] as u8];
            packed.weights[slot] =
                if channels[slot] == CHANNELS { unit_byte(weights[slot]) } else { u8::MAX };
        }
        packed
    }
}

/// Finds or makes a map with a channel for each rule of a primitive that varies over a texture.
fn assign_channels(
    maps: &mut Vec<RegionMap>,
    primitive: usize,
    regions: &PrimitiveRegions,
    shading: &Shading,
) -> [usize; SLOTS] {
    let Some(layout) = &regions.painting.layout else { return [CHANNELS; SLOTS] };
    let wanted = regions.rules.each_ref().map(|rule| {
        (!matches!(rule, Rule::Always(_))).then(|| (rule.clone(), regions.painting.clone()))
    });
    if wanted.iter().all(Option::is_none) {
        return [CHANNELS; SLOTS];
    }
    let has_room = |map: &RegionMap| {
        let new = wanted.iter().flatten().filter(|it| !map.channels.contains(it)).count();
        map.shading == *shading && map.layout == *layout && map.channels.len() + new <= CHANNELS
    };
    let at = maps.iter().position(has_room).unwrap_or_else(|| {
        let (shading, layout) = (shading.clone(), layout.clone());
        maps.push(RegionMap { shading, layout, channels: Vec::new(), primitives: Vec::new() });
        maps.len() - 1
    });
    let RegionMap { channels, primitives, .. } = &mut maps[at];
    primitives.push(primitive);
    wanted.map(|channel| {
        let Some(channel) = channel else { return CHANNELS };
        channels.iter().position(|known| *known == channel).unwrap_or_else(|| {
            channels.push(channel);
            channels.len() - 1
        })
    })
}

impl RegionMap {
    fn bake(&self) -> Texture {
        let masks = self.channels.iter().filter_map(|(rule, _)| rule.largest_mask());
        let [width, height] = masks
            .fold(self.layout.size(), |size, mask| [0, 1].map(|at| size[at].max(mask.size()[at])))
            .map(|side| side.min(MAX_MAP_SIDE));
        let mut image = RgbaImage::new(width, height);
        image.par_chunks_mut(4 * width as usize).enumerate().for_each(|(y, row)| {
            for (channel, (rule, painting)) in self.channels.iter().enumerate() {
                // Neighbouring texels are mostly equal, and converting a colour is the slow step.
                let mut last = (painting.texels(Vec2::ZERO), painting.at(Vec2::ZERO, Vec3::ONE));
                for (x, texel) in row.chunks_exact_mut(4).enumerate() {
                    let uv = (Vec2::new(x as f32, y as f32) + 0.5)
                        / Vec2::new(width as f32, height as f32);
                    let texels = painting.texels(uv);
                    if texels != last.0 {
                        last = (texels, painting.at(uv, Vec3::ONE));
                    }
                    last.1.uv = uv;
                    texel[channel] = unit_byte(rule.weight(&last.1));
                }
            }
        });
        Texture { image: Arc::new(image), ..self.layout.clone() }
    }
}

/// What the regions add to a [`SurfaceSample`](super::shading::SurfaceSample). It can be summed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RegionSample {
    /// For each slot, this holds the colour that its region contributes, and then its weight times
    /// its brightness relative to the region's mean.
    colors: [Vec4; SLOTS],
    /// For each slot, this holds the emitted light that its region contributes.
    glows: Vec4,
}

impl RegionSample {
    /// `texel` is that of the region map, and `glow` the largest channel of the emitted light.
    pub fn of(
        corners: [&RegionVertex; 3],
        barycentrics: Vec3,
        texel: [u8; 4],
        color: Vec3,
        glow: f32,
    ) -> Self {
        let mut sample = Self::default();
        for (slot, &[red, green, blue, channel]) in corners[0].slots.iter().enumerate() {
            let weights = Vec3::from(corners.map(|corner| f32::from(corner.weights[slot])));
            if weights == Vec3::ZERO {
                continue;
            }
            let mapped = f32::from(texel.get(usize::from(channel)).copied().unwrap_or(u8::MAX));
            let weight = weights.dot(barycentrics) * mapped / (255.0 * 255.0);
            let mean = (Vec3::from([red, green, blue].map(f32::from)) / 255.0).powf(2.0);
            let shade =
                (brightness(color) + BRIGHTNESS_FLOOR) / (brightness(mean) + BRIGHTNESS_FLOOR);
            sample.colors[slot] = weight * color.extend(shade.min(MAX_BAKED_SHADE));
            sample.glows[slot] = weight * glow;
        }
        sample
    }

    pub fn add(&mut self, other: &Self, weight: f32) {
        self.colors.iter_mut().zip(other.colors).for_each(|(own, other)| *own += weight * other);
        self.glows += weight * other.glows;
    }

    /// Returns a number that differs between regions, which keeps the simplifier from merging two
    /// that the model paints alike. It is 0 outside them all.
    pub fn label(&self) -> f32 {
        let labels = [1.0, 0.45, 0.15, 0.7];
        self.colors.iter().zip(labels).map(|(color, label)| color.w.min(1.0) * label).sum()
    }

    /// Packs it for a baked triangle that has this colour and glow in all.
    pub fn pack(&self, color: Vec3, glow: f32) -> RegionVertex {
        let whole = color.max(Vec3::splat(1e-9)).extend(MAX_BAKED_SHADE);
        RegionVertex {
            slots: self.colors.map(|own| (own / whole).to_array().map(unit_byte)),
            weights: (self.glows / glow.max(1e-9)).to_array().map(unit_byte),
        }
    }
}
