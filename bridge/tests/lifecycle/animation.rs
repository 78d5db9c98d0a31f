//! A pose is continuous in time. Given the same captures, it does not depend on the frame rate or on being seen.

use throng::{Animator, Color, Entity, Motion, OneShot, Prefab, Transform, Visual, World, secs};

use crate::rig::{ROUTES, Rig, Speed, assert_at, assert_near, each_route};
use crate::soldier::soldier;

fn animated(rig: &mut Rig, animator: Animator, speed: f32) -> Entity {
    rig.prefab("elf", Prefab::new(soldier()).animator(animator));
    rig.world.spawn((Transform::IDENTITY, Visual::new("elf"), Speed(speed)))
}

fn footsteps() -> Animator {
    Animator::blend("speed", [(1.0, "Walk"), (3.0, "Run")])
        .marker("Walk", secs(0.5), "step")
        .marker("Run", secs(0.2), "step")
}

#[test]
fn case_23_the_first_frame_shows_the_clips_pose() {
    each_route(|rig| {
        let elf = animated(rig, Animator::states("speed", ["Idle", "Reach"]), 1.0);
        let orc = rig.spawn("orc", 0.0);
        rig.run(1);
        assert_at(rig.bone(rig.companion(orc), "hand"), [1.0, 1.0, 0.0]);
        assert_at(rig.bone(rig.companion(elf), "hand"), [50.0, 1.0, 0.0]);
    });
}

#[cfg(feature = "render")]
#[test]
fn case_24_a_limb_that_reaches_into_view_from_outside_it_is_drawn() {
    use throng::glam::Vec3;
    use throng::{Camera, Gpu, Offscreen, Renderer, Settings};

    let gpu = Gpu::new().unwrap();
    let target = Offscreen::new(&gpu, 16, 16).unwrap();
    let mut renderer = Renderer::new(&gpu, Settings::default()).unwrap();
    let mut middle = |rig: &Rig| {
        renderer.render(rig.bridge.scene(), target.view()).unwrap();
        target.read().unwrap().rgba()[4 * (8 * 16 + 8)..][..4].to_vec()
    };
    for route in ROUTES {
        let (rig, hand) = (&mut Rig::new(route, 10), Vec3::new(50.0, 1.0, 0.0));
        *rig.bridge.scene_mut().camera_mut() = Camera::looking_at(hand + 2.0 * Vec3::Z, hand);
        let empty = middle(rig);
        let elf = animated(rig, Animator::clip("Reach"), 0.0);
        rig.run(1);
        assert_at(rig.bone(rig.companion(elf), "hand"), hand);
        assert_ne!(middle(rig), empty);
    }
}

#[test]
fn case_25_one_long_step_and_192_short_ones_raise_the_same_markers() {
    for route in ROUTES {
        let [long, short] = [1, 192].map(|steps| {
            let rig = &mut Rig::new(route, 10);
            animated(rig, Animator::clip("Walk").in_step().marker("Walk", secs(0.25), "step"), 0.0);
            rig.run(1);
            rig.ticks(30);
            for step in 1..=steps {
                rig.frame_at(0.1 + 3.0 * f64::from(step) / f64::from(steps));
                rig.frame_at(rig.now());
                assert!(rig.bridge.scene().marker_events().is_empty());
            }
            std::mem::take(&mut rig.log.markers)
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
fn case_25_no_marker_is_raised_after_a_death_within_a_long_step() {
    each_route(|rig| {
        let elf =
            animated(rig, Animator::clip("Walk").in_step().marker("Walk", secs(0.25), "step"), 0.0);
        rig.run(1);
        rig.ticks(15);
        rig.world.despawn(elf);
        rig.ticks(30);
        rig.frame();
        assert_eq!(rig.log.markers.len(), 2);
    });
}

#[test]
fn case_25_a_busy_figure_has_the_same_poses_and_markers_at_any_frame_rate() {
    for route in ROUTES {
        let [slow, fast] = [1, 37].map(|frames_a_second| {
            let rig = &mut Rig::new(route, 10);
            let chop = OneShot::new("Chop").layered();
            let elf = animated(
                rig,
                footsteps().layer("spine").on_cue("chop", chop).on_cue("fall", "Death"),
                1.0,
            );
            rig.ticks_with(100, |world: &mut World, tick| {
                world.get_mut::<Speed>(elf).unwrap().0 = (tick * 7 % 13) as f32 / 4.0;
                if tick % 4 == 1 {
                    world.cue(elf, if tick % 28 == 1 { "fall" } else { "chop" });
                }
            });
            let mut poses = Vec::new();
            for frame in 1..=9 * frames_a_second {
                rig.frame_at(0.13 + f64::from(frame) / f64::from(frames_a_second));
                if frame % frames_a_second == 0 {
                    poses.extend(["hand", "leg"].map(|bone| rig.bone(rig.companion(elf), bone)));
                }
            }
            (poses, std::mem::take(&mut rig.log.markers))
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
fn case_26_a_blend_of_two_clips_with_footsteps_raises_one_a_step() {
    each_route(|rig| {
        // Half way, a cycle takes 0.75 s. The heavier clip changes at every tick.
        let elf = animated(rig, footsteps().in_step(), 2.0);
        for tick in 0..=75 {
            rig.world.get_mut::<Speed>(elf).unwrap().0 = [1.999, 2.001][tick % 2];
            rig.run(1);
        }
        assert_eq!(rig.log.markers.len(), 10);
        rig.log.markers.windows(2).for_each(|pair| assert_near(pair[1].time - pair[0].time, 0.75));
    });
}

#[test]
fn case_27_a_hidden_figure_keeps_its_events_and_timers_and_returns_matching_its_twin() {
    each_route(|rig| {
        let hidden = animated(rig, footsteps().in_step().on_cue("fall", "Burn"), 1.5);
        let twin = rig.world.clone_entity(hidden).unwrap();
        rig.run(1);
        rig.bridge.companion_mut(hidden).unwrap().set_visible(false);
        rig.run(15);
        for elf in [hidden, twin] {
            rig.bridge.companion_mut(elf).unwrap().flash(Color::WHITE, secs(1));
            rig.world.cue(elf, "fall");
        }
        rig.run(5);
        rig.bridge.companion_mut(hidden).unwrap().set_visible(true);
        let [hidden, twin] = [hidden, twin].map(|elf| {
            let node = rig.node(rig.companion(elf));
            let steps = rig.log.markers.iter().filter(|event| event.node == node.id()).count();
            (steps, node.flash(), node.playing().collect::<Vec<_>>())
        });
        assert_eq!((hidden.0, hidden.2[0].clip), (2, "Burn"));
        assert_eq!(hidden, twin);
    });
}

#[test]
fn case_28_a_bone_that_the_next_clip_does_not_move_returns_to_rest() {
    each_route(|rig| {
        let elf = animated(
            rig,
            Animator::states("speed", [Motion::clip("Reach"), Motion::clip("Walk")]),
            0.0,
        );
        rig.run(1);
        rig.world.get_mut::<Speed>(elf).unwrap().0 = 1.0;
        for x in [50.0, 25.0, 0.0, 0.0] {
            rig.run(1);
            assert_at(rig.bone(rig.companion(elf), "hand"), [x, 1.0, 0.0]);
        }
    });
}
