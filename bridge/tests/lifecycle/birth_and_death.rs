//! These tests check that an entity never has two live companions, and that a live companion never
//! outlasts its entity.

use throng::{Cause, Entity, Exit, Name, Obstacle, Scene, Visual, secs};

use crate::harness::{Harness, Route, assert_near, each_route, idle_prefab};

#[test]
fn a_death_100_ticks_before_a_frame_has_one_exit_dated_from_its_tick() {
    each_route(|harness| {
        harness.prefab("orc", idle_prefab().exit(Exit::play("Death").fade(secs(18))));
        let orc = harness.spawn("orc", 0.0);
        harness.run(1);
        let body = harness.companion(orc);
        harness.world.despawn(orc);
        harness.ticks(101);
        harness.frame();
        assert_eq!(harness.log.deaths.len(), 1);
        assert_near(harness.log.deaths[0].time, 0.2);
        assert_near(harness.node(body).opacity(), 128.0 / 255.0);
        harness.run(90);
        assert_eq!(harness.log.deaths.len(), 1);
        harness.assert_nothing_left();
    });
}

#[test]
fn a_death_and_100_frames_with_no_tick_has_one_exit() {
    each_route(|harness| {
        let orc = harness.spawn("orc", 0.0);
        harness.run(1);
        harness.world.despawn(orc);
        harness.ticks(4);
        (0..100).for_each(|_| harness.frame());
        assert_eq!((harness.log.deaths.len(), harness.census()), (1, [0, 0, 1, 0]));
        assert_near(harness.bone(harness.log.deaths[0].node, "root").y, -0.3);
    });
}

#[test]
fn the_body_reaches_its_final_position_and_then_takes_the_exit_for_its_cause() {
    each_route(|harness| {
        harness.prefab(
            "orc",
            idle_prefab().exit(Exit::play("Death")).exit_for("fire", Exit::play("Burn")),
        );
        let (burnt, drowned) = (harness.spawn("orc", 0.0), harness.spawn("orc", 0.0));
        harness.run(1);
        let bodies = [burnt, drowned].map(|orc| harness.companion(orc));
        harness.set_x(burnt, 4.0);
        harness.world.insert(burnt, (Cause::new("fire"),)).unwrap();
        harness.world.despawn(burnt);
        harness.world.despawn_with_cause(drowned, "water");
        harness.ticks(6);
        harness.frame_at(0.15);
        assert_near(harness.position(bodies[0]).x, 2.0);
        assert!(!harness.node(bodies[0]).is_leaving());
        harness.frame();
        assert_near(harness.position(bodies[0]).x, 4.0);
        assert_near(harness.bone(bodies[0], "root").y, 0.5);
        assert_near(harness.bone(bodies[1], "root").y, -0.5);
        assert_eq!(harness.log.deaths[0].cause, Some(Name::new("fire")));
    });
}

#[test]
fn a_death_in_a_full_capture_still_has_its_exit() {
    each_route(|harness| {
        let (dead, living) = (harness.spawn("orc", 0.0), harness.spawn("orc", 1.0));
        harness.run(1);
        let kept = harness.companion(living);
        harness.world.despawn(dead);
        harness.request_full();
        harness.run(1);
        assert_eq!((harness.census(), harness.companion(living)), ([0, 1, 1, 0], kept));
        assert_eq!((harness.log.births.len(), harness.bridge.resynchronisations()), (2, 0));
    });
}

#[test]
fn a_spawn_and_a_despawn_in_one_tick_leave_nothing() {
    each_route(|harness| {
        harness.run(1);
        let orc = harness.spawn("orc", 0.0);
        harness.world.cue(orc, "chop");
        harness.world.despawn(orc);
        harness.run(1);
        assert!(
            harness.log.births.is_empty()
                && harness.log.deaths.is_empty()
                && harness.log.cues.is_empty()
        );
        harness.assert_nothing_left();
    });
}

#[test]
fn an_entity_that_takes_a_falling_bodys_index_is_left_alone() {
    each_route(|harness| {
        let a = harness.spawn("orc", 1.0);
        harness.run(1);
        let body = harness.companion(a);
        harness.world.despawn(a);
        let b = harness.spawn("orc", 2.0);
        assert_eq!(a.index(), b.index());
        harness.run(5);
        let second = harness.companion(b);
        assert_ne!(second, body);
        assert_eq!((harness.bridge.companion(a), harness.bridge.entity(body)), (None, None));
        assert_eq!((harness.position(body).x, harness.position(second).x), (1.0, 2.0));
        harness.run(6);
        assert!(!harness.has_node(body));
        assert_eq!((harness.bridge.entity(second), harness.census()), (Some(b), [0, 1, 0, 0]));
    });
}

