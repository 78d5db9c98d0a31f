//! An entity never has two live companions, and a live companion never outlasts its entity.

use throng::{Cause, Entity, Exit, Name, Obstacle, Scene, Visual, secs};

use crate::rig::{Rig, Route, assert_near, each_route, idler};

#[test]
fn case_01_a_death_100_ticks_before_a_frame_has_one_exit_dated_from_its_tick() {
    each_route(|rig| {
        rig.prefab("orc", idler().exit(Exit::play("Death").fade(secs(18))));
        let orc = rig.spawn("orc", 0.0);
        rig.run(1);
        let body = rig.companion(orc);
        rig.world.despawn(orc);
        rig.ticks(101);
        rig.frame();
        assert_eq!(rig.log.deaths.len(), 1);
        assert_near(rig.log.deaths[0].time, 0.2);
        assert_near(rig.node(body).opacity(), 128.0 / 255.0);
        rig.run(90);
        assert_eq!(rig.log.deaths.len(), 1);
        rig.assert_nothing_left();
    });
}

#[test]
fn case_01_a_death_and_100_frames_with_no_tick_has_one_exit() {
    each_route(|rig| {
        let orc = rig.spawn("orc", 0.0);
        rig.run(1);
        rig.world.despawn(orc);
        rig.ticks(4);
        (0..100).for_each(|_| rig.frame());
        assert_eq!((rig.log.deaths.len(), rig.census()), (1, [0, 0, 1, 0]));
        assert_near(rig.bone(rig.log.deaths[0].node, "root").y, -0.3);
    });
}

#[test]
fn case_02_the_body_reaches_its_final_position_and_then_takes_the_exit_for_its_cause() {
    each_route(|rig| {
        rig.prefab("orc", idler().exit(Exit::play("Death")).exit_for("fire", Exit::play("Burn")));
        let (burnt, drowned) = (rig.spawn("orc", 0.0), rig.spawn("orc", 0.0));
        rig.run(1);
        let bodies = [burnt, drowned].map(|orc| rig.companion(orc));
        rig.put(burnt, 4.0);
        rig.world.insert(burnt, (Cause::new("fire"),)).unwrap();
        rig.world.despawn(burnt);
        rig.world.despawn_with_cause(drowned, "water");
        rig.ticks(6);
        rig.frame_at(0.15);
        assert_near(rig.position(bodies[0]).x, 2.0);
        assert!(!rig.node(bodies[0]).is_leaving());
        rig.frame();
        assert_near(rig.position(bodies[0]).x, 4.0);
        assert_near(rig.bone(bodies[0], "root").y, 0.5);
        assert_near(rig.bone(bodies[1], "root").y, -0.5);
        assert_eq!(rig.log.deaths[0].cause, Some(Name::new("fire")));
    });
}

#[test]
fn case_02_a_death_in_a_full_capture_still_has_its_exit() {
    each_route(|rig| {
        let (dead, living) = (rig.spawn("orc", 0.0), rig.spawn("orc", 1.0));
        rig.run(1);
        let kept = rig.companion(living);
        rig.world.despawn(dead);
        rig.request_full();
        rig.run(1);
        assert_eq!((rig.census(), rig.companion(living)), ([0, 1, 1, 0], kept));
        assert_eq!((rig.log.births.len(), rig.bridge.resynchronisations()), (2, 0));
    });
}

#[test]
fn case_03_a_spawn_and_a_despawn_in_one_tick_leave_nothing() {
    each_route(|rig| {
        rig.run(1);
        let orc = rig.spawn("orc", 0.0);
        rig.world.cue(orc, "chop");
        rig.world.despawn(orc);
        rig.run(1);
        assert!(rig.log.births.is_empty() && rig.log.deaths.is_empty() && rig.log.cues.is_empty());
        rig.assert_nothing_left();
    });
}

#[test]
fn case_04_an_entity_that_takes_a_falling_bodys_index_is_left_alone() {
    each_route(|rig| {
        let a = rig.spawn("orc", 1.0);
        rig.run(1);
        let body = rig.companion(a);
        rig.world.despawn(a);
        let b = rig.spawn("orc", 2.0);
        assert_eq!(a.index(), b.index());
        rig.run(5);
        let second = rig.companion(b);
        assert_ne!(second, body);
        assert_eq!((rig.bridge.companion(a), rig.bridge.entity(body)), (None, None));
        assert_eq!((rig.position(body).x, rig.position(second).x), (1.0, 2.0));
        rig.run(6);
        assert!(!rig.has(body));
        assert_eq!((rig.bridge.entity(second), rig.census()), (Some(b), [0, 1, 0, 0]));
    });
}

