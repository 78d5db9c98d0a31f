//! Reads a file's materials and textures.

use std::collections::HashMap;

use glam::{Affine2, Vec2, Vec3};
use gltf::json;
use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::{self, Valid};
use serde::{Deserialize, Serialize};

use super::document::Document;
use super::extensions::WEBP;
use super::images::Images;
use super::schema;
use super::schema::known;
use crate::color::Color;
use crate::model::error::{Fault, sanitize_name};
use crate::model::material::{Alpha, Filter, Material, Sampler, Texture, Wrap};

/// A material, and which of a primitive's `TEXCOORD_n` its two UV sets are.
#[derive(Clone)]
pub(super) struct LoadedMaterial {
    pub material: Material,
    pub uv_sources: [u32; 2],
}

#[derive(Default)]
pub(super) struct Materials {
    images: Images,
    read: HashMap<usize, LoadedMaterial>,
}

/// What the five kinds of map have in common.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureInfo {
    index: usize,
    #[serde(default)]
    tex_coord: u32,
    #[serde(default)]
    extensions: TextureInfoExtensions,
}

#[derive(Default, Deserialize)]
struct TextureInfoExtensions {
    #[serde(rename = "KHR_texture_transform", default)]
    transform: json::extensions::texture::TextureTransform,
}

#[derive(Deserialize)]
struct Webp {
    source: usize,
}

impl TextureInfo {
    fn of(info: Option<&impl Serialize>) -> Result<Option<Self>, Fault> {
        serde_json::to_value(info).and_then(serde_json::from_value).map_err(Fault::invalid)
    }

    fn uv_source(&self) -> u32 {
        self.extensions.transform.tex_coord.unwrap_or(self.tex_coord)
    }
}

impl Materials {
    pub fn get(
        &mut self,
        document: &Document,
        index: Option<usize>,
    ) -> Result<LoadedMaterial, Fault> {
        // glTF's default is rough bare metal, which looks dull without surroundings to reflect.
        let default_material =
            || LoadedMaterial { material: Material::new(Color::WHITE), uv_sources: [0, 1] };
        let Some(index) = index else { return Ok(default_material()) };
        if !self.read.contains_key(&index) {
            let loaded =
                document.root.materials.read(index, |json| self.convert(document, json))?;
            self.read.insert(index, loaded);
        }
        Ok(self.read[&index].clone())
    }

