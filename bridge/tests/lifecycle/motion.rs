//! These tests check that what is drawn lies between two captured states, and that everything in a
//! frame shows the same instant.

use std::f32::consts::FRAC_PI_2;

use throng::glam::{Quat, Vec2, Vec3};
use throng::{Child, Component, Entity, Exit, Follow, Obstacle, Prefab, Transform, Visual};

use crate::harness::{
    Harness, Route, assert_at, assert_near, each_route, each_route_at, idle_prefab,
};

#[test]
fn a_newborn_is_where_it_was_spawned_from_its_first_frame() {
    each_route(|harness| {
        harness.prefab("orc", idle_prefab().child(Child::at(Vec3::Y).named("hat")));
        let predecessor = harness.spawn("orc", -5.0);
        harness.run(1);
        harness.world.despawn(predecessor);
        harness.run(1);
        let orc = harness.spawn("orc", 100.0);
        harness.ticks(2);
        for step in 0..=20 {
            harness.frame_at(0.2 + 0.01 * f64::from(step));
            let found = harness.bridge.companion(orc).map(|node| harness.position(node).x);
            let hat = harness.bridge.scene().find("hat").map(|node| harness.position(node).x);
            assert_eq!([found, hat], [(step >= 10).then_some(100.0); 2]);
        }
    });
}

#[test]
fn position_rotation_and_uneven_scale_lie_between_two_ticks() {
    each_route(|harness| {
        let orc = harness.spawn("orc", 0.0);
        harness.run(1);
        let turned = Transform::at(4.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(1.0));
        harness
            .world
            .insert(orc, (Transform { scale: Vec3::new(1.0, 3.0, 5.0), ..turned },))
            .unwrap();
        harness.ticks(1);
        harness.frame_at(0.15);
        let placement = harness.node(harness.companion(orc)).placement();
        assert_at(placement.translation, [2.0, 0.0, 0.0]);
        assert_at(placement.scale, [1.0, 2.0, 3.0]);
        assert_at(placement.rotation.to_scaled_axis(), [0.0, 0.5, 0.0]);
    });
}

fn assert_teleport_is_not_interpolated(harness: &mut Harness, dies: bool) {
    let lasting = Exit::play("Death");
    harness.prefab("elf", idle_prefab().child(Child::on_bone("hand", Vec3::ZERO)).exit(lasting));
    let (mount, rider) = (harness.spawn("orc", 0.0), harness.spawn("elf", 1.0));
    harness.world.set_parent(rider, Some(mount)).unwrap();
    harness.run(1);
    harness.world.teleport(mount, Transform::at(1000.0, 0.0, 0.0));
    if dies {
        harness.world.despawn(mount);
    }
    harness.ticks(4);
    for step in 1..=40 {
        harness.frame_at(0.1 + 0.01 * f64::from(step));
        let origin = if step < 10 { 0.0 } else { 1000.0 };
        let nodes = harness.bridge.scene().all_nodes();
        let places: Vec<f32> =
            nodes.map(|node| node.world_placement().translation.x - origin).collect();
        assert!(places.len() == 3 && places.iter().all(|x| (0.0..=3.0).contains(x)), "{places:?}");
    }
}

#[test]
fn a_teleported_entity_and_all_it_carries_are_never_drawn_on_the_way() {
    each_route(|harness| assert_teleport_is_not_interpolated(harness, false));
}

#[test]
fn an_entity_that_teleports_and_dies_in_one_tick_is_never_drawn_on_the_way() {
    for route in [Route::World, Route::Thread, Route::Bytes] {
        assert_teleport_is_not_interpolated(&mut Harness::new(route, 10), true);
    }
}

#[test]
fn a_following_camera_keeps_its_offset_under_uneven_frames() {
    each_route_at(30, |harness| {
        let (orc, offset) = (harness.spawn("orc", 0.0), Vec3::new(0.0, 3.0, -6.0));
        harness.bridge.follow(Follow::new(orc, offset));
        harness.ticks_with(90, |world, tick| {
            world.get_mut::<Transform>(orc).unwrap().translation.x = (tick + 1) as f32;
        });
        let mut time = 0.04;
        for step in [0.004, 0.031, 0.016, 0.09, 0.001].repeat(20) {
            time += step;
            harness.frame_at(time);
            let position = harness.position(harness.companion(orc));
            assert_near(position.x, 30.0 * time);
            assert_at(harness.bridge.scene().camera().eye - position, offset);
        }
    });
}

