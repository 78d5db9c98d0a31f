//! These tests check reflections, environment maps and the ready-made environments.

use std::f32::consts::FRAC_PI_2;

use throng_presentation::glam::Vec3;
use throng_presentation::{
    Camera, Color, Environment, EnvironmentMap, Material, Mesh, Model, ModelErrorKind, Placement,
    Settings,
};

use crate::harness::{Harness, assert_color, max_channel_difference};
use crate::test_models::{BLUE, GREEN, RED};

fn ball(radius: f32, metallic: f32, roughness: f32) -> Model {
    let material = Material::new(Color::WHITE).with_metallic(metallic).with_roughness(roughness);
    Model::shape(Mesh::sphere(radius), material)
}

/// Makes a scene with no sun that is lit by `map`.
fn lit_by(map: EnvironmentMap) -> Harness {
    let mut harness = Harness::orthographic(1.0);
    harness.scene.environment_mut().sun = Color::BLACK;
    harness.scene.set_environment_map(map);
    harness
}

/// Returns surroundings that are red towards -Z, green towards +X, blue towards +Z and black
/// towards -X.
fn compass() -> EnvironmentMap {
    let quarters = [[0.0, 0.0, 1.0], [0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let row: Vec<_> = (0..64).map(|x| quarters[(x + 8) / 16 % 4]).collect();
    EnvironmentMap::from_rgb(64, 1, &row).unwrap()
}

/// Returns a Radiance file with no run lengths, each of whose pixels is `rgbe`.
fn radiance_file(
    signature: &str,
    [width, height]: [usize; 2],
    rgbe: [u8; 4],
    pixels: usize,
) -> Vec<u8> {
    let header = format!("#?{signature}\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n");
    [header.into_bytes(), rgbe.repeat(pixels)].concat()
}

#[test]
fn a_white_ball_of_any_material_vanishes_in_even_light() {
    let mut harness = lit_by(EnvironmentMap::from_rgb(1, 1, &[[0.5; 3]]).unwrap().as_background());
    let empty = harness.screenshot();
    assert_color(empty.at(Vec3::ZERO), Color::linear(0.5, 0.5, 0.5));
    for (x, metallic) in [(-0.5, 0.0), (0.5, 1.0)] {
        for (y, roughness) in [(-0.6, 0.0), (0.0, 0.5), (0.6, 1.0)] {
            harness.show(ball(0.28, metallic, roughness), Vec3::new(x, y, 0.0));
        }
    }
    assert_eq!(harness.screenshot().differences(&empty, 3), 0);
}

#[test]
fn a_mirror_shows_each_direction_of_the_map_and_roughness_blurs_it() {
    let mut harness = lit_by(compass());
    let mirror = harness.show(ball(0.9, 1.0, 0.0), Placement::IDENTITY);
    let (right, left) = (Vec3::X * 0.636, Vec3::X * -0.636);
    let sharp = harness.screenshot();
    assert_color(sharp.at(Vec3::ZERO), BLUE);
    assert_color(sharp.at(right), GREEN);
    assert_color(sharp.at(left), Color::BLACK);

    // A quarter turn anticlockwise takes what was towards +Z to +X.
    harness.scene.set_environment_map(compass().with_rotation(FRAC_PI_2).with_intensity(0.5));
    assert_color(harness.screenshot().at(right), Color::linear(0.0, 0.0, 0.5));

    harness.scene.set_environment_map(compass());
    harness.scene.destroy(mirror);
    let greens = [0.3, 0.6, 1.0].map(|roughness| {
        let node = harness.show(ball(0.9, 1.0, roughness), Placement::IDENTITY);
        let green = harness.screenshot().at(Vec3::ZERO)[1];
        harness.scene.destroy(node);
        green
    });
    assert!(greens[0] < 40 && greens[0] + 20 < greens[1] && greens[1] < greens[2], "{greens:?}");
}

#[test]
fn a_panoramas_sun_keeps_its_light_in_any_unit() {
    let greys = [1.0, 1e-7, 20.0, 1e5].map(|unit: f32| {
        let mut pixels = vec![[0.05 * unit; 3]; 1024 * 512];
        pixels[1024 * 200] = [4e4 * unit; 3];
        let map = EnvironmentMap::from_rgb(1024, 512, &pixels).unwrap();
        let mut harness = lit_by(map.with_intensity(unit.recip()));
        harness.show(ball(0.9, 0.0, 1.0), Placement::IDENTITY);
        harness.screenshot().at(Vec3::ZERO)[1]
    });
    assert!(greys[0] > 140 && greys.iter().all(|grey| grey.abs_diff(greys[0]) <= 1), "{greys:?}");
}

#[test]
fn the_map_is_the_background_only_if_that_is_asked_for() {
    let mut harness = lit_by(compass());
    assert_eq!(harness.screenshot().area(), 0);
    harness.scene.set_environment_map(compass().as_background());
    for (towards, color) in [(Vec3::NEG_Z, RED), (Vec3::X, GREEN), (Vec3::Z, BLUE)] {
        *harness.scene.camera_mut() = Camera::looking_at(Vec3::ZERO, towards);
        assert_color(harness.screenshot().at(towards), color);
    }
    harness.scene.set_environment_map(None);
    assert_eq!(harness.screenshot().area(), 0);
}

#[test]
fn far_lods_reflect_as_near_ones_do() {
    for map in [None, Some(compass())] {
        let mut harness = Harness::orthographic(1.0);
        *harness.scene.environment_mut() = Environment::day();
        harness.scene.environment_mut().sun = Color::BLACK;
        harness.scene.set_environment_map(map);
        harness.show(ball(0.06, 1.0, 0.45), Placement::IDENTITY);
        let [(near, all), (far, fewer)] = [0.0, 1.0].map(|detail| {
            *harness.renderer.settings_mut() =
                Settings::default().with_reflections(true).with_detail(detail);
            let screenshot = harness.screenshot();
            let places =
                (0..81).map(|at| 0.009 * Vec3::new((at % 9 - 4) as f32, (at / 9 - 4) as f32, 0.0));
            let sum: Vec3 =
                places.map(|at| Color::from_bytes(screenshot.at(at)).to_linear().truncate()).sum();
            (sum / 81.0, harness.renderer.stats().triangles)
        });
        assert!(4 * fewer < all && near.abs_diff_eq(far, 0.05), "{near} {far} {all} {fewer}");
    }
}

#[test]
fn polished_metal_shows_the_sky_above_a_sharp_horizon_and_a_studios_lamps() {
    let mut harness = Harness::orthographic(1.0);
    *harness.scene.environment_mut() = Environment::day();
    harness.renderer.settings_mut().reflections = true;
    harness.show(ball(0.9, 1.0, 0.05), Placement::IDENTITY);
    let day = harness.screenshot();
    let [zenith, above, below] = [0.62, 0.03, -0.03].map(|y| day.at([0.0, y, 0.0]));
    assert!(max_channel_difference(zenith, Environment::day().zenith.to_bytes()) < 8, "{zenith:?}");
    assert!(above[2] > below[2] + 80, "{above:?} {below:?}");

    *harness.scene.environment_mut() = Environment::studio();
    harness.scene.environment_mut().sun = Color::BLACK;
    let studio = harness.screenshot();
    assert!(studio.pixels().iter().filter(|pixel| pixel[..3] == [255; 3]).count() > 1000);
    assert!(studio.pixels().iter().all(|pixel| pixel[0].abs_diff(pixel[2]) <= 1), "it is neutral");
}

#[test]
fn the_sun_shows_at_dusk_and_the_horizon_still_matches_the_fog() {
    let mut harness = Harness::orthographic(1.0);
    let dusk = Environment::dusk();
    *harness.scene.environment_mut() = dusk;
    *harness.scene.camera_mut() = Camera::looking_at(Vec3::ZERO, -dusk.sun_direction);
    let screenshot = harness.screenshot();
    assert_eq!(screenshot.at(-dusk.sun_direction), [255; 4]);
    assert_color(screenshot.at(-dusk.sun_direction.with_y(0.005)), dusk.horizon);
}

#[test]
fn a_radiance_file_gives_light_above_white() {
    for signature in ["RADIANCE", "RGBE"] {
        // These bytes are 4, 2 and 1.
        let bytes = radiance_file(signature, [4, 2], [128, 64, 32, 131], 8);
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("sky.hdr"), bytes).unwrap();
        let map = EnvironmentMap::load(folder.path().join("sky.hdr")).unwrap();
        let mut harness = lit_by(map.with_intensity(0.125).as_background());
        assert_color(harness.screenshot().at(Vec3::ZERO), Color::linear(0.5, 0.25, 0.125));
    }
}

#[test]
fn a_bad_image_gets_an_error_that_names_it() {
    let file = |size, pixels| radiance_file("RADIANCE", size, [128; 4], pixels);
    for (bytes, kind, words) in [
        (file([9000, 2], 0), ModelErrorKind::Limit, "image side"),
        (file([8192, 8192], 4), ModelErrorKind::Limit, "decoded images"),
        (file([0, 0], 0), ModelErrorKind::Invalid, "no pixels"),
        (b"\x89PNG\r\n\x1a\n".to_vec(), ModelErrorKind::Unsupported, "not a Radiance"),
    ] {
        let error = EnvironmentMap::from_bytes("sky.hdr", &bytes).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{error}");
        assert_eq!(error.file(), "sky.hdr");
    }
    let whole = file([4, 2], 8);
    for length in 0..whole.len() {
        assert!(EnvironmentMap::from_bytes("cut.hdr", &whole[..length]).is_err(), "{length}");
    }
    assert_eq!(EnvironmentMap::load("no such.hdr").unwrap_err().kind(), ModelErrorKind::Unreadable);
    assert!(EnvironmentMap::from_rgb(2, 2, &[[1.0; 3]; 3]).is_err());
    assert!(EnvironmentMap::from_rgb(0, 0, &[]).is_err());
}

#[test]
fn pixels_and_factors_that_are_not_numbers_give_no_light() {
    let map = EnvironmentMap::from_rgb(1, 1, &[[f32::NAN, -3.0, f32::INFINITY]]).unwrap();
    let mut harness = lit_by(map.clone().with_rotation(f32::NAN));
    harness.show(ball(0.5, 0.0, 0.5), Placement::IDENTITY);
    assert_color(harness.screenshot().at(Vec3::ZERO), BLUE);
    harness.scene.set_environment_map(map.with_intensity(f32::NAN));
    assert_color(harness.screenshot().at(Vec3::ZERO), Color::BLACK);
}
