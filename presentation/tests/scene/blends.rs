//! These tests check blends, playback speed, starting phases and morphs.

use throng_presentation::glam::{Quat, Vec3};
use throng_presentation::{
    Animator, ClipBuilder, Color, Keys, Look, Mesh, ModelBuilder, Play, Scene, secs,
};

use crate::harness::{Harness, assert_at};
use crate::test_model::test_model;

/// Returns a blend by "speed", in which Walk covers 1 m in a cycle and Run covers 2 m.
fn gait() -> Animator {
    Animator::blend("speed", [(4.0, "Run"), (0.0, "Idle"), (1.0, "Walk")])
}

#[test]
fn blended_clips_keep_their_phases_in_step() {
    let mut harness = Harness::playing(gait());
    harness
        .set("speed", 2.5)
        .advance_to(0.375)
        .assert_plays(&[("Walk", 0.5, 0.5), ("Run", 0.25, 0.5)]);
    assert_at(harness.bone("leg"), [0.0, 0.0, 0.75]);
    harness.advance_to(75.15).assert_plays(&[("Walk", 0.2, 0.5), ("Run", 0.1, 0.5)]);
}

#[test]
fn a_step_in_the_parameter_is_smoothed_and_keeps_the_phase() {
    let mut harness = Harness::playing(gait().smoothing(secs(0.2)));
    harness
        .set("speed", 1.0)
        .advance_to(10.25)
        .set("speed", 4.0)
        .assert_plays(&[("Walk", 0.25, 1.0)]);
    harness.advance_to(10.35).assert_plays(&[("Walk", 0.45, 0.5), ("Run", 0.225, 0.5)]);
    harness.advance_to(10.5).assert_plays(&[("Run", 0.375, 1.0)]);
}

#[test]
fn with_matched_speed_the_stride_covers_the_ground_that_passes() {
    for speed in [0.25, 1.0, 2.0, 4.0, 7.0] {
        let mut harness = Harness::playing(gait().match_speed());
        let before = harness.set("speed", speed).advance_to(0.05).bone("leg").z;
        let stride = (harness.advance_to(0.15).bone("leg").z - before) / 0.1;
        assert!((stride - speed).abs() < 0.01, "{stride} at {speed}");
    }
    Harness::playing(gait().match_speed()).advance_to(1.0).assert_plays(&[("Idle", 1.0, 1.0)]);
}

#[test]
fn a_huge_or_non_finite_parameter_does_no_lasting_harm() {
    for extreme in [1e30, -f32::MAX, f32::NAN, f32::INFINITY] {
        let mut harness = Harness::playing(gait().match_speed());
        harness.advance_to(1.0).set("speed", extreme).advance_to(2.0).set("speed", 1.0);
        let [before, after] = [3.0, 3.25].map(|time| harness.advance_to(time).bone("leg").z);
        assert!(((after - before).rem_euclid(1.0) - 0.25).abs() < 1e-3, "{before} to {after}");
    }
}

#[test]
fn half_way_between_poses_120_degrees_apart_a_limb_keeps_its_length() {
    let mut model = ModelBuilder::new("arm");
    let shoulder = model.bone("shoulder", None, Vec3::ZERO);
    model.bone("hand", Some(shoulder), Vec3::X);
    model.part("arm", shoulder, Mesh::cube(1.0), Color::WHITE);
    for (name, degrees) in [("Down", -60_f32), ("Up", 60.0)] {
        let turn = Keys::step([(0.0, Quat::from_rotation_z(degrees.to_radians()))]);
        model.clip(ClipBuilder::new(name).rotation(shoulder, turn));
    }
    let lift = Animator::blend("lift", [(0.0, "Down"), (1.0, "Up")]);
    let mut harness = Harness::showing(Look::new(model.build().unwrap()).animator(lift));
    assert_at(harness.set("lift", 0.5).advance_to(1.0).bone("hand"), Vec3::X);
}

#[test]
fn a_crowd_starts_out_of_step_and_the_same_in_every_run() {
    let phases = |animator: Animator| {
        let mut scene = Scene::new();
        let look = scene.register(Look::new(test_model()).animator(animator)).unwrap();
        let nodes = [(); 200].map(|()| scene.spawn_figure(look, Vec3::ZERO));
        nodes
            .iter()
            .for_each(|&node| _ = scene.node_mut(node).unwrap().set_parameter("speed", 1.0));
        scene.advance_to(0.0);
        nodes.map(|node| scene.node(node).unwrap().playing().next().unwrap().time)
    };
    for animator in [Animator::clip("Walk"), gait().match_speed()] {
        let times = phases(animator.clone());
        for tenth in 0..10 {
            let count = times.iter().filter(|&&time| (10.0 * time) as u32 == tenth).count();
            assert!((8..35).contains(&count), "{count} in tenth {tenth}");
        }
        assert_eq!(times, phases(animator.clone()));
        assert_eq!(phases(animator.in_step()), [0.0; 200]);
    }
}

#[test]
fn a_figures_speed_scales_its_clips_with_no_jump_and_a_frozen_one_resumes() {
    let mut harness = Harness::playing(Animator::clip("Idle"));
    harness.advance_to(1.0).figure_mut().set_speed(0.0).unwrap();
    harness.advance_to(2.0).advance_to(3.0).advance_to(9.0).assert_plays(&[("Idle", 1.0, 1.0)]);
    harness.figure_mut().set_speed(2.0).unwrap();
    harness.advance_to(10.0).assert_plays(&[("Idle", 3.0, 1.0)]);
    assert!(harness.figure_mut().set_speed(-1.0).is_err());
}

#[test]
fn a_clip_played_once_holds_its_end_and_follows_the_clock_back() {
    let mut harness = Harness::showing(test_model());
    harness.assert_plays(&[]);
    harness.figure_mut().play(Play::new("Idle").once().from_time(1.0).speed(2.0)).unwrap();
    harness.advance_to(1.0).assert_plays(&[("Idle", 3.0, 1.0)]);
    harness.advance_to(5.0).advance_to(6.0).advance_to(7.0).assert_plays(&[("Idle", 4.0, 1.0)]);
    harness.advance_to(0.5).assert_plays(&[("Idle", 2.0, 1.0)]);
}

#[test]
fn a_morph_follows_a_clip_a_parameter_or_code() {
    let smile = |harness: &mut Harness| harness.figure().morph("smile").unwrap();
    let mut harness = Harness::playing(Animator::clip("Grin"));
    assert_eq!(smile(harness.advance_to(0.25)), 0.25);
    harness.figure_mut().set_morph("smile", 0.9).unwrap();
    assert_eq!(smile(harness.advance_to(0.5)), 0.9);
    harness.figure_mut().set_morph("smile", None).unwrap();
    assert_eq!(smile(harness.advance_to(0.75)), 0.75);

    let mut harness =
        Harness::playing(Animator::clip("Grin").morph("smile", "joy").smoothing(secs(1)));
    assert_eq!(smile(harness.advance_to(0.25)), 0.0);
    assert_eq!(smile(harness.set("joy", 1.0).advance_to(0.75)), 0.5);
    harness.figure_mut().set_morph("smile", 0.1).unwrap();
    assert_eq!(smile(harness.advance_to(2.0)), 0.1);
}