    fn convert(
        &mut self,
        document: &Document,
        json: &json::Material,
    ) -> Result<LoadedMaterial, Fault> {
        let name = sanitize_name(json.name.as_deref().unwrap_or_default());
        let pbr = &json.pbr_metallic_roughness;
        let maps = [
            TextureInfo::of(pbr.base_color_texture.as_ref())?,
            TextureInfo::of(json.normal_texture.as_ref())?,
            TextureInfo::of(pbr.metallic_roughness_texture.as_ref())?,
            TextureInfo::of(json.emissive_texture.as_ref())?,
            TextureInfo::of(json.occlusion_texture.as_ref())?,
        ];
        let uv_sources =
            choose_uv_sources(maps.iter().flatten().map(TextureInfo::uv_source).collect());
        let [base, normal, metal, emissive, occlusion] = maps.map(|map| {
            let Some(map) = map else { return Ok(None) };
            match uv_sources.iter().position(|&source| source == map.uv_source()) {
                Some(uv_set) => self.texture(document, &map, uv_set as u8),
                None => {
                    document
                        .warn(format_args!("material \"{name}\" loses a map on a third UV set"));
                    Ok(None)
                }
            }
        });
        let extensions = json.extensions.as_ref();
        let strength = extensions.and_then(|it| it.emissive_strength.as_ref());
        let [red, green, blue, alpha] = pbr.base_color_factor.0;
        // Without its map, the usual factor of 1 would light up the whole surface.
        let emissive_map_is_missing =
            json.emissive_texture.is_some() && matches!(emissive, Ok(None));
        let strength = if emissive_map_is_missing {
            0.0
        } else {
            strength.map_or(1.0, |it| it.emissive_strength.0)
        };
        let material = Material {
            name,
            base_color: Color::linear(red, green, blue).with_alpha(alpha),
            metallic: pbr.metallic_factor.0.clamp(0.0, 1.0),
            roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
            emissive: Vec3::from(json.emissive_factor.0) * strength,
            normal_scale: json.normal_texture.as_ref().map_or(1.0, |map| map.scale),
            occlusion_strength: json.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0),
            alpha: match known(&json.alpha_mode, "alphaMode")? {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => Alpha::Mask(json.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0)),
                AlphaMode::Blend => Alpha::Blend,
            },
            double_sided: json.double_sided,
            unlit: extensions.is_some_and(|it| it.unlit.is_some()),
            base_color_map: base?,
            metallic_roughness_map: metal?,
            normal_map: normal?,
            occlusion_map: occlusion?,
            emissive_map: emissive?,
        };
        material.check()?;
        Ok(LoadedMaterial { material, uv_sources })
    }

    fn texture(
        &mut self,
        document: &Document,
        map: &TextureInfo,
        uv_set: u8,
    ) -> Result<Option<Texture>, Fault> {
        document.root.textures.read(map.index, |texture| {
            let others = texture.extensions.as_ref().map(|extensions| &extensions.others);
            let webp =
                schema::extension::<Webp>(others, WEBP, &document.budget)?.map(|webp| webp.source);
            // The `gltf` crate marks an absent source with the largest index.
            let fallback =
                Some(texture.source.value()).filter(|&source| source != u32::MAX as usize);
            if webp.or(fallback).is_none() {
                document
                    .warn(format_args!("textures[{}] is left plain: it has no image", map.index));
            }
            for source in webp.into_iter().chain(fallback) {
                let Some(image) = self.images.get(document, source)? else { continue };
                let sampler = match texture.sampler {
                    Some(index) => document.root.samplers.read(index.value(), sampler)?,
                    None => Sampler::SMOOTH,
                };
                let uvs = &map.extensions.transform;
                // V points down, so glTF's counter-clockwise angle is a negative one.
                let (scale, offset) = (Vec2::from(uvs.scale.0), Vec2::from(uvs.offset.0));
                let transform =
                    Affine2::from_scale_angle_translation(scale, -uvs.rotation.0, offset);
                return Ok(Some(Texture { image, sampler, uv_set, transform }));
            }
            Ok(None)
        })
    }
}

/// Chooses the two `TEXCOORD_n` sets to keep. Sets 0 and 1 keep their places, and higher ones take
/// a place that no map uses.
fn choose_uv_sources(used: Vec<u32>) -> [u32; 2] {
    let mut sources = [0, 1];
    for &wanted in &used {
        let free = sources.iter().position(|source| !used.contains(source));
        if let Some(free) = free.filter(|_| !sources.contains(&wanted)) {
            sources[free] = wanted;
        }
    }
    sources
}

fn sampler(json: &json::texture::Sampler) -> Result<Sampler, Fault> {
    use Filter::{Linear, Nearest};
    let wrap = |mode: &Checked<WrappingMode>, field| {
        known(mode, field).map(|mode| match mode {
            WrappingMode::Repeat => Wrap::Repeat,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
            WrappingMode::ClampToEdge => Wrap::Clamp,
        })
    };
    let (minify, mipmap) = match json.min_filter {
        Some(Valid(MinFilter::Nearest)) => (Nearest, None),
        Some(Valid(MinFilter::Linear)) => (Linear, None),
        Some(Valid(MinFilter::NearestMipmapNearest)) => (Nearest, Some(Nearest)),
        Some(Valid(MinFilter::LinearMipmapNearest)) => (Linear, Some(Nearest)),
        Some(Valid(MinFilter::NearestMipmapLinear)) => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    let magnify = if json.mag_filter == Some(Valid(MagFilter::Nearest)) { Nearest } else { Linear };
    let wrap = [wrap(&json.wrap_s, "wrapS")?, wrap(&json.wrap_t, "wrapT")?];
    Ok(Sampler { wrap, magnify, minify, mipmap })
}
