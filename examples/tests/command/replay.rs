use crate::run::{Folder, errors, is_red_cloth, share};

const STILL: &str = "--size 240x135 --plain --screenshot";

#[test]
fn a_headless_recording_is_small_and_a_seek_gives_the_same_picture_each_time() {
    let folder = Folder::new();
    folder.succeed("battle --headless --count 400 --ticks 240 --record a.rec");
    assert!(std::fs::metadata(folder.join("a.rec")).unwrap().len() <= 16 * 400 * 240);
    for (name, at) in [("first", 6.5), ("again", 6.5), ("earlier", 2.0)] {
        folder.succeed(&format!("replay a.rec --at {at} {STILL} {name}.png"));
    }
    assert!(share(&folder.picture("first.png"), is_red_cloth) > 0.002);
    assert!(folder.picture("first.png") == folder.picture("again.png"));
    assert!(folder.picture("first.png") != folder.picture("earlier.png"));
}

#[test]
fn a_recording_cut_short_plays_with_a_warning_and_another_file_is_refused() {
    let folder = Folder::new();
    folder.succeed("battle --headless --count 50 --ticks 90 --record a.rec");
    let bytes = std::fs::read(folder.join("a.rec")).unwrap();
    std::fs::write(folder.join("cut.rec"), &bytes[..bytes.len() / 2]).unwrap();
    assert!(
        errors(&folder.succeed(&format!("replay cut.rec --at 1 {STILL} out.png")))
            .contains("cut short")
    );
    assert!(folder.fail("replay out.png", 1).contains("out.png: this is not a Throng recording"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    assert!(
        Folder::new()
            .fail("battle --headless --count 50 --ticks 5 --record /dev/full", 1)
            .contains("No space left")
    );
}
