//! These tests cover blends in two dimensions.

use throng_presentation::glam::{Quat, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles, vec3};
use throng_presentation::{Animator, Look, Model, Motion, Placement, Scene, secs};

use crate::harness::Harness;
use crate::samples::character;
use crate::test_model::test_model;

fn blending(points: &[([f32; 2], &str)]) -> Harness {
    Harness::playing(
        Animator::new(Motion::blend_2d("x", "y", points.iter().copied())).smoothing(secs(0)),
    )
}

/// Returns the clips that have any weight at a value, in order of name, with their weights in hundredths.
fn weights_at(harness: &mut Harness, [x, y]: [f32; 2]) -> Vec<(String, u32)> {
    let time = harness.scene.time() + 0.1;
    let playing = harness.set("x", x).set("y", y).advance_to(time).figure().playing();
    let mut weights: Vec<_> =
        playing.map(|it| (it.clip.to_owned(), (100.0 * it.weight).round() as u32)).collect();
    weights.retain(|it| it.1 > 0);
    weights.sort();
    weights
}

#[track_caller]
fn assert_weights(harness: &mut Harness, value: [f32; 2], wanted: &[(&str, u32)]) {
    let wanted: Vec<_> = wanted.iter().map(|&(clip, weight)| (clip.to_owned(), weight)).collect();
    assert_eq!(weights_at(harness, value), wanted);
}

#[test]
fn a_value_mixes_the_corners_of_its_triangle_or_the_nearest_edge() {
    let mut harness = blending(&[
        ([0.0, 0.0], "Idle"),
        ([0.0, 2.0], "Walk"),
        ([-1.0, 0.0], "Left"),
        ([1.0, 0.0], "Right"),
    ]);
    assert_weights(&mut harness, [0.0, 2.0], &[("Walk", 100)]);
    assert_weights(&mut harness, [0.2, 1.0], &[("Idle", 30), ("Right", 20), ("Walk", 50)]);
    assert_weights(&mut harness, [-0.4, -5.0], &[("Idle", 60), ("Left", 40)]);
    assert_weights(&mut harness, [9.0, 0.0], &[("Right", 100)]);
    assert_weights(&mut harness, [f32::NAN, f32::INFINITY], &[("Right", 100)]);
    assert_eq!(
        weights_at(&mut harness, [f32::MAX, f32::MIN]).iter().map(|it| it.1).sum::<u32>(),
        100
    );
}

#[test]
fn one_point_or_points_on_a_line_blend_too() {
    assert_weights(&mut blending(&[([1.0, 1.0], "Walk")]), [5.0, 0.0], &[("Walk", 100)]);
    let mut line = blending(&[([1.0, 1.0], "Right"), ([-1.0, -1.0], "Left"), ([0.0, 0.0], "Idle")]);
    assert_weights(&mut line, [0.5, 0.0], &[("Idle", 75), ("Right", 25)]);
    assert_weights(&mut line, [-0.5, -0.5], &[("Idle", 50), ("Left", 50)]);
}

#[test]
fn clips_are_shifted_so_that_their_markers_fall_together_and_are_raised_once() {
    let points = [([0.0, 1.0], "Walk"), ([1.0, 0.0], "Run"), ([0.0, 0.0], "Left")];
    let animator = Animator::new(Motion::blend_2d("x", "y", points))
        .marker("Walk", secs(0.25), "step")
        .marker("Run", secs(0.4), "step");
    let mut harness = Harness::playing(animator);
    // The mix lasts 0.8 s, so its phase is 0.25 at 0.2 s.
    harness.set("x", 0.4).set("y", 0.6).advance_to(0.2);
    let time_of = |clip| harness.figure().playing().find(|it| it.clip == clip).unwrap().time;
    assert!((time_of("Walk") - 0.25).abs() < 1e-4 && (time_of("Run") - 0.4).abs() < 1e-4);
    harness.advance_to(0.3).advance_to(2.0);
    let times: Vec<f64> = harness.scene.marker_events().iter().map(|event| event.time).collect();
    assert!(
        times.len() == 2 && (times[0] - 1.0).abs() < 1e-4 && (times[1] - 1.8).abs() < 1e-4,
        "{times:?}"
    );
}

#[test]
fn a_directional_blend_mixes_directions_by_angle_and_their_gaits_by_speed() {
    let points =
        [([0.0, 0.0], "Idle"), ([0.0, 1.0], "Walk"), ([0.0, 4.0], "Run"), ([0.5, 0.0], "Right")];
    let motion = Motion::blend_2d("x", "y", points).match_speed();
    let mut harness = Harness::playing(Animator::new(motion).smoothing(secs(0)));
    let towards =
        |degrees: f32, speed: f32| (speed * Vec2::from_angle(degrees.to_radians())).yx().into();
    assert_weights(&mut harness, [0.0, 0.0], &[("Idle", 100)]);
    assert_weights(&mut harness, towards(0.0, 2.5), &[("Run", 50), ("Walk", 50)]);
    assert_weights(&mut harness, towards(18.0, 9.0), &[("Right", 20), ("Run", 80)]);
    assert_weights(&mut harness, towards(45.0, 0.2), &[("Idle", 70), ("Right", 20), ("Walk", 10)]);
    assert_weights(&mut harness, towards(-27.0, 1.0), &[("Right", 10), ("Walk", 90)]);
}

