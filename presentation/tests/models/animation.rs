//! These tests check clips that are read from files, and clips that are retargeted to another
//! model.

use std::f32::consts::FRAC_PI_2;

use serde_json::json;
use throng_presentation::glam::{Quat, Vec3};
use throng_presentation::{ClipBuilder, Keys, Model, ModelBuilder, ModelErrorKind, Placement};

use crate::fixture::{CORNERS, GltfFile, assert_fails, assert_near};

#[test]
fn each_interpolation_gives_its_own_value_a_quarter_of_the_way() {
    let straight = [0.0, 0.0, 0.0, 32.0, 0.0, 0.0];
    let eased = [[0.0; 9], [0.0, 0.0, 0.0, 32.0, 0.0, 0.0, 0.0, 0.0, 0.0]].concat();
    for (how, values, x) in
        [("STEP", &straight[..], 0.0), ("LINEAR", &straight, 8.0), ("CUBICSPLINE", &eased, 5.0)]
    {
        let mut file = GltfFile::triangle();
        file.animate(0, "translation", how, &[0.0, 4.0], values);
        assert_near(file.model().bone_position(0, Some(0), 1.0), [x, 0.0, 0.0]);
    }
}

#[test]
fn a_late_clip_holds_its_first_key_until_it_is_trimmed() {
    let mut file = GltfFile::triangle();
    file.animate(0, "translation", "LINEAR", &[1.0, 3.0], &[2.0, 0.0, 0.0, 4.0, 0.0, 0.0]);
    let (late, trimmed) = (file.model(), file.model().with_clips_trimmed());
    assert_eq!([&late, &trimmed].map(|model| model.clips().next().unwrap().seconds()), [3.0, 2.0]);
    assert_near(late.bone_position(0, Some(0), 0.5), [2.0, 0.0, 0.0]);
    assert_near(trimmed.bone_position(0, Some(0), 0.5), [2.5, 0.0, 0.0]);
}

#[test]
fn a_spline_of_weights_keeps_each_morph_apart() {
    let mut file = GltfFile::triangle();
    let lift = file.floats("VEC3", &[0.0, 0.0, 1.0].repeat(3));
    file.primitive()["targets"] =
        json!([{"POSITION": file.floats("VEC3", &CORNERS)}, {"POSITION": lift}]);
    file.animate(0, "weights", "CUBICSPLINE", &[0.0], &[9.0, 9.0, 2.0, 5.0, 9.0, 9.0]);
    assert_near(file.model().bounds_at(Some(0), 0.0).1, [3.0, 3.0, 5.0]);
}

#[test]
fn channels_that_point_at_no_node_are_ignored() {
    let mut file = GltfFile::triangle();
    file.animate(0, "translation", "LINEAR", &[0.0], &[5.0; 3]);
    file.json["animations"][0]["channels"][0]["target"] = json!({"path": "pointer"});
    assert_eq!(file.model().bone_position(0, Some(0), 0.0), Vec3::ZERO);
}

/// Builds a skeleton with a top node, hips 1 m up and a head 1 m above them. The top node is
/// rotated by `turn` and the hips undo it, as in a file that was exported with another axis up.
fn rig(name: &str, top: &str, prefix: &str, turn: Quat, scale: f32) -> ModelBuilder {
    let mut rig = ModelBuilder::new(name);
    let top = rig.bone(top, None, Placement::IDENTITY.with_rotation(turn).with_scale(scale));
    let hips = Placement::from(turn.inverse() * Vec3::Y).with_rotation(turn.inverse());
    let hips = rig.bone(&format!("{prefix}hips"), Some(top), hips);
    rig.bone(&format!("{prefix}head"), Some(hips), Vec3::Y);
    rig
}

/// Returns a model with one clip, in which the top node slides 4 m along X while the hips tip
/// forwards.
fn bow(turn: Quat) -> Model {
    let mut rig = rig("bow.glb", "Armature", "mixamorig:", turn, 1.0);
    let tip = [0.0, FRAC_PI_2].map(|angle| turn.inverse() * Quat::from_rotation_x(angle));
    let clip = ClipBuilder::new("mixamo.com")
        .translation(0, Keys::linear([(0.0, Vec3::ZERO), (1.0, 4.0 * Vec3::X)]))
        .rotation(1, Keys::linear([(0.0, tip[0]), (1.0, tip[1])]));
    rig.clip(clip);
    rig.build().unwrap()
}

#[test]
fn retargeted_clips_survive_other_prefixes_top_nodes_and_up_axes() {
    let turns = [Quat::IDENTITY, Quat::from_rotation_x(FRAC_PI_2)];
    for (theirs, ours) in turns.into_iter().flat_map(|theirs| turns.map(|ours| (theirs, ours))) {
        let body = rig("body", "Rig", "mixamorig1:", ours, 2.0).build().unwrap();
        let both = body.with_clips_from(&bow(theirs)).unwrap();
        assert_eq!(both.clip_index("bow"), Ok(0));
        assert_near(both.bone_position(2, Some(0), 0.0), [0.0, 4.0, 0.0]);
        assert_near(both.bone_position(2, Some(0), 1.0), [8.0, 2.0, 2.0]);
        assert!(both.warnings().any(|warning| warning.contains("\"Armature\"")));
    }
}

#[test]
fn clips_for_another_skeleton_are_an_error() {
    let result = GltfFile::triangle().model().with_clips_from(&bow(Quat::IDENTITY));
    assert_fails(
        result,
        ModelErrorKind::Invalid,
        &["bow.glb", "test.glb", "\"body\"", "mixamorig:hips"],
    );
    let result = bow(Quat::IDENTITY).with_clips_from(&GltfFile::triangle().model());
    assert_fails(result, ModelErrorKind::Invalid, &["test.glb", "no clips"]);
}
