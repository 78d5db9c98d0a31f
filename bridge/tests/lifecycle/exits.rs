//! The simulation forgets an entity at once. Its companion always ends, on time.

use throng::glam::Vec3;
use throng::{
    Bar, Child, Color, Effect, Emitter, Entity, Exit, Light, NodeId, Obstacle, Play, Sound, secs,
};

use crate::rig::{Rig, assert_near, each_route, idler};

/// Kills an "orc" with this exit, at 0.2 s, and gives its body.
fn body_with(rig: &mut Rig, exit: Exit) -> NodeId {
    rig.prefab("orc", idler().exit(exit));
    let orc = rig.spawn("orc", 0.0);
    rig.run(1);
    let body = rig.companion(orc);
    rig.world.despawn(orc);
    assert_eq!(rig.world.query::<Entity>().count(), 0);
    rig.run(1);
    body
}

#[track_caller]
fn assert_goes_at(rig: &mut Rig, body: NodeId, seconds: f64) {
    rig.ticks(400);
    rig.frame_at(seconds - 0.001);
    assert!(rig.has(body));
    rig.frame_at(seconds);
    rig.assert_nothing_left();
}

#[test]
fn case_12_a_body_goes_on_the_first_frame_at_or_after_the_end_of_its_clip() {
    each_route(|rig| {
        let body = body_with(rig, Exit::play("Death"));
        assert_goes_at(rig, body, 1.2);
    });
}

#[test]
fn case_12_a_body_falls_is_held_and_then_fades_and_sinks() {
    each_route(|rig| {
        let body =
            body_with(rig, Exit::play("Death").hold(secs(2)).fade(secs(1)).sink(4.0, secs(2)));
        rig.run(30);
        assert_eq!((rig.node(body).opacity(), rig.position(body).y), (1.0, 0.0));
        rig.run(2);
        assert_near(rig.node(body).opacity(), 0.8);
        assert_near(rig.position(body).y, -0.4);
        assert_goes_at(rig, body, 5.2);
    });
}

#[test]
fn case_13_a_death_clip_that_is_made_to_loop_or_is_frozen_still_ends() {
    each_route(|rig| {
        let body = body_with(rig, Exit::play("Death"));
        let mut node = rig.bridge.scene_mut().node_mut(body).unwrap();
        node.play(Play::new("Death")).unwrap();
        node.set_speed(0.0).unwrap();
        assert_goes_at(rig, body, 1.2);
    });
}

#[test]
fn case_13_a_death_clip_of_no_length_lasts_for_its_hold() {
    each_route(|rig| {
        let body = body_with(rig, Exit::play("Slump").hold(secs(1)));
        rig.run(2);
        assert_near(rig.bone(body, "root").y, -1.0);
        assert_goes_at(rig, body, 1.2);
    });
    each_route(|rig| {
        body_with(rig, Exit::play("Slump"));
        rig.assert_nothing_left();
    });
}

#[test]
fn case_13_a_death_clip_at_zero_speed_ends_at_the_limit() {
    let frozen = Exit::play("Death").speed(0.0);
    for (exit, limit) in [(frozen.clone(), 30.0), (frozen.limit(secs(4)), 4.0)] {
        each_route(|rig| {
            let body = body_with(rig, exit.clone());
            assert_goes_at(rig, body, 0.2 + limit);
        });
    }
}

#[test]
fn case_13_an_exit_by_hand_that_is_never_ended_is_reported_and_then_removed() {
    each_route(|rig| {
        let body = body_with(rig, Exit::by_hand(secs(4)));
        rig.bridge.scene_mut().node_mut(body).unwrap().set_placement(Vec3::Y);
        rig.run(25);
        assert_eq!(
            (rig.position(body), rig.bridge.stuck()[0].why),
            (Vec3::Y, Obstacle::ExitNotEnded)
        );
        assert_goes_at(rig, body, 4.2);
        assert_eq!(rig.log.warnings.len(), 1);
    });
}

#[test]
fn case_13_an_exit_by_hand_that_is_ended_gives_no_warning() {
    each_route(|rig| {
        let body = body_with(rig, Exit::by_hand(secs(1)));
        rig.bridge.scene_mut().destroy(body);
        rig.frame();
        rig.assert_nothing_left();
        rig.run(20);
        assert!(rig.log.warnings.is_empty());
    });
}

