//! These tests check how materials are shaded, and how a figure's tint, flash and opacity change
//! them.

use throng_presentation::glam::{Affine2, Vec2, Vec3, Vec4};
use throng_presentation::{Alpha, Color, Look, Material, Mesh, Model, Placement, secs};

use crate::harness::{Harness, assert_color, max_channel_difference};
use crate::test_models::{BLUE, GREEN, RED, quad, stripes, unlit};

fn shape(mesh: Mesh, material: Material) -> Look {
    Look::new(Model::shape(mesh, material))
}

#[test]
fn maps_factors_vertex_colours_and_tint_multiply_in_linear_light() {
    let half = Color::linear(0.5, 0.5, 0.5);
    let map = stripes(&[[255, 188, 0, 255], [0, 0, 255, 255]]);
    let mut harness = Harness::orthographic(1.0);
    let mesh = quad(2.0).with_colors([Color::linear(0.5, 1.0, 1.0); 4]);
    let node = harness.show(shape(mesh, unlit(half).with_base_color_map(map)), Placement::IDENTITY);
    harness.node(node).set_tint(Color::linear(1.0, 1.0, 0.5));
    let screenshot = harness.screenshot();
    assert_color(screenshot.at([-0.5, 0.0, 0.0]), Color::linear(0.25, 0.25, 0.0));
    assert_color(screenshot.at([0.5, 0.0, 0.0]), Color::linear(0.0, 0.0, 0.25));

    harness.node(node).flash(GREEN, secs(1));
    assert_color(harness.screenshot().at([0.5, 0.0, 0.0]), GREEN);
}

#[test]
fn a_map_reads_its_own_set_of_coordinates_through_its_transform() {
    let map = stripes(&[RED, GREEN, BLUE, Color::WHITE].map(Color::to_bytes));
    let map = map.on_second_uvs().with_transform(Affine2::from_translation(Vec2::X * 1.25));
    let mut harness = Harness::orthographic(1.0);
    let mesh = quad(2.0).with_second_uvs([Vec2::splat(0.4); 4]);
    harness.show(shape(mesh, unlit(Color::WHITE).with_base_color_map(map)), Placement::IDENTITY);
    assert_color(harness.screenshot().at([-0.9, 0.0, 0.0]), BLUE);
}

#[test]
fn a_mask_cuts_at_its_cutoff_and_a_fading_figure_keeps_its_share_of_pixels() {
    let map = stripes(&[[255, 255, 255, 100], [255, 255, 255, 110]]);
    let material = unlit(Color::WHITE).with_base_color_map(map).with_alpha(Alpha::Mask(0.41));
    let mut harness = Harness::orthographic(1.0);
    let node = harness.show(shape(quad(2.0), material), Placement::IDENTITY);
    let whole = harness.screenshot();
    assert!(!whole.covers(-0.5, 0.0) && whole.at([0.5, 0.0, 0.0]) == [255; 4]);
    harness.node(node).set_opacity(0.3);
    assert!((harness.screenshot().area() as f32 / whole.area() as f32 - 0.3).abs() < 0.01);
}

#[test]
fn blended_surfaces_show_what_is_behind_them_but_not_what_hides_them() {
    let glass =
        |color: Color| shape(quad(1.0), unlit(color.with_alpha(0.5)).with_alpha(Alpha::Blend));
    let mut harness = Harness::orthographic(1.0);
    harness.show(glass(RED), Placement::at(0.0, 0.0, 1.0));
    harness.show(glass(RED), Placement::at(0.0, 0.8, 2.0));
    harness.show(shape(quad(0.3), unlit(BLUE)), Placement::at(-0.3, 0.0, 0.0));
    harness.show(shape(quad(0.3), unlit(GREEN)), Placement::at(0.3, 0.0, 3.0));
    for samples in [1, 4] {
        harness.renderer.settings_mut().samples = samples;
        let screenshot = harness.screenshot();
        assert_color(screenshot.at([0.0, -0.3, 0.0]), RED.with_alpha(0.5));
        assert_color(screenshot.at([0.0, 0.4, 0.0]), RED.with_alpha(0.75));
        assert_color(screenshot.at([-0.3, 0.0, 0.0]), RED.mix(BLUE, 0.5));
        assert_color(screenshot.at([0.3, 0.0, 0.0]), GREEN);
    }
}

