//! These tests check that prefabs and effects can be removed, and leave nothing behind.

use counting_allocator::live_bytes;
use throng::glam::Vec3;
use throng::{Counts, Effect, Emitter, Prefab};

use crate::harness::{Harness, Route, each_route, idle_prefab};

#[test]
fn a_removed_prefab_takes_its_companions_and_bodies_and_its_entities_wait_for_another() {
    each_route(|harness| {
        let (orc, doomed) = (harness.spawn("orc", 3.0), harness.spawn("orc", 0.0));
        harness.run(1);
        harness.world.despawn(doomed);
        harness.run(1);
        assert_eq!(harness.census(), [0, 1, 1, 0]);

        assert!(harness.bridge.remove_prefab("orc"));
        assert!(!harness.bridge.remove_prefab("orc") && !harness.bridge.remove_prefab("elf"));
        harness.run(30);
        assert_eq!(harness.census(), [1, 0, 0, 0]);
        assert_eq!(harness.bridge.scene().counts(), Counts::default());
        let died: Vec<bool> = harness.log.deaths.iter().map(|death| death.died).collect();
        assert_eq!((died, harness.log.warnings.len()), (vec![true, false], 1));

        harness.prefab("orc", idle_prefab());
        harness.run(1);
        assert_eq!(
            (harness.position(harness.companion(orc)).x, harness.log.births.len()),
            (3.0, 3)
        );
    });
}

#[test]
fn prefabs_that_are_added_and_removed_for_ever_take_no_more_memory_and_raise_no_warning() {
    let (mut harness, mut held) = (Harness::new(Route::World, 10), Vec::with_capacity(600));
    let names: Vec<String> = (0..600).map(|index| format!("kind {index}")).collect();
    names.iter().for_each(|name| _ = throng::Name::new(name));
    for name in &names {
        harness.prefab(name, Prefab::empty());
        let entity = harness.spawn(name, 0.0);
        harness.run(1);
        assert!(harness.bridge.companion(entity).is_some());
        harness.world.despawn(entity);
        assert!(harness.bridge.remove_prefab(name.as_str()));
        assert_eq!(std::mem::take(&mut harness.log).warnings, [""; 0]);
        held.push(live_bytes());
    }
    assert!(held[599] - held[100] < 4096, "{} bytes more", held[599] - held[100]);
    harness.run(1);
    harness.assert_nothing_left();
}

#[test]
fn a_removed_effect_starts_nothing_and_what_it_started_runs_on() {
    each_route(|harness| {
        let sparks = Effect::new().burst(Emitter::new().count(1).life(5.0, 5.0));
        harness.bridge.effect("blast", sparks).unwrap();
        for was_there in [true, false] {
            harness.world.cue_at(Vec3::ZERO, "blast");
            harness.run(1);
            assert_eq!(harness.bridge.remove_effect("blast"), was_there);
            assert_eq!(harness.bridge.scene().counts().particles, 1);
        }
    });
}
