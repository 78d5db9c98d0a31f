//! These tests check captures that arrive late, twice, out of order or never, both as values and as
//! bytes.

use throng::glam::Quat;
use throng::{Absent, Bridge, Capture, Encoder, Feed, Removal, Transform, WireError, secs};

use crate::encoding::encode;
use crate::random::random_below;
use crate::sample_captures::churn_captures;
use crate::scene_state::{describe_scene, live_ids};
use crate::viewer::viewer;

/// Runs a test with a function that sends the capture of an index: once as a value, once as bytes.
fn as_values_and_as_bytes(captures: &[Capture], test: impl Fn(&mut Bridge, &dyn Fn(usize))) {
    let packets = encode(captures);
    for as_bytes in [false, true] {
        let mut bridge = viewer();
        let inbox = bridge.inbox();
        test(&mut bridge, &|index| match as_bytes {
            true => inbox.send_bytes(&packets[index]).unwrap(),
            false => inbox.send(captures[index].clone()),
        });
    }
}

/// Presents the newest capture, and adds its births, cues and deaths to `events`.
fn show(bridge: &mut Bridge, events: &mut [usize; 3]) {
    bridge.present(1.0);
    let new = [bridge.births().len(), bridge.cues().len(), bridge.deaths().len()];
    events.iter_mut().zip(new).for_each(|(sum, new)| *sum += new);
}

#[test]
fn late_repeated_and_reordered_captures_take_effect_once_and_end_in_the_same_picture() {
    let captures = churn_captures(60, &[]);
    let mut orderly = viewer();
    captures.iter().for_each(|capture| orderly.receive(capture.clone()));
    orderly.present(1.0);
    for seed in 0..10 {
        as_values_and_as_bytes(&captures, |bridge, send| {
            let (mut order, mut seed, mut events) =
                (Vec::from_iter((0..60).chain(0..60)), seed, [0; 3]);
            while !order.is_empty() {
                send(order.remove(random_below(&mut seed, order.len().min(12))));
                show(bridge, &mut events);
            }
            assert_eq!((events, bridge.resynchronisations()), ([60, 60, 40], 0));
            assert_eq!(describe_scene(bridge)[..60], describe_scene(&orderly)[..60]);
            assert!(!bridge.inbox().has_gap());
        });
    }
}

#[test]
fn a_lost_capture_holds_the_picture_until_a_full_one_comes() {
    as_values_and_as_bytes(&churn_captures(41, &[38]), |bridge, send| {
        (0..30).for_each(send);
        bridge.present(1.0);
        let (held, survivor) = (describe_scene(bridge), bridge.companion(25_u64));
        (31..38).for_each(send);
        bridge.present(1.0);
        assert!(bridge.inbox().has_gap() && describe_scene(bridge) == held);
        [38, 39, 30, 40].into_iter().for_each(send);
        bridge.present(1.0);
        assert_eq!(
            (live_ids(bridge), bridge.companion(25_u64)),
            (Vec::from_iter(21..=40), survivor)
        );
        assert_eq!((bridge.resynchronisations(), bridge.inbox().has_gap()), (1, false));
    });
}

#[test]
fn a_requested_full_capture_lets_a_new_viewer_start_and_changes_nothing_for_others() {
    let captures = churn_captures(40, &[30]);
    assert_eq!(captures.iter().filter(|capture| capture.is_full()).count(), 2);
    as_values_and_as_bytes(&captures, |bridge, send| {
        (25..40).for_each(send);
        bridge.present(1.0);
        assert_eq!(live_ids(bridge), Vec::from_iter(20..40));
    });
    as_values_and_as_bytes(&captures, |bridge, send| {
        let mut events = [0; 3];
        for index in 0..40 {
            send(index);
            show(bridge, &mut events);
        }
        assert_eq!((events, bridge.resynchronisations()), ([40, 40, 20], 0));
    });
}

