//! These tests check the output and the exit status of `throng battle` and `throng bench`.

#[cfg(target_os = "linux")]
use crate::harness::{THRONG, stderr_of};
use crate::harness::{WorkDir, is_blue_cloth, is_red_cloth, pixel_fraction};

const SMALL: &str = "battle --count 300 --seed 5 --ticks 200 --json";

#[test]
fn watching_changes_nothing_at_any_frame_rate_or_thread_count() {
    let work_dir = WorkDir::new();
    let headless = work_dir.json(&format!("{SMALL} --headless --threads 1"));
    assert!(headless["deaths"].as_u64().unwrap() > 0);
    for flags in
        ["--fps 7 --threads 2", "--fps 60 --threads 1", "--fps 144 --threads 2", "--hills --night"]
    {
        let watched = work_dir.json(&format!("{SMALL} --no-gpu {flags}"));
        for key in ["state_hash", "alive", "deaths"] {
            assert_eq!(watched[key], headless[key], "{key} with {flags}");
        }
        assert_eq!(watched["companions"], watched["alive"]);
    }
    assert_ne!(
        work_dir.json("battle --count 300 --seed 6 --ticks 200 --json --headless")["state_hash"],
        headless["state_hash"]
    );
}

#[test]
fn the_last_frame_shows_both_armies_and_their_dead() {
    let work_dir = WorkDir::new();
    let report = work_dir.json(&format!("{SMALL} --size 480x270 --plain --screenshot out.png"));
    assert!(report["leaving"].as_u64().unwrap() > 0 && report["draw_calls"].as_u64().unwrap() > 0);
    let picture = work_dir.picture("out.png");
    assert_eq!(picture.dimensions(), (480, 270));
    assert!(
        pixel_fraction(&picture, is_red_cloth) > 0.003
            && pixel_fraction(&picture, is_blue_cloth) > 0.003
    );
}

#[test]
fn at_night_only_torches_light_the_field() {
    let work_dir = WorkDir::new();
    work_dir.succeed(&format!("{SMALL} --night --size 320x180 --plain --screenshot out.png"));
    let picture = work_dir.picture("out.png");
    assert!(pixel_fraction(&picture, |[red, green, blue]| red.max(green).max(blue) < 70) > 0.3);
    assert!(pixel_fraction(&picture, |[red, _, blue]| red > 90 && red > blue + 40) > 0.005);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_default_command_writes_a_picture_and_says_where() {
    let work_dir = WorkDir::new();
    let stderr = stderr_of(&work_dir.succeed("--count 60 --size 160x90 --plain"));
    assert!(stderr.contains("no display") && stderr.contains("battle.png"), "{stderr}");
    assert_eq!(work_dir.picture("battle.png").dimensions(), (160, 90));
}

#[test]
fn a_video_is_numbered_pictures_or_raw_frames() {
    let (work_dir, line) =
        (WorkDir::new(), "battle --count 40 --ticks 9 --fps 10 --size 64x32 --plain --video");
    work_dir.succeed(&format!("{line} frames"));
    let frames: Vec<u8> = (0..3)
        .flat_map(|frame| work_dir.picture(&format!("frames/{frame:06}.png")).into_raw())
        .collect();
    assert!(!work_dir.join("frames/000003.png").exists());
    assert!(work_dir.succeed(&format!("{line} -")).stdout == frames);
}

#[test]
fn the_benchmark_prints_its_figures() {
    let report = WorkDir::new().json("bench --count 200 --churn 7 --frames 3 --no-gpu");
    assert_eq!(report["count"], 200);
    assert!(report["frame_ms"].is_f64() && report["cpu_ms"]["capture"].is_f64());
}

#[test]
fn bad_usage_is_status_2() {
    for line in [
        "battle --count 0",
        "battle --fps 0",
        "view --size 0x5",
        "view --eye=1,2",
        "bench --no-gpu --screenshot a.png",
        "dance",
    ] {
        WorkDir::new().fail(line, 2);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_gpu_it_says_what_to_install() {
    let work_dir = WorkDir::new();
    let nowhere = work_dir.join("no-driver.json");
    let output = work_dir
        .command(THRONG)
        .args(["battle", "--ticks", "1"])
        .env("VK_ICD_FILENAMES", &nowhere)
        .env("VK_DRIVER_FILES", &nowhere)
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(stderr_of(&output).contains("mesa-vulkan-drivers"), "{}", stderr_of(&output));
    assert!(work_dir.fail("battle --adapter no-such-card", 1).contains("no GPU matches"));
}
