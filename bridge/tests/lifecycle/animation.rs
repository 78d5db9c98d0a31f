//! These tests check that a pose is continuous in time, and that the same captures give the same
//! pose at any frame rate, in view or not.

use throng::{Animator, Color, Entity, Motion, OneShot, Prefab, Transform, Visual, World, secs};

use crate::harness::{Harness, ROUTES, Speed, assert_at, assert_near, each_route};
use crate::test_model::test_model;

fn spawn_animated(harness: &mut Harness, animator: Animator, speed: f32) -> Entity {
    harness.prefab("elf", Prefab::new(test_model()).animator(animator));
    harness.world.spawn((Transform::IDENTITY, Visual::new("elf"), Speed(speed)))
}

fn footsteps() -> Animator {
    Animator::blend("speed", [(1.0, "Walk"), (3.0, "Run")])
        .marker("Walk", secs(0.5), "step")
        .marker("Run", secs(0.2), "step")
}

#[test]
fn the_first_frame_shows_the_clips_pose() {
    each_route(|harness| {
        let elf = spawn_animated(harness, Animator::states("speed", ["Idle", "Reach"]), 1.0);
        let orc = harness.spawn("orc", 0.0);
        harness.run(1);
        assert_at(harness.bone(harness.companion(orc), "hand"), [1.0, 1.0, 0.0]);
        assert_at(harness.bone(harness.companion(elf), "hand"), [50.0, 1.0, 0.0]);
    });
}

#[cfg(feature = "render")]
#[test]
fn a_limb_that_reaches_into_view_from_outside_it_is_drawn() {
    use throng::glam::Vec3;
    use throng::{Camera, Gpu, Offscreen, Renderer, Settings};

    let gpu = Gpu::new().unwrap();
    let target = Offscreen::new(&gpu, 16, 16).unwrap();
    let mut renderer = Renderer::new(&gpu, Settings::default()).unwrap();
    let mut middle = |harness: &Harness| {
        renderer.render(harness.bridge.scene(), target.view()).unwrap();
        target.read().unwrap().rgba()[4 * (8 * 16 + 8)..][..4].to_vec()
    };
    for route in ROUTES {
        let (harness, hand) = (&mut Harness::new(route, 10), Vec3::new(50.0, 1.0, 0.0));
        *harness.bridge.scene_mut().camera_mut() = Camera::looking_at(hand + 2.0 * Vec3::Z, hand);
        let empty = middle(harness);
        let elf = spawn_animated(harness, Animator::clip("Reach"), 0.0);
        harness.run(1);
        assert_at(harness.bone(harness.companion(elf), "hand"), hand);
        assert_ne!(middle(harness), empty);
    }
}

#[test]
fn one_long_step_and_192_short_ones_raise_the_same_markers() {
    for route in ROUTES {
        let [long, short] = [1, 192].map(|steps| {
            let harness = &mut Harness::new(route, 10);
            spawn_animated(
                harness,
                Animator::clip("Walk").in_step().marker("Walk", secs(0.25), "step"),
                0.0,
            );
            harness.run(1);
            harness.ticks(30);
            for step in 1..=steps {
                harness.frame_at(0.1 + 3.0 * f64::from(step) / f64::from(steps));
                harness.frame_at(harness.now());
                assert!(harness.bridge.scene().marker_events().is_empty());
            }
            std::mem::take(&mut harness.log.markers)
        });
        assert_eq!((long.len(), short.len()), (3, 3));
        for ((long, short), time) in long.iter().zip(&short).zip([0.35, 1.35, 2.35]) {
            assert_eq!((long.name(), long.owner), ("step", short.owner));
            assert_near(long.time, time);
            assert_near(short.time, time);
        }
    }
}

#[test]
fn no_marker_is_raised_after_a_death_within_a_long_step() {
    each_route(|harness| {
        let elf = spawn_animated(
            harness,
            Animator::clip("Walk").in_step().marker("Walk", secs(0.25), "step"),
            0.0,
        );
        harness.run(1);
        harness.ticks(15);
        harness.world.despawn(elf);
        harness.ticks(30);
        harness.frame();
        assert_eq!(harness.log.markers.len(), 2);
    });
}

