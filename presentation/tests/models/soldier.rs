//! These tests check that the built-in character keeps what its documentation promises.

use throng_presentation::Model;
use throng_presentation::glam::Vec3;

fn vertices(clip: &str, time: f32) -> Vec<Vec3> {
    let soldier = Model::soldier();
    soldier.triangles_at(Some(soldier.clip_index(clip).unwrap()), time).into_flattened()
}

fn bone(name: &str, clip: &str, time: f32) -> Vec3 {
    let soldier = Model::soldier();
    let (bone, clip) = (soldier.bone_index(name).unwrap(), soldier.clip_index(clip).unwrap());
    soldier.bone_position(bone, Some(clip), time)
}

fn seconds(clip: &str) -> f32 {
    Model::soldier().clips().find(|it| it.name() == clip).unwrap().seconds()
}

#[test]
fn the_soldier_is_a_small_model_of_human_height_with_cloth_to_tint() {
    let soldier = Model::soldier();
    let (min, max) = soldier.bounds();
    assert!(min.y.abs() < 1e-3 && (1.8..1.95).contains(&max.y), "{min} to {max}");
    assert!((1_000..=1_800).contains(&soldier.triangle_count()));
    assert_eq!((soldier.bones().len(), soldier.materials().len()), (22, 2));
    for model in [soldier, Model::shield(), Model::arrow()] {
        assert!(model.parts().any(|part| part == "cloth"), "{}", model.name());
    }
    assert!(bone("hand.l", "Idle", 0.0).x > 0.0 && bone("hand.r", "Idle", 0.0).x < 0.0);
}

#[test]
fn props_lie_along_their_stated_axes() {
    let longest = |model: Model| (model.bounds().1 - model.bounds().0).max_position();
    assert_eq!(
        [Model::sword(), Model::bow(), Model::torch(), Model::arrow()].map(longest),
        [1, 1, 1, 2]
    );
    let top = Model::torch().bounds().1.y;
    assert!((top - 0.25..top).contains(&Model::TORCH_FLAME.y));
}

#[test]
fn whatever_touches_the_ground_moves_back_at_the_gaits_speed() {
    const STEP: f32 = 1.0 / 60.0;
    for (clip, speed) in [("Walk", 1.5), ("Run", 4.0)] {
        let mut touches = 0;
        for frame in 0..(seconds(clip) / STEP).round() as u8 {
            let time = f32::from(frame) * STEP;
            for (now, next) in vertices(clip, time).into_iter().zip(vertices(clip, time + STEP)) {
                assert!(now.y > -0.01, "{clip} at {time} s is in the ground at {now}");
                if now.y.max(next.y) < 0.001 {
                    let slide = (next + speed * STEP * Vec3::Z).distance(now);
                    assert!(slide < 0.003, "{clip} at {time} s slides {slide} m");
                    touches += 1;
                }
            }
        }
        assert!(touches > 100, "{clip} has {touches} touches");
    }
}

#[test]
fn the_left_foot_lands_first_and_the_right_half_way() {
    for clip in ["Walk", "Run"] {
        for (foot, phase) in [("foot.l", 0.0), ("foot.r", 0.5)] {
            let ankle = bone(foot, clip, phase * seconds(clip));
            assert!(ankle.z > 0.2 && ankle.y < 0.15, "{clip}: {foot} is at {ankle}");
        }
    }
}

#[test]
fn every_clip_but_the_deaths_ends_as_it_starts() {
    for clip in ["Idle", "Walk", "Run", "Attack", "Shoot", "Hit", "Jump"] {
        let mut pairs = vertices(clip, 0.0).into_iter().zip(vertices(clip, seconds(clip)));
        assert!(pairs.all(|(first, last)| first.distance(last) < 1e-3), "{clip}");
    }
}

#[test]
fn the_blow_comes_from_above_and_reaches_furthest_as_it_lands() {
    let hand = |time| bone("hand.r", "Attack", time);
    assert!(hand(0.2).y > 1.6 && hand(0.2).z < 0.0);
    assert!([0.1, 0.25, 0.3, 0.45, 0.6].iter().all(|&time| hand(time).z < hand(0.35).z));
}

#[test]
fn the_deaths_end_flat_on_the_ground_on_opposite_sides() {
    for (clip, way) in [("Death", -1.0), ("Death2", 1.0)] {
        for vertex in vertices(clip, seconds(clip)) {
            assert!((-0.11..0.4).contains(&vertex.y), "{clip}: {vertex}");
        }
        assert!(way * bone("head", clip, seconds(clip)).z > 1.0, "{clip}");
    }
}
