//! These tests cover child entities that sit on a bone of their parents, and the parents of a feed.

use std::f32::consts::FRAC_PI_2;

use throng::glam::{Quat, Vec3, vec3};
use throng::{
    Absent, Animator, Bridge, ClipBuilder, Color, Entity, Exit, Feed, Footing, Keys, Look, Mesh,
    Model, ModelBuilder, Placement, Prefab, Removal, Transform, secs,
};

use crate::harness::{Harness, Route, assert_at, assert_near, idle_prefab};
use crate::terrain::add_ramp;

/// Returns a mount whose bone is 1 m up and turned oddly at rest. "Buck" lifts it by 1 m and pitches
/// it a quarter turn in 1 s.
fn mount_model(bones: &[&str]) -> Model {
    let (mut model, odd) = (ModelBuilder::new("mount"), Quat::from_rotation_z(1.0));
    let rest = Placement::from(Vec3::Y).with_rotation(odd);
    let back = bones.iter().map(|name| model.bone(name, None, rest)).last().unwrap();
    model.part("body", back, Mesh::cube(1.0), Color::WHITE);
    let buck = ClipBuilder::new("Buck")
        .translation(back, Keys::linear([(0.0, Vec3::Y), (1.0, 2.0 * Vec3::Y)]))
        .rotation(back, Keys::linear([(0.0, odd), (1.0, Quat::from_rotation_x(FRAC_PI_2) * odd)]));
    model.clip(buck);
    model.build().unwrap()
}

fn horse() -> Prefab {
    let exit = Exit::new().hold(secs(5));
    Prefab::new(mount_model(&["back"])).seat("saddle", "back", 0.5 * Vec3::Y).exit(exit)
}

fn knight() -> Prefab {
    idle_prefab().rides("saddle").exit(Exit::play("Death").hold(secs(5)))
}

/// Runs a test with a knight on a horse at x = 4, by each route that has the world's parents.
fn each_pair(horse: &Prefab, test: impl Fn(&mut Harness, Entity, Entity)) {
    for route in [Route::World, Route::Thread, Route::Bytes] {
        let harness = &mut Harness::new(route, 10);
        harness.prefab("horse", horse.clone());
        harness.prefab("knight", knight());
        let (horse, knight) = (harness.spawn("horse", 4.0), harness.spawn("knight", 0.0));
        harness.world.set_parent(knight, Some(horse)).unwrap();
        harness.run(1);
        test(harness, horse, knight);
    }
}

#[test]
fn a_rider_follows_its_mounts_bone_in_the_same_frame_and_plays_its_own_clip() {
    each_pair(&horse().animator(Animator::clip("Buck").in_step()), |harness, horse, knight| {
        harness.ticks(6);
        harness.frame_at(0.6);
        let (rider, lean) = (harness.companion(knight), Quat::from_rotation_x(0.5 * FRAC_PI_2));
        let back = harness.node(harness.companion(horse)).bone("back").unwrap().translation;
        assert_at(back, [4.0, 1.5, 0.0]);
        assert_at(harness.position(rider), back + lean * Vec3::Y * 0.5);
        assert_at(harness.bone(rider, "hand"), lean * vec3(1.5, 1.0, 0.0));
    });
}

#[test]
fn a_rider_leans_with_a_mount_on_a_slope_and_its_transform_is_relative_to_the_seat() {
    each_pair(&horse().footing(Footing::Tilt), |harness, _, knight| {
        add_ramp(harness);
        harness.world.get_mut::<Transform>(knight).unwrap().translation.z = -0.5;
        harness.run(2);
        let up = vec3(-0.5, 1.0, 0.0).normalize();
        assert_at(harness.position(harness.companion(knight)), vec3(4.0, 2.0, -0.5) + 1.5 * up);
    });
}

