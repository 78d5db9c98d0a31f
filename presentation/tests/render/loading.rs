//! These tests check when models are prepared and unloaded, and when pipelines are compiled.

use throng_presentation::glam::Vec3;
use throng_presentation::{
    Attachment, Color, Gpu, Light, Look, Mesh, Model, Offscreen, RenderError, Renderer, Scene,
    Settings, wgpu,
};

use crate::harness::{Harness, noop_renderer};
use crate::test_models::{RED, limb, quad, unlit, walker};

/// Draws frames until no LOD is being made.
fn finish_loading(renderer: &mut Renderer, scene: &Scene, target: &Offscreen) {
    renderer.render(scene, target.view()).unwrap();
    while renderer.stats().loading > 0 {
        std::thread::sleep(std::time::Duration::from_millis(5));
        renderer.render(scene, target.view()).unwrap();
    }
}

fn ball() -> Attachment {
    Attachment::new(Model::shape(Mesh::sphere(0.1), unlit(RED)), "chest").offset(Vec3::X.into())
}

#[test]
fn loading_in_the_background_ends_in_the_picture_that_waiting_gives() {
    let [mut waiting, mut streaming] = [false, true].map(|is_on| {
        let mut harness = Harness::orthographic(4.0);
        harness.renderer.set_background_loading(is_on);
        harness.show(Look::new(walker()).attach(ball()), Vec3::ZERO);
        harness.show(Model::shape(quad(1.0), unlit(RED)), Vec3::NEG_Y * 2.0);
        harness
    });
    // A model that needs no LODs does not wait for those that do.
    assert!(streaming.screenshot().covers(0.0, -2.0));
    finish_loading(&mut streaming.renderer, &streaming.scene, &streaming.target);
    assert!(streaming.screenshot().picture == waiting.screenshot().picture);
    assert_eq!(waiting.renderer.stats().loading, 0);
}

#[test]
fn a_figure_stays_in_view_while_its_new_attachment_loads() {
    let mut harness = Harness::orthographic(2.0);
    let node = harness.show(walker(), Vec3::ZERO);
    harness.screenshot();
    harness.renderer.set_background_loading(true);
    harness.node(node).attach(&ball()).unwrap();
    assert!(harness.screenshot().covers(0.0, 1.0));
    harness.renderer.set_background_loading(false);
    assert!(harness.screenshot().covers(1.0, 1.05));
}

#[test]
fn changing_gear_in_play_makes_no_lods() {
    let (mut renderer, target) = noop_renderer(Settings::default());
    let (mut scene, ball) = (Scene::new(), ball());
    let node =
        scene.spawn_look(Look::new(walker()).hide(["head"]).attach(ball.clone()), Vec3::ZERO);
    let node = node.unwrap();
    renderer.render(&scene, target.view()).unwrap();
    // From here on, a frame that needed any new LOD would report it as loading.
    renderer.set_background_loading(true);
    for step in 0..5 {
        let mut figure = scene.node_mut(node).unwrap();
        match step {
            0 => figure.set_part_visible("head", true),
            1 => figure.detach("chest"),
            2 => figure.set_part_visible("legs", false),
            3 => figure.attach(&ball),
            _ => figure.show_only(["legs"]),
        }
        .unwrap();
        renderer.render(&scene, target.view()).unwrap();
        assert_eq!((renderer.stats().loading, renderer.stats().outfits), (0, 1), "step {step}");
    }
}

#[test]
fn a_model_unloads_with_its_last_figure() {
    let (mut renderer, target) = noop_renderer(Settings::default());
    let (mut scene, model) = (Scene::new(), limb());
    let nodes = [0, 1].map(|_| scene.spawn_look(model.clone(), Vec3::ZERO).unwrap());
    for (time, node, left) in [(1.0, nodes[0], 1), (2.0, nodes[1], 0)] {
        renderer.render(&scene, target.view()).unwrap();
        scene.destroy(node);
        scene.advance_to(time);
        renderer.render(&scene, target.view()).unwrap();
        assert_eq!(renderer.stats().outfits, left);
    }
}

#[test]
fn a_refused_model_stops_blocking_the_renderer_once_it_is_gone() {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    let required_limits = wgpu::Limits { max_buffer_size: 1 << 22, ..Default::default() };
    (descriptor.backends, descriptor.backend_options.noop.enable) = (wgpu::Backends::NOOP, true);
    descriptor.backend_options.noop.limits = Some(required_limits.clone());
    let instance = wgpu::Instance::new(descriptor);
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let wanted = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&wanted)).unwrap();
    let gpu = Gpu::from_device(device, queue);
    let mut renderer = Renderer::new(&gpu, Settings::default()).unwrap();
    let target = Offscreen::new(&gpu, 8, 8).unwrap();
    let corners = (0..90_000).map(|index| Vec3::new(index as f32, (index % 3 / 2) as f32, 0.0));
    let huge = Model::shape(Mesh::new(corners, 0..90_000), Color::WHITE);

    let mut scene = Scene::new();
    let carrier = scene.spawn_look(walker(), Vec3::ZERO).unwrap();
    let node = scene.spawn_look(huge.clone(), Vec3::ZERO).unwrap();
    let mut render = |scene: &Scene| renderer.render(scene, target.view());
    assert!(matches!(render(&scene), Err(RenderError::TooLarge { .. })));
    scene.destroy(node);
    scene.advance_to(1.0);
    render(&scene).unwrap();

    scene.node_mut(carrier).unwrap().attach(&Attachment::new(huge, "chest")).unwrap();
    assert!(matches!(render(&scene), Err(RenderError::TooLarge { .. })));
    scene.node_mut(carrier).unwrap().detach("chest").unwrap();
    render(&scene).unwrap();
}

#[test]
fn after_warming_up_no_frame_compiles_a_pipeline() {
    let (mut renderer, target) = noop_renderer(Settings::default().with_shadows(true));
    let mut scene = Scene::new();
    let look = scene.register(Look::new(walker()).attach(ball())).unwrap();
    renderer.warm_up(&scene, target.view()).unwrap();
    renderer.render(&scene, target.view()).unwrap();
    let compiled = renderer.stats().pipelines;

    let [_, faded] = [0, 1].map(|_| scene.spawn_figure(look, Vec3::ZERO));
    renderer.render(&scene, target.view()).unwrap();
    scene.node_mut(faded).unwrap().set_opacity(0.5);
    renderer.render(&scene, target.view()).unwrap();
    scene.add(faded, Light::point(Color::WHITE, 1.0, 50.0));
    renderer.render(&scene, target.view()).unwrap();
    assert!(compiled > 0 && renderer.stats().pipelines == compiled);
}
