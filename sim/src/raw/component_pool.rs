//! Stores the values of one component type. A pool, as in EnTT, is a sparse set, an array with a
//! slot for each entity index, or a list of the type's table columns.

use std::{alloc::Layout, mem::MaybeUninit};

use super::component_info::ComponentInfo;
use super::entity_allocator::{Location, NONE};
use super::erased_array::ErasedArray;
use crate::component::{Component, Storage};
use crate::entity::Entity;
use crate::unwind::DeferredPanic;

/// Holds one value of `Storage::Slots`. Its generation lies beside its value, so that a look-up
/// touches one cache line.
#[repr(C)]
struct Slot<T> {
    generation: u32,
    value: MaybeUninit<T>,
}

/// Holds or locates all values of one component type. Only the fields of its storage are in use.
pub(super) struct ComponentPool {
    pub(super) info: ComponentInfo,
    /// For tables, this holds the type's column in each table, or null.
    pub(super) columns: Vec<*mut u8>,
    /// For tables, this lists those that have such a column, in ascending order.
    pub(super) tables: Vec<u32>,
    /// For a sparse set, this holds the position of each entity index, or `NONE`.
    pub(super) index: Vec<u32>,
    /// For a sparse set, this lists the holder of each value.
    pub(super) dense: Vec<Entity>,
    /// For a sparse set, this is the owning group, or `NONE`.
    pub(super) group: u32,
    /// This holds a sparse set's values, or else the slots, of which the first `slots` have a
    /// generation.
    pub(super) data: ErasedArray,
    slots: usize,
    value_offset: usize,
}

impl ComponentPool {
    pub(super) fn new(info: ComponentInfo) -> Self {
        let (element, value_offset) = match info.storage {
            Storage::Slots => Layout::new::<u32>().extend(info.layout).expect("a slot has a size"),
            _ => (info.layout, 0),
        };
        Self {
            info,
            columns: Vec::new(),
            tables: Vec::new(),
            index: Vec::new(),
            dense: Vec::new(),
            group: NONE,
            data: ErasedArray::new(element),
            slots: 0,
            value_offset,
        }
    }

    /// Returns the position in the sparse set of whoever has this entity's index now.
    #[inline(always)]
    pub(super) fn position(&self, entity: Entity) -> Option<usize> {
        let position = *self.index.get(entity.index as usize)?;
        (position != NONE).then_some(position as usize)
    }

    #[inline(always)]
    fn slot_generation(&self, index: usize) -> *mut u32 {
        self.data.at(index).cast()
    }

    /// Returns a living entity's value in a sparse set or in slots.
    #[inline]
    pub(super) fn non_table_value(&self, entity: Entity) -> Option<*mut u8> {
        if self.info.storage == Storage::Sparse {
            return self.position(entity).map(|position| self.data.at(position));
        }
        let index = entity.index as usize;
        // SAFETY: slots below `slots` have a generation.
        let held = index < self.slots
            && unsafe { *self.slot_generation(index) } == entity.generation.get();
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
        unsafe { *self.slot_generation(index) = entity.generation.get() };
        self.data.at(index).wrapping_add(self.value_offset)
    }

    #[cold]
    fn grow_slots(&mut self, slots: usize) {
        self.data.grow(slots.next_power_of_two());
        for index in self.slots..slots {
            // SAFETY: the index is below the capacity.
            unsafe { self.slot_generation(index).write(0) }
        }
        self.slots = slots;
    }

    /// Marks a slot as empty, leaving its value to the caller.
    #[inline(always)]
    pub(super) fn vacate(&mut self, entity: Entity) {
        assert!((entity.index as usize) < self.slots);
        // SAFETY: the slot exists.
        unsafe { *self.slot_generation(entity.index as usize) = 0 }
    }

    /// Drops every value of a sparse set or of slots.
    pub(super) fn clear(&mut self, deferred: &mut DeferredPanic) {
        for (position, entity) in self.dense.drain(..).enumerate() {
            self.index[entity.index as usize] = NONE;
            // SAFETY: the position held a value, and is leaving the set.
            unsafe { self.info.drop.run(self.data.at(position), deferred) }
        }
        for index in 0..self.slots {
            // SAFETY: a slot with a generation holds a value, and is now marked empty.
            unsafe {
                if self.slot_generation(index).replace(0) != 0 {
                    self.info.drop.run(self.data.at(index).add(self.value_offset), deferred);
                }
            }
        }
    }

    /// Returns the addresses that look-ups of `T`, this pool's type, start from.
    #[inline(always)]
    pub(super) fn pointers<T: Component>(&self, id: u32) -> PoolPointers {
        let (index, len) = match T::STORAGE {
            Storage::Table => (self.columns.as_ptr().cast(), self.columns.len()),
            Storage::Sparse => (self.index.as_ptr().cast(), self.index.len()),
            Storage::Slots => (std::ptr::null(), self.slots),
        };
        PoolPointers { id, index, len, data: self.data.base() }
    }
}

/// Holds a pool's addresses, copied out so that a loop keeps them in registers. They hold until the
/// next structural change.
#[derive(Clone, Copy)]
pub struct PoolPointers {
    pub(super) id: u32,
    index: *const u8,
    len: usize,
    pub(super) data: *mut u8,
}

impl PoolPointers {
    /// These pointers stand for a type that the world has never seen.
    pub(super) const EMPTY: Self =
        Self { id: NONE, index: std::ptr::null(), len: 0, data: std::ptr::null_mut() };

    /// # Safety
    /// These are current pointers of `T`, which is kept in tables.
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
    /// These are current pointers of `T`. If `T` is kept in tables, `location` is the entity's. A
    /// sparse set answers for whoever has the entity's index, so the caller checks that it is
    /// alive.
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
