//! Any stream of bytes gives captures or an error, and a bridge can present whatever it takes.
//!
//! ```sh
//! mkdir -p fuzz/corpus/capture
//! cargo +nightly fuzz run -s none capture fuzz/corpus/capture bridge/tests/formats/fixtures -- -max_total_time=600
//! ```

#![no_main]

#[allow(dead_code, reason = "it mends recordings too")]
#[path = "../../bridge/tests/formats/repair.rs"]
mod repair;
#[path = "../../bridge/tests/formats/viewer.rs"]
mod viewer;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    repair::captures(&mut bytes);
    let (mut bridge, mut rest) = (viewer::viewer(), bytes.as_slice());
    bridge.set_spawn_budget((bytes.len() % 2 == 0).then_some(2));
    while let Some(length) = rest.get(8..).and_then(<[u8]>::first_chunk) {
        let length = repair::HEADER + u32::from_le_bytes(*length) as usize;
        let (packet, after) = rest.split_at(length.min(rest.len()));
        drop(bridge.inbox().read_from(packet));
        bridge.present(0.5);
        viewer::assert_sound(&bridge);
        rest = after;
    }
    bridge.present(1.0);
    viewer::assert_sound(&bridge);
    bridge.stuck();
});
