//! Converts an FBX file's materials to metallic-roughness. Lambert and Phong become a surface that
//! is not metal; ufbx maps the physically based materials of Maya, 3ds Max and Blender to one set
//! of properties.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use ufbx::{MaterialMap, ShaderType};

use super::document::{Document, place};
use super::math;
use super::textures::{Textures, file_texture};
use crate::color::Color;
use crate::model::error::{Fault, sanitize_name};
use crate::model::import::texture_baker::{Operation, TextureBaker};
use crate::model::material::{Alpha, Material, Texture};

/// Phong's shininess is mostly left at a default, which would look like wet plastic.
const MIN_PHONG_ROUGHNESS: f32 = 0.6;
/// Exporters disagree on which way opacity runs, so a surface with less is taken to be opaque.
const MIN_OPACITY: f32 = 0.01;

/// One of the model's materials, and what it needs from a mesh.
#[derive(Clone, Copy)]
pub(super) struct LoadedMaterial<'a> {
    pub index: u32,
    /// The names of the UV sets that its maps read. One that the mesh lacks means its first.
    pub uv_sets: [Option<&'a str>; 2],
    /// Under a texture, vertex colours are mostly masks for a game's own shaders.
    pub uses_vertex_colors: bool,
}

pub(super) struct Materials<'a> {
    document: &'a Document,
    textures: Textures<'a>,
    baker: TextureBaker,
    /// This is keyed by a material's `typed_id`.
    read: HashMap<Option<u32>, LoadedMaterial<'a>>,
    /// The UV sets of the material that is being converted.
    uv_sets: [Option<&'a str>; 2],
}

impl<'a> Materials<'a> {
    pub fn new(document: &'a Document) -> Self {
        let (baker, read, uv_sets) = Default::default();
        Self { document, textures: Textures::new(document), baker, read, uv_sets }
    }

