//! Defines physically based (PBR) materials in glTF's metallic-roughness model, and their textures.

use std::sync::Arc;

use glam::{Affine2, UVec4, Vec2, Vec3};

use super::error::{Fault, ModelError, sanitize_name};
use super::limits;
use crate::color::Color;

/// A material can have this many maps.
pub(crate) const MAPS: usize = 6;

/// How a surface reflects and emits light, in glTF's metallic-roughness terms.
#[doc(alias = "PBR")]
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub(crate) name: String,
    pub(crate) base_color: Color,
    pub(crate) metallic: f32,
    pub(crate) roughness: f32,
    /// The emitted light is linear, with the emissive strength multiplied in.
    pub(crate) emissive: Vec3,
    pub(crate) normal_scale: f32,
    pub(crate) occlusion_strength: f32,
    pub(crate) alpha: Alpha,
    pub(crate) double_sided: bool,
    pub(crate) unlit: bool,
    /// The base colour map is in sRGB.
    pub(crate) base_color_map: Option<Texture>,
    /// This map holds roughness in green and metalness in blue.
    pub(crate) metallic_roughness_map: Option<Texture>,
    pub(crate) normal_map: Option<Texture>,
    /// This map holds occlusion in red.
    pub(crate) occlusion_map: Option<Texture>,
    /// The emissive map is in sRGB.
    pub(crate) emissive_map: Option<Texture>,
    /// Each channel holds the weight of a region. Only the materials of LODs have this map.
    pub(crate) region_map: Option<Texture>,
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
            region_map: None,
        }
    }

    /// The material's name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The colour that the base colour map and the vertex colours multiply.
    pub fn base_color(&self) -> Color {
        self.base_color
    }

    /// The base colour map.
    pub fn base_color_map(&self) -> Option<&Texture> {
        self.base_color_map.as_ref()
    }

    /// Names the material, for tools.
    #[must_use]
    pub fn with_name(self, name: &str) -> Self {
        Self { name: sanitize_name(name), ..self }
    }

    /// Sets the metalness, from 0, the default, to 1 for bare metal.
    #[doc(alias = "metalness")]
    #[must_use]
    pub fn with_metallic(self, metallic: f32) -> Self {
        Self { metallic, ..self }
    }

    /// Sets the roughness, from 0 for a mirror to 1. The default is 0.9.
    #[must_use]
    pub fn with_roughness(self, roughness: f32) -> Self {
        Self { roughness, ..self }
    }

    /// The light that the surface gives off: `color` times `strength`.
    #[must_use]
    pub fn with_emissive(self, color: Color, strength: f32) -> Self {
        Self { emissive: color.to_linear().truncate() * strength, ..self }
    }

    /// Sets what alpha does. By default it is ignored.
    #[must_use]
    pub fn with_alpha(self, alpha: Alpha) -> Self {
        Self { alpha, ..self }
    }

    /// Draws the backs of triangles too.
    #[must_use]
    pub fn double_sided(self) -> Self {
        Self { double_sided: true, ..self }
    }

    /// Shows the base colour whatever the light.
    #[must_use]
    pub fn unlit(self) -> Self {
        Self { unlit: true, ..self }
    }

    /// An sRGB image that multiplies the base colour.
    #[doc(alias("albedo", "diffuse"))]
    #[must_use]
    pub fn with_base_color_map(self, map: Texture) -> Self {
        Self { base_color_map: Some(map), ..self }
    }

    /// An image whose green multiplies the roughness, and whose blue the metalness.
    #[must_use]
    pub fn with_metallic_roughness_map(self, map: Texture) -> Self {
        Self { metallic_roughness_map: Some(map), ..self }
    }

    /// Tangent-space normals, with their tilt multiplied by `scale`.
    #[must_use]
    pub fn with_normal_map(self, map: Texture, scale: f32) -> Self {
        Self { normal_map: Some(map), normal_scale: scale, ..self }
    }

    /// An image whose red says how much sky light arrives, with a `strength` from 0 to 1.
    #[doc(alias = "ambient_occlusion")]
    #[must_use]
    pub fn with_occlusion_map(self, map: Texture, strength: f32) -> Self {
        Self { occlusion_map: Some(map), occlusion_strength: strength, ..self }
    }

    /// An sRGB image that multiplies the light given off.
    #[must_use]
    pub fn with_emissive_map(self, map: Texture) -> Self {
        Self { emissive_map: Some(map), ..self }
    }

    /// Returns its maps in this order: base colour, metalness and roughness, normals, occlusion,
    /// emission, regions.
    pub(crate) fn maps(&self) -> [Option<&Texture>; MAPS] {
        [
            &self.base_color_map,
            &self.metallic_roughness_map,
            &self.normal_map,
            &self.occlusion_map,
            &self.emissive_map,
            &self.region_map,
        ]
        .map(Option::as_ref)
    }

    /// Refuses numbers that are not finite.
    pub(crate) fn check(&self) -> Result<(), Fault> {
        let cutoff = if let Alpha::Mask(cutoff) = self.alpha { cutoff } else { 0.0 };
        let factors =
            [self.metallic, self.roughness, self.normal_scale, self.occlusion_strength, cutoff];
        let finite = factors.iter().all(|factor| factor.is_finite())
            && self.base_color.to_linear().is_finite()
            && self.emissive.is_finite()
            && self.maps().into_iter().flatten().all(|map| map.transform.is_finite());
        if finite { Ok(()) } else { Err(Fault::invalid("the material holds NaN or infinity")) }
    }
}

