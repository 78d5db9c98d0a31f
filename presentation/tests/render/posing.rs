//! These tests compare the poses that the GPU draws with exact values and with the CPU's poses.

use std::f32::consts::PI;

use throng_presentation::glam::{Quat, Vec2, Vec3};
use throng_presentation::{
    Aim, Animator, Attachment, ClipBuilder, Color, Keys, Look, Mesh, Model, ModelBuilder, OneShot,
    Placement, Play, secs,
};

use crate::harness::{Harness, Screenshot};
use crate::test_models::{chain, limb, quad, rotation_about_z, unlit};

#[track_caller]
fn assert_near(drawn: Vec2, expected: Vec2, metres: f32) {
    assert!(drawn.distance(expected) <= metres, "drawn at {drawn}, not {expected}");
}

fn length(screenshot: &Screenshot) -> f32 {
    screenshot.points().map(Vec2::length).fold(0.0, f32::max)
}

#[test]
fn step_linear_and_spline_keys_at_uneven_times_match_the_cpu() {
    let times = [0.2, 0.25, 0.3, 0.9, 1.0, 2.0];
    let value = |time: f32| Vec3::new((5.0 * time).sin(), (3.0 * time).cos(), 0.0) * 0.4;
    let mut model = ModelBuilder::new("keys");
    let base = model.bone("base", None, Placement::IDENTITY);
    let tip = model.bone("tip", Some(base), Placement::at(0.4, 0.0, 0.0));
    model.part("tip", tip, quad(0.2), unlit(Color::WHITE));
    let moves = times.map(|time| (time, value(time)));
    let turns = times.map(|time| (time, rotation_about_z(150.0 * time)));
    let bends = times.map(|time| (time, [Vec3::X, value(time), Vec3::NEG_Y]));
    for (name, moves, turns) in [
        ("step", Keys::step(moves), Keys::step(turns)),
        ("linear", Keys::linear(moves), Keys::linear(turns)),
        ("spline", Keys::spline(bends), Keys::linear(turns)),
    ] {
        model.clip(ClipBuilder::new(name).translation(base, moves).rotation(base, turns));
    }
    let model = model.build().unwrap();

    let mut harness = Harness::orthographic(1.2);
    harness.renderer.settings_mut().detail = 0.0;
    let node = harness.show(Look::new(model.clone()), Placement::IDENTITY);
    for clip in 0..3 {
        for time in [0.0, 0.27, 0.3, 0.5, 0.95, 1.3, 2.0] {
            harness
                .node(node)
                .play(Play::index(clip).once().from_time(time).fade(secs(0)))
                .unwrap();
            let expected = model.bone_position(tip, Some(clip), time).truncate();
            assert_near(harness.screenshot().centroid(), expected, 0.01);
        }
    }
}

#[test]
fn a_half_way_blend_of_poses_120_degrees_apart_keeps_the_limb_length_near_and_far() {
    let mut harness = Harness::orthographic(0.7);
    harness.scene.camera_mut().eye.y = 0.6;
    let animator = Animator::blend("side", [(0.0, "left"), (1.0, "right")]).smoothing(secs(0));
    let resting = harness.show(Look::new(limb()), Placement::IDENTITY);
    let blending = harness.show(Look::new(limb()).animator(animator), Placement::IDENTITY);
    harness.node(blending).set_parameter("side", 0.5).unwrap();
    // Allowing many pixels of error shows the far LODs and shared poses, magnified.
    let mut triangles = Vec::new();
    for detail in [0.0, 1.0, 12.0, 60.0] {
        harness.renderer.settings_mut().detail = detail;
        let [rest, blend] = [resting, blending].map(|shown| {
            for node in [resting, blending] {
                harness.node(node).set_visible(node == shown);
            }
            harness.screenshot_at(1.0)
        });
        assert_eq!(harness.scene.node(blending).unwrap().playing().count(), 2);
        assert!((length(&blend) / length(&rest) - 1.0).abs() < 0.01, "at detail {detail}");
        assert_near(blend.centroid(), rest.centroid(), 0.01);
        triangles.push(harness.renderer.stats().triangles);
    }
    assert!(triangles[3] <= 12 && triangles[0] > 100, "{triangles:?}");
}

