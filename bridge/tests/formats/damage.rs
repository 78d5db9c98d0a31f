//! Cut and mutated bytes give an error or a sound scene: never a panic, a hang or a huge allocation.

use counting_allocator::{measure, usage_of};

use crate::repair;
use crate::story::{encode, open, picture, record, roll, tale};
use crate::viewer::{assert_sound, viewer};

/// The most that reading and showing under 1 kB may hold. The scene's first particles take most of it.
const MOST_BYTES: usize = 2 << 20;

fn mutated(sound: &[u8], mut seed: u64) -> Vec<u8> {
    let mut bytes = sound.to_vec();
    for _ in 0..=roll(&mut seed, 3) {
        let at = roll(&mut seed, bytes.len());
        match roll(&mut seed, 8) {
            0 => _ = bytes.remove(at),
            1 => bytes.insert(at, roll(&mut seed, 256) as u8),
            2 => bytes[at..].iter_mut().take(9).for_each(|byte| *byte = 255),
            3 => bytes[at] = roll(&mut seed, 5) as u8,
            4 => bytes[at] = roll(&mut seed, 256) as u8,
            _ => bytes[at] ^= 1 << roll(&mut seed, 8),
        }
    }
    bytes
}

#[test]
fn a_cut_or_mutated_capture_is_refused_and_the_stream_goes_on_unharmed() {
    let (packets, mut bridge, mut untouched) = (encode(&tale()), viewer(), viewer());
    for packet in &packets {
        let cuts = (0..packet.len()).map(|length| packet[..length].to_vec());
        let mutations = (0..1000).map(|seed| mutated(packet, seed));
        for bytes in cuts.chain(mutations).filter(|bytes| bytes != packet) {
            let usage = usage_of(|| _ = bridge.inbox().send_bytes(&bytes).unwrap_err());
            assert!(usage.peak_bytes < 1024);
        }
        bridge.present(1.0);
        assert_eq!(picture(&bridge), picture(&untouched));
        for bridge in [&mut bridge, &mut untouched] {
            bridge.inbox().send_bytes(packet).unwrap();
            bridge.present(1.0);
        }
    }
    assert_eq!((bridge.census().live, picture(&bridge)), (3, picture(&untouched)));
}

#[test]
fn a_damaged_capture_with_a_mended_checksum_is_refused_or_shown_soundly() {
    let (packets, mut outcomes) = (encode(&tale()), [0; 2]);
    for (victim, packet) in packets.iter().enumerate() {
        let cuts = (0..packet.len()).map(|length| packet[..length].to_vec());
        for mut bytes in cuts.chain((0..1500).map(|seed| mutated(packet, seed))) {
            repair::captures(&mut bytes);
            let mut bridge = viewer();
            let usage = usage_of(|| {
                packets[..victim]
                    .iter()
                    .for_each(|sound| bridge.inbox().send_bytes(sound).unwrap());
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
                for sound in &packets[victim + 1..] {
                    assert_sound(&bridge);
                    bridge.inbox().send_bytes(sound).unwrap();
                    bridge.present(0.5);
                }
                assert_sound(&bridge);
            });
            assert!(usage.peak_bytes < MOST_BYTES, "{usage:?}");
        }
    }
    assert!(outcomes.iter().all(|&count| count > 1000), "{outcomes:?}");
}

#[test]
fn a_damaged_recording_is_refused_or_played_soundly_with_or_without_mended_checksums() {
    let (sound, mut failures) = (record(&tale()), 0);
    for seed in 0..6000 {
        let mut bytes = mutated(&sound, seed);
        if seed % 3 > 0 {
            repair::recording(&mut bytes);
        }
        let mut bridge = viewer();
        let usage = usage_of(|| {
            let Ok(mut replay) = open(&bytes) else { return };
            for position in [0.0, 0.25, 1.0, 0.15, 0.35] {
                let before = (bridge.census(), bridge.scene().time());
                if let Err(error) = replay.play_to(&mut bridge, position) {
                    assert!(error.to_string().starts_with("tale.rec: "));
                    assert_eq!(before, (bridge.census(), bridge.scene().time()));
                    failures += 1;
                }
                assert_sound(&bridge);
            }
        });
        assert!(usage.peak_bytes < MOST_BYTES, "{usage:?} with seed {seed}");
    }
    assert!(failures > 1000, "{failures}");
}

#[test]
fn a_foreign_newer_or_oversized_capture_is_refused_with_the_cause_and_no_allocation_to_match() {
    let sound = &encode(&tale())[0];
    let (slots_at, inbox) = (repair::HEADER + 16, viewer().inbox());
    for (at, patch, mend, cause) in [
        (0, &b"RIFF"[..], false, "not a Throng capture"),
        (4, &[2, 0], false, "version 2, and this program reads up to 1"),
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
        let mut bytes = sound.clone();
        bytes[at..][..patch.len()].copy_from_slice(patch);
        if mend {
            repair::captures(&mut bytes);
        }
        let (outcome, usage) = measure(|| inbox.read_from(bytes.as_slice()));
        assert!(usage.peak_bytes < 16 << 10);
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