impl From<Color> for Material {
    fn from(base_color: Color) -> Self {
        Self::new(base_color)
    }
}

impl From<&Material> for Material {
    fn from(material: &Material) -> Self {
        material.clone()
    }
}

/// What a material's alpha does.
#[doc(alias("AlphaMode", "transparency", "cutout"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Alpha {
    /// Alpha is ignored.
    Opaque,
    /// The surface is absent where alpha is below this cutoff.
    Mask(f32),
    /// What lies behind shows through.
    Blend,
}

/// An image, and how a material reads it.
#[derive(Clone, Debug)]
pub struct Texture {
    /// The image is shared by all the textures that read it.
    pub(crate) image: Arc<image::RgbaImage>,
    pub(crate) sampler: Sampler,
    /// The set of UVs that the texture is read by, which is 0 or 1.
    pub(crate) uv_set: u8,
    pub(crate) transform: Affine2,
}

impl Texture {
    /// Makes a texture from rows of RGBA bytes, top row first. It repeats, and is filtered with
    /// mipmaps.
    pub fn from_rgba(width: u32, height: u32, bytes: Vec<u8>) -> Result<Self, ModelError> {
        let fail = |fault: Fault| fault.in_file("texture");
        limits::IMAGE_SIDE.check(width.max(height) as usize).map_err(fail)?;
        let (given, needed) = (bytes.len(), 4 * width as usize * height as usize);
        match image::RgbaImage::from_raw(width, height, bytes) {
            Some(image) if given == needed && needed > 0 => Ok(Self::of_image(Arc::new(image))),
            _ => Err(fail(Fault::invalid(format_args!(
                "{given} bytes do not make an image of {width} by {height}; \
                 give at least one pixel, and four bytes for each"
            )))),
        }
    }

    pub(crate) fn of_image(image: Arc<image::RgbaImage>) -> Self {
        Self { image, sampler: Sampler::SMOOTH, uv_set: 0, transform: Affine2::IDENTITY }
    }

    /// Returns where in the image a vertex with these two sets of UVs lies.
    pub(crate) fn transformed(&self, uvs: [Vec2; 2]) -> Vec2 {
        self.transform.transform_point2(uvs[usize::from(self.uv_set)])
    }

    /// Returns the pixel nearest to a place in the image, which wraps as the sampler says.
    pub(crate) fn texel(&self, uv: Vec2) -> [u8; 4] {
        let index = |at: f32, wrap: Wrap, side: u32| {
            let wrapped = match wrap {
                Wrap::Repeat => at.rem_euclid(1.0),
                Wrap::Mirror => 1.0 - (at.rem_euclid(2.0) - 1.0).abs(),
                Wrap::Clamp => at,
            };
            ((wrapped * side as f32) as u32).min(side - 1)
        };
        let (width, height) = self.image.dimensions();
        let [across, down] = self.sampler.wrap;
        self.image.get_pixel(index(uv.x, across, width), index(uv.y, down, height)).0
    }

    /// The image's width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.image.dimensions().into()
    }

    /// The image as rows of RGBA bytes, top row first.
    pub fn rgba(&self) -> &[u8] {
        self.image.as_raw()
    }

    /// Estimates the mean of the image's bytes from up to 64 by 64 of its pixels.
    pub(crate) fn mean_pixel(&self) -> [u8; 4] {
        let steps = |side: u32| (0..side).step_by(side.div_ceil(64) as usize);
        let (width, height) = self.image.dimensions();
        let pixels = steps(height).flat_map(|y| steps(width).map(move |x| self.image[(x, y)].0));
        let (sum, count) = pixels.fold((UVec4::ZERO, 0), |(sum, count), pixel| {
            (sum + UVec4::from(pixel.map(u32::from)), count + 1)
        });
        (sum / count).to_array().map(|mean| mean as u8)
    }

    /// Reads the nearest pixel of the full-size image, for pixel art and palettes.
    #[doc(alias = "nearest")]
    #[must_use]
    pub fn pixelated(mut self) -> Self {
        let (magnify, minify) = (Filter::Nearest, Filter::Nearest);
        self.sampler = Sampler { magnify, minify, mipmap: None, ..self.sampler };
        self
    }

    /// Stretches the image's edges in place of repeating it.
    #[doc(alias = "clamp_to_edge")]
    #[must_use]
    pub fn clamped(mut self) -> Self {
        self.sampler.wrap = [Wrap::Clamp; 2];
        self
    }

    /// Reads by the mesh's second set of UVs.
    #[must_use]
    pub fn on_second_uvs(self) -> Self {
        Self { uv_set: 1, ..self }
    }

    /// Transforms UVs before reading.
    #[must_use]
    pub fn with_transform(self, transform: Affine2) -> Self {
        Self { transform, ..self }
    }
}

/// Two textures are equal when they share one image and read it alike.
impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.image, &other.image)
            && (self.sampler, self.uv_set, self.transform)
                == (other.sampler, other.uv_set, other.transform)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampler {
    pub wrap: [Wrap; 2],
    pub magnify: Filter,
    pub minify: Filter,
    /// `None` reads the full-size image only.
    pub mipmap: Option<Filter>,
}

impl Sampler {
    pub const SMOOTH: Self = Self {
        wrap: [Wrap::Repeat; 2],
        magnify: Filter::Linear,
        minify: Filter::Linear,
        mipmap: Some(Filter::Linear),
    };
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
