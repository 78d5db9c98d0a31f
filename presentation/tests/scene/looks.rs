//! These tests check a look's attachments, parts and height, and the errors for wrong names. They
//! find out what is shown by picking, which tests the posed triangles.

use throng_presentation::glam::{Quat, Vec3};
use throng_presentation::{
    Animator, Attachment, Color, Counts, Look, Mesh, Model, OneShot, Placement, Play, Scene,
    SceneError, secs,
};

use crate::harness::{Harness, assert_at};
use crate::test_model::test_model;

/// Returns a bar that reaches from the hand to `metres` along x.
fn sword(metres: f32) -> Attachment {
    let blade = Mesh::cuboid(Vec3::new(metres, 0.1, 0.1)).placed(0.5 * metres * Vec3::X);
    Attachment::new(Model::shape(blade, Color::WHITE), "hand")
}

#[test]
fn an_attachment_keeps_its_size_and_offset_under_an_armature_scaled_100_times() {
    let look = Look::new(test_model()).attach(sword(1.0).offset(Placement::at(0.0, 0.5, 0.0)));
    let mut harness = Harness::showing(look);
    let reach = |harness: &mut Harness| [0.9, 1.1, 1.9, 2.1].map(|x| harness.covers(x, 1.5));
    assert_eq!(
        (reach(&mut harness), harness.covers(0.9, 1.0)),
        ([true, false, false, false], false)
    );
    harness.figure_mut().play("Right").unwrap();
    assert_eq!(reach(&mut harness), [false, true, true, false]);
}

#[test]
fn an_attachment_is_swapped_and_dropped_on_one_figure_alone() {
    let mut scene = Scene::new();
    let look = scene.register(Look::new(test_model()).attach(sword(1.0))).unwrap();
    let [node, _] = [0.0, 10.0].map(|y| scene.spawn_figure(look, y * Vec3::Y));
    let mut harness = Harness { scene, node };
    let reach = |harness: &mut Harness| {
        [(0.4, 1.0), (0.9, 1.0), (0.9, 11.0)].map(|(x, y)| harness.covers(x, y))
    };
    harness.figure_mut().attach(&sword(0.5)).unwrap();
    assert_eq!(reach(&mut harness), [true, false, true]);
    harness.figure_mut().detach("hand").unwrap();
    assert_eq!((reach(&mut harness), harness.scene.counts().figures), ([false, false, true], 2));
}

#[test]
fn a_part_is_hidden_by_the_look_or_on_one_figure() {
    assert!(Harness::showing(test_model()).covers(-1.0, 1.0));
    let mut harness = Harness::showing(Look::new(test_model()).hide(["shield"]));
    assert_eq!([-1.0, 0.0].map(|x| harness.covers(x, 1.0)), [false, true]);
    harness.figure_mut().set_part_visible("shield", true).unwrap();
    harness.figure_mut().set_part_visible("body", false).unwrap();
    assert_eq!([-1.0, 0.0].map(|x| harness.covers(x, 1.0)), [true, false]);
}

#[test]
fn a_height_scales_the_model_its_bones_and_attachments_that_are_not_in_metres() {
    for (sword, tip) in [(sword(1.0), 2.0), (sword(1.0).in_metres(), 1.0)] {
        let mut harness = Harness::showing(Look::new(test_model()).height(4.0).attach(sword));
        assert_at(harness.bone("hand"), [0.0, 2.0, 0.0]);
        assert_eq!([3.9, 4.1].map(|y| harness.covers(0.0, y)), [true, false]);
        assert_eq!([tip - 0.1, tip + 0.1].map(|x| harness.covers(x, 2.0)), [true, false]);
    }
}

#[test]
fn a_node_on_a_bone_follows_it_in_metres_in_the_same_step() {
    let mut harness = Harness::playing(Animator::clip("Idle"));
    let rider = harness.scene.spawn(0.5 * Vec3::Y);
    harness.scene.set_parent_bone(rider, harness.node, "hand").unwrap();
    let quarter = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    harness.figure_mut().set_placement(Placement::at(5.0, 0.0, 0.0).with_rotation(quarter));
    let placement = harness.advance_to(2.0).scene.node(rider).unwrap().world_placement();
    assert_at(placement.translation, [5.0, 1.5, -0.5]);
    assert_at(placement.scale, Vec3::ONE);
}

#[test]
fn a_figure_takes_another_look_and_outlives_its_registration() {
    let mut harness = Harness::playing(Animator::clip("Left"));
    let look =
        harness.scene.register(Look::new(test_model()).animator(Animator::clip("Right"))).unwrap();
    harness.figure_mut().set_look(look).unwrap();
    harness.scene.unregister(look);
    assert_at(harness.advance_to(1.0).bone("hand"), [1.0, 1.0, 0.0]);
    assert_eq!(harness.figure_mut().set_look(look), Err(SceneError::Gone));
    harness.figure_mut().destroy();
    assert_eq!(harness.advance_to(2.0).scene.counts(), Counts::default());
}

#[track_caller]
fn assert_suggests<T>(outcome: Result<T, SceneError>, nearest: &str) {
    let Err(SceneError::Name(unknown)) = outcome else { panic!("no name was refused") };
    assert_eq!(unknown.nearest()[0], nearest, "{unknown}");
}

#[test]
fn a_wrong_name_lists_the_nearest_right_ones() {
    let (look, walk) = (Look::new(test_model()), Animator::clip("Walk"));
    for (animator, nearest) in [
        (Animator::clip("walk"), "Walk"),
        (Animator::blend("speed", [(0.0, "Idle"), (1.0, "Runn")]), "Run"),
        (walk.clone().on_cue("attack", "Chap"), "Chop"),
        (walk.clone().marker("Wlak", secs(0), "step"), "Walk"),
        (walk.clone().layer("spin"), "spine"),
        (walk.clone().morph("smiles", "joy"), "smile"),
    ] {
        assert_suggests(Scene::new().register(look.clone().animator(animator)), nearest);
    }
    assert_suggests(Scene::new().register(look.clone().hide(["sheild"])), "shield");
    assert_suggests(Scene::new().register(look.clone().tint_parts(["bdy"])), "body");
    assert_suggests(
        Scene::new().register(look.attach(Attachment::new(test_model(), "Hand"))),
        "hand",
    );

    let mut harness =
        Harness::playing(Animator::states("state", ["Walk"]).on_cue("attack", "Chop"));
    assert_suggests(harness.figure_mut().set_parameter("stat", 1.0), "state");
    assert_suggests(harness.figure_mut().cue("atack"), "attack");
    assert_suggests(harness.figure_mut().play(Play::new("Idel")), "Idle");
    assert_suggests(harness.figure().bone("legs"), "leg");
    harness.advance_to(0.5).assert_plays(&[("Walk", 0.5, 1.0)]);
}

#[test]
fn settings_that_cannot_work_are_errors_that_name_the_model() {
    let (look, walk) = (Look::new(test_model()), Animator::clip("Walk"));
    for look in [
        look.clone().height(0.0),
        look.clone().animator(Animator::states("state", [""; 0])),
        look.clone().animator(Animator::blend("speed", [(f32::NAN, "Walk")])),
        look.clone().animator(walk.clone().marker("Walk", secs(2), "step")),
        look.animator(walk.on_cue("attack", OneShot::new("Chop").layered())),
    ] {
        assert!(Scene::new().register(look).unwrap_err().to_string().starts_with("test model"));
    }
}
