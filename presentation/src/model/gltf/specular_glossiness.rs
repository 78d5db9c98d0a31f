//! Converts `KHR_materials_pbrSpecularGlossiness` to metallic-roughness. The metalness is solved so
//! that both models reflect as much light head-on, as in the example that Khronos published with
//! the extension.

use glam::{Vec3, Vec4};
use serde::Deserialize;

use super::texture_info::TextureInfo;
use crate::color::{Color, unit_byte};
use crate::model::error::Fault;
use crate::model::import::budget::Budget;
use crate::model::import::texture_baker::{Operation, TextureBaker};
use crate::model::material::{Material, Texture};

/// This is the share of light that a surface which is not metal reflects head-on.
const DIELECTRIC: f32 = 0.04;

#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct SpecularGlossiness {
    diffuse_factor: Vec4,
    specular_factor: Vec3,
    glossiness_factor: f32,
    pub diffuse_texture: Option<TextureInfo>,
    pub specular_glossiness_texture: Option<TextureInfo>,
}

impl Default for SpecularGlossiness {
    fn default() -> Self {
        Self {
            diffuse_factor: Vec4::ONE,
            specular_factor: Vec3::ONE,
            glossiness_factor: 1.0,
            diffuse_texture: None,
            specular_glossiness_texture: None,
        }
    }
}

impl SpecularGlossiness {
    /// Replaces a material's colour, metalness and roughness. It must come with the diffuse map as
    /// its base colour map, and the specular-glossiness map as its metallic-roughness map.
    pub fn apply(
        &self,
        material: &mut Material,
        baker: &mut TextureBaker,
        budget: &Budget,
    ) -> Result<(), Fault> {
        let diffuse_map = material.base_color_map.take();
        let mut specular_map = material.metallic_roughness_map.take();
        let diffuse = self.diffuse_factor;
        let mut specular =
            self.specular_factor.extend(self.glossiness_factor).clamp(Vec4::ZERO, Vec4::ONE);
        let placing = |map: &Texture| (map.uv_set, map.transform);
        // Maps that lie differently on the surface cannot be baked together.
        let apart =
            |map: &mut Texture| diffuse_map.as_ref().is_some_and(|it| placing(it) != placing(map));
        if let Some(map) = specular_map.take_if(apart) {
            specular *= Color::from_bytes(map.mean_pixel()).to_linear();
        } else if specular_map.is_none() && self.specular_glossiness_texture.is_some() {
            // Without its map, the usual factor of 1 would make a mirror of the whole surface.
            specular = Vec3::splat(DIELECTRIC).extend(1.0 - Material::new(Color::WHITE).roughness);
        }
        let is_dielectric = brightness(specular.truncate()) <= DIELECTRIC;
        if specular_map.is_none() && (is_dielectric || diffuse_map.is_none()) {
            let (color, metallic) = convert(diffuse, specular);
            (material.base_color, material.base_color_map) = (color, diffuse_map);
            (material.metallic, material.roughness) = (metallic, 1.0 - specular.w);
            return Ok(());
        }
        let linear: [f32; 256] =
            std::array::from_fn(|byte| Color::from_bytes([byte as u8; 4]).to_linear().x);
        let decode = |[red, green, blue, alpha]: [u8; 4]| {
            Vec3::from([red, green, blue].map(|byte| linear[usize::from(byte)]))
                .extend(f32::from(alpha) / 255.0)
        };
        let converted = |[a, b]: [[u8; 4]; 2]| convert(diffuse * decode(a), specular * decode(b));
        let (maps, factors) = ([diffuse_map.as_ref(), specular_map.as_ref()], [diffuse, specular]);
        let operation = |name| Operation::new(name, bytemuck::cast_slice(&factors));
        material.base_color_map =
            baker.bake(budget, operation("base colour"), maps, |it| converted(it).0.to_bytes())?;
        material.metallic_roughness_map =
            baker.bake(budget, operation("metallic-roughness"), maps, |pixels| {
                let roughness = 1.0 - specular.w * decode(pixels[1]).w;
                [0, unit_byte(roughness), unit_byte(converted(pixels).1), u8::MAX]
            })?;
        (material.base_color, material.metallic, material.roughness) = (Color::WHITE, 1.0, 1.0);
        Ok(())
    }
}

/// Returns the base colour and the metalness for linear diffuse and specular colours.
fn convert(diffuse: Vec4, specular: Vec4) -> (Color, f32) {
    let (alpha, diffuse, specular) = (diffuse.w, diffuse.truncate(), specular.truncate());
    let (mut color, mut metallic) = (diffuse, 0.0);
    if brightness(specular) > DIELECTRIC {
        let diffuse = diffuse * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
        let b = brightness(diffuse) + brightness(specular) - 2.0 * DIELECTRIC;
        let c = DIELECTRIC - brightness(specular);
        let root = ((b * b - 4.0 * DIELECTRIC * c).sqrt() - b) / (2.0 * DIELECTRIC);
        metallic = root.clamp(0.0, 1.0);
        let from_diffuse = diffuse / (1.0 - metallic).max(1e-6);
        let from_specular = (specular - DIELECTRIC * (1.0 - metallic)) / metallic.max(1e-6);
        color = from_diffuse.lerp(from_specular, metallic * metallic).clamp(Vec3::ZERO, Vec3::ONE);
    }
    (Color::linear(color.x, color.y, color.z).with_alpha(alpha), metallic)
}

fn brightness(color: Vec3) -> f32 {
    (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt()
}
