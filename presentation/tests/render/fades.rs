//! These tests check smooth fades.

use throng_presentation::glam::Vec3;
use throng_presentation::{
    Camera, Color, Emitter, Mesh, Model, ModelBuilder, Placement, Projection, Settings,
};

use crate::harness::{Harness, assert_color};
use crate::test_models::{BLUE, GREEN, RED, quad, unlit, walker};

/// Makes a scene with a black background for each way of drawing smooth fades.
fn harnesses() -> impl Iterator<Item = Harness> {
    let plain = Settings::default().with_smooth_fades(true);
    let best = Settings::high_quality();
    [plain, plain.with_samples(4), best, best.with_samples(1)].into_iter().map(|settings| {
        let mut harness = Harness::orthographic(1.0);
        *harness.renderer.settings_mut() = settings;
        *harness.scene.environment_mut() =
            harness.scene.environment().with_background(Color::BLACK);
        harness
    })
}

#[test]
fn a_faded_figure_is_one_even_colour_near_and_far_and_hides_its_own_inside() {
    let mut nested = ModelBuilder::new("nested");
    let root = nested.bone("root", None, Placement::IDENTITY);
    nested.part("first", root, Mesh::sphere(0.3), unlit(GREEN));
    nested.part("skin", root, Mesh::sphere(0.5), unlit(RED));
    nested.part("last", root, Mesh::sphere(0.2), unlit(BLUE));
    let nested = nested.build().unwrap();
    for mut harness in harnesses() {
        let places = [(Vec3::X * -0.4, 1.0), (Vec3::X * 0.6, 0.12)];
        let nodes = places
            .map(|(at, scale)| harness.show(nested.clone(), Placement::from(at).with_scale(scale)));
        for opacity in [0.2, 0.5, 0.9] {
            nodes.iter().for_each(|&node| harness.node(node).set_opacity(opacity));
            let screenshot = harness.screenshot();
            for (middle, _) in places {
                for at in 0..36 {
                    let near = 0.008 * Vec3::new((at % 6 - 3) as f32, (at / 6 - 3) as f32, 0.0);
                    assert_color(screenshot.at(middle + near), Color::linear(opacity, 0.0, 0.0));
                }
            }
        }
    }
}

#[test]
fn a_faint_figure_hides_neither_another_that_fades_nor_particles_and_a_wall_hides_both() {
    for mut harness in harnesses() {
        for (color, place, opacity) in [
            (RED, Vec3::Z, 0.2),
            (GREEN, Vec3::new(-0.6, 0.0, 0.0), 0.8),
            (BLUE, Vec3::new(0.0, 0.8, 2.0), 1.0),
        ] {
            let node = harness.show(Model::shape(quad(1.0), unlit(color)), place);
            harness.node(node).set_opacity(opacity);
        }
        let spark = Emitter::new().count(1).speed(0.0, 0.0).sizes([0.3]).colors([BLUE]).additive();
        harness.scene.burst(&spark, Vec3::new(0.25, -0.2, 0.0), 0.0);
        let screenshot = harness.screenshot_at(0.1);
        assert_color(screenshot.at([-0.3, 0.0, 0.0]), Color::linear(0.2, 0.64, 0.0));
        assert_color(screenshot.at([-0.8, 0.0, 0.0]), Color::linear(0.0, 0.8, 0.0));
        assert_color(screenshot.at([-0.3, 0.4, 0.0]), BLUE);
        assert!(screenshot.at([0.25, -0.2, 0.0])[2] > 200);
    }
}

#[test]
fn a_fade_starts_from_the_solid_picture() {
    for mut harness in harnesses() {
        let figure = harness.show(walker(), Vec3::NEG_Y * 0.9);
        let solid = harness.screenshot();
        harness.node(figure).set_opacity(0.995);
        let changed = harness.screenshot().differences(&solid, 8);
        assert!(changed < 30, "{changed} pixels jumped with {:?}", harness.renderer.settings());
    }
}

#[test]
fn a_faded_figure_over_a_transparent_background_has_its_opacity_as_alpha() {
    for mut harness in harnesses() {
        *harness.scene.environment_mut() =
            harness.scene.environment().with_background(Color::CLEAR);
        let node = harness.show(Model::shape(Mesh::sphere(0.5), Color::WHITE), Vec3::ZERO);
        let solid = harness.screenshot().at(Vec3::ZERO);
        harness.node(node).set_opacity(0.4);
        assert_color(harness.screenshot().at(Vec3::ZERO), Color::from_bytes(solid).with_alpha(0.4));
    }
}

#[test]
fn a_faded_figures_shadow_is_evenly_pale() {
    let mut harness = Harness::orthographic(1.0);
    // At this resolution, a pattern in the shadow map would be several pixels wide.
    *harness.renderer.settings_mut() =
        Settings::default().with_shadows(true).with_smooth_fades(true).with_shadow_resolution(256);
    let lens = Projection::Orthographic { height: 4.0, far: 100.0 };
    *harness.scene.camera_mut() =
        Camera::looking_at(Vec3::Y * 3.0, Vec3::ZERO).with_projection(lens);
    harness.show(Model::ground(50.0, Color::hex(0xc0c0c0)), Placement::IDENTITY);
    let up_the_sun = -harness.scene.environment().sun_direction * 3.0;
    let block = harness.show(Model::shape(Mesh::cube(2.0), Color::WHITE), up_the_sun);
    let shades = [1.0, 0.7, 0.45, 0.2].map(|opacity| {
        harness.node(block).set_opacity(opacity);
        let screenshot = harness.screenshot();
        let places = (0..400).map(|at| 0.016 * Vec3::new((at % 20) as f32, 0.0, (at / 20) as f32));
        let reds: Vec<u8> = places.map(|at| screenshot.at(at)[0]).collect();
        assert!(reds.iter().all(|red| red.abs_diff(reds[0]) <= 1), "at {opacity}: {reds:?}");
        reds[0]
    });
    assert!(shades.is_sorted_by(|darker, paler| darker + 10 < *paler), "{shades:?}");
}

#[test]
fn faint_figures_cut_no_hole_in_a_nearly_solid_one_and_leave_no_line_on_it() {
    for mut harness in harnesses() {
        let turned = throng_presentation::glam::Quat::from_rotation_z(0.3);
        for (z, side, opacity) in [(2.0, 0.6, 0.1), (1.0, 1.0, 0.2), (0.0, 1.9, 0.99)] {
            let place = Placement::at(0.0, 0.0, z).with_rotation(turned);
            let node = harness.show(Model::shape(quad(side), unlit(RED)), place);
            harness.node(node).set_opacity(opacity);
        }
        let screenshot = harness.screenshot();
        for step in 0..10_000 {
            let at = 0.013 * Vec3::new((step % 100 - 50) as f32, (step / 100 - 50) as f32, 0.0);
            assert_color(screenshot.at(at), RED);
        }
    }
}
