//! Any bytes give saved bodies or an error, and bodies that load can be shown.
//!
//! ```sh
//! mkdir -p fuzz/corpus/bodies
//! cargo +nightly fuzz run -s none bodies fuzz/corpus/bodies bridge/tests/formats/fixtures -- -max_total_time=600
//! ```

#![no_main]

#[path = "../../bridge/tests/formats/viewer.rs"]
mod viewer;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    if bytes.len() >= 10 {
        let checksum = crc32fast::hash(&[&bytes[..6], &bytes[10..]].concat());
        bytes[6..10].copy_from_slice(&checksum.to_le_bytes());
    }
    let mut bridge = viewer::viewer();
    // The fixture's bodies have these visuals.
    for visual in ["knight", "horse"] {
        let exit = throng::Exit::new().hold(throng::secs(9));
        bridge.prefab(visual, throng::Prefab::empty().exit(exit)).unwrap();
    }
    if bridge.load_bodies(&bytes).is_ok() {
        bridge.present(1.0);
        viewer::assert_sound(&bridge);
    }
});
