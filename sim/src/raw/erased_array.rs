//! Allocates arrays whose element type is known only by its layout. Table columns and sparse sets
//! keep their values in them.

use std::{
    alloc::{self, Layout},
    ptr,
};

/// Arrays start on a cache line, so that vector loads do not straddle two.
const CACHE_LINE: usize = 64;

/// Owns the memory of an array. It neither knows which elements are initialised nor drops them.
pub(super) struct ErasedArray {
    base: *mut u8,
    capacity: usize,
    stride: usize,
    align: usize,
}

impl ErasedArray {
    pub(super) fn new(element: Layout) -> Self {
        let align = element.align().max(CACHE_LINE);
        let stride = element.pad_to_align().size();
        Self { base: ptr::without_provenance_mut(align), capacity: 0, stride, align }
    }

    #[inline(always)]
    pub(super) fn base(&self) -> *mut u8 {
        self.base
    }

    #[inline(always)]
    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline(always)]
    pub(super) fn at(&self, index: usize) -> *mut u8 {
        self.base.wrapping_add(index * self.stride)
    }

    fn layout(&self, capacity: usize) -> Layout {
        let size = self.stride.checked_mul(capacity);
        size.and_then(|size| Layout::from_size_align(size, self.align).ok())
            .expect("a component array outgrew the address space")
    }

    /// Makes room for `capacity` elements, keeping the contents. The array may move.
    #[cold]
    pub(super) fn grow(&mut self, capacity: usize) {
        if capacity <= self.capacity {
            return;
        }
        let (old, new) = (self.layout(self.capacity), self.layout(capacity));
        if new.size() > 0 {
            // SAFETY: the new size is valid and not zero; a non-empty `old` is `base`'s layout.
            let base = unsafe {
                match old.size() {
                    0 => alloc::alloc(new),
                    _ => alloc::realloc(self.base, old, new.size()),
                }
            };
            if base.is_null() {
                alloc::handle_alloc_error(new);
            }
            self.base = base;
        }
        self.capacity = capacity;
    }

    /// Gives back the memory past `capacity` elements, which is not zero. The array may move.
    pub(super) fn shrink(&mut self, capacity: usize) {
        assert!(capacity > 0);
        if capacity >= self.capacity {
            return;
        }
        let (old, new) = (self.layout(self.capacity), self.layout(capacity));
        if new.size() > 0 {
            // SAFETY: the new size is valid and not zero, and the larger `old` is `base`'s layout.
            let base = unsafe { alloc::realloc(self.base, old, new.size()) };
            if base.is_null() {
                alloc::handle_alloc_error(new);
            }
            self.base = base;
        }
        self.capacity = capacity;
    }

    /// Copies one element. Common sizes are spelled out to spare the call to `memcpy`.
    ///
    /// # Safety
    /// Both point to room for an element of this array's type, and they do not overlap.
    #[inline(always)]
    pub(super) unsafe fn copy(&self, from: *const u8, to: *mut u8) {
        let size = self.stride;
        // SAFETY: each pair of copies covers `size` bytes from both ends and stays inside them.
        unsafe {
            let ends = |width: usize| {
                ptr::copy_nonoverlapping(from, to, width);
                ptr::copy_nonoverlapping(from.add(size - width), to.add(size - width), width);
            };
            match size {
                8..=16 => ends(8),
                17..=32 => ends(16),
                33..=64 => ends(32),
                4..=7 => ends(4),
                0 => {}
                _ => ptr::copy_nonoverlapping(from, to, size),
            }
        }
    }

    /// # Safety
    /// Both indices are below the capacity, and they differ.
    pub(super) unsafe fn swap(&mut self, a: usize, b: usize) {
        // SAFETY: the caller meets this function's requirements.
        unsafe { ptr::swap_nonoverlapping(self.at(a), self.at(b), self.stride) }
    }
}

impl Drop for ErasedArray {
    fn drop(&mut self) {
        let layout = self.layout(self.capacity);
        if layout.size() > 0 {
            // SAFETY: `grow` allocated `base` with this layout.
            unsafe { alloc::dealloc(self.base, layout) }
        }
    }
}
