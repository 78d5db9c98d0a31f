//! These tests check how much memory a world takes, and that steady churn allocates none.

use counting_allocator::{Usage, live_bytes, usage_of};
use throng_sim::{Cause, Commands, CueCursor, Entity, Transform, Visual, World};

use crate::components::{Burning, Link, Mass, Score, Wet, registered_world};

#[test]
fn steady_churn_allocates_nothing() {
    let (mut world, mut commands, mut cursor) =
        (registered_world(), Commands::new(), CueCursor::default());
    world.keep_last::<Link, Transform>();
    world.keep_last::<Link, Cause>();
    let mut tick = || {
        for n in 0..100 {
            let mount = world.spawn((Transform::IDENTITY, Visual::new("mount"), Wet(n), Score(n)));
            let rider = world.clone_entity(mount).unwrap();
            world.set_parent(rider, Some(mount)).unwrap();
            world.insert(rider, (Mass(n), Burning(n))).unwrap();
            world.attach(rider, Link(n));
            world.send(n);
        }
        world.query::<Entity>().for_each(|entity| {
            commands.cue(entity, "neigh");
            commands.remove::<Mass>(entity);
            commands.despawn_with_cause(entity, "age");
        });
        commands.apply(&mut world);
        world.advance();
        world.drain_remains::<Link>(|remains| assert!(remains.world_transform().is_some()));
        assert!(world.cues_since(&mut cursor).len() >= 100 && world.is_empty());
    };
    (0..3).for_each(|_| tick());
    assert_eq!(usage_of(|| (0..20).for_each(|_| tick())), Usage::default());
}

#[test]
fn an_entity_costs_twenty_bytes_beside_its_components() {
    let mut world = World::new();
    let usage = usage_of(|| _ = world.spawn_batch((0..100_000).map(Mass)));
    assert_eq!((usage.allocated_bytes - usage.freed_bytes) / 100_000, 20 + size_of::<Mass>());
}

#[test]
fn a_world_that_stays_small_after_a_spike_gives_back_its_tables_and_can_grow_again() {
    let (mut world, start) = (World::new(), live_bytes());
    let spawn = |world: &mut World| -> Vec<Entity> {
        world.spawn_batch((0..5000_u16).map(|x| Transform::at(x.into(), 0.0, 0.0))).to_vec()
    };
    let mut entities = spawn(&mut world);
    world.advance();
    let survivor = entities.pop();
    entities.into_iter().for_each(|entity| _ = world.despawn(entity));
    (0..120).for_each(|_| world.advance());
    // Each index keeps its generation, in 12 bytes.
    assert!(live_bytes() - start < 5000 * 16);
    let last = spawn(&mut world)[4999];
    for entity in [survivor.unwrap(), last] {
        assert_eq!(world.get::<Transform>(entity).unwrap().translation.x, 4999.0);
    }
}