#[test]
fn a_far_blend_moves_by_about_a_pixel_at_a_time() {
    let mut harness = Harness::orthographic(1.2);
    let detail = 8.0;
    harness.renderer.settings_mut().detail = detail;
    let animator = Animator::blend("side", [(0.0, "left"), (1.0, "right")]).smoothing(secs(0));
    let node = harness.show(Look::new(limb()).animator(animator), Placement::IDENTITY);
    let places = (0..=40).map(|step| {
        harness.node(node).set_parameter("side", step as f32 / 40.0).unwrap();
        harness.screenshot_at(f64::from(step + 1)).centroid()
    });
    let places: Vec<Vec2> = places.collect();
    assert!(places[0].x < -0.35 && places[40].x > 0.35);
    assert!(places.windows(2).all(|pair| pair[0].distance(pair[1]) < detail * 2.4 / 256.0));
}

#[test]
fn a_layer_moves_only_the_bones_under_its_mask() {
    let mut model = ModelBuilder::new("pair");
    let [low, high] =
        [-0.5, 0.5].map(|y| model.bone(&format!("{y}"), None, Placement::at(0.0, y, 0.0)));
    for (name, x) in [("run", -0.5), ("strike", 0.5)] {
        let hold = |y| Keys::linear([0.0, 2.0].map(|time| (time, Vec3::new(x, y, 0.0))));
        model
            .clip(ClipBuilder::new(name).translation(low, hold(-0.5)).translation(high, hold(0.5)));
    }
    for bone in [low, high] {
        model.part("cards", bone, quad(0.2), unlit(Color::WHITE));
    }
    let mut harness = Harness::orthographic(1.0);
    let look = Look::new(model.build().unwrap()).animator(Animator::clip("run").layer("0.5"));
    let node = harness.show(look, Placement::IDENTITY);
    harness.node(node).play_one_shot(OneShot::new("strike").layered()).unwrap();
    let screenshot = harness.screenshot_at(1.0);
    assert!(screenshot.covers(-0.5, -0.5) && screenshot.covers(0.5, 0.5));
    assert!(!screenshot.covers(0.5, -0.5) && !screenshot.covers(-0.5, 0.5));
}

#[test]
fn morphs_follow_clips_and_code_at_every_lod() {
    let ball = Mesh::sphere(0.3);
    let count = ball.positions().len();
    let ball =
        ball.with_morph("right", vec![Vec3::X; count]).with_morph("up", vec![Vec3::Y; count]);
    let mut model = ModelBuilder::new("morphs");
    let bone = model.bone("root", None, Placement::IDENTITY);
    model.part("ball", bone, ball, unlit(Color::WHITE));
    model.clip(ClipBuilder::new("slide").morph("right", Keys::linear([(0.0, 0.0), (1.0, 1.0)])));
    let mut harness = Harness::orthographic(1.5);
    let node = harness.show(Look::new(model.build().unwrap()), Placement::IDENTITY);
    harness.node(node).play(Play::new("slide").fade(secs(0))).unwrap();
    harness.node(node).set_morph("up", 0.75).unwrap();
    for detail in [0.0, 20.0] {
        harness.renderer.settings_mut().detail = detail;
        assert_near(harness.screenshot_at(0.5).centroid(), Vec2::new(0.5, 0.75), 0.03);
    }
}

