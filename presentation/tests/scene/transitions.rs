//! These tests check cross-fades between states, one-shots and the second layer.

use throng_presentation::{Animator, Motion, OneShot, Play, secs};

use crate::harness::{Harness, assert_at};

#[test]
fn a_parameter_chooses_a_state_and_loops_cross_fade_in_step() {
    let mut harness = Harness::playing(Animator::states("state", ["Walk", "Run"]).fade(secs(0.2)));
    harness.advance_to(0.5).set("state", 0.4).advance_to(1.25).assert_plays(&[("Walk", 0.25, 1.0)]);
    harness
        .set("state", 9.0)
        .advance_to(1.35)
        .assert_plays(&[("Run", 0.225, 0.5), ("Walk", 0.35, 0.5)]);
    harness.set("state", 1.0).advance_to(1.5).assert_plays(&[("Run", 0.375, 1.0)]);
}

#[test]
fn a_state_played_once_starts_from_its_beginning_and_holds_its_end() {
    let mut harness =
        Harness::playing(Animator::states("state", [Motion::clip("Walk"), Motion::once("Chop")]));
    harness.advance_to(0.3).set("state", 1.0).advance_to(0.8).assert_plays(&[("Chop", 0.5, 1.0)]);
    harness.advance_to(5.0).advance_to(6.0).advance_to(7.0).assert_plays(&[("Chop", 1.0, 1.0)]);
    assert_at(harness.set("state", -3.0).advance_to(8.0).bone("hand"), [0.0, 1.0, 0.0]);
}

#[test]
fn a_one_shot_is_fitted_to_its_duration_and_gives_way_to_what_is_held() {
    let chop = OneShot::new("Chop").fit(secs(2)).fade(secs(0.2));
    let mut harness = Harness::playing(Animator::clip("Idle").on_cue("attack", chop));
    harness.advance_to(1.0).cue("attack").assert_plays(&[("Idle", 1.0, 1.0)]);
    harness.advance_to(1.1).assert_plays(&[("Chop", 0.05, 0.5), ("Idle", 1.1, 0.5)]);
    harness.advance_to(2.0).assert_plays(&[("Chop", 0.5, 1.0)]);
    harness.advance_to(2.9).assert_plays(&[("Chop", 0.95, 0.5), ("Idle", 2.9, 0.5)]);
    harness.advance_to(3.0).assert_plays(&[("Idle", 3.0, 1.0)]);
}

#[test]
fn a_cue_with_several_one_shots_plays_each_of_them_in_time() {
    let mut harness =
        Harness::playing(Animator::clip("Walk").on_cue("dodge", "Left").on_cue("dodge", "Right"));
    let side = |turn: u8| {
        harness
            .advance_to(turn.into())
            .cue("dodge")
            .advance_to(f64::from(turn) + 0.5)
            .bone("hand")
            .x
    };
    let rights = (0..100).map(side).filter(|&x| x > 0.99).count();
    assert!((30..70).contains(&rights), "{rights}");
}

#[test]
fn the_second_layer_moves_only_its_bones_by_their_shares() {
    for (share, hand) in [(1.0, 0.5), (0.5, 0.25)] {
        let animator = Animator::clip("Walk").layer("spine").layer_weight("hand", share);
        let mut harness =
            Harness::playing(animator.on_cue("attack", OneShot::new("Chop").layered()));
        harness.advance_to(0.25).cue("attack").advance_to(0.75);
        assert_at(harness.bone("hand"), [0.0, 1.0, hand]);
        assert_at(harness.bone("leg"), [0.0, 0.0, 0.75]);
    }
}

#[test]
fn the_second_layer_holds_a_state_until_it_is_emptied_or_a_clip_plays_alone() {
    let poses = [None, Some(Motion::clip("Left")), Some(Motion::clip("Right"))];
    let mut harness =
        Harness::playing(Animator::clip("Walk").layer("spine").layer_states("guard", poses));
    assert_at(harness.set("guard", 1.0).bone("hand"), [-1.0, 1.0, 0.0]);
    for (time, guard, x) in [(1.0, 2.0, 1.0), (2.0, 0.0, 0.0), (3.0, 1.0, -1.0)] {
        assert_at(
            harness.advance_to(time).set("guard", guard).advance_to(time + 0.5).bone("hand"),
            [x, 1.0, 0.0],
        );
    }
    harness.figure_mut().play(Play::new("Chop").once().alone()).unwrap();
    assert_at(harness.advance_to(4.0).bone("hand"), [0.0, 1.0, 0.5]);
}

/// Every clip here holds the hand still, so only weights can move it. One fade moves it at most
/// 2 m in 0.1 s, which is 3 cm in a millisecond at its steepest; a pop would be far more.
#[test]
fn no_interruption_at_any_moment_makes_a_pose_jump() {
    for (seed, one_in) in (1..=24_u64).zip([3, 20, 150].into_iter().cycle()) {
        let sides = Motion::blend("lean", [(0.0, "Left"), (1.0, "Right")]);
        let animator =
            Animator::states("state", [Motion::clip("Left"), Motion::once("Right"), sides])
                .layer("spine")
                .layer_states(
                    "guard",
                    [None, Some(Motion::clip("Left")), Some(Motion::clip("Right"))],
                )
                .on_cue("0", OneShot::new("Left").fit(secs(0.2)))
                .on_cue("1", OneShot::new("Right").fade(secs(0.4)))
                .on_cue("2", OneShot::new("Left").layered())
                .on_cue("3", OneShot::new("Right").layered().fit(secs(0.3)));
        let (mut harness, mut state) = (Harness::playing(animator), seed);
        let mut random_below = |bound: u64| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) % bound
        };
        let (mut last, mut travelled) = (harness.advance_to(0.0).bone("hand").x, 0.0);
        for millisecond in 1..5000 {
            let now = harness.advance_to(f64::from(millisecond) / 1000.0).bone("hand").x;
            assert!((now - last).abs() < 0.06, "seed {seed}: {last} to {now} at {millisecond} ms");
            (travelled, last) = (travelled + (now - last).abs(), now);
            match random_below(9 * one_in) {
                cue @ 0..4 => _ = harness.cue(&cue.to_string()),
                which @ 4..7 => {
                    _ = harness
                        .set(["state", "guard", "lean"][which as usize - 4], random_below(3) as f32)
                }
                7 => harness.figure_mut().play(Play::new("Right").alone()).unwrap(),
                8 => harness.figure_mut().play(Play::new("Left").fade(secs(1))).unwrap(),
                _ => continue,
            }
            assert!(
                (harness.bone("hand").x - now).abs() < 0.002,
                "seed {seed} at {millisecond} ms"
            );
        }
        assert!(travelled > 2.0, "{travelled}");
    }
}
