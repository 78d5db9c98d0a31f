//! These tests check shadows, lights, fog, multisampling and the colour formats of render targets.

use throng_presentation::glam::{Quat, Vec3};
use throng_presentation::{
    Camera, Color, Fog, Light, Look, Material, Mesh, Model, Offscreen, Placement, Projection, wgpu,
};

use crate::harness::{GPU, Harness, SIDE, assert_color};
use crate::test_models::{BLUE, RED, quad, unlit, walker};

/// Makes a scene that looks down from `eye` on white ground, which reaches 500 m every way.
fn white_ground(eye: Vec3) -> Harness {
    let mut harness = Harness::orthographic(1.0);
    *harness.scene.camera_mut() = Camera::looking_at(eye, Vec3::ZERO);
    harness.show(Look::new(Model::ground(500.0, Color::WHITE)), Placement::IDENTITY);
    harness
}

#[test]
fn casters_out_of_view_and_far_away_cast_shadows_and_open_ground_has_none() {
    let mut harness = white_ground(Vec3::new(0.0, 6.0, 20.0));
    let block = |size| Look::new(Model::shape(Mesh::cube(size), Color::WHITE));
    let up_the_sun = -harness.scene.environment().sun_direction * 30.0;
    let (near, far, spared) = (Vec3::ZERO, Vec3::NEG_Z * 200.0, Vec3::X * -5.0);
    harness.show(block(2.0), near + up_the_sun);
    harness.show(block(60.0), far + 3.0 * up_the_sun);
    harness.show(block(2.0).casts_shadow(false), spared + up_the_sun);
    let plain = harness.screenshot();
    assert_eq!(harness.renderer.stats().visible_figures, 1);
    harness.renderer.settings_mut().shadows = true;
    let screenshot = harness.screenshot();
    assert!(screenshot.at(near)[0] < 170 && screenshot.at(far)[0] < 190 && plain.at(near)[0] > 240);
    assert_eq!(screenshot.at(spared), plain.at(spared));
    assert!(screenshot.differences(&plain, 2) < 2000);
}

#[test]
fn shadows_hold_still_under_a_moving_camera() {
    let mut harness = white_ground(Vec3::Y * 30.0);
    harness.scene.camera_mut().projection = Projection::Orthographic { height: 8.0, far: 100.0 };
    harness.renderer.settings_mut().shadows = true;
    harness.show(Look::new(walker()), Placement::IDENTITY);
    let still = harness.screenshot();
    assert!(still.at([-0.5, 0.0, -0.5])[0] < 170);
    // The camera moves by a whole number of pixels, which is not a whole number of shadow texels.
    let shift = 7;
    harness.scene.camera_mut().eye.x += shift as f32 * 8.0 / SIDE as f32;
    let moved = harness.screenshot();
    let pairs = still.pixels()[shift..].iter().zip(moved.pixels());
    assert!(pairs.filter(|(still, moved)| still[0].abs_diff(moved[0]) > 3).count() < 4);
}

#[test]
fn what_is_far_away_leaves_a_near_shadow_alone() {
    let orthographic = Projection::Orthographic { height: 5.0, far: 100.0 };
    for (size, projection) in [(1.0, None), (0.1, None), (1.0, Some(orthographic))] {
        let mut harness = Harness::orthographic(1.0);
        let camera = Camera::looking_at(Vec3::new(0.0, 4.0, 3.0) * size, Vec3::ZERO);
        *harness.scene.camera_mut() =
            camera.with_projection(projection.unwrap_or(camera.projection));
        harness.scene.environment_mut().sun_direction = Vec3::new(-1.5, -1.0, -0.3);
        let ground = harness.scene.register(Model::ground(1.0, Color::WHITE)).unwrap();
        let figure = harness.scene.register(walker()).unwrap();
        harness.scene.spawn_figure(ground, Placement::IDENTITY.with_scale(20.0 * size));
        harness.scene.spawn_figure(figure, Placement::IDENTITY.with_scale(size));
        let unshadowed = harness.screenshot();
        harness.renderer.settings_mut().shadows = true;
        let alone = harness.screenshot();
        let shadow = alone.differences(&unshadowed, 20);
        assert!(shadow > 1000);

        let mut changed_by = |look, placement: Placement| {
            let node = harness.scene.spawn_figure(look, placement);
            let changed = harness.screenshot().differences(&alone, 20);
            harness.scene.destroy(node);
            changed
        };
        for at in [Vec3::Z * 3e4, Vec3::Y * -1e4, Vec3::Y * 1e5, Vec3::X * 1e8] {
            assert_eq!(changed_by(figure, at.into()), 0, "by a figure at {at}, at size {size}");
        }
        for half_width in [500.0, 20_000.0] {
            let changed = changed_by(ground, Placement::at(0.0, -0.5, 0.0).with_scale(half_width));
            assert!(
                10 * changed < shadow,
                "{changed} of {shadow}, {half_width} m wide, size {size}"
            );
        }
    }
}

