//! What is drawn lies between two captured states, and everything in a frame shows the same instant.

use std::f32::consts::FRAC_PI_2;

use throng::glam::{Quat, Vec2, Vec3};
use throng::{Child, Component, Entity, Exit, Follow, Obstacle, Prefab, Transform, Visual};

use crate::rig::{Rig, Route, assert_at, assert_near, each_route, each_route_at, idler};

#[test]
fn case_17_a_newborn_is_where_it_was_spawned_from_its_first_frame() {
    each_route(|rig| {
        rig.prefab("orc", idler().child(Child::at(Vec3::Y).named("hat")));
        let forerunner = rig.spawn("orc", -5.0);
        rig.run(1);
        rig.world.despawn(forerunner);
        rig.run(1);
        let orc = rig.spawn("orc", 100.0);
        rig.ticks(2);
        for step in 0..=20 {
            rig.frame_at(0.2 + 0.01 * f64::from(step));
            let found = rig.bridge.companion(orc).map(|node| rig.position(node).x);
            let hat = rig.bridge.scene().find("hat").map(|node| rig.position(node).x);
            assert_eq!([found, hat], [(step >= 10).then_some(100.0); 2]);
        }
    });
}

#[test]
fn case_17_position_rotation_and_uneven_scale_lie_between_two_ticks() {
    each_route(|rig| {
        let orc = rig.spawn("orc", 0.0);
        rig.run(1);
        let turned = Transform::at(4.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(1.0));
        rig.world.insert(orc, (Transform { scale: Vec3::new(1.0, 3.0, 5.0), ..turned },)).unwrap();
        rig.ticks(1);
        rig.frame_at(0.15);
        let placement = rig.node(rig.companion(orc)).placement();
        assert_at(placement.translation, [2.0, 0.0, 0.0]);
        assert_at(placement.scale, [1.0, 2.0, 3.0]);
        assert_at(placement.rotation.to_scaled_axis(), [0.0, 0.5, 0.0]);
    });
}

fn jump(rig: &mut Rig, dies: bool) {
    let lasting = Exit::play("Death");
    rig.prefab("elf", idler().child(Child::on_bone("hand", Vec3::ZERO)).exit(lasting));
    let (mount, rider) = (rig.spawn("orc", 0.0), rig.spawn("elf", 1.0));
    rig.world.set_parent(rider, Some(mount)).unwrap();
    rig.run(1);
    rig.world.teleport(mount, Transform::at(1000.0, 0.0, 0.0));
    if dies {
        rig.world.despawn(mount);
    }
    rig.ticks(4);
    for step in 1..=40 {
        rig.frame_at(0.1 + 0.01 * f64::from(step));
        let origin = if step < 10 { 0.0 } else { 1000.0 };
        let nodes = rig.bridge.scene().all_nodes();
        let places: Vec<f32> =
            nodes.map(|node| node.world_placement().translation.x - origin).collect();
        assert!(places.len() == 3 && places.iter().all(|x| (0.0..=3.0).contains(x)), "{places:?}");
    }
}

#[test]
fn case_18_a_teleported_entity_and_all_it_carries_are_never_drawn_on_the_way() {
    each_route(|rig| jump(rig, false));
}

#[test]
fn case_18_nor_are_they_if_they_die_in_that_tick() {
    for route in [Route::World, Route::Thread, Route::Bytes] {
        jump(&mut Rig::new(route, 10), true);
    }
}

#[test]
fn case_19_a_following_camera_keeps_its_offset_under_uneven_frames() {
    each_route_at(30, |rig| {
        let (orc, offset) = (rig.spawn("orc", 0.0), Vec3::new(0.0, 3.0, -6.0));
        rig.bridge.follow(Follow::new(orc, offset));
        rig.ticks_with(90, |world, tick| {
            world.get_mut::<Transform>(orc).unwrap().translation.x = (tick + 1) as f32;
        });
        let mut time = 0.04;
        for step in [0.004, 0.031, 0.016, 0.09, 0.001].repeat(20) {
            time += step;
            rig.frame_at(time);
            let position = rig.position(rig.companion(orc));
            assert_near(position.x, 30.0 * time);
            assert_at(rig.bridge.scene().camera().eye - position, offset);
        }
    });
}

