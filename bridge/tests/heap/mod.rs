//! An allocator that knows what each thread has asked for.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]
#![allow(dead_code, reason = "each test target reads its own part")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

struct Watching;

#[global_allocator]
static ALLOCATOR: Watching = Watching;

thread_local! {
    static CALLS: Cell<usize> = const { Cell::new(0) };
    /// Bytes held now and at most. Memory that another thread allocated can make them negative.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

fn count(change: isize) {
    let (now, peak) = HELD.get();
    HELD.set((now + change, peak.max(now + change)));
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Watching {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.set(CALLS.get() + 1);
        count(layout.size() as isize);
        // SAFETY: the caller's promises are the same ones.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the caller's promises are the same ones.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// How many times this thread has allocated or reallocated.
pub fn allocations() -> usize {
    CALLS.get()
}

/// The bytes that this thread holds.
pub fn held() -> isize {
    HELD.get().0
}

/// The most bytes that `work` held at once.
pub fn peak(work: impl FnOnce()) -> usize {
    let before = held();
    HELD.set((before, before));
    work();
    (HELD.get().1 - before) as usize
}
