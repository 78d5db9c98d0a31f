//! Lists the glTF extensions that are supported, and makes the errors and warnings for the others.

use crate::model::error::{Fault, ModelErrorKind, sanitize_name};

pub(super) const BASISU: &str = "KHR_texture_basisu";
pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const LIGHTS: &str = "KHR_lights_punctual";
pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub(super) const MTOON: &str = "VRMC_materials_mtoon";
pub(super) const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
pub(super) const VRM_0: &str = "VRM";
pub(super) const VRM_1: &str = "VRMC_vrm";
pub(super) const VRM_ANIMATION: &str = "VRMC_vrm_animation";
pub(super) const WEBP: &str = "EXT_texture_webp";

const SUPPORTED: &[&str] = &[
    #[cfg(feature = "ktx2")]
    BASISU,
    DRACO,
    INSTANCING,
    LIGHTS,
    MESHOPT[0],
    MESHOPT[1],
    MTOON,
    SPECULAR_GLOSSINESS,
    VRM_0,
    VRM_1,
    VRM_ANIMATION,
    WEBP,
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// An extension whose name, after its vendor's prefix, starts with one of these changes only how a
/// surface looks, or adds something beside the meshes. The model keeps its shape without it.
const DISPENSABLE: [&str; 14] = [
    "animation_pointer",
    "audio",
    "collision_shapes",
    "implicit_shapes",
    "interactivity",
    "lights_",
    "lod",
    "materials_",
    "node_constraint",
    "physics_",
    "springBone",
    "texture_avif",
    "texture_dds",
    "xmp",
];

pub(super) fn check_required(required: &[String]) -> Result<(), Fault> {
    let Some(name) = unknown(required).find(|name| !is_dispensable(name)) else { return Ok(()) };
    let cause = if name == BASISU {
        format!(
            "the file requires {name}; turn on Throng's `ktx2` feature to read it, or convert it \
             with `gltf-transform ktxdecompress IN.glb OUT.glb`"
        )
    } else {
        format!(
            "the file requires {name}, which Throng does not read; export it again without that \
             extension, or convert it with Blender or gltf-transform"
        )
    };
    Err(Fault::new(ModelErrorKind::Unsupported, cause).at("extensionsRequired"))
}

pub(super) fn warnings(used: &[String], required: &[String]) -> impl Iterator<Item = String> {
    let required: std::collections::BTreeSet<String> = unknown(required).collect();
    let optional: Vec<String> = unknown(used).filter(|name| !required.contains(name)).collect();
    let required = required.into_iter().map(|name| {
        format!("the file requires {name}, which Throng does not read, so it is drawn without")
    });
    required.chain(optional.into_iter().map(|name| {
        let way_out = if name == BASISU { "; Throng's `ktx2` feature reads it" } else { "" };
        format!("the optional extension {name} is ignored{way_out}")
    }))
}

fn is_dispensable(name: &str) -> bool {
    let subject = name.split_once('_').map_or("", |(_, subject)| subject);
    DISPENSABLE.iter().any(|start| subject.starts_with(start))
}

fn unknown(names: &[String]) -> impl Iterator<Item = String> {
    names.iter().filter(|name| !SUPPORTED.contains(&name.as_str())).map(|name| sanitize_name(name))
}