#[test]
fn a_rider_mounts_and_dismounts_at_the_tick() {
    each_pair(&horse(), |harness, horse, knight| {
        add_ramp(harness);
        let (rider, seat, aside) = (harness.companion(knight), [4.0, 3.5, 0.0], [6.0, 3.0, 0.0]);
        for (parent, x, before, after) in
            [(None, 6.0, seat, aside), (Some(horse), 0.0, aside, seat)]
        {
            harness.world.set_parent(knight, parent).unwrap();
            harness.set_x(knight, x);
            harness.ticks(1);
            harness.frame_at(harness.now() + 0.05);
            assert_at(harness.position(rider), before);
            harness.frame();
            assert_at(harness.position(rider), after);
        }
    });
}

#[test]
fn a_rider_dies_with_its_mount_and_falls_from_the_seat_to_the_ground_beside_it() {
    each_pair(&horse(), |harness, horse, knight| {
        let rider = harness.companion(knight);
        harness.world.despawn(horse);
        harness.run(1);
        assert_at(harness.position(rider), [4.0, 1.5, 0.0]);
        harness.run(20);
        let rest = harness.position(rider);
        assert!(rest.y.abs() < 1e-3 && (1.0..2.0).contains(&(rest.x - 4.0).abs()), "{rest}");
        harness.run(50);
        harness.assert_nothing_left();
    });
}

#[test]
fn a_rider_finds_the_bone_by_name_in_its_mounts_new_look_or_else_keeps_its_height() {
    each_pair(&horse(), |harness, horse, knight| {
        let looks = [
            (Look::new(mount_model(&["head", "back"])).scale([2.0; 3]), 2.5),
            (Look::new(mount_model(&["hump"])).scale([2.0; 3]), 1.5),
        ];
        for (look, height) in looks {
            let look = harness.bridge.scene_mut().register(look).unwrap();
            harness.bridge.companion_mut(horse).unwrap().set_look(look).unwrap();
            harness.run(1);
            assert_at(harness.position(harness.companion(knight)), [4.0, height, 0.0]);
            assert_at(harness.bone(harness.companion(knight), "spine"), Vec3::Y);
        }
    });
}

#[test]
fn a_wrong_bone_is_an_error_at_registration_and_a_misspelt_seat_a_warning() {
    let mut bridge = Bridge::new();
    let mut error = |prefab| bridge.prefab("horse", prefab).unwrap_err().to_string();
    let message = error(horse().seat("pillion", "bakc", Vec3::ZERO));
    assert!(message.contains("\"bakc\"") && message.contains("\"back\""), "{message}");
    assert!(error(horse().seat("pillion", "back", Vec3::NAN)).contains("NaN"));
    assert!(error(Prefab::empty().seat("saddle", "back", Vec3::ZERO)).contains("needs a model"));
    each_pair(&horse(), |harness, _, knight| {
        harness.prefab("knight", idle_prefab().rides("sadle"));
        harness.run(3);
        assert_at(harness.position(harness.companion(knight)), [4.0, 0.0, 0.0]);
        assert!(matches!(&harness.log.warnings[..], [only] if only.contains("\"saddle\"")));
    });
}

fn stable() -> (Bridge, Feed) {
    let mut bridge = Bridge::new();
    bridge.prefab("horse", horse()).unwrap();
    bridge.prefab("knight", knight()).unwrap();
    (bridge, Feed::new(10, Absent::Unchanged))
}

fn show(bridge: &mut Bridge, feed: &mut Feed, fraction: f64) {
    bridge.receive(feed.finish());
    bridge.present(fraction);
}

#[track_caller]
fn position(bridge: &Bridge, id: u64) -> Vec3 {
    bridge.scene().node(bridge.companion(id).unwrap()).unwrap().placement().translation
}

