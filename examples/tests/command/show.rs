//! These tests run `throng show` on small files of their own.

use std::path::Path;

use serde_json::json;

use crate::harness::{THRONG, WorkDir, pixel_fraction, stderr_of};

/// Two people walk east for ten frames, far from the origin of a map.
pub const WALK: &str =
    "id,frame,x,y,team\n1,0,500000,20,a\n1,10,500004,20,a\nb7,0,500000,22,b\nb7,10,500008,22,b\n";

fn with_walk() -> WorkDir {
    let work_dir = WorkDir::new();
    std::fs::write(work_dir.join("walk.csv"), WALK).unwrap();
    work_dir
}

#[test]
fn json_gives_the_span_and_with_a_time_the_positions_on_the_files_axes() {
    let work_dir = with_walk();
    let summary = work_dir.json("show walk.csv --rate 2 --json");
    assert_eq!(summary, json!({"agents": 2, "first_time": 0.0, "last_time": 5.0}));
    let at = |time: f64| work_dir.json(&format!("show walk.csv --rate 2 --json --at {time}"));
    assert_eq!(at(1.25)["positions"], json!([[1, 500001.0, 20.0], ["b7", 500002.0, 22.0]]));
    assert_eq!(at(-1.0)["positions"], json!([]));
}

#[test]
fn what_is_missing_or_wrong_is_named() {
    let work_dir = with_walk();
    assert!(work_dir.fail("show walk.csv --json", 1).contains("--rate"));
    assert!(work_dir.fail("show walk.csv --rate 2 --json --color tema", 1).contains("team"));
    assert!(
        work_dir.fail("show walk.csv --rate 2 --at 9 --screenshot a.png", 1).contains("0 to 5 s")
    );
    assert!(work_dir.fail("show walk.csv --color speed --color-map jet", 2).contains("viridis"));
    assert!(work_dir.fail("show walk.csv --rate 2 --screenshot a.pdf", 1).contains("a.png"));
    assert!(work_dir.fail("show walk.csv --kind lkw=boat", 2).contains("truck"));
}

#[test]
fn no_output_is_written_over_an_input() {
    let work_dir = with_walk();
    std::fs::write(work_dir.join("room.mp4"), "POLYGON ((0 0, 1 0, 1 1, 0 0))").unwrap();
    for outputs in ["--screenshot ./walk.csv", "--geometry room.mp4 --video room.mp4"] {
        assert!(
            work_dir.fail(&format!("show walk.csv --rate 2 {outputs}"), 1).contains("write over")
        );
    }
    assert_eq!(std::fs::read_to_string(work_dir.join("walk.csv")).unwrap(), WALK);
}

#[test]
fn with_no_ffmpeg_a_film_is_numbered_pictures_in_a_new_folder() {
    let work_dir = with_walk();
    let line =
        "show walk.csv --rate 2 --size 63x41 --plain --color team --fps 0.4 --video walk.mp4";
    for folder in ["walk-frames", "walk-frames-2"] {
        let mut command = work_dir.command(THRONG);
        let output = command.args(line.split(' ')).env("PATH", work_dir.join("")).output().unwrap();
        assert!(output.status.success() && stderr_of(&output).contains("no ffmpeg"));
        assert_eq!(work_dir.picture(&format!("{folder}/000002.png")).dimensions(), (63, 41));
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs ffmpeg"]
fn a_films_name_is_never_taken_for_an_option_or_a_protocol() {
    let work_dir = with_walk();
    for name in ["-version.mp4", "pipe:1.mp4"] {
        work_dir.succeed(&format!(
            "show walk.csv --rate 2 --size 64x40 --plain --color team --fps 1 --video={name}"
        ));
        assert_eq!(&std::fs::read(work_dir.join(name)).unwrap()[4..8], b"ftyp");
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs ffmpeg"]
fn an_interrupted_film_leaves_no_partial_file() {
    use std::os::unix::process::ExitStatusExt;

    let work_dir = with_walk();
    let line = "show walk.csv --rate 2 --size 64x40 --plain --speed 0.001 --video walk.mp4";
    let mut program = work_dir.command(THRONG).args(line.split(' ')).spawn().unwrap();
    let has_partial_file = || {
        let mut files = work_dir.join("").read_dir().unwrap();
        files.any(|file| file.unwrap().path().extension().is_some_and(|end| end == "part"))
    };
    while !has_partial_file() {
        assert!(program.try_wait().unwrap().is_none(), "the film never began");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    work_dir.command("sh").args(["-c", &format!("kill -INT {}", program.id())]).status().unwrap();
    assert_eq!(program.wait().unwrap().signal(), Some(2));
    assert!(!has_partial_file() && !work_dir.join("walk.mp4").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn the_evacuation_program_writes_files_that_make_a_picture() {
    let work_dir = WorkDir::new();
    let program = Path::new(THRONG).with_file_name("examples").join("evacuation");
    assert!(program.exists(), "build the how-to programs first, with `cargo build --examples`");
    assert!(work_dir.command(program).status().unwrap().success());
    let summary = work_dir.json("show evacuation.csv --json");
    assert!(
        summary["agents"] == 70 && summary["last_time"].as_f64().unwrap() < 100.0,
        "all get out"
    );
    work_dir.succeed("show evacuation.csv --geometry evacuation.wkt --color speed --size 320x180");
    let is_viridis =
        |[red, green, blue]: [i32; 3]| (red - green).abs().max((blue - green).abs()) > 40;
    assert!(pixel_fraction(&work_dir.picture("show.png"), is_viridis) > 0.02);
}