#[test]
fn a_clip_that_mirrors_a_bone_shows_only_front_faces_before_and_after() {
    let mirror = Vec3::new(-1.0, 1.0, 1.0);
    let mut harness = Harness::orthographic(2.0);
    for [rest, offset, scale] in [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]] {
        let [rest, offset, scale] = [rest, offset, scale].map(|index| [Vec3::ONE, mirror][index]);
        let scaled = |scale| Placement { scale, ..Placement::IDENTITY };
        let mut model = ModelBuilder::new("cards");
        let [flipping, still] =
            ["flipping", "still"].map(|name| model.bone(name, None, scaled(rest)));
        // Each bone has a card that faces the camera above one that faces away.
        for (bone, y) in [(flipping, 1.5), (still, -0.5)] {
            let away = Placement::at(0.5, y - 1.0, 0.0).with_rotation(Quat::from_rotation_y(PI));
            for placement in [Placement::at(0.5, y, 0.0), away] {
                model.part("cards", bone, quad(0.5).placed(placement), unlit(Color::WHITE));
            }
        }
        let keys = Keys::step([(0.0, rest), (0.5, rest * mirror), (1.0, rest)]);
        model.clip(ClipBuilder::new("flip").scale(flipping, keys));
        let node =
            harness.show(Look::new(model.build().unwrap()).offset(scaled(offset)), scaled(scale));
        let x = 0.5 * (rest * offset * scale).x;
        for (phase, flipping_x) in [(0.25, x), (0.75, -x)] {
            harness
                .node(node)
                .play(Play::new("flip").once().from_phase(phase).fade(secs(0)))
                .unwrap();
            let screenshot = harness.screenshot();
            let places = [(flipping_x, 1.5), (flipping_x, 0.5), (x, -0.5), (x, -1.5)];
            let drawn = places.map(|(x, y)| screenshot.covers(x, y));
            assert_eq!(drawn, [true, false, true, false], "{rest} {offset} {scale} at {phase}");
        }
        harness.scene.destroy(node);
    }
}

#[test]
fn a_ball_that_a_clip_mirrors_is_lit_and_shadowed_as_before_at_every_lod() {
    let mut model = ModelBuilder::new("ball");
    let bone = model.bone("root", None, Placement::IDENTITY);
    model.part("ball", bone, Mesh::sphere(0.8), Color::WHITE);
    let mirrored = Keys::step([0.0, 1.0].map(|time| (time, Vec3::new(-1.0, 1.0, 1.0))));
    model.clip(ClipBuilder::new("flip").scale(bone, mirrored));
    let mut harness = Harness::orthographic(1.0);
    harness.renderer.settings_mut().shadows = true;
    let look = harness.scene.register(model.build().unwrap()).unwrap();
    let by_clip = harness.scene.spawn_figure(look, Placement::IDENTITY);
    harness.node(by_clip).play(Play::new("flip").fade(secs(0))).unwrap();
    let scale = Vec3::new(-1.0, 1.0, 1.0);
    let by_scale = harness.scene.spawn_figure(look, Placement { scale, ..Placement::IDENTITY });
    for detail in [0.0, 10.0, 100.0] {
        harness.renderer.settings_mut().detail = detail;
        let [one, other] = [by_clip, by_scale].map(|shown| {
            for node in [by_clip, by_scale] {
                harness.node(node).set_visible(node == shown);
            }
            harness.screenshot()
        });
        assert!(one.area() > 20_000 && one.differences(&other, 2) < 20, "at detail {detail}");
    }
}

#[test]
fn all_eight_influences_move_a_vertex() {
    let mut model = ModelBuilder::new("eight");
    let mut clip = ClipBuilder::new("pull");
    for index in 0..8 {
        let bone = model.bone("bone", None, Placement::IDENTITY);
        let to = if index < 4 { Vec3::X } else { Vec3::Y };
        clip = clip.translation(bone, Keys::linear([(0.0, to), (1.0, to)]));
    }
    let influences = (0..8).map(|bone| (bone, if bone < 4 { 0.15 } else { 0.1 }));
    model
        .skinned_part("card", quad(0.2).with_influences(vec![influences; 4]), unlit(Color::WHITE))
        .clip(clip);
    let mut harness = Harness::orthographic(1.0);
    let node = harness.show(Look::new(model.build().unwrap()), Placement::IDENTITY);
    harness.node(node).play("pull").unwrap();
    assert_near(harness.screenshot_at(0.5).centroid(), Vec2::new(0.6, 0.4), 0.01);
}

#[test]
fn a_chain_of_a_thousand_joints_curls_as_on_the_cpu() {
    let model = chain(1000, 0.04);
    let mut harness = Harness::orthographic(1.0);
    harness.renderer.settings_mut().detail = 0.0;
    let node = harness.show(Look::new(model.clone()), Placement::IDENTITY);
    harness.node(node).play(Play::new("curl").once().fade(secs(0))).unwrap();
    let screenshot = harness.screenshot_at(0.9);
    for bone in [10, 500, 999] {
        let at = model.bone_position(bone, Some(0), 0.9);
        assert!(screenshot.covers(at.x, at.y), "bone {bone}");
    }
    assert!(!screenshot.covers(0.0, 0.9));
}

