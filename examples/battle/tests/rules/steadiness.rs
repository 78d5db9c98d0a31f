#![allow(unsafe_code, reason = "counting allocations needs a global allocator")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use throng_battle::{Battle, Stats};

use crate::run;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_long_battle_keeps_its_pace_its_size_and_its_memory() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let mut battle = Battle::new(500, 1);
        run(&mut battle, 120);
        let (early, allocations) = (Stats::of(&battle.world).deaths, ALLOCATIONS.get());
        run(&mut battle, 120);
        let late = Stats::of(&battle.world).deaths - early;

        // In 3,600 ticks, a list or a table's few columns may grow for the busiest tick yet.
        let allocations = ALLOCATIONS.get() - allocations;
        assert!(allocations <= 10, "{allocations} allocations");
        assert!(late > early * 8 / 10 && late < early * 12 / 10, "{early} then {late}");
        assert!(battle.world.len() < 650);
    });
}
