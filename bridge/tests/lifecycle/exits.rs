//! These tests check that a companion's exit always ends on time, although the simulation forgets
//! its entity at once.

use throng::glam::Vec3;
use throng::{
    Bar, Child, Color, Effect, Emitter, Entity, Exit, Light, NodeId, Obstacle, Play, Sound, secs,
};

use crate::harness::{Harness, assert_near, each_route, idle_prefab};

/// Kills an "orc" with this exit at 0.2 s, and returns the node of its body.
fn kill_with_exit(harness: &mut Harness, exit: Exit) -> NodeId {
    harness.prefab("orc", idle_prefab().exit(exit));
    let orc = harness.spawn("orc", 0.0);
    harness.run(1);
    let body = harness.companion(orc);
    harness.world.despawn(orc);
    assert_eq!(harness.world.query::<Entity>().count(), 0);
    harness.run(1);
    body
}

#[track_caller]
fn assert_goes_at(harness: &mut Harness, body: NodeId, seconds: f64) {
    harness.ticks(400);
    harness.frame_at(seconds - 0.001);
    assert!(harness.has_node(body));
    harness.frame_at(seconds);
    harness.assert_nothing_left();
}

#[test]
fn a_body_goes_on_the_first_frame_at_or_after_the_end_of_its_clip() {
    each_route(|harness| {
        let body = kill_with_exit(harness, Exit::play("Death"));
        assert_goes_at(harness, body, 1.2);
    });
}

#[test]
fn a_body_falls_is_held_and_then_fades_and_sinks() {
    each_route(|harness| {
        let body = kill_with_exit(
            harness,
            Exit::play("Death").hold(secs(2)).fade(secs(1)).sink(4.0, secs(2)),
        );
        harness.run(30);
        assert_eq!((harness.node(body).opacity(), harness.position(body).y), (1.0, 0.0));
        harness.run(2);
        assert_near(harness.node(body).opacity(), 0.8);
        assert_near(harness.position(body).y, -0.4);
        assert_goes_at(harness, body, 5.2);
    });
}

#[test]
fn a_death_clip_that_is_made_to_loop_or_is_frozen_still_ends() {
    each_route(|harness| {
        let body = kill_with_exit(harness, Exit::play("Death"));
        let mut node = harness.bridge.scene_mut().node_mut(body).unwrap();
        node.play(Play::new("Death")).unwrap();
        node.set_speed(0.0).unwrap();
        assert_goes_at(harness, body, 1.2);
    });
}

#[test]
fn a_death_clip_of_no_length_lasts_for_its_hold() {
    each_route(|harness| {
        let body = kill_with_exit(harness, Exit::play("Slump").hold(secs(1)));
        harness.run(2);
        assert_near(harness.bone(body, "root").y, -1.0);
        assert_goes_at(harness, body, 1.2);
    });
    each_route(|harness| {
        kill_with_exit(harness, Exit::play("Slump"));
        harness.assert_nothing_left();
    });
}

#[test]
fn a_death_clip_at_zero_speed_ends_at_the_limit() {
    let frozen = Exit::play("Death").speed(0.0);
    for (exit, limit) in [(frozen.clone(), 30.0), (frozen.limit(secs(4)), 4.0)] {
        each_route(|harness| {
            let body = kill_with_exit(harness, exit.clone());
            assert_goes_at(harness, body, 0.2 + limit);
        });
    }
}

#[test]
fn an_exit_by_hand_that_is_never_ended_is_reported_and_then_removed() {
    each_route(|harness| {
        let body = kill_with_exit(harness, Exit::by_hand(secs(4)));
        harness.bridge.scene_mut().node_mut(body).unwrap().set_placement(Vec3::Y);
        harness.run(25);
        assert_eq!(
            (harness.position(body), harness.bridge.stuck()[0].why),
            (Vec3::Y, Obstacle::ExitNotEnded)
        );
        assert_goes_at(harness, body, 4.2);
        assert_eq!(harness.log.warnings.len(), 1);
    });
}

#[test]
fn an_exit_by_hand_that_is_ended_gives_no_warning() {
    each_route(|harness| {
        let body = kill_with_exit(harness, Exit::by_hand(secs(1)));
        harness.bridge.scene_mut().destroy(body);
        harness.frame();
        harness.assert_nothing_left();
        harness.run(20);
        assert!(harness.log.warnings.is_empty());
    });
}