#[test]
fn an_attachment_follows_its_bone_and_a_hidden_part_is_gone() {
    let mut harness = Harness::orthographic(2.0);
    let node = harness.show(Look::new(limb()), Placement::IDENTITY);
    let flag = Attachment::new(Model::shape(quad(0.2), unlit(Color::WHITE)), "shoulder");
    harness.node(node).attach(&flag.offset(Placement::at(0.0, 1.5, 0.0))).unwrap();
    harness.node(node).play("left").unwrap();
    let along = (rotation_about_z(60.0) * Vec3::Y).truncate();
    assert!(harness.screenshot_at(0.5).covers(0.5 * along.x, 0.5 * along.y));
    harness.node(node).set_part_visible("limb", false).unwrap();
    assert_near(harness.screenshot().centroid(), 1.5 * along, 0.02);
}

#[test]
fn a_body_that_was_culled_or_coarse_shows_the_present_pose_and_then_holds_the_last() {
    let mut harness = Harness::orthographic(1.2);
    let node = harness.show(Look::new(limb()), Placement::IDENTITY);
    harness.node(node).play(Play::new("fall").once().fade(secs(0))).unwrap();
    harness.scene.camera_mut().eye.x = 100.0;
    assert_eq!(harness.screenshot_at(0.3).area(), 0);
    assert_eq!(harness.renderer.stats().visible_figures, 0);
    harness.scene.camera_mut().eye.x = 0.0;
    harness.renderer.settings_mut().detail = 50.0;
    harness.screenshot_at(0.5);
    harness.renderer.settings_mut().detail = 1.0;
    for (time, degrees) in [(0.7, 63.0), (1.0, 90.0), (5.0, 90.0)] {
        assert_near(
            harness.screenshot_at(time).centroid(),
            (rotation_about_z(degrees) * Vec3::Y * 0.5).truncate(),
            0.01,
        );
    }
}

#[test]
fn a_limb_in_view_is_drawn_though_the_rest_pose_is_not() {
    let mut harness = Harness::orthographic(1.2);
    let placement =
        Placement::at(0.0, -20.0, 0.0).with_rotation(Quat::from_rotation_z(90f32.to_radians()));
    let node = harness.show(Look::new(limb()), placement.with_scale(2.0));
    assert_eq!(harness.screenshot().area(), 0);
    harness.node(node).play(Play::new("away").fade(secs(0))).unwrap();
    assert!(harness.screenshot_at(0.5).covers(-1.0, 0.0));
}

#[test]
fn a_turret_with_no_clips_is_drawn_aimed_at_every_lod_and_where_only_its_aimed_barrel_is_in_view() {
    let mut model = ModelBuilder::new("turret");
    let base = model.bone("base", None, Placement::IDENTITY);
    let barrel = model.bone("barrel", Some(base), Placement::IDENTITY);
    let tube = Mesh::cuboid(Vec3::new(0.4, 0.4, 2.0)).placed(Vec3::Z);
    model.part("tube", barrel, tube, unlit(Color::WHITE));
    let animator = Animator::at_rest().aim(Aim::direction("target", ["barrel"]).limits(PI, 1.0));
    let look = Look::new(model.build().unwrap()).animator(animator);
    for (detail, x) in [(0.0, -1.0), (4.0, -1.0), (12.0, -1.0), (1.0, -3.5)] {
        let mut harness = Harness::orthographic(2.0);
        harness.renderer.settings_mut().detail = detail;
        let node = harness.show(look.clone(), Vec3::X * x);
        harness.node(node).set_vector("target", Vec3::X).unwrap();
        let screenshot = harness.screenshot_at(1.0);
        assert!(screenshot.covers(x + 1.7, 0.0) && !screenshot.covers(x + 2.3, 0.0), "at {detail}");
    }
}
