//! These tests check that the GPU interpolates and animates a crowd as the CPU would, and that the
//! CPU sends it nothing for each figure between ticks.

use throng::glam::{Quat, Vec3};
use throng::{
    Absent, Animator, Bridge, Camera, ClipBuilder, Color, Environment, Exit, Feed, Gpu, Keys,
    Material, Mesh, Model, ModelBuilder, Motion, Offscreen, OneShot, Play, Prefab, Projection,
    Removal, Renderer, Scene, Settings, Transform, secs,
};

use crate::random::random_below;

const RATE: u32 = 10;
const SIDE: u64 = 8;

fn card() -> (Mesh, Material) {
    (Mesh::cube(0.3), Material::new(Color::WHITE).unlit())
}

/// Returns a model whose only part is on the bone "hand". Each clip takes the hand round another
/// closed path, so its position shows which clips play, at what times and weights.
fn puppet() -> Model {
    let mut model = ModelBuilder::new("puppet");
    let root = model.bone("root", None, Vec3::ZERO);
    let hand = model.bone("hand", Some(root), Vec3::ZERO);
    let (mesh, material) = card();
    model.part("hand", hand, mesh, material);
    let clips = [("Idle", 1.3), ("Walk", 1.0), ("Run", 0.6), ("Chop", 0.7), ("Death", 0.9)];
    for (index, (name, seconds)) in clips.into_iter().enumerate() {
        let at = |turn: f32| Quat::from_rotation_z(1.3 * index as f32 + turn) * Vec3::X * 0.4;
        let path = |turns: [f32; 4]| {
            Keys::linear((0..4).map(|key| (seconds * key as f32 / 3.0, at(turns[key]))))
        };
        let clip = ClipBuilder::new(name).translation(hand, path([0.0, 2.0, 4.0, 0.0]));
        model.clip(clip.translation(root, path([1.0, 0.0, 3.0, 1.0])));
    }
    model.build().unwrap()
}

fn bridge() -> Bridge {
    let gaits = Motion::blend("speed", [(0.0, "Idle"), (1.0, "Walk"), (3.0, "Run")]).match_speed();
    let animator = Animator::states("state", [gaits, Motion::clip("Walk"), Motion::once("Run")])
        .layer("hand")
        .layer_states("arm", [None, Some(Motion::blend("speed", [(0.0, "Chop"), (2.0, "Idle")]))])
        .on_cue("chop", OneShot::new("Chop").layered())
        .on_cue("hit", OneShot::new("Death").fit(secs(0.4)));
    let mut bridge = Bridge::new();
    let exit = Exit::play("Death").hold(secs(0.5));
    bridge.prefab("puppet", Prefab::new(puppet()).animator(animator).exit(exit)).unwrap();
    bridge
}

fn set_stage(scene: &mut Scene) {
    *scene.environment_mut() = Environment::day().with_background(Color::CLEAR);
    *scene.camera_mut() = Camera::looking_at(Vec3::Z * 50.0, Vec3::ZERO)
        .with_projection(Projection::Orthographic { height: 2.0 * SIDE as f32, far: 100.0 });
}

/// Changes a few of the figures in every way that a simulation can.
fn disturb(feed: &mut Feed, random: &mut u64) {
    let mut below = |bound: u64| random_below(random, bound as usize) as u64;
    // Some ticks change most of the crowd, and others only a few of its rows.
    let share = [2, 30][below(2) as usize];
    for id in 0..SIDE * SIDE {
        if below(share) > 0 {
            continue;
        }
        let mut unit = || below(1000) as f32 / 1000.0;
        let cell = |index: u64| 2.0 * index as f32 - SIDE as f32 + 0.7;
        let mut transform = Transform::at(cell(id % SIDE) + unit(), cell(id / SIDE) + unit(), 0.0)
            .with_rotation(Quat::from_rotation_z(6.0 * unit()))
            .with_scale(0.7 + 0.5 * unit());
        transform.scale.z *= [1.0, 1.0, 1.0, 1.5][below(4) as usize];
        feed.set(id, "puppet", transform);
        match below(12) {
            0 => feed.teleport(id, transform),
            1 => feed.remove(id, Removal::Died),
            2 => feed.cue(id, "chop"),
            3 => feed.cue(id, "hit"),
            4 | 5 => feed.set_value(id, "state", below(3) as f32),
            6 => feed.set_value(id, "arm", below(2) as f32),
            _ => feed.set_value(id, "speed", below(40) as f32 / 10.0),
        }
    }
}

