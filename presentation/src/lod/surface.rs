//! Materials on the CPU: which parts can share a draw, and what a point of one looks like.

use std::sync::LazyLock;

use glam::{Vec2, Vec3, Vec4};

use super::vertex::{Coat, Corner};
use crate::color::{Color, unit_byte};
use crate::model::data::ModelData;
use crate::model::material::{Alpha, Material, Texture, Wrap};

/// A blended surface with at least this alpha is drawn as a solid one.
pub(crate) const SOLID_ALPHA: f32 = 0.98;

/// The linear value of each sRGB byte.
pub(crate) static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| Color::from_bytes([byte as u8; 4]).to_linear().x));

/// Base colour, metalness and roughness, normals, occlusion, emission.
pub(crate) fn maps(material: &Material) -> [Option<&Texture>; 5] {
    [
        &material.base_color_map,
        &material.metallic_roughness_map,
        &material.normal_map,
        &material.occlusion_map,
        &material.emissive_map,
    ]
    .map(Option::as_ref)
}

/// The coat of each primitive.
pub(super) fn coats(model: &ModelData) -> Vec<Coat> {
    // Exporters often ask for blending where nothing is see-through.
    let is_solid = |material: &Material| {
        let solid_texel = |texel: &image::Rgba<u8>| f32::from(texel[3]) >= 255.0 * SOLID_ALPHA;
        material.alpha == Alpha::Blend
            && material.base_color.to_linear().w >= 1.0
            && material.base_color_map.iter().all(|map| map.image.pixels().all(solid_texel))
    };
    let solid: Vec<bool> = model.materials.iter().map(is_solid).collect();
    let mut atlas = vec![true; model.materials.len()];
    for primitive in &model.primitives {
        let repeats = |map: &Texture| {
            let mut uvs = primitive.uvs[usize::from(map.uv_set)].iter();
            uvs.any(|&uv| (map.transform.transform_point2(uv) - 0.5).abs().max_element() > 0.51)
        };
        let maps = maps(&model.materials[primitive.material as usize]);
        atlas[primitive.material as usize] &= !maps.into_iter().flatten().any(repeats);
    }
    let coats = model.primitives.iter().map(|primitive| {
        let mut material = Material {
            name: String::new(),
            base_color: Color::WHITE,
            metallic: 1.0,
            roughness: 1.0,
            ..model.materials[primitive.material as usize].clone()
        };
        if solid[primitive.material as usize] && primitive.colors.iter().all(|at| at.w >= 1.0) {
            material.alpha = Alpha::Opaque;
        }
        let flat = primitive.normals.is_empty();
        let tangents = !flat && !primitive.tangents.is_empty() && material.normal_map.is_some();
        let atlas = atlas[primitive.material as usize];
        Coat::Material { material: Box::new(material), flat, tangents, atlas }
    });
    coats.collect()
}

/// All that a painted triangle keeps of the surface it covers. It can be summed and scaled.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Swatch {
    /// Then opacity.
    pub color: Vec4,
    /// As in a vertex, but the tint's share is times the brightness, so that it averages fairly.
    pub finish: Vec4,
    /// Then occlusion.
    pub emissive: Vec4,
    pub normal: Vec3,
}

impl Swatch {
    /// The look of the point with these shares of a triangle's corners. It has no normal yet.
    pub fn of(material: &Material, corners: [&Corner; 3], shares: Vec3) -> Self {
        let mixed = |lanes: fn(&Corner) -> Vec4| {
            shares.x * lanes(corners[0])
                + shares.y * lanes(corners[1])
                + shares.z * lanes(corners[2])
        };
        let uvs =
            mixed(|at| Vec4::from((Vec2::from(at.vertex.uv), Vec2::from(at.extra.second_uv))));
        let [color, finish, _, occlusion, emissive] =
            maps(material).map(|map| map.map_or([255; 4], |map| texel(map, uvs)));
        let plain = |bytes: [u8; 4]| Vec4::from_array(bytes.map(f32::from)) / 255.0;
        let decoded = |bytes: [u8; 4]| {
            Vec4::from_array(bytes.map(|byte| LINEAR[usize::from(byte)])).with_w(plain(bytes).w)
        };
        let mut color = mixed(Corner::color) * decoded(color);
        color.w = match material.alpha {
            Alpha::Opaque => 1.0,
            Alpha::Mask(cutoff) => f32::from(u8::from(color.w >= cutoff)),
            Alpha::Blend => color.w,
        };
        let open = 1.0 + material.occlusion_strength * (plain(occlusion).x - 1.0);
        Self {
            color,
            finish: plain(corners[0].vertex.finish)
                * plain([finish[2], finish[1], 255, 255]).with_z(brightness(color)),
            emissive: (material.emissive * decoded(emissive).truncate()).extend(open),
            normal: Vec3::ZERO,
        }
    }

    pub fn add(&mut self, other: &Self, weight: f32) {
        self.color += weight * other.color;
        self.finish += weight * other.finish;
        self.emissive += weight * other.emissive;
        self.normal += weight * other.normal;
    }

    /// The finish as a vertex holds it.
    pub fn finish_bytes(&self) -> [u8; 4] {
        self.finish.with_z(self.finish.z / brightness(self.color)).to_array().map(unit_byte)
    }

    /// Its colour and the tint's share, in about the steps that an eye sees.
    pub fn appearance(&self) -> Vec4 {
        let light = (self.color + self.emissive).min(Vec4::ONE).with_w(0.25 * self.finish.z);
        Vec4::from_array(light.to_array().map(f32::sqrt))
    }
}

fn brightness(color: Vec4) -> f32 {
    color.truncate().element_sum() / 3.0 + 1e-4
}

fn texel(map: &Texture, uvs: Vec4) -> [u8; 4] {
    let uv = if map.uv_set == 0 { Vec2::new(uvs.x, uvs.y) } else { Vec2::new(uvs.z, uvs.w) };
    let uv = map.transform.transform_point2(uv);
    let index = |at: f32, wrap: Wrap, side: u32| {
        let wrapped = match wrap {
            Wrap::Repeat => at.rem_euclid(1.0),
            Wrap::Mirror => 1.0 - (at.rem_euclid(2.0) - 1.0).abs(),
            Wrap::Clamp => at,
        };
        ((wrapped * side as f32) as u32).min(side - 1)
    };
    let (width, height) = map.image.dimensions();
    let [across, down] = map.sampler.wrap;
    map.image.get_pixel(index(uv.x, across, width), index(uv.y, down, height)).0
}
