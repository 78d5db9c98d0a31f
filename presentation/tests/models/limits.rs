//! These tests check the loader's stated limits, with small files that claim or repeat a great
//! deal.

use counting_allocator::measure;
use image::ImageFormat;
use serde_json::{Value, json};
use throng_presentation::Model;
use throng_presentation::ModelErrorKind::{self, Invalid, Limit};

use crate::fixture::{GltfFile, assert_fails, encoded_image};

#[track_caller]
fn assert_refused(file: &GltfFile, kind: ModelErrorKind, word: &str, mebibytes: usize) {
    let bytes = file.glb();
    let (result, usage) = measure(|| Model::from_bytes("big.glb", &bytes));
    assert_fails(result, kind, &["big.glb", word]);
    assert!(usage.peak_bytes < mebibytes << 20, "it took {usage:?}");
}

/// Adds an accessor with no view, which is all zeros and costs the file nothing.
fn zeros(file: &mut GltfFile, kind: &str, component: u32, count: usize) -> usize {
    file.push("accessors", json!({"componentType": component, "count": count, "type": kind}))
}

#[test]
fn a_huge_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((1 << 30) + 1).unwrap();
    let (result, usage) = measure(|| Model::load(file.path()));
    assert_fails(result, Limit, &["\"file size\" limit"]);
    assert!(usage.peak_bytes < 1 << 20);
}

#[test]
fn deep_and_long_json_is_refused() {
    let mut file = GltfFile::triangle();
    file.json["extras"] = (0..64).fold(json!("[\"["), |inner, _| json!([inner]));
    assert_refused(&file, Limit, "\"JSON nesting\"", 1);
    file.json["extras"] = file.json["extras"][0].clone();
    file.model();
    let nodes =
        |count| format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{}0]}}"#, "0,".repeat(count));
    assert_fails(
        Model::from_bytes("a", nodes(1 << 20).as_bytes()),
        Limit,
        &["nodes", "\"list length\""],
    );
    assert_fails(Model::from_bytes("a", nodes(1 << 24).as_bytes()), Limit, &["\"JSON values\""]);
}

#[test]
fn a_deep_chain_of_nodes_is_refused() {
    let mut file = GltfFile::triangle();
    file.json["nodes"] =
        (1..=2_048).map(|next| json!({"children": [next]})).chain([json!({})]).collect();
    assert_refused(&file, Limit, "\"node depth\"", 4);
}

#[test]
fn claims_are_refused_before_they_are_allocated() {
    let mut file = GltfFile::triangle();
    file.json["buffers"][0]["byteLength"] = json!(1_u64 << 40);
    assert_refused(&file, Invalid, "claims", 1);

    let mut file = GltfFile::triangle();
    file.json["accessors"][0]["count"] = json!(16_000_000);
    assert_refused(&file, Invalid, "accessors[0]", 1);
    for (count, limit) in [(16_000_000, "\"decoded data\""), (17_000_000, "\"vertices\"")] {
        file.primitive()["attributes"]["POSITION"] = json!(zeros(&mut file, "VEC3", 5126, count));
        assert_refused(&file, Limit, limit, 1);
    }

    let mut file = GltfFile::triangle();
    file.primitive()["indices"] = json!(zeros(&mut file, "SCALAR", 5125, 300_000_000));
    assert_refused(&file, Limit, "\"triangles\"", 1);

    let mut file = GltfFile::with_every_feature();
    file.json["animations"][0]["samplers"][0]["input"] =
        json!(zeros(&mut file, "SCALAR", 5126, 1 << 27));
    assert_refused(&file, Limit, "\"keys\"", 1);

    let mut file = GltfFile::meshopt();
    file.json["bufferViews"][1]["extensions"]["EXT_meshopt_compression"]["count"] = json!(1 << 28);
    assert_refused(&file, Limit, "\"decoded data\"", 1);
}

#[test]
fn too_many_joints_or_morphs_are_refused() {
    let mut file = GltfFile::with_every_feature();
    file.json["skins"][0] = json!({"joints": vec![1; 65_536]});
    assert_refused(&file, Limit, "\"joints\"", 2);
    let mut file = GltfFile::triangle();
    file.primitive()["targets"] = json!(vec![json!({}); 65_536]);
    assert_refused(&file, Limit, "\"morph targets\"", 8);
}

#[test]
fn an_image_that_claims_to_be_huge_is_not_allocated() {
    for (side, limit) in [(9_000_u16, "\"image side\""), (8_192, "\"decoded images\"")] {
        let mut jpeg = encoded_image(ImageFormat::Jpeg, [0; 3]);
        let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
        jpeg[frame + 5..frame + 9].copy_from_slice(&side.to_be_bytes().repeat(2));
        let mut file = GltfFile::triangle();
        file.texture(&jpeg);
        assert_refused(&file, Limit, limit, 1);
    }
}

#[test]
fn repeating_a_mesh_cannot_multiply_a_small_file() {
    let mut file = GltfFile::triangle();
    file.primitive()["attributes"]["POSITION"] = json!(zeros(&mut file, "VEC3", 5126, 30_000));
    let mut instanced = file.clone();
    file.json["nodes"] = json!(vec![json!({"mesh": 0}); 5_000]);
    assert_refused(&file, Limit, "\"decoded data\"", 100);
    let attributes = json!({"attributes": {"SCALE": zeros(&mut instanced, "VEC3", 5126, 500)}});
    instanced.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": attributes});
    assert_refused(&instanced, Limit, "\"decoded data\"", 4);
}

#[test]
fn channels_and_images_that_share_data_store_it_once() {
    let mut file = GltfFile::triangle();
    file.animate(0, "scale", "LINEAR", &[0.0; 10_000], &[1.0; 30_000]);
    let animation = file.json["animations"][0].clone();
    file.json["animations"] = json!(vec![animation; 1_000]);
    let mut png = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(512, 512).write_to(&mut png, ImageFormat::Png).unwrap();
    file.texture(png.get_ref());
    file.json["images"] = json!(vec![file.json["images"][0].clone(); 100]);
    let each = |entry: fn(usize) -> Value| (0..100).map(entry).collect::<Value>();
    file.json["textures"] = each(|index| json!({"source": index}));
    file.json["materials"] = each(|index| json!({"normalTexture": {"index": index}}));
    file.json["meshes"][0]["primitives"] =
        each(|index| json!({"attributes": {"POSITION": 0}, "material": index}));
    let bytes = file.glb();
    let (model, usage) = measure(|| Model::from_bytes("a.glb", &bytes).unwrap());
    assert_eq!((model.clips().len(), model.materials().len()), (1_000, 100));
    assert!(usage.peak_bytes < 6 << 20, "it took {usage:?}");
}

#[test]
fn reading_one_large_extension_for_many_nodes_is_bounded() {
    let mut file = GltfFile::draco();
    for key in 0..5_000 {
        file.primitive()["extensions"]["KHR_draco_mesh_compression"][key.to_string()] = json!(0);
    }
    file.json["nodes"] = json!(vec![json!({"mesh": 0}); 5_000]);
    assert_refused(&file, Limit, "\"decoded data\"", 16);
}
