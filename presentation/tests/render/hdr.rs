//! These tests check exposure, tone mapping and bloom, and the colours that those must leave alone.

use throng_presentation::glam::{Quat, Vec3};
use throng_presentation::{
    Alpha, Anchor, Bar, Color, ColorRamp, Emitter, Environment, Fog, Label, Light, Line, Material,
    Mesh, Model, Placement, Renderer, Ring, Settings, ToneMapping, Widget, wgpu,
};

use crate::harness::{GPU, Harness, SIDE, assert_color, max_channel_difference, noop_renderer};
use crate::test_models::{BLUE, RED, quad, unlit, walker};

const ORANGE: Color = Color::linear(1.0, 0.3, 0.02);

fn neutral() -> Settings {
    Settings::default().with_tone_mapping(ToneMapping::Neutral)
}

fn with_settings(settings: Settings, background: Color) -> Harness {
    let mut harness = Harness::orthographic(1.0);
    *harness.renderer.settings_mut() = settings;
    *harness.scene.environment_mut() = Environment::day().with_background(background);
    harness
}

/// Returns a material that gives this light and reflects next to none.
fn glowing(color: Color, strength: f32) -> Material {
    Material::new(Color::BLACK).with_metallic(1.0).with_emissive(color, strength)
}

/// Returns a reddish pixel's hue in degrees: 0 is red, 30 is orange and 60 is yellow.
fn hue([red, green, blue, _]: [u8; 4]) -> f32 {
    60.0 * (f32::from(green) - f32::from(blue)) / (f32::from(red) - f32::from(blue))
}

#[track_caller]
fn assert_orange(pixel: [u8; 4]) {
    let is_colorful = pixel[0] > 200 && pixel[0] - pixel[2] > 25;
    assert!(is_colorful && (15.0..42.0).contains(&hue(pixel)), "{pixel:?} is not orange");
}

#[test]
fn an_over_bright_orange_stays_orange() {
    let drawn = |settings, material| {
        let mut harness = with_settings(settings, Color::BLACK);
        harness.show(Model::shape(quad(1.0), material), Placement::IDENTITY);
        harness.screenshot().at(Vec3::ZERO)
    };
    assert!(hue(drawn(Settings::default(), glowing(ORANGE, 4.0))) > 59.0, "clipping is yellow");
    for strength in [1.0, 2.0, 4.0, 16.0] {
        assert_orange(drawn(neutral(), glowing(ORANGE, strength)));
        for orange in [ORANGE, Color::hex(0xff7010)] {
            assert_orange(drawn(Settings::high_quality(), glowing(orange, strength)));
        }
    }
    assert_orange(drawn(neutral().with_tone_mapping(ToneMapping::Agx), glowing(ORANGE, 3.0)));
    let glass = Material::new(Color::BLACK.with_alpha(0.5)).with_emissive(ORANGE, 20.0);
    assert_orange(drawn(neutral(), glass.with_alpha(Alpha::Blend)));
}

#[test]
fn piled_up_fire_stays_orange_and_keeps_its_shading_on_any_background() {
    let fire = Emitter::new().count(8).speed(0.0, 0.0).sizes([1.6]).colors([ORANGE]).additive();
    for (samples, background) in [(1, Color::BLACK), (4, Color::hex(0x202020)), (4, Color::CLEAR)] {
        let mut harness = with_settings(neutral().with_samples(samples), background);
        harness.scene.burst(&fire, Placement::IDENTITY, 0.0);
        let screenshot = harness.screenshot_at(0.1);
        let [core, middle, rim] = [0.0, 0.4, 0.6].map(|x| screenshot.at([x, 0.0, 0.0]));
        [core, middle, rim].into_iter().for_each(assert_orange);
        assert!(core[1] > middle[1] && middle[1] > rim[1] + 8, "{core:?} {middle:?} {rim:?}");
        assert!(core[3] > 250, "a PNG would lose the fire");
    }
}

#[test]
fn a_face_beside_a_torch_keeps_its_shape() {
    let distinct_greens = |settings| {
        let mut harness = with_settings(settings, Color::BLACK);
        *harness.scene.environment_mut() = Environment::night();
        harness.show(Model::shape(Mesh::sphere(0.5), Color::hex(0xeab48c)), Placement::IDENTITY);
        let torch = harness.scene.spawn(Vec3::Z * 0.9);
        harness.scene.add(torch, Light::point(Color::hex(0xffa24d), 2.6, 8.0));
        let screenshot = harness.screenshot();
        let mut greens = [0.0, 0.08, 0.14, 0.2].map(|x| screenshot.at([x, 0.0, 0.0])[1]).to_vec();
        greens.dedup();
        greens.len()
    };
    assert_eq!((distinct_greens(Settings::default()), distinct_greens(neutral())), (1, 4));
}