#[test]
fn case_20_the_sword_is_on_the_hand_and_the_rider_on_the_mount_in_every_order_of_creation() {
    let orders = (0..256_usize).map(|code| [0, 2, 4, 6].map(|shift| code >> shift & 3));
    for order in orders.filter(|order| (0..4).all(|part| order.contains(&part))) {
        each_route(|rig| {
            rig.prefab("elf", idler().child(Child::on_bone("hand", Vec3::ZERO).named("grip")));
            let (mut entities, mut nodes) = ([None::<Entity>; 2], [None; 2]);
            for part in order {
                match part {
                    0 => entities[0] = Some(rig.spawn("orc", 0.0)),
                    1 => entities[1] = Some(rig.spawn("elf", 2.0)),
                    _ => nodes[part - 2] = Some(rig.bridge.scene_mut().spawn(Vec3::ZERO)),
                }
                rig.run(1);
            }
            let ([mount, rider], [hand, sword]) =
                (entities.map(Option::unwrap), nodes.map(Option::unwrap));
            rig.world.set_parent(rider, Some(mount)).unwrap();
            let [mount_node, rider_node] = [mount, rider].map(|entity| rig.companion(entity));
            rig.bridge.scene_mut().set_parent(sword, Some(hand)).unwrap();
            rig.bridge.scene_mut().set_parent_bone(hand, rider_node, "hand").unwrap();
            rig.run(1);
            // A feed knows no parents, so its rider is in the seat only while the mount goes straight.
            let turn = if rig.route == Route::Feed { 0.0 } else { FRAC_PI_2 };
            let moved = Transform::at(8.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(turn));
            rig.world.insert(mount, (moved,)).unwrap();
            rig.ticks(1);
            for time in [0.52, 0.55, 0.6] {
                rig.frame_at(time);
                assert_near(rig.position(mount_node).x, 80.0 * (time - 0.5));
                let seat = rig.node(mount_node).world_placement().transform_point(2.0 * Vec3::X);
                assert_at(rig.position(rider_node), seat);
                let held = rig.node(rider_node).bone("hand").unwrap().translation;
                assert_at(rig.position(sword), held);
                assert_at(rig.position(rig.bridge.scene().find("grip").unwrap()), held);
            }
        });
    }
}

#[test]
fn case_21_a_root_written_by_the_scene_side_is_overwritten_and_never_reaches_the_world() {
    each_route(|rig| {
        let orc = rig.spawn("orc", 3.0);
        rig.run(5);
        for written in [Vec3::splat(50.0), Vec3::NAN] {
            rig.bridge.companion_mut(orc).unwrap().set_placement(written);
            rig.frame();
            let node = rig.node(rig.companion(orc));
            assert!(node.is_visible() && node.placement().translation == 3.0 * Vec3::X);
            rig.run(1);
            assert_eq!(rig.world.get(orc), Some(&Transform::at(3.0, 0.0, 0.0)));
        }
    });
}

#[test]
fn case_22_a_transform_that_is_not_finite_hides_one_companion_with_one_warning() {
    let broken = [
        Transform::at(f32::NAN, 0.0, 0.0),
        Transform::at(0.0, f32::INFINITY, 0.0),
        Transform::IDENTITY.with_scale(f32::NAN),
        Transform::IDENTITY.with_rotation(Quat::NAN),
    ];
    for (transform, from_birth) in broken.into_iter().zip([false, true, false, true]) {
        each_route(|rig| {
            let (lost, sound) = (rig.spawn("orc", 1.0), rig.spawn("orc", 2.0));
            rig.run(u32::from(!from_birth));
            rig.world.insert(lost, (transform,)).unwrap();
            rig.run(5);
            let seen =
                |rig: &Rig| [lost, sound].map(|orc| rig.node(rig.companion(orc)).is_visible());
            assert_eq!(
                (seen(rig), rig.bridge.stuck()[0].why),
                ([false, true], Obstacle::Misplaced)
            );
            rig.world.insert(lost, (Transform::at(7.0, 0.0, 0.0),)).unwrap();
            rig.run(1);
            assert_eq!((seen(rig), rig.position(rig.companion(lost)).x), ([true; 2], 7.0));
            let [warning] = &rig.log.warnings[..] else { panic!("{:?}", rig.log.warnings) };
            assert!(warning.contains(&format!("entity {lost}")), "{warning}");
        });
    }
}

#[test]
fn case_22_a_body_that_never_had_a_place_is_not_drawn_at_the_origin() {
    each_route(|rig| {
        rig.spawn("orc", 5.0);
        rig.run(1);
        let lost = rig.spawn("orc", f32::NAN);
        rig.ticks(1);
        rig.world.despawn(lost);
        rig.run(1);
        assert!(!rig.node(rig.log.deaths[0].node).is_visible());
    });
}

#[test]
fn a_position_of_the_users_own_type_stands_on_the_ground_and_so_does_its_body() {
    #[derive(Clone)]
    struct Cell(Vec2);
    impl Component for Cell {}

    let rig = &mut Rig::new(Route::World, 10);
    rig.prefab("ant", Prefab::empty().exit(Exit::new().hold(throng::secs(1))));
    rig.bridge.bind_transform(|cell: &Cell| Transform::at(cell.0.x, 0.0, cell.0.y));
    rig.bridge.set_ground(|x, z| x * x + z);
    let ant = rig.world.spawn((Cell(Vec2::new(0.0, 1.0)), Visual::new("ant")));
    rig.run(1);
    let node = rig.companion(ant);
    rig.world.get_mut::<Cell>(ant).unwrap().0.x = 4.0;
    rig.world.despawn(ant);
    rig.ticks(1);
    rig.frame_at(0.15);
    assert_at(rig.position(node), [2.0, 5.0, 1.0]);
    rig.run(1);
    assert_at(rig.position(node), [4.0, 17.0, 1.0]);
}
