//! These tests check that specular-glossiness and VRM materials become metallic-roughness ones.

use image::ImageFormat;
use serde_json::{Value, json};
use throng_presentation::glam::Vec4;
use throng_presentation::{Alpha, Color, Material};

use crate::fixture::{GltfFile, encoded_image};

fn textured(material: Value, root_extensions: Value) -> Material {
    let mut file = GltfFile::triangle();
    file.texture(&encoded_image(ImageFormat::Png, [200, 100, 50]));
    (file.json["materials"], file.json["extensions"]) = (json!([material]), root_extensions);
    file.json["extensionsRequired"] = json!(["KHR_materials_pbrSpecularGlossiness", "VRM"]);
    let model = file.model();
    assert_eq!(model.warnings().len(), 0);
    model.materials().next().unwrap().clone()
}

fn glossy(extension: Value) -> Material {
    textured(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": extension}}), json!({}))
}

#[test]
fn with_no_specular_colour_the_diffuse_map_is_the_base_colour() {
    let material = glossy(json!({
        "diffuseTexture": {"index": 0}, "specularFactor": [0, 0, 0], "glossinessFactor": 0.25,
    }));
    let map = material.base_color_map().unwrap().clone();
    assert_eq!(map.rgba()[..4], [200, 100, 50, 255]);
    assert_eq!(material, Material::new(Color::WHITE).with_roughness(0.75).with_base_color_map(map));
}

#[test]
fn a_black_surface_with_a_specular_colour_is_metal_of_that_colour() {
    let gold = glossy(json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.75, 0.25]}));
    assert!(gold.base_color().to_linear().abs_diff_eq(Vec4::new(1.0, 0.75, 0.25, 1.0), 1e-3));
    let mapped =
        glossy(json!({"diffuseFactor": [0, 0, 0, 1], "specularGlossinessTexture": {"index": 0}}));
    assert_eq!(mapped.base_color_map().unwrap().rgba()[..4], [200, 100, 50, 255]);
}

#[test]
fn mtoon_is_matt_and_lit_in_both_versions_of_vrm() {
    let matt = |color| Material::new(color).with_roughness(1.0);
    let new = json!({"extensions": {"KHR_materials_unlit": {}, "VRMC_materials_mtoon": {}}});
    assert_eq!(textured(new, json!({})), matt(Color::WHITE));

    let unity = json!({
        "shader": "VRM/MToon",
        "floatProperties": {"_BlendMode": 1, "_Cutoff": 0.25, "_CullMode": 0},
        "vectorProperties": {"_Color": [0.5, 0.5, 1, 1]},
        "textureProperties": {"_MainTex": 0},
    });
    let old = textured(json!({}), json!({"VRM": {"materialProperties": [unity]}}));
    let expected = matt(Color::srgb(0.5, 0.5, 1.0)).with_alpha(Alpha::Mask(0.25)).double_sided();
    assert_eq!(old, expected.with_base_color_map(old.base_color_map().unwrap().clone()));
}
