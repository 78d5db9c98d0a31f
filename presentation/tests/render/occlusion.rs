//! These tests check ambient occlusion.

use throng_presentation::glam::Vec3;
use throng_presentation::{
    Camera, Color, Environment, Fog, Material, Mesh, Model, NodeId, Placement, Projection, Settings,
};

use crate::harness::{Harness, SIDE, Screenshot};

const ORTHOGRAPHIC: Projection = Projection::Orthographic { height: 6.0, far: 100.0 };
/// This point of the ground lies just in front of the block.
const FOOT: Vec3 = Vec3::new(0.0, 0.0, 0.56);

/// Makes a scene with a block of one metre on wide ground, under an overcast sky.
fn block_on_ground(projection: Option<Projection>, samples: u32) -> (Harness, NodeId) {
    let mut harness = Harness::orthographic(1.0);
    *harness.renderer.settings_mut() = Settings::default().with_samples(samples);
    let camera = Camera::looking_at(Vec3::new(1.0, 4.0, 6.0), Vec3::ZERO);
    *harness.scene.camera_mut() = camera.with_projection(projection.unwrap_or(camera.projection));
    *harness.scene.environment_mut() = Environment::studio();
    harness.scene.environment_mut().sun = Color::BLACK;
    harness.show(Model::ground(500.0, Color::WHITE), Placement::IDENTITY);
    let block = harness.show(Model::shape(Mesh::cube(1.0), Color::WHITE), Vec3::Y * 0.5);
    (harness, block)
}

/// Draws the scene without occlusion, and then with it.
fn before_and_after(harness: &mut Harness) -> [Screenshot; 2] {
    [0.0, 1.0].map(|strength| {
        harness.renderer.settings_mut().ambient_occlusion = strength;
        harness.screenshot()
    })
}

fn darkening([before, after]: &[Screenshot; 2], point: Vec3) -> i32 {
    i32::from(before.at(point)[1]) - i32::from(after.at(point)[1])
}

#[test]
fn the_ground_darkens_smoothly_towards_a_block_and_nowhere_else() {
    for (projection, samples) in
        [(None, 1), (None, 4), (Some(ORTHOGRAPHIC), 1), (Some(ORTHOGRAPHIC), 4)]
    {
        let (mut harness, _) = block_on_ground(projection, samples);
        let pair = before_and_after(&mut harness);
        let outwards = [0.0, 0.2, 0.45, 1.3].map(|z| darkening(&pair, FOOT + Vec3::Z * z));
        assert!(outwards[0] > 25 && outwards[3].abs() <= 1, "{outwards:?}");
        assert!(outwards.is_sorted_by(|near, far| near > far), "{outwards:?}");
        assert!(darkening(&pair, Vec3::Y).abs() <= 1, "the block's top is open to the sky");
        let after = &pair[1];
        let start =
            harness.scene.camera().project(FOOT + Vec3::Z * 0.3, [SIDE; 2]).unwrap().as_uvec2();
        let row = &after.pixels()[(start.y * SIDE + start.x) as usize - 8..][..17];
        assert!(
            row.windows(2).all(|two| two[0][1].abs_diff(two[1][1]) <= 2),
            "it is noisy: {row:?}"
        );
    }
}

#[test]
fn open_ground_and_what_lies_far_behind_a_figure_are_not_darkened() {
    for projection in [None, Some(ORTHOGRAPHIC)] {
        let (mut harness, block) = block_on_ground(projection, 4);
        harness.scene.destroy(block);
        harness.show(Model::shape(Mesh::cube(1.0), Color::WHITE), Vec3::new(0.4, 2.0, 2.5));
        let [before, after] = before_and_after(&mut harness);
        assert!(after.differences(&before, 3) < 20, "{}", after.differences(&before, 3));
    }
}

#[test]
fn occlusion_holds_still_under_a_moving_camera() {
    let (mut harness, _) = block_on_ground(Some(ORTHOGRAPHIC), 1);
    let seen = [(); 5].map(|()| {
        harness.scene.camera_mut().eye.x += 0.031;
        darkening(&before_and_after(&mut harness), FOOT + Vec3::Z * 0.25)
    });
    assert!(seen.iter().all(|one| *one > 8 && (one - seen[0]).abs() <= 3), "{seen:?}");
}

#[test]
fn fog_and_glowing_surfaces_are_not_darkened() {
    let (mut harness, _) = block_on_ground(None, 1);
    let clear = darkening(&before_and_after(&mut harness), FOOT);
    harness.scene.environment_mut().fog = Some(Fog::between(0.0, 12.0));
    let hazy = darkening(&before_and_after(&mut harness), FOOT);
    harness.scene.environment_mut().fog = Some(Fog::between(0.0, 5.0));
    let hidden = darkening(&before_and_after(&mut harness), FOOT);
    assert!(hazy > 0 && 3 * hazy < 2 * clear && hidden == 0, "{clear} {hazy} {hidden}");

    harness.scene.environment_mut().fog = None;
    let lamp = Material::new(Color::BLACK).with_metallic(1.0).with_emissive(Color::WHITE, 0.6);
    // Some rasterisers draw the wide ground over anything within a few centimetres of it.
    harness.show(Model::shape(Mesh::plane(3.0, 3.0), lamp), Vec3::Y * 0.06);
    assert!(darkening(&before_and_after(&mut harness), FOOT) <= 1);
}

#[test]
fn a_fading_figure_takes_its_occlusion_with_it() {
    let (mut harness, block) = block_on_ground(None, 4);
    harness.renderer.settings_mut().smooth_fades = true;
    let seen = [1.0, 0.98, 0.6, 0.4, 0.02].map(|opacity| {
        harness.node(block).set_opacity(opacity);
        darkening(&before_and_after(&mut harness), FOOT + Vec3::Z * 0.1)
    });
    assert!(seen[0] - seen[1] <= 3 && seen[4] <= 2, "{seen:?}");
    assert!(seen[1..].is_sorted_by(|more, less| more > less), "{seen:?}");
}

#[test]
fn the_radius_suits_occlusion_to_a_scene_of_any_scale() {
    let seen = [1.0, 0.001, 1000.0].map(|scale: f32| {
        let mut harness = Harness::orthographic(1.0);
        let lens = Projection::Perspective { angle: 0.8, near: 0.1 * scale };
        let eye = Vec3::new(1.0, 4.0, 6.0) * scale;
        *harness.scene.camera_mut() = Camera::looking_at(eye, Vec3::ZERO).with_projection(lens);
        harness.renderer.settings_mut().occlusion_radius = scale;
        harness.show(Model::ground(9.0 * scale, Color::hex(0xa0a0a0)), Placement::IDENTITY);
        harness.show(Model::shape(Mesh::cube(scale), Color::WHITE), Vec3::Y * 0.5 * scale);
        darkening(&before_and_after(&mut harness), FOOT * scale)
    });
    assert!(seen.iter().all(|one| *one > 10 && (one - seen[0]).abs() <= 2), "{seen:?}");
}
