//! Owns all entities and their components, and despawns, inserts, removes and looks up. Moves
//! between tables follow the cached edges of an archetype graph.

use std::any::TypeId;

use super::bundle::{Bundle, Destination};
use super::component_info::NamedType;
use super::entity_allocator::{EntityAllocator, Location, NONE};
use super::pool_set::PoolSet;
use super::table::{Signature, Tables};
use crate::component::{Component, Storage};
use crate::entity::Entity;
use crate::type_map::TypeMap;
use crate::unwind::DeferredPanic;

/// Caches the component ids and the table of one bundle type.
pub(super) struct BundleInfo {
    pub(super) ids: Box<[u32]>,
    /// The bundle spawns into this table, which is `NONE` before its first spawn.
    pub(super) table: u32,
}

/// Holds the entities and their components. Every living entity has one row in one table, and only
/// living entities hold values.
#[derive(Default)]
pub(crate) struct Store {
    pub(super) allocator: EntityAllocator,
    pub(super) tables: Tables,
    pub(super) pools: PoolSet,
    bundle_ids: TypeMap,
    pub(super) bundle_infos: Vec<BundleInfo>,
}

// SAFETY: the raw pointers lead to components that the store owns, which are `Send`.
unsafe impl Send for Store {}
// SAFETY: components are `Sync`, and every write to one starts from `&mut Store`.
unsafe impl Sync for Store {}