#[test]
fn a_busy_figure_has_the_same_poses_and_markers_at_any_frame_rate() {
    for route in ROUTES {
        let [slow, fast] = [1, 37].map(|frames_a_second| {
            let harness = &mut Harness::new(route, 10);
            let chop = OneShot::new("Chop").layered();
            let elf = spawn_animated(
                harness,
                footsteps().layer("spine").on_cue("chop", chop).on_cue("fall", "Death"),
                1.0,
            );
            harness.ticks_with(100, |world: &mut World, tick| {
                world.get_mut::<Speed>(elf).unwrap().0 = (tick * 7 % 13) as f32 / 4.0;
                if tick % 4 == 1 {
                    world.cue(elf, if tick % 28 == 1 { "fall" } else { "chop" });
                }
            });
            let mut poses = Vec::new();
            for frame in 1..=9 * frames_a_second {
                harness.frame_at(0.13 + f64::from(frame) / f64::from(frames_a_second));
                if frame % frames_a_second == 0 {
                    poses.extend(
                        ["hand", "leg"].map(|bone| harness.bone(harness.companion(elf), bone)),
                    );
                }
            }
            (poses, std::mem::take(&mut harness.log.markers))
        });
        slow.0.iter().zip(fast.0).for_each(|(slow, fast)| assert_at(fast, *slow));
        assert!(
            slow.1.len() == fast.1.len() && slow.1.len() > 4,
            "{} and {}",
            slow.1.len(),
            fast.1.len()
        );
        slow.1.iter().zip(fast.1).for_each(|(slow, fast)| assert_near(fast.time, slow.time));
    }
}

#[test]
fn a_blend_of_two_clips_with_footsteps_raises_one_a_step() {
    each_route(|harness| {
        // Half way between the two clips, a cycle takes 0.75 s. The heavier clip changes at every
        // tick.
        let elf = spawn_animated(harness, footsteps().in_step(), 2.0);
        for tick in 0..=75 {
            harness.world.get_mut::<Speed>(elf).unwrap().0 = [1.999, 2.001][tick % 2];
            harness.run(1);
        }
        assert_eq!(harness.log.markers.len(), 10);
        harness
            .log
            .markers
            .windows(2)
            .for_each(|pair| assert_near(pair[1].time - pair[0].time, 0.75));
    });
}

#[test]
fn a_hidden_figure_keeps_its_events_and_timers_and_returns_matching_its_twin() {
    each_route(|harness| {
        let hidden = spawn_animated(harness, footsteps().in_step().on_cue("fall", "Burn"), 1.5);
        let twin = harness.world.clone_entity(hidden).unwrap();
        harness.run(1);
        harness.bridge.companion_mut(hidden).unwrap().set_visible(false);
        harness.run(15);
        for elf in [hidden, twin] {
            harness.bridge.companion_mut(elf).unwrap().flash(Color::WHITE, secs(1));
            harness.world.cue(elf, "fall");
        }
        harness.run(5);
        harness.bridge.companion_mut(hidden).unwrap().set_visible(true);
        let [hidden, twin] = [hidden, twin].map(|elf| {
            let node = harness.node(harness.companion(elf));
            let steps = harness.log.markers.iter().filter(|event| event.node == node.id()).count();
            (steps, node.flash(), node.playing().collect::<Vec<_>>())
        });
        assert_eq!((hidden.0, hidden.2[0].clip), (2, "Burn"));
        assert_eq!(hidden, twin);
    });
}

#[test]
fn a_bone_that_the_next_clip_does_not_move_returns_to_rest() {
    each_route(|harness| {
        let elf = spawn_animated(
            harness,
            Animator::states("speed", [Motion::clip("Reach"), Motion::clip("Walk")]),
            0.0,
        );
        harness.run(1);
        harness.world.get_mut::<Speed>(elf).unwrap().0 = 1.0;
        for x in [50.0, 25.0, 0.0, 0.0] {
            harness.run(1);
            assert_at(harness.bone(harness.companion(elf), "hand"), [x, 1.0, 0.0]);
        }
    });
}