#[test]
fn a_body_out_of_sight_from_30_to_70_percent_shows_the_70_percent_pose_then_the_last() {
    each_route(|harness| {
        let body = kill_with_exit(harness, Exit::play("Death").hold(secs(2)));
        let show = |harness: &mut Harness, seen: bool| {
            harness.bridge.scene_mut().camera_mut().eye.z = if seen { 5.0 } else { 5000.0 };
            harness.bridge.scene_mut().node_mut(body).unwrap().set_visible(seen);
        };
        harness.run(3);
        show(harness, false);
        harness.run(4);
        show(harness, true);
        assert_near(harness.bone(body, "root").y, -0.7);
        harness.run(3);
        for _ in 0..15 {
            assert_near(harness.bone(body, "root").y, -1.0);
            harness.run(1);
        }
    });
}

#[test]
fn a_bodys_particles_sound_and_timed_nodes_end_in_their_own_time() {
    each_route(|harness| {
        let effect = Effect::new()
            .burst(Emitter::new().count(7).life(3.0, 3.0))
            .sound(Sound::from_samples(100, [0.5; 300]).range(1000.0))
            .show(Child::at(Vec3::Y).named("scorch"), secs(2));
        let body = kill_with_exit(harness, Exit::play("Death").effect(effect));
        let counts = |harness: &Harness| {
            let counts = harness.bridge.scene().counts();
            (counts.nodes, counts.particles, counts.voices)
        };
        assert_eq!(counts(harness), (2, 7, 1));
        harness.run(10);
        assert_eq!((harness.has_node(body), counts(harness)), (false, (1, 7, 1)));
        harness.run(19);
        assert_eq!(counts(harness), (0, 7, 1));
        harness.run(2);
        harness.assert_nothing_left();
    });
}

#[test]
fn what_lasts_while_alive_goes_at_death_and_the_rest_with_the_body() {
    each_route(|harness| {
        let torch = Child::on_bone("hand", Vec3::ZERO).with(Light::point(Color::WHITE, 1.0, 5.0));
        let prefab =
            idle_prefab().child(torch.while_alive()).child(Child::at(Vec3::Y).named("hat"));
        harness.prefab("elf", prefab.while_alive(Bar::new()).with(7_u8).exit(Exit::play("Death")));
        let elf = harness.spawn("elf", 0.0);
        harness.run(1);
        let scene = harness.bridge.scene();
        assert_eq!((scene.iter::<Light>().count(), scene.iter::<Bar>().count()), (1, 1));
        harness.world.despawn(elf);
        harness.run(1);
        let scene = harness.bridge.scene();
        assert_eq!((scene.iter::<Light>().count(), scene.iter::<Bar>().count()), (0, 0));
        assert!(scene.find("hat").is_some() && scene.iter::<u8>().count() == 1);
        harness.run(10);
        harness.assert_nothing_left();
    });
}

fn register_capped_orc(harness: &mut Harness, cap: usize) {
    harness.prefab(
        "orc",
        idle_prefab().exit(Exit::play("Death").hold_until_replaced().fade(secs(1))).body_cap(cap),
    );
}

#[test]
fn past_the_cap_the_oldest_body_fades_first() {
    each_route(|harness| {
        register_capped_orc(harness, 3);
        let orcs = [0.0; 5].map(|x| harness.spawn("orc", x));
        harness.run(1);
        let bodies = orcs.map(|orc| harness.companion(orc));
        for index in [3, 0, 4] {
            harness.world.despawn(orcs[index]);
            harness.run(50);
        }
        assert_eq!(harness.census(), [0, 2, 3, 0]);
        harness.world.despawn(orcs[1]);
        harness.run(3);
        assert_eq!(bodies.map(|body| harness.node(body).opacity()), [1.0, 1.0, 1.0, 0.8, 1.0]);
        harness.run(8);
        assert_eq!(bodies.map(|body| harness.has_node(body)), [true, true, true, false, true]);
    });
}

/// This test would not finish if the work grew with the square of the number of deaths.
#[test]
fn of_100_000_that_die_in_one_tick_the_last_to_die_are_kept() {
    each_route(|harness| {
        register_capped_orc(harness, 100);
        let orcs: Vec<Entity> = (0..100_000).map(|_| harness.spawn("orc", 0.0)).collect();
        harness.run(1);
        orcs.iter().rev().for_each(|&orc| _ = harness.world.despawn(orc));
        harness.run(1);
        assert_eq!(harness.census(), [0, 0, 100_000, 0]);
        harness.ticks(20);
        harness.frame();
        let mut kept: Vec<u64> =
            harness.bridge.scene().all_nodes().flat_map(|node| node.owner()).collect();
        kept.sort_unstable();
        assert_eq!(kept, orcs[..100].iter().map(|orc| orc.to_bits()).collect::<Vec<_>>());
    });
}
