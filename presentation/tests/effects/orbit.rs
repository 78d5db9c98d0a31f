//! These tests check how the orbiting camera pans, turns and zooms.

use throng_presentation::glam::{Vec2, Vec3};
use throng_presentation::{Camera, Orbit};

const SIZE: [u32; 2] = [800, 600];

#[test]
fn an_orbit_starts_as_the_camera_that_looks_the_same_way() {
    let (eye, target) = (Vec3::new(-30.0, 20.0, 5.0), Vec3::new(1.0, 2.0, 3.0));
    let (ours, plain) = (Orbit::looking_at(eye, target).camera(), Camera::looking_at(eye, target));
    assert!(ours.eye.abs_diff_eq(eye, 1e-4));
    assert!(ours.rotation.dot(plain.rotation).abs() > 0.99999);
}

#[test]
fn the_target_follows_a_pan_from_above_and_from_the_side() {
    for (eye, orthographic) in
        [(Vec3::splat(20.0), false), (Vec3::X * 20.0, false), (Vec3::splat(20.0), true)]
    {
        let mut orbit = Orbit::looking_at(eye, Vec3::ZERO);
        orbit.orthographic = orthographic;
        orbit.pan(Vec2::new(10.0, -6.0), SIZE);
        let pixel = orbit.camera().project(Vec3::ZERO, SIZE).unwrap();
        assert!(pixel.abs_diff_eq(Vec2::new(410.0, 294.0), 0.2), "{pixel}");
    }
}

#[test]
fn turning_and_zooming_stop_at_their_limits() {
    let mut orbit = Orbit::looking_at(Vec3::new(0.0, 6.0, 8.0), Vec3::ZERO);
    orbit.turn(0.0, -9.0);
    assert!(orbit.camera().eye.y > 0.0);
    orbit.turn(0.0, 9.0);
    orbit.zoom(0.0);
    assert!(orbit.camera().eye.abs_diff_eq(Vec3::Y * 0.1, 1e-5));
}