#[test]
fn each_of_a_thousand_spot_lights_lights_its_own_area_as_brightly_as_stated() {
    let mut harness = white_ground(Vec3::new(0.0, 90.0, 70.0));
    harness.target = Offscreen::new(&GPU, 512, 512).unwrap();
    let environment = harness.scene.environment_mut();
    [environment.sun, environment.sky_light, environment.ground_light] = [Color::BLACK; 3];
    let spot =
        |index: usize| Vec3::new((index % 32) as f32 - 15.5, 0.0, (index / 32) as f32 - 15.5) * 2.2;
    let down = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    for index in 0..1024 {
        let color = [RED, BLUE][(index + index / 32) % 2];
        let node =
            harness.scene.spawn(Placement::from(spot(index) + Vec3::Y * 2.0).with_rotation(down));
        harness.scene.add(node, Light::spot(color, 2.0, 4.0, 0.2, 0.4));
    }
    let screenshot = harness.screenshot();
    // An intensity of 2 at 2 m gives 2 / 2^2.
    // The range of 4 m scales that by (1 - (2 / 4)^4)^2.
    let expected = Color::linear(0.44, 0.0, 0.0).to_bytes()[0];
    for index in 0..1024 {
        let (pixel, own) = (screenshot.at(spot(index)), 2 * ((index + index / 32) % 2));
        assert!(pixel[own].abs_diff(expected) < 8 && pixel[2 - own] == 0, "{pixel:?} at {index}");
        assert_eq!(screenshot.at(spot(index) + Vec3::new(1.1, 0.0, 1.1)), [0, 0, 0, 255]);
    }
}

#[test]
fn a_point_light_reaches_far_lods_and_ends_at_its_range() {
    let mut harness = Harness::orthographic(4.0);
    let environment = harness.scene.environment_mut();
    [environment.sun, environment.sky_light, environment.ground_light] = [Color::BLACK; 3];
    harness.renderer.settings_mut().detail = 3.0;
    for x in [-2.0, 2.5] {
        harness.show(
            Look::new(Model::shape(Mesh::sphere(0.5), Material::new(Color::WHITE))),
            Vec3::X * x,
        );
    }
    let light = harness.scene.spawn(Vec3::new(-2.0, 0.0, 2.0));
    harness.scene.add(light, Light::point(RED, 3.0, 4.0));
    let screenshot = harness.screenshot();
    assert!(
        screenshot.at([-2.0, 0.0, 0.0])[0] > 200
            && screenshot.at([2.5, 0.0, 0.0]) == [0, 0, 0, 255]
    );
}

#[test]
fn fog_takes_things_to_the_horizons_colour_under_a_graded_sky() {
    let mut harness = Harness::orthographic(1.0);
    *harness.scene.camera_mut() = Camera::looking_at(Vec3::ZERO, Vec3::NEG_Z);
    let environment = harness.scene.environment_mut();
    (environment.horizon, environment.zenith) = (BLUE, Color::BLACK);
    environment.fog = Some(Fog::between(10.0, 30.0));
    let places =
        [(-0.2, 5.0), (0.0, 20.0), (0.2, 40.0)].map(|(x, far)| Vec3::new(x, 0.0, -1.0) * far);
    for at in places {
        harness.show(Look::new(Model::shape(quad(0.1 * at.length()), unlit(RED))), at);
    }
    let screenshot = harness.screenshot();
    for (at, share) in places.into_iter().zip([0.0, 0.5, 1.0]) {
        assert_color(screenshot.at(at), RED.mix(BLUE, share));
    }
    assert_color(screenshot.at([0.0, -0.3, -1.0]), BLUE);
    assert!(screenshot.at([0.0, 0.4, -1.0])[2] < 150);
}

#[test]
fn multisampling_gives_edges_their_share_of_alpha_and_keeps_their_colour() {
    let mut harness = Harness::orthographic(1.0);
    let slanted = Placement::IDENTITY.with_rotation(Quat::from_rotation_z(0.3));
    harness.show(Look::new(Model::shape(quad(1.0), unlit(Color::hex(0xc08040)))), slanted);
    harness.renderer.settings_mut().samples = 4;
    let screenshot = harness.screenshot();
    let edge: Vec<_> =
        screenshot.pixels().iter().filter(|pixel| !matches!(pixel[3], 0 | 255)).collect();
    assert!(edge.len() > 200);
    assert_eq!(harness.renderer.depth_view().unwrap().texture().sample_count(), 4);
    assert!(edge.iter().all(|pixel| pixel[0] > pixel[1] && pixel[1] > pixel[2]));
}

/// Returns the first texel of a picture drawn in `format`.
fn first_texel(harness: &mut Harness, format: wgpu::TextureFormat) -> [u8; 8] {
    let (device, size) = (GPU.device(), wgpu::Extent3d::default());
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    harness.renderer.render(&harness.scene, &texture.create_view(&Default::default())).unwrap();
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 8,
        usage,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let copy = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: Default::default() };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), copy, size);
    let (done, is_done) = std::sync::mpsc::channel();
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |mapped| {
        done.send(mapped).unwrap()
    });
    GPU.queue().submit([encoder.finish()]);
    GPU.wait();
    is_done.recv().unwrap().unwrap();
    buffer.get_mapped_range(..).unwrap()[..].try_into().unwrap()
}

#[test]
fn eight_bit_targets_get_srgb_and_float_ones_get_linear_light() {
    let color = Color::linear(0.5, 0.25, 0.0);
    let mut harness = Harness::orthographic(1.0);
    *harness.scene.environment_mut() = harness.scene.environment().with_background(color);
    for _ in ["the background", "a figure"] {
        let [blue, green, red, alpha, ..] =
            first_texel(&mut harness, wgpu::TextureFormat::Bgra8Unorm);
        assert_color([red, green, blue, alpha], color);
        let halves: [u16; 4] =
            bytemuck::cast(first_texel(&mut harness, wgpu::TextureFormat::Rgba16Float));
        assert!(
            halves
                .iter()
                .zip([0x3800, 0x3400, 0, 0x3c00])
                .all(|(half, exact)| half.abs_diff(exact) <= 1)
        );
        *harness.scene.environment_mut() = harness.scene.environment().with_background(BLUE);
        harness.show(Look::new(Model::shape(quad(4.0), unlit(color))), Placement::IDENTITY);
    }
}