#[test]
fn case_05_a_clone_has_its_own_companion() {
    each_route(|rig| {
        let orc = rig.spawn("orc", 0.0);
        rig.run(1);
        let clone = rig.world.clone_entity(orc).unwrap();
        rig.run(1);
        let kept = rig.companion(clone);
        assert_ne!(rig.companion(orc), kept);
        rig.world.despawn(orc);
        rig.run(11);
        assert_eq!((rig.companion(clone), rig.census()), (kept, [0, 1, 0, 0]));
    });
}

#[test]
fn case_06_a_clear_takes_the_living_and_the_bodies_at_once_100_times() {
    each_route(|rig| {
        for _ in 0..100 {
            let orcs = [0.0, 1.0, 2.0, 3.0].map(|x| rig.spawn("orc", x));
            rig.run(1);
            rig.world.despawn(orcs[0]);
            rig.run(1);
            assert_eq!(rig.census(), [0, 3, 1, 0]);
            rig.world.despawn(orcs[1]);
            rig.world.clear();
            rig.run(1);
            rig.assert_nothing_left();
        }
        let fell = rig.log.deaths.iter().filter(|death| death.died).count();
        assert_eq!((rig.log.births.len(), rig.log.deaths.len(), fell), (400, 400, 100));
    });
}

#[test]
fn case_07_a_restore_brings_back_one_live_companion_and_takes_the_body() {
    each_route(|rig| {
        let orc = rig.spawn("orc", 1.0);
        rig.run(1);
        let (snapshot, body) = (rig.world.snapshot().unwrap(), rig.companion(orc));
        rig.put(orc, 9.0);
        rig.world.despawn(orc);
        rig.run(3);
        rig.world.restore(&snapshot).unwrap();
        rig.ticks(1);
        rig.frame_at(0.45);
        assert_eq!(rig.position(body).x, 9.0);
        rig.frame();
        assert!(!rig.has(body));
        assert_eq!((rig.position(rig.companion(orc)).x, rig.census()), (1.0, [0, 1, 0, 0]));
        assert_near(rig.now(), 0.5);
    });
}

#[test]
fn case_07_a_restore_at_another_tick_rate_keeps_the_clock_running() {
    let rig = &mut Rig::new(Route::World, 10);
    rig.run(50);
    rig.world.restore(&throng::World::with_rate(100).snapshot().unwrap()).unwrap();
    rig.run(10);
    assert_near(rig.now(), 5.1);
}

#[test]
fn case_08_only_the_living_appear_when_a_late_prefab_comes() {
    each_route(|rig| {
        let (dead, twin) = (rig.spawn("elf", 1.0), rig.spawn("elf", 2.0));
        rig.run(1);
        assert_eq!(rig.census(), [2, 0, 0, 0]);
        rig.world.despawn(dead);
        rig.put(twin, 5.0);
        rig.ticks(1);
        rig.prefab("elf", idler().exit(Exit::play("Death")));
        rig.frame();
        assert_eq!((rig.log.births.len(), rig.log.deaths.len()), (1, 0));
        assert_eq!((rig.position(rig.companion(twin)).x, rig.census()), (5.0, [0, 1, 0, 0]));
        rig.run(30);
        assert_eq!(rig.log.warnings, [""; 0]);
    });
}

#[test]
fn case_08_a_prefab_that_never_comes_gives_one_warning() {
    each_route(|rig| {
        for _ in 0..100 {
            rig.spawn("ghost", 0.0);
            rig.run(1);
        }
        let [warning] = &rig.log.warnings[..] else { panic!("{:?}", rig.log.warnings) };
        assert!(warning.contains("ghost"), "{warning}");
        let [stuck] = rig.bridge.stuck()[..] else { panic!("{:?}", rig.bridge.stuck()) };
        assert_eq!((stuck.why, stuck.count), (Obstacle::NoPrefab, 100));
    });
}

#[test]
fn case_09_10_000_spawns_keep_to_a_budget_of_500_and_the_dead_never_appear() {
    each_route(|rig| {
        rig.bridge.set_spawn_budget(500);
        let orcs: Vec<Entity> = (0..10_000).map(|_| rig.spawn("orc", 0.0)).collect();
        rig.run(1);
        assert_eq!(rig.census(), [9500, 500, 0, 0]);
        assert_eq!(rig.bridge.stuck()[0].why, Obstacle::SpawnBudget);
        let killed: Vec<Entity> = (orcs.iter().copied())
            .filter(|&orc| orc.index() % 4 == 0 && rig.bridge.companion(orc).is_none())
            .collect();
        killed.iter().for_each(|&orc| _ = rig.world.despawn(orc));
        for x in 1..=15 {
            let all = rig.world.query_mut::<&mut throng::Transform>();
            all.for_each(|transform| transform.translation.x = x as f32);
            let waiting = rig.world.len() - rig.census()[1];
            rig.run(1);
            assert_eq!(rig.bridge.births().len(), waiting.min(500));
            assert!(rig.bridge.births().iter().all(|birth| rig.position(birth.node).x == x as f32));
        }
        assert_eq!(rig.census(), [0, 10_000 - killed.len(), 0, 0]);
        assert_eq!((rig.log.births.len(), rig.log.deaths.len()), (10_000 - killed.len(), 0));
    });
}

