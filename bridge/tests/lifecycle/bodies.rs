//! These tests cover bodies that settle, fall, are thrown and drop what they carried.

use throng::glam::{Quat, Vec3, vec3};
use throng::{
    Animator, Attachment, Bridge, Color, Exit, Footing, Model, Node, NodeId, Prefab, Terrain,
    Transform, Visual, World, secs,
};

use crate::harness::{Harness, Route, assert_at, assert_near, each_route, idle_prefab};
use crate::terrain::add_ramp;

fn lying() -> Exit {
    Exit::play("Death").hold(secs(10)).fade(secs(1))
}

fn armed(exit: Exit) -> Prefab {
    Prefab::new(Model::soldier())
        .animator(Animator::clip("Walk"))
        .attach(Attachment::new(Model::sword(), "hand.r"))
        .attach(Attachment::new(Model::shield(), "hand.l").tint_parts(["cloth"]))
        .tint(Color::hex(0xff0000))
        .exit(exit.drop_attachments(["hand.r", "hand.l"]))
}

/// Kills a new entity in the next tick, and returns its body.
fn kill(harness: &mut Harness, visual: &str, at: Transform, throw: Option<Vec3>) -> NodeId {
    let entity = harness.world.spawn((at, Visual::new(visual)));
    harness.run(1);
    let node = harness.companion(entity);
    throw.inspect(|&throw| assert!(harness.world.throw(entity, throw)));
    harness.world.despawn(entity);
    harness.run(1);
    node
}

fn dropped(bridge: &Bridge) -> Vec<Node<'_>> {
    bridge.scene().nodes().filter(Node::is_leaving).collect()
}

/// Returns how far each bone of a settled body is above ground of this slope.
fn joint_heights(prefab: &Prefab, degrees: f32, heading: f32, throw: Option<Vec3>) -> Vec<f32> {
    let harness = &mut Harness::new(Route::World, 10);
    let rise = degrees.to_radians().tan();
    let slope =
        Terrain::from_fn("slope", [60.0, 60.0], 2.0, |x, z| rise * (0.6 * x - 0.8 * z)).unwrap();
    harness.bridge.scene_mut().set_terrain(slope.clone().without_mesh()).unwrap();
    harness.prefab("victim", prefab.clone());
    let at = Transform::at(3.0, 0.0, 1.0).with_rotation(Quat::from_rotation_y(heading));
    let body = kill(harness, "victim", at, throw);
    harness.run(50);
    let body = harness.node(body);
    let bones =
        body.model().unwrap().bones().map(|bone| body.bone(bone.name()).unwrap().translation);
    bones.map(|bone| bone.y - slope.height(bone.x, bone.z)).collect()
}

fn assert_settles(prefab: &Prefab) {
    for heading in [0.0, 0.9, 2.0, 3.3, 4.1, 5.6] {
        for throw in [None, Some(vec3(3.0, 4.0, 1.0))] {
            let [flat, steep] = [0.0, 25.0].map(|it| joint_heights(prefab, it, heading, throw));
            let worst = flat.iter().zip(&steep).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
            assert!(worst < 0.1, "a joint is {worst} m further from the slope");
        }
    }
}

