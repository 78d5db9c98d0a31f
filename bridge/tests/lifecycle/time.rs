//! These tests check that a stall of the simulation or of the frames does not hurt the other side,
//! that memory stays bounded, and that a long run stays smooth.

use std::sync::Barrier;

use counting_allocator::live_bytes;
use throng::glam::Vec3;
use throng::{Capturer, Effect, Emitter, Entity, Exit, Transform, Visual, World, secs};

use crate::harness::{Harness, Route, assert_near, each_route, each_route_at, idle_prefab};

fn move_one_metre(world: &mut World, entity: Entity) {
    world.get_mut::<Transform>(entity).unwrap().translation.x = (world.tick() + 1) as f32;
}

#[test]
fn after_an_hour_with_no_frame_memory_is_flat_and_the_next_frame_shows_the_present() {
    each_route(|harness| {
        let sparks = Effect::new().burst(Emitter::new().count(1).life(5.0, 5.0));
        harness.prefab("orc", idle_prefab().on_cue("hit", sparks).exit(Exit::play("Death")));
        let (survivor, mut newest) = (harness.spawn("orc", 0.0), harness.spawn("orc", 0.0));
        harness.run(1);
        let (node, mut held) = (harness.companion(survivor), [0; 12]);
        harness.ticks_with(36_000, |world, tick| {
            move_one_metre(world, survivor);
            world.cue(survivor, "hit");
            world.despawn(newest);
            newest = world.spawn((Transform::IDENTITY, Visual::new("orc")));
            held[tick as usize / 3000] = live_bytes();
        });
        assert!(held[1..].iter().all(|later| later - held[0] < 16 << 10), "{held:?}");
        harness.frame();
        assert_near(harness.now(), 3600.1);
        assert_eq!((harness.companion(survivor), harness.position(node).x), (node, 36_001.0));
        assert!(harness.bridge.companion(newest).is_some());
        assert_eq!((harness.census(), harness.log.cues.len()), ([0, 2, 10, 0], 3));
        assert_eq!(harness.bridge.scene().counts().particles, 3);
        assert_eq!((harness.bridge.resynchronisations(), harness.log.warnings.len()), (1, 1));
    });
}

#[test]
fn up_to_1024_ticks_with_no_frame_lose_nothing_and_one_more_is_reported() {
    for (ticks, resynchronisations) in [(1024, 0), (1025, 1)] {
        each_route(|harness| {
            let orc = harness.spawn("orc", 0.0);
            harness.run(1);
            harness.ticks_with(ticks, |world, _| _ = world.cue(orc, "hit"));
            harness.frame();
            assert_eq!(harness.bridge.resynchronisations(), resynchronisations);
            assert_eq!(harness.log.cues.len(), if resynchronisations == 0 { 1024 } else { 3 });
        });
    }
}

#[test]
fn a_catch_up_follows_every_clear_change_of_visual_and_full_capture_that_it_skips() {
    for (clears, full) in [(false, false), (false, true), (true, false)] {
        each_route(|harness| {
            harness.prefab("elf", idle_prefab().with(7_u8));
            let [stays, shifts, dies] = [1.0, 2.0, 3.0].map(|x| harness.spawn("orc", x));
            harness.run(1);
            let kept = harness.companion(stays);
            harness.world.insert(shifts, (Visual::new("elf"),)).unwrap();
            harness.world.despawn(dies);
            harness.ticks(2);
            if clears {
                harness.world.restore(&harness.world.snapshot().unwrap()).unwrap();
            } else if full {
                harness.request_full();
            }
            let born = harness.spawn("orc", 4.0);
            harness.ticks(1100);
            harness.frame();
            assert_eq!((harness.census(), harness.has_node(kept)), ([0, 3, 0, 0], !clears));
            assert_eq!(
                [stays, shifts, born].map(|orc| harness.position(harness.companion(orc)).x),
                [1.0, 2.0, 4.0]
            );
            assert!(harness.node(harness.companion(shifts)).get::<u8>().is_some());
            assert_eq!(harness.bridge.resynchronisations(), 1);
        });
    }
}

