//! These tests drive aims, planted feet, strafes and interpolated values through the bridge. They
//! check that the GPU draws the bones that the CPU gives, at any frame rate.

use throng::glam::{Quat, Vec3, vec3};
use throng::{
    Absent, Aim, Animator, Attachment, Bridge, Camera, Color, Component, Environment, Exit, Feed,
    Feet, Gpu, Material, Mesh, Model, ModelBuilder, Motion, Offscreen, OneShot, Placement, Prefab,
    Projection, Removal, Renderer, Scene, Settings, Terrain, Transform, Visual, World, secs,
};

use crate::harness::{assert_at, assert_near, each_route};
use crate::random::random_below;
use crate::test_model::test_model;

const RATE: u32 = 10;
const CROWD: u64 = 6;
const BONES: [&str; 6] = ["head", "hand.l", "hand.r", "shin.l", "toe.l", "foot.r"];

/// Returns a bar along +Y, so that a bone's rotation shows as well as its position.
fn marker() -> Model {
    let mut model = ModelBuilder::new("marker");
    let root = model.bone("root", None, Vec3::ZERO);
    let bar = Mesh::cuboid(vec3(0.08, 0.3, 0.08)).placed(vec3(0.0, 0.15, 0.0));
    model.part("bar", root, bar, Material::new(Color::WHITE).unlit());
    model.build().unwrap()
}

/// Returns a bridge whose archers use every constraint, and show only a marker on a few bones.
fn bridge() -> Bridge {
    let points = [
        ([0.0, 0.0], "Idle"),
        ([0.0, 2.0], "Run"),
        ([2.0, 1.0], "RunLeft"),
        ([-1.0, -1.0], "Jump"),
    ];
    let gaits = ["Idle", "Walk", "Run", "WalkLeft", "WalkRight", "WalkBack"];
    let animator = Animator::states(
        "mode",
        [
            Motion::directional_gaits("velocity", gaits),
            Motion::blend_2d("velocity.x", "velocity.z", points),
        ],
    )
    .layer_weight("spine", 0.5)
    .layer("chest")
    .layer_in_model_space()
    .layer_states("armed", [None, Some(Motion::clip("Aim"))])
    .aim(Aim::point("target", ["spine", "chest"]).pointer("hand.l", Vec3::Z).weight("armed"))
    .aim(Aim::direction("gaze", ["head"]))
    .plant_feet(Feet::humanoid())
    .marker("Walk", secs(0), "step")
    .marker("WalkLeft", secs(0.1), "step")
    .on_cue("hit", OneShot::new("Hit").additive(0.8))
    .on_cue("loose", OneShot::new("Loose").additive(1.0).layered());
    let bare = Prefab::new(Model::archer()).show_only([""; 0]).animator(animator);
    let marker = marker();
    let marked =
        BONES.iter().fold(bare, |it, &bone| it.attach(Attachment::new(marker.clone(), bone)));
    let mut bridge = Bridge::new();
    bridge.prefab("archer", marked.exit(Exit::play("Death"))).unwrap();
    let hills = |x: f32, z: f32| 0.4 * (0.9 * x).sin() + 0.3 * (1.1 * z).cos();
    bridge
        .scene_mut()
        .set_terrain(Terrain::from_fn("hills", [30.0, 30.0], 0.5, hills).unwrap().without_mesh())
        .unwrap();
    bridge.interpolate_value("gaze");
    bridge
}

fn disturb(feed: &mut Feed, random: &mut u64) {
    for id in 0..CROWD {
        let mut signed = || random_below(random, 2001) as f32 / 1000.0 - 1.0;
        let [place, velocity, target, gaze] = [(); 4].map(|()| vec3(signed(), signed(), signed()));
        let at = Transform::at(2.0 * id as f32 - 5.0 + 0.3 * place.x, 0.0, place.z)
            .with_rotation(Quat::from_rotation_y(3.0 * place.y))
            .with_scale([1.0, 0.8][id as usize % 2]);
        let change = random_below(random, 40);
        if change < 20 {
            feed.set(id, "archer", at);
        }
        match change {
            0 => feed.remove(id, Removal::Died),
            1..=2 => feed.cue(id, "hit"),
            3..=4 => feed.cue(id, "loose"),
            5..=8 => feed.set_value(id, "armed", f32::from(change > 5)),
            9..=16 => feed.set_vector(id, "velocity", 3.0 * velocity),
            17..=24 => feed.set_vector(id, "target", at.translation + 6.0 * target),
            33..=34 => feed.set_value(id, "mode", f32::from(change == 33)),
            25..=32 => feed.set_vector(id, "gaze", gaze),
            _ => {}
        }
    }
}