#[test]
fn a_late_joiner_starts_from_the_encoders_full_bytes_which_others_ignore() {
    let (mut encoder, mut early, mut late) = (Encoder::new(), viewer(), viewer());
    assert!(encoder.full().unwrap().is_empty());
    let mut events = [0; 3];
    for (tick, capture) in churn_captures(80, &[]).iter().enumerate() {
        let mut packets = vec![encoder.encode(capture).unwrap().to_vec()];
        packets.extend((tick == 30).then(|| encoder.full().unwrap().to_vec()));
        for packet in packets {
            early.inbox().send_bytes(&packet).unwrap();
            if tick >= 28 {
                late.inbox().send_bytes(&packet).unwrap();
            }
        }
        show(&mut early, &mut events);
        late.present(1.0);
        assert_eq!(live_ids(&late), if tick < 30 { Vec::new() } else { live_ids(&early) });
    }
    assert_eq!((events, describe_scene(&late)), ([80, 80, 60], describe_scene(&early)));
}

#[test]
fn a_new_stream_replaces_the_old_whose_late_captures_are_ignored() {
    let (old, new, mut bridge) = (churn_captures(50, &[45]), churn_captures(3, &[]), viewer());
    old[..40].iter().chain(&old[42..44]).for_each(|capture| bridge.receive(capture.clone()));
    bridge.present(1.0);
    new.iter().chain(&old[40..]).for_each(|capture| bridge.receive(capture.clone()));
    bridge.present(1.0);
    assert_eq!((live_ids(&bridge), bridge.census().leaving), (vec![0, 1, 2], 0));
    assert!(bridge.scene().time() == 0.3 && !bridge.inbox().has_gap());
    assert!(bridge.scene().counts().particles > 0);
}

#[test]
fn a_longer_delay_hides_captures_that_come_in_bursts() {
    as_values_and_as_bytes(&churn_captures(100, &[]), |bridge, send| {
        bridge.set_delay(secs(0.6));
        for frame in 0..500 {
            if frame % 20 == 0 {
                (frame / 5..frame / 5 + 4).for_each(send);
            }
            let before = bridge.scene().time();
            bridge.present_after(secs(0.02));
            let step = bridge.scene().time() - before;
            assert!(frame < 20 || (0.0159..0.0241).contains(&step), "{step} in frame {frame}");
        }
    });
}

#[test]
fn an_encoder_refuses_a_capture_that_does_not_follow() {
    let (captures, mut encoder) = (churn_captures(3, &[]), Encoder::new());
    assert!(matches!(encoder.encode(&captures[1]), Err(WireError::OutOfOrder)));
    encoder.encode(&captures[0]).unwrap();
    assert!(matches!(encoder.encode(&captures[2]), Err(WireError::OutOfOrder)));
    encoder.encode(&captures[1]).unwrap();
}

#[test]
fn a_moving_turning_entity_takes_under_16_bytes_a_tick_and_a_still_or_empty_slot_about_one() {
    let (mut feed, mut encoder) = (Feed::new(30, Absent::Unchanged), Encoder::new());
    let (mut sizes, mut waiting) = (Vec::new(), Vec::new());
    for tick in 0..20_u16 {
        for id in 0..1000_u16 {
            let (along, turn) = (f32::from(tick) * 0.1 + f32::from(id), f32::from(tick + id) * 0.1);
            let transform =
                Transform::at(along, 0.0, -along).with_rotation(Quat::from_rotation_y(turn));
            if tick < 10 {
                feed.set(id.into(), "orc", transform);
                feed.set_value(id.into(), "speed", along);
            } else if id % 2 == 0 {
                feed.remove(id.into(), Removal::Died);
            }
        }
        // Captures that are kept for a while come back with different leftovers in their empty
        // slots.
        waiting.insert(0, feed.finish());
        sizes.push(encoder.encode(&waiting[0]).unwrap().len());
        waiting.truncate(4);
    }
    assert!(sizes[1..10].iter().all(|&size| size < 16_000), "{sizes:?}");
    assert!(sizes[11..].iter().all(|&size| size < 1300), "{sizes:?}");
}
