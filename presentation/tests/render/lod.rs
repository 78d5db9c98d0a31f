//! These tests check when each level of detail (LOD) is chosen, and that it still looks like the
//! model.

use std::f32::consts::FRAC_PI_2;

use throng_presentation::glam::{Quat, Vec3, Vec4};
use throng_presentation::{
    Camera, Color, Look, Material, Mesh, Model, ModelBuilder, Placement, Play, secs,
};

use crate::harness::{Harness, Screenshot};
use crate::test_models::{BLUE, RED, quad, stripes, unlit, walker};

fn mean_color(screenshot: &Screenshot) -> Vec4 {
    let sum: Vec4 =
        screenshot.pixels().iter().map(|&pixel| Color::from_bytes(pixel).to_linear()).sum();
    sum / sum.w
}

#[test]
fn a_crowd_keeps_its_coverage_and_colour_as_its_triangles_fall() {
    let mut harness = Harness::orthographic(8.0);
    let look = harness.scene.register(Look::new(walker())).unwrap();
    for index in 0..36 {
        let at = Placement::at((index % 6) as f32 * 2.5 - 6.3, (index / 6) as f32 * 2.5 - 7.0, 0.0);
        let turn = Quat::from_rotation_x(0.4) * Quat::from_rotation_y(index as f32);
        let node = harness.scene.spawn_figure(look, at.with_rotation(turn));
        harness.node(node).play(Play::new("walk").from_phase(index as f32 / 36.0)).unwrap();
    }
    harness.renderer.settings_mut().detail = 0.0;
    let full = harness.screenshot_at(1.0);
    let mut triangles = harness.renderer.stats().triangles;
    for detail in [0.5, 1.5, 8.0] {
        harness.renderer.settings_mut().detail = detail;
        let screenshot = harness.screenshot();
        let coverage = screenshot.area() as f32 / full.area() as f32;
        assert!((0.88..1.12).contains(&coverage), "{coverage} at detail {detail}");
        assert!(mean_color(&screenshot).abs_diff_eq(mean_color(&full), 0.08), "at detail {detail}");
        let fewer = harness.renderer.stats().triangles;
        assert!(fewer < triangles);
        triangles = fewer;
    }
    assert_eq!(triangles, 36 * 8);
}

#[test]
fn the_last_lod_draws_each_figure_once_however_many_there_are() {
    let mut harness = Harness::orthographic(8.0);
    harness.renderer.settings_mut().detail = 40.0;
    let look = harness.scene.register(Look::new(walker())).unwrap();
    let place = |index: usize| ((index % 6) as f32 * 2.5 - 6.25, (index / 6) as f32 * 2.5 - 7.5);
    for count in 1..=34 {
        let (x, y) = place(count - 1);
        harness.scene.spawn_figure(look, Vec3::new(x, y, 0.0));
        if [1, 15, 16, 17, 34].contains(&count) {
            let screenshot = harness.screenshot();
            let is_drawn = |(x, y): (f32, f32)| screenshot.covers(x, y + 0.9);
            assert!((0..36).all(|index| is_drawn(place(index)) == (index < count)), "{count}");
            assert_eq!(harness.renderer.stats().triangles, 8 * count as u64);
        }
    }
}

#[test]
fn the_ground_and_a_speck_cast_no_shadow_but_a_raised_floor_does() {
    let mut harness = Harness::orthographic(8.0);
    *harness.scene.camera_mut() = Camera::looking_at(Vec3::new(0.0, 6.0, 9.0), Vec3::ZERO);
    harness.renderer.settings_mut().shadows = true;
    let mut triangles_with = |model: Model, height: f32| {
        harness.show(model, Vec3::Y * height);
        harness.screenshot();
        harness.renderer.stats().triangles
    };
    assert_eq!(triangles_with(Model::ground(10.0, Color::WHITE), 0.0), 2);
    assert_eq!(triangles_with(Model::shape(quad(0.002), Color::WHITE), 1.0), 4);
    assert!(triangles_with(Model::ground(1.0, Color::WHITE), 1.0) >= 8);
}

#[test]
fn the_last_lod_falls_over_and_takes_its_tint() {
    let mut harness = Harness::orthographic(2.5);
    harness.renderer.settings_mut().detail = 40.0;
    let sideways = Placement::IDENTITY.with_rotation(Quat::from_rotation_y(FRAC_PI_2));
    let node = harness.show(Look::new(walker()).tint_parts(["tunic"]).tint(RED), sideways);
    let standing = harness.screenshot();
    assert_eq!(harness.renderer.stats().triangles, 8);
    assert!(standing.centroid().y > 0.7 && mean_color(&standing).x > 2.0 * mean_color(&standing).z);

    harness.node(node).play(Play::new("fall").once().fade(secs(0))).unwrap();
    harness.node(node).set_tint(BLUE);
    let lying = harness.screenshot_at(2.0);
    assert!(lying.centroid().y.abs() < 0.1 && lying.centroid().x < -0.7);
    assert!(mean_color(&lying).z > mean_color(&lying).x);
}

#[test]
fn a_users_own_lod_takes_over_at_its_size() {
    let shape = |mesh: Mesh, color: Color| {
        let mut model = ModelBuilder::new("shape");
        let bone = model.bone("root", None, Placement::IDENTITY);
        model.part("shape", bone, mesh, unlit(color));
        model.build().unwrap()
    };
    let mut harness = Harness::orthographic(1.28);
    let look = Look::new(shape(Mesh::sphere(0.5), RED)).detail_level(shape(quad(1.0), BLUE), 40.0);
    let node = harness.show(look, Placement::IDENTITY);
    for (pixels, color) in [(45.0, RED), (35.0, BLUE)] {
        harness.node(node).set_placement(Placement::IDENTITY.with_scale(pixels / 100.0));
        assert_eq!(harness.screenshot().at(Vec3::ZERO), color.to_bytes());
    }
    harness.renderer.settings_mut().detail = 0.0;
    assert_eq!(harness.screenshot().at(Vec3::ZERO), RED.to_bytes());
}

#[test]
fn a_texture_on_big_flat_faces_is_not_replaced_by_vertex_colours_while_it_can_be_seen() {
    let texels = [[255, 0, 0, 255], [0, 0, 255, 255]].repeat(2);
    let material = Material::new(Color::WHITE).unlit().with_base_color_map(stripes(&texels));
    let mut model = ModelBuilder::new("wall");
    let bone = model.bone("root", None, Placement::IDENTITY);
    model.part("wall", bone, quad(1.0), material);
    model.part("knob", bone, Mesh::sphere(0.05).placed(Vec3::Y * 0.5), Color::WHITE);
    let wall: Model = model.build().unwrap();
    let mut harness = Harness::orthographic(5.0);
    harness.show(Look::new(wall), Placement::IDENTITY);
    let screenshot = harness.screenshot();
    assert_eq!(
        [-0.37, -0.12].map(|x| screenshot.at([x, 0.0, 0.0])),
        [RED, BLUE].map(Color::to_bytes)
    );
}
