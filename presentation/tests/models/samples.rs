//! These tests load real files by other people, and compare their poses with those that three.js
//! computes.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use throng_presentation::glam::Vec3;
use throng_presentation::level_file::LevelFile;
use throng_presentation::{Model, ModelLoader};

fn samples() -> PathBuf {
    std::env::var_os("THRONG_SAMPLES").expect("THRONG_SAMPLES names the samples' folder").into()
}

fn load(path: &str) -> Model {
    Model::load(samples().join("assets").join(path)).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn every_sample_loads_with_its_clips_and_also_as_a_level() {
    let assets = samples().join("assets");
    let index = fs::read_to_string(assets.join("INDEX.tsv")).unwrap();
    let mut rows = index.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let header = rows.next().unwrap();
    let column = |name| header.iter().position(|&title| title == name).unwrap();
    let loader = ModelLoader::new().confined_to(&assets);
    let mut count = 0;
    for row in rows {
        let (path, ends) = (assets.join(row[0]), row[column("clips_end_seconds")]);
        let model = loader.load(&path).unwrap_or_else(|error| panic!("{error}"));
        let ends = ends.split("; ").filter_map(|clip| clip.rsplit_once('='));
        let ends: Vec<f32> = ends.map(|(_, end)| end.parse().unwrap()).collect();
        assert_eq!(model.clips().len(), ends.len(), "{}", row[0]);
        for (clip, end) in model.clips().zip(ends) {
            assert!((clip.seconds() - end).abs() < 1e-3, "{}: {}", row[0], clip.name());
        }
        assert_eq!(model.triangle_count() == 0, row[column("triangles")] == "0", "{}", row[0]);
        assert!(!model.warnings().any(|warning| warning.contains("plain")), "{}", row[0]);

        let level = LevelFile::load_with(&loader, &path).unwrap_or_else(|error| panic!("{error}"));
        let models = level.nodes.iter().filter_map(|node| node.model.as_ref());
        assert_eq!(models.map(Model::triangle_count).sum::<usize>(), model.triangle_count());
        count += 1;
    }
    assert!(count >= 105, "only {count} samples");
}

#[derive(Deserialize)]
struct Case {
    model: String,
    /// This is an index, a name or null.
    clip: Value,
    time: Option<f32>,
    min: Vec3,
    max: Vec3,
    joints: Vec<JointCase>,
}

#[derive(Deserialize)]
struct JointCase {
    /// This is an index among a glTF file's nodes, or a name.
    node: Value,
    position: Vec3,
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn joints_and_bounds_match_each_pose_to_a_thousandth_of_the_size() {
    check_poses(&samples(), 137, 1e-3);
}

#[test]
#[cfg(all(feature = "fbx", feature = "ktx2"))]
#[ignore = "needs THRONG_SAMPLES"]
fn fbx_vrm_and_ktx2_samples_match_their_poses_too() {
    // three.js joins the keys of an FBX curve with straight lines, so it is a little further off.
    check_poses(&samples().join("formats"), 29, 2e-3);
}

fn check_poses(folder: &Path, count: usize, tolerance: f32) {
    let cases = fs::read_to_string(folder.join("poses/cases.jsonl")).unwrap();
    let load = |path: &str| Model::load(folder.join("assets").join(path)).unwrap();
    let (mut models, mut failures) = (HashMap::new(), Vec::new());
    for line in cases.lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let model = models.entry(case.model.clone()).or_insert_with(|| load(&case.model));
        let (time, size) = (case.time.unwrap_or(0.0), (case.max - case.min).max_element());
        let mut compare = |what: String, ours: Vec3, theirs: Vec3| {
            if !ours.is_finite() || ours.distance(theirs) > tolerance * size {
                failures
                    .push(format!("{} {:?}, {what}: {ours} for {theirs}", case.model, case.clip));
            }
        };
        let named = case.clip.as_str().map(|name| model.clip_index(name).unwrap());
        let clip = named.or(case.clip.as_u64().map(|index| index as usize));
        let (min, max) = model.bounds_at(clip, time);
        compare("min".into(), min, case.min);
        compare("max".into(), max, case.max);
        for JointCase { node, position } in case.joints {
            let bone = model
                .bones()
                .position(|bone| {
                    node == bone.name() || bone.gltf_node().is_some_and(|index| node == index)
                })
                .unwrap();
            compare(format!("node {node}"), model.bone_position(bone, clip, time), position);
        }
    }
    assert!(cases.lines().count() >= count);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// The mannequin has the clips' own top node. The knight's differs in name and in which way is up.
#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn clips_from_another_file_put_bones_where_that_file_has_them() {
    for file in ["Med_General.glb", "Med_MovementBasic.glb", "Med_CombatMelee.glb"] {
        let clips = load(&format!("characters/kaykit-split-anims/{file}"));
        for body in ["kaykit-split-anims/manny_med_mod.gltf", "kaykit-adventurers/Knight.glb"] {
            let body = load(&format!("characters/{body}"));
            let both = body.with_clips_from(&clips).unwrap();
            for (index, clip) in clips.clips().enumerate() {
                let retargeted = Some(body.clips().len() + index);
                for name in ["hips", "head", "hand.r", "toes.l"] {
                    let at = |model: &Model, index| {
                        let bone = model.bone_index(name).unwrap();
                        model.bone_position(bone, index, 0.37 * clip.seconds())
                    };
                    let (ours, theirs) = (at(&both, retargeted), at(&clips, Some(index)));
                    let context = format!("{} {} {name}", body.name(), clip.name());
                    assert!(ours.distance(theirs) < 2e-3, "{context}: {ours} for {theirs}");
                }
            }
        }
    }
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn real_humanoids_take_the_soldiers_run_and_other_creatures_refuse_it() {
    let soldier = Model::soldier();
    let humanoids = [
        "characters/godot-platformer/player.glb",
        "characters/kaykit-adventurers/Knight.glb",
        "characters/quaternius-fbx2gltf/KnightCharacter.glb",
        "characters/quaternius-fbx2gltf/Zombie.glb",
        "characters/quaternius-platformer/Character.gltf",
        "characters/robot-expressive/RobotExpressive.glb",
        "khronos/RiggedFigure/glTF-Binary/RiggedFigure.glb",
    ];
    let thigh = |model: &Model, clip: usize| {
        let bones = model.humanoid().unwrap();
        let at = |role| model.bone_position(bones.bone(role).unwrap(), Some(clip), 0.2);
        (at("leftLowerLeg") - at("leftUpperLeg")).normalize()
    };
    let run = soldier.clip_index("Run").unwrap();
    for file in humanoids {
        let body = load(file);
        let both = body.with_clips_from(&soldier).unwrap().standing(1.8).unwrap();
        assert!(thigh(&both, body.clips().len() + run).dot(thigh(&soldier, run)) > 0.99, "{file}");
    }
    for file in ["khronos/Fox/Fox.glb", "characters/quaternius-platformer/Crab.gltf"] {
        let error = load(file).with_clips_from(&soldier).unwrap_err().to_string();
        assert!(error.contains("not a humanoid") && error.contains("leftLowerLeg"), "{error}");
    }
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn compressed_and_repeated_names_still_find_the_right_thing() {
    let packed = load("characters/gltfpack/Knight-meshopt.glb");
    assert!(packed.parts().any(|part| part == "1H_Sword"), "{:?}", Vec::from_iter(packed.parts()));
    let robot = load("characters/robot-expressive/RobotExpressive.glb");
    assert!(robot.morphs().any(|morph| morph == "Angry"));
}
