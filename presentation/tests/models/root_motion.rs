//! These tests check a clip's path and ground speed, and playing it in place.

use throng_presentation::glam::{Quat, Vec3, vec3};
use throng_presentation::{Animator, ClipBuilder, Color, Keys, Look, Mesh, Model, Scene};

use crate::fixture::assert_near;
use crate::test_rig::{TestRig, skeleton_of};

/// Returns the test humanoid with one clip, in which its hips go through these points.
fn traveller(points: &[(f32, Vec3)]) -> Model {
    let plain = TestRig::default().model();
    let mut model = skeleton_of(&plain);
    let hips = plain.bone_index("Hips").unwrap();
    model.part("body", hips, Mesh::cuboid(vec3(0.2, 2.0, 0.2)), Color::WHITE);
    model.clip(ClipBuilder::new("Go").translation(hips, Keys::linear(points.iter().copied())));
    model.build().unwrap()
}

fn swaying_walk() -> Model {
    traveller(&[(0.0, Vec3::Y), (1.0, vec3(0.05, 1.0, 1.5)), (2.0, vec3(0.0, 1.0, 3.0))])
}

fn hips_at(model: &Model, clip: usize, time: f32) -> Vec3 {
    model.bone_position(model.humanoid().unwrap().bone("hips").unwrap(), Some(clip), time)
}

#[test]
fn a_steady_walk_plays_in_place_with_its_sway_and_gives_a_straight_path() {
    let walk = swaying_walk();
    let in_place = walk.with_clips_in_place().unwrap();
    assert_near(hips_at(&in_place, 0, 1.0), [0.05, 1.0, 0.0]);
    let motion = in_place.root_motion(0);
    assert_eq!(motion, walk.root_motion(0));
    assert!(motion.travels() && (motion.ground_speed() - 1.5).abs() < 1e-4);
    assert_near(motion.offset_at(5.0), [0.0, 0.0, 7.5]);
}

#[test]
fn the_path_and_the_clip_in_place_add_up_to_the_clip_that_travels() {
    let turn = traveller(&[(0.0, Vec3::Y), (0.5, vec3(0.0, 1.2, 2.0)), (2.0, vec3(1.0, 1.0, 2.0))]);
    let in_place = turn.with_clip_in_place("Go").unwrap();
    for time in [0.0, 0.3, 0.5, 1.2, 1.99] {
        let held = hips_at(&in_place, 0, time);
        assert_near(held.with_y(0.0), [0.0; 3]);
        assert_near(held + in_place.root_motion(0).offset_at(time), hips_at(&turn, 0, time).into());
    }
}

#[test]
fn a_path_follows_its_clip_through_turning_scaling_and_retargeting() {
    let in_place = swaying_walk().with_clips_in_place().unwrap();
    let moved = in_place.standing(4.0).unwrap().turned(Quat::from_rotation_y(90_f32.to_radians()));
    assert_near(moved.unwrap().root_motion(0).offset_at(1.0), [3.0, 0.0, 0.0]);
    let giant = TestRig { centimetres: true, control_feet: true, ..TestRig::default() }.model();
    let giant = giant.with_clips_from(&in_place).unwrap();
    assert!((giant.root_motion(0).ground_speed() - 150.0).abs() < 0.1);
    let (min, max) = giant.bounds_at(Some(0), 2.0);
    assert!(min.z > -20.0 && max.z < 30.0, "{min} to {max}");
}

#[test]
fn a_renamed_clip_keeps_its_path_and_lends_its_new_name() {
    let renamed = swaying_walk().with_clips_in_place().unwrap().with_clip_renamed(0, "Stroll");
    let both = swaying_walk().with_clips_from(&renamed).unwrap();
    assert_eq!(Vec::from_iter(both.clips().map(|clip| clip.name())), ["Go", "Stroll"]);
    assert_near(both.root_motion(1).offset_at(2.0), [0.0, 0.0, 3.0]);
}

#[test]
fn a_fall_keeps_its_travel_unless_it_is_named() {
    let soldier = Model::soldier();
    let death = soldier.clip_index("Death").unwrap();
    let end = |model: &Model| hips_at(model, death, 1.2);
    assert_eq!(end(&soldier.with_clips_in_place().unwrap()), end(&soldier));
    assert!(
        end(&soldier.with_clip_in_place("Death").unwrap()).z.abs() < 0.3 * end(&soldier).z.abs()
    );
}

#[test]
fn the_ground_speed_of_a_gait_in_place_is_that_of_its_planted_feet() {
    let soldier = Model::soldier();
    for (clip, speed) in [("Idle", 0.0), ("Walk", 1.5), ("Run", 4.0)] {
        let motion = soldier.root_motion(soldier.clip_index(clip).unwrap());
        assert!(!motion.travels());
        assert!((motion.ground_speed() - speed).abs() <= 0.02 * speed, "{clip}: {motion:?}");
    }
}

#[test]
fn measured_gaits_are_blended_at_the_size_that_the_look_shows() {
    let gaits = Animator::gaits("speed", ["Run", "Idle", "Walk"]);
    let height = Model::soldier().bounds().1.y - Model::soldier().bounds().0.y;
    let mut scene = Scene::new();
    let giant = Look::new(Model::soldier()).height(2.0 * height).animator(gaits);
    let node = scene.spawn_look(giant, Vec3::ZERO).unwrap();
    scene.node_mut(node).unwrap().set_parameter("speed", 3.0).unwrap();
    scene.advance_to(1.0);
    let node = scene.node(node).unwrap();
    assert!(node.playing().any(|playing| playing.clip == "Walk" && playing.weight > 0.95));
}

#[test]
fn a_gait_that_travels_must_be_made_to_play_in_place() {
    let look = |model| Look::new(model).animator(Animator::gaits("speed", ["Go"]));
    let error = Scene::new().spawn_look(look(swaying_walk()), Vec3::ZERO).unwrap_err();
    assert!(error.to_string().contains("with_clips_in_place"), "{error}");
    let in_place = swaying_walk().with_clips_in_place().unwrap();
    assert!(Scene::new().spawn_look(look(in_place), Vec3::ZERO).is_ok());
}
