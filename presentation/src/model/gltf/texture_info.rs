//! Defines a material's reference to a texture, with its UV set and its transform.

use glam::{Affine2, Vec2};
use gltf::json::extensions::texture::TextureTransform;
use serde::{Deserialize, Serialize};

use crate::model::error::Fault;

/// What the kinds of map have in common.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TextureInfo {
    pub index: usize,
    #[serde(default)]
    tex_coord: u32,
    #[serde(default)]
    extensions: Extensions,
}

#[derive(Clone, Default, Deserialize)]
struct Extensions {
    #[serde(rename = "KHR_texture_transform", default)]
    transform: TextureTransform,
}

impl TextureInfo {
    /// Refers to a texture as it is, on the first UV set.
    pub fn plain(index: usize) -> Self {
        Self { index, ..Self::default() }
    }

    /// Converts any of the `gltf` crate's kinds of map.
    pub fn of(info: Option<&impl Serialize>) -> Result<Option<Self>, Fault> {
        let mut value = serde_json::to_value(info).map_err(Fault::invalid)?;
        super::lenient::normalize(&mut value);
        serde_json::from_value(value).map_err(Fault::invalid)
    }

    /// Returns the `n` of the `TEXCOORD_n` that the map is read by.
    pub fn uv_source(&self) -> u32 {
        self.extensions.transform.tex_coord.unwrap_or(self.tex_coord)
    }

    pub fn transform(&self) -> Affine2 {
        let uvs = &self.extensions.transform;
        let (scale, offset) = (Vec2::from(uvs.scale.0), Vec2::from(uvs.offset.0));
        // V points down, so glTF's counter-clockwise angle is a negative one.
        Affine2::from_scale_angle_translation(scale, -uvs.rotation.0, offset)
    }
}
