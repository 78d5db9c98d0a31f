//! These tests check soft shadows, and the shadows' distance and resolution.

use throng_presentation::glam::Vec3;
use throng_presentation::{Camera, Color, Look, Mesh, Model, Placement, Settings};

use crate::harness::{Harness, SIDE, Screenshot};

/// Makes a scene that looks from `eye` at the origin of wide ground, under a sun whose light travels
/// along `sun_direction` and makes that ground nearly white.
fn sunlit_ground(eye: Vec3, sun_direction: Vec3, settings: Settings) -> Harness {
    let mut harness = Harness::orthographic(1.0);
    *harness.renderer.settings_mut() = settings.with_shadows(true);
    *harness.scene.camera_mut() = Camera::looking_at(eye, Vec3::ZERO);
    let (environment, light) =
        (harness.scene.environment_mut(), -0.8 / sun_direction.normalize().y);
    (environment.sun_direction, environment.sun) =
        (sun_direction, Color::linear(light, light, light));
    (environment.sky_light, environment.ground_light) = (Color::BLACK, Color::BLACK);
    harness.show(Model::ground(500.0, Color::WHITE), Placement::IDENTITY);
    harness
}

/// Makes a scene in which a long rail's shadow runs slantwise across the middle of the picture. The
/// sun is 7 degrees up.
fn rail_at_sunset(settings: Settings) -> Harness {
    let sun_direction = Vec3::new(0.0, -0.12, 1.0);
    let mut harness = sunlit_ground(Vec3::new(0.0, 5.0, 0.01), sun_direction, settings);
    let rail = Model::shape(Mesh::cuboid(Vec3::new(30.0, 1.0, 0.05)), Color::WHITE);
    let tilt = throng_presentation::glam::Quat::from_rotation_z(0.02);
    harness.show(rail, Placement::at(0.0, 0.5, -1.0 / 0.12).with_rotation(tilt));
    harness
}

/// Returns how many pixels of each column are lit, which is where the shadow's edge crosses it.
fn edge(screenshot: &Screenshot) -> Vec<f32> {
    let light = |x: usize, y: usize| {
        Color::from_bytes(screenshot.pixels()[y * SIDE as usize + x]).to_linear().x
    };
    let column = |x| (64..192).map(|y| light(x, y)).sum::<f32>() / light(x, 192);
    (32..224).map(column).collect()
}

/// Returns how far the edge strays from a straight line, in pixels.
fn jaggedness(screenshot: &Screenshot) -> f32 {
    let edge = edge(screenshot);
    let slope = (edge[edge.len() - 1] - edge[0]) / (edge.len() - 1) as f32;
    assert!(slope.abs() > 0.1, "no edge crosses the picture");
    let strays = edge.iter().enumerate().map(|(x, place)| place - slope * x as f32);
    strays.clone().fold(f32::MIN, f32::max) - strays.fold(f32::MAX, f32::min)
}

#[test]
fn a_straight_edge_casts_a_straight_shadow_under_a_low_sun() {
    let [plain, soft] = [false, true].map(|is_soft| {
        jaggedness(&rail_at_sunset(Settings::default().with_soft_shadows(is_soft)).screenshot())
    });
    assert!(soft < 2.0 && 2.0 * soft < plain, "{plain} {soft}");
}

#[test]
fn more_texels_or_a_shorter_distance_make_shadows_sharper() {
    let blurred_pixels = |settings: Settings| {
        let mut harness =
            sunlit_ground(Vec3::new(0.0, 2.0, 0.01), Vec3::new(-1.0, -2.0, -1.0), settings);
        harness.show(Model::shape(Mesh::cube(0.5), Color::WHITE), Vec3::new(1.5, 3.0, 1.5));
        harness.show(Model::shape(Mesh::cube(90.0), Color::WHITE), Vec3::X * -900.0);
        harness.screenshot().pixels().iter().filter(|pixel| (30..200).contains(&pixel[0])).count()
    };
    let soft = Settings::default().with_soft_shadows(true);
    let [coarse, usual, fine] =
        [512, 2048, 4096].map(|texels| blurred_pixels(soft.with_shadow_resolution(texels)));
    assert!(coarse > 2 * usual && 2 * usual > 3 * fine && fine > 0, "{coarse} {usual} {fine}");
    let near = blurred_pixels(soft.with_shadow_distance(10.0));
    assert!(3 * near < 2 * usual && near > 0, "{near} {usual}");
}