    /// Returns a material, after adding it to `all` if it is new.
    pub fn get(
        &mut self,
        fbx: Option<&'a ufbx::Material>,
        all: &mut Vec<Material>,
    ) -> Result<LoadedMaterial<'a>, Fault> {
        let key = fbx.map(|it| it.element.typed_id);
        if !self.read.contains_key(&key) {
            self.document.budget.data(1, size_of::<Material>())?;
            self.uv_sets = [None; 2];
            let material = match fbx {
                Some(fbx) => {
                    self.convert(fbx).map_err(|it| it.at(place("material", &fbx.element)))?
                }
                None => Material::new(Color::WHITE),
            };
            let (index, uv_sets) = (all.len() as u32, self.uv_sets);
            let uses_vertex_colors =
                fbx.is_none_or(|it| file_texture(&it.pbr.base_color).is_none());
            self.read.insert(key, LoadedMaterial { index, uv_sets, uses_vertex_colors });
            all.push(material);
        }
        Ok(self.read[&key])
    }

    fn convert(&mut self, fbx: &'a ufbx::Material) -> Result<Material, Fault> {
        let pbr = &fbx.pbr;
        let mut material = Material::new(Color::WHITE).with_name(&fbx.element.name);
        // In FBX a texture replaces a colour, where in glTF it multiplies one.
        material.base_color_map = self.map(&[&pbr.base_color, &fbx.fbx.diffuse_color])?;
        if material.base_color_map.is_none() {
            let color = value(&pbr.base_color).or(value(&fbx.fbx.diffuse_color));
            let color = color.map_or(Vec3::ONE, Vec4::truncate)
                * number(&pbr.base_factor).filter(|&it| it > 0.0).unwrap_or(1.0);
            // Maya leaves the colour black under a texture.
            if color != Vec3::ZERO || file_texture(&pbr.base_color).is_none() {
                material.base_color = Color::linear(color.x, color.y, color.z);
            }
        }
        material.emissive_map = self.map(&[&pbr.emission_color])?;
        let emitted = match (&material.emissive_map, file_texture(&pbr.emission_color)) {
            (Some(_), _) => Vec3::ONE,
            (None, Some(_)) => Vec3::ZERO,
            (None, None) => value(&pbr.emission_color).unwrap_or_default().truncate(),
        };
        material.emissive = emitted * number(&pbr.emission_factor).unwrap_or(1.0);
        material.normal_map = match self.map(&[&pbr.normal_map, &fbx.fbx.normal_map])? {
            Some(map) => Some(map),
            // Artists put normal maps in the slot for height maps as often as in their own.
            None => self.map(&[&fbx.fbx.bump])?.filter(is_normal_map),
        };
        material.occlusion_map = self.map(&[&pbr.ambient_occlusion])?;
        material.double_sided = fbx.features.double_sided.enabled;
        material.unlit = fbx.features.unlit.enabled;
        self.set_metallic_roughness(fbx, &mut material)?;
        self.set_opacity(fbx, &mut material)?;
        material.check()?;
        Ok(material)
    }

    fn set_metallic_roughness(
        &mut self,
        fbx: &'a ufbx::Material,
        material: &mut Material,
    ) -> Result<(), Fault> {
        use ShaderType::{FbxLambert, FbxPhong, Unknown};
        let pbr = &fbx.pbr;
        let roughness = number(&pbr.roughness).unwrap_or(material.roughness);
        if let Unknown | FbxLambert | FbxPhong = fbx.shader_type {
            material.roughness = roughness.clamp(MIN_PHONG_ROUGHNESS, 1.0);
            return Ok(());
        }
        let (metal_map, rough_map) = (self.map(&[&pbr.metalness])?, self.map(&[&pbr.roughness])?);
        let gloss_map = if rough_map.is_none() { self.map(&[&pbr.glossiness])? } else { None };
        let (inverted, rough_map) = (gloss_map.is_some(), rough_map.or(gloss_map));
        // Blender takes Phong's reflection factor for metalness when it imports a character, and
        // writes that out again, so textured skin and cloth would come out as metal.
        let is_doubtful =
            fbx.shader_type == ShaderType::BlenderPhong && material.base_color_map.is_some();
        let metallic = number(&pbr.metalness).filter(|_| !is_doubtful).unwrap_or(0.0);
        material.metallic = if metal_map.is_some() { 1.0 } else { metallic.clamp(0.0, 1.0) };
        material.roughness = if rough_map.is_some() { 1.0 } else { roughness.clamp(0.0, 1.0) };
        // An image that serves for both is taken to be packed as in glTF, and the others are grey.
        material.metallic_roughness_map = self.baker.bake(
            &self.document.budget,
            Operation::new(
                if inverted { "metallic-glossiness" } else { "metallic-roughness" },
                &[],
            ),
            [rough_map.as_ref(), metal_map.as_ref()],
            |[[_, rough, ..], [.., metal, _]]| {
                [0, if inverted { !rough } else { rough }, metal, u8::MAX]
            },
        )?;
        Ok(())
    }

    fn set_opacity(
        &mut self,
        fbx: &'a ufbx::Material,
        material: &mut Material,
    ) -> Result<(), Fault> {
        let maps = [&fbx.pbr.opacity, &fbx.fbx.transparency_color, &fbx.fbx.transparency_factor];
        if maps.iter().all(|map| file_texture(map).is_none()) {
            let opacity = opacity(fbx);
            if (MIN_OPACITY..1.0 - MIN_OPACITY).contains(&opacity) {
                material.base_color = material.base_color.with_alpha(opacity);
                material.alpha = Alpha::Blend;
            }
            return Ok(());
        }
        let Some(mask) = self.map(&maps)? else { return Ok(()) };
        // Many materials can share one image, so searching it is charged too.
        self.document.budget.image(mask.rgba().len() / 64)?;
        let alphas = || mask.image.pixels().map(|pixel| pixel[3]);
        let has_alpha = alphas().any(|alpha| alpha < 128) && alphas().any(|alpha| alpha >= 128);
        let base = material.base_color_map.as_ref();
        if base.is_some_and(|base| std::sync::Arc::ptr_eq(&base.image, &mask.image)) {
            if !has_alpha {
                return Ok(());
            }
        } else {
            material.base_color_map = self.baker.bake(
                &self.document.budget,
                Operation::new(if has_alpha { "alpha as opacity" } else { "grey as opacity" }, &[]),
                [base, Some(&mask)],
                |[[red, green, blue, _], mask]| {
                    [red, green, blue, mask[if has_alpha { 3 } else { 1 }]]
                },
            )?;
        }
        // Such maps cut out hair, lashes and leaves, which are sheets that show from both sides.
        (material.alpha, material.double_sided) = (Alpha::Mask(0.5), true);
        Ok(())
    }

    /// Returns the texture of the first of these properties that has one.
    fn map(&mut self, properties: &[&'a MaterialMap]) -> Result<Option<Texture>, Fault> {
        let Some(texture) = properties.iter().find_map(|map| file_texture(map)) else {
            return Ok(None);
        };
        let name = &*texture.uv_set;
        let Some(uv_set) = self.uv_sets.iter_mut().position(|it| *it.get_or_insert(name) == name)
        else {
            let name = sanitize_name(name);
            self.document
                .warnings
                .add(format_args!("a map on a third UV set, \"{name}\", is lost"));
            return Ok(None);
        };
        self.textures.get(texture, uv_set as u8)
    }
}

fn value(map: &MaterialMap) -> Option<Vec4> {
    map.has_value.then(|| math::vec4(map.value_vec4))
}

fn number(map: &MaterialMap) -> Option<f32> {
    value(map).map(|value| value.x)
}

/// The FBX SDK writes the opacity that it has worked out. Without that, transparency is a colour
/// times a factor, of which Maya varies the one and 3ds Max the other.
fn opacity(material: &ufbx::Material) -> f32 {
    let stated =
        ufbx::find_prop(&material.element.props, "Opacity").map(|it| it.value_vec4.x as f32);
    number(&material.pbr.opacity).or(stated).unwrap_or_else(|| {
        let color = value(&material.fbx.transparency_color).unwrap_or_default().truncate();
        1.0 - number(&material.fbx.transparency_factor).unwrap_or(0.0) * color.element_sum() / 3.0
    })
}

/// A tangent-space normal map averages to pale blue, and a height map to grey.
fn is_normal_map(map: &Texture) -> bool {
    let [red, green, blue, _] = map.mean_pixel();
    blue > 192 && red.abs_diff(128) < 32 && green.abs_diff(128) < 32
}
