//! Reads a file's materials and textures.

use std::collections::HashMap;

use glam::Vec3;
use gltf::json;
use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::{self, Invalid, Valid};
use serde::Deserialize;

use super::document::Document;
use super::extensions::{BASISU, MTOON, SPECULAR_GLOSSINESS, WEBP};
use super::images::Images;
use super::mtoon::{UnityMaterial, make_matt};
use super::schema;
use super::specular_glossiness::SpecularGlossiness;
use super::texture_info::TextureInfo;
use crate::color::Color;
use crate::model::error::{Fault, sanitize_name};
use crate::model::import::texture_baker::TextureBaker;
use crate::model::material::{Alpha, Filter, Material, Sampler, Texture, Wrap};

/// A material, and which of a primitive's `TEXCOORD_n` its two UV sets are.
#[derive(Clone)]
pub(super) struct LoadedMaterial {
    pub material: Material,
    pub uv_sources: [u32; 2],
    /// MToon ignores vertex colours, in which avatars keep other data.
    pub uses_vertex_colors: bool,
}

#[derive(Default)]
pub(super) struct Materials {
    images: Images,
    baker: TextureBaker,
    read: HashMap<usize, LoadedMaterial>,
}

/// An extension that gives a texture an image in another format.
#[derive(Deserialize)]
struct OtherSource {
    source: Option<usize>,
}

impl Materials {
    pub fn get(
        &mut self,
        document: &Document,
        index: Option<usize>,
    ) -> Result<LoadedMaterial, Fault> {
        // glTF's default is rough bare metal, which looks dull without surroundings to reflect.
        let default_material = || LoadedMaterial {
            material: Material::new(Color::WHITE),
            uv_sources: [0, 1],
            uses_vertex_colors: true,
        };
        let Some(index) = index else { return Ok(default_material()) };
        if !self.read.contains_key(&index) {
            let unity = document.root.vrm0.materials.get(index).filter(|it| it.is_custom());
            let loaded =
                document.root.materials.read(index, |json| self.convert(document, json, unity))?;
            self.read.insert(index, loaded);
        }
        Ok(self.read[&index].clone())
    }

    fn convert(
        &mut self,
        document: &Document,
        json: &json::Material,
        unity: Option<&UnityMaterial>,
    ) -> Result<LoadedMaterial, Fault> {
        let name = sanitize_name(json.name.as_deref().unwrap_or_default());
        let pbr = &json.pbr_metallic_roughness;
        let extensions = json.extensions.as_ref();
        let others = extensions.map(|it| &it.others);
        let glossy: Option<SpecularGlossiness> =
            schema::extension(others, SPECULAR_GLOSSINESS, &document.budget)?;
        let (base, metal) = match &glossy {
            Some(it) => (it.diffuse_texture.clone(), it.specular_glossiness_texture.clone()),
            None => (
                TextureInfo::of(pbr.base_color_texture.as_ref())?,
                TextureInfo::of(pbr.metallic_roughness_texture.as_ref())?,
            ),
        };
        let maps = [
            base.or_else(|| unity?.main_texture().map(TextureInfo::plain)),
            TextureInfo::of(json.normal_texture.as_ref())?,
            metal,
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
        let mut material = Material {
            name,
            base_color: Color::linear(red, green, blue).with_alpha(alpha),
            metallic: pbr.metallic_factor.0.clamp(0.0, 1.0),
            roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
            emissive: Vec3::from(json.emissive_factor.0) * strength,
            normal_scale: json.normal_texture.as_ref().map_or(1.0, |map| map.scale),
            occlusion_strength: json.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0),
            alpha: match json.alpha_mode {
                Valid(AlphaMode::Opaque) => Alpha::Opaque,
                Valid(AlphaMode::Mask) => Alpha::Mask(json.alpha_cutoff.map_or(0.5, |it| it.0)),
                Valid(AlphaMode::Blend) => Alpha::Blend,
                Invalid => {
                    document
                        .warn("a material is left opaque: its `alphaMode` has an unknown value");
                    Alpha::Opaque
                }
            },
            double_sided: json.double_sided,
            unlit: extensions.is_some_and(|it| it.unlit.is_some()),
            base_color_map: base?,
            metallic_roughness_map: metal?,
            normal_map: normal?,
            occlusion_map: occlusion?,
            emissive_map: emissive?,
            region_map: None,
        };
        if let Some(glossy) = glossy {
            glossy.apply(&mut material, &mut self.baker, &document.budget)?;
        }
        if let Some(unity) = unity {
            unity.apply(&mut material);
        }
        let is_mtoon = unity.is_some_and(UnityMaterial::is_mtoon)
            || others.is_some_and(|it| it.contains_key(MTOON));
        if is_mtoon {
            make_matt(&mut material);
        }
        material.check()?;
        Ok(LoadedMaterial { material, uv_sources, uses_vertex_colors: !is_mtoon })
    }

    fn texture(
        &mut self,
        document: &Document,
        map: &TextureInfo,
        uv_set: u8,
    ) -> Result<Option<Texture>, Fault> {
        document.root.textures.read(map.index, |texture| {
            let others = texture.extensions.as_ref().map(|extensions| &extensions.others);
            let source_in = |name| {
                let extension = schema::extension::<OtherSource>(others, name, &document.budget);
                extension.map(|it| it.and_then(|it| it.source))
            };
            let basis = if cfg!(feature = "ktx2") { source_in(BASISU)? } else { None };
            let webp = source_in(WEBP)?;
            // The `gltf` crate marks an absent source with the largest index.
            let fallback =
                Some(texture.source.value()).filter(|&source| source != u32::MAX as usize);
            if webp.or(basis).or(fallback).is_none() {
                document.warn(format_args!(
                    "textures[{}] is left plain: it has no image that is read",
                    map.index
                ));
            }
            for source in [webp, basis, fallback].into_iter().flatten() {
                let Some(image) = self.images.get(document, source)? else { continue };
                let sampler = match texture.sampler {
                    Some(index) => sampler(document.root.samplers.get(index.value())?),
                    None => Sampler::SMOOTH,
                };
                return Ok(Some(Texture { image, sampler, uv_set, transform: map.transform() }));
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

/// Reads a sampler. A value that glTF does not list counts as absent.
fn sampler(json: &json::texture::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};
    let wrap = |mode: Checked<WrappingMode>| match mode {
        Valid(WrappingMode::Repeat) | Invalid => Wrap::Repeat,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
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
    Sampler { wrap: [json.wrap_s, json.wrap_t].map(wrap), magnify, minify, mipmap }
}