#[test]
fn no_joint_of_a_settled_body_is_10_cm_further_from_a_25_degree_slope_than_from_flat_ground() {
    for (clip, footing) in
        [("Death", Footing::Stand), ("Death2", Footing::Tilt), ("Death", Footing::Fly)]
    {
        assert_settles(
            &Prefab::new(Model::soldier()).footing(footing).exit(Exit::play(clip).hold(secs(9))),
        );
    }
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn a_real_knight_settles_and_drops_the_weapons_that_are_parts_of_its_model() {
    let samples = std::env::var("THRONG_SAMPLES").unwrap();
    let model =
        Model::load(format!("{samples}/assets/characters/kaykit-adventurers/Knight.glb")).unwrap();
    let exit =
        Exit::play("Death_A").drop_parts(["1H_Sword", "2H_Sword", "Round_Shield"]).hold(secs(9));
    let knight = Prefab::new(model).height(1.8).hide(["2H_Sword"]).exit(exit);
    assert_settles(&knight);
    let harness = &mut Harness::new(Route::World, 10);
    harness.prefab("knight", knight);
    kill(harness, "knight", Transform::IDENTITY, None);
    harness.run(30);
    assert_eq!(dropped(&harness.bridge).len(), 2);
    dropped(&harness.bridge).iter().for_each(|thing| assert_lies_flat(thing, |_| 0.0));
}

/// Checks that a dropped thing touches the ground, and that none of it stands far above or below.
#[track_caller]
fn assert_lies_flat(thing: &Node<'_>, ground: impl Fn(Vec3) -> f32) {
    let corners = thing.model().unwrap().triangles_at(None, 0.0).into_flattened().into_iter();
    let heights =
        corners.map(|it| thing.placement().transform_point(it)).map(|it| it.y - ground(it));
    let (low, high) = heights.fold((9f32, -9f32), |(low, high), it| (low.min(it), high.max(it)));
    assert!((-0.05..0.01).contains(&low) && high < 0.25, "it reaches from {low} to {high}");
}

#[test]
fn a_flier_falls_as_gravity_says_unless_its_exit_stays() {
    each_route(|harness| {
        add_ramp(harness);
        harness.prefab("bird", idle_prefab().footing(Footing::Fly).exit(lying()));
        harness.prefab("ghost", idle_prefab().footing(Footing::Fly).exit(lying().stay()));
        let [ghost, bird] =
            ["ghost", "bird"].map(|it| kill(harness, it, Transform::at(4.0, 22.0, 0.0), None));
        harness.run(10);
        assert_at(harness.position(bird), [4.0, 22.0 - 0.5 * 9.81, 0.0]);
        harness.run(20);
        assert_at(harness.position(bird), [4.0, 2.0, 0.0]);
        assert_at(harness.position(ghost), [4.0, 22.0, 0.0]);
    });
}

#[test]
fn with_no_terrain_a_body_stays_unless_it_is_asked_to_fall_or_is_thrown() {
    let harness = &mut Harness::new(Route::Bytes, 10);
    harness.bridge.set_ground(|x, _| x);
    harness.prefab("orc", idle_prefab().exit(lying()));
    harness.prefab("crate", idle_prefab().exit(lying().fall()));
    let at = Transform::at(1.0, 5.0, 0.0);
    let deaths = [
        ("orc", None),
        ("crate", None),
        ("orc", Some(Vec3::NAN)),
        ("orc", Some(Vec3::ZERO)),
        ("orc", Some(vec3(0.0, 4.905, 2.0))),
    ];
    let [plain, falling, nan, zero, thrown] =
        deaths.map(|(it, throw)| kill(harness, it, at, throw));
    harness.run(5);
    assert_at(harness.position(thrown), [1.0, 6.0 + 1.226, 1.0]);
    harness.run(30);
    for body in [plain, nan, zero] {
        assert_eq!(harness.node(body).placement(), Vec3::new(1.0, 6.0, 0.0).into());
    }
    assert_at(harness.position(falling), [1.0, 1.0, 0.0]);
    // It lands after 1 s at the height that it stood at, and slides a little.
    assert_at(harness.position(thrown), [1.0, 6.0, 2.18]);
}

#[test]
fn a_throw_of_any_size_ends_on_the_ground_and_one_with_no_death_does_nothing() {
    let harness = &mut Harness::new(Route::World, 10);
    add_ramp(harness);
    harness.prefab("orc", idle_prefab().exit(Exit::new().hold(secs(900))));
    let survivor = harness.spawn("orc", 0.0);
    harness.world.throw(survivor, Vec3::X);
    let throws = [Vec3::MAX, Vec3::MIN, 1e-30 * Vec3::X, -50.0 * Vec3::Y];
    let bodies = throws.map(|throw| kill(harness, "orc", Transform::IDENTITY, Some(throw)));
    harness.world.despawn(survivor);
    harness.run(1500);
    assert_eq!(harness.log.deaths.last().unwrap().throw, None);
    for Vec3 { x, y, z } in bodies.map(|body| harness.position(body)) {
        assert_near(y, harness.bridge.scene().terrain().unwrap().height(x, z));
    }
}

#[test]
fn a_throw_is_no_part_of_the_worlds_state() {
    let [calm, violent] = [Vec3::ZERO, Vec3::ONE].map(|throw| {
        let mut world = World::new();
        let [orc, _] = [(); 2].map(|()| world.spawn(Transform::IDENTITY));
        (throw != Vec3::ZERO).then(|| world.throw(orc, throw));
        world.despawn(orc);
        world.state_hash().unwrap()
    });
    assert_eq!(calm, violent);
}

#[test]
fn dropped_things_leave_the_hand_lie_on_the_slope_and_end_with_the_body() {
    each_route(|harness| {
        add_ramp(harness);
        harness.prefab("soldier", armed(lying().sink(1.0, secs(1))));
        let body = kill(harness, "soldier", Transform::at(4.0, 0.0, 0.0), None);
        harness.ticks(3);
        harness.frame_at(0.2 + 0.239);
        assert!(dropped(&harness.bridge).is_empty());
        harness.frame_at(0.2 + 0.2401);
        let things = dropped(&harness.bridge);
        let sword = things.iter().find(|it| it.model() == Some(&Model::sword())).unwrap();
        let hand = harness.node(body).bone("hand.r").unwrap();
        assert_at(sword.placement().transform_point(Vec3::Y), hand.transform_point(Vec3::Y));

        harness.run(30);
        let things = dropped(&harness.bridge);
        assert_eq!(things.len(), 2);
        for thing in &things {
            assert_lies_flat(thing, |point| 0.5 * point.x);
            assert_eq!(thing.tint(), Color::hex(0xff0000));
        }
        let (thing, height) = (things[0].id(), things[0].placement().translation.y);
        harness.run(84);
        assert_near(harness.position(thing).y, height - 0.5);
        assert_eq!(harness.node(thing).opacity(), harness.node(body).opacity());
        harness.run(6);
        assert_eq!(harness.bridge.scene().counts().figures, 0);
    });
}

#[test]
fn a_body_drops_what_it_was_handed_in_play_and_its_own_parts() {
    each_route(|harness| {
        harness.prefab(
            "orc",
            idle_prefab().exit(lying().drop_attachments(["leg"]).drop_parts(["glove"])),
        );
        let orc = harness.spawn("orc", 0.0);
        harness.run(1);
        harness
            .bridge
            .companion_mut(orc)
            .unwrap()
            .attach(&Attachment::new(Model::torch(), "leg"))
            .unwrap();
        harness.world.despawn(orc);
        harness.run(20);
        let names: Vec<_> =
            dropped(&harness.bridge).iter().map(|it| it.model().unwrap().name()).collect();
        assert_eq!(names, ["torch", "glove of test model"]);
        harness.world.clear();
        harness.run(1);
        harness.assert_nothing_left();
    });
}

#[test]
fn a_wrong_thing_to_drop_is_an_error_at_registration() {
    for (prefab, cause) in [
        (idle_prefab().exit(lying().drop_attachments(["hnad"])), "\"hand\""),
        (idle_prefab().exit(lying().drop_parts(["glvoe"])), "\"glove\""),
        (Prefab::empty().exit(Exit::new().drop_parts(["glove"])), "no model"),
    ] {
        let message = Bridge::new().prefab("orc", prefab).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn bodies_are_laid_on_a_terrain_that_replaces_the_one_that_they_fell_on() {
    each_route(|harness| {
        add_ramp(harness);
        harness.prefab("soldier", armed(lying()));
        let body = kill(harness, "soldier", Transform::at(4.0, 0.0, 0.0), None);
        harness.run(30);
        let pit = Terrain::from_grid("pit", [2, 2], 50.0, [-3.0; 4]).unwrap();
        harness.bridge.scene_mut().set_terrain(pit).unwrap();
        harness.run(1);
        assert_at(harness.position(body), [4.0, -3.0, 0.0]);
        assert_at(harness.node(body).placement().rotation * Vec3::Y, Vec3::Y);
        dropped(&harness.bridge).iter().for_each(|thing| assert_lies_flat(thing, |_| -3.0));
    });
}

/// Returns where some points of every figure are in each whole second of a cavalry skirmish.
fn skirmish(frames_a_second: u32) -> Vec<Vec<Vec3>> {
    let harness = &mut Harness::new(Route::World, 30);
    let hills =
        Terrain::from_fn("hills", [80.0, 80.0], 1.0, |x, z| (0.4 * x).sin() + (0.3 * z).cos());
    harness.bridge.scene_mut().set_terrain(hills.unwrap().without_mesh()).unwrap();
    let exit = Exit::play("Death").sink(0.5, secs(0.7));
    harness.prefab("knight", armed(exit.clone()).rides("back"));
    harness.prefab("horse", armed(exit).footing(Footing::Tilt).seat("back", "chest", Vec3::Y));
    let pairs = [0.0, 3.0, 6.0, 9.0, 12.0, 15.0, 18.0].map(|x| {
        let (horse, knight) = (harness.spawn("horse", x), harness.spawn("knight", 0.0));
        harness.world.set_parent(knight, Some(horse)).unwrap();
        [horse, knight]
    });
    harness.ticks_with(130, |world, tick| {
        for (index, pair) in (0..).zip(pairs) {
            world.get_mut::<Transform>(pair[0]).into_iter().for_each(|it| it.translation.z += 0.1);
            if tick == 11 + 17 * index {
                world.throw(pair[index as usize % 2], vec3(2.0, 5.0, -1.0));
                world.despawn(pair[index as usize % 2]);
            }
        }
    });
    let mut seconds = Vec::new();
    for frame in 1..=4 * frames_a_second {
        harness.frame_at(f64::from(frame) / f64::from(frames_a_second));
        if frame % frames_a_second == 0 {
            let figures = harness.bridge.scene().all_nodes().filter(|node| node.model().is_some());
            let tip = |node: Node<'_>| {
                node.bone("hand.r").unwrap_or(node.placement()).transform_point(Vec3::ONE)
            };
            let mut points: Vec<_> = figures.map(tip).collect();
            points.sort_by(|a, b| a.x.total_cmp(&b.x));
            seconds.push(points);
        }
    }
    seconds
}

#[test]
fn riders_bodies_and_dropped_things_are_posed_the_same_at_7_and_144_frames_a_second() {
    for (slow, fast) in skirmish(7).into_iter().zip(skirmish(144)) {
        assert!(slow.len() == fast.len() && slow.len() > 6);
        slow.into_iter().zip(fast).for_each(|(slow, fast)| assert!(slow.distance(fast) < 1e-4));
    }
}

#[test]
fn a_body_at_a_cliff_comes_to_lie_on_the_level_ground_on_its_own_side() {
    for (height, x, throw) in [
        (10.0, -0.5, None),
        (10.0, 0.6, None),
        (1.0, -0.4, None),
        (4.0, -2.0, Some(vec3(6.0, 4.0, 0.0))),
    ] {
        for heading in [0.0, 1.6, 2.4, 4.7] {
            let harness = &mut Harness::new(Route::World, 10);
            let cliff = |x: f32, _| height * f32::from(x > 0.0);
            let cliff = Terrain::from_fn("cliff", [20.0, 20.0], 0.25, cliff).unwrap();
            harness.bridge.scene_mut().set_terrain(cliff.without_mesh()).unwrap();
            harness.prefab("victim", armed(lying()));
            let at = Transform::at(x, 0.0, 0.0).with_rotation(Quat::from_rotation_y(heading));
            let body = kill(harness, "victim", at, throw);
            harness.run(40);
            for bone in ["head", "hips", "foot.l", "foot.r"] {
                let at = harness.bone(body, bone) + harness.position(body);
                let above = at.y - height * f32::from(x > 0.0);
                assert!((-0.05..0.45).contains(&above), "{bone} is at {at} from {x}, {heading}");
            }
        }
    }
}

#[test]
fn a_body_that_stays_on_a_wall_drops_its_things_beside_it() {
    each_route(|harness| {
        let plain = Terrain::from_fn("plain", [20.0, 20.0], 2.0, |_, _| 2.0).unwrap();
        harness.bridge.scene_mut().set_terrain(plain).unwrap();
        harness.prefab("sentry", armed(lying().stay()));
        kill(harness, "sentry", Transform::at(0.0, 6.0, 0.0), None);
        harness.run(30);
        let heights = dropped(&harness.bridge).into_iter().map(|it| it.placement().translation.y);
        assert_eq!(heights.map(f32::round).collect::<Vec<_>>(), [8.0; 2]);
    });
}

#[test]
fn a_body_comes_down_a_cliff_no_faster_than_it_could_fall() {
    for (x, speed) in (0..20).map(|step| (1.0 + 0.1 * step as f32, -3.0)).chain([(-2.0, 10.0)]) {
        let harness = &mut Harness::new(Route::World, 60);
        let cliff = Terrain::from_fn("cliff", [30.0, 6.0], 0.05, |x, _| 10.0 * f32::from(x > 0.0));
        harness.bridge.scene_mut().set_terrain(cliff.unwrap().without_mesh()).unwrap();
        harness.prefab("victim", armed(lying()));
        let at = Transform::at(x, 6.0 * f32::from(x < 0.0), 0.0);
        let body = kill(harness, "victim", at, Some(vec3(speed, 2.0, 0.0)));
        let heights = [(); 240].map(|()| {
            harness.run(1);
            harness.position(body).y
        });
        // A free fall from 10 m ends at 0.23 m a frame.
        assert!(heights.windows(2).all(|pair| pair[0] - pair[1] < 0.27), "from {x}: {heights:.2?}");
        assert!(heights[239].abs().min((heights[239] - 10.0).abs()) < 0.1);
    }
}

#[test]
fn a_thrown_body_never_jumps_at_a_thin_wall_a_trench_or_a_low_ledge() {
    for (height, width) in [(3.0, 0.5), (-4.0, 0.8), (-1.0, 99.0)] {
        let ground = |x: f32, _| height * f32::from(x > 0.0 && x < width);
        let ground = Terrain::from_fn("ground", [30.0, 6.0], 0.05, ground).unwrap().without_mesh();
        let harness = &mut Harness::new(Route::World, 60);
        harness.bridge.scene_mut().set_terrain(ground).unwrap();
        harness.prefab("victim", Prefab::new(Model::soldier()).exit(lying()));
        for (step, speed) in (0..60).flat_map(|step| [(step, 4.0), (step, 10.0)]) {
            let at = Transform::at(-0.2 - 0.123 * step as f32, 0.0, 0.0);
            let body = kill(harness, "victim", at, Some(vec3(speed, 3.0, 0.0)));
            let places = [(); 150].map(|()| {
                harness.run(1);
                harness.position(body)
            });
            let jump = places.windows(2).map(|it| (it[1].y - it[0].y).abs()).fold(0.0, f32::max);
            assert!(jump < 0.3, "{height}: {jump} m from {at:?} at {speed}");
            assert!(height < 0.0 || places[149].x < 0.05);
        }
    }
}

#[test]
fn dropped_things_end_with_a_body_that_the_user_destroys() {
    each_route(|harness| {
        harness.prefab("victim", armed(Exit::play("Death").hold_until_replaced()).body_cap(4));
        let body = kill(harness, "victim", Transform::IDENTITY, None);
        harness.run(20);
        assert_eq!(dropped(&harness.bridge).len(), 2);
        harness.bridge.scene_mut().destroy(body);
        harness.run(1);
        assert!(dropped(&harness.bridge).is_empty());
        harness.assert_nothing_left();
    });
}

#[test]
fn a_fallen_body_that_the_user_has_moved_sinks_where_it_was_put() {
    let harness = &mut Harness::new(Route::World, 10);
    let plain = Terrain::from_fn("plain", [40.0, 40.0], 2.0, |_, _| 2.0).unwrap();
    harness.bridge.scene_mut().set_terrain(plain).unwrap();
    harness.prefab("victim", armed(Exit::play("Death").hold(secs(2)).sink(1.0, secs(4))));
    let body = kill(harness, "victim", Transform::IDENTITY, None);
    harness.run(20);
    harness.bridge.scene_mut().node_mut(body).unwrap().set_placement(vec3(0.0, 2.0, 10.0));
    harness.run(30);
    let at = harness.position(body);
    assert!(at.z == 10.0 && (1.2..1.8).contains(&at.y), "{at}");
}
