//! These tests check feeds of real data: map coordinates, negative times, and slow or fractional rates.

use std::io::Cursor;

use throng::{Absent, Bridge, Capture, Feed, Replay, secs};

use crate::encoding::{encode, open, record};
use crate::viewer::viewer;

const START: f64 = -85_378.5;

/// Returns a walker who takes 5 cm steps north from a UTM northing of 5,000,000 m.
fn walk(rate: f64, start: f64) -> Vec<Capture> {
    let mut feed = Feed::with_rate(rate, Absent::Unchanged).with_origin([5e5, 30.0, 5e6]);
    let capture = |tick: u32| {
        feed.set_on_ground_f64(1, "orc", [5e5, 5e6 + 0.05 * f64::from(tick)], 0.0);
        if tick == 0 { feed.finish_at(start) } else { feed.finish() }
    };
    (0..150).map(capture).collect()
}

#[track_caller]
fn assert_walked(bridge: &Bridge, ticks: f64, seconds: f64) {
    let node = bridge.scene().node(bridge.companion(1_u64).unwrap()).unwrap();
    let found = node.placement().translation.as_dvec3();
    assert!(found.distance([0.0, 0.0, 0.05 * ticks].into()) < 1e-3, "{found} after {ticks} ticks");
    assert!((bridge.scene().time() - seconds).abs() < 1e-6 && bridge.warnings().is_empty());
}

#[test]
fn far_positions_negative_times_and_fractional_rates_survive_bytes_and_recordings() {
    for (rate, start) in [(2.5, START), (12.5, -3.0), (29.97, START), (0.2, 1.7e9)] {
        let captures = walk(rate, start);
        let (mut direct, mut decoded, mut replayed) = (viewer(), viewer(), viewer());
        encode(&captures).iter().for_each(|bytes| decoded.inbox().send_bytes(bytes).unwrap());
        captures.iter().for_each(|capture| direct.receive(capture.clone()));
        let file = record(&captures);
        let mut replay = open(&file).unwrap();
        assert_eq!((replay.start_seconds(), replay.warning()), (start, None));
        assert!((replay.seconds() - 149.0 / rate).abs() < 1e-6);
        for ticks in [0.0, 0.5, 1.25, 70.5, 149.0] {
            let seconds = start + ticks / rate;
            direct.present_at(seconds + 1.0 / rate);
            decoded.present_at(seconds + 1.0 / rate);
            replay.play_to(&mut replayed, ticks / rate).unwrap();
            for bridge in [&direct, &decoded, &replayed] {
                assert_walked(bridge, ticks, seconds);
            }
        }
        let without_index = Cursor::new(file[..file.len() - 1].to_vec());
        for mut replay in [replay, Replay::new("cut", without_index).unwrap()] {
            replay.seek(&mut replayed, 100.5 / rate).unwrap();
            assert_walked(&replayed, 100.5, start + 100.5 / rate);
        }
    }
}

#[test]
fn an_entity_that_is_born_or_wanders_far_from_the_origin_gives_one_warning() {
    for leaves_at in [0, 3] {
        let (mut bridge, mut feed) = (viewer(), Feed::new(30, Absent::Unchanged));
        let mut warnings = Vec::new();
        for tick in 0..20 {
            (0..1000).for_each(|id| feed.set_on_ground(id, "orc", [0.0, 30_000.0], 0.0));
            if tick >= leaves_at {
                feed.set_on_ground(900, "orc", [0.0, -5e6], 0.0);
            }
            bridge.receive(feed.finish());
            bridge.present(1.0);
            warnings.extend_from_slice(bridge.warnings());
        }
        let [warning] = &warnings[..] else { panic!("{warnings:?}") };
        assert!(["900", "0.500 m", "with_origin"].iter().all(|part| warning.contains(part)));
    }
}

#[test]
fn a_paced_clock_runs_evenly_at_any_rate() {
    for frames_per_tick in [2, 24, 30, 60, 300] {
        let mut bridge = viewer();
        let mut feed = Feed::with_rate(60.0 / f64::from(frames_per_tick), Absent::Unchanged);
        for frame in 0..4000 {
            if frame % frames_per_tick == 0 {
                bridge.receive(feed.finish());
            }
            let before = bridge.scene().time();
            bridge.present_after(secs(1.0 / 60.0));
            let pace = (bridge.scene().time() - before) * 60.0;
            assert!(frame < 1000 || (pace - 1.0).abs() < 0.03, "{pace} at {frames_per_tick}");
        }
    }
}

#[test]
fn a_delay_of_thousands_of_ticks_loses_no_cue_even_if_stamps_are_closer_than_the_rate() {
    for rate in [1000, 30] {
        let (mut bridge, mut feed) = (viewer(), Feed::new(rate, Absent::Unchanged));
        bridge.set_delay(secs(3));
        feed.set_on_ground(1, "orc", [0.0, 0.0], 0.0);
        let mut cues = 0;
        for tick in 0..4000 {
            if tick < 500 {
                feed.cue(1, "wave");
            }
            bridge.receive(feed.finish_at(f64::from(tick) / 1000.0));
            bridge.present(0.0);
            cues += bridge.cues().len();
        }
        assert_eq!((cues, bridge.resynchronisations()), (500, 0));
        assert!((bridge.scene().time() - 0.999).abs() < 1e-9);
    }
}