impl Store {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.allocator.alive
    }

    #[inline]
    pub(crate) fn contains(&self, entity: Entity) -> bool {
        self.allocator.locate(entity).is_some()
    }

    /// Returns the living entity with this index.
    #[inline]
    pub(crate) fn entity_at(&self, index: u32) -> Option<Entity> {
        let meta = self.allocator.metas.get(index as usize)?;
        (meta.location.table != NONE).then_some(Entity { index, generation: meta.generation })
    }

    #[inline(always)]
    fn find<T: Component>(&self, entity: Entity) -> Option<*mut T> {
        let pointers = self.pools.pointers::<T>();
        let location = match T::STORAGE {
            Storage::Slots => Location::NONE,
            _ => self.allocator.locate(entity)?,
        };
        // SAFETY: the pointers are current, and so is the location where it matters.
        unsafe { pointers.find(entity, location) }
    }

    #[inline(always)]
    pub(crate) fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        // SAFETY: the value is initialised, and the store is borrowed for as long.
        self.find(entity).map(|value| unsafe { &*value })
    }

    #[inline(always)]
    pub(crate) fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        // SAFETY: the value is initialised, and the store is borrowed uniquely for as long.
        self.find(entity).map(|value| unsafe { &mut *value })
    }

    #[inline(always)]
    pub(super) fn bundle_id<B: Bundle>(&mut self) -> u32 {
        self.bundle_ids.get(TypeId::of::<B>()).unwrap_or_else(|| self.register_bundle::<B>())
    }

    #[cold]
    fn register_bundle<B: Bundle>(&mut self) -> u32 {
        let mut infos = Vec::new();
        B::infos(&mut infos);
        let ids: Box<[u32]> = infos.iter().map(|&info| self.pools.add(info)).collect();
        for (at, id) in ids.iter().enumerate() {
            assert!(!ids[..at].contains(id), "a bundle holds `{}` twice", infos[at].name);
        }
        let bundle_id = self.bundle_infos.len() as u32;
        self.bundle_infos.push(BundleInfo { ids, table: NONE });
        self.bundle_ids.insert(TypeId::of::<B>(), bundle_id);
        bundle_id
    }

    /// Returns the table with a bundle's columns and those of `from`, and caches that edge.
    #[cold]
    pub(super) fn cache_insert_edge(&mut self, bundle_id: u32, from: Option<u32>) -> u32 {
        let in_tables = |&id: &u32| self.pools.list[id as usize].info.storage == Storage::Table;
        let new = self.bundle_infos[bundle_id as usize].ids.iter().copied().filter(in_tables);
        let old = from.into_iter().flat_map(|from| self.tables.list[from as usize].signature.ids());
        let table = self.tables.find_or_add(Signature::of(new.chain(old)), &mut self.pools);
        match from {
            Some(from) => self.tables.list[from as usize].insert_edges.set(bundle_id, table),
            None => self.bundle_infos[bundle_id as usize].table = table,
        }
        table
    }

    #[inline]
    pub(crate) fn despawn(&mut self, entity: Entity, deferred: &mut DeferredPanic) -> bool {
        let Some(Location { table, row }) = self.allocator.locate(entity) else { return false };
        self.allocator.free(entity.index);
        // SAFETY: the allocator gave the table and the row, whose values go with it.
        unsafe {
            let table = self.tables.list.get_unchecked_mut(table as usize);
            table.drop_row(row as usize, deferred);
            table.swap_remove_row(row as usize, &mut self.allocator);
        }
        if !self.pools.non_table.is_empty() {
            self.pools.discard(entity, deferred);
        }
        true
    }

    /// Moves an entity's row to another table, and gives the new row.
    ///
    /// # Safety
    /// `from` is the entity's location, and `to` another table. The caller has taken the values
    /// that `to` has no column for, and fills the columns that only `to` has.
    #[inline(always)]
    unsafe fn move_row(&mut self, entity: Entity, from: Location, to: u32) -> usize {
        // SAFETY: the caller meets this function's requirements, and a pool's list of columns is
        // current after `reserve`.
        unsafe {
            let [source, target] =
                self.tables.list.get_disjoint_unchecked_mut([from.table as usize, to as usize]);
            target.reserve(1, &mut self.pools);
            let row = target.entities.len();
            target.push(entity);
            // Both lists ascend by id, and one contains the other.
            let (mut old, mut new) = (&source.columns[..], &target.columns[..]);
            while let ([a, old_rest @ ..], [b, new_rest @ ..]) = (old, new) {
                if a.id == b.id {
                    a.data.copy(a.data.at(from.row as usize), b.data.at(row));
                    (old, new) = (old_rest, new_rest);
                } else if a.id < b.id {
                    old = old_rest;
                } else {
                    new = new_rest;
                }
            }
            source.swap_remove_row(from.row as usize, &mut self.allocator);
            self.allocator.metas.get_unchecked_mut(entity.index as usize).location =
                Location { table: to, row: row as u32 };
            row
        }
    }

    #[inline]
    pub(crate) fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) -> bool {
        let Some(from) = self.allocator.locate(entity) else { return false };
        let mut deferred = DeferredPanic::default();
        if B::ANY_IN_TABLES {
            let bundle_id = self.bundle_id::<B>();
            let edge = self.tables.list[from.table as usize].insert_edges.get(bundle_id);
            let to = edge.unwrap_or_else(|| self.cache_insert_edge(bundle_id, Some(from.table)));
            let mut ids = self.bundle_infos[bundle_id as usize].ids.as_ptr();
            // SAFETY: `to` has the old columns and the bundle's, and the bundle fills the new ones.
            unsafe {
                let row =
                    if to == from.table { from.row as _ } else { self.move_row(entity, from, to) };
                let targets = B::targets(&self.pools, &mut ids, to);
                let old = Some((&self.tables.list[from.table as usize].signature, &mut deferred));
                bundle
                    .write(targets, &mut Destination { pools: &mut self.pools, entity, row, old });
            }
        } else {
            if B::COUNT > 1 {
                // Registering the bundle panics if a type occurs twice.
                self.bundle_id::<B>();
            }
            // SAFETY: the entity is alive, and no part is kept in tables.
            unsafe { bundle.write_non_table(&mut self.pools, entity, &mut deferred) }
        }
        deferred.resume();
        true
    }

    #[inline]
    pub(crate) fn remove<T: Component>(&mut self, entity: Entity) -> Option<T> {
        if T::STORAGE != Storage::Table {
            return self.pools.take(entity);
        }
        let from = self.allocator.locate(entity)?;
        let pointers = self.pools.pointers::<T>();
        // SAFETY: the pointers and the location are current.
        let value = unsafe { pointers.find::<T>(entity, from) }?;
        let edge = self.tables.list[from.table as usize].remove_edges.get(pointers.id);
        let to = edge.unwrap_or_else(|| self.cache_remove_edge(pointers.id, from.table));
        // SAFETY: `to` lacks only this column, whose value is taken. Should the move fail to
        // allocate, the row keeps the value, so it is not owned here until the move is done.
        unsafe {
            let value = std::mem::ManuallyDrop::new(value.read());
            self.move_row(entity, from, to);
            Some(std::mem::ManuallyDrop::into_inner(value))
        }
    }

    #[cold]
    fn cache_remove_edge(&mut self, id: u32, from: u32) -> u32 {
        let kept = self.tables.list[from as usize].signature.ids().filter(|&other| other != id);
        let table = self.tables.find_or_add(Signature::of(kept), &mut self.pools);
        self.tables.list[from as usize].remove_edges.set(id, table);
        table
    }

    pub(crate) fn add_group<B: Bundle>(&mut self) {
        let mut infos = Vec::new();
        B::infos(&mut infos);
        self.pools.add_group(&infos);
    }

    /// Returns the type and type name of each of the entity's components.
    pub(crate) fn types_of(&self, entity: Entity) -> impl Iterator<Item = NamedType> {
        let table = self.allocator.locate(entity).map(|at| &self.tables.list[at.table as usize]);
        let in_table = table.into_iter().flat_map(|table| &table.columns).map(|column| column.id);
        let held = move |&id: &u32| self.pools.list[id as usize].non_table_value(entity).is_some();
        let non_table =
            self.pools.non_table.iter().copied().filter(move |id| table.is_some() && held(id));
        in_table.chain(non_table).map(|id| self.named_type(id))
    }

    pub(super) fn named_type(&self, id: u32) -> NamedType {
        let info = &self.pools.list[id as usize].info;
        (info.type_id, info.name)
    }

    /// Gives back most of the tables' unused memory.
    pub(crate) fn shrink(&mut self) {
        self.tables.list.iter_mut().for_each(|table| table.shrink(&mut self.pools));
    }

    /// Despawns everything, keeping the memory.
    pub(crate) fn clear(&mut self, deferred: &mut DeferredPanic) {
        self.allocator.clear();
        self.tables.list.iter_mut().for_each(|table| table.clear(deferred));
        self.pools.clear(deferred);
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let mut deferred = DeferredPanic::default();
        self.tables.list.iter_mut().for_each(|table| table.clear(&mut deferred));
        self.pools.clear(&mut deferred);
        deferred.resume_in_drop();
    }
}
