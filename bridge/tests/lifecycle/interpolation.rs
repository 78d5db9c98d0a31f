//! These tests check what is drawn between two ticks when a scale flips or a parent turns.

use throng::glam::{Quat, Vec3};
use throng::{Component, Entity, Transform, Visual};

use crate::harness::{Harness, Route, assert_at, assert_near, each_route};

#[test]
fn a_scale_that_changes_its_sign_flips_at_the_tick_and_never_shrinks() {
    for scale in [Vec3::new(-3.0, 3.0, 3.0), Vec3::splat(-3.0)] {
        each_route(|harness| {
            let orc = harness.spawn("orc", 0.0);
            harness.run(1);
            harness.world.insert(orc, Transform { scale, ..Transform::at(4.0, 0.0, 0.0) }).unwrap();
            harness.ticks(1);
            harness.frame_at(0.15);
            let halfway = harness.node(harness.companion(orc)).placement();
            assert_at(halfway.scale, [2.0; 3]);
            assert_near(halfway.translation.x, 2.0);
            harness.frame();
            assert_at(harness.node(harness.companion(orc)).placement().scale, scale);
        });
    }
}

/// Runs a test on a hub with two children at a radius of 2 m. The hub has no visual, or one with no
/// prefab, or a companion, and the children hang from it directly or through an arm with no visual.
fn each_hub(test: impl Fn(&mut Harness, Entity, [Entity; 2])) {
    for route in [Route::World, Route::Bytes] {
        for (visual, has_arm) in
            [None, Some("ghost"), Some("orc")].into_iter().flat_map(|it| [(it, false), (it, true)])
        {
            println!("by {route:?}, with the visual {visual:?}, with an arm: {has_arm}");
            let harness = &mut Harness::new(route, 10);
            let hub = harness.world.spawn(Transform::IDENTITY);
            visual.inspect(|&visual| harness.world.insert(hub, Visual::new(visual)).unwrap());
            let arm = harness.world.spawn(Transform::at(1.0, 0.0, 0.0));
            harness.world.set_parent(arm, Some(hub)).unwrap();
            let (parent, x) = if has_arm { (arm, 1.0) } else { (hub, 2.0) };
            let tips = [(); 2].map(|()| harness.spawn("orc", x));
            tips.iter().for_each(|&tip| harness.world.set_parent(tip, Some(parent)).unwrap());
            harness.run(1);
            test(harness, hub, tips);
        }
    }
}

fn turn(harness: &mut Harness, hub: Entity) {
    harness.world.get_mut::<Transform>(hub).unwrap().rotation *= Quat::from_rotation_y(1.2);
}

#[test]
fn the_children_of_a_spinning_hub_keep_their_radius_up_to_their_deaths() {
    each_hub(|harness, hub, tips| {
        let nodes = tips.map(|tip| harness.companion(tip));
        for tick in 1..=5_u8 {
            turn(harness, hub);
            if tick == 5 {
                harness.world.despawn(hub);
            }
            harness.ticks(1);
            harness.frame_at(0.1 * f64::from(tick) + 0.05);
            let wanted = Quat::from_rotation_y(1.2 * f32::from(tick) - 0.6) * (2.0 * Vec3::X);
            nodes.iter().for_each(|&node| assert_at(harness.position(node), wanted));
        }
        harness.run(12);
        harness.assert_nothing_left();
    });
}

#[test]
fn the_children_of_a_hub_that_teleports_or_flips_are_never_drawn_on_the_way() {
    each_hub(|harness, hub, tips| {
        let far = Transform::at(100.0, 0.0, 0.0);
        harness.world.teleport(hub, far);
        harness.ticks(1);
        harness.world.insert(hub, Transform { scale: Vec3::new(-1.0, 1.0, 1.0), ..far }).unwrap();
        harness.ticks(1);
        for (time, x) in [(0.15, 2.0), (0.25, 102.0), (0.3, 98.0)] {
            harness.frame_at(time);
            for tip in tips {
                assert_at(harness.position(harness.companion(tip)), [x, 0.0, 0.0]);
            }
        }
    });
}

#[test]
fn a_child_that_changes_hubs_never_moves_with_what_had_the_new_hubs_slot() {
    each_hub(|harness, _, [tip, _]| {
        let earlier = harness.spawn("orc", 500.0);
        harness.world.get_mut::<Transform>(earlier).unwrap().rotation = Quat::from_rotation_y(3.0);
        harness.run(3);
        harness.world.despawn(earlier);
        harness.run(1);
        let hub = harness.world.spawn(Transform::IDENTITY);
        harness.world.set_parent(tip, Some(hub)).unwrap();
        harness.set_x(tip, 2.0);
        harness.ticks(1);
        harness.frame_at(0.55);
        assert_at(harness.position(harness.companion(tip)), [2.0, 0.0, 0.0]);
    });
}

#[test]
fn the_child_of_a_hub_with_no_visual_stands_on_the_ground_under_itself() {
    let harness = &mut Harness::new(Route::World, 10);
    harness.bridge.set_ground(|x, _| 5.0 + x);
    let (hub, tip) = (harness.world.spawn(Transform::IDENTITY), harness.spawn("orc", 2.0));
    harness.world.set_parent(tip, Some(hub)).unwrap();
    harness.run(2);
    assert_at(harness.position(harness.companion(tip)), [2.0, 7.0, 0.0]);
    assert_eq!(harness.census(), [0, 1, 0, 0]);
}

#[test]
fn children_follow_a_parent_that_a_binding_places_up_to_their_deaths() {
    /// This is a place along x, and a heading.
    #[derive(Clone)]
    struct Track(f32, f32);
    impl Component for Track {}

    for bits in 0..16 {
        let [is_shown, has_arm, has_stale_transform, hub_dies] =
            [1, 2, 4, 8].map(|bit| bits & bit != 0);
        println!("case {bits:04b}");
        let harness = &mut Harness::new(Route::World, 10);
        harness.bridge.bind_transform(|track: &Track| {
            Transform::at(track.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(track.1))
        });
        let hub = harness.world.spawn((Track(10.0, 0.0),));
        if is_shown {
            harness.world.insert(hub, Visual::new("orc")).unwrap();
        }
        if has_stale_transform {
            harness.world.insert(hub, Transform::at(0.0, 50.0, 0.0)).unwrap();
        }
        let arm = harness.world.spawn(Transform::at(1.0, 0.0, 0.0));
        harness.world.set_parent(arm, Some(hub)).unwrap();
        let tip = harness.spawn("orc", if has_arm { 1.0 } else { 2.0 });
        harness.world.set_parent(tip, Some(if has_arm { arm } else { hub })).unwrap();
        harness.run(1);
        let node = harness.companion(tip);
        let wanted = |ticks: f32| {
            Vec3::X * (10.0 + ticks) + Quat::from_rotation_y(1.2 * ticks) * (2.0 * Vec3::X)
        };
        for tick in 1..=3_u8 {
            let ticks = f32::from(tick);
            harness.world.insert(hub, Track(10.0 + ticks, 1.2 * ticks)).unwrap();
            if tick == 3 {
                harness.world.despawn(if hub_dies { hub } else { tip });
            }
            harness.ticks(1);
            harness.frame_at(0.1 * f64::from(tick) + 0.05);
            assert_at(harness.position(node), wanted(ticks - 0.5));
        }
        harness.run(1);
        assert_at(harness.position(node), wanted(3.0));
    }
}
