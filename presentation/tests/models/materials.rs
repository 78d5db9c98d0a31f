//! These tests check that materials and their images are read from a file.

use std::sync::LazyLock;

use image::ImageFormat;
use serde_json::json;
use throng_presentation::glam::{Affine2, Vec2};
use throng_presentation::{Alpha, Color, Material, Model, ModelErrorKind, Texture};

use crate::fixture::{GltfFile, assert_fails, encoded_image};

static ORANGE: LazyLock<Vec<u8>> =
    LazyLock::new(|| encoded_image(ImageFormat::Png, [200, 100, 50]));

fn base_map(model: &Model) -> Option<Texture> {
    model.materials().next().unwrap().base_color_map().cloned()
}

#[test]
fn png_jpeg_and_webp_are_decoded_whatever_their_stated_type() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let mut file = GltfFile::triangle();
        file.texture(&encoded_image(format, [200, 100, 50]));
        file.json["images"][0]["mimeType"] = json!("image/png");
        let map = base_map(&file.model()).unwrap();
        assert_eq!(map.size(), [2, 2]);
        assert!(
            map.rgba()
                .iter()
                .zip([200, 100, 50, 255])
                .all(|(ours, expected)| ours.abs_diff(expected) < 3)
        );
    }
}

#[test]
fn the_webp_extension_needs_no_fallback() {
    let mut file = GltfFile::triangle();
    file.texture(&encoded_image(ImageFormat::WebP, [1, 2, 3]));
    file.json["textures"] = json!([{"extensions": {"EXT_texture_webp": {"source": 0}}}]);
    file.json["extensionsRequired"] = json!(["EXT_texture_webp"]);
    assert_eq!(base_map(&file.model()).unwrap().rgba()[..4], [1, 2, 3, 255]);
}

#[test]
fn factors_samplers_and_extensions_are_read() {
    let mut file = GltfFile::triangle();
    file.texture(&ORANGE);
    file.json["textures"][0]["sampler"] = json!(0);
    file.json["samplers"] =
        json!([{"magFilter": 9728, "minFilter": 9728, "wrapS": 33071, "wrapT": 33071}]);
    let moved =
        json!({"KHR_texture_transform": {"offset": [1, 2], "scale": [3, 4], "texCoord": 1}});
    file.json["materials"] = json!([{
        "name": "paint",
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.5, 0.25, 1, 0.5],
            "baseColorTexture": {"index": 0},
            "metallicFactor": 0.25,
            "roughnessFactor": 0.5,
        },
        "normalTexture": {"index": 0, "scale": 2, "extensions": moved},
        "occlusionTexture": {"index": 0, "strength": 0.5, "texCoord": 1},
        "emissiveFactor": [1, 0, 0],
        "alphaMode": "MASK",
        "doubleSided": true,
        "extensions": {"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    }]);
    let model = file.model();
    let map = base_map(&model).unwrap();
    assert_eq!(map, map.clone().pixelated().clamped());
    let transform =
        Affine2::from_scale_angle_translation(Vec2::new(3.0, 4.0), 0.0, Vec2::new(1.0, 2.0));
    let expected = Material::new(Color::linear(0.5, 0.25, 1.0).with_alpha(0.5))
        .with_name("paint")
        .with_base_color_map(map.clone())
        .with_metallic(0.25)
        .with_roughness(0.5)
        .with_normal_map(map.clone().on_second_uvs().with_transform(transform), 2.0)
        .with_occlusion_map(map.on_second_uvs(), 0.5)
        .with_emissive(Color::linear(1.0, 0.0, 0.0), 4.0)
        .with_alpha(Alpha::Mask(0.5))
        .double_sided()
        .unlit();
    assert_eq!(model.materials().next(), Some(&expected));
}

#[test]
fn a_map_may_read_any_uv_set() {
    let mut file = GltfFile::triangle();
    file.texture(&ORANGE);
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = json!(3);
    file.attribute("TEXCOORD_3", "VEC2", &[f32::NAN; 6]);
    assert_fails(file.load(), ModelErrorKind::Invalid, &["UVs hold NaN"]);
    file.attribute("TEXCOORD_3", "VEC2", &[0.5; 6]);
    assert!(base_map(&file.model()).is_some());
}

#[test]
fn a_missing_texture_is_a_warning_and_a_plain_colour() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = GltfFile::triangle();
    file.texture_from(json!({"uri": "skin.png"}));
    std::fs::write(folder.path().join("a.glb"), file.glb()).unwrap();
    for model in [Model::load(folder.path().join("a.glb")).unwrap(), file.model()] {
        assert_eq!((model.triangle_count(), base_map(&model)), (1, None));
        assert!(model.warnings().any(|warning| warning.contains("skin.png")));
    }
}

#[test]
fn a_broken_image_is_an_error() {
    let mut file = GltfFile::triangle();
    file.texture(&ORANGE[..50]);
    assert_fails(file.load(), ModelErrorKind::Invalid, &["materials[0]", "images[0]", "broken"]);
}
