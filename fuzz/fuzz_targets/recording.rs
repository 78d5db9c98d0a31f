//! Any bytes give a replay or an error, and a replay can be played and sought.
//!
//! ```sh
//! mkdir -p fuzz/corpus/recording
//! cargo +nightly fuzz run -s none recording fuzz/corpus/recording bridge/tests/formats/fixtures -- -max_total_time=600
//! ```

#![no_main]

#[path = "../../bridge/tests/formats/repair.rs"]
mod repair;
#[path = "../../bridge/tests/formats/viewer.rs"]
mod viewer;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    repair::recording(&mut bytes);
    let Ok(mut replay) = throng::Replay::new("fuzz", std::io::Cursor::new(bytes)) else { return };
    let mut bridge = viewer::viewer();
    for share in [0.0, 0.3, 0.6, 1.0, 0.5, 0.1, 0.9] {
        drop(replay.play_to(&mut bridge, share * replay.seconds()));
        viewer::assert_sound(&bridge);
    }
});
