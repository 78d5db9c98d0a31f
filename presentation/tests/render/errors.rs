//! These tests check that what cannot be drawn is refused with its cause, and that a degenerate
//! scene is still drawn.

use throng_presentation::glam::Vec3;
use throng_presentation::{
    Camera, Color, Gpu, Light, Look, Mesh, Model, Offscreen, Placement, RenderError, Renderer,
    Scene, Settings, wgpu,
};

use crate::harness::{GPU, Harness};
use crate::test_models::limb;

fn noop_with(required_limits: wgpu::Limits) -> Gpu {
    let (device, queue) =
        wgpu::Device::noop(&wgpu::DeviceDescriptor { required_limits, ..Default::default() });
    Gpu::from_device(device, queue)
}

#[test]
fn an_unknown_adapter_lists_the_real_ones() {
    let message = Gpu::with_adapter("abacus").unwrap_err().to_string();
    assert!(message.contains("abacus") && message.contains(GPU.name()), "{message}");
    assert!(Gpu::adapters()[0].contains(Gpu::with_adapter("0").unwrap().name()));
}

#[test]
fn an_empty_target_gives_an_empty_picture_and_a_huge_one_an_error() {
    let mut harness = Harness::orthographic(1.0);
    for size @ [width, height] in [[0, 5], [5, 0]] {
        harness.target = Offscreen::new(&GPU, width, height).unwrap();
        let picture = harness.screenshot().picture;
        assert_eq!((picture.size(), picture.rgba().len()), (size, 0));
    }
    assert!(matches!(Offscreen::new(&GPU, 1 << 20, 1), Err(RenderError::TargetTooLarge { .. })));
}

#[test]
fn a_texture_that_cannot_be_drawn_into_is_refused() {
    let mut harness = Harness::orthographic(1.0);
    harness.screenshot();
    let depth = harness.renderer.depth_view().unwrap().clone();
    let refused = harness.renderer.render(&harness.scene, &depth);
    assert!(matches!(refused, Err(RenderError::UnusableTarget(wgpu::TextureFormat::Depth32Float))));
}

#[test]
fn a_picture_that_cannot_be_saved_names_the_path() {
    let folder = tempfile::tempdir().unwrap();
    let picture = Harness::orthographic(1.0).screenshot().picture;
    let message = picture.save(folder.path().join("missing/out.png")).unwrap_err().to_string();
    assert!(message.contains("out.png"), "{message}");
}

#[test]
fn a_lost_device_is_an_error_and_a_new_one_carries_on() {
    let gpu = Gpu::new().unwrap();
    let mut harness = Harness::orthographic(1.0);
    harness.show(Look::new(limb()), Placement::IDENTITY);
    let mut renderer = Renderer::new(&gpu, Settings::default()).unwrap();
    let target = Offscreen::new(&gpu, 256, 256).unwrap();
    renderer.render(&harness.scene, target.view()).unwrap();
    let before = target.read().unwrap();
    gpu.device().destroy();
    gpu.wait();
    assert!(gpu.is_lost());
    assert!(matches!(renderer.render(&harness.scene, target.view()), Err(RenderError::Lost)));
    assert!(matches!(target.read(), Err(RenderError::Lost)));
    assert!(matches!(Offscreen::new(&gpu, 8, 8), Err(RenderError::Lost)));
    assert_eq!(harness.screenshot().picture, before);
}

#[test]
fn the_loss_of_the_users_own_device_is_noticed_too() {
    let gpu = noop_with(wgpu::Limits::default());
    let mut scene = Scene::new();
    let mut renderer = Renderer::new(&gpu, Settings::default()).unwrap();
    let target = Offscreen::new(&gpu, 8, 8).unwrap();
    renderer.render(&scene, target.view()).unwrap();
    gpu.device().destroy();
    let look = scene.register(Look::new(limb())).unwrap();
    scene.spawn_figure(look, Placement::IDENTITY);
    assert!(matches!(renderer.render(&scene, target.view()), Err(RenderError::Lost)));
    assert!(gpu.is_lost());
}

#[test]
fn a_device_with_low_limits_is_refused_by_the_limits_name() {
    let gpu = noop_with(wgpu::Limits::downlevel_defaults());
    let message = Renderer::new(&gpu, Settings::default()).unwrap_err().to_string();
    assert!(message.contains("max_texture_dimension_2d"), "{message}");
}

#[test]
fn a_scene_past_the_ceiling_is_refused() {
    let most = |gpu: &Gpu| Renderer::new(gpu, Settings::default()).unwrap().max_nodes();
    assert_eq!(most(&Gpu::noop().unwrap()), 4_194_304);

    let gpu = noop_with(wgpu::Limits { max_texture_dimension_2d: 4096, ..Default::default() });
    let mut scene = Scene::new();
    for _ in 0..=most(&gpu) {
        scene.spawn(Placement::IDENTITY);
    }
    let mut renderer = Renderer::new(&gpu, Settings::default()).unwrap();
    let refused = renderer.render(&scene, Offscreen::new(&gpu, 8, 8).unwrap().view());
    assert!(matches!(refused, Err(RenderError::TooManyNodes { most: 2_097_152, .. })));
}

#[test]
fn degenerate_meshes_placements_and_cameras_leave_the_rest_drawn() {
    let mut harness = Harness::orthographic(1.0);
    let shape = |mesh| Look::new(Model::shape(mesh, Color::WHITE));
    harness.show(shape(Mesh::new([Vec3::ZERO; 3], [0, 1, 2].repeat(20))), Placement::IDENTITY);
    let line = (0..60).map(|index| Vec3::X * index as f32);
    harness.show(shape(Mesh::new(line, 0..60)), Placement::IDENTITY);
    harness.show(shape(Mesh::sphere(1e-20)), Placement::IDENTITY);
    harness.show(shape(Mesh::sphere(1e18)), Vec3::splat(1e30));
    harness.show(Look::new(limb()).hide(["limb"]), Placement::IDENTITY);
    harness.show(Look::new(limb()), Placement::IDENTITY.with_scale(0.0));
    harness.show(Look::new(limb()), Vec3::NAN);
    let node = harness.show(Look::new(limb()), Placement::IDENTITY);
    harness.scene.add(node, Light::point(Color::WHITE, 1.0, f32::INFINITY));
    *harness.renderer.settings_mut() = Settings::default().with_shadows(true).with_detail(f32::NAN);
    let camera =
        std::mem::replace(harness.scene.camera_mut(), Camera::looking_at(Vec3::NAN, Vec3::ZERO));
    harness.screenshot();
    *harness.scene.camera_mut() = camera;
    assert!(harness.screenshot().covers(0.0, 0.5));
}