#[test]
fn only_a_double_sided_back_is_drawn_and_a_mirrored_front_is_lit_like_any_other() {
    let mut harness = Harness::orthographic(1.0);
    harness.scene.environment_mut().sun_direction = Vec3::NEG_Z;
    let (plain, both) = (Material::new(RED), Material::new(RED).double_sided());
    let (mirrored, reversed) = (Vec3::new(-1.0, 1.0, 1.0), Vec3::new(-1.0, 1.0, -1.0));
    let cases = [(&plain, Vec3::ONE), (&plain, mirrored), (&both, reversed), (&plain, reversed)];
    let x = |index: usize| index as f32 * 0.4 - 0.8;
    for (index, (material, scale)) in cases.into_iter().enumerate() {
        harness.show(
            shape(quad(0.3), material.clone()),
            Placement { scale, ..Placement::at(x(index), 0.0, 0.0) },
        );
    }
    let flipped = Placement { scale: mirrored, ..Placement::IDENTITY };
    harness.show(shape(quad(0.3), plain).offset(flipped), Placement::at(x(4), 0.0, 0.0));
    let screenshot = harness.screenshot();
    let drawn = [0, 1, 2, 3, 4].map(|index| screenshot.at([x(index), 0.0, 0.0]));
    assert!(drawn[0][0] > 240);
    assert_eq!(drawn, [drawn[0], drawn[0], drawn[0], [0; 4], drawn[0]]);
}

#[test]
fn normal_maps_and_uneven_scale_tilt_the_light_as_a_tilted_normal_does() {
    let tilt = Vec3::new(0.48, 0.6, 0.64);
    let texel = (127.5 * (tilt + 1.0)).round().extend(255.0).to_array().map(|lane| lane as u8);
    let grey = Material::new(Color::linear(0.5, 0.5, 0.5));
    let bumpy = grey.clone().with_normal_map(stripes(&[texel]), 1.0);
    let stretch = Vec3::new(1.0, 4.0, 0.5);
    let mut harness = Harness::orthographic(1.0);
    harness.scene.environment_mut().sun_direction = -tilt;
    let cases = [
        (quad(0.3).with_normals([tilt; 4]), &grey, Vec3::ONE),
        (quad(0.3), &bumpy, Vec3::ONE),
        (quad(0.3).with_tangents([Vec4::new(1.0, 0.0, 0.0, 1.0); 4]), &bumpy, Vec3::ONE),
        (quad(0.3).with_normals([(tilt * stretch).normalize(); 4]), &grey, stretch),
        (quad(0.3), &grey, Vec3::ONE),
    ];
    let x = |index: usize| index as f32 * 0.4 - 0.8;
    for (index, (mesh, material, scale)) in cases.into_iter().enumerate() {
        harness.show(
            shape(mesh, material.clone()),
            Placement { scale, ..Placement::at(x(index), 0.0, 0.0) },
        );
    }
    let screenshot = harness.screenshot();
    let differences = [1, 2, 3, 4].map(|index| {
        max_channel_difference(screenshot.at([x(index), 0.0, 0.0]), screenshot.at([x(0), 0.0, 0.0]))
    });
    assert!(
        differences[..3].iter().all(|&max_channel_difference| max_channel_difference <= 1)
            && differences[3] > 15,
        "{differences:?}"
    );
}

#[test]
fn occlusion_dims_the_sky_light_emission_adds_to_it_and_metal_has_no_matt_share() {
    let mut harness = Harness::orthographic(1.0);
    let environment = harness.scene.environment_mut();
    (environment.sun, environment.sky_light, environment.ground_light) = (Color::BLACK, BLUE, BLUE);
    let material = Material::new(Color::WHITE)
        .with_occlusion_map(stripes(&[[0, 255, 255, 255], [255; 4]]), 0.5)
        .with_emissive(RED, 0.5)
        .with_emissive_map(stripes(&[[255; 4], [0, 0, 0, 255]]));
    harness.show(shape(quad(1.0), material), Placement::at(0.0, 0.5, 0.0));
    let screenshot = harness.screenshot();
    assert_color(screenshot.at([-0.25, 0.5, 0.0]), Color::linear(0.5, 0.0, 0.5));
    assert_color(screenshot.at([0.25, 0.5, 0.0]), BLUE);

    let environment = harness.scene.environment_mut();
    (environment.sun, environment.sun_direction) = (GREEN, Vec3::new(0.0, -1.0, -1.0));
    let metallic_roughness = stripes(&[[0, 20, 0, 255], [0, 20, 255, 255]]);
    let material = Material::new(Color::WHITE)
        .with_metallic(1.0)
        .with_metallic_roughness_map(metallic_roughness);
    harness.show(shape(quad(1.0), material), Placement::at(0.0, -0.5, 0.0));
    let screenshot = harness.screenshot();
    assert!(screenshot.at([-0.25, -0.5, 0.0])[1] > 200 && screenshot.at([0.25, -0.5, 0.0])[1] < 20);
}