#[test]
fn a_random_crowd_is_drawn_where_the_cpu_says_that_its_bones_are() {
    let gpu = Gpu::new().unwrap();
    let target = Offscreen::new(&gpu, 320, 320).unwrap();
    let [mut crowd, mut reference] =
        [(); 2].map(|()| Renderer::new(&gpu, Settings::default().with_detail(0.0)).unwrap());
    let coverage = |renderer: &mut Renderer, scene: &Scene| -> Vec<bool> {
        renderer.render(scene, target.view()).unwrap();
        target.read().unwrap().rgba().chunks(4).map(|pixel| pixel[3] > 127).collect()
    };
    let (mut bridge, mut feed, mut random) = (bridge(), Feed::new(RATE, Absent::Unchanged), 5);
    set_stage(bridge.scene_mut());
    let mut cards = Scene::new();
    set_stage(&mut cards);
    let (mesh, material) = card();
    let mut model = ModelBuilder::new("card");
    let root = model.bone("root", None, Vec3::ZERO);
    model.part("card", root, mesh, material);
    let card = cards.register(model.build().unwrap()).unwrap();

    // The run passes two changes of epoch, and starts at a time that an f32 cannot hold well.
    let (mut nodes, mut most) = (Vec::new(), 0);
    for tick in 0..350 {
        disturb(&mut feed, &mut random);
        bridge.receive(feed.finish_at(100_000.0 + f64::from(tick) / f64::from(RATE)));
        for fraction in [0.0, 0.37, 1.0] {
            if random_below(&mut random, 3) > 0 {
                continue;
            }
            bridge.present(fraction);
            nodes.extend(bridge.births().iter().map(|birth| birth.node));
            nodes.retain(|&node| bridge.scene().node(node).is_some());
            let chosen = nodes.get(random_below(&mut random, 4 * nodes.len() + 1));
            if let Some(mut node) = chosen.and_then(|&node| bridge.scene_mut().node_mut(node)) {
                match random_below(&mut random, 3) {
                    0 => node.play(Play::new("Idle").speed(-1.0)).unwrap(),
                    speed => node.set_speed([0.0, 0.5, 2.0][speed]).unwrap(),
                }
            }
            if random_below(&mut random, 3) == 0 {
                continue;
            }
            let hands = nodes.iter().map(|&node| bridge.scene().node(node).unwrap().bone("hand"));
            let shown: Vec<_> = hands.map(|hand| cards.spawn_figure(card, hand.unwrap())).collect();
            let expected = coverage(&mut reference, &cards);
            let drawn = coverage(&mut crowd, bridge.scene());
            let wrong = drawn.iter().zip(&expected).filter(|(a, b)| a != b).count();
            // A card covers about 30 pixels, so one that is out by a pixel makes more than this.
            assert!(wrong <= 6, "{wrong} pixels are wrong at tick {tick}, fraction {fraction}");
            most = most.max(expected.iter().filter(|&&covered| covered).count());
            shown.into_iter().for_each(|node| assert!(cards.destroy(node)));
            cards.advance_to(0.0);
        }
    }
    assert!(most > 1500, "only {most} pixels were drawn");
}

#[test]
fn a_frame_between_ticks_uploads_the_same_few_bytes_for_any_crowd() {
    let gpu = Gpu::noop().unwrap();
    let target = Offscreen::new(&gpu, 16, 16).unwrap();
    let bytes = [100, 10_000].map(|count| {
        let mut renderer = Renderer::new(&gpu, Settings::default()).unwrap();
        let (mut bridge, mut feed) = (bridge(), Feed::new(RATE, Absent::Unchanged));
        for tick in 0..4 {
            for id in 0..count {
                feed.set(id, "puppet", Transform::at(id as f32, 0.0, tick as f32));
                feed.set_value(id, "speed", 0.5 * tick as f32);
                feed.set_value(id, "state", (id % 2) as f32);
            }
            bridge.receive(feed.finish());
        }
        [0.2, 0.6].map(|fraction| {
            bridge.present(fraction);
            renderer.render(bridge.scene(), target.view()).unwrap();
            renderer.stats().bytes_uploaded
        })
    });
    assert!(bytes[1][0] > 10_000 * 48, "{bytes:?}");
    assert_eq!([bytes[0][1], bytes[1][1]], [32; 2]);
}

#[test]
fn a_crowd_that_stands_still_has_no_transforms_uploaded_at_a_tick() {
    let gpu = Gpu::noop().unwrap();
    let target = Offscreen::new(&gpu, 16, 16).unwrap();
    let mut renderer = Renderer::new(&gpu, Settings::default()).unwrap();
    let (mut bridge, mut feed) = (bridge(), Feed::new(RATE, Absent::Unchanged));
    (0..5000).for_each(|id| feed.set(id, "puppet", Transform::at(id as f32, 0.0, 0.0)));
    for tick in 0..8 {
        feed.set(7, "puppet", Transform::at(0.0, tick as f32, 0.0));
        bridge.receive(feed.finish());
        bridge.present(0.5);
        renderer.render(bridge.scene(), target.view()).unwrap();
        let bytes = renderer.stats().bytes_uploaded;
        assert!(tick < 4 || (1..100).contains(&bytes), "{bytes} bytes at tick {tick}");
    }
}
