//! These tests check that meshes, nodes and skins load in each form that glTF allows.

use serde_json::json;
use throng_presentation::Model;
use throng_presentation::glam::{Mat4, Vec3};

use crate::fixture::{CORNERS, GltfFile, assert_near, face_normal};

#[test]
fn text_loads_with_any_byte_order_mark() {
    let text = GltfFile::triangle().text();
    let marked = format!("\u{feff}{text}");
    let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [text.as_bytes(), marked.as_bytes(), &little, &big] {
        assert_eq!(
            Model::from_bytes("a.gltf", bytes).unwrap().bounds(),
            (Vec3::ZERO, Vec3::new(1.0, 1.0, 0.0))
        );
    }
}

#[test]
fn compressed_meshes_come_out_as_they_went_in() {
    assert_eq!(
        GltfFile::meshopt().model().triangles_at(None, 0.0),
        GltfFile::triangle().model().triangles_at(None, 0.0)
    );
    let octahedron = GltfFile::draco().model().triangles_at(None, 0.0);
    assert_eq!(octahedron.len(), 8);
    assert!(
        octahedron
            .iter()
            .all(|&face| (face_normal(face).dot(face[0]) - 3_f32.sqrt().recip()).abs() < 0.01)
    );
}

#[test]
fn interleaved_normalised_bytes_are_scaled_and_clamped() {
    let mut file = GltfFile::triangle();
    let bytes = [0, 0, 0, 9, 9, 9, 9, 9, 127, 0, 0, 9, 9, 9, 9, 9, 0, 128, 0];
    let accessor = file.accessor("VEC3", 5120, 3, &bytes);
    file.json["bufferViews"][1]["byteStride"] = json!(8);
    file.json["accessors"][accessor]["normalized"] = json!(true);
    file.primitive()["attributes"]["POSITION"] = json!(accessor);
    assert_eq!(file.model().triangles_at(None, 0.0), [[Vec3::ZERO, Vec3::X, Vec3::NEG_Y]]);
}

#[test]
fn strips_and_fans_keep_their_fronts() {
    let strip = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    let fan = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0];
    for (mode, corners) in [(5, strip), (6, fan)] {
        let mut file = GltfFile::triangle();
        file.attribute("POSITION", "VEC3", &corners);
        file.primitive()["mode"] = json!(mode);
        let normals: Vec<Vec3> =
            file.model().triangles_at(None, 0.0).into_iter().map(face_normal).collect();
        assert_eq!(normals, [Vec3::Z; 2]);
    }
}

#[test]
fn points_and_lines_are_skipped_with_a_warning() {
    for mode in 0..4 {
        let mut file = GltfFile::triangle();
        file.primitive()["mode"] = json!(mode);
        let model = file.model();
        assert_eq!(model.triangle_count(), 0);
        assert!(model.warnings().any(|warning| warning.contains("meshes[0], primitives[0]")));
    }
}

#[test]
fn a_mirror_leaves_the_front_in_front() {
    let mirror = Mat4::from_scale(Vec3::new(-2.0, 1.0, 1.0));
    for (field, value) in [("scale", json!([-2, 1, 1])), ("matrix", json!(mirror))] {
        let mut file = GltfFile::triangle();
        file.json["nodes"][0][field] = value;
        assert_near(face_normal(file.model().triangles_at(None, 0.0)[0]), [0.0, 0.0, 1.0]);
        assert_near(file.model().bounds().0, [-2.0, 0.0, 0.0]);
    }
    let mut skinned = GltfFile::with_every_feature();
    skinned.json["nodes"][1]["matrix"] = json!(mirror);
    assert_near(face_normal(skinned.model().triangles_at(None, 0.0)[0]), [0.0, 0.0, 1.0]);
}

#[test]
fn a_matrix_may_flatten_an_axis() {
    let mut file = GltfFile::triangle();
    file.json["nodes"][0]["matrix"] = json!([0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 1]);
    assert_near(file.model().bounds().0, [-2.0, 0.0, 5.0]);
    assert_near(file.model().bounds().1, [0.0, 2.0, 5.0]);
}

