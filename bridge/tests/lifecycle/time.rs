//! Neither side's stall hurts the other, and memory stays bounded.

use std::sync::Barrier;

use counting_allocator::live_bytes;
use throng::glam::Vec3;
use throng::{Capturer, Effect, Emitter, Entity, Exit, Transform, Visual, World, secs};

use crate::rig::{Rig, Route, assert_near, each_route, each_route_at, idler};

fn march(world: &mut World, entity: Entity) {
    world.get_mut::<Transform>(entity).unwrap().translation.x = (world.tick() + 1) as f32;
}

#[test]
fn case_29_after_an_hour_with_no_frame_memory_is_flat_and_the_next_frame_shows_the_present() {
    each_route(|rig| {
        let sparks = Effect::new().burst(Emitter::new().count(1).life(5.0, 5.0));
        rig.prefab("orc", idler().on_cue("hit", sparks).exit(Exit::play("Death")));
        let (veteran, mut recruit) = (rig.spawn("orc", 0.0), rig.spawn("orc", 0.0));
        rig.run(1);
        let (node, mut held) = (rig.companion(veteran), [0; 12]);
        rig.ticks_with(36_000, |world, tick| {
            march(world, veteran);
            world.cue(veteran, "hit");
            world.despawn(recruit);
            recruit = world.spawn((Transform::IDENTITY, Visual::new("orc")));
            held[tick as usize / 3000] = live_bytes();
        });
        assert!(held[1..].iter().all(|later| later - held[0] < 16 << 10), "{held:?}");
        rig.frame();
        assert_near(rig.now(), 3600.1);
        assert_eq!((rig.companion(veteran), rig.position(node).x), (node, 36_001.0));
        assert!(rig.bridge.companion(recruit).is_some());
        assert_eq!((rig.census(), rig.log.cues.len()), ([0, 2, 10, 0], 3));
        assert_eq!(rig.bridge.scene().counts().particles, 3);
        assert_eq!((rig.bridge.resynchronisations(), rig.log.warnings.len()), (1, 1));
    });
}

#[test]
fn case_29_up_to_1024_ticks_with_no_frame_lose_nothing_and_one_more_is_reported() {
    for (ticks, resynchronisations) in [(1024, 0), (1025, 1)] {
        each_route(|rig| {
            let orc = rig.spawn("orc", 0.0);
            rig.run(1);
            rig.ticks_with(ticks, |world, _| _ = world.cue(orc, "hit"));
            rig.frame();
            assert_eq!(rig.bridge.resynchronisations(), resynchronisations);
            assert_eq!(rig.log.cues.len(), if resynchronisations == 0 { 1024 } else { 3 });
        });
    }
}

#[test]
fn case_29_a_catch_up_follows_every_clear_change_of_visual_and_full_capture_that_it_skips() {
    for (clears, full) in [(false, false), (false, true), (true, false)] {
        each_route(|rig| {
            rig.prefab("elf", idler().with(7_u8));
            let [stays, shifts, dies] = [1.0, 2.0, 3.0].map(|x| rig.spawn("orc", x));
            rig.run(1);
            let kept = rig.companion(stays);
            rig.world.insert(shifts, (Visual::new("elf"),)).unwrap();
            rig.world.despawn(dies);
            rig.ticks(2);
            if clears {
                rig.world.restore(&rig.world.snapshot().unwrap()).unwrap();
            } else if full {
                rig.request_full();
            }
            let born = rig.spawn("orc", 4.0);
            rig.ticks(1100);
            rig.frame();
            assert_eq!((rig.census(), rig.has(kept)), ([0, 3, 0, 0], !clears));
            assert_eq!(
                [stays, shifts, born].map(|orc| rig.position(rig.companion(orc)).x),
                [1.0, 2.0, 4.0]
            );
            assert!(rig.node(rig.companion(shifts)).get::<u8>().is_some());
            assert_eq!(rig.bridge.resynchronisations(), 1);
        });
    }
}

