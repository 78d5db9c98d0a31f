//! These tests cover aims, the second layer in the model's space, and additive clips.

use std::f32::consts::{FRAC_PI_2, PI};

use throng_presentation::glam::{Quat, Vec3, vec3};
use throng_presentation::{
    Aim, Animator, Color, Look, Mesh, Model, ModelBuilder, Motion, OneShot, Placement, Play, Scene,
    secs,
};

use crate::harness::{Harness, assert_at};
use crate::samples::character;

/// Returns an archer who holds his bow drawn over any gait.
fn archer() -> Animator {
    Animator::new(Motion::directional_gaits("velocity", ["Idle", "WalkLeft", "WalkRight", "Run"]))
        .layer("spine")
        .layer_states("armed", [Some(Motion::clip("Aim"))])
}

fn bow_at(aim: Aim) -> Aim {
    aim.pointer("hand.l", Vec3::Z)
}

fn showing(animator: Animator) -> Harness {
    Harness::showing(Look::new(Model::archer()).animator(animator.in_step()))
}

impl Harness {
    fn set_vector(&mut self, name: &str, value: Vec3) -> &mut Self {
        self.figure_mut().set_vector(name, value).unwrap();
        self
    }

    /// Returns where an axis of a bone points.
    fn axis(&self, bone: &str, axis: Vec3) -> Vec3 {
        self.figure().bone(bone).unwrap().transform_point(axis) - self.bone(bone)
    }

    /// Returns the most of `measure` over a second from now.
    fn most_in_a_second(&mut self, measure: impl Fn(&Self) -> f32) -> f32 {
        let start = self.scene.time() + 0.5;
        (0..25)
            .map(|step| measure(self.advance_to(start + f64::from(step) * 0.04)))
            .fold(0.0, f32::max)
    }
}

fn degrees(one: Vec3, other: Vec3) -> f32 {
    one.angle_between(other).to_degrees()
}

/// Checks that a weapon's axis stays within a degree of a point, whichever way its figure moves.
fn assert_stays_on_target(look: Look, bone: &str, axis: Vec3, speed: f32) {
    let turn = Quat::from_rotation_y(2.0);
    for scale in [Vec3::ONE, Vec3::splat(1.7), vec3(-1.0, 1.0, 1.0)] {
        let mut harness = Harness::showing(look.clone());
        let node = Placement { translation: vec3(30.0, 2.0, -7.0), rotation: turn, scale };
        harness.figure_mut().set_placement(node);
        for velocity in [Vec3::ZERO, Vec3::X, Vec3::NEG_X, vec3(0.6, 0.0, 0.6)] {
            for target in [vec3(0.0, 1.5, 20.0), vec3(4.0, 5.0, 3.0), vec3(-3.0, -0.5, 2.0)] {
                let target = node.translation + turn * target * scale.y;
                harness
                    .set_vector("velocity", turn * velocity * speed)
                    .set_vector("target", target);
                let error = harness
                    .most_in_a_second(|it| degrees(it.axis(bone, axis), target - it.bone(bone)));
                assert!(error < 1.0, "{error}° off {target} at {velocity}, at the scale {scale}");
            }
        }
    }
}

#[test]
fn a_bow_stays_on_its_target_over_idle_and_both_strafes() {
    let aiming = archer().aim(bow_at(Aim::point("target", ["spine", "chest"])));
    for animator in [aiming.clone(), aiming.layer_in_model_space()] {
        assert_stays_on_target(
            Look::new(Model::archer()).animator(animator),
            "hand.l",
            Vec3::Z,
            1.5,
        );
    }
}

fn knight() -> (Model, Animator) {
    let gaits =
        ["Idle", "Running_A", "Running_Strafe_Left", "Running_Strafe_Right", "Walking_Backwards"];
    let animator = Animator::new(Motion::directional_gaits("velocity", gaits))
        .layer("spine")
        .layer_states("armed", [Some(Motion::clip("2H_Ranged_Aiming"))]);
    (character("kaykit-adventurers/Knight.glb"), animator)
}

