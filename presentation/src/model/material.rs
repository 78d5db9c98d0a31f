//! Metallic-roughness materials and their textures.

use std::sync::Arc;

use glam::{Affine2, Vec3};

use crate::Color;

/// How a surface answers light, in glTF's metallic-roughness terms.
#[derive(Clone, Debug)]
pub struct Material {
    pub(crate) name: String,
    pub(crate) base_color: Color,
    pub(crate) metallic: f32,
    pub(crate) roughness: f32,
    /// Linear, with the emissive strength multiplied in.
    pub(crate) emissive: Vec3,
    pub(crate) normal_scale: f32,
    pub(crate) occlusion_strength: f32,
    pub(crate) alpha: Alpha,
    pub(crate) double_sided: bool,
    pub(crate) unlit: bool,
    /// sRGB.
    pub(crate) base_color_map: Option<Texture>,
    /// Roughness in green and metalness in blue.
    pub(crate) metallic_roughness_map: Option<Texture>,
    pub(crate) normal_map: Option<Texture>,
    /// In red.
    pub(crate) occlusion_map: Option<Texture>,
    /// sRGB.
    pub(crate) emissive_map: Option<Texture>,
}

impl Material {
    /// A matt, opaque surface of one colour.
    pub fn new(base_color: Color) -> Self {
        Self {
            name: String::new(),
            base_color,
            metallic: 0.0,
            roughness: 0.9,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
            base_color_map: None,
            metallic_roughness_map: None,
            normal_map: None,
            occlusion_map: None,
            emissive_map: None,
        }
    }
}

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// The surface is absent where alpha is below this cutoff.
    Mask(f32),
    /// What lies behind shows through.
    Blend,
}

/// An image, and how a material reads it.
#[derive(Clone, Debug)]
pub struct Texture {
    /// Shared by the textures that read the same image.
    pub(crate) image: Arc<image::RgbaImage>,
    pub(crate) sampler: Sampler,
    /// 0 or 1.
    pub(crate) uv_set: u8,
    pub(crate) transform: Affine2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampler {
    pub wrap: [Wrap; 2],
    pub magnify: Filter,
    pub minify: Filter,
    /// `None` reads the full-size image only.
    pub mipmap: Option<Filter>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Filter {
    Nearest,
    Linear,
}
