//! These tests check how the command inspects, views and uses model files, and how it reports bad
//! ones.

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