#[test]
fn a_clone_has_its_own_companion() {
    each_route(|harness| {
        let orc = harness.spawn("orc", 0.0);
        harness.run(1);
        let clone = harness.world.clone_entity(orc).unwrap();
        harness.run(1);
        let kept = harness.companion(clone);
        assert_ne!(harness.companion(orc), kept);
        harness.world.despawn(orc);
        harness.run(11);
        assert_eq!((harness.companion(clone), harness.census()), (kept, [0, 1, 0, 0]));
    });
}

#[test]
fn a_clear_takes_the_living_and_the_bodies_at_once_100_times() {
    each_route(|harness| {
        for _ in 0..100 {
            let orcs = [0.0, 1.0, 2.0, 3.0].map(|x| harness.spawn("orc", x));
            harness.run(1);
            harness.world.despawn(orcs[0]);
            harness.run(1);
            assert_eq!(harness.census(), [0, 3, 1, 0]);
            harness.world.despawn(orcs[1]);
            harness.world.clear();
            harness.run(1);
            harness.assert_nothing_left();
        }
        let fell = harness.log.deaths.iter().filter(|death| death.died).count();
        assert_eq!((harness.log.births.len(), harness.log.deaths.len(), fell), (400, 400, 100));
    });
}

#[test]
fn a_restore_brings_back_one_live_companion_and_takes_the_body() {
    each_route(|harness| {
        let orc = harness.spawn("orc", 1.0);
        harness.run(1);
        let (snapshot, body) = (harness.world.snapshot().unwrap(), harness.companion(orc));
        harness.set_x(orc, 9.0);
        harness.world.despawn(orc);
        harness.run(3);
        harness.world.restore(&snapshot).unwrap();
        harness.ticks(1);
        harness.frame_at(0.45);
        assert_eq!(harness.position(body).x, 9.0);
        harness.frame();
        assert!(!harness.has_node(body));
        assert_eq!(
            (harness.position(harness.companion(orc)).x, harness.census()),
            (1.0, [0, 1, 0, 0])
        );
        assert_near(harness.now(), 0.5);
    });
}

#[test]
fn a_restore_at_another_tick_rate_keeps_the_clock_running() {
    let harness = &mut Harness::new(Route::World, 10);
    harness.run(50);
    harness.world.restore(&throng::World::with_rate(100).snapshot().unwrap()).unwrap();
    harness.run(10);
    assert_near(harness.now(), 5.1);
}

#[test]
fn only_the_living_appear_when_a_late_prefab_comes() {
    each_route(|harness| {
        let (dead, twin) = (harness.spawn("elf", 1.0), harness.spawn("elf", 2.0));
        harness.run(1);
        assert_eq!(harness.census(), [2, 0, 0, 0]);
        harness.world.despawn(dead);
        harness.set_x(twin, 5.0);
        harness.ticks(1);
        harness.prefab("elf", idle_prefab().exit(Exit::play("Death")));
        harness.frame();
        assert_eq!((harness.log.births.len(), harness.log.deaths.len()), (1, 0));
        assert_eq!(
            (harness.position(harness.companion(twin)).x, harness.census()),
            (5.0, [0, 1, 0, 0])
        );
        harness.run(30);
        assert_eq!(harness.log.warnings, [""; 0]);
    });
}

#[test]
fn a_prefab_that_never_comes_gives_one_warning() {
    each_route(|harness| {
        for _ in 0..100 {
            harness.spawn("ghost", 0.0);
            harness.run(1);
        }
        let [warning] = &harness.log.warnings[..] else { panic!("{:?}", harness.log.warnings) };
        assert!(warning.contains("ghost"), "{warning}");
        let [stuck] = harness.bridge.stuck()[..] else { panic!("{:?}", harness.bridge.stuck()) };
        assert_eq!((stuck.why, stuck.count), (Obstacle::NoPrefab, 100));
    });
}

#[test]
fn ten_thousand_spawns_keep_to_a_budget_of_500_and_the_dead_never_appear() {
    each_route(|harness| {
        harness.bridge.set_spawn_budget(500);
        let orcs: Vec<Entity> = (0..10_000).map(|_| harness.spawn("orc", 0.0)).collect();
        harness.run(1);
        assert_eq!(harness.census(), [9500, 500, 0, 0]);
        assert_eq!(harness.bridge.stuck()[0].why, Obstacle::SpawnBudget);
        let killed: Vec<Entity> = (orcs.iter().copied())
            .filter(|&orc| orc.index() % 4 == 0 && harness.bridge.companion(orc).is_none())
            .collect();
        killed.iter().for_each(|&orc| _ = harness.world.despawn(orc));
        for x in 1..=15 {
            let all = harness.world.query_mut::<&mut throng::Transform>();
            all.for_each(|transform| transform.translation.x = x as f32);
            let waiting = harness.world.len() - harness.census()[1];
            harness.run(1);
            assert_eq!(harness.bridge.births().len(), waiting.min(500));
            assert!(
                harness
                    .bridge
                    .births()
                    .iter()
                    .all(|birth| harness.position(birth.node).x == x as f32)
            );
        }
        assert_eq!(harness.census(), [0, 10_000 - killed.len(), 0, 0]);
        assert_eq!(
            (harness.log.births.len(), harness.log.deaths.len()),
            (10_000 - killed.len(), 0)
        );
    });
}

