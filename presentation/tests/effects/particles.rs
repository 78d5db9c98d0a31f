//! These tests check when particles are born and when they end, which needs no GPU.

use throng_presentation::glam::Vec3;
use throng_presentation::{Emitter, NodeId, Scene};

fn stream() -> Emitter {
    Emitter::new().rate(100.0).life(2.0, 2.0)
}

fn scene_with(emitter: Emitter) -> (Scene, NodeId) {
    let mut scene = Scene::new();
    let node = scene.spawn(Vec3::ZERO);
    scene.add(node, emitter);
    scene.advance_to(0.0);
    (scene, node)
}

fn count_at(scene: &mut Scene, seconds: f64) -> usize {
    scene.advance_to(seconds);
    scene.counts().particles
}

#[test]
fn a_burst_from_the_past_ends_by_its_true_age() {
    let (mut scene, puff) = (Scene::new(), Emitter::new().count(30).life(1.0, 1.0));
    scene.advance_to(10.0);
    scene.burst(&puff, Vec3::ZERO, 9.25);
    scene.burst(&puff, Vec3::ZERO, 8.0);
    assert_eq!(count_at(&mut scene, 10.24), 30);
    assert_eq!(count_at(&mut scene, 10.25), 0);
}

#[test]
fn a_stream_makes_the_same_number_at_any_frame_rate_and_any_hour() {
    for start in [0.0, 12.0 * 3600.0] {
        for frames in [1, 7, 60, 1000] {
            let (mut scene, node) = scene_with(Emitter::new());
            scene.remove::<Emitter>(node);
            scene.advance_to(start);
            scene.add(node, stream());
            for frame in 0..=frames {
                scene.advance_to(start + 1.5 * f64::from(frame) / f64::from(frames));
            }
            assert_eq!(scene.counts().particles, 150, "{frames} frames from {start} s");
        }
    }
}

#[test]
fn particles_outlive_their_node_and_end_in_their_own_time() {
    let (mut scene, node) = scene_with(stream());
    scene.advance_to(1.0);
    scene.destroy(node);
    assert_eq!(count_at(&mut scene, 1.5), 100);
    assert_eq!(count_at(&mut scene, 2.5), 50);
    scene.advance_to(3.0);
    assert_eq!(scene.counts(), Scene::new().counts());
}

#[test]
fn a_stream_that_is_off_hidden_or_paused_makes_nothing() {
    let (mut scene, node) = scene_with(stream());
    scene.get_mut::<Emitter>(node).unwrap().set_on(false);
    assert_eq!(count_at(&mut scene, 0.5), 0);
    scene.get_mut::<Emitter>(node).unwrap().set_on(true);
    scene.node_mut(node).unwrap().set_visible(false);
    assert_eq!(count_at(&mut scene, 1.0), 0);
    scene.node_mut(node).unwrap().set_visible(true);
    assert_eq!(count_at(&mut scene, 1.0), 0);
    scene.get_mut::<Emitter>(node).unwrap().set_flow(2.0);
    assert_eq!(count_at(&mut scene, 1.5), 100);
}

#[test]
fn a_leap_of_an_hour_makes_one_life_of_particles() {
    let (mut scene, _) = scene_with(stream());
    assert_eq!(count_at(&mut scene, 3600.0), 200);
}

#[test]
fn going_back_ends_everything_and_warm_streams_start_full() {
    let (mut scene, _) = scene_with(stream().and(stream().rate(10.0).warm()));
    assert_eq!(scene.counts().particles, 20);
    scene.advance_to(5.0);
    scene.burst(&stream(), Vec3::ZERO, 5.0);
    assert_eq!(count_at(&mut scene, 4.0), 20);
    scene.clear_effects();
    assert_eq!(scene.counts().particles, 0);
}

#[test]
fn a_full_scene_keeps_to_its_cap_and_refuses_far_bursts_first() {
    let (mut scene, cloud) = (Scene::new(), Emitter::new().count(1000));
    let mut fill = |place| {
        (0..1000).for_each(|_| scene.burst(&cloud, place, 0.0));
        scene.counts().particles
    };
    let far = fill(Vec3::X * 2000.0);
    let near = fill(Vec3::ZERO);
    assert!((Emitter::MAX_PARTICLES / 2..Emitter::MAX_PARTICLES * 6 / 10).contains(&far), "{far}");
    assert!((Emitter::MAX_PARTICLES * 9 / 10..=Emitter::MAX_PARTICLES).contains(&near), "{near}");
}

#[test]
fn numbers_that_are_not_finite_leave_nothing_behind() {
    let (mut scene, node) = scene_with(Emitter::new().rate(f32::INFINITY).life(f32::NAN, f32::NAN));
    scene.burst(&stream(), Vec3::NAN, 0.0);
    scene.burst(&stream(), Vec3::ZERO, f64::INFINITY);
    scene.advance_to(1.0);
    scene.advance_to(1e300);
    scene.destroy(node);
    assert_eq!(count_at(&mut scene, 2e300), 0);
}
