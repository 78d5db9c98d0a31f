//! These tests check the marker events that clips raise.

use throng_presentation::{Animator, Motion, OneShot, secs};

use crate::harness::Harness;

/// Advances to `seconds`, and returns the name and the time in milliseconds of each marker on the
/// way.
fn markers_until(harness: &mut Harness, seconds: f64) -> Vec<(&str, u32)> {
    let events = harness.advance_to(seconds).scene.marker_events().iter();
    events.map(|event| (event.name(), (1000.0 * event.time).round() as u32)).collect()
}

#[test]
fn markers_come_in_order_of_time_and_once_each_even_on_a_steps_edge() {
    let harness = &mut Harness::playing(
        Animator::clip("Walk").marker("Walk", secs(1), "right").marker("Walk", secs(0.5), "left"),
    );
    assert_eq!(markers_until(harness, 1.5), [("left", 500), ("right", 1000), ("left", 1500)]);
    assert_eq!(harness.scene.marker_events()[0].node, harness.node);
    assert_eq!(markers_until(harness, 1.5), []);
    assert_eq!(markers_until(harness, 2.0), [("right", 2000)]);
    assert_eq!(markers_until(harness, 2.4), []);
}

#[test]
fn a_clip_played_backwards_raises_its_markers_too() {
    let harness = &mut Harness::playing(Animator::new(Motion::clip("Walk").speed(-1.0)).marker(
        "Walk",
        secs(0.25),
        "step",
    ));
    assert_eq!(markers_until(harness, 2.0), [("step", 750), ("step", 1750)]);
}

#[test]
fn a_one_shot_raises_its_first_and_last_moments_and_silences_only_what_it_covers() {
    for (chop, steps) in
        [(OneShot::new("Chop"), &[2600][..]), (OneShot::new("Chop").layered(), &[600, 1600, 2600])]
    {
        let animator = Animator::clip("Walk").layer("spine").on_cue("attack", chop.fit(secs(2)));
        let animator = animator.marker("Chop", secs(0), "swing").marker("Chop", secs(1), "done");
        let harness = &mut Harness::playing(animator.marker("Walk", secs(0.6), "step"));
        let events = markers_until(harness.advance_to(0.25).cue("attack"), 3.0);
        let (found, others): (Vec<_>, Vec<_>) =
            events.into_iter().partition(|event| event.0 == "step");
        assert_eq!(others, [("swing", 250), ("done", 2250)]);
        assert_eq!(found.iter().map(|step| step.1).collect::<Vec<_>>(), steps);
    }
}

#[test]
fn an_interrupted_one_shot_raises_no_more() {
    let harness = &mut Harness::playing(Animator::clip("Idle").on_cue("attack", "Chop").marker(
        "Chop",
        secs(0.5),
        "hit",
    ));
    assert_eq!(
        markers_until(harness.cue("attack").advance_to(0.45).cue("attack"), 3.0),
        [("hit", 950)]
    );
}

#[test]
fn a_blend_raises_its_heavier_clips_markers_and_a_standing_clip_keeps_its_own_pace() {
    let gait = Animator::blend("speed", [(0.0, "Idle"), (1.0, "Walk")]).match_speed();
    let harness = &mut Harness::playing(gait.marker("Idle", secs(1), "sigh").marker(
        "Walk",
        secs(0.5),
        "step",
    ));
    assert_eq!(markers_until(harness, 6.0), [("sigh", 1000), ("sigh", 5000)]);
    assert_eq!(markers_until(harness.set("speed", 0.9), 8.0), [("step", 6500), ("step", 7500)]);
}

#[test]
fn a_step_of_an_hour_raises_only_its_last_ten_seconds() {
    let harness = &mut Harness::playing(Animator::clip("Walk").marker("Walk", secs(0.5), "step"));
    assert_eq!(markers_until(harness, 3600.0).len(), 10);
}

#[test]
fn a_marker_at_the_start_is_raised_once_when_a_loop_starts_and_each_time_round() {
    let animator =
        Animator::clip("Walk").marker("Walk", secs(0), "start").marker("Walk", secs(1), "end");
    let harness = &mut Harness::playing(animator);
    assert_eq!(markers_until(harness, 0.0), []);
    assert_eq!(markers_until(harness, 0.25), [("start", 0)]);
    assert_eq!(markers_until(harness, 0.5), []);
    for _ in 0..2 {
        harness.figure_mut().play("Walk").unwrap();
    }
    assert_eq!(markers_until(harness, 1.25), [("start", 500)]);
    let mut round = markers_until(harness, 2.0);
    round.sort_unstable();
    assert_eq!(round, [("end", 1500), ("start", 1500)]);
}

#[test]
fn a_loop_that_takes_over_on_a_marker_does_not_raise_it_again() {
    let animator = Animator::states("gait", ["Walk", "Run"]).marker("Walk", secs(0.5), "step");
    let harness = &mut Harness::playing(animator.marker("Run", secs(0.25), "step"));
    assert_eq!(markers_until(harness, 0.5), [("step", 500)]);
    assert_eq!(markers_until(harness.set("gait", 1.0), 1.1), [("step", 1000)]);
}