#[test]
fn case_10_destroying_a_companion_despawns_its_entity_only_under_life_sync() {
    each_route(|rig| {
        rig.prefab("elf", idler().exit(Exit::play("Death")).life_sync());
        let (elf, orc) = (rig.spawn("elf", 0.0), rig.spawn("orc", 0.0));
        rig.run(1);
        for node in [elf, orc, elf].map(|entity| rig.companion(entity)) {
            rig.bridge.scene_mut().destroy(node);
        }
        rig.frame();
        assert!(rig.world.contains(elf));
        rig.run(1);
        assert!(!rig.world.contains(elf) && rig.world.contains(orc));
        let heir = rig.spawn("elf", 0.0);
        rig.run(5);
        assert!(rig.world.contains(heir) && rig.bridge.companion(orc).is_none());
        assert_eq!((rig.census(), rig.log.deaths.len()), ([0, 1, 0, 1], 0));
        assert_eq!(rig.bridge.stuck()[0].why, Obstacle::Detached);
    });
}

#[test]
fn case_10_dropping_the_whole_scene_despawns_nothing() {
    each_route(|rig| {
        rig.prefab("elf", idler().life_sync());
        let elf = rig.spawn("elf", 0.0);
        rig.run(1);
        *rig.bridge.scene_mut() = Scene::new();
        assert_eq!(rig.bridge.companion(elf), None);
        let later = rig.spawn("elf", 3.0);
        rig.run(3);
        assert!(rig.world.contains(elf));
        assert_eq!((rig.position(rig.companion(later)).x, rig.census()), (3.0, [0, 1, 0, 1]));
    });
}

#[test]
fn case_10_life_sync_does_not_reach_across_a_restore() {
    for restored_first in [false, true] {
        let rig = &mut Rig::new(Route::World, 10);
        rig.prefab("elf", idler().life_sync());
        let elf = rig.spawn("elf", 0.0);
        rig.run(1);
        let (snapshot, node) = (rig.world.snapshot().unwrap(), rig.companion(elf));
        rig.bridge.scene_mut().destroy(node);
        if !restored_first {
            rig.frame();
        }
        rig.world.restore(&snapshot).unwrap();
        rig.run(3);
        assert_eq!((rig.world.contains(elf), rig.census()), (true, [0, 1, 0, 0]));
    }
}

#[test]
fn case_11_a_new_visual_stands_in_place_in_the_same_frame_whatever_the_budget() {
    each_route(|rig| {
        rig.prefab("elf", idler());
        let shifter = rig.spawn("orc", 3.0);
        rig.run(1);
        let old = rig.companion(shifter);
        rig.bridge.set_spawn_budget(0);
        rig.world.insert(shifter, (Visual::new("elf"),)).unwrap();
        rig.run(1);
        assert!(!rig.has(old) && !rig.log.deaths[0].died);
        assert_eq!((rig.position(rig.companion(shifter)).x, rig.census()), (3.0, [0, 1, 0, 0]));
    });
}

#[test]
fn case_11_an_entity_that_leaves_the_area_goes_with_no_death_clip_and_can_return() {
    each_route(|rig| {
        let orc = rig.spawn("orc", 3.0);
        rig.run(1);
        rig.world.remove::<Visual>(orc);
        rig.run(1);
        rig.assert_nothing_left();
        assert!(!rig.log.deaths[0].died);
        rig.world.insert(orc, (Visual::new("orc"),)).unwrap();
        rig.run(1);
        assert_eq!(rig.census(), [0, 1, 0, 0]);
    });
}

#[test]
fn case_11_a_replaced_prefab_misses_no_frame_cue_or_exit() {
    each_route(|rig| {
        let (cued, dying) = (rig.spawn("orc", 0.0), rig.spawn("orc", 0.0));
        rig.run(1);
        rig.bridge.set_spawn_budget(0);
        rig.world.cue(cued, "chop");
        rig.world.despawn(dying);
        rig.prefab("orc", idler().exit(Exit::play("Burn")));
        rig.run(1);
        assert_eq!((rig.census(), rig.log.cues.len()), ([0, 1, 1, 0], 1));
        assert_eq!((rig.log.births.len(), rig.log.deaths.len()), (4, 3));
    });
}
