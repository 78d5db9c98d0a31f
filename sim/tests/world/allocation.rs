#![allow(unsafe_code, reason = "counting allocations needs a global allocator")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use throng_sim::{Cause, Commands, CueCursor, Entity, Transform, Visual, World};

use crate::parts::{Burning, Link, Mass, Score, Wet, registered};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Allocated {
    pub bytes: usize,
    pub freed: usize,
}

thread_local!(static TOTAL: Cell<Allocated> = const { Cell::new(Allocated { bytes: 0, freed: 0 }) });

struct Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        TOTAL.set(Allocated { bytes: TOTAL.get().bytes + layout.size(), ..TOTAL.get() });
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        TOTAL.set(Allocated { freed: TOTAL.get().freed + layout.size(), ..TOTAL.get() });
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// What this thread allocates and frees during `action`.
pub fn allocated_by(action: impl FnOnce()) -> Allocated {
    TOTAL.take();
    action();
    TOTAL.take()
}

#[test]
fn steady_churn_allocates_nothing() {
    let (mut world, mut commands, mut cursor) =
        (registered(), Commands::new(), CueCursor::default());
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
    assert_eq!(allocated_by(|| (0..20).for_each(|_| tick())), Allocated::default());
}

#[test]
fn an_entity_costs_twenty_bytes_beside_its_components() {
    let mut world = World::new();
    let Allocated { bytes, freed } = allocated_by(|| _ = world.spawn_batch((0..100_000).map(Mass)));
    assert_eq!((bytes - freed) / 100_000, 20 + size_of::<Mass>());
}
