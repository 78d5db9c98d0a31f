//! These tests check the flags that choose the picture's effects and its environment.

use crate::harness::{WorkDir, pixel_fraction};

#[test]
fn each_flag_changes_the_picture_and_all_of_them_off_give_the_plain_one() {
    let work_dir = WorkDir::new();
    let draw = |flags: &str| {
        work_dir.succeed(&format!("view --size 96x72 --screenshot out.png {flags}"));
        work_dir.picture("out.png")
    };
    let (best, plain) = (draw(""), draw("--plain"));
    assert_ne!(best, plain);
    assert_eq!(draw("--plain --high-quality"), best);
    for flag in ["--exposure -1", "--ambient-occlusion 1", "--reflections on", "--tone-mapping agx"]
    {
        assert_ne!(draw(&format!("--plain {flag}")), plain, "{flag}");
    }
    // A bare picture is compared with other renderers', so it has no effect unasked.
    let all_off = "--tone-mapping off --bloom 0 --ambient-occlusion 0 --reflections off \
                   --smooth-fades off --multisampling off";
    assert_eq!(draw("--bare"), draw(&format!("--bare {all_off}")));
}

#[test]
fn the_benchmark_is_plain_until_an_effect_is_asked_for() {
    let work_dir = WorkDir::new();
    let draws = |flags: &str| {
        let report = work_dir.json(&format!("bench --count 4 --frames 1 --no-gpu {flags}"));
        report["draw_calls"].as_u64().unwrap()
    };
    let plain = draws("");
    assert_eq!(draws("--tone-mapping neutral"), plain + 1);
    assert_eq!(draws("--ambient-occlusion 1"), plain + 5);
    assert!(draws("--fade-every 2 --smooth-fades on") > draws("--fade-every 2"));
}

#[test]
fn a_panorama_lights_the_view_and_a_bad_one_is_named() {
    let work_dir = WorkDir::new();
    let header = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n";
    std::fs::write(work_dir.join("green.hdr"), [&header[..], &[0, 128, 0, 131].repeat(2)].concat())
        .unwrap();
    std::fs::write(work_dir.join("cut.hdr"), header).unwrap();
    let line = "view --plain --size 64x48 --screenshot";
    work_dir.succeed(&format!("{line} out.png --environment green.hdr"));
    assert!(pixel_fraction(&work_dir.picture("out.png"), |[red, green, _]| green > red + 60) > 0.8);
    assert!(work_dir.fail(&format!("{line} out.png --environment cut.hdr"), 1).contains("cut.hdr"));
    assert!(work_dir.fail(&format!("{line} out.png --environment dawn"), 1).contains("dusk"));
    work_dir.fail(&format!("{line} green.hdr --environment green.hdr"), 1);
    work_dir.fail(&format!("{line} out.png --exposure NaN"), 2);
}
