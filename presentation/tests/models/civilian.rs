//! These tests check the size of the built-in civilians, and how they step at each speed.

use throng_presentation::glam::{Vec3, vec3};
use throng_presentation::{Attachment, Civilian, Model, Placement, Scene};

const RATE: f32 = 400.0;

fn everyone() -> impl Iterator<Item = Civilian> {
    (0..Civilian::VARIANTS).map(Civilian::variant).chain([Civilian::mannequin()])
}

/// Moves a civilian along +Z, and returns where a bone is in the world `RATE` times a second.
fn track(civilian: Civilian, speed: f32, bone: &str, seconds: f32) -> Vec<Placement> {
    let mut scene = Scene::new();
    let node = scene.spawn_look(civilian.look(), Vec3::ZERO).unwrap();
    scene.node_mut(node).unwrap().set_parameter(Civilian::SPEED, speed).unwrap();
    let sample = |frame: u32| {
        let time = frame as f32 / RATE;
        scene.advance_to(time.into());
        let bone = scene.node(node).unwrap().bone(bone).unwrap();
        Placement::from(speed * time * Vec3::Z).then(&bone)
    };
    (0..(seconds * RATE) as u32).map(sample).collect()
}

/// Returns the steps a second, from how often the left foot passes the right.
fn cadence(speed: f32) -> f32 {
    let [left, right] = ["foot.l", "foot.r"].map(|it| track(Civilian::mannequin(), speed, it, 7.0));
    let ahead: Vec<bool> = left
        .iter()
        .zip(right)
        .map(|(left, right)| left.translation.z > right.translation.z)
        .collect();
    let passes: Vec<_> = (1..ahead.len()).filter(|&at| ahead[at] && !ahead[at - 1]).collect();
    2.0 * RATE * (passes.len() - 1) as f32 / (passes[passes.len() - 1] - passes[0]) as f32
}

#[test]
fn every_civilian_has_a_human_size_and_a_few_thousand_triangles() {
    for civilian in everyone() {
        let model = civilian.model();
        let (min, max) = model.bounds();
        assert!(min.y.abs() < 1e-3 && max.y == civilian.height(), "{}", model.name());
        assert!((1.6..1.85).contains(&max.y), "{} is {} m tall", model.name(), max.y);
        assert!((0.42..0.49).contains(&(max.x - min.x)), "{}: {min} to {max}", model.name());
        assert!((2_000..4_000).contains(&model.triangle_count()), "{}", model.name());
    }
}

#[test]
fn a_walker_is_hardly_wider_than_when_standing() {
    for model in everyone().map(Civilian::model) {
        for clip in ["Idle", "Shuffle", "Walk"].map(|name| model.clip_index(name).unwrap()) {
            let seconds = model.clips().nth(clip).unwrap().seconds();
            for eighth in 0..8_u8 {
                let (min, max) = model.bounds_at(Some(clip), seconds * f32::from(eighth) / 8.0);
                assert!(max.x - min.x < 0.53, "{} in clip {clip}: {min} to {max}", model.name());
            }
        }
    }
}

#[test]
fn variants_wrap_round_and_share_their_models() {
    assert!(Civilian::variant(Civilian::VARIANTS + 2).model() == Civilian::variant(2).model());
    assert!(Civilian::variant(1).model() != Civilian::variant(2).model());
    assert_ne!(Civilian::variant(Civilian::VARIANTS), Civilian::mannequin());
}

#[test]
fn the_mannequin_is_all_cloth_and_the_others_have_an_untinted_body() {
    for civilian in everyone() {
        let wanted: &[&str] =
            if civilian == Civilian::mannequin() { &["cloth"] } else { &["body", "cloth"] };
        assert_eq!(Vec::from_iter(civilian.model().parts()), wanted);
        let look = civilian.look().attach(Attachment::new(Model::torch(), "hand.r"));
        let mut scene = Scene::new();
        let node = scene.spawn_look(look, Vec3::ZERO).unwrap();
        assert_eq!(scene.node(node).unwrap().tint().to_bytes(), civilian.color().to_bytes());
    }
}

