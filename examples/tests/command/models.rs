//! These tests check how the command inspects, views and uses model files, and how it reports bad
//! ones.

use serde_json::json;

use crate::harness::{THRONG, WorkDir, stderr_of};

const LEVEL: &str = include_str!("../../examples/level/gate.gltf");

#[test]
fn a_missing_or_broken_model_is_named_with_status_1() {
    let work_dir = WorkDir::new();
    std::fs::write(work_dir.join("broken.gltf"), &LEVEL[..LEVEL.len() / 2]).unwrap();
    for command in ["inspect", "view", "battle --model", "bench --model"] {
        for file in ["missing.glb", "broken.gltf"] {
            assert!(work_dir.fail(&format!("{command} {file}"), 1).contains(file));
        }
    }
}

#[test]
fn a_warning_is_shown_once() {
    let work_dir = WorkDir::new();
    let text = r#"{"asset": {"version": "2.0"}, "extensionsUsed": ["ACME_fur"]}"#;
    std::fs::write(work_dir.join("empty.gltf"), text).unwrap();
    for line in ["view empty.gltf --size 8x8 --screenshot out.png", "inspect empty.gltf"] {
        let output = work_dir.throng(line);
        let shown = stderr_of(&output) + &String::from_utf8_lossy(&output.stdout);
        assert_eq!(shown.matches("ACME_fur").count(), 1, "{line}: {shown}");
    }
    let message = work_dir.fail("battle --model empty.gltf --ticks 1 --no-gpu", 1);
    assert!(
        message.contains("empty.gltf has no mesh") && !message.contains("Placement"),
        "{message}"
    );
}

#[test]
fn an_unknown_clip_lists_the_nearest_right_ones() {
    for line in ["view --clip Wlak", "battle --walk Wlak", "bench --clip Wlak"] {
        assert!(WorkDir::new().fail(line, 1).contains("the nearest are \"Walk\""), "{line}");
    }
}

#[test]
fn names_from_a_file_reach_the_terminal_as_plain_text() {
    let work_dir = WorkDir::new();
    std::fs::write(work_dir.join("odd.gltf"), LEVEL.replace("Lintel", "\\u001b[2JLintel")).unwrap();
    let listing = String::from_utf8(work_dir.succeed("inspect odd.gltf").stdout).unwrap();
    assert!(listing.contains("Lintel") && !listing.contains('\u{1b}'));
    let report = work_dir.json("inspect odd.gltf --json");
    assert_eq!(report["triangles"], 48);
    assert!(
        report["parts"]
            .as_array()
            .unwrap()
            .iter()
            .all(|part| !part.as_str().unwrap().contains('\u{1b}'))
    );
}