fn set_stage(scene: &mut Scene) {
    *scene.environment_mut() = Environment::day().with_background(Color::CLEAR);
    *scene.camera_mut() = Camera::looking_at(vec3(6.0, 8.0, 30.0), Vec3::Y)
        .with_projection(Projection::Orthographic { height: 4.5, far: 100.0 });
}

#[test]
fn the_gpu_draws_constrained_bones_where_the_cpu_says_that_they_are() {
    let gpu = Gpu::new().unwrap();
    let target = Offscreen::new(&gpu, 960, 320).unwrap();
    let [mut crowd, mut reference] =
        [(); 2].map(|()| Renderer::new(&gpu, Settings::default().with_detail(0.0)).unwrap());
    let coverage = |renderer: &mut Renderer, scene: &Scene| -> Vec<bool> {
        renderer.render(scene, target.view()).unwrap();
        target.read().unwrap().rgba().chunks(4).map(|pixel| pixel[3] > 127).collect()
    };
    let (mut bridge, mut feed, mut random) = (bridge(), Feed::new(RATE, Absent::Unchanged), 3);
    let mut markers = Scene::new();
    [bridge.scene_mut(), &mut markers].into_iter().for_each(set_stage);
    let marker = markers.register(marker()).unwrap();

    let (mut nodes, mut most) = (Vec::new(), 0);
    for tick in 0..200 {
        disturb(&mut feed, &mut random);
        bridge.receive(feed.finish_at(5000.0 + f64::from(tick) / f64::from(RATE)));
        bridge.present(0.37);
        nodes.extend(bridge.births().iter().map(|birth| birth.node));
        let figures = nodes.iter().filter_map(|&node| bridge.scene().node(node));
        let bones = figures.flat_map(|figure| BONES.map(|bone| figure.bone(bone).unwrap()));
        let shown: Vec<_> = bones.map(|bone| markers.spawn_figure(marker, bone)).collect();
        let (expected, drawn) =
            (coverage(&mut reference, &markers), coverage(&mut crowd, bridge.scene()));
        let wrong = drawn.iter().zip(&expected).filter(|(a, b)| a != b).count();
        // A pixel is 1.4 cm wide, and a marker that is out by one makes about 40 wrong.
        assert!(wrong <= 20, "{wrong} pixels are wrong at tick {tick}");
        most = most.max(expected.iter().filter(|&&covered| covered).count());
        shown.into_iter().for_each(|node| assert!(markers.destroy(node)));
        markers.advance_to(0.0);
    }
    assert!(most > 3000, "only {most} pixels were drawn");
}

