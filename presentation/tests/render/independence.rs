//! These tests check that a picture depends only on the scene: a figure is drawn the same whatever
//! else there is, whatever order the GPU's threads run in, and whatever frames came before.

use throng_presentation::glam::{Quat, Vec2, Vec3};
use throng_presentation::{
    Camera, ClipBuilder, Color, Keys, Look, LookId, Mesh, Model, ModelBuilder, NodeId, Offscreen,
    Placement, Play, RenderError, Scene, secs, wgpu,
};

use crate::harness::{GPU, Harness, SIDE};
use crate::test_models::{BLUE, GREEN, RED, quad, rotation_about_z, unlit, walker};

/// A linear congruential generator, so that a seed names a scene.
struct Random(u64);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(4096) as f32 / 4096.0
    }

    fn color(&mut self) -> Color {
        Color::hex(0x404040 | self.below(1 << 24) as u32)
    }
}

/// Returns a cube at the end of a chain of one to three bones.
fn random_prop(random: &mut Random) -> Model {
    let mut model = ModelBuilder::new("prop");
    let mut bone = None;
    for _ in 0..=random.below(3) {
        let rest = Placement::at(random.between(-0.2, 0.2), 0.25, 0.0);
        let turn = rotation_about_z(random.between(-20.0, 20.0));
        bone = Some(model.bone("link", bone, rest.with_rotation(turn)));
    }
    model.part("cube", bone.unwrap(), Mesh::cube(random.between(0.5, 0.9)), random.color());
    model.build().unwrap()
}

/// Returns a skinned ball with a morph. One clip bends it and the other morphs and mirrors it.
fn random_ball(random: &mut Random) -> Model {
    let mut model = ModelBuilder::new("ball");
    let base = model.bone("base", None, Placement::IDENTITY);
    let top = model.bone("top", Some(base), Placement::at(0.0, 0.7, 0.0));
    let ball = Mesh::sphere(0.5).placed(Vec3::Y * 0.7);
    let shares: Vec<f32> = ball.positions().iter().map(|at| at.y - 0.19).collect();
    let ball = ball
        .with_morph("lean", shares.iter().map(|share| Vec3::X * 0.5 * share))
        .with_influences(shares.iter().map(|&share| [(base, 1.02 - share), (top, share)]));
    model.skinned_part("ball", ball, random.color());
    let bend = [(0.0, Quat::IDENTITY), (1.0, rotation_about_z(random.between(20.0, 60.0)))];
    let flip = [(0.0, Vec3::ONE), (0.5, Vec3::new(-1.0, 1.0, 1.0)), (1.0, Vec3::ONE)];
    let lean = Keys::linear([(0.0, 0.0), (1.0, 1.0)]);
    model.clip(ClipBuilder::new("bend").rotation(top, Keys::linear(bend)));
    model.clip(ClipBuilder::new("flip").morph("lean", lean).scale(base, Keys::step(flip)));
    model.build().unwrap()
}

/// Figures stand in a grid of this many cells a side, as the camera sees them.
const CELLS: usize = 7;

/// Spawns a figure in one cell of the picture, between a few pixels and half the cell tall. Few
/// phases are used, so that figures have poses in common.
fn spawn_random_figure(scene: &mut Scene, looks: &[LookId], cell: usize, seed: u64) -> NodeId {
    let mut random = Random(seed * 1000 + cell as u64);
    let size = 2 * SIDE;
    let corner = Vec2::new((cell % CELLS) as f32, (cell / CELLS) as f32);
    let ray =
        scene.camera().ray((corner + Vec2::new(0.5, 0.7)) * size as f32 / CELLS as f32, [size; 2]);
    let at = ray.origin + ray.direction * 32.0 * random.between(0.0, 3.0).exp2();
    let scale = Vec3::new([1.0, 1.0, -1.0][random.below(3)], 1.0, 1.0);
    let rotation = Quat::from_rotation_y(random.between(0.0, 6.3));
    let look = looks[random.below(looks.len())];
    let id = scene.spawn_figure(look, Placement { scale, rotation, ..Placement::from(at) });
    let mut node = scene.node_mut(id).unwrap();
    node.set_tint(random.color());
    node.set_opacity([1.0, 1.0, 1.0, 0.6][random.below(4)]);
    let model = node.read().model().unwrap().clone();
    if model.clips().count() > 0 {
        for fade in [0, 1].into_iter().take(1 + random.below(2)) {
            let play = Play::index(random.below(2)).from_phase(random.below(3) as f32 / 3.0);
            node.play(play.fade(secs(fade))).unwrap();
        }
    }
    if model.name() == "ball" && random.below(3) == 0 {
        node.set_morph("lean", random.between(0.0, 1.0)).unwrap();
    }
    id
}