#[test]
fn case_29_a_large_backlog_gives_up_old_transforms_and_keeps_every_event() {
    each_route(|rig| {
        rig.prefab("orc", idler().exit(Exit::play("Death").hold(secs(100))));
        let orcs: Vec<Entity> = (0..10_000).map(|_| rig.spawn("orc", 0.0)).collect();
        rig.run(1);
        // Each capture holds 240 kB of transforms, so these would take 96 MB.
        let (mut held, mut late) = ([0; 2], orcs[0]);
        rig.ticks_with(400, |world, tick| {
            march(world, orcs[0]);
            march(world, orcs[tick as usize + 1]);
            world.cue(orcs[0], "hit");
            world.despawn(orcs[tick as usize + 1]);
            if tick == 5 {
                late = world.spawn((Transform::at(0.0, 0.0, 7.0), Visual::new("orc")));
            }
            held[usize::from(tick > 0)] = live_bytes();
        });
        assert!(held[1] - held[0] < 70 << 20, "{held:?}");
        rig.frame();
        assert_eq!((rig.census(), rig.log.cues.len()), ([0, 9601, 400, 0], 400));
        assert_eq!(rig.bridge.resynchronisations(), 0);
        for (death, tick) in rig.log.deaths.iter().zip(2_u16..) {
            assert_near(death.time, f64::from(tick) / 10.0);
            assert_eq!(rig.position(death.node).x, f32::from(tick));
        }
        assert_eq!(rig.position(rig.companion(orcs[0])).x, 401.0);
        assert_eq!(rig.position(rig.companion(late)), 7.0 * Vec3::Z);
    });
}

#[test]
fn case_29_ticks_and_frames_that_run_at_once_on_two_threads_lose_nothing() {
    let (rig, start) = (&mut Rig::new(Route::World, 10), Barrier::new(2));
    let inbox = rig.bridge.inbox();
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
            rig.present(|bridge| bridge.present_after(secs(0.05)));
        }
    });
    rig.frame();
    assert_eq!([rig.log.births.len(), rig.log.cues.len(), rig.log.deaths.len()], [900; 3]);
    rig.assert_nothing_left();
}

#[test]
fn case_30_while_the_simulation_stalls_the_picture_holds_and_then_does_not_race() {
    each_route(|rig| {
        let orc = rig.spawn("orc", 0.0);
        let frames = |rig: &mut Rig, count: u32| {
            for _ in 0..count {
                let before = rig.now();
                rig.present(|bridge| bridge.present_after(secs(0.02)));
                assert!(before == 0.0 || (0.0..=0.0241).contains(&(rig.now() - before)));
            }
        };
        let play = |rig: &mut Rig| {
            for _ in 0..40 {
                rig.ticks_with(1, |world, _| march(world, orc));
                frames(rig, 5);
            }
            let lag = rig.bridge.latest_seconds().unwrap() - rig.now();
            assert!((0.05..0.15).contains(&lag), "{lag}");
        };
        play(rig);
        frames(rig, 25);
        let node = rig.companion(orc);
        let picture = |rig: &Rig| (rig.now(), rig.position(node), rig.bone(node, "hand"));
        let held = picture(rig);
        frames(rig, 225);
        assert_eq!((picture(rig), held.1.x), (held, 40.0));
        rig.ticks_with(4, |world, _| march(world, orc));
        play(rig);
    });
}

#[test]
fn case_30_a_simulation_makes_up_at_most_a_quarter_second_of_a_stall() {
    let mut simulation = throng::Simulation::new(World::with_rate(20), throng::Schedule::new());
    simulation.advance(&mut throng::Bridge::new(), secs(5));
    assert_eq!(simulation.world().unwrap().tick(), 5);
}

#[test]
fn case_31_after_12_hours_clips_and_motion_are_as_smooth_as_in_the_first_minute() {
    each_route_at(1, |rig| {
        let orc = rig.spawn("orc", 0.0);
        rig.run(1);
        for wait in [30, 43_200] {
            rig.put(orc, 0.0);
            rig.ticks(wait);
            rig.frame();
            rig.put(orc, 1.0);
            rig.ticks(1);
            let (start, node) = (rig.now(), rig.companion(orc));
            for frame in 1..240 {
                let passed = f64::from(frame) / 240.0;
                rig.frame_at(start + passed);
                let time = rig.node(node).playing().next().unwrap().time;
                for found in [time, rig.position(node).x] {
                    assert!((f64::from(found) - passed).abs() < 1e-5, "{found} at {passed}");
                }
            }
        }
        assert!(rig.now() > 43_200.0);
    });
}
