//! These tests compare whole pictures with the golden images in `golden/`. Each leaves the picture
//! that it drew in `target/tmp`. Run them with `THRONG_BLESS=1` to replace the golden images.

use std::path::Path;

use image::RgbaImage;
use throng_presentation::glam::{Quat, Vec3};
use throng_presentation::{
    Alpha, Camera, Color, Environment, Fog, Light, Look, Material, Mesh, Model, Offscreen,
    Placement, Play, Settings,
};

use crate::harness::{GPU, Harness, Screenshot};
use crate::image_comparison::compare;
use crate::test_models::{stripes, walker};

fn assert_matches_golden(name: &str, screenshot: &Screenshot) {
    let file = format!("{name}.png");
    let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/render/golden").join(&file);
    let drawn = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&file);
    screenshot.picture.save(&drawn).unwrap();
    if std::env::var_os("THRONG_BLESS").is_some() {
        screenshot.picture.save(&golden).unwrap();
    }
    if let Err(mismatch) = compare(&load(&golden), &load(&drawn)) {
        panic!("{} does not match {}: {mismatch}", drawn.display(), golden.display());
    }
}

fn load(path: &Path) -> RgbaImage {
    image::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display())).into_rgba8()
}

fn harness_with_ground(environment: Environment, eye: Vec3, target: Vec3) -> Harness {
    let mut harness = Harness::orthographic(1.0);
    harness.target = Offscreen::new(&GPU, 480, 270).unwrap();
    *harness.renderer.settings_mut() = Settings::default().with_shadows(true).with_samples(4);
    *harness.scene.environment_mut() = environment;
    *harness.scene.camera_mut() = Camera::looking_at(eye, target);
    harness.show(Look::new(Model::ground(300.0, Color::hex(0x66804d))), Placement::IDENTITY);
    harness
}

#[test]
fn a_crowd_from_near_to_far_by_day_matches_its_golden_image() {
    let hazy = Environment::day().with_fog(Fog::between(30.0, 220.0));
    let mut harness = harness_with_ground(hazy, Vec3::new(0.0, 4.0, 7.0), Vec3::NEG_Z * 8.0);
    let look = harness.scene.register(Look::new(walker()).tint_parts(["tunic"])).unwrap();
    for index in 0..1600 {
        let at = Placement::at((index % 20) as f32 * 2.0 - 19.0, 0.0, (index / 20) as f32 * -2.0);
        let node =
            harness.scene.spawn_figure(look, at.with_rotation(Quat::from_rotation_y(index as f32)));
        let play = if index % 7 == 0 { Play::new("fall").once() } else { Play::new("walk") };
        harness.node(node).play(play.from_phase((index as f32 * 0.618).fract())).unwrap();
        harness.node(node).set_tint(Color::hex(if index % 20 < 10 { 0xd03020 } else { 0x3050d0 }));
    }
    assert_matches_golden("crowd", &harness.screenshot_at(0.5));
}

#[test]
fn materials_under_point_and_spot_lights_match_their_golden_image() {
    let mut harness =
        harness_with_ground(Environment::night(), Vec3::new(0.0, 2.0, 5.5), Vec3::Y * 0.4);
    let clay = Material::new(Color::hex(0xc0a080));
    let materials = [
        clay.clone(),
        clay.clone().with_roughness(0.25),
        clay.clone().with_roughness(0.4).with_metallic(1.0),
        clay.with_base_color_map(stripes(&[[255; 4], [200, 30, 30, 255]].repeat(6))),
        Material::new(Color::hex(0x80c0ff).with_alpha(0.4)).with_alpha(Alpha::Blend),
        Material::new(Color::BLACK).with_emissive(Color::hex(0x40ff80), 0.6),
    ];
    for (index, material) in materials.into_iter().enumerate() {
        let at = Vec3::new(index as f32 * 1.1 - 2.75, 0.5, 0.0);
        harness.show(Look::new(Model::shape(Mesh::sphere(0.5), material)), at);
    }
    let torch = harness.scene.spawn(Vec3::new(-1.0, 2.0, 2.0));
    harness.scene.add(torch, Light::point(Color::hex(0xffc080), 6.0, 8.0));
    let beam = harness
        .scene
        .spawn(Placement::at(1.8, 3.0, 2.0).with_rotation(Quat::from_rotation_x(-1.0)));
    harness.scene.add(beam, Light::spot(Color::WHITE, 8.0, 10.0, 0.2, 0.35));
    assert_matches_golden("materials", &harness.screenshot());
}
