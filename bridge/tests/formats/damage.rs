//! These tests check that truncated and mutated bytes give an error or a consistent scene, and
//! never a panic, a hang or a huge allocation.

use counting_allocator::{measure, usage_of};

use crate::encoding::{encode, open, record};
use crate::random::random_below;
use crate::repair;
use crate::sample_captures::fixture_captures;
use crate::scene_state::describe_scene;
use crate::viewer::{assert_sound, viewer};

/// Reading and showing an input of under 1 kB may hold at most this many bytes. The scene's first
/// particles take most of them.
const MAX_PEAK_BYTES: usize = 2 << 20;

fn mutated(intact: &[u8], mut seed: u64) -> Vec<u8> {
    let mut bytes = intact.to_vec();
    for _ in 0..=random_below(&mut seed, 3) {
        let at = random_below(&mut seed, bytes.len());
        match random_below(&mut seed, 8) {
            0 => _ = bytes.remove(at),
            1 => bytes.insert(at, random_below(&mut seed, 256) as u8),
            2 => bytes[at..].iter_mut().take(9).for_each(|byte| *byte = 255),
            3 => bytes[at] = random_below(&mut seed, 5) as u8,
            4 => bytes[at] = random_below(&mut seed, 256) as u8,
            _ => bytes[at] ^= 1 << random_below(&mut seed, 8),
        }
    }
    bytes
}

#[test]
fn a_cut_or_mutated_capture_is_refused_and_the_stream_goes_on_unharmed() {
    let (packets, mut bridge, mut untouched) = (encode(&fixture_captures()), viewer(), viewer());
    for packet in &packets {
        let cuts = (0..packet.len()).map(|length| packet[..length].to_vec());
        let mutations = (0..1000).map(|seed| mutated(packet, seed));
        for bytes in cuts.chain(mutations).filter(|bytes| bytes != packet) {
            let usage = usage_of(|| _ = bridge.inbox().send_bytes(&bytes).unwrap_err());
            assert!(usage.peak_bytes < 1024);
        }
        bridge.present(1.0);
        assert_eq!(describe_scene(&bridge), describe_scene(&untouched));
        for bridge in [&mut bridge, &mut untouched] {
            bridge.inbox().send_bytes(packet).unwrap();
            bridge.present(1.0);
        }
    }
    assert_eq!((bridge.census().live, describe_scene(&bridge)), (3, describe_scene(&untouched)));
}

#[test]
fn a_damaged_capture_with_a_repaired_checksum_is_refused_or_gives_a_consistent_scene() {
    let (packets, mut outcomes) = (encode(&fixture_captures()), [0; 2]);
    for (damaged_index, packet) in packets.iter().enumerate() {
        let cuts = (0..packet.len()).map(|length| packet[..length].to_vec());
        for mut bytes in cuts.chain((0..1500).map(|seed| mutated(packet, seed))) {
            repair::captures(&mut bytes);
            let mut bridge = viewer();
            let usage = usage_of(|| {
                packets[..damaged_index]
                    .iter()
                    .for_each(|intact| bridge.inbox().send_bytes(intact).unwrap());
                bridge.present(1.0);
                let before = (bridge.census(), bridge.scene().counts(), bridge.scene().time());
                let refused = bridge.inbox().send_bytes(&bytes).is_err();
                outcomes[usize::from(refused)] += 1;
                bridge.present(1.0);
                assert!(
                    !refused
                        || before
                            == (bridge.census(), bridge.scene().counts(), bridge.scene().time())
                );
                for intact in &packets[damaged_index + 1..] {
                    assert_sound(&bridge);
                    bridge.inbox().send_bytes(intact).unwrap();
                    bridge.present(0.5);
                }
                assert_sound(&bridge);
            });
            assert!(usage.peak_bytes < MAX_PEAK_BYTES, "{usage:?}");
        }
    }
    assert!(outcomes.iter().all(|&count| count > 1000), "{outcomes:?}");
}

#[test]
fn a_damaged_recording_is_refused_or_gives_a_consistent_scene_with_or_without_repaired_checksums() {
    let (intact, mut failures) = (record(&fixture_captures()), 0);
    for seed in 0..6000 {
        let mut bytes = mutated(&intact, seed);
        if seed % 3 > 0 {
            repair::recording(&mut bytes);
        }
        let mut bridge = viewer();
        let usage = usage_of(|| {
            let Ok(mut replay) = open(&bytes) else { return };
            for position in [0.0, 0.25, 1.0, 0.15, 0.35] {
                let before = (bridge.census(), bridge.scene().time());
                if let Err(error) = replay.play_to(&mut bridge, position) {
                    assert!(error.to_string().starts_with("test.rec: "));
                    assert_eq!(before, (bridge.census(), bridge.scene().time()));
                    failures += 1;
                }
                assert_sound(&bridge);
            }
        });
        assert!(usage.peak_bytes < MAX_PEAK_BYTES, "{usage:?} with seed {seed}");
    }
    assert!(failures > 1000, "{failures}");
}

#[test]
fn a_foreign_newer_or_oversized_capture_is_refused_with_the_cause_and_no_allocation_to_match() {
    let intact = &encode(&fixture_captures())[0];
    let (slots_at, inbox) = (repair::HEADER + 16, viewer().inbox());
    for (at, patch, repairs_checksum, cause) in [
        (0, &b"RIFF"[..], false, "not a Throng capture"),
        (4, &[4, 0], false, "version 4, and this program reads up to 3"),
        (8, &[255; 4], false, "bytes in a capture is past the limit of 268435456"),
        (8, &[0, 0, 0, 15], false, "length"),
        (
            slots_at,
            &[255, 255, 255, 127],
            true,
            "entities in a capture is past the limit of 8388608",
        ),
        (slots_at, &[255, 255, 255, 3], true, "cannot be read"),
    ] {
        let mut bytes = intact.clone();
        bytes[at..][..patch.len()].copy_from_slice(patch);
        if repairs_checksum {
            repair::captures(&mut bytes);
        }
        let (outcome, usage) = measure(|| inbox.read_from(bytes.as_slice()));
        assert!(usage.peak_bytes < 16 << 10);
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