#[test]
fn a_feeds_children_ride_turn_and_jump_with_their_parents() {
    let (mut bridge, mut feed) = stable();
    // The lance is set before its ancestors, so its slot comes first.
    feed.set(3, "horse", Transform::at(0.0, 0.0, 2.0));
    feed.set(2, "knight", Transform::IDENTITY);
    feed.set(1, "horse", Transform::IDENTITY);
    feed.set_parent(3, Some(2)).unwrap();
    feed.set_parent(2, Some(1)).unwrap();
    show(&mut bridge, &mut feed, 1.0);
    assert_at(position(&bridge, 3), [0.0, 1.5, 2.0]);
    feed.set_on_ground(1, "horse", [0.0, 0.0], FRAC_PI_2);
    show(&mut bridge, &mut feed, 0.5);
    assert_at(position(&bridge, 3), [2f32.sqrt(), 1.5, 2f32.sqrt()]);
    feed.teleport(1, Transform::at(50.0, 0.0, 0.0));
    show(&mut bridge, &mut feed, 0.5);
    assert_at(position(&bridge, 3), [2.0, 1.5, 0.0]);
    bridge.present(1.0);
    assert_at(position(&bridge, 3), [50.0, 1.5, 2.0]);

    for (id, parent, cause) in
        [(1, 3, "id 1 cannot"), (1, 1, "id 1 cannot"), (1, 9, "no id 9"), (8, 1, "no id 8")]
    {
        assert!(feed.set_parent(id, Some(parent)).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn a_feeds_child_ends_with_its_parent_unless_it_leaves_in_that_tick() {
    let (mut bridge, mut feed) = stable();
    feed.set(1, "horse", Transform::at(4.0, 0.0, 0.0));
    for id in [2, 3, 4] {
        feed.set(id, "knight", Transform::IDENTITY);
        feed.set_parent(id, Some(if id == 4 { 2 } else { 1 })).unwrap();
    }
    show(&mut bridge, &mut feed, 1.0);
    feed.throw(1, Vec3::Z);
    feed.remove(1, Removal::DiedOf("spear".into()));
    feed.set_parent(3, None).unwrap();
    show(&mut bridge, &mut feed, 1.0);
    let deaths: Vec<_> = bridge.deaths().iter().map(|it| (it.id, it.cause, it.throw)).collect();
    assert_eq!(deaths, [1, 2, 4].map(|id| (id, Some("spear".into()), Some(Vec3::Z))));
    // The freed slots go to ids that have no parents.
    (5..8).for_each(|id| feed.set(id, "knight", Transform::at(9.0, 0.0, 0.0)));
    show(&mut bridge, &mut feed, 1.0);
    assert_at(position(&bridge, 3), Vec3::ZERO);
    (5..8).for_each(|id| assert_at(position(&bridge, id), [9.0, 0.0, 0.0]));
}

#[test]
fn thousands_of_riders_keep_their_seats_while_slots_and_rows_are_renumbered() {
    let (mut bridge, mut feed) = stable();
    for id in (0..8000).step_by(2) {
        feed.set(id, "horse", Transform::at(id as f32, 0.0, 0.0));
        feed.set(id + 1, "knight", Transform::IDENTITY);
        feed.set_parent(id + 1, Some(id)).unwrap();
    }
    for tick in 0..60 {
        let first = if tick == 0 { 0 } else { 7990 };
        (0..first).step_by(2).for_each(|id| feed.remove(id, Removal::Left));
        bridge.receive(feed.finish());
        for fraction in [0.5, 1.0] {
            bridge.present(fraction);
            for id in (first..8000).step_by(2).filter(|_| tick > 0 || fraction == 1.0) {
                assert_near(position(&bridge, id + 1).x, id as f32);
                assert_near(position(&bridge, id + 1).y, 1.5);
            }
        }
    }
    assert_eq!(bridge.scene().counts().nodes, 10);
}

#[test]
fn a_riders_body_starts_from_where_its_mounts_pose_has_it() {
    for exit in [Exit::play("Death"), Exit::play("Death").stay()] {
        each_pair(&horse().animator(Animator::clip("Buck").in_step()), |harness, _, knight| {
            harness.prefab("knight", idle_prefab().rides("saddle").exit(exit.clone()));
            harness.run(6);
            let rider = harness.companion(knight);
            let before = harness.position(rider);
            harness.world.despawn(knight);
            harness.run(1);
            assert!(before.y > 1.8 && harness.position(rider).distance(before) < 0.15);
        });
    }
}
