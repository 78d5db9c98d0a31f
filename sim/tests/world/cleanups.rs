//! These tests check cleanup components, and the remains that they leave when their entities die.

use throng_sim::{Cause, Entity, Reason, Transform, World};

use crate::components::{Link, Mass, Wet, fixture_world, panic_message};

#[test]
fn remains_hold_the_facts_of_each_death_in_order() {
    let mut world = World::new();
    let [early, slain, spared] = [0, 1, 2].map(|n| {
        let entity = world.spawn((Mass(n), Wet(n)));
        world.attach(entity, Link(n));
        entity
    });
    world.despawn(early);
    world.keep_last::<Link, Mass>();
    world.keep_last::<Link, Cause>();
    world.keep_last::<Link, Mass>();
    world.advance();
    world.despawn_with_cause(slain, "fire");
    let successor = world.spawn(());
    assert_eq!((successor.index(), world.cleanup::<Link>(successor)), (slain.index(), None));
    assert_eq!(world.detach(spared), Some(Link(2)));
    world.despawn(spared);
    assert_eq!((world.cleanup_count::<Link>(), world.remains_count::<Link>()), (0, 2));

    let mut seen = Vec::new();
    world.drain_remains::<Link>(|remains| {
        assert_eq!((remains.reason(), remains.last::<Wet>()), (Reason::Despawned, None));
        let last = (remains.last::<Mass>().cloned(), remains.last::<Cause>().copied());
        seen.push((remains.entity(), remains.tick(), last, remains.into_value()));
    });
    let last = (Some(Mass(1)), Some(Cause::new("fire")));
    assert_eq!(seen, [(early, 0, (None, None), Link(0)), (slain, 1, last, Link(1))]);
    assert_eq!(world.remains_count::<Link>(), 0);
}

#[test]
fn a_child_that_dies_with_its_parent_leaves_its_world_transform() {
    let mut world = World::new();
    world.keep_last::<Link, Transform>();
    world.keep_last::<Link, Cause>();
    let family = [1.0, 10.0, 100.0].map(|x| world.spawn(Transform::at(x, 0.0, 0.0)));
    family.windows(2).for_each(|pair| world.set_parent(pair[1], Some(pair[0])).unwrap());
    family.iter().for_each(|&entity| _ = world.attach(entity, Link(0)));
    world.insert(family[2], Cause::new("grief")).unwrap();
    world.despawn_with_cause(family[0], "fall");

    let mut seen = Vec::new();
    world.drain_remains::<Link>(|remains| {
        let local = remains.last::<Transform>().unwrap().translation.x;
        let cause = remains.last::<Cause>().unwrap().name().text().unwrap();
        seen.push((local, remains.world_transform().unwrap().translation.x, cause));
    });
    assert_eq!(seen, [(1.0, 1.0, "fall"), (10.0, 11.0, "fall"), (100.0, 111.0, "grief")]);
}

#[test]
fn clearing_and_restoring_leave_remains_and_start_an_epoch() {
    let mut world = World::new();
    let entity = world.spawn(());
    let (snapshot, epoch) = (world.snapshot().unwrap(), world.epoch());
    world.attach(entity, Link(1));
    world.restore(&snapshot).unwrap();
    assert_eq!(world.attach(entity, Link(2)), None);
    world.clear();

    let mut seen = Vec::new();
    world.drain_remains::<Link>(|remains| seen.push((remains.reason(), remains.value().0)));
    assert_eq!(seen, [(Reason::Restored, 1), (Reason::Cleared, 2)]);
    assert_eq!(world.epoch(), epoch + 2);
    assert_ne!(world.spawn(()), entity);
}

#[test]
fn cleanup_components_change_no_byte_of_the_state() {
    let (mut watched, mut twin) = (fixture_world(), fixture_world());
    watched.keep_last::<Link, Cause>();
    watched.with_cleanups(|world, links| {
        world.query::<Entity>().for_each(|entity| _ = links.insert(entity, Link(0)));
    });
    assert_eq!(watched.cleanup_count::<Link>(), watched.len());
    for world in [&mut watched, &mut twin] {
        world.despawn_with_cause(world.query::<Entity>().iter().next().unwrap(), "age");
        world.spawn(Wet(3));
    }
    assert_eq!(watched.snapshot().unwrap(), twin.snapshot().unwrap());
}

#[test]
fn a_panic_in_a_watcher_loses_nothing() {
    let mut world = World::new();
    world.keep_last::<Link, Mass>();
    let entities = world.spawn_batch((0..3).map(Mass)).to_vec();
    entities.iter().for_each(|&entity| _ = world.attach(entity, Link(entity.index())));
    panic_message(|| world.with_cleanups::<Link, ()>(|_, _| panic!("in the loop")));
    world.clear();
    panic_message(|| world.drain_remains::<Link>(|_| panic!("in the drain")));

    let mut seen = Vec::new();
    world.drain_remains::<Link>(|r| seen.push((r.value().0, r.last::<Mass>().unwrap().0)));
    assert_eq!(seen, [(1, 1), (2, 2)]);
}