#[test]
fn neutral_tone_mapping_gives_the_khronos_peaks_and_a_stop_doubles_the_light() {
    let drawn = |light: f32, settings| {
        let mut harness = with_settings(settings, Color::BLACK);
        let color = Color::linear(light, 0.5 * light, 0.25 * light);
        // With the sun behind it and no other light, the square reflects nothing. The mean light is
        // 1, as Khronos assumes.
        let environment = harness.scene.environment_mut();
        (environment.sun_direction, environment.sun) = (Vec3::Z, Color::linear(4.0, 4.0, 4.0));
        (environment.sky_light, environment.ground_light) = (Color::BLACK, Color::BLACK);
        harness.show(Model::shape(quad(1.0), glowing(color, 1.0)), Placement::IDENTITY);
        harness.screenshot().at(Vec3::ZERO)
    };
    assert_color(drawn(0.6, neutral()), Color::linear(0.56, 0.26, 0.11));
    assert_color(drawn(2.0, neutral()), Color::linear(0.96, 0.523, 0.297));
    assert_color(drawn(0.3, neutral().with_exposure(1.0)), Color::linear(0.56, 0.26, 0.11));
    assert_color(
        drawn(2.0, Settings::default().with_exposure(-2.0)),
        Color::linear(0.5, 0.25, 0.125),
    );
}

#[test]
fn data_colours_are_the_same_with_every_effect_on() {
    for samples in [1, 4] {
        let mut harness = with_settings(Settings::default().with_samples(samples), Color::WHITE);
        for (index, color) in [RED, Color::hex(0x102008), Color::hex(0xfde725)].iter().enumerate() {
            let x = 0.6 * index as f32 - 0.6;
            harness.show(Model::shape(quad(0.4), unlit(*color)), Vec3::new(x, -0.7, 0.1 * x));
            // This one is small enough for a far LOD.
            harness.show(Model::shape(Mesh::sphere(0.05), unlit(*color)), Vec3::new(x, -0.7, 0.3));
        }
        let tinted = unlit(BLUE.with_alpha(0.5)).with_alpha(Alpha::Blend);
        harness.show(Model::shape(quad(0.4), tinted), Vec3::new(0.7, -0.5, 1.0));
        let node = harness.scene.spawn(Vec3::ZERO);
        harness.scene.add(node, Bar::new().size(0.8, 0.1).above(0.3).color(Color::hex(0x30ff10)));
        harness.scene.add(node, Label::new("Hero"));
        harness.scene.add(node, Line::to(Vec3::X, Color::hex(0xff00c0)).width(0.05));
        let upright = Placement::at(-0.5, 0.0, 0.0).with_rotation(Quat::from_rotation_x(1.0));
        let ring = harness.scene.spawn(upright);
        harness.scene.add(ring, Ring::new(0.3, Color::hex(0x00ffff)));
        let legend =
            Widget::color_bar(ColorRamp::new([(0.0, RED), (1.0, BLUE)]), 0.0..=1.0, [12.0, 60.0]);
        let score = Widget::text("12 : 9").color(Color::BLACK).at(Anchor::Top, [0.0, 4.0]);
        let selection = Widget::between([200.0, 20.0], [240.0, 60.0]).color(RED.with_alpha(0.3));
        harness.scene.hud_mut().set("all", [legend.ticks([(0.5, "half")]), score, selection]);

        let plain = harness.screenshot();
        let all = Settings::high_quality().with_samples(samples).with_exposure(2.0);
        for curve in [ToneMapping::Neutral, ToneMapping::Agx] {
            *harness.renderer.settings_mut() = all.with_tone_mapping(curve);
            let screenshot = harness.screenshot();
            // Edges and the translucent square are blended at a finer precision.
            assert_eq!(screenshot.differences(&plain, 2), 0, "at {samples} samples");
            for place in [[-0.7, -0.8], [-0.1, -0.8], [0.5, -0.85], [0.0, -0.7], [0.5, 0.0]] {
                let place = [place[0], place[1], 0.0];
                assert_eq!(screenshot.at(place), plain.at(place), "at {place:?}");
            }
        }
    }
}

#[test]
fn only_what_is_brighter_than_white_blooms() {
    let beside = |strength, bloom, background| {
        let mut harness = with_settings(neutral().with_bloom(bloom), background);
        harness.show(Model::shape(quad(0.2), glowing(ORANGE, strength)), Placement::IDENTITY);
        let screenshot = harness.screenshot();
        [0.13, 0.25, 0.9].map(|x| screenshot.at([x, 0.0, 0.0]))
    };
    let black = [[0, 0, 0, 255]; 3];
    assert_eq!((beside(0.9, 1.0, Color::BLACK), beside(10.0, 0.0, Color::BLACK)), (black, black));
    let [near, middle, far] = beside(10.0, 1.0, Color::BLACK);
    assert!(near[0] > middle[0] && middle[0] > 30 && far[0] < 15, "{near:?} {middle:?} {far:?}");
    assert!((15.0..45.0).contains(&hue(near)));
    assert!(beside(10.0, 2.0, Color::BLACK)[1][0] > middle[0]);
    let [near, middle, far] = beside(10.0, 1.0, Color::CLEAR).map(|pixel| pixel[3]);
    assert!(near > middle && middle > 0 && far < 3, "the glow shows in a transparent picture");
}