/// Returns the axis of a bone that faces ahead while a figure stands still.
fn axis_facing_ahead(look: Look, bone: &str) -> Vec3 {
    Harness::showing(look).figure().bone(bone).unwrap().rotation.inverse() * Vec3::Z
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn the_knights_crossbow_stays_on_its_target_over_idle_and_both_strafes() {
    let (model, animator) = knight();
    let clip = Look::new(model.clone()).animator(Animator::clip("2H_Ranged_Aiming").in_step());
    let axis = axis_facing_ahead(clip, "handslot.r");
    let aim = Aim::point("target", ["spine", "chest"]).pointer_as_in(
        "handslot.r",
        "2H_Ranged_Aiming",
        secs(0),
    );
    let look = Look::new(model).height(1.8).animator(animator.layer_in_model_space().aim(aim));
    assert_stays_on_target(look, "handslot.r", axis, 3.0);
}

/// Returns how far a bone swings over the strafes from where the layer's clip alone has it.
fn swing(model: &Model, animator: Animator, clip: &str, bone: &str) -> f32 {
    let mut alone =
        Harness::showing(Look::new(model.clone()).animator(Animator::clip(clip).in_step()));
    let mut harness = Harness::showing(Look::new(model.clone()).animator(animator.in_step()));
    let mut most = 0.0f32;
    for step in 0..80 {
        let time = f64::from(step) * 0.05;
        harness.set_vector("velocity", Vec3::X * if step < 40 { 5.0 } else { -5.0 });
        let [own, wanted] =
            [&mut harness, &mut alone].map(|it| it.advance_to(time).figure().bone(bone).unwrap());
        most = most.max(own.rotation.angle_between(wanted.rotation).to_degrees());
    }
    most
}

#[test]
fn a_layer_in_the_models_space_keeps_its_facing_over_turned_hips() {
    let swing = |animator| swing(&Model::archer(), animator, "Aim", "hand.l");
    assert!(swing(archer()) > 40.0);
    assert!(swing(archer().layer_in_model_space()) < 0.5);
    let gradual =
        Animator::new(Motion::directional_gaits("velocity", ["Idle", "WalkLeft", "WalkRight"]))
            .layer_weight("spine", 0.5)
            .layer("chest")
            .layer_states("armed", [Some(Motion::clip("Aim"))]);
    assert!(swing(gradual.layer_in_model_space()) < 0.5);
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn the_knights_upper_body_keeps_its_facing_in_the_models_space() {
    let (model, animator) = knight();
    let swing = |animator| swing(&model, animator, "2H_Ranged_Aiming", "handslot.r");
    assert!(swing(animator.clone()) > 50.0);
    assert!(swing(animator.layer_in_model_space()) < 0.5);
}

fn looking() -> Harness {
    showing(Animator::clip("Walk").aim(Aim::direction("gaze", ["chest", "head"]).limits(1.0, 0.5)))
}

#[test]
fn an_aim_stops_at_its_limits_and_passes_behind_with_no_jump() {
    let mut harness = looking();
    let gaze =
        harness.set_vector("gaze", vec3(3.0, 9.0, 0.0)).advance_to(1.0).axis("head", Vec3::Z);
    assert_at(gaze, Quat::from_rotation_y(1.0) * Quat::from_rotation_x(-0.5) * Vec3::Z);

    let yaws = (0..=360).map(|step| {
        harness.set_vector("gaze", Quat::from_rotation_y((step as f32).to_radians()) * Vec3::Z);
        let gaze = harness.advance_to(2.0 + f64::from(step)).axis("head", Vec3::Z);
        gaze.x.atan2(gaze.z).to_degrees()
    });
    let yaws: Vec<f32> = yaws.collect();
    assert!(yaws.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 2.5));
    assert!((yaws[40] - 40.0).abs() < 0.1 && yaws[180].abs() < 0.1, "{yaws:?}");
}

#[test]
fn a_step_in_the_target_is_followed_over_the_smoothing_time_and_round_the_side() {
    let aim = Aim::direction("gaze", ["head"]).limits(PI, FRAC_PI_2).smoothing(secs(1));
    let mut harness = showing(Animator::clip("Idle").aim(aim));
    let [left, right] = [vec3(1.0, 0.2, 0.1), vec3(-1.0, 0.2, 0.1)].map(Vec3::normalize);
    assert_at(harness.set_vector("gaze", left).axis("head", Vec3::Z), left);
    harness.advance_to(1.0).set_vector("gaze", right);
    assert_at(
        harness.advance_to(1.5).axis("head", Vec3::Z),
        vec3(0.0, left.y, left.with_y(0.0).length()),
    );
    assert_at(harness.advance_to(2.0).axis("head", Vec3::Z), right);
}

#[test]
fn nan_or_a_zero_direction_leaves_the_pose_as_it_was() {
    let (mut harness, mut plain) = (looking(), showing(Animator::clip("Walk")));
    let bad = [Vec3::ZERO, Vec3::NAN, vec3(1.0, f32::NAN, 0.0), Vec3::INFINITY];
    for (time, target) in (1..).map(f64::from).zip(bad) {
        harness.set_vector("gaze", target).advance_to(time);
        assert_eq!(
            harness.figure().bone("head").unwrap(),
            plain.advance_to(time).figure().bone("head").unwrap()
        );
    }
    let wanted = vec3(0.6, 0.0, 0.8);
    harness.set_vector("gaze", wanted);
    for (time, target) in (10..).map(f64::from).zip(bad) {
        assert_at(
            harness.set_vector("gaze", target).advance_to(time).axis("head", Vec3::Z),
            wanted,
        );
    }
}

#[test]
fn a_weight_scales_the_turn_and_a_clip_that_plays_alone_ends_it() {
    let aim = Aim::direction("gaze", ["head"]).weight("alert");
    let mut harness = showing(Animator::at_rest().aim(aim));
    harness.set_vector("gaze", Vec3::X).set("alert", 0.5);
    assert_at(harness.advance_to(1.0).axis("head", Vec3::Z), vec3(1.0, 0.0, 1.0).normalize());

    let mut dead = showing(Animator::at_rest());
    for it in [&mut harness, dead.advance_to(1.0)] {
        it.figure_mut().play(Play::new("Death").once().alone()).unwrap();
    }
    harness.set_vector("gaze", Vec3::NEG_X).set("alert", 1.0);
    assert_at(
        harness.advance_to(3.0).axis("head", Vec3::Z),
        dead.advance_to(3.0).axis("head", Vec3::Z),
    );
    harness.figure_mut().play("Idle").unwrap();
    assert_at(harness.advance_to(4.0).axis("head", Vec3::Z), Vec3::NEG_X);
}

#[test]
fn a_head_looks_one_way_while_the_bow_points_another() {
    let bow = bow_at(Aim::direction("bow", ["spine", "chest"]));
    let mut harness = showing(archer().aim(bow).aim(Aim::direction("gaze", ["head"])));
    let (bow, gaze) = (vec3(0.6, 0.0, 0.8), vec3(-0.48, 0.6, 0.64));
    harness.set_vector("bow", bow).set_vector("gaze", gaze).advance_to(1.0);
    assert_at(harness.axis("hand.l", Vec3::Z), bow);
    assert_at(harness.axis("head", Vec3::Z), gaze);
}

#[test]
fn a_model_with_no_clips_that_faces_another_way_can_aim() {
    let mut model = ModelBuilder::new("turret");
    let base = model.bone("base", None, Placement::IDENTITY.with_scale(0.01));
    let barrel = model.bone("barrel", Some(base), Vec3::Y * 100.0);
    model.bone("muzzle", Some(barrel), Vec3::X * 100.0);
    model.part("barrel", barrel, Mesh::cube(20.0), Color::WHITE);
    let look = Look::new(model.build().unwrap())
        .offset(Placement::IDENTITY.with_rotation(Quat::from_rotation_y(-FRAC_PI_2)))
        .animator(Animator::at_rest().aim(Aim::point("target", ["barrel"]).limits(PI, 1.5)));
    let mut harness = Harness::showing(look);
    assert_at(harness.bone("muzzle"), [0.0, 1.0, 1.0]);
    assert_at(harness.set_vector("target", vec3(0.0, 7.0, -8.0)).bone("muzzle"), [0.0, 1.6, -0.8]);
}

#[test]
fn a_new_look_keeps_the_target() {
    let mut harness = looking();
    let look = Look::new(Model::soldier())
        .animator(Animator::clip("Idle").aim(Aim::direction("gaze", ["head"])));
    let look = harness.scene.register(look).unwrap();
    harness
        .set_vector("gaze", vec3(0.6, 0.0, 0.8))
        .advance_to(1.0)
        .figure_mut()
        .set_look(look)
        .unwrap();
    assert_at(harness.axis("head", Vec3::Z), [0.6, 0.0, 0.8]);
}

#[test]
fn additive_clips_add_their_change_to_the_held_clip_and_to_each_other() {
    let nudge = OneShot::new("Chop").additive(0.5).fade(secs(0));
    let mut harness = Harness::playing(Animator::clip("Left").on_cue("nudge", nudge));
    // "Chop" holds the leg at y = 1 from its start, which is no change.
    harness.cue("nudge").advance_to(0.4);
    assert_at(harness.bone("hand"), [-1.0, 1.0, 0.2]);
    assert_at(harness.bone("leg"), Vec3::ZERO);
    assert_at(harness.cue("nudge").advance_to(0.6).bone("hand"), [-1.0, 1.0, 0.4]);
    assert_eq!(harness.figure().playing().filter(|clip| clip.is_additive).count(), 2);
    harness.advance_to(1.5).assert_plays(&[("Left", 0.5, 1.0)]);
}

#[test]
fn an_aim_does_not_undo_an_additive_flinch() {
    let flinch = OneShot::new("Hit").additive(1.0).fade(secs(0)).layered();
    let mut harness =
        showing(archer().aim(bow_at(Aim::direction("bow", ["chest"]))).on_cue("hit", flinch));
    let foot = harness.set_vector("bow", Vec3::Z).cue("hit").advance_to(0.08).bone("foot.l");
    assert!(degrees(harness.axis("hand.l", Vec3::Z), Vec3::Z) > 10.0);
    assert_at(foot, showing(archer()).advance_to(0.08).bone("foot.l"));
    assert_at(harness.advance_to(0.5).axis("hand.l", Vec3::Z), Vec3::Z);
}

#[test]
fn a_wrong_aim_is_refused_with_what_is_wrong() {
    let chest = || Aim::point("target", ["spine", "chest"]);
    for (aim, wanted) in [
        (Aim::point("target", ["spin"]), "\"spin\""),
        (Aim::point("target", [""; 0]), "from 1 to 8 bones"),
        (Aim::point("target", ["chest", "spine"]), "\"spine\" must lie below the bone \"chest\""),
        (chest().pointer("foot.l", Vec3::Z), "\"foot.l\" must lie below"),
        (chest().pointer("hand.l", Vec3::ZERO), "no direction"),
        (chest().pointer_as_in("hand.l", "Aiming", secs(0)), "\"Aiming\""),
        (chest().shares([1.0]), "each of its 2 bones"),
        (chest().shares([1.0, f32::NAN]), "each of its 2 bones"),
        (chest().limits(f32::NAN, 1.0), "limits"),
    ] {
        let look = Look::new(Model::archer()).animator(Animator::clip("Idle").aim(aim));
        let error = Scene::new().register(look).unwrap_err().to_string();
        assert!(error.contains(wanted), "{error}");
    }
    let error = looking().figure_mut().set_vector("gase", Vec3::X).unwrap_err().to_string();
    assert!(error.contains("\"gaze\""), "{error}");
}

#[test]
fn a_switch_between_two_points_turns_evenly_however_near_their_line_passes() {
    let aim = Aim::point("target", ["head"]).limits(PI, 1.0).smoothing(secs(1));
    let mut harness = showing(Animator::at_rest().aim(aim));
    let head = harness.bone("head");
    harness.set_vector("target", head + vec3(-3.0, 0.0, 0.3)).advance_to(2.0);
    harness.set_vector("target", head + vec3(90.0, 0.0, 9.0));
    for (time, yaw) in [(2.25, -42.1f32), (2.5, 0.0), (2.75, 42.1), (3.0, 84.3)] {
        let facing = harness.advance_to(time).axis("head", Vec3::Z);
        assert!(
            degrees(facing, Quat::from_rotation_y(yaw.to_radians()) * Vec3::Z) < 1.0,
            "{facing}"
        );
    }
}