#[test]
fn a_large_backlog_gives_up_old_transforms_and_keeps_every_event() {
    each_route(|harness| {
        harness.prefab("orc", idle_prefab().exit(Exit::play("Death").hold(secs(100))));
        let orcs: Vec<Entity> = (0..10_000).map(|_| harness.spawn("orc", 0.0)).collect();
        harness.run(1);
        // Each capture holds 240 kB of transforms, so these would take 96 MB.
        let (mut held, mut late) = ([0; 2], orcs[0]);
        harness.ticks_with(400, |world, tick| {
            move_one_metre(world, orcs[0]);
            move_one_metre(world, orcs[tick as usize + 1]);
            world.cue(orcs[0], "hit");
            world.despawn(orcs[tick as usize + 1]);
            if tick == 5 {
                late = world.spawn((Transform::at(0.0, 0.0, 7.0), Visual::new("orc")));
            }
            held[usize::from(tick > 0)] = live_bytes();
        });
        assert!(held[1] - held[0] < 70 << 20, "{held:?}");
        harness.frame();
        assert_eq!((harness.census(), harness.log.cues.len()), ([0, 9601, 400, 0], 400));
        assert_eq!(harness.bridge.resynchronisations(), 0);
        for (death, tick) in harness.log.deaths.iter().zip(2_u16..) {
            assert_near(death.time, f64::from(tick) / 10.0);
            assert_eq!(harness.position(death.node).x, f32::from(tick));
        }
        assert_eq!(harness.position(harness.companion(orcs[0])).x, 401.0);
        assert_eq!(harness.position(harness.companion(late)), 7.0 * Vec3::Z);
    });
}

#[test]
fn ticks_and_frames_that_run_at_once_on_two_threads_lose_nothing() {
    let (harness, start) = (&mut Harness::new(Route::World, 10), Barrier::new(2));
    let inbox = harness.bridge.inbox();
    std::thread::scope(|scope| {
        let ticking = scope.spawn(|| {
            let (mut world, mut capturer) = (World::with_rate(10), Capturer::new());
            let mut living = Vec::new();
            start.wait();
            for tick in 0..1000 {
                if tick < 900 {
                    living.push(world.spawn((Transform::IDENTITY, Visual::new("orc"))));
                    world.cue(living[tick], "hit");
                }
                living.get(tick.wrapping_sub(50)).inspect(|&&old| _ = world.despawn(old));
                world.advance();
                inbox.send(capturer.capture(&mut world));
                std::thread::yield_now();
            }
        });
        start.wait();
        while !ticking.is_finished() {
            harness.present(|bridge| bridge.present_after(secs(0.05)));
        }
    });
    harness.frame();
    assert_eq!(
        [harness.log.births.len(), harness.log.cues.len(), harness.log.deaths.len()],
        [900; 3]
    );
    harness.assert_nothing_left();
}

#[test]
fn while_the_simulation_stalls_the_picture_holds_and_then_does_not_race() {
    each_route(|harness| {
        let orc = harness.spawn("orc", 0.0);
        let frames = |harness: &mut Harness, count: u32| {
            for _ in 0..count {
                let before = harness.now();
                harness.present(|bridge| bridge.present_after(secs(0.02)));
                assert!(before == 0.0 || (0.0..=0.0241).contains(&(harness.now() - before)));
            }
        };
        let play = |harness: &mut Harness| {
            for _ in 0..40 {
                harness.ticks_with(1, |world, _| move_one_metre(world, orc));
                frames(harness, 5);
            }
            let lag = harness.bridge.latest_seconds().unwrap() - harness.now();
            assert!((0.05..0.15).contains(&lag), "{lag}");
        };
        play(harness);
        frames(harness, 25);
        let node = harness.companion(orc);
        let picture =
            |harness: &Harness| (harness.now(), harness.position(node), harness.bone(node, "hand"));
        let held = picture(harness);
        frames(harness, 225);
        assert_eq!((picture(harness), held.1.x), (held, 40.0));
        harness.ticks_with(4, |world, _| move_one_metre(world, orc));
        play(harness);
    });
}

#[test]
fn a_simulation_makes_up_at_most_a_quarter_second_of_a_stall() {
    let mut simulation = throng::Simulation::new(World::with_rate(20), throng::Schedule::new());
    simulation.advance(&mut throng::Bridge::new(), secs(5));
    assert_eq!(simulation.world().unwrap().tick(), 5);
}

#[test]
fn after_12_hours_clips_and_motion_are_as_smooth_as_in_the_first_minute() {
    each_route_at(1, |harness| {
        let orc = harness.spawn("orc", 0.0);
        harness.run(1);
        for wait in [30, 43_200] {
            harness.set_x(orc, 0.0);
            harness.ticks(wait);
            harness.frame();
            harness.set_x(orc, 1.0);
            harness.ticks(1);
            let (start, node) = (harness.now(), harness.companion(orc));
            for frame in 1..240 {
                let passed = f64::from(frame) / 240.0;
                harness.frame_at(start + passed);
                let time = harness.node(node).playing().next().unwrap().time;
                for found in [time, harness.position(node).x] {
                    assert!((f64::from(found) - passed).abs() < 1e-5, "{found} at {passed}");
                }
            }
        }
        assert!(harness.now() > 43_200.0);
    });
}