#[test]
fn the_sword_is_on_the_hand_and_the_rider_on_the_mount_in_every_order_of_creation() {
    let orders = (0..256_usize).map(|code| [0, 2, 4, 6].map(|shift| code >> shift & 3));
    for order in orders.filter(|order| (0..4).all(|part| order.contains(&part))) {
        each_route(|harness| {
            harness.prefab(
                "elf",
                idle_prefab().child(Child::on_bone("hand", Vec3::ZERO).named("grip")),
            );
            let (mut entities, mut nodes) = ([None::<Entity>; 2], [None; 2]);
            for part in order {
                match part {
                    0 => entities[0] = Some(harness.spawn("orc", 0.0)),
                    1 => entities[1] = Some(harness.spawn("elf", 2.0)),
                    _ => nodes[part - 2] = Some(harness.bridge.scene_mut().spawn(Vec3::ZERO)),
                }
                harness.run(1);
            }
            let ([mount, rider], [hand, sword]) =
                (entities.map(Option::unwrap), nodes.map(Option::unwrap));
            harness.world.set_parent(rider, Some(mount)).unwrap();
            let [mount_node, rider_node] = [mount, rider].map(|entity| harness.companion(entity));
            harness.bridge.scene_mut().set_parent(sword, Some(hand)).unwrap();
            harness.bridge.scene_mut().set_parent_bone(hand, rider_node, "hand").unwrap();
            harness.run(1);
            // A feed knows no parents, so its rider is in the seat only while the mount goes
            // straight.
            let turn = if harness.route == Route::Feed { 0.0 } else { FRAC_PI_2 };
            let moved = Transform::at(8.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(turn));
            harness.world.insert(mount, (moved,)).unwrap();
            harness.ticks(1);
            for time in [0.52, 0.55, 0.6] {
                harness.frame_at(time);
                assert_near(harness.position(mount_node).x, 80.0 * (time - 0.5));
                let seat =
                    harness.node(mount_node).world_placement().transform_point(2.0 * Vec3::X);
                assert_at(harness.position(rider_node), seat);
                let held = harness.node(rider_node).bone("hand").unwrap().translation;
                assert_at(harness.position(sword), held);
                assert_at(harness.position(harness.bridge.scene().find("grip").unwrap()), held);
            }
        });
    }
}

#[test]
fn a_root_written_by_the_scene_side_is_overwritten_and_never_reaches_the_world() {
    each_route(|harness| {
        let orc = harness.spawn("orc", 3.0);
        harness.run(5);
        for written in [Vec3::splat(50.0), Vec3::NAN] {
            harness.bridge.companion_mut(orc).unwrap().set_placement(written);
            harness.frame();
            let node = harness.node(harness.companion(orc));
            assert!(node.is_visible() && node.placement().translation == 3.0 * Vec3::X);
            harness.run(1);
            assert_eq!(harness.world.get(orc), Some(&Transform::at(3.0, 0.0, 0.0)));
        }
    });
}

#[test]
fn a_transform_that_is_not_finite_hides_one_companion_with_one_warning() {
    let broken = [
        Transform::at(f32::NAN, 0.0, 0.0),
        Transform::at(0.0, f32::INFINITY, 0.0),
        Transform::IDENTITY.with_scale(f32::NAN),
        Transform::IDENTITY.with_rotation(Quat::NAN),
    ];
    for (transform, from_birth) in broken.into_iter().zip([false, true, false, true]) {
        each_route(|harness| {
            let (non_finite, finite) = (harness.spawn("orc", 1.0), harness.spawn("orc", 2.0));
            harness.run(u32::from(!from_birth));
            harness.world.insert(non_finite, (transform,)).unwrap();
            harness.run(5);
            let seen = |harness: &Harness| {
                [non_finite, finite].map(|orc| harness.node(harness.companion(orc)).is_visible())
            };
            assert_eq!(
                (seen(harness), harness.bridge.stuck()[0].why),
                ([false, true], Obstacle::Misplaced)
            );
            harness.world.insert(non_finite, (Transform::at(7.0, 0.0, 0.0),)).unwrap();
            harness.run(1);
            assert_eq!(
                (seen(harness), harness.position(harness.companion(non_finite)).x),
                ([true; 2], 7.0)
            );
            let [warning] = &harness.log.warnings[..] else { panic!("{:?}", harness.log.warnings) };
            assert!(warning.contains(&format!("entity {non_finite}")), "{warning}");
        });
    }
}

#[test]
fn a_body_that_never_had_a_place_is_not_drawn_at_the_origin() {
    each_route(|harness| {
        harness.spawn("orc", 5.0);
        harness.run(1);
        let non_finite = harness.spawn("orc", f32::NAN);
        harness.ticks(1);
        harness.world.despawn(non_finite);
        harness.run(1);
        assert!(!harness.node(harness.log.deaths[0].node).is_visible());
    });
}

#[test]
fn a_position_of_the_users_own_type_stands_on_the_ground_and_so_does_its_body() {
    #[derive(Clone)]
    struct Cell(Vec2);
    impl Component for Cell {}

    let harness = &mut Harness::new(Route::World, 10);
    harness.prefab("ant", Prefab::empty().exit(Exit::new().hold(throng::secs(1))));
    harness.bridge.bind_transform(|cell: &Cell| Transform::at(cell.0.x, 0.0, cell.0.y));
    harness.bridge.set_ground(|x, z| x * x + z);
    let ant = harness.world.spawn((Cell(Vec2::new(0.0, 1.0)), Visual::new("ant")));
    harness.run(1);
    let node = harness.companion(ant);
    harness.world.get_mut::<Cell>(ant).unwrap().0.x = 4.0;
    harness.world.despawn(ant);
    harness.ticks(1);
    harness.frame_at(0.15);
    assert_at(harness.position(node), [2.0, 5.0, 1.0]);
    harness.run(1);
    assert_at(harness.position(node), [4.0, 17.0, 1.0]);
}
