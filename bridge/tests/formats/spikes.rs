//! These tests check the captures and recordings of a population that has fallen far below its peak.

use throng::{Absent, Bridge, Capture, Encoder, Feed, Removal, Transform};

use crate::encoding::{encode, open, record};
use crate::viewer::{assert_sound, viewer};

/// Returns 40 captures. The first has the ids below `peak`, and the others the last `kept` of those.
/// Each id's z is the capture's number.
fn spike_captures(peak: u64, kept: u64) -> Vec<Capture> {
    let mut feed = Feed::new(10, Absent::Gone(Removal::Left));
    let capture = |tick: u8| {
        for id in if tick == 0 { 0 } else { peak - kept }..peak {
            feed.set(id, "orc", Transform::at((peak - id) as f32, 0.0, tick.into()));
            feed.set_value(id, "speed", 1.0);
        }
        feed.finish()
    };
    (0..40).map(capture).collect()
}

fn assert_shows(bridge: &Bridge, tick: usize) {
    assert_sound(bridge);
    let node = bridge.scene().node(bridge.companion(199_u64).unwrap()).unwrap();
    assert!(node.world_placement().translation.distance([1.0, 0.0, tick as f32].into()) < 1e-3);
    assert_eq!((bridge.census().live, node.parameter("speed")), (3, Some(1.0)));
}

#[test]
fn after_a_spike_a_capture_takes_as_many_bytes_as_with_none() {
    let [calm, after] = [100, 20_000].map(|peak| encode(&spike_captures(peak, 100)));
    assert_eq!(after[39].len(), calm[39].len());
    let newer = |packets: &[Vec<u8>]| packets.iter().filter(|packet| packet[4] != 1).count();
    assert_eq!([newer(&calm), newer(&after)], [0, 1]);
}

#[test]
fn a_viewer_can_join_and_a_replay_can_seek_at_any_tick_around_a_renumbering() {
    let captures = spike_captures(200, 3);
    let (packets, mut encoder) = (encode(&captures), Encoder::new());
    let (mut replay, mut seeker) = (open(&record(&captures)).unwrap(), viewer());
    encoder.encode(&captures[0]).unwrap();
    for tick in 1..39 {
        encoder.encode(&captures[tick]).unwrap();
        let mut late = viewer();
        for (packet, tick) in [(encoder.full().unwrap(), tick), (&packets[tick + 1], tick + 1)] {
            late.inbox().send_bytes(packet).unwrap();
            late.present(1.0);
            assert_shows(&late, tick);
        }
        replay.play_to(&mut seeker, (39 - tick) as f64 / 10.0).unwrap();
        assert_shows(&seeker, 39 - tick);
    }
}

#[test]
fn any_slots_in_a_list_of_moves_are_refused_or_leave_the_bridge_sound() {
    let packets = encode(&spike_captures(120, 3));
    let with_moves = packets.iter().position(|packet| packet[4] == 2).unwrap();
    // Each of the three moves takes two bytes, at the end of the packet.
    for (from_end, slot) in (1..=6).flat_map(|at| [0, 1, 50, 117, 119, 127].map(|slot| (at, slot)))
    {
        let (mut bridge, mut packets) = (viewer(), packets.clone());
        let packet = &mut packets[with_moves];
        *packet.iter_mut().nth_back(from_end - 1).unwrap() = slot;
        crate::repair::captures(packet);
        for (index, packet) in packets.iter().enumerate() {
            let is_refused = bridge.inbox().send_bytes(packet).is_err();
            assert_eq!(is_refused, index == with_moves && slot == 127);
            bridge.present(1.0);
            assert_sound(&bridge);
        }
    }
}

/// The fixtures hold the first 20 of `spike_captures(200, 3)`, one of which has version 2.
#[test]
fn a_stream_and_a_recording_with_a_capture_of_version_2_open() {
    let (mut streamed, mut replayed) = (viewer(), viewer());
    streamed.inbox().read_from(&include_bytes!("fixtures/captures-v2.bin")[..]).unwrap();
    let mut replay = open(include_bytes!("fixtures/recording-v1-captures-v2.bin")).unwrap();
    for tick in 1..20 {
        streamed.present_at((tick + 2) as f64 / 10.0);
        assert_shows(&streamed, tick);
        replay.play_to(&mut replayed, tick as f64 / 10.0).unwrap();
        assert_shows(&replayed, tick);
    }
}
