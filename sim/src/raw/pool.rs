//! Where the values of one component type are, in each of the three storages.

use std::{alloc::Layout, mem::MaybeUninit};

use super::{
    blob::{Blob, Kind},
    directory::{Location, NONE},
};
use crate::{
    component::{Component, Storage},
    entity::Entity,
    unwind::Unwind,
};

/// A direct slot. Its generation lies beside its value, so that a look-up touches one cache line.
#[repr(C)]
struct Slot<T> {
    generation: u32,
    value: MaybeUninit<T>,
}

/// Everything about one component type. Only the fields of its storage are in use.
pub(super) struct Pool {
    pub(super) kind: Kind,
    /// Tables: this type's column in each table, or null.
    pub(super) columns: Vec<*mut u8>,
    /// Tables: those with such a column, ascending.
    pub(super) tables: Vec<u32>,
    /// Sparse: the position of each entity index, or `NONE`.
    pub(super) index: Vec<u32>,
    /// Sparse: the holder of each value.
    pub(super) dense: Vec<Entity>,
    /// Sparse: the owning group, or `NONE`.
    pub(super) group: u32,
    /// Sparse: the values. Slots: the slots, of which the first `slots` have a generation.
    pub(super) data: Blob,
    slots: usize,
    value_offset: usize,
}

impl Pool {
    pub(super) fn new(kind: Kind) -> Self {
        let (element, value_offset) = match kind.storage {
            Storage::Slots => Layout::new::<u32>().extend(kind.layout).expect("a slot has a size"),
            _ => (kind.layout, 0),
        };
        Self {
            kind,
            columns: Vec::new(),
            tables: Vec::new(),
            index: Vec::new(),
            dense: Vec::new(),
            group: NONE,
            data: Blob::new(element),
            slots: 0,
            value_offset,
        }
    }

    /// The position in the sparse set of whoever has this entity's index now.
    #[inline(always)]
    pub(super) fn position(&self, entity: Entity) -> Option<usize> {
        let position = *self.index.get(entity.index as usize)?;
        (position != NONE).then_some(position as usize)
    }

    #[inline(always)]
    fn stamp(&self, index: usize) -> *mut u32 {
        self.data.at(index).cast()
    }

    /// A living entity's value in a sparse set or in slots.
    #[inline]
    pub(super) fn side_value(&self, entity: Entity) -> Option<*mut u8> {
        if self.kind.storage == Storage::Sparse {
            return self.position(entity).map(|position| self.data.at(position));
        }
        let index = entity.index as usize;
        // SAFETY: slots below `slots` have a generation.
        let held = index < self.slots && unsafe { *self.stamp(index) } == entity.generation.get();
        held.then(|| self.data.at(index).wrapping_add(self.value_offset))
    }

    /// Adds an entity that is not in the sparse set, and gives the position that must be filled.
    #[inline(always)]
    pub(super) fn push(&mut self, entity: Entity) -> usize {
        let (index, position) = (entity.index as usize, self.dense.len());
        if index >= self.index.len() || position == self.data.capacity() {
            self.grow_sparse(index);
        }
        // SAFETY: the index has the entry, and `dense` has at least the capacity of `data`.
        unsafe {
            *self.index.get_unchecked_mut(index) = position as u32;
            self.dense.as_mut_ptr().add(position).write(entity);
            self.dense.set_len(position + 1);
        }
        position
    }

    #[cold]
    fn grow_sparse(&mut self, index: usize) {
        if index >= self.index.len() {
            self.index.resize((index + 1).next_multiple_of(256), NONE);
        }
        self.dense.reserve(1);
        self.data.grow(self.dense.capacity());
    }

    /// Takes a position out of the sparse set's lists, and gives the last one, whose value must
    /// move into it.
    #[inline(always)]
    pub(super) fn swap_remove(&mut self, position: usize) -> usize {
        let last = self.dense.len() - 1;
        let moved = self.dense[last];
        let removed = self.dense.swap_remove(position);
        self.index[moved.index as usize] = position as u32;
        self.index[removed.index as usize] = NONE;
        last
    }

    /// Exchanges two positions of the sparse set.
    pub(super) fn swap(&mut self, a: usize, b: usize) {
        if a != b {
            self.dense.swap(a, b);
            self.index[self.dense[a].index as usize] = a as u32;
            self.index[self.dense[b].index as usize] = b as u32;
            // SAFETY: `dense` has both positions, so `data` has them too.
            unsafe { self.data.swap(a, b) }
        }
    }

