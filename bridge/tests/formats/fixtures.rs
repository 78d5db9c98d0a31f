//! These tests check that files of version 1 open, as they must in every later release. The files
//! hold [`fixture_captures`].

use throng::glam::Vec3;
use throng::{Bridge, Name};

use crate::encoding::{encode, open, record};
use crate::sample_captures::fixture_captures;
use crate::viewer::viewer;

/// Checks each tick of [`fixture_captures`] on a new bridge. `show` must present the given tick.
fn assert_shows_the_fixture(mut show: impl FnMut(&mut Bridge, u32)) {
    let bridge = &mut viewer();
    show(bridge, 1);
    let nodes: Vec<_> = bridge.births().iter().map(|birth| birth.node).collect();
    let [mount, doomed, lost, rider] = nodes[..] else { panic!("{nodes:?}") };
    let place = |bridge: &Bridge, node| bridge.scene().node(node).unwrap().world_placement();
    assert_eq!([mount, doomed].map(|node| place(bridge, node).translation.x), [1.0, -3.0]);
    assert_eq!(place(bridge, rider).scale, Vec3::new(1.0, 2.0, 3.0));
    assert_eq!(bridge.scene().node(mount).unwrap().parameter("speed"), Some(2.0));
    assert!(!bridge.scene().node(lost).unwrap().is_visible() && bridge.warnings().len() == 1);

    show(bridge, 2);
    let cues: Vec<_> = bridge.cues().iter().map(|cue| (cue.name, cue.node, cue.position)).collect();
    assert_eq!(
        cues,
        [(Name::new("chop"), Some(mount), None), (Name::new("spark"), None, Some(5.0 * Vec3::Y))]
    );
    assert!((place(bridge, mount).rotation.to_scaled_axis().y - 1.0).abs() < 1e-3);

    show(bridge, 3);
    let deaths: Vec<_> =
        bridge.deaths().iter().map(|death| (death.node, death.died, death.cause)).collect();
    assert_eq!(deaths, [(lost, false, None), (doomed, true, Some(Name::new("fire")))]);

    show(bridge, 4);
    assert_eq!(place(bridge, rider).translation, Vec3::new(100.0, 2.0, 0.0));
    show(bridge, 5);
    assert_eq!(place(bridge, bridge.births()[0].node).translation.x, 7.0);
    assert_eq!((bridge.census().live, bridge.census().leaving), (3, 1));
}

fn assert_stream_shows_the_fixture(stream: &[u8]) {
    assert_shows_the_fixture(|bridge, tick| {
        if tick == 1 {
            bridge.inbox().read_from(stream).unwrap();
        }
        bridge.present_at(f64::from(tick + 1) / 10.0);
    });
}

fn assert_recording_shows_the_fixture(recording: &[u8]) {
    let mut replay = open(recording).unwrap();
    assert_eq!((replay.note(), replay.warning(), replay.seconds()), ("a note", None, 0.4));
    assert_shows_the_fixture(|bridge, tick| {
        replay.play_to(bridge, f64::from(tick - 1) / 10.0).unwrap()
    });
}

#[test]
fn captures_and_recordings_written_today_show_the_same_as_the_fixtures() {
    assert_stream_shows_the_fixture(&encode(&fixture_captures()).concat());
    assert_recording_shows_the_fixture(&record(&fixture_captures()));
}

#[test]
fn captures_of_version_1_open() {
    assert_stream_shows_the_fixture(include_bytes!("fixtures/captures-v1.bin"));
}

#[test]
fn a_recording_of_version_1_opens() {
    assert_recording_shows_the_fixture(include_bytes!("fixtures/recording-v1.bin"));
}