#[test]
fn a_bare_still_has_the_clips_pose_on_a_transparent_background() {
    let work_dir = WorkDir::new();
    let top_row = |pose: &str| {
        work_dir.succeed(&format!(
            "view {pose} --bare --size 96x96 --eye=5,1,0 --target=0,1,0 --screenshot out.png"
        ));
        work_dir.picture("out.png").enumerate_pixels().find(|(.., pixel)| pixel[3] > 0).unwrap().1
    };
    assert!(top_row("") < 32, "standing");
    assert!(top_row("--clip Death --time 5") > 52, "lying");
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn the_battle_finds_a_real_characters_clips_and_says_which() {
    let characters =
        std::path::Path::new(&std::env::var("THRONG_SAMPLES").unwrap()).join("assets/characters");
    let cases = [
        (
            "kaykit-adventurers/Knight.glb",
            ["\"Idle\"", "\"Running_A\"", "\"1H_Melee_Attack_Chop\"", "\"Death_A\""],
        ),
        (
            "kenney-mini-arena/character-soldier.glb",
            ["\"idle\"", "\"sprint\"", "\"attack-melee-right\"", "\"die\""],
        ),
        ("quaternius-fbx2gltf/AnimatedHuman.glb", ["|Idle\"", "|Run\"", "|Punch\"", "|Death\""]),
    ];
    for (file, clips) in cases {
        let line = ["battle", "--count", "50", "--ticks", "200", "--no-gpu", "--model"];
        let output =
            WorkDir::new().command(THRONG).args(line).arg(characters.join(file)).output().unwrap();
        let stderr = stderr_of(&output);
        assert!(
            output.status.success() && clips.iter().all(|clip| stderr.contains(clip)),
            "{stderr}"
        );
    }
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn the_battle_passes_over_clips_that_hold_a_pose_and_warns_of_a_mesh_with_no_skin() {
    let rigs = std::path::Path::new(&std::env::var("THRONG_SAMPLES").unwrap()).join("rigs");
    let cases = [
        ("library.glb", "idle \"Idle_Loop\", walk \"Walk_Loop\""),
        ("control-rig/scene.gltf", "its mesh is not skinned"),
    ];
    for (file, message) in cases {
        let line = ["battle", "--count", "20", "--ticks", "5", "--no-gpu", "--model"];
        let output =
            WorkDir::new().command(THRONG).args(line).arg(rigs.join(file)).output().unwrap();
        let stderr = stderr_of(&output);
        assert!(output.status.success() && stderr.contains(message), "{stderr}");
    }
}

/// Writes a humanoid with a triangle for a mesh. Its bones are called `bN`, except the head, which
/// has no name. Its one clip is called "Stand", and holds one pose.
pub fn write_stick_figure(work_dir: &WorkDir) {
    let mut nodes = vec![
        json!({"translation": [0, 1, 0], "children": [1, 9, 12]}),
        json!({"translation": [0, 0.3, 0], "children": [2, 3, 6]}),
        json!({"translation": [0, 0.3, 0], "children": [15]}),
    ];
    let limbs = [
        [0.2, 0.15, 0.3, 0.0],
        [-0.2, 0.15, -0.3, 0.0],
        [0.1, 0.0, 0.0, -0.45],
        [-0.1, 0.0, 0.0, -0.45],
    ];
    for [x, y, step_x, step_y] in limbs {
        let first = nodes.len();
        nodes.push(json!({"translation": [x, y, 0], "children": [first + 1]}));
        nodes.push(json!({"translation": [step_x, step_y, 0], "children": [first + 2]}));
        nodes.push(json!({"translation": [step_x, step_y, 0]}));
    }
    nodes.push(json!({"mesh": 0}));
    (0..).zip(&mut nodes).for_each(|(index, node)| node["name"] = json!(format!("b{index}")));
    nodes[2]["name"] = json!("");
    let corners = [0.0_f32, 0.0, 0.0, 0.1, 0.0, 0.0, 0.0, 0.2, 0.0];
    let (times, scales) = ([0.0, 1.0], [1.0; 6]);
    let floats = corners.into_iter().chain(times).chain(scales);
    let bytes = Vec::from_iter(floats.flat_map(f32::to_le_bytes));
    std::fs::write(work_dir.join("stick.bin"), bytes).unwrap();
    let accessor = |offset: usize, kind: &str, count: usize| {
        json!({
            "bufferView": 0, "byteOffset": offset, "componentType": 5126, "type": kind,
            "count": count,
        })
    };
    let file = json!({
        "asset": {"version": "2.0"},
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "animations": [{
            "name": "Stand",
            "samplers": [{"input": 1, "output": 2}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}],
        }],
        "accessors": [accessor(0, "VEC3", 3), accessor(36, "SCALAR", 2), accessor(44, "VEC3", 2)],
        "bufferViews": [{"buffer": 0, "byteLength": 68}],
        "buffers": [{"uri": "stick.bin", "byteLength": 68}],
    });
    std::fs::write(work_dir.join("stick.gltf"), file.to_string()).unwrap();
}

#[test]
fn the_warnings_of_a_model_and_of_a_clip_file_are_each_shown_once() {
    let work_dir = WorkDir::new();
    write_stick_figure(&work_dir);
    let text = std::fs::read(work_dir.join("stick.gltf")).unwrap();
    let mut file: serde_json::Value = serde_json::from_slice(&text).unwrap();
    file["extensionsUsed"] = json!(["ACME_fur"]);
    std::fs::write(work_dir.join("stick.gltf"), file.to_string()).unwrap();
    file["extensionsUsed"] = json!(["ACME_cloth"]);
    file["animations"] = json!([{
        "name": "Nod",
        "samplers": [{"input": 1, "output": 2}],
        "channels": [{"sampler": 0, "target": {"node": 15, "path": "translation"}}],
    }]);
    std::fs::write(work_dir.join("nod.gltf"), file.to_string()).unwrap();
    for line in [
        "view stick.gltf --size 8x8 --screenshot out.png",
        "battle --model stick.gltf --count 4 --ticks 1 --no-gpu --record fight",
        "replay fight --model stick.gltf --size 8x8 --screenshot out.png",
    ] {
        let shown = stderr_of(&work_dir.succeed(&format!("{line} --clips nod.gltf")));
        for extension in ["ACME_fur", "ACME_cloth"] {
            assert_eq!(shown.matches(extension).count(), 1, "{line}: {shown}");
        }
    }
}

#[test]
fn inspect_shows_a_bone_map_that_flags_and_files_correct() {
    let work_dir = WorkDir::new();
    write_stick_figure(&work_dir);
    let map = |flags: &str| {
        work_dir.json(&format!("inspect stick.gltf --json {flags}"))["humanoid"]["bones"].clone()
    };
    assert_eq!(map("")["leftLowerArm"], "b4");
    assert_eq!(map("")["head"], "2");
    assert_eq!(map("--bone head=2 --bone chest=1")["chest"], "b1");
    std::fs::write(work_dir.join("map.txt"), "# The spine is a chest.\n  chest = b1\n").unwrap();
    for flags in ["--bone chest=b1", "--bone map.txt"] {
        assert_eq!(map(flags)["chest"], "b1");
    }
    assert!(work_dir.fail("inspect stick.gltf --bone chest=b99", 1).contains("b99"));
    assert!(work_dir.fail("inspect stick.gltf --bone nothing.txt", 2).contains("two names"));
}

#[test]
fn the_battle_lends_its_clips_to_a_humanoid_that_has_none() {
    let work_dir = WorkDir::new();
    write_stick_figure(&work_dir);
    let line = "battle --count 20 --ticks 5 --no-gpu --model stick.gltf --turn";
    let stderr = stderr_of(&work_dir.succeed(&format!("{line} -90")));
    assert!(stderr.contains("lends") && stderr.contains("death \"Death\""), "{stderr}");
    assert!(stderr.contains("idle \"Idle\""), "a pose is no idle: {stderr}");
    let stderr = stderr_of(
        &work_dir.succeed(&format!("{line} 0 --clips stick.gltf --clips stick.gltf --walk 2")),
    );
    assert!(stderr.contains("walk \"stick 2\""), "{stderr}");
    assert!(work_dir.fail(&format!("{line} left"), 2).contains("one angle"));
}