#[test]
fn poses_and_events_are_the_same_at_7_and_144_frames_a_second() {
    let [slow, fast] = [7, 144].map(|rate: u32| {
        let (mut bridge, mut feed, mut random) = (bridge(), Feed::new(RATE, Absent::Unchanged), 9);
        let (mut ticks, mut bones, mut events) = (0, Vec::<Placement>::new(), Vec::new());
        for frame in 0..=20 * rate {
            let time = 0.03 + f64::from(frame) / f64::from(rate);
            while f64::from(ticks) / f64::from(RATE) <= time {
                disturb(&mut feed, &mut random);
                bridge.receive(feed.finish_at(f64::from(ticks) / f64::from(RATE)));
                ticks += 1;
            }
            bridge.present_at(time);
            let (scene, stamp) = (bridge.scene(), |time: f64| (time * 1000.0 + 0.3) as u64);
            events.extend(
                scene.marker_events().iter().map(|it| (stamp(it.time), it.name().to_owned())),
            );
            events
                .extend(scene.clip_ends().iter().map(|it| (stamp(it.time), it.clip().to_owned())));
            if frame % rate == 0 && frame > 0 {
                let figures = (0..CROWD).filter_map(|id| scene.node(bridge.companion(id)?));
                bones.extend(
                    figures.flat_map(|figure| BONES.map(|bone| figure.bone(bone).unwrap())),
                );
            }
        }
        events.sort();
        (bones, events)
    });
    assert!(slow.0.len() > 500 && slow.1.len() > 100 && slow.0.len() == fast.0.len());
    assert_eq!(slow.1, fast.1);
    for (slow, fast) in slow.0.iter().zip(&fast.0) {
        assert!(slow.transform_point(Vec3::ONE).distance(fast.transform_point(Vec3::ONE)) < 1e-3);
    }
}

#[test]
fn far_figures_share_their_poses_whatever_they_aim_at() {
    let (gpu, mut bridge, mut feed) =
        (Gpu::new().unwrap(), bridge(), Feed::new(RATE, Absent::Unchanged));
    for id in 0..400 {
        feed.set(
            id,
            "archer",
            Transform::at((id % 20) as f32 - 10.0, 0.0, (id / 20) as f32 - 10.0),
        );
        feed.set_vector(id, "gaze", [id as f32, 0.0, 200.0]);
    }
    bridge.receive(feed.finish());
    bridge.present(1.0);
    let target = Offscreen::new(&gpu, 128, 128).unwrap();
    let [near, far] = [30.0, 400.0].map(|height| {
        *bridge.scene_mut().camera_mut() = Camera::looking_at(vec3(0.0, 50.0, 1.0), Vec3::ZERO)
            .with_projection(Projection::Orthographic { height, far: 100.0 });
        let mut renderer = Renderer::new(&gpu, Settings::default()).unwrap();
        for _ in 0..4 {
            renderer.render(bridge.scene(), target.view()).unwrap();
            target.read().unwrap();
        }
        renderer.stats().poses
    });
    assert!(near == 400 && (1..60).contains(&far), "{near} poses near and {far} far");
}

#[test]
fn a_bound_vector_is_in_place_at_birth_and_a_velocity_is_taken_in_the_entitys_axes() {
    struct Velocity(Vec3);
    impl Component for Velocity {}

    let points = [([0.0, 0.0], "Idle"), ([0.0, 1.0], "Walk"), ([1.0, 0.0], "Run")];
    let aim = Aim::direction("velocity", ["spine"]).limits(4.0, 1.0);
    let (mut world, mut bridge) = (World::with_rate(RATE), Bridge::new());
    let animator = Animator::new(Motion::directional("velocity", points)).aim(aim);
    bridge.prefab("orc", Prefab::new(test_model()).animator(animator)).unwrap();
    bridge.bind_vector("velocity", |velocity: &Velocity| velocity.0);
    let orc = world.spawn((Transform::IDENTITY, Visual::new("orc"), Velocity(Vec3::NEG_X)));
    for (ticks, heading, clip) in [(1, 0.0, "Run"), (4, -std::f32::consts::FRAC_PI_2, "Walk")] {
        world.get_mut::<Transform>(orc).unwrap().rotation = Quat::from_rotation_y(heading);
        for _ in 0..ticks {
            world.advance();
            bridge.after_tick(&mut world);
        }
        bridge.present(1.0);
        let figure = bridge.scene().node(bridge.companion(orc).unwrap()).unwrap();
        assert_eq!(figure.playing().find(|it| it.weight > 0.99).unwrap().clip, clip);
        assert_at(figure.bone("spine").unwrap().rotation * Vec3::Z, Vec3::NEG_X);
        assert_eq!(bridge.warnings(), [""; 0]);
    }
}