#[test]
fn case_14_a_body_out_of_sight_from_30_to_70_percent_shows_the_70_percent_pose_then_the_last() {
    each_route(|rig| {
        let body = body_with(rig, Exit::play("Death").hold(secs(2)));
        let show = |rig: &mut Rig, seen: bool| {
            rig.bridge.scene_mut().camera_mut().eye.z = if seen { 5.0 } else { 5000.0 };
            rig.bridge.scene_mut().node_mut(body).unwrap().set_visible(seen);
        };
        rig.run(3);
        show(rig, false);
        rig.run(4);
        show(rig, true);
        assert_near(rig.bone(body, "root").y, -0.7);
        rig.run(3);
        for _ in 0..15 {
            assert_near(rig.bone(body, "root").y, -1.0);
            rig.run(1);
        }
    });
}

#[test]
fn case_15_a_bodys_particles_sound_and_passing_nodes_end_in_their_own_time() {
    each_route(|rig| {
        let effect = Effect::new()
            .burst(Emitter::new().count(7).life(3.0, 3.0))
            .sound(Sound::from_samples(100, [0.5; 300]).range(1000.0))
            .show(Child::at(Vec3::Y).named("scorch"), secs(2));
        let body = body_with(rig, Exit::play("Death").effect(effect));
        let counts = |rig: &Rig| {
            let counts = rig.bridge.scene().counts();
            (counts.nodes, counts.particles, counts.voices)
        };
        assert_eq!(counts(rig), (2, 7, 1));
        rig.run(10);
        assert_eq!((rig.has(body), counts(rig)), (false, (1, 7, 1)));
        rig.run(19);
        assert_eq!(counts(rig), (0, 7, 1));
        rig.run(2);
        rig.assert_nothing_left();
    });
}

#[test]
fn case_15_what_lasts_while_alive_goes_at_death_and_the_rest_with_the_body() {
    each_route(|rig| {
        let torch = Child::on_bone("hand", Vec3::ZERO).with(Light::point(Color::WHITE, 1.0, 5.0));
        let prefab = idler().child(torch.while_alive()).child(Child::at(Vec3::Y).named("hat"));
        rig.prefab("elf", prefab.while_alive(Bar::new()).with(7_u8).exit(Exit::play("Death")));
        let elf = rig.spawn("elf", 0.0);
        rig.run(1);
        let scene = rig.bridge.scene();
        assert_eq!((scene.iter::<Light>().count(), scene.iter::<Bar>().count()), (1, 1));
        rig.world.despawn(elf);
        rig.run(1);
        let scene = rig.bridge.scene();
        assert_eq!((scene.iter::<Light>().count(), scene.iter::<Bar>().count()), (0, 0));
        assert!(scene.find("hat").is_some() && scene.iter::<u8>().count() == 1);
        rig.run(10);
        rig.assert_nothing_left();
    });
}

fn capped(rig: &mut Rig, cap: usize) {
    rig.prefab(
        "orc",
        idler().exit(Exit::play("Death").hold_until_replaced().fade(secs(1))).body_cap(cap),
    );
}

#[test]
fn case_16_past_the_cap_the_oldest_body_fades_first() {
    each_route(|rig| {
        capped(rig, 3);
        let orcs = [0.0; 5].map(|x| rig.spawn("orc", x));
        rig.run(1);
        let bodies = orcs.map(|orc| rig.companion(orc));
        for index in [3, 0, 4] {
            rig.world.despawn(orcs[index]);
            rig.run(50);
        }
        assert_eq!(rig.census(), [0, 2, 3, 0]);
        rig.world.despawn(orcs[1]);
        rig.run(3);
        assert_eq!(bodies.map(|body| rig.node(body).opacity()), [1.0, 1.0, 1.0, 0.8, 1.0]);
        rig.run(8);
        assert_eq!(bodies.map(|body| rig.has(body)), [true, true, true, false, true]);
    });
}

/// Work that grew with the square of the deaths would not finish.
#[test]
fn case_16_of_100_000_that_die_in_one_tick_the_last_to_die_are_kept() {
    each_route(|rig| {
        capped(rig, 100);
        let orcs: Vec<Entity> = (0..100_000).map(|_| rig.spawn("orc", 0.0)).collect();
        rig.run(1);
        orcs.iter().rev().for_each(|&orc| _ = rig.world.despawn(orc));
        rig.run(1);
        assert_eq!(rig.census(), [0, 0, 100_000, 0]);
        rig.ticks(20);
        rig.frame();
        let mut kept: Vec<u64> =
            rig.bridge.scene().all_nodes().flat_map(|node| node.owner()).collect();
        kept.sort_unstable();
        assert_eq!(kept, orcs[..100].iter().map(|orc| orc.to_bits()).collect::<Vec<_>>());
    });
}