#[test]
fn each_instance_is_placed_and_mirrored_by_itself() {
    let mut file = GltfFile::triangle();
    let moves = file.floats("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 7.0]);
    let scales = file.floats("VEC3", &[1.0, 1.0, 1.0, -3.0, 1.0, 1.0]);
    let attributes = json!({"attributes": {"TRANSLATION": moves, "SCALE": scales}});
    file.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": attributes});
    let model = file.model();
    assert_eq!(model.bounds(), (Vec3::new(-3.0, 0.0, 0.0), Vec3::new(1.0, 1.0, 7.0)));
    assert_eq!(
        Vec::from_iter(model.triangles_at(None, 0.0).into_iter().map(face_normal)),
        [Vec3::Z; 2]
    );
}

#[test]
fn only_the_default_scene_is_shown() {
    let mut file = GltfFile::triangle();
    file.push("nodes", json!({"name": "other", "mesh": 0}));
    assert_eq!(Vec::from_iter(file.model().parts()), ["body", "other"]);
    file.json["scenes"] = json!([{"nodes": [0]}, {"nodes": [1]}, {}]);
    assert_eq!(Vec::from_iter(file.model().parts()), ["body"]);
    file.json["scene"] = json!(1);
    assert_eq!(Vec::from_iter(file.model().parts()), ["other"]);
}

/// Returns a chain in which joint `n` is at height `n + 1`, with every vertex weighted alike.
fn chain(length: usize, influences: &[(usize, f32)]) -> GltfFile {
    let mut file = GltfFile::triangle();
    for joint in 1..=length {
        let children = if joint < length { vec![joint + 1] } else { vec![] };
        file.push("nodes", json!({"translation": [0, 1, 0], "children": children}));
    }
    file.json["skins"] = json!([{"joints": Vec::from_iter(1..=length)}]);
    file.json["nodes"][0]["skin"] = json!(0);
    for (set, four) in influences.chunks(4).enumerate() {
        let joints: Vec<u16> = four.iter().map(|influence| influence.0 as u16).collect();
        let joints = file.accessor("VEC4", 5123, 3, bytemuck::cast_slice(&joints.repeat(3)));
        file.primitive()["attributes"][format!("JOINTS_{set}")] = json!(joints);
        let weights: Vec<f32> = four.iter().map(|influence| influence.1).collect();
        file.attribute(&format!("WEIGHTS_{set}"), "VEC4", &weights.repeat(3));
    }
    file
}

#[test]
fn a_chain_of_a_thousand_joints_loads() {
    let model = chain(1_000, &[(999, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)]).model();
    assert_near(model.bounds().0, [0.0, 1_000.0, 0.0]);
}

#[test]
fn the_eight_heaviest_influences_are_kept_and_scaled_to_one() {
    let influences: Vec<_> =
        (0..12).map(|joint| (joint, if joint < 4 { 0.1 } else { 3.0 })).collect();
    assert_near(chain(12, &influences).model().bounds().0, [0.0, 8.5, 0.0]);
}

#[test]
fn a_vertex_with_no_weight_follows_its_first_joint() {
    let model = chain(3, &[(2, 0.0), (60_000, 0.0), (0, 0.0), (0, 0.0)]).model();
    assert_near(model.bounds().0, [0.0, 3.0, 0.0]);
}

#[test]
fn a_joint_wins_over_a_mesh_of_the_same_name() {
    let mut file = GltfFile::with_every_feature();
    file.json["nodes"][0]["name"] = json!("head");
    let model = file.model();
    let head = model.bones().nth(model.bone_index("head").unwrap()).unwrap();
    assert_eq!(head.gltf_node(), Some(2));
}

#[test]
fn morphs_take_their_names_and_rest_weights_from_the_mesh_or_node() {
    let mut file = GltfFile::triangle();
    file.primitive()["targets"] = json!([{"POSITION": file.floats("VEC3", &CORNERS)}, {}]);
    file.json["meshes"][0]["weights"] = json!([0.5, 0]);
    file.json["meshes"][0]["extras"] = json!({"targetNames": ["grow"]});
    assert_eq!(Vec::from_iter(file.model().morphs()), ["grow", "body.1"]);
    assert_near(file.model().bounds().1, [1.5, 1.5, 0.0]);
    file.json["nodes"][0]["weights"] = json!([2, 0]);
    assert_near(file.model().bounds().1, [3.0, 3.0, 0.0]);
}