#[test]
fn an_interpolated_value_reaches_blends_and_callbacks_between_ticks() {
    each_route(|harness| {
        let animator = Animator::blend("speed", [(0.0, "Walk"), (1.0, "Run")]);
        harness.prefab("runner", Prefab::new(test_model()).animator(animator).opacity_by("speed"));
        harness.bridge.interpolate_value("speed");
        let runner = harness.spawn("runner", 0.0);
        let speeds = [0.2, 0.6, 1.0, 1.0, 1.0];
        harness.ticks_with(5, |world, tick| {
            _ = world.insert(runner, crate::harness::Speed(speeds[tick as usize]))
        });
        for (time, speed) in [(0.1, 0.2), (0.125, 0.3), (0.25, 0.8), (0.31, 1.0), (0.45, 1.0)] {
            harness.frame_at(time);
            let figure = harness.node(harness.companion(runner));
            assert_near(figure.playing().find(|it| it.clip == "Run").unwrap().weight, speed);
            assert!((figure.opacity() - speed).abs() < 0.005);
        }
    });
}

#[test]
fn a_binding_can_read_another_entity_and_leaves_its_value_when_that_has_gone() {
    struct Enemy(throng::Entity);
    impl Component for Enemy {}

    let (mut world, mut bridge) = (World::with_rate(RATE), Bridge::new());
    let animator = Animator::at_rest().aim(Aim::direction("enemy", ["spine"]).limits(4.0, 1.0));
    let orc = Prefab::new(test_model()).animator(animator).opacity_by("nearness");
    bridge.prefab("orc", orc).unwrap();
    let offset = |world: &World, own, enemy: &Enemy| {
        let place = |entity| world.get::<Transform>(entity).map(|it| it.translation);
        Some(place(enemy.0)? - place(own)?)
    };
    bridge.bind_vector_with("enemy", offset);
    bridge.bind_with("nearness", move |world, own, enemy: &Enemy| {
        Some(offset(world, own, enemy)?.length_recip())
    });
    let enemy = world.spawn((Transform::at(3.0, 0.0, 1.0),));
    let orc = world.spawn((Transform::at(1.0, 0.0, 1.0), Visual::new("orc"), Enemy(enemy)));
    for _ in 0..4 {
        world.advance();
        bridge.after_tick(&mut world);
        bridge.present(1.0);
        let figure = bridge.scene().node(bridge.companion(orc).unwrap()).unwrap();
        assert_at(figure.bone("spine").unwrap().rotation * Vec3::Z, Vec3::X);
        assert!((figure.opacity() - 0.5).abs() < 0.005);
        world.despawn(enemy);
    }
}

#[test]
fn a_body_stops_aiming_and_a_loaded_one_lies_as_it_did_from_its_first_frame() {
    let animator = Animator::clip("Idle")
        .in_step()
        .layer("spine")
        .layer_states("stance", [Some(Motion::clip("Aim"))])
        .aim(Aim::direction("gaze", ["head"]));
    let archer = Prefab::new(Model::archer()).animator(animator);
    let (mut bridge, mut feed) = (Bridge::new(), Feed::new(RATE, Absent::Unchanged));
    bridge.prefab("falls", archer.clone().exit(Exit::play("Death").hold(secs(9)))).unwrap();
    bridge.prefab("stands", archer.exit(Exit::new().hold(secs(9)))).unwrap();
    for tick in 0..30 {
        for (id, visual) in [(0, "falls"), (1, "stands")] {
            if tick == 0 {
                feed.set(id, visual, Transform::IDENTITY);
                feed.set_vector(id, "gaze", Vec3::NEG_X);
            } else if tick == 3 {
                feed.remove(id, Removal::Died);
            }
        }
        bridge.receive(feed.finish());
        bridge.present(1.0);
    }
    let head = |bridge: &Bridge, id| {
        let mut nodes = bridge.scene().all_nodes();
        nodes.find(|node| node.owner() == Some(id)).unwrap().bone("head").unwrap()
    };
    assert!((head(&bridge, 1).rotation * Vec3::Z).z > 0.8);
    let lying = head(&bridge, 0).translation;
    bridge.load_bodies(&bridge.save_bodies()).unwrap();
    bridge.present(1.0);
    assert_at(head(&bridge, 0).translation, lying);
}
