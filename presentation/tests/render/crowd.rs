//! These tests check the draw calls, uploads and shared poses of a crowd as it grows and changes.

use throng_presentation::glam::Vec3;
use throng_presentation::{
    Attachment, Camera, Color, Light, Look, LookId, Model, NodeId, Placement, Play, Renderer,
    Scene, Settings, secs,
};

use crate::harness::{GPU, Harness, noop_renderer};
use crate::test_models::{BLUE, RED, chain, limb, quad, unlit, walker};

fn spawn(scene: &mut Scene, look: LookId, indices: std::ops::Range<usize>) -> Vec<NodeId> {
    let place = |index: usize| {
        Placement::at((index % 20) as f32 * 1.5 - 15.0, 0.0, (index / 20) as f32 * -1.5)
    };
    indices.map(|index| scene.spawn_figure(look, place(index))).collect()
}

#[test]
fn draw_calls_do_not_grow_with_the_crowd() {
    let (mut renderer, target) = noop_renderer(Settings::default().with_shadows(true));
    let mut scene = Scene::new();
    let look = scene.register(Look::new(walker())).unwrap();
    let calls = [0..1, 1..1000, 1000..300_000].map(|more| {
        spawn(&mut scene, look, more);
        renderer.render(&scene, target.view()).unwrap();
        renderer.stats().draw_calls
    });
    assert!(calls[0] > 0 && calls == [calls[0]; 3], "{calls:?}");
}

#[test]
fn the_draws_for_mirrored_figures_end_with_the_last_of_them() {
    let (mut renderer, target) = noop_renderer(Settings::default());
    let mut draw_calls = |scene: &Scene| {
        renderer.render(scene, target.view()).unwrap();
        renderer.stats().draw_calls
    };
    let mut scene = Scene::new();
    let look = scene.register(Look::new(walker())).unwrap();
    spawn(&mut scene, look, 0..10);
    let plain = draw_calls(&scene);

    let mut placement = Placement::IDENTITY;
    placement.scale.x = -1.0;
    let mirrored = scene.spawn_figure(look, placement);
    assert!(draw_calls(&scene) > plain);
    scene.destroy(mirrored);
    scene.advance_to(0.1);
    assert_eq!(draw_calls(&scene), plain);
}

#[test]
fn things_at_rest_are_not_uploaded_again() {
    let (mut renderer, target) = noop_renderer(Settings::default().with_shadows(true));
    let mut scene = Scene::new();
    let look = scene.register(Look::new(limb())).unwrap();
    let nodes = spawn(&mut scene, look, 0..10_000);
    scene.add(nodes[0], Light::point(RED, 1.0, 50.0));
    scene.node_mut(nodes[5]).unwrap().play(Play::new("fall").once()).unwrap();
    let mut bytes = |scene: &mut Scene, time| {
        scene.advance_to(time);
        renderer.render(scene, target.view()).unwrap();
        renderer.stats().bytes_uploaded
    };
    assert!(bytes(&mut scene, 2.0) > 10_000 * 64);
    assert_eq!(bytes(&mut scene, 3.0), 0);
    scene.node_mut(nodes[7]).unwrap().set_tint(RED);
    scene.node_mut(nodes[9000]).unwrap().set_tint(RED);
    // The two styles go as a list of patches, which starts with their number.
    assert_eq!(bytes(&mut scene, 4.0), 4 + 2 * 28);
}

#[test]
fn slots_and_outfits_return_to_their_start() {
    let (mut renderer, target) = noop_renderer(Settings::default());
    let mut scene = Scene::new();
    let look = scene.register(Look::new(limb())).unwrap();
    let nodes = spawn(&mut scene, look, 0..1000);
    renderer.render(&scene, target.view()).unwrap();
    assert_eq!((renderer.stats().slots, renderer.stats().outfits), (1024, 1));
    nodes.into_iter().for_each(|node| assert!(scene.destroy(node)));
    scene.advance_to(1.0);
    scene.unregister(look);
    renderer.render(&scene, target.view()).unwrap();
    assert_eq!((renderer.stats().slots, renderer.stats().outfits), (0, 0));
}