#[test]
fn the_edge_of_a_very_bright_thing_is_antialiased() {
    let mut harness = with_settings(neutral().with_samples(4), Color::BLACK);
    let tilted = Placement::IDENTITY.with_rotation(Quat::from_rotation_z(0.1));
    harness.show(Model::shape(quad(1.0), glowing(Color::WHITE, 1000.0)), tilted);
    let screenshot = harness.screenshot();
    let partial = screenshot.pixels().iter().filter(|pixel| (100..240).contains(&pixel[0]));
    assert!(partial.count() > 300);
}

#[test]
fn fog_melts_into_a_flat_background_and_into_the_sky() {
    for environment in [Environment::day(), Environment::day().with_background(Color::WHITE)] {
        let mut harness = with_settings(Settings::high_quality().with_exposure(0.5), Color::BLACK);
        *harness.scene.environment_mut() = environment.with_fog(Fog::between(1.0, 10.0));
        let empty = harness.screenshot();
        harness.show(walker(), Vec3::NEG_Y);
        harness.show(Model::shape(quad(0.5), unlit(RED)), Vec3::X * 0.6);
        assert_eq!(harness.screenshot().differences(&empty, 1), 0);
    }
}

/// Draws the scene into a new texture, and returns the bytes of its middle texel.
fn middle_texel(harness: &mut Harness, format: wgpu::TextureFormat) -> Vec<u8> {
    let (device, bytes) = (GPU.device(), format.block_copy_size(None).unwrap());
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 33, height: 17, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    harness.renderer.render(&harness.scene, &texture.create_view(&Default::default())).unwrap();
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 16,
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let origin = wgpu::Origin3d { x: 16, y: 8, z: 0 };
    encoder.copy_texture_to_buffer(
        wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: Default::default() },
        wgpu::Extent3d::default(),
    );
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
    GPU.queue().submit([encoder.finish()]);
    GPU.wait();
    buffer.get_mapped_range(..).unwrap()[..bytes as usize].to_vec()
}

#[test]
fn every_format_gets_the_same_picture_and_a_float_one_can_keep_bright_light() {
    use wgpu::TextureFormat as Format;
    let mut harness = with_settings(Settings::high_quality().with_bloom(0.0), Color::BLACK);
    harness.show(Model::shape(quad(1.0), glowing(ORANGE, 4.0)), Placement::IDENTITY);
    harness.scene.hud_mut().set("dot", [Widget::rectangle([2.0, 2.0])]);
    let expected = harness.screenshot().at(Vec3::ZERO);
    let halves = |bytes: Vec<u8>| -> [f32; 4] {
        let bits = |at: usize| u32::from(u16::from_le_bytes([bytes[2 * at], bytes[2 * at + 1]]));
        std::array::from_fn(|at| f32::from_bits((bits(at) << 13) + (112 << 23)))
    };
    for format in
        [Format::Rgba8Unorm, Format::Bgra8UnormSrgb, Format::Rgb10a2Unorm, Format::Rgba16Float]
    {
        let bytes = middle_texel(&mut harness, format);
        let word = u32::from_le_bytes(bytes[..4].try_into().unwrap());
        let drawn = match format {
            Format::Rgba8Unorm => word.to_le_bytes(),
            Format::Bgra8UnormSrgb => [bytes[2], bytes[1], bytes[0], bytes[3]],
            Format::Rgb10a2Unorm => {
                [(word >> 2) as u8, (word >> 12) as u8, (word >> 22) as u8, 255]
            }
            _ => {
                let [red, green, blue, _] = halves(bytes);
                Color::linear(red, green, blue).to_bytes()
            }
        };
        assert!(max_channel_difference(drawn, expected) <= 1, "{format:?}: {drawn:?}");
    }
    harness.renderer.settings_mut().tone_mapping = None;
    assert!((halves(middle_texel(&mut harness, Format::Rgba16Float))[0] - 4.0).abs() < 0.1);
}

