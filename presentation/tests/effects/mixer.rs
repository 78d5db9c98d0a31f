//! These tests check the audio samples that the mixer renders for a scene.

use std::f32::consts::TAU;

use throng_presentation::glam::Vec3;
use throng_presentation::{Camera, Mixer, Scene, Sound};

const RATE: usize = 48_000;
const FRAME: usize = RATE / 100;

/// This holds a mixer and a scene whose listener is at the origin, facing -Z.
struct MixerHarness {
    scene: Scene,
    mixer: Mixer,
}

impl MixerHarness {
    fn new() -> Self {
        let mut scene = Scene::new();
        *scene.camera_mut() = Camera::looking_at(Vec3::ZERO, Vec3::NEG_Z);
        Self { scene, mixer: Mixer::new(RATE as u32) }
    }

    /// Runs frames of 10 ms with the scene's clock at `speed`, and returns their samples.
    fn run(&mut self, frames: usize, speed: f64) -> Vec<[f32; 2]> {
        let mut samples = vec![[0.0; 2]; frames * FRAME];
        for frame in samples.chunks_mut(FRAME) {
            self.scene.advance_to(self.scene.time() + 0.01 * speed);
            self.mixer.update(&self.scene);
            self.mixer.render(frame);
        }
        samples
    }

    /// Waits for changes to take effect, and then returns a tenth of a second of samples.
    fn listen(&mut self) -> Vec<[f32; 2]> {
        self.run(10, 1.0);
        self.run(10, 1.0)
    }
}

fn tone(hertz: f32) -> Sound {
    Sound::synthesize(1.0, |time| 0.2 * (TAU * hertz * time).sin()).range(100.0)
}

fn peaks(samples: &[[f32; 2]]) -> [f32; 2] {
    [0, 1].map(|ear| samples.iter().map(|pair| pair[ear].abs()).fold(0.0, f32::max))
}

/// Returns the amplitude of one frequency in the left ear.
fn amplitude_at(samples: &[[f32; 2]], hertz: f32) -> f32 {
    let phases = (0..).map(|index| TAU * hertz * index as f32 / RATE as f32);
    let (sine, cosine) = samples.iter().zip(phases).fold((0.0, 0.0_f32), |sums, (pair, phase)| {
        (sums.0 + pair[0] * phase.sin(), sums.1 + pair[0] * phase.cos())
    });
    2.0 * cosine.hypot(sine) / samples.len() as f32
}

#[test]
fn a_sound_on_the_right_moves_to_the_left_ear_when_the_camera_turns_round() {
    let mut harness = MixerHarness::new();
    harness.scene.play_sound(&tone(440.0), Vec3::X * 5.0, 0.0);
    let [left, right] = peaks(&harness.listen());
    assert!(right > 3.0 * left && left > 0.0, "{left} {right}");
    harness.scene.camera_mut().look_at(Vec3::Z);
    let [left, right] = peaks(&harness.listen());
    assert!(left > 3.0 * right, "{left} {right}");
}

#[test]
fn sound_falls_with_distance_to_silence_at_its_range() {
    for (metres, expected) in
        [(2.0, 0.2), (10.0, 0.2), (25.0, 0.2 / 3.0), (50.0, 0.2 / 9.0), (100.0, 0.0)]
    {
        let mut harness = MixerHarness::new();
        harness.scene.play_sound(&tone(440.0), Vec3::NEG_Z * metres, 0.0);
        let [left, right] = peaks(&harness.listen());
        assert!((left - expected).abs() < 0.002 && left == right, "{metres} m: {left} {right}");
    }
}

#[test]
fn the_cap_keeps_the_loudest() {
    let mut harness = MixerHarness::new();
    harness.scene.set_max_voices(2);
    harness.scene.play_sound(&tone(300.0), Vec3::NEG_Z * 30.0, 0.0);
    assert!(amplitude_at(&harness.listen(), 300.0) > 0.04);
    for (hertz, metres) in [(500.0, 10.0), (700.0, 20.0), (900.0, 25.0)] {
        harness.scene.play_sound(&tone(hertz), Vec3::NEG_Z * metres, 0.2);
    }
    let samples = harness.listen();
    let heard = [300.0, 500.0, 700.0, 900.0].map(|hertz| amplitude_at(&samples, hertz) > 0.005);
    assert_eq!(heard, [false, true, true, false]);
}