#[test]
fn shadows_fade_out_at_their_distance() {
    for is_soft in [false, true] {
        let settings = Settings::default().with_soft_shadows(is_soft).with_shadow_distance(40.0);
        let (eye, sun_direction) = (Vec3::new(0.0, 10.0, 25.0), Vec3::new(-1.0, -1.0, 0.0));
        let mut harness = sunlit_ground(eye, sun_direction, settings);
        let beam = Model::shape(Mesh::cuboid(Vec3::new(4.0, 0.1, 200.0)), Color::WHITE);
        harness.show(beam, Vec3::new(30.0, 30.0, 0.0));
        let screenshot = harness.screenshot();
        let [near, fading, far] = [0.0, -9.5, -16.0].map(|z| screenshot.at([0.0, 0.0, z])[0]);
        assert!(near < 10 && (60..210).contains(&fading) && far > 220, "{near} {fading} {far}");
    }
}

#[test]
fn soft_shadows_leave_no_acne_and_reach_the_top_of_a_tall_thing() {
    for height in [0.06, 0.3, 1.0, 1e6] {
        let settings = Settings::default().with_soft_shadows(true);
        let sun_direction = Vec3::new(-0.6, -height, -0.8);
        let mut harness = sunlit_ground(Vec3::new(0.0, 3.0, 12.0), sun_direction, settings);
        // Unlike level ground, a slab casts shadows, so it could shade itself.
        harness.show(
            Model::shape(Mesh::cuboid(Vec3::new(300.0, 0.2, 300.0)), Color::WHITE),
            Vec3::ZERO,
        );
        let shadowed = harness.screenshot();
        harness.renderer.settings_mut().shadows = false;
        assert_eq!(harness.screenshot().differences(&shadowed, 3), 0, "with the sun at {height}");
    }

    let settings = Settings::default().with_soft_shadows(true);
    let sun_direction = Vec3::new(0.0, -0.1, -1.0);
    let mut harness = sunlit_ground(Vec3::new(0.0, 12.0, 6.0), sun_direction, settings);
    harness.scene.camera_mut().look_at(Vec3::Y * 12.0);
    let tower = || Look::new(Model::shape(Mesh::cuboid(Vec3::new(1.0, 30.0, 1.0)), Color::WHITE));
    harness.show(tower(), Vec3::ZERO);
    let lit = harness.screenshot().at([0.0, 12.0, 0.5])[0];
    harness.show(tower(), Vec3::Z * 12.0);
    assert!(lit > 200 && harness.screenshot().at([0.0, 12.0, 0.5])[0] < 10);
}

#[test]
fn a_thin_shadow_that_runs_into_the_distance_pales_with_no_seam_between_cascades() {
    let settings = Settings::default().with_soft_shadows(true).with_shadow_resolution(512);
    let mut harness = sunlit_ground(Vec3::new(0.0, 3.0, 6.0), Vec3::new(1.0, -1.0, 0.0), settings);
    let rail = Model::shape(Mesh::cuboid(Vec3::new(0.1, 0.1, 1.0)), Color::WHITE);
    (-90..5).for_each(|z| _ = harness.show(rail.clone(), Placement::at(-1.0, 1.0, z as f32)));
    let screenshot = harness.screenshot();
    let darkest =
        |y: usize| screenshot.pixels()[y * SIDE as usize..][122..134].iter().map(|it| it[0]).min();
    let rows: Vec<u8> = (70..250).filter_map(darkest).collect();
    let step = rows.windows(2).map(|pair| pair[0].abs_diff(pair[1])).max().unwrap();
    let range = rows.iter().max().unwrap() - rows.iter().min().unwrap();
    assert!(range > 40 && step < range / 4, "{rows:?}");
}
