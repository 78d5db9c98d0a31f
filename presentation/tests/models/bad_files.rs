//! These tests check the errors for files that are broken or are not models.

use serde_json::json;
use throng_presentation::Model;
use throng_presentation::ModelErrorKind::{Invalid, NotGltf, Unreadable, Unsupported};

use crate::fixture::{GltfFile, assert_fails};

#[test]
fn other_kinds_of_file_are_named_with_a_way_out() {
    let cases: [(&[u8], [&str; 2]); 11] = [
        (b"HIERARCHY\r\nROOT Hips\r\n{", ["BVH", "Blender"]),
        (b"BLENDER-v402", ["Blender file", "export"]),
        (b"# cube\r\nv 0 0 0\r\nf 1 1 1\r\n", ["OBJ", "Blender"]),
        (br#"{"asset": {"version": "1.0"}, "meshes": {}}"#, ["glTF 1.0", "gltf-pipeline"]),
        (b"glTF\x01\0\0\0\x14\0\0\0", ["glTF 1.0", "gltf-pipeline"]),
        (b"version https://git-lfs.github.com/spec/v1\n", ["Git LFS", "git lfs pull"]),
        (b"", ["empty", "again"]),
        (b"\n<!DOCTYPE html><html>", ["web page", "raw file"]),
        (b"PK\x03\x04", ["ZIP", "unpack"]),
        (br#"{"name": "a package"}"#, ["JSON", "not glTF"]),
        (b"\x01\x02\xff", ["neither", "export"]),
    ];
    for (bytes, [what, way_out]) in cases {
        assert_fails(Model::from_bytes("orc.glb", bytes), NotGltf, &["orc.glb: ", what, way_out]);
    }
}

#[test]
#[cfg(not(feature = "fbx"))]
fn without_its_feature_an_fbx_file_names_the_feature() {
    for bytes in [&b"Kaydara FBX Binary  \0\x1a\0"[..], b"; FBX 7.4.0 project file\n"] {
        assert_fails(Model::from_bytes("orc.fbx", bytes), NotGltf, &["`fbx` feature", "Blender"]);
    }
}

#[test]
#[cfg(not(feature = "ktx2"))]
fn without_its_feature_a_required_ktx2_texture_names_the_feature() {
    let mut file = GltfFile::triangle();
    file.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    assert_fails(file.load(), Unsupported, &["`ktx2` feature"]);
}

#[test]
fn a_folder_and_a_missing_file_are_named() {
    let folder = tempfile::tempdir().unwrap();
    assert_fails(Model::load(folder.path()), NotGltf, &["a folder", ".glb"]);
    assert_fails(
        Model::load(folder.path().join("orc.glb")),
        Unreadable,
        &["orc.glb", "no such file"],
    );
}

#[test]
fn an_unknown_extension_warns_unless_it_is_required() {
    let mut file = GltfFile::triangle();
    file.json["extensionsUsed"] = json!(["ACME_fur", "KHR_materials_unlit"]);
    assert_eq!(
        Vec::from_iter(file.model().warnings()),
        ["the optional extension ACME_fur is ignored"]
    );
    file.json["extensionsRequired"] = json!(["ACME_fur"]);
    assert_fails(file.load(), Unsupported, &["ACME_fur", "convert"]);
}

#[test]
fn a_broken_entry_is_named_with_its_place() {
    let cases = [
        ("/nodes/0/mesh", json!(9), ["nodes[0] \"body\"", "no meshes[9]"]),
        ("/nodes/2/scale", json!("big"), ["nodes[2]", "invalid type"]),
        ("/nodes/2/scale/0", json!(1e99), ["nodes[2] \"head\"", "infinity"]),
        ("/nodes/2", json!({"name": "head", "children": [1]}), ["\"h", "cycle"]),
        ("/nodes/3", json!({"children": [2]}), ["nodes[2] \"head\"", "child of both"]),
        ("/scenes/0/nodes/0", json!(7), ["scenes[0]", "no nodes[7]"]),
        ("/accessors/0/count", json!(4), ["primitives[0], POSITION, accessors[0]", "48 bytes"]),
        ("/accessors/0/type", json!("VEC2"), ["accessors[0]", "2 numbers, not 3"]),
        (
            "/accessors/1/sparse/count",
            json!(4),
            ["targets[0], accessors[1], sparse", "4 elements of 3"],
        ),
        ("/accessors/2/count", json!(2), ["primitives[0]", "whole triangles"]),
        ("/accessors/3/count", json!(2), ["NORMAL, accessors[3]", "2 values for 3 vertices"]),
        ("/bufferViews/0/byteOffset", json!(99_999), ["bufferViews[0]", "byte 99999"]),
        ("/skins/0/joints", json!([1]), ["primitives[0]", "joint 1 of a skin with 1"]),
        ("/skins/0/joints", json!([1, 2, 3]), ["skins[0]", "2 matrices for 3 joints"]),
        (
            "/animations/0/channels/1/sampler",
            json!(5),
            ["animations[0], channels[1]", "samplers[5]"],
        ),
        ("/animations/0/samplers/2/interpolation", json!("STEP"), ["channels[2]", "6 values"]),
    ];
    for (place, value, words) in cases {
        let mut file = GltfFile::with_every_feature();
        *file.json.pointer_mut(place).unwrap() = value;
        assert_fails(file.load(), Invalid, &["test.glb: ", words[0], words[1]]);
    }
}

#[test]
fn a_bad_index_position_key_or_scale_is_named_in_the_error() {
    let mut file = GltfFile::triangle();
    file.primitive()["indices"] = json!(file.accessor("SCALAR", 5121, 3, &[0, 1, 3]));
    assert_fails(file.load(), Invalid, &["an index is 3", "3 vertices"]);
    let mut file = GltfFile::triangle();
    file.attribute("POSITION", "VEC3", &[f32::NAN; 9]);
    assert_fails(file.load(), Invalid, &["positions", "NaN", "vertex 0"]);
    let mut file = GltfFile::triangle();
    file.animate(0, "scale", "LINEAR", &[1.0, 0.5], &[1.0; 6]);
    assert_fails(file.load(), Invalid, &["animations[0]", "key 1 is earlier"]);
    let mut file = GltfFile::triangle();
    file.json["nodes"] =
        json!([{"scale": [1e30, 1, 1], "children": [1]}, {"scale": [1e30, 1, 1], "mesh": 0}]);
    assert_fails(file.load(), Invalid, &["too large"]);
}

#[test]
fn broken_json_gives_its_line_and_column() {
    let result = Model::from_bytes("a.gltf", b"{\n  \"asset\": oops}");
    assert_fails(result, Invalid, &["a.gltf: line 2, column 12"]);
}

#[test]
fn names_come_out_as_plain_text() {
    let (raw, escaped) = ("é\u{1b}[2J\n\u{202e}", r"é\u{1b}[2J\n\u{202e}");
    let mut file = GltfFile::with_every_feature();
    for list in ["nodes", "materials", "animations"] {
        file.json[list][0]["name"] = json!(raw);
    }
    file.json["meshes"][0]["extras"] = json!({"targetNames": [raw]});
    file.json["extensionsUsed"] = json!([raw]);
    let model = Model::from_bytes(raw, &file.glb()).unwrap();
    assert!(model.bone_index(escaped).is_ok() && model.clip_index(escaped).is_ok());
    assert_eq!(
        [model.parts().next(), model.morphs().next(), Some(model.name())],
        [Some(escaped); 3]
    );
    assert_eq!(model.materials().next().unwrap().name(), escaped);
    assert!(model.warnings().any(|warning| warning.contains(escaped)));
    file.json["nodes"][0]["mesh"] = json!(9);
    assert_fails(file.load(), Invalid, &[escaped]);
}