#[test]
fn a_pause_is_silent_and_the_sound_goes_on_where_it_stopped() {
    let mut harness = MixerHarness::new();
    let ramp = Sound::synthesize(1.0, |time| 0.4 * time);
    harness.scene.play_sound(&ramp, Vec3::NEG_Z, 0.0);
    let before = harness.run(50, 1.0).last().unwrap()[0];
    assert_eq!(peaks(&harness.run(200, 0.0)[5 * FRAME..]), [0.0; 2]);
    let after = harness.run(5, 1.0).last().unwrap()[0];
    assert!(
        (0.18..0.2).contains(&before) && (0.015..0.035).contains(&(after - before)),
        "{before} {after}"
    );
}

#[test]
fn a_sound_is_heard_from_its_first_sample_to_its_last() {
    let mut harness = MixerHarness::new();
    harness.scene.play_sound(&Sound::synthesize(0.1, |_| 0.25), Vec3::NEG_Z, 0.003);
    let loud = harness.run(30, 1.0).iter().filter(|pair| pair[0] > 0.2).count();
    assert!(loud.abs_diff(RATE / 10) < 8, "{loud}");
}

#[test]
fn a_sound_from_the_past_starts_part_way() {
    let mut harness = MixerHarness::new();
    harness.scene.play_sound(&Sound::synthesize(1.0, |time| 0.4 * time), Vec3::NEG_Z, -0.53);
    let first = harness.run(1, 1.0)[10][0];
    assert!((first - 0.2).abs() < 0.002, "{first}");
}

#[test]
fn a_loop_follows_its_node_and_stops_with_it() {
    let mut harness = MixerHarness::new();
    let node = harness.scene.spawn(Vec3::X * 5.0);
    harness.scene.add(node, tone(440.0));
    harness.run(250, 1.0);
    harness.scene.node_mut(node).unwrap().set_placement(Vec3::X * -5.0);
    let [left, right] = peaks(&harness.listen());
    assert!(left > 0.2 && right < 0.1, "{left} {right}");
    harness.scene.destroy(node);
    assert_eq!(peaks(&harness.listen()), [0.0; 2]);
}

#[test]
fn a_seek_backwards_is_silent() {
    let mut harness = MixerHarness::new();
    harness.scene.play_sound(&tone(440.0), Vec3::NEG_Z, 0.0);
    assert!(peaks(&harness.listen())[0] > 0.1);
    harness.scene.advance_to(0.1);
    assert_eq!(peaks(&harness.listen()), [0.0; 2]);
}

#[test]
fn thirty_two_loud_voices_do_not_clip() {
    let mut harness = MixerHarness::new();
    (0..32).for_each(|_| harness.scene.play_sound(&tone(440.0).volume(2.0), Vec3::NEG_Z, 0.0));
    let [left, _] = peaks(&harness.listen());
    assert!((0.5..0.99).contains(&left), "{left}");
}

#[test]
fn no_wild_number_outlasts_its_frame() {
    let faults: [fn(&mut MixerHarness); 5] = [
        |harness| harness.scene.camera_mut().rotation *= f32::NAN,
        |harness| harness.scene.camera_mut().eye = Vec3::INFINITY,
        |harness| harness.mixer.set_volume(f32::INFINITY),
        |harness| harness.mixer.set_volume(f32::MAX),
        |harness| {
            let blast = Sound::from_samples(48_000, [f32::MAX; 48]).volume(f32::MAX);
            harness.scene.play_sound(&blast, Vec3::X, harness.scene.time() + 0.01);
        },
    ];
    for (index, fault) in faults.into_iter().enumerate() {
        let mut harness = MixerHarness::new();
        let hum = Sound::synthesize(9.0, |time| 0.2 * (TAU * 440.0 * time).sin());
        harness.scene.play_sound(&hum, Vec3::X, 0.0);
        let (before, camera) = (peaks(&harness.listen()), *harness.scene.camera());
        fault(&mut harness);
        let mut samples = harness.run(1, 1.0);
        *harness.scene.camera_mut() = camera;
        harness.mixer.set_volume(1.0);
        samples.extend(harness.run(200, 1.0));
        assert!(samples.as_flattened().iter().all(|sample| sample.abs() <= 1.0), "fault {index}");
        assert!((peaks(&harness.listen())[1] - before[1]).abs() < 0.01, "fault {index}");
    }
}

#[test]
fn opacity_leaves_a_childs_sound_alone() {
    let mut harness = MixerHarness::new();
    let [parent, child] = [Vec3::X; 2].map(|place| harness.scene.spawn(place));
    harness.scene.set_parent(child, Some(parent)).unwrap();
    harness.scene.add(child, tone(440.0));
    harness.scene.node_mut(parent).unwrap().set_opacity(0.0);
    assert!(peaks(&harness.listen())[1] > 0.2);
}