#[test]
fn a_rebuilt_renderer_gives_the_same_picture_after_growth_and_churn() {
    let mut harness = Harness::orthographic(1.0);
    *harness.scene.camera_mut() = Camera::looking_at(Vec3::new(0.0, 12.0, 14.0), Vec3::NEG_Z * 8.0);
    let look = harness.scene.register(Look::new(walker())).unwrap();
    let mut nodes = spawn(&mut harness.scene, look, 0..200);
    harness.screenshot();
    for round in 1..=6 {
        for node in nodes.drain(nodes.len().saturating_sub(round * 130)..) {
            harness.scene.destroy(node);
        }
        harness.screenshot_at(round as f64);
        nodes.extend(spawn(
            &mut harness.scene,
            look,
            nodes.len()..nodes.len() + [70, 2600][round % 2],
        ));
        for &node in nodes.iter().skip(round).step_by(7) {
            harness.node(node).play(["walk", "fall"][round % 2]).unwrap();
            harness.node(node).set_tint([RED, BLUE][round % 2]);
        }
        let after_churn = harness.screenshot_at(round as f64 + 0.1);
        if round >= 5 {
            let mut fresh = Renderer::new(&GPU, Settings::default()).unwrap();
            fresh.render(&harness.scene, harness.target.view()).unwrap();
            assert!(
                after_churn.area() > 2000 && harness.target.read().unwrap() == after_churn.picture
            );
        }
    }
}

#[test]
fn one_renderer_can_draw_two_scenes_in_turn() {
    let [mut red, mut blue] = [RED, BLUE].map(|color| {
        let mut harness = Harness::orthographic(1.0);
        harness.show(Look::new(Model::shape(quad(1.0), unlit(color))), Placement::IDENTITY);
        harness
    });
    for color in [RED, BLUE, RED] {
        assert_eq!(red.screenshot().at(Vec3::ZERO), color.to_bytes());
        std::mem::swap(&mut red.scene, &mut blue.scene);
    }
}

#[test]
fn figures_past_the_first_page_of_rows_are_posed_and_drawn() {
    let mut harness = Harness::orthographic(2.0);
    let first = harness.show(Look::new(limb()), Placement::at(0.0, -1.5, 0.0));
    for _ in 0..270_000 {
        harness.scene.spawn(Placement::IDENTITY);
    }
    let last = harness.show(Look::new(limb()), Placement::IDENTITY);
    for (node, from, to) in [(first, "right", "left"), (last, "left", "right")] {
        harness.node(node).play(Play::new(from).fade(secs(0))).unwrap();
        harness.node(node).play(Play::new(to).fade(secs(1))).unwrap();
    }
    let screenshot = harness.screenshot_at(0.95);
    assert!(screenshot.covers(0.43, 0.25) && screenshot.covers(-0.43, -1.25));
    assert_eq!(harness.renderer.stats().visible_figures, 2);
}

#[test]
fn more_poses_than_the_palettes_hold_are_shared_and_nobody_vanishes() {
    const COUNT: usize = 40 * 40;
    // A square on the first link shows each figure, and slivers keep the other joints in use.
    let flag = Model::shape(quad(0.5), unlit(Color::WHITE));
    let look = Look::new(chain(1024, 1e-4)).attach(Attachment::new(flag, "link"));
    let mut harness = Harness::orthographic(20.0);
    harness.renderer.settings_mut().detail = 0.0;
    let look = harness.scene.register(look).unwrap();
    let place = |index: usize| [(index % 40) as f32 - 19.5, (index / 40) as f32 - 19.5];
    for index in 0..COUNT {
        let [x, y] = place(index);
        let node = harness.scene.spawn_figure(look, Placement::at(x, y, 0.0));
        let play = Play::new("curl").from_phase(index as f32 / COUNT as f32).fade(secs(0));
        harness.node(node).play(play).unwrap();
    }
    let screenshot = harness.screenshot();
    assert!((1500..COUNT as u32).contains(&harness.renderer.stats().poses));
    assert!((0..COUNT).map(place).all(|[x, y]| screenshot.covers(x, y)));
}

#[test]
fn a_far_crowd_shares_its_poses() {
    let mut harness = Harness::orthographic(200.0);
    let look = harness.scene.register(Look::new(walker())).unwrap();
    for (index, node) in spawn(&mut harness.scene, look, 0..600).into_iter().enumerate() {
        harness.node(node).play(Play::new("walk").from_phase(index as f32 / 600.0)).unwrap();
    }
    harness.screenshot_at(1.0);
    let stats = harness.renderer.stats();
    assert_eq!(stats.visible_figures, 600);
    assert!((8..40).contains(&stats.poses), "{} poses", stats.poses);
}

#[test]
fn a_figure_far_from_the_origin_looks_as_it_does_there() {
    let screenshots = [0.0, 65_536.0].map(|x| {
        let mut harness = Harness::orthographic(1.0);
        *harness.scene.camera_mut() =
            Camera::looking_at(Vec3::new(x, 1.0, 3.0), Vec3::new(x, 1.0, 0.0));
        harness.show(Look::new(walker()), Placement::at(x, 0.0, 0.0));
        harness.screenshot()
    });
    assert!(screenshots[0].area() > 3000 && screenshots[0].picture == screenshots[1].picture);
}