/// Returns the median speed over the ground of a figure's foot while that is at its lowest.
fn slip(look: &Look, foot: &str, velocity: Vec3) -> f32 {
    let (mut harness, turn) = (Harness::showing(look.clone()), Quat::from_rotation_y(1.0));
    harness.figure_mut().set_placement(Placement::IDENTITY.with_rotation(turn));
    harness.figure_mut().set_vector("velocity", turn * velocity).unwrap();
    let places = (0..600).map(|step| {
        let time = step as f32 / 200.0;
        harness.advance_to(time.into()).bone(foot) + turn * velocity * time
    });
    let places: Vec<Vec3> = places.collect();
    let mut steps: Vec<_> =
        places.windows(2).map(|it| (it[0].y, 200.0 * it[0].xz().distance(it[1].xz()))).collect();
    steps.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut planted: Vec<f32> = steps[..120].iter().map(|step| step.1).collect();
    planted.sort_by(f32::total_cmp);
    planted[60]
}

#[test]
fn feet_hardly_slide_at_a_gaits_direction_or_between_two_that_lead_forwards() {
    let gaits = ["Idle", "Walk", "WalkLeft", "WalkRight", "WalkBack"];
    let look = Look::new(Model::archer())
        .animator(Animator::new(Motion::directional_gaits("velocity", gaits)));
    for step in (0..=4).chain([8]).chain(12..16) {
        let heading = Quat::from_rotation_y(step as f32 * std::f32::consts::TAU / 16.0) * Vec3::Z;
        for speed in [1.5, 2.2] {
            let slip = slip(&look, "toe.l", heading * speed);
            assert!(slip < 0.1 * speed, "a foot slides at {slip} m/s going {heading} at {speed}");
        }
    }
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn the_directions_of_the_knights_gaits_are_measured() {
    let model = character("kaykit-adventurers/Knight.glb");
    for (clip, wanted) in [
        ("Running_A", Vec3::Z),
        ("Walking_Backwards", Vec3::NEG_Z),
        ("Running_Strafe_Left", vec3(1.0, 0.0, 0.3)),
        ("Running_Strafe_Right", vec3(-1.0, 0.0, 0.3)),
    ] {
        let velocity = model.root_motion(model.clip_index(clip).unwrap()).ground_velocity();
        assert!(velocity.angle_between(wanted) < 0.35, "{clip} goes {velocity}");
    }
}

#[test]
fn points_that_coincide_or_are_not_finite_are_refused_by_name() {
    for (points, wanted) in [
        (
            vec![(Vec2::X, "Left"), (Vec2::Y, "Idle"), (Vec2::X, "Right")],
            "both \"Left\" and \"Right\" at [1, 0]",
        ),
        (vec![(Vec2::X, "Left"), (Vec2::X, "Right")], "both \"Left\" and \"Right\""),
        (vec![(Vec2::NAN, "Left")], "\"Left\" at [NaN, NaN]"),
        (vec![(Vec2::X, "Lft")], "\"Lft\""),
        (Vec::new(), "from 1 to 64 points"),
    ] {
        let look = Look::new(test_model())
            .animator(Animator::new(Motion::directional("velocity", points)));
        let error = Scene::new().register(look).unwrap_err().to_string();
        assert!(error.contains(wanted), "{error}");
    }
}

#[test]
fn a_mirrored_or_stretched_figure_steps_the_way_that_it_goes() {
    let points = [([0.0, 0.0], "Idle"), ([0.0, 1.0], "Walk"), ([1.0, 0.0], "Right")];
    for (scale, velocity, clip) in [
        ([1.0, 1.0, 1.0], [-1.0, 0.0, 0.0], "Right"),
        ([-1.0, 1.0, 1.0], [1.0, 0.0, 0.0], "Right"),
        ([0.5, 1.0, 1.0], [-0.5, 0.0, 0.0], "Right"),
        ([1.0, 1.0, -1.0], [0.0, 0.0, -1.0], "Walk"),
    ] {
        let mut harness = Harness::playing(Animator::new(Motion::directional("velocity", points)));
        harness
            .figure_mut()
            .set_placement(Placement { scale: scale.into(), ..Placement::IDENTITY });
        harness.figure_mut().set_vector("velocity", velocity).unwrap();
        let figure = harness.advance_to(1.0).figure();
        assert_eq!(figure.playing().find(|it| it.weight > 0.99).unwrap().clip, clip, "{scale:?}");
    }
}