#[test]
fn destroying_a_companion_despawns_its_entity_only_under_life_sync() {
    each_route(|harness| {
        harness.prefab("elf", idle_prefab().exit(Exit::play("Death")).life_sync());
        let (elf, orc) = (harness.spawn("elf", 0.0), harness.spawn("orc", 0.0));
        harness.run(1);
        for node in [elf, orc, elf].map(|entity| harness.companion(entity)) {
            harness.bridge.scene_mut().destroy(node);
        }
        harness.frame();
        assert!(harness.world.contains(elf));
        harness.run(1);
        assert!(!harness.world.contains(elf) && harness.world.contains(orc));
        let successor = harness.spawn("elf", 0.0);
        harness.run(5);
        assert!(harness.world.contains(successor) && harness.bridge.companion(orc).is_none());
        assert_eq!((harness.census(), harness.log.deaths.len()), ([0, 1, 0, 1], 0));
        assert_eq!(harness.bridge.stuck()[0].why, Obstacle::Detached);
    });
}

#[test]
fn dropping_the_whole_scene_despawns_nothing() {
    each_route(|harness| {
        harness.prefab("elf", idle_prefab().life_sync());
        let elf = harness.spawn("elf", 0.0);
        harness.run(1);
        *harness.bridge.scene_mut() = Scene::new();
        assert_eq!(harness.bridge.companion(elf), None);
        let later = harness.spawn("elf", 3.0);
        harness.run(3);
        assert!(harness.world.contains(elf));
        assert_eq!(
            (harness.position(harness.companion(later)).x, harness.census()),
            (3.0, [0, 1, 0, 1])
        );
    });
}

#[test]
fn life_sync_does_not_reach_across_a_restore() {
    for restored_first in [false, true] {
        let harness = &mut Harness::new(Route::World, 10);
        harness.prefab("elf", idle_prefab().life_sync());
        let elf = harness.spawn("elf", 0.0);
        harness.run(1);
        let (snapshot, node) = (harness.world.snapshot().unwrap(), harness.companion(elf));
        harness.bridge.scene_mut().destroy(node);
        if !restored_first {
            harness.frame();
        }
        harness.world.restore(&snapshot).unwrap();
        harness.run(3);
        assert_eq!((harness.world.contains(elf), harness.census()), (true, [0, 1, 0, 0]));
    }
}

#[test]
fn a_new_visual_replaces_the_old_in_the_same_frame_whatever_the_budget() {
    each_route(|harness| {
        harness.prefab("elf", idle_prefab());
        let changing = harness.spawn("orc", 3.0);
        harness.run(1);
        let old = harness.companion(changing);
        harness.bridge.set_spawn_budget(0);
        harness.world.insert(changing, (Visual::new("elf"),)).unwrap();
        harness.run(1);
        assert!(!harness.has_node(old) && !harness.log.deaths[0].died);
        assert_eq!(
            (harness.position(harness.companion(changing)).x, harness.census()),
            (3.0, [0, 1, 0, 0])
        );
    });
}

#[test]
fn an_entity_that_leaves_the_area_goes_with_no_death_clip_and_can_return() {
    each_route(|harness| {
        let orc = harness.spawn("orc", 3.0);
        harness.run(1);
        harness.world.remove::<Visual>(orc);
        harness.run(1);
        harness.assert_nothing_left();
        assert!(!harness.log.deaths[0].died);
        harness.world.insert(orc, (Visual::new("orc"),)).unwrap();
        harness.run(1);
        assert_eq!(harness.census(), [0, 1, 0, 0]);
    });
}

#[test]
fn a_replaced_prefab_misses_no_frame_cue_or_exit() {
    each_route(|harness| {
        let (cued, dying) = (harness.spawn("orc", 0.0), harness.spawn("orc", 0.0));
        harness.run(1);
        harness.bridge.set_spawn_budget(0);
        harness.world.cue(cued, "chop");
        harness.world.despawn(dying);
        harness.prefab("orc", idle_prefab().exit(Exit::play("Burn")));
        harness.run(1);
        assert_eq!((harness.census(), harness.log.cues.len()), ([0, 1, 1, 0], 1));
        assert_eq!((harness.log.births.len(), harness.log.deaths.len()), (4, 3));
    });
}
