use crate::run::{Folder, is_blue_cloth, is_red_cloth, share};
#[cfg(target_os = "linux")]
use crate::run::{THRONG, errors};

const SMALL: &str = "battle --count 300 --seed 5 --ticks 200 --json";

#[test]
fn watching_changes_nothing_at_any_frame_rate_or_thread_count() {
    let folder = Folder::new();
    let headless = folder.json(&format!("{SMALL} --headless --threads 1"));
    assert!(headless["deaths"].as_u64().unwrap() > 0);
    for flags in ["--fps 7 --threads 2", "--fps 60 --threads 1", "--fps 144 --threads 2"] {
        let watched = folder.json(&format!("{SMALL} --no-gpu {flags}"));
        for key in ["state_hash", "alive", "deaths"] {
            assert_eq!(watched[key], headless[key], "{key} with {flags}");
        }
        assert_eq!(watched["companions"], watched["alive"]);
    }
    assert_ne!(
        folder.json("battle --count 300 --seed 6 --ticks 200 --json --headless")["state_hash"],
        headless["state_hash"]
    );
}

#[test]
fn the_last_frame_shows_both_armies_and_their_dead() {
    let folder = Folder::new();
    let report = folder.json(&format!("{SMALL} --size 480x270 --plain --screenshot out.png"));
    assert!(report["leaving"].as_u64().unwrap() > 0 && report["draw_calls"].as_u64().unwrap() > 0);
    let picture = folder.picture("out.png");
    assert_eq!(picture.dimensions(), (480, 270));
    assert!(share(&picture, is_red_cloth) > 0.003 && share(&picture, is_blue_cloth) > 0.003);
}

#[test]
fn at_night_only_torches_light_the_field() {
    let folder = Folder::new();
    folder.succeed(&format!("{SMALL} --night --size 320x180 --plain --screenshot out.png"));
    let picture = folder.picture("out.png");
    assert!(share(&picture, |[red, green, blue]| red.max(green).max(blue) < 70) > 0.3);
    assert!(share(&picture, |[red, _, blue]| red > 90 && red > blue + 40) > 0.005);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_default_command_writes_a_picture_and_says_where() {
    let folder = Folder::new();
    let said = errors(&folder.succeed("--count 60 --size 160x90 --plain"));
    assert!(said.contains("no display") && said.contains("battle.png"), "{said}");
    assert_eq!(folder.picture("battle.png").dimensions(), (160, 90));
}

#[test]
fn a_video_is_numbered_pictures_or_raw_frames() {
    let (folder, line) =
        (Folder::new(), "battle --count 40 --ticks 9 --fps 10 --size 64x32 --plain --video");
    folder.succeed(&format!("{line} frames"));
    let frames: Vec<u8> = (0..3)
        .flat_map(|frame| folder.picture(&format!("frames/{frame:06}.png")).into_raw())
        .collect();
    assert!(!folder.join("frames/000003.png").exists());
    assert!(folder.succeed(&format!("{line} -")).stdout == frames);
}

#[test]
fn the_benchmark_prints_its_figures() {
    let report = Folder::new().json("bench --count 200 --churn 7 --frames 3 --no-gpu");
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
        Folder::new().fail(line, 2);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_gpu_it_says_what_to_install() {
    let folder = Folder::new();
    let nowhere = folder.join("no-driver.json");
    let output = folder
        .command(THRONG)
        .args(["battle", "--ticks", "1"])
        .env("VK_ICD_FILENAMES", &nowhere)
        .env("VK_DRIVER_FILES", &nowhere)
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(errors(&output).contains("mesa-vulkan-drivers"), "{}", errors(&output));
    assert!(folder.fail("battle --adapter no-such-card", 1).contains("no GPU matches"));
}
