//! These tests check which sounds a scene holds as voices, with no mixer.

use throng_presentation::glam::Vec3;
use throng_presentation::{Scene, Sound};

fn hum() -> Sound {
    Sound::synthesize(3.0, |time| (time * 1000.0).sin())
}

#[test]
fn a_voice_ends_on_time_by_its_pitch_and_its_true_age() {
    let mut scene = Scene::new();
    scene.advance_to(10.0);
    scene.play_sound(&hum(), Vec3::ZERO, 9.0);
    scene.play_sound(&hum().pitch(2.0), Vec3::ZERO, 10.0);
    scene.play_sound(&hum(), Vec3::ZERO, 7.0);
    for (seconds, voices) in [(11.4, 2), (11.5, 1), (11.9, 1), (12.0, 0)] {
        scene.advance_to(seconds);
        assert_eq!(scene.counts().voices, voices, "at {seconds} s");
    }
}

#[test]
fn a_sound_out_of_earshot_or_of_nowhere_takes_no_voice() {
    let mut scene = Scene::new();
    scene.play_sound(&hum().range(10.0), scene.camera().eye + Vec3::X * 10.5, 0.0);
    scene.play_sound(&hum(), Vec3::NAN, 0.0);
    scene.play_sound(&hum(), Vec3::ZERO, f64::INFINITY);
    scene.play_sound(&Sound::from_samples(8000, []), Vec3::ZERO, 0.0);
    assert_eq!(scene.counts().voices, 0);
}

#[test]
fn loops_keep_to_the_cap_and_end_with_their_nodes() {
    let (mut scene, hum) = (Scene::new(), hum());
    let nodes: Vec<_> = (0..100).map(|_| scene.spawn(Vec3::ZERO)).collect();
    nodes.iter().for_each(|&node| assert!(scene.add(node, hum.clone())));
    scene.advance_to(100.0);
    assert_eq!(scene.counts().voices, 32);
    nodes[1..].iter().for_each(|&node| assert!(scene.destroy(node)));
    scene.advance_to(101.0);
    assert_eq!(scene.counts().voices, 1);
    scene.node_mut(nodes[0]).unwrap().set_visible(false);
    scene.advance_to(102.0);
    assert_eq!(scene.counts().voices, 0);
}
