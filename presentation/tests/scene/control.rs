//! These tests cover the ends of clips, setting a clip's time by hand, and asking for a clip that
//! already plays.

use throng_presentation::{Animator, Motion, OneShot, Play, secs};

use crate::harness::Harness;

/// Runs a figure to 6 s at a frame rate, and does `act` at each whole second. It returns the clips
/// that ended, each with its time in hundredths of a second and whether it was interrupted.
fn ends_at(
    rate: u32,
    animator: Animator,
    act: impl Fn(u32, &mut Harness),
) -> Vec<(String, u32, bool)> {
    let (mut harness, mut ends) = (Harness::playing(animator), Vec::new());
    for frame in 0..=6 * rate {
        harness.advance_to(f64::from(frame) / f64::from(rate));
        let ended =
            harness.scene.clip_ends().iter().inspect(|end| assert_eq!(end.node, harness.node));
        ends.extend(ended.map(|end| {
            (end.clip().to_owned(), (end.time * 100.0).round() as u32, end.is_interrupted)
        }));
        if frame % rate == 0 {
            act(frame / rate, &mut harness);
        }
    }
    ends
}

#[track_caller]
fn assert_ends(animator: Animator, act: impl Fn(u32, &mut Harness), wanted: &[(&str, u32, bool)]) {
    let wanted: Vec<_> =
        wanted.iter().map(|&(clip, time, cut)| (clip.to_owned(), time, cut)).collect();
    for rate in [1, 7, 144] {
        assert_eq!(ends_at(rate, animator.clone(), &act), wanted, "at {rate} frames a second");
    }
}

#[test]
fn each_one_shot_ends_once_whether_it_finishes_or_is_interrupted() {
    let animator = Animator::clip("Walk").on_cue("short", "Run").on_cue("long", "Idle");
    let act = |second, harness: &mut Harness| match second {
        0 | 2 => _ = harness.cue("short"),
        1 | 3 => _ = harness.cue("long"),
        4 => harness.figure_mut().set_speed(2.0).unwrap(),
        _ => {}
    };
    assert_ends(
        animator,
        act,
        &[("Run", 50, false), ("Idle", 200, true), ("Run", 250, false), ("Idle", 550, false)],
    );
}

#[test]
fn a_held_clip_that_plays_once_ends_once_and_a_loop_never() {
    let animator = Animator::states(
        "state",
        [Motion::clip("Walk"), Motion::once("Run"), Motion::once("Idle")],
    );
    let act = |second, harness: &mut Harness| match second {
        1 => _ = harness.set("state", 1.0),
        2 => _ = harness.set("state", 2.0),
        3 => {
            harness.figure_mut().play(Play::new("Chop").once().speed(-2.0).from_phase(1.0)).unwrap()
        }
        4 => harness.figure_mut().play_one_shot("Idle").unwrap(),
        5 => harness.figure_mut().play(Play::new("Walk").alone()).unwrap(),
        _ => {}
    };
    assert_ends(
        animator,
        act,
        &[("Run", 150, false), ("Idle", 300, true), ("Chop", 350, false), ("Idle", 500, true)],
    );
}

#[test]
fn a_clip_that_is_asked_for_in_every_frame_plays_on() {
    let mut harness = Harness::playing(Animator::clip("Left"));
    for frame in 0..=10 {
        let play = Play::new("Idle").fade(secs(0)).speed(if frame < 5 { 1.0 } else { 2.0 });
        harness
            .advance_to(f64::from(frame) / 10.0)
            .figure_mut()
            .play(play.unless_playing())
            .unwrap();
    }
    harness.assert_plays(&[("Idle", 1.5, 1.0)]);
    for frame in 10..=22 {
        let shot = OneShot::new("Chop").fade(secs(0)).fit(secs(0.95)).unless_playing();
        harness.advance_to(f64::from(frame) / 10.0).figure_mut().play_one_shot(shot).unwrap();
    }
    harness.assert_plays(&[("Chop", 0.2 / 0.95, 1.0)]);
}

/// Sets a clip's times one after another, and returns the names of the markers that each raises.
fn scrub(play: Play<'_>, times: &[f32]) -> (Vec<String>, usize) {
    let animator = Animator::clip("Left")
        .marker("Walk", secs(0), "a")
        .marker("Walk", secs(0.5), "b")
        .marker("Walk", secs(0.9), "c");
    let (mut harness, mut raised, mut ends) = (Harness::playing(animator), Vec::new(), 0);
    for (frame, &time) in (1..).zip(times) {
        harness.figure_mut().set_clip_time(play.fade(secs(0)), time).unwrap();
        harness.advance_to(f64::from(frame) * 0.7);
        let mut names: Vec<_> = harness.scene.marker_events().iter().map(|it| it.name()).collect();
        names.sort();
        raised.push(names.concat());
        ends += harness.scene.clip_ends().len();
    }
    (raised, ends)
}

#[test]
fn a_time_that_is_set_by_hand_raises_each_marker_that_it_passes_once() {
    let (raised, _) = scrub(Play::new("Walk"), &[0.0, 0.2, 0.5, 0.5, 0.6, f32::NAN, 0.4, 0.8, 0.1]);
    assert_eq!(raised, ["a", "", "b", "", "", "", "", "b", "ac"]);
    assert_eq!(scrub(Play::new("Walk"), &[0.3, 1.2, 2.6]).0, ["", "abc", "abbc"]);
    let (raised, ends) = scrub(Play::new("Walk").once(), &[0.0, 0.95, 3.0, 4.0, 0.2, 0.6]);
    assert_eq!((raised, ends), (["a", "bc", "", "", "", "b"].map(String::from).to_vec(), 1));
}

#[test]
fn a_clip_holds_the_time_that_it_is_given_until_it_is_asked_to_play() {
    let mut harness = Harness::playing(Animator::clip("Idle"));
    harness.advance_to(1.0).figure_mut().set_clip_time("Idle", 2.5).unwrap();
    harness.advance_to(3.0).assert_plays(&[("Idle", 2.5, 1.0)]);
    harness.figure_mut().play(Play::new("Idle").unless_playing()).unwrap();
    harness.advance_to(3.5).assert_plays(&[("Idle", 3.0, 1.0)]);
}