#[test]
fn each_figure_of_a_random_scene_is_drawn_as_it_is_alone() {
    let [mut crowd, mut alone] = [(); 2].map(|()| {
        let mut harness = Harness::orthographic(1.0);
        harness.target = Offscreen::new(&GPU, 2 * SIDE, 2 * SIDE).unwrap();
        harness
    });
    let empty = *crowd.scene.environment();
    for seed in 1..=4 {
        let mut random = Random(seed);
        let mut models: Vec<Model> = (0..18).map(|_| random_prop(&mut random)).collect();
        models.extend([random_ball(&mut random), random_ball(&mut random), walker()]);
        for harness in [&mut crowd, &mut alone] {
            harness.scene = Scene::new();
            *harness.scene.environment_mut() = empty;
            *harness.scene.camera_mut() = Camera::looking_at(Vec3::ZERO, Vec3::NEG_Z);
            harness.renderer.settings_mut().detail = [1.0, 0.3][seed as usize % 2];
        }
        // The second scene has its looks and its rows in the opposite order.
        let register = |scene: &mut Scene, model: &Model| scene.register(model.clone()).unwrap();
        let looks: Vec<LookId> =
            models.iter().map(|model| register(&mut crowd.scene, model)).collect();
        let mut reversed: Vec<LookId> =
            models.iter().rev().map(|model| register(&mut alone.scene, model)).collect();
        reversed.reverse();
        // Animated models are listed several times, so that half the figures have one.
        let [looks, reversed] =
            [looks, reversed].map(|looks| [&looks[..], &looks[18..].repeat(5)].concat());
        let mut figures = Vec::new();
        for cell in 0..CELLS * CELLS {
            spawn_random_figure(&mut crowd.scene, &looks, cell, seed);
            let figure =
                spawn_random_figure(&mut alone.scene, &reversed, CELLS * CELLS - 1 - cell, seed);
            alone.node(figure).set_visible(false);
            figures.push(figure);
        }

        let together = crowd.screenshot_at(0.3);
        let mut expected = vec![[0; 4]; together.pixels().len()];
        for &figure in &figures {
            alone.node(figure).set_visible(true);
            let screenshot = alone.screenshot_at(0.3);
            alone.node(figure).set_visible(false);
            assert_eq!(alone.renderer.stats().visible_figures, 1);
            for (sum, pixel) in
                expected.iter_mut().zip(screenshot.pixels()).filter(|(_, pixel)| pixel[3] > 0)
            {
                assert_eq!(sum[3], 0, "figures overlap with seed {seed}");
                *sum = *pixel;
            }
        }
        let wrong = expected.iter().zip(together.pixels()).filter(|(a, b)| a != b).count();
        assert_eq!(wrong, 0, "pixels differ with seed {seed}");
        assert!(together.area() > 1500, "seed {seed} covers {} pixels", together.area());
        together
            .picture
            .save(format!("{}/random-{seed}.png", env!("CARGO_TARGET_TMPDIR")))
            .unwrap();
    }
}

#[test]
fn of_coinciding_figures_with_one_look_the_last_row_shows() {
    let mut harness = Harness::orthographic(16.0);
    harness.renderer.settings_mut().shadows = true;
    let card = || Model::shape(quad(1.0), unlit(Color::WHITE));
    let looks: Vec<LookId> = (0..40).map(|_| harness.scene.register(card()).unwrap()).collect();
    let place = |cell: usize| Vec3::new((cell % 32) as f32 - 15.5, (cell / 32) as f32 - 15.5, 0.0);
    let (mut random, mut last_tints) = (Random(1), [None; 1024]);
    let mut cell = 0;
    for _ in 0..9000 {
        // Runs in one cell put coinciding figures in neighbouring rows as well as in distant ones.
        cell = [cell, random.below(1024)][random.below(2)];
        let scale = Vec3::new(if cell % 3 == 0 { -1.0 } else { 1.0 }, 1.0, 1.0);
        let node =
            harness.scene.spawn_figure(looks[cell % 40], Placement { scale, ..place(cell).into() });
        let tint = [RED, GREEN, BLUE][random.below(3)];
        harness.node(node).set_tint(tint);
        last_tints[cell] = Some(tint);
    }
    for _ in 0..3 {
        let screenshot = harness.screenshot();
        for (cell, tint) in last_tints.iter().enumerate() {
            assert_eq!(
                screenshot.at(place(cell)),
                tint.map_or([0; 4], Color::to_bytes),
                "cell {cell}"
            );
        }
    }
}

