//! Approximates the materials of VRM avatars. MToon, VRM's toon shader, becomes a matt surface of
//! its lit colour, so that an avatar takes the scene's light and shadow as other figures do.

use std::collections::HashMap;

use serde::Deserialize;

use crate::color::Color;
use crate::model::material::{Alpha, Material};

/// One entry of `materialProperties` in VRM 0.x, which holds the settings of a Unity shader. Where
/// they differ from the glTF material beside them, they are the ones that count.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct UnityMaterial {
    shader: String,
    float_properties: HashMap<String, f32>,
    vector_properties: HashMap<String, Vec<f32>>,
    texture_properties: HashMap<String, i64>,
}

impl UnityMaterial {
    pub fn is_mtoon(&self) -> bool {
        self.shader == "VRM/MToon"
    }

    /// Returns whether this is one of VRM's own shaders, and not a plain glTF material.
    pub fn is_custom(&self) -> bool {
        self.shader.starts_with("VRM/")
    }

    pub fn main_texture(&self) -> Option<usize> {
        usize::try_from(*self.texture_properties.get("_MainTex")?).ok()
    }

    pub fn apply(&self, material: &mut Material) {
        let number = |name: &str| self.float_properties.get(name).copied();
        let mask = Alpha::Mask(number("_Cutoff").unwrap_or(0.5));
        material.unlit = !self.is_mtoon();
        material.alpha = match (self.shader.as_str(), number("_BlendMode")) {
            ("VRM/UnlitTexture", _) | ("VRM/MToon", Some(0.0)) => Alpha::Opaque,
            ("VRM/UnlitCutout", _) | ("VRM/MToon", Some(1.0)) => mask,
            ("VRM/UnlitTransparent" | "VRM/UnlitTransparentZWrite", _)
            | ("VRM/MToon", Some(2.0 | 3.0)) => Alpha::Blend,
            _ => material.alpha,
        };
        if let Some(cull_mode) = number("_CullMode") {
            const CULL_BACK: f32 = 2.0;
            material.double_sided = cull_mode != CULL_BACK;
        }
        let color = self.vector_properties.get("_Color").map(Vec::as_slice);
        if let Some(&[red, green, blue, alpha]) = color {
            material.base_color = Color::srgb(red, green, blue).with_alpha(alpha);
        }
    }
}

/// Makes a material matt and lit. The glTF material beside MToon is only a stand-in, which is often
/// unlit, or bare metal because it leaves the defaults.
pub(super) fn make_matt(material: &mut Material) {
    (material.metallic, material.roughness, material.unlit) = (0.0, 1.0, false);
    material.metallic_roughness_map = None;
}
