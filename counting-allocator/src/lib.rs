//! This crate lets a test check how often and how much its code allocates.
//!
//! Using any of its functions installs a counting global allocator in the test program. Each thread
//! has its own counts, so tests that run in parallel do not disturb each other, and work that a
//! test hands to another thread is not counted.

#![allow(unsafe_code, reason = "a global allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// This records what one thread did with the heap during a measurement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// This is the number of allocations. A reallocation counts as one.
    pub allocations: usize,
    /// This is the sum of the sizes of all allocations.
    pub allocated_bytes: usize,
    /// This is the sum of the sizes of all deallocations.
    pub freed_bytes: usize,
    /// This is the most by which the live bytes rose above their value at the start.
    pub peak_bytes: usize,
}

/// Runs `work`, and returns its result with what it did to the heap on this thread.
pub fn measure<T>(work: impl FnOnce() -> T) -> (T, Usage) {
    let (before, live_before) = (TOTALS.get(), live_bytes());
    let outer_peak = PEAK_LIVE_BYTES.replace(live_before);
    let result = work();
    let (after, peak) = (TOTALS.get(), PEAK_LIVE_BYTES.get());
    // A measurement that encloses this one must keep the peak that it had already seen.
    PEAK_LIVE_BYTES.set(peak.max(outer_peak));
    let usage = Usage {
        allocations: after.allocations - before.allocations,
        allocated_bytes: after.allocated_bytes.wrapping_sub(before.allocated_bytes),
        freed_bytes: after.freed_bytes.wrapping_sub(before.freed_bytes),
        peak_bytes: peak.abs_diff(live_before),
    };
    (result, usage)
}

/// Runs `work`, which has no result, and returns what it did to the heap on this thread.
pub fn usage_of(work: impl FnOnce()) -> Usage {
    measure(work).1
}

/// Returns how many times this thread has allocated or reallocated since it started.
pub fn allocation_count() -> usize {
    TOTALS.get().allocations
}

/// Returns the bytes that this thread has allocated, less those that it has freed. The result can
/// be negative if it frees memory that another thread allocated.
pub fn live_bytes() -> isize {
    let totals = TOTALS.get();
    totals.allocated_bytes.wrapping_sub(totals.freed_bytes).cast_signed()
}

/// These sums run from the start of a thread. The byte sums may wrap on a 32-bit machine.
#[derive(Clone, Copy)]
struct Totals {
    allocations: usize,
    allocated_bytes: usize,
    freed_bytes: usize,
}

// These values have constant initialisers and no destructors, so using them never allocates.
thread_local! {
    static TOTALS: Cell<Totals> =
        const { Cell::new(Totals { allocations: 0, allocated_bytes: 0, freed_bytes: 0 }) };
    static PEAK_LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
}

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

// SAFETY: Every call goes to the system's allocator unchanged. The default `realloc` and
// `alloc_zeroed` are built on the two methods below, so they are counted too.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        TOTALS.with(|totals| {
            let old = totals.get();
            let allocated_bytes = old.allocated_bytes.wrapping_add(layout.size());
            totals.set(Totals { allocations: old.allocations + 1, allocated_bytes, ..old });
        });
        PEAK_LIVE_BYTES.set(PEAK_LIVE_BYTES.get().max(live_bytes()));
        // SAFETY: The caller has promised what `System::alloc` requires.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        TOTALS.with(|totals| {
            let old = totals.get();
            totals.set(Totals { freed_bytes: old.freed_bytes.wrapping_add(layout.size()), ..old });
        });
        // SAFETY: The caller has promised what `System::dealloc` requires.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::{Usage, allocation_count, live_bytes, measure, usage_of};

    fn allocate(bytes: usize) -> Vec<u8> {
        black_box(vec![0; bytes])
    }

    #[test]
    fn a_measurement_counts_allocations_bytes_and_the_peak() {
        let (count_before, live_before) = (allocation_count(), live_bytes());
        let (_kept, usage) = measure(|| {
            drop(allocate(1000));
            allocate(10)
        });
        let expected =
            Usage { allocations: 2, allocated_bytes: 1010, freed_bytes: 1000, peak_bytes: 1000 };
        assert_eq!(usage, expected);
        assert_eq!((allocation_count() - count_before, live_bytes() - live_before), (2, 10));
    }

    #[test]
    fn growing_a_vector_counts_as_an_allocation() {
        let mut bytes = allocate(10);
        assert_eq!(usage_of(|| black_box(&mut bytes).reserve_exact(90)).allocations, 1);
    }

    #[test]
    fn a_nested_measurement_has_its_own_peak_and_keeps_the_outer_one() {
        let (inner, outer) = measure(|| {
            drop(allocate(1000));
            usage_of(|| drop(allocate(10)))
        });
        assert_eq!((inner.peak_bytes, outer.peak_bytes), (10, 1000));
    }

    #[test]
    fn another_threads_allocations_are_not_counted() {
        let usage = usage_of(|| std::thread::spawn(|| drop(allocate(1 << 20))).join().unwrap());
        assert!(usage.allocated_bytes < 1 << 20, "{usage:?}");
    }
}