#[test]
fn cadence_is_slow_in_a_queue_and_natural_in_a_walk_and_a_run() {
    for (speed, wanted) in [(0.1, 0.6..0.9), (0.5, 1.1..1.4), (1.3, 1.8..1.9), (3.0, 2.6..2.9)] {
        let found = cadence(speed);
        assert!(wanted.contains(&found), "{found} steps a second at {speed} m/s");
    }
}

#[test]
fn steps_get_both_quicker_and_longer_with_speed() {
    let speeds = [0.1, 0.25, 0.6, 1.0, 1.3, 1.7, 2.6, 3.5, 5.0, 6.0];
    let steps = speeds.map(|speed| (cadence(speed), speed));
    for [(slow, low), (quick, high)] in steps.array_windows().copied() {
        assert!(quick > slow && high / quick > low / slow, "from {low} to {high} m/s: {steps:?}");
    }
}

#[test]
fn a_foot_on_the_ground_stays_put_at_any_speed() {
    // Most of these speeds fall between two clips, where blending is least exact.
    let speeds = [0.05, 0.1, 0.17, 0.25, 0.6, 1.05, 1.3, 1.65, 2.1, 2.6, 3.6, 5.1, 6.0];
    // These are the shortest, the tallest and the standard figure.
    for civilian in [Civilian::variant(7), Civilian::variant(2), Civilian::mannequin()] {
        let model = civilian.model();
        let ankle = model.bone_position(model.bone_index("foot.l").unwrap(), None, 0.0).y;
        let heel = ankle * vec3(0.0, -1.0, -0.75);
        for speed in speeds {
            for (bone, point) in [("foot.l", heel), ("toe.l", Vec3::ZERO), ("toe.r", Vec3::ZERO)] {
                let path = track(civilian, speed, bone, 3.0);
                let path = Vec::from_iter(path.iter().map(|bone| bone.transform_point(point)));
                let place = format!("{}, {bone} at {speed} m/s", model.name());
                assert!(path.iter().all(|at| at.y > -0.01), "{place} sinks");
                let contacts = Vec::from_iter(path.split(|at| at.y > 0.003));
                let touching: usize = contacts.iter().map(|contact| contact.len()).sum();
                assert!(touching > path.len() / 16, "{place} hardly touches the ground");
                for contact in contacts {
                    let slides = contact.iter().map(|at| (at - contact[0]).with_y(0.0).length());
                    let slide = slides.fold(0.0, f32::max);
                    assert!(slide < 0.02, "{place} slides {slide} m");
                }
            }
        }
    }
}

#[test]
fn a_walker_always_has_a_foot_down_and_a_runner_leaves_the_ground() {
    let model = Civilian::mannequin().model();
    for (name, flies) in [("Shuffle", false), ("Walk", false), ("Jog", true), ("Run", true)] {
        let clip = model.clip_index(name).unwrap();
        let seconds = model.clips().nth(clip).unwrap().seconds();
        let lowest = |step: u8| model.bounds_at(Some(clip), seconds * f32::from(step) / 24.0).0.y;
        assert!((0..24).all(|step| lowest(step) > -0.005), "{name} is in the ground");
        assert_eq!((0..24).any(|step| lowest(step) > 0.01), flies, "{name}");
    }
}

#[test]
fn every_clip_ends_as_it_starts() {
    let model = Civilian::variant(0).model();
    for (index, clip) in model.clips().enumerate() {
        let [first, last] = [0.0, clip.seconds()]
            .map(|time| model.triangles_at(Some(index), time).into_flattened());
        assert!(first.iter().zip(last).all(|(a, b)| a.distance(b) < 1e-3), "{}", clip.name());
    }
}
