//! Lists the glTF extensions that are supported, and makes the errors and warnings for the others.

use crate::model::error::{Fault, ModelErrorKind, sanitize_name};

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const LIGHTS: &str = "KHR_lights_punctual";
pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub(super) const VRM_0: &str = "VRM";
pub(super) const VRM_1: &str = "VRMC_vrm";
pub(super) const WEBP: &str = "EXT_texture_webp";

const SUPPORTED: [&str; 10] = [
    DRACO,
    INSTANCING,
    LIGHTS,
    MESHOPT[0],
    MESHOPT[1],
    WEBP,
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub(super) fn check_required(required: &[String]) -> Result<(), Fault> {
    let Some(name) = unknown(required).next() else { return Ok(()) };
    let advice = match name.as_str() {
        "KHR_materials_pbrSpecularGlossiness" => {
            "convert it with `gltf-transform metalrough IN.glb OUT.glb`"
        }
        "KHR_texture_basisu" => "convert it with `gltf-transform ktxdecompress IN.glb OUT.glb`",
        _ => "export it again without that extension, or convert it with Blender or gltf-transform",
    };
    let cause = format!("the file requires {name}, which Throng does not read; {advice}");
    Err(Fault::new(ModelErrorKind::Unsupported, cause).at("extensionsRequired"))
}

pub(super) fn warnings(used: &[String]) -> impl Iterator<Item = String> {
    unknown(used).map(|name| format!("the optional extension {name} is ignored"))
}

fn unknown(names: &[String]) -> impl Iterator<Item = String> {
    names.iter().filter(|name| !SUPPORTED.contains(&name.as_str())).map(|name| sanitize_name(name))
}