#[test]
fn turning_the_effects_off_gives_the_plain_picture_its_draws_and_the_same_depth_texture() {
    let mut harness = with_settings(Settings::default().with_samples(4), Color::BLACK);
    let figure = harness.show(walker(), Vec3::NEG_Y);
    harness.node(figure).set_opacity(0.7);
    let plain = harness.screenshot();
    let (draws, depth) =
        (harness.renderer.stats().draw_calls, harness.renderer.depth_view().cloned());
    *harness.renderer.settings_mut() = Settings::high_quality();
    assert!(harness.screenshot().differences(&plain, 2) > 1000);
    if let Some(times) = harness.renderer.stats().gpu {
        assert!(
            ![times.ambient_occlusion, times.bloom, times.tone_mapping]
                .iter()
                .any(|it| it.is_zero())
        );
    }
    assert_eq!(harness.renderer.depth_view(), depth.as_ref());
    assert_eq!(depth.unwrap().texture().width(), SIDE);
    *harness.renderer.settings_mut() = Settings::default().with_samples(4);
    assert_eq!(harness.screenshot().differences(&plain, 0), 0);
    let stats = harness.renderer.stats();
    assert_eq!(stats.draw_calls, draws);
    assert!(stats.gpu.is_none_or(|times| times.total() == times.cull_and_pose + times.draw));
}

#[test]
fn warming_up_compiles_all_that_the_best_picture_draws_with() {
    let (mut renderer, target) = noop_renderer(Settings::high_quality());
    let mut harness = Harness::orthographic(1.0);
    *harness.scene.environment_mut() = Environment::dusk();
    let figure = harness.show(walker(), Vec3::NEG_Y);
    let compiled = |renderer: &mut Renderer, harness: &Harness| {
        renderer.render(&harness.scene, target.view()).unwrap();
        renderer.stats().pipelines
    };
    renderer.warm_up(&harness.scene, target.view()).unwrap();
    let before = compiled(&mut renderer, &harness);
    harness.node(figure).set_opacity(0.5);
    assert_eq!(compiled(&mut renderer, &harness), before);
}

#[test]
fn settings_that_make_no_sense_still_give_a_picture() {
    let mut harness = with_settings(Settings::default(), Color::CLEAR);
    harness.show(walker(), Vec3::NEG_Y);
    let area = harness.screenshot().area();
    for (number, texels) in [(f32::NAN, 0), (-1.0, 777), (f32::INFINITY, u32::MAX)] {
        *harness.renderer.settings_mut() = Settings::high_quality()
            .with_samples(1)
            .with_ambient_occlusion(number)
            .with_occlusion_radius(number)
            .with_shadow_distance(number)
            .with_shadow_resolution(texels)
            .with_exposure(number.min(0.0))
            .with_bloom(number);
        let screenshot = harness.screenshot();
        assert_eq!(screenshot.area(), area, "with {number}");
        assert!(screenshot.at([0.0, 0.05, 0.0])[0] > 60, "with {number}");
    }
    harness.renderer.settings_mut().exposure = f32::NAN;
    let tiny = throng_presentation::Offscreen::new(&GPU, 1, 1).unwrap();
    harness.renderer.render(&harness.scene, tiny.view()).unwrap();
    assert_eq!(harness.screenshot().area(), area);
}

#[test]
fn a_light_with_a_radius_spares_what_is_next_to_it() {
    let mut harness = with_settings(Settings::default(), Color::BLACK);
    let environment = harness.scene.environment_mut();
    (environment.sun, environment.sky_light, environment.ground_light) =
        (Color::BLACK, Color::BLACK, Color::BLACK);
    harness.show(Model::shape(quad(1.0), Color::WHITE), Placement::IDENTITY);
    let lamp = harness.scene.spawn(Vec3::Z * 0.3);
    let [point, ball, nonsense] = [0.0, 0.4, f32::NAN].map(|radius| {
        harness.scene.add(lamp, Light::point(Color::WHITE, 0.05, 100.0).radius(radius));
        Color::from_bytes(harness.screenshot().at(Vec3::ZERO)).to_linear().x
    });
    assert!((ball / point - 0.09 / 0.25).abs() < 0.01 && nonsense == point, "{point} {ball}");
}

#[test]
fn hundreds_of_glowing_particles_make_fire_and_not_a_white_disc() {
    let mut harness = with_settings(neutral(), Color::BLACK);
    let fire = Emitter::new().count(500).speed(0.0, 0.0).sizes([1.0]).colors([ORANGE]).additive();
    harness.scene.burst(&fire.brightness(3.0), Placement::IDENTITY, 0.0);
    let screenshot = harness.screenshot_at(0.1);
    let [core, rim] = [0.0, 0.42].map(|x| screenshot.at([x, 0.0, 0.0]));
    assert!(core[0] > 245 && core[2] < 180 && hue(core) < 50.0, "{core:?}");
    assert!(hue(rim) > 5.0 && hue(core) > hue(rim) + 10.0, "{core:?} {rim:?}");
}
