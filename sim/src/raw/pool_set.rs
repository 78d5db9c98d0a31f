//! Holds the pool of every component type in a world, and maintains EnTT-style owning groups, which
//! keep several sparse sets packed in the same order.

use std::any::TypeId;

use super::component_info::ComponentInfo;
use super::component_pool::{ComponentPool, PoolPointers};
use super::entity_allocator::NONE;
use crate::component::{Component, Storage};
use crate::entity::Entity;
use crate::type_map::TypeMap;
use crate::unwind::DeferredPanic;

/// Lists sparse sets whose first `len` positions hold the same entities: those that are in all of
/// them.
pub(super) struct OwningGroup {
    pub(super) members: Vec<u32>,
    pub(super) len: usize,
}

#[derive(Default)]
pub struct PoolSet {
    ids: TypeMap,
    pub(super) list: Vec<ComponentPool>,
    /// These pools keep their values outside the tables.
    pub(super) non_table: Vec<u32>,
    pub(super) groups: Vec<OwningGroup>,
}

impl PoolSet {
    #[inline(always)]
    pub(super) fn id(&self, type_id: TypeId) -> Option<u32> {
        self.ids.get(type_id)
    }

    #[inline(always)]
    pub(super) fn id_or_add<T: Component>(&mut self) -> u32 {
        self.id(TypeId::of::<T>()).unwrap_or_else(|| self.add(ComponentInfo::of::<T>()))
    }

    #[cold]
    pub(super) fn add(&mut self, info: ComponentInfo) -> u32 {
        self.id(info.type_id).unwrap_or_else(|| {
            let id = self.list.len() as u32;
            self.ids.insert(info.type_id, id);
            self.list.push(ComponentPool::new(info));
            if info.storage != Storage::Table {
                self.non_table.push(id);
            }
            id
        })
    }

    #[inline(always)]
    pub(super) fn pointers<T: Component>(&self) -> PoolPointers {
        match self.id(TypeId::of::<T>()) {
            // SAFETY: `ids` holds positions in `list`.
            Some(id) => unsafe { self.list.get_unchecked(id as usize) }.pointers::<T>(id),
            None => PoolPointers::EMPTY,
        }
    }

    /// Gives the entity a value, and returns the one that it replaces.
    ///
    /// # Safety
    /// `id` is the pool of `T`, which is not kept in tables, and the entity is alive.
    #[inline(always)]
    pub(super) unsafe fn put<T: Component>(
        &mut self,
        id: u32,
        entity: Entity,
        value: T,
    ) -> Option<T> {
        // SAFETY: the pool holds `T`s, and the room that it gives is filled at once.
        unsafe {
            let pool = self.list.get_unchecked_mut(id as usize);
            if T::STORAGE == Storage::Sparse {
                if let Some(position) = pool.position(entity) {
                    return Some(pool.data.base().cast::<T>().add(position).replace(value));
                }
                let position = pool.push(entity);
                pool.data.base().cast::<T>().add(position).write(value);
                if pool.group != NONE {
                    let group = pool.group;
                    self.pack(group, entity);
                }
            } else if let Some(old) = pool.non_table_value(entity) {
                return Some(old.cast::<T>().replace(value));
            } else {
                pool.occupy(entity).cast::<T>().write(value);
            }
        }
        None
    }

    /// Takes the entity's value of a type that is not kept in tables.
    #[inline(always)]
    pub(super) fn take<T: Component>(&mut self, entity: Entity) -> Option<T> {
        let id = self.id(TypeId::of::<T>())? as usize;
        let mut pool = &mut self.list[id];
        if T::STORAGE != Storage::Sparse {
            let value = pool.non_table_value(entity)?;
            pool.vacate(entity);
            // SAFETY: the slot held a `T`, and is now marked empty.
            return Some(unsafe { value.cast::<T>().read() });
        }
        let mut position = pool.position(entity).filter(|&at| pool.dense[at] == entity)?;
        if pool.group != NONE {
            let group = pool.group;
            position = self.unpack(group, position);
            pool = &mut self.list[id];
        }
        let last = pool.swap_remove(position);
        let values = pool.data.base().cast::<T>();
        // SAFETY: both positions held a `T`, and the last has left the set.
        unsafe {
            let value = values.add(position).read();
            values.add(position).copy_from(values.add(last), 1);
            Some(value)
        }
    }

    /// Drops all of the entity's values outside the tables.
    pub(super) fn discard(&mut self, entity: Entity, deferred: &mut DeferredPanic) {
        for at in 0..self.non_table.len() {
            let id = self.non_table[at] as usize;
            let pool = &mut self.list[id];
            if let Some(mut position) = pool.position(entity) {
                if pool.group != NONE {
                    let group = pool.group;
                    position = self.unpack(group, position);
                }
                let pool = &mut self.list[id];
                let last = pool.swap_remove(position);
                // SAFETY: both positions held a value, and the last has left the set.
                unsafe {
                    pool.info.drop.run(pool.data.at(position), deferred);
                    if position != last {
                        pool.data.copy(pool.data.at(last), pool.data.at(position));
                    }
                }
            } else if let Some(value) = pool.non_table_value(entity) {
                pool.vacate(entity);
                // SAFETY: the slot held a value, and is now marked empty.
                unsafe { pool.info.drop.run(value, deferred) }
            }
        }
    }

    /// Moves an entity that is not packed into the group, if it is in all of its sets.
    pub(super) fn pack(&mut self, group: u32, entity: Entity) {
        let group = &mut self.groups[group as usize];
        if group.members.iter().all(|&id| self.list[id as usize].position(entity).is_some()) {
            for &id in &group.members {
                let pool = &mut self.list[id as usize];
                pool.swap(pool.index[entity.index as usize] as usize, group.len);
            }
            group.len += 1;
        }
    }

    /// Moves a position out of the group's packed part, and gives where it is now.
    fn unpack(&mut self, group: u32, position: usize) -> usize {
        let group = &mut self.groups[group as usize];
        if position >= group.len {
            return position;
        }
        group.len -= 1;
        for &id in &group.members {
            self.list[id as usize].swap(position, group.len);
        }
        group.len
    }

    /// Declares an owning group. Sets that are packed already keep their order.
    pub(super) fn add_group(&mut self, infos: &[ComponentInfo]) {
        let mut members: Vec<u32> = infos.iter().map(|&info| self.add(info)).collect();
        let Some(&first) = members.first() else { return };
        members.sort_unstable();
        members.dedup();
        if self.groups.iter().any(|group| group.members == members) {
            return;
        }
        for &id in &members {
            let ComponentPool { info: ComponentInfo { name, storage, .. }, group, .. } =
                self.list[id as usize];
            assert!(storage == Storage::Sparse, "`{name}` needs `Storage::Sparse` to join a group");
            assert!(group == NONE, "`{name}` is owned by another group already");
        }
        let group = self.groups.len() as u32;
        for &id in &members {
            self.list[id as usize].group = group;
        }
        self.groups.push(OwningGroup { members, len: 0 });
        for position in 0..self.list[first as usize].dense.len() {
            self.pack(group, self.list[first as usize].dense[position]);
        }
    }

    pub(super) fn clear(&mut self, deferred: &mut DeferredPanic) {
        self.list.iter_mut().for_each(|pool| pool.clear(deferred));
        self.groups.iter_mut().for_each(|group| group.len = 0);
    }
}
