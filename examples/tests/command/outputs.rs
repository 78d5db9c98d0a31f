//! These tests check that what the command writes harms no other file.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::harness::{THRONG, WorkDir};
use crate::models::write_stick_figure;

const SMALL: &str = "--plain --size 32x18";

/// Returns a folder with a triangle in `model.gltf` and `model.bin`, and two images that it names
/// but does not show.
fn folder_with_model() -> WorkDir {
    let folder = WorkDir::new();
    let corners = [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let model = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "model.bin", "byteLength": 36}],
        "images": [{"uri": "view.png"}, {"uri": "000000.png"}],
    });
    fs::write(folder.join("model.gltf"), model.to_string()).unwrap();
    fs::write(folder.join("model.bin"), corners.map(f32::to_le_bytes).concat()).unwrap();
    for image in ["view.png", "000000.png"] {
        fs::write(folder.join(image), "an image").unwrap();
    }
    folder
}

#[test]
fn no_output_overwrites_a_model_its_side_files_or_a_recording() {
    let folder = folder_with_model();
    folder.succeed("battle --headless --count 4 --ticks 2 --record fight");
    fs::hard_link(folder.join("model.gltf"), folder.join("twin")).unwrap();
    let mut lines = vec![
        "view model.gltf --screenshot ./model.gltf",
        "view model.gltf --screenshot twin",
        "view model.gltf --screenshot model.bin",
        "view model.gltf",
        "bench --model model.gltf --screenshot view.png",
        "battle --model model.gltf --ticks 1 --record model.bin",
        "battle --model model.gltf --ticks 1 --record twin --headless",
        "battle --model model.gltf --ticks 1 --video .",
        "replay fight --screenshot fight",
        "replay fight --model model.gltf --video new/..",
    ];
    #[cfg(unix)]
    std::os::unix::fs::symlink("model.bin", folder.join("link")).unwrap();
    lines.extend(cfg!(unix).then_some("view model.gltf --screenshot link"));
    let files = ["model.gltf", "model.bin", "view.png", "000000.png", "fight"];
    let contents = || files.map(|file| fs::read(folder.join(file)).unwrap());
    let before = contents();
    for line in lines {
        let message = folder.fail(line, 1);
        assert!(message.contains("which this command reads"), "{line}: {message}");
        assert!(contents() == before, "{line}");
    }
}

#[test]
fn no_output_overwrites_a_bone_map() {
    let folder = WorkDir::new();
    write_stick_figure(&folder);
    fs::write(folder.join("map.txt"), "chest = b1").unwrap();
    for line in [
        "view stick.gltf --screenshot",
        "battle --model stick.gltf --ticks 1 --screenshot",
        "battle --model stick.gltf --ticks 1 --headless --record",
    ] {
        let message = folder.fail(&format!("{line} map.txt --bone map.txt"), 1);
        assert!(message.contains("which this command reads"), "{line}: {message}");
        assert_eq!(fs::read(folder.join("map.txt")).unwrap(), b"chest = b1");
    }
}

#[test]
fn two_outputs_cannot_be_one_file() {
    let folder = WorkDir::new();
    for outputs in ["--record out --screenshot ./out", "--video film --record film/000001.png"] {
        assert!(folder.fail(&format!("battle --ticks 1 {outputs}"), 1).contains("both write"));
    }
    assert!(!folder.join("out").exists() && !folder.join("film").exists());
}

#[test]
fn a_folder_never_holds_the_frames_of_two_videos() {
    let folder = WorkDir::new();
    let film = |ticks| format!("battle --count 4 --fps 30 {SMALL} --video film --ticks {ticks}");
    folder.succeed(&film(2));
    fs::write(folder.join("film/notes.png"), "mine").unwrap();
    fs::hard_link(folder.join("film/000000.png"), folder.join("kept.png")).unwrap();
    let kept = folder.picture("kept.png");

    assert!(folder.fail(&film(1), 1).contains("holds a longer video"));
    folder.succeed(&format!("{} --night", film(3)));
    assert_eq!(fs::read_dir(folder.join("film")).unwrap().count(), 4);
    assert!(folder.picture("kept.png") == kept && folder.picture("film/000000.png") != kept);
}

#[test]
fn closed_pipes_cost_no_file() {
    let folder = WorkDir::new();
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    let line = format!("battle --count 4 --ticks 3 {SMALL} --video - --screenshot last.png");
    let mut command = folder.command(THRONG);
    command.args(line.split_whitespace()).stdout(closed()).stderr(closed());
    assert!(command.status().unwrap().success());
    assert_eq!(folder.picture("last.png").dimensions(), (32, 18));
}

#[test]
fn a_far_camera_is_drawn_or_refused() {
    let folder = WorkDir::new();
    let battle = "battle --no-gpu --count 4 --ticks 1";
    folder.succeed(&format!("{battle} --eye 1e18,1e18,1e18 --target -1e18,-1e18,-1e18"));
    assert!(folder.fail(&format!("{battle} --eye 1e20,1,0"), 2).contains("too far away"));
}
