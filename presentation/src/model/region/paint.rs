//! Applies a model's regions to one primitive: which rule is left for each slot, and what the
//! primitive is painted with at a point.

use glam::{Vec2, Vec3, Vec4};

use super::color_key::ColorKey;
use super::rule::{Paint, Rule};
use super::swatches::{is_of_swatch, keyed_maps};
use super::{ColorSlot, SLOTS};
use crate::color::linear_from_bytes;
use crate::model::data::ModelData;
use crate::model::material::Texture;
use crate::model::mesh::Primitive;

/// A surface that gives off less light than this has no glow for a colour to match.
const FAINTEST_GLOW: f32 = 0.05;

/// What a primitive is painted with, as far as rules can see.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Painting {
    /// This texture says how the maps and masks lie on the primitive. With none, the paint varies
    /// only from vertex to vertex.
    pub layout: Option<Texture>,
    base_color: Vec3,
    color_map: Option<Texture>,
    emissive: Vec3,
    emissive_map: Option<Texture>,
}

impl Painting {
    /// Returns the texels that the paint at `uv` depends on, masks aside.
    pub fn texels(&self, uv: Vec2) -> [[u8; 4]; 2] {
        [&self.color_map, &self.emissive_map]
            .map(|map| map.as_ref().map_or([255; 4], |map| map.texel(uv)))
    }

    /// Returns the paint at transformed UVs. `vertex_color` counts only where there is no layout.
    pub fn at(&self, uv: Vec2, vertex_color: Vec3) -> Paint {
        let texels = self.texels(uv);
        let [color, glow] = texels.map(|texel| linear_from_bytes(texel).truncate());
        let color = self.base_color * if self.layout.is_some() { color } else { vertex_color };
        let glow = self.emissive * glow;
        let strength = glow.max_element();
        Paint {
            color: ColorKey::of(color).with_swatch(is_of_swatch(texels[0])),
            glow: (strength > FAINTEST_GLOW).then(|| ColorKey::of(glow / strength.max(1.0))),
            uv,
        }
    }
}

/// The regions of a model on one of its primitives.
pub(crate) struct PrimitiveRegions {
    /// These do not overlap, and name no part or material.
    pub rules: [Rule; SLOTS],
    pub painting: Painting,
}

impl PrimitiveRegions {
    /// Returns the regions on each of a model's primitives.
    pub fn of_model(model: &ModelData) -> Vec<Self> {
        let maps = keyed_maps(model);
        model.primitives.iter().map(|primitive| Self::new(model, &maps, primitive)).collect()
    }

    fn new(model: &ModelData, keyed_maps: &[Option<Texture>], primitive: &Primitive) -> Self {
        let material = &model.materials[primitive.material as usize];
        let mut rules = ColorSlot::ALL.map(|_| Rule::Always(false));
        for (slot, region) in &model.regions {
            let rule = region.0.on_primitive(&model.parts[primitive.part as usize], &material.name);
            rules = rules.map(|earlier| earlier.and(rule.clone().inverse()));
            rules[*slot as usize] = rule;
        }
        let maps = material.base_color_map.iter().chain(&material.emissive_map);
        let layout = maps.chain(rules.iter().filter_map(Rule::largest_mask)).next().cloned();
        let lies_alike = |map: &Texture| {
            layout
                .as_ref()
                .is_some_and(|it| (it.uv_set, it.transform) == (map.uv_set, map.transform))
        };
        let hides_glow = material.emissive_map.as_ref().is_some_and(|map| !lies_alike(map));
        let mut base_color = material.base_color.to_linear();
        // A texture of weights cannot follow the vertices, so it takes their mean colour.
        if layout.is_some() && !primitive.colors.is_empty() {
            base_color *= primitive.colors.iter().sum::<Vec4>() / primitive.colors.len() as f32;
        }
        let painting = Painting {
            base_color: base_color.truncate(),
            color_map: keyed_maps[primitive.material as usize].clone(),
            emissive: if hides_glow { Vec3::ZERO } else { material.emissive },
            emissive_map: material.emissive_map.clone().filter(|_| !hides_glow),
            layout,
        };
        Self { rules, painting }
    }

    pub fn is_empty(&self) -> bool {
        self.rules.iter().all(|rule| *rule == Rule::Always(false))
    }

    /// Returns each slot's weight at a point with these two sets of UVs.
    pub fn weights(&self, uvs: [Vec2; 2], vertex_color: Vec3) -> [f32; SLOTS] {
        let uv = self.painting.layout.as_ref().map_or(Vec2::ZERO, |map| map.transformed(uvs));
        let paint = self.painting.at(uv, vertex_color);
        self.rules.each_ref().map(|rule| rule.weight(&paint))
    }
}

/// Returns the measure of light and shade that recolouring keeps, as `regions.wgsl` does. The
/// largest channel alone would lose a pattern of strong hues, and luminance alone would make the
/// palest spot of a deep red many times too bright.
pub(crate) fn brightness(color: Vec3) -> f32 {
    0.5 * (color.max_element() + color.dot(Vec3::new(0.2126, 0.7152, 0.0722)))
}