/// Returns a card with so many morphs that a frame has room for about a thousand of its poses.
fn card_with_large_poses() -> Model {
    let card = (0..2000)
        .fold(quad(0.5), |card, morph| card.with_morph(&morph.to_string(), [Vec3::ZERO; 4]));
    let mut model = ModelBuilder::new("card");
    let bone = model.bone("root", None, Placement::IDENTITY);
    model.part("card", bone, card, unlit(Color::WHITE));
    let slide = Keys::linear([(0.0, Vec3::ZERO), (1.0, Vec3::X * 0.2)]);
    model.clip(ClipBuilder::new("slide").translation(bone, slide));
    model.build().unwrap()
}

#[test]
fn with_too_many_poses_the_largest_figure_stays_exact_and_every_frame_is_the_same() {
    const COUNT: usize = 1200;
    let place =
        |index: usize| Vec3::new((index % 40) as f32 - 19.5, (index / 40) as f32 - 19.5, 0.0);
    let mut harness = Harness::orthographic(20.0);
    harness.renderer.settings_mut().detail = 0.0;
    let look = harness.scene.register(card_with_large_poses()).unwrap();
    let mut spawn = |placement, phase| {
        let node = harness.scene.spawn_figure(look, placement);
        harness.node(node).play(Play::new("slide").from_phase(phase).fade(secs(0))).unwrap();
        node
    };
    let small: Vec<NodeId> =
        (0..COUNT).map(|index| spawn(place(index).into(), index as f32 / COUNT as f32)).collect();
    // Rounding its time up to an eighth of a second would move this one by two pixels.
    spawn(Placement::at(0.0, 15.0, 0.0).with_scale(16.0), 0.01);

    // With a morph of its own, no figure can share a pose that is only rounded.
    for has_own_morph in [false, true] {
        for (index, &node) in small.iter().enumerate().filter(|_| has_own_morph) {
            harness.node(node).set_morph(&index.to_string(), 1.0).unwrap();
        }
        let first = harness.screenshot();
        assert!(harness.renderer.stats().poses < 1000);
        assert!((0..COUNT).map(place).all(|at| first.covers(at.x + 0.1, at.y)));
        assert!(first.covers(-3.85, 15.0) && !first.covers(4.2, 15.0));
        assert!(harness.screenshot().picture == first.picture);
    }
}

#[test]
fn a_custom_lod_with_nothing_shown_draws_nothing() {
    let mut model = ModelBuilder::new("pair");
    let bone = model.bone("root", None, Placement::IDENTITY);
    model.part("shape", bone, quad(0.2), unlit(RED)).part("other", bone, quad(0.2), unlit(RED));
    let far = Model::shape(quad(0.2), unlit(RED));
    let mut harness = Harness::orthographic(1.0);
    let look = Look::new(model.build().unwrap()).detail_level(far, 200.0).hide(["shape"]);
    harness.show(look, Vec3::X * -0.5);
    harness.show(Model::shape(quad(0.2), unlit(BLUE)), Vec3::X * 0.5);
    let screenshot = harness.screenshot();
    assert!(screenshot.covers(0.5, 0.0) && !screenshot.covers(-0.5, 0.0));
}

#[test]
fn a_refused_frame_leaves_no_trace_in_the_next() {
    let mut harness = Harness::orthographic(1.0);
    let node = harness.show(Model::shape(quad(0.5), unlit(Color::WHITE)), Placement::IDENTITY);
    harness.screenshot();
    harness.node(node).set_tint(RED);
    let usage = Some(wgpu::TextureUsages::TEXTURE_BINDING);
    let only_readable = wgpu::TextureViewDescriptor { usage, ..Default::default() };
    let view = harness.target.view().texture().create_view(&only_readable);
    assert!(matches!(harness.renderer.render(&harness.scene, &view), Err(RenderError::Refused(_))));
    assert_eq!(harness.screenshot().at(Vec3::ZERO), RED.to_bytes());
}
