//! These tests check that the command records a battle and replays it, and how it reports bad
//! recordings.

use crate::harness::{WorkDir, is_red_cloth, pixel_fraction, stderr_of};

const STILL: &str = "--size 240x135 --plain --screenshot";

#[test]
fn a_headless_recording_is_small_and_a_seek_gives_the_same_picture_each_time() {
    let work_dir = WorkDir::new();
    work_dir.succeed("battle --headless --count 400 --ticks 240 --record a.rec");
    assert!(std::fs::metadata(work_dir.join("a.rec")).unwrap().len() <= 16 * 400 * 240);
    for (name, at) in [("first", 6.5), ("again", 6.5), ("earlier", 2.0)] {
        work_dir.succeed(&format!("replay a.rec --at {at} {STILL} {name}.png"));
    }
    assert!(pixel_fraction(&work_dir.picture("first.png"), is_red_cloth) > 0.002);
    assert!(work_dir.picture("first.png") == work_dir.picture("again.png"));
    assert!(work_dir.picture("first.png") != work_dir.picture("earlier.png"));
}

#[test]
fn a_recording_cut_short_plays_with_a_warning_and_another_file_is_refused() {
    let work_dir = WorkDir::new();
    work_dir.succeed("battle --headless --count 50 --ticks 90 --record a.rec");
    let bytes = std::fs::read(work_dir.join("a.rec")).unwrap();
    std::fs::write(work_dir.join("cut.rec"), &bytes[..bytes.len() / 2]).unwrap();
    assert!(
        stderr_of(&work_dir.succeed(&format!("replay cut.rec --at 1 {STILL} out.png")))
            .contains("cut short")
    );
    assert!(work_dir.fail("replay out.png", 1).contains("out.png: this is not a Throng recording"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    assert!(
        WorkDir::new()
            .fail("battle --headless --count 50 --ticks 5 --record /dev/full", 1)
            .contains("No space left")
    );
}