    /// Marks the entity's empty slot as full, and gives the room that must be filled.
    #[inline(always)]
    pub(super) fn occupy(&mut self, entity: Entity) -> *mut u8 {
        let index = entity.index as usize;
        if index >= self.slots {
            self.grow_slots((index + 1).next_multiple_of(64));
        }
        // SAFETY: the slot exists.
        unsafe { *self.stamp(index) = entity.generation.get() };
        self.data.at(index).wrapping_add(self.value_offset)
    }

    #[cold]
    fn grow_slots(&mut self, slots: usize) {
        self.data.grow(slots.next_power_of_two());
        for index in self.slots..slots {
            // SAFETY: the index is below the capacity.
            unsafe { self.stamp(index).write(0) }
        }
        self.slots = slots;
    }

    /// Marks a slot as empty, leaving its value to the caller.
    #[inline(always)]
    pub(super) fn vacate(&mut self, entity: Entity) {
        assert!((entity.index as usize) < self.slots);
        // SAFETY: the slot exists.
        unsafe { *self.stamp(entity.index as usize) = 0 }
    }

    /// Drops every value of a sparse set or of slots.
    pub(super) fn clear(&mut self, unwind: &mut Unwind) {
        for (position, entity) in self.dense.drain(..).enumerate() {
            self.index[entity.index as usize] = NONE;
            // SAFETY: the position held a value, and is leaving the set.
            unsafe { self.kind.drop.run(self.data.at(position), unwind) }
        }
        for index in 0..self.slots {
            // SAFETY: a slot with a generation holds a value, and is now marked empty.
            unsafe {
                if self.stamp(index).replace(0) != 0 {
                    self.kind.drop.run(self.data.at(index).add(self.value_offset), unwind);
                }
            }
        }
    }

    /// The addresses that look-ups of `T`, this pool's type, start from.
    #[inline(always)]
    pub(super) fn source<T: Component>(&self, id: u32) -> Source {
        let (index, len) = match T::STORAGE {
            Storage::Table => (self.columns.as_ptr().cast(), self.columns.len()),
            Storage::Sparse => (self.index.as_ptr().cast(), self.index.len()),
            Storage::Slots => (std::ptr::null(), self.slots),
        };
        Source { id, index, len, data: self.data.base() }
    }
}

/// A pool's addresses, copied out so that a loop keeps them in registers. They hold until the
/// next structural change.
#[derive(Clone, Copy)]
pub struct Source {
    pub(super) id: u32,
    index: *const u8,
    len: usize,
    pub(super) data: *mut u8,
}

impl Source {
    /// The source of a type that the world has never seen.
    pub(super) const EMPTY: Self =
        Self { id: NONE, index: std::ptr::null(), len: 0, data: std::ptr::null_mut() };

    /// # Safety
    /// This is a current source of `T`, which is kept in tables.
    #[inline(always)]
    pub(super) unsafe fn column<T>(&self, table: u32) -> Option<*mut T> {
        if table as usize >= self.len {
            return None;
        }
        // SAFETY: `index` is the pool's list of columns.
        let column = unsafe { *self.index.cast::<*mut T>().add(table as usize) };
        (!column.is_null()).then_some(column)
    }

    /// # Safety
    /// This is a current source of `T`. If `T` is kept in tables, `location` is the entity's. A
    /// sparse set answers for whoever has the entity's index, so the caller checks that it is alive.
    #[inline(always)]
    pub(super) unsafe fn find<T: Component>(
        &self,
        entity: Entity,
        location: Location,
    ) -> Option<*mut T> {
        let (index, generation) = (entity.index as usize, entity.generation.get());
        // SAFETY: `len` bounds the list that each storage reads, and its entries are in range.
        unsafe {
            match T::STORAGE {
                Storage::Table => Some(self.column::<T>(location.table)?.add(location.row as _)),
                _ if index >= self.len => None,
                Storage::Sparse => {
                    let position = *self.index.cast::<u32>().add(index);
                    (position != NONE).then(|| self.data.cast::<T>().add(position as usize))
                }
                Storage::Slots => {
                    let slot = self.data.cast::<Slot<T>>().add(index);
                    ((*slot).generation == generation).then(|| (&raw mut (*slot).value).cast())
                }
            }
        }
    }
}
