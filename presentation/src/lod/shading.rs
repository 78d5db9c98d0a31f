//! Evaluates materials on the CPU: which primitives are shaded alike and can share a draw, and what
//! one point of a surface looks like.

use glam::{Vec2, Vec3, Vec4};

use super::mesh::Shading;
use super::regions::RegionSample;
use super::vertex::FullVertex;
use crate::color::{Color, linear_from_bytes, unit_byte};
use crate::model::data::ModelData;
use crate::model::material::{Alpha, Material, Texture};

/// A blended surface with at least this alpha is drawn as an opaque one.
pub(crate) const OPAQUE_ALPHA: f32 = 0.98;

/// Returns the shading of each of a model's primitives.
pub(super) fn shadings(model: &ModelData) -> Vec<Shading> {
    // Exporters often ask for blending where nothing is see-through.
    let is_opaque = |material: &Material| {
        let opaque_texel = |texel: &image::Rgba<u8>| f32::from(texel[3]) >= 255.0 * OPAQUE_ALPHA;
        material.alpha == Alpha::Blend
            && material.base_color.to_linear().w >= 1.0
            && material.base_color_map.iter().all(|map| map.image.pixels().all(opaque_texel))
    };
    let opaque: Vec<bool> = model.materials.iter().map(is_opaque).collect();
    let mut atlas = vec![true; model.materials.len()];
    for primitive in &model.primitives {
        let repeats = |map: &Texture| {
            let mut uvs = primitive.uvs[usize::from(map.uv_set)].iter();
            uvs.any(|&uv| (map.transform.transform_point2(uv) - 0.5).abs().max_element() > 0.51)
        };
        let texture_maps = model.materials[primitive.material as usize].maps();
        atlas[primitive.material as usize] &= !texture_maps.into_iter().flatten().any(repeats);
    }
    let shadings = model.primitives.iter().map(|primitive| {
        let mut material = Material {
            name: String::new(),
            base_color: Color::WHITE,
            metallic: 1.0,
            roughness: 1.0,
            ..model.materials[primitive.material as usize].clone()
        };
        if opaque[primitive.material as usize] && primitive.colors.iter().all(|at| at.w >= 1.0) {
            material.alpha = Alpha::Opaque;
        }
        let flat = primitive.normals.is_empty();
        let tangents = !flat && !primitive.tangents.is_empty() && material.normal_map.is_some();
        let atlas = atlas[primitive.material as usize];
        Shading::Material { material: Box::new(material), flat, tangents, atlas }
    });
    shadings.collect()
}

/// The surface properties that a baked triangle keeps. Samples can be summed and scaled.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SurfaceSample {
    /// The linear colour, with opacity in `w`.
    pub color: Vec4,
    /// The four values are those of a vertex, but the tint's share is multiplied by the brightness,
    /// so that it averages fairly.
    pub metallic_roughness: Vec4,
    /// The emitted light, with occlusion in `w`.
    pub emissive: Vec4,
    pub normal: Vec3,
    pub regions: RegionSample,
}

impl SurfaceSample {
    /// Samples a material at barycentric coordinates within a triangle. The normal is left at zero.
    pub fn of(material: &Material, corners: [&FullVertex; 3], barycentrics: Vec3) -> Self {
        let interpolate = |attribute: fn(&FullVertex) -> Vec4| {
            barycentrics.x * attribute(corners[0])
                + barycentrics.y * attribute(corners[1])
                + barycentrics.z * attribute(corners[2])
        };
        let uvs =
            interpolate(|at| Vec4::from((Vec2::from(at.base.uv), Vec2::from(at.extra.second_uv))));
        let uvs = [Vec2::new(uvs.x, uvs.y), Vec2::new(uvs.z, uvs.w)];
        let [color, metallic_roughness, _, occlusion, emissive, regions] =
            material.maps().map(|map| map.map_or([255; 4], |map| map.texel(map.transformed(uvs))));
        let unorm = |bytes: [u8; 4]| Vec4::from_array(bytes.map(f32::from)) / 255.0;
        let mut color = interpolate(FullVertex::color) * linear_from_bytes(color);
        color.w = match material.alpha {
            Alpha::Opaque => 1.0,
            Alpha::Mask(cutoff) => f32::from(u8::from(color.w >= cutoff)),
            Alpha::Blend => color.w,
        };
        let ambient = 1.0 + material.occlusion_strength * (unorm(occlusion).x - 1.0);
        let emissive = material.emissive * linear_from_bytes(emissive).truncate();
        let of_regions = corners.map(|corner| &corner.regions);
        let (rgb, glow) = (color.truncate(), emissive.max_element());
        Self {
            color,
            metallic_roughness: unorm(corners[0].base.metallic_roughness)
                * unorm([metallic_roughness[2], metallic_roughness[1], 255, 255])
                    .with_z(brightness(color)),
            emissive: emissive.extend(ambient),
            normal: Vec3::ZERO,
            regions: RegionSample::of(of_regions, barycentrics, regions, rgb, glow),
        }
    }

    pub fn add(&mut self, other: &Self, weight: f32) {
        self.color += weight * other.color;
        self.metallic_roughness += weight * other.metallic_roughness;
        self.emissive += weight * other.emissive;
        self.normal += weight * other.normal;
        self.regions.add(&other.regions, weight);
    }

    /// Packs metalness, roughness, tint and unlit as a vertex holds them.
    pub fn metallic_roughness_bytes(&self) -> [u8; 4] {
        self.metallic_roughness
            .with_z(self.metallic_roughness.z / brightness(self.color))
            .to_array()
            .map(unit_byte)
    }

    /// Returns the colour, and how far the figure's own colours change it, on a roughly perceptual scale.
    pub fn appearance(&self) -> Vec4 {
        let changed = 0.25 * (self.metallic_roughness.z + self.regions.label());
        let light = (self.color + self.emissive).min(Vec4::ONE).with_w(changed);
        Vec4::from_array(light.to_array().map(f32::sqrt))
    }
}

fn brightness(color: Vec4) -> f32 {
    color.truncate().element_sum() / 3.0 + 1e-4
}
