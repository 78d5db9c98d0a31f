//! Entities and their components: despawning, adding, removing and looking up.

use std::any::TypeId;

use super::{
    bundle::{Bundle, Destination},
    directory::{Directory, Location, NONE},
    pools::Pools,
    table::{Signature, Tables},
};
use crate::{
    component::{Component, Storage},
    entity::Entity,
    type_map::TypeMap,
    unwind::Unwind,
};

/// What is known of one bundle type.
pub(super) struct Recipe {
    pub(super) ids: Box<[u32]>,
    /// The table that it spawns into, or `NONE` before its first spawn.
    pub(super) table: u32,
}

/// Every living entity has one row in one table, and only living entities hold values.
#[derive(Default)]
pub(crate) struct Store {
    pub(super) directory: Directory,
    pub(super) tables: Tables,
    pub(super) pools: Pools,
    recipe_ids: TypeMap,
    pub(super) recipes: Vec<Recipe>,
}

// SAFETY: the raw pointers lead to components that the store owns, which are `Send`.
unsafe impl Send for Store {}
// SAFETY: components are `Sync`, and every write to one starts from `&mut Store`.
unsafe impl Sync for Store {}

impl Store {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.directory.alive
    }

    #[inline]
    pub(crate) fn contains(&self, entity: Entity) -> bool {
        self.directory.locate(entity).is_some()
    }

    /// The living entity with this index.
    #[inline]
    pub(crate) fn entity_at(&self, index: u32) -> Option<Entity> {
        let record = self.directory.records.get(index as usize)?;
        (record.location.table != NONE).then_some(Entity { index, generation: record.generation })
    }

    #[inline(always)]
    fn find<T: Component>(&self, entity: Entity) -> Option<*mut T> {
        let source = self.pools.source::<T>();
        let location = match T::STORAGE {
            Storage::Slots => Location { table: NONE, row: NONE },
            _ => self.directory.locate(entity)?,
        };
        // SAFETY: the source is fresh, and so is the location where it matters.
        unsafe { source.find(entity, location) }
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
    pub(super) fn recipe<B: Bundle>(&mut self) -> u32 {
        self.recipe_ids.get(TypeId::of::<B>()).unwrap_or_else(|| self.add_recipe::<B>())
    }

    #[cold]
    fn add_recipe<B: Bundle>(&mut self) -> u32 {
        let mut kinds = Vec::new();
        B::kinds(&mut kinds);
        let ids: Box<[u32]> = kinds.iter().map(|&kind| self.pools.add(kind)).collect();
        for (at, id) in ids.iter().enumerate() {
            assert!(!ids[..at].contains(id), "a bundle holds `{}` twice", kinds[at].name);
        }
        let recipe = self.recipes.len() as u32;
        self.recipes.push(Recipe { ids, table: NONE });
        self.recipe_ids.insert(TypeId::of::<B>(), recipe);
        recipe
    }

    /// The table with a recipe's columns and those of `from`, remembered for next time.
    #[cold]
    pub(super) fn add_edge(&mut self, recipe: u32, from: Option<u32>) -> u32 {
        let in_tables = |&id: &u32| self.pools.list[id as usize].kind.storage == Storage::Table;
        let new = self.recipes[recipe as usize].ids.iter().copied().filter(in_tables);
        let old = from.into_iter().flat_map(|from| self.tables.list[from as usize].signature.ids());
        let table = self.tables.find_or_add(Signature::of(new.chain(old)), &mut self.pools);
        match from {
            Some(from) => self.tables.list[from as usize].adding.set(recipe, table),
            None => self.recipes[recipe as usize].table = table,
        }
        table
    }

    #[inline]
    pub(crate) fn despawn(&mut self, entity: Entity, unwind: &mut Unwind) -> bool {
        let Some(Location { table, row }) = self.directory.locate(entity) else { return false };
        self.directory.free(entity.index);
        // SAFETY: the directory gave the table and the row, whose values go with it.
        unsafe {
            let table = self.tables.list.get_unchecked_mut(table as usize);
            table.drop_row(row as usize, unwind);
            table.close_gap(row as usize, &mut self.directory);
        }
        if !self.pools.side.is_empty() {
            self.pools.discard(entity, unwind);
        }
        true
    }

    /// Moves an entity's row to another table, and gives the new row.
    ///
    /// # Safety
    /// `from` is the entity's location, and `to` another table. The caller has taken the values
    /// that `to` has no column for, and fills the columns that only `to` has.
    #[inline(always)]
    unsafe fn relocate(&mut self, entity: Entity, from: Location, to: u32) -> usize {
        // SAFETY: the caller's promise; a pool's list of columns is current after `reserve`.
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
            source.close_gap(from.row as usize, &mut self.directory);
            self.directory.records.get_unchecked_mut(entity.index as usize).location =
                Location { table: to, row: row as u32 };
            row
        }
    }

    #[inline]
    pub(crate) fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) -> bool {
        let Some(from) = self.directory.locate(entity) else { return false };
        let mut unwind = Unwind::default();
        if B::ANY_IN_TABLES {
            let recipe = self.recipe::<B>();
            let edge = self.tables.list[from.table as usize].adding.get(recipe);
            let to = edge.unwrap_or_else(|| self.add_edge(recipe, Some(from.table)));
            let mut ids = self.recipes[recipe as usize].ids.as_ptr();
            // SAFETY: `to` has the old columns and the bundle's, and the bundle fills the new ones.
            unsafe {
                let row =
                    if to == from.table { from.row as _ } else { self.relocate(entity, from, to) };
                let targets = B::targets(&self.pools, &mut ids, to);
                let old = Some((&self.tables.list[from.table as usize].signature, &mut unwind));
                bundle
                    .write(targets, &mut Destination { pools: &mut self.pools, entity, row, old });
            }
        } else {
            if B::COUNT > 1 {
                // Refuses a type that occurs twice.
                self.recipe::<B>();
            }
            // SAFETY: the entity is alive, and no part is kept in tables.
            unsafe { bundle.write_aside(&mut self.pools, entity, &mut unwind) }
        }
        unwind.resume();
        true
    }

    #[inline]
    pub(crate) fn remove<T: Component>(&mut self, entity: Entity) -> Option<T> {
        if T::STORAGE != Storage::Table {
            return self.pools.take(entity);
        }
        let from = self.directory.locate(entity)?;
        let source = self.pools.source::<T>();
        // SAFETY: the source and the location are fresh.
        let value = unsafe { source.find::<T>(entity, from) }?;
        let edge = self.tables.list[from.table as usize].removing.get(source.id);
        let to = edge.unwrap_or_else(|| self.remove_edge(source.id, from.table));
        // SAFETY: `to` lacks only this column, whose value is taken. Should the move fail to
        // allocate, the row keeps the value, so it is not owned here until the move is done.
        unsafe {
            let value = std::mem::ManuallyDrop::new(value.read());
            self.relocate(entity, from, to);
            Some(std::mem::ManuallyDrop::into_inner(value))
        }
    }

    #[cold]
    fn remove_edge(&mut self, id: u32, from: u32) -> u32 {
        let kept = self.tables.list[from as usize].signature.ids().filter(|&other| other != id);
        let table = self.tables.find_or_add(Signature::of(kept), &mut self.pools);
        self.tables.list[from as usize].removing.set(id, table);
        table
    }

    pub(crate) fn add_group<B: Bundle>(&mut self) {
        let mut kinds = Vec::new();
        B::kinds(&mut kinds);
        self.pools.add_group(&kinds);
    }

    /// The type and type name of each of the entity's components.
    pub(crate) fn types_of(&self, entity: Entity) -> impl Iterator<Item = (TypeId, &'static str)> {
        let table = self.directory.locate(entity).map(|at| &self.tables.list[at.table as usize]);
        let in_table = table.into_iter().flat_map(|table| &table.columns).map(|column| column.id);
        let held = move |&id: &u32| self.pools.list[id as usize].side_value(entity).is_some();
        let aside = self.pools.side.iter().copied().filter(move |id| table.is_some() && held(id));
        in_table.chain(aside).map(|id| self.describe(id))
    }

    pub(super) fn describe(&self, id: u32) -> (TypeId, &'static str) {
        let kind = &self.pools.list[id as usize].kind;
        (kind.type_id, kind.name)
    }

    /// Despawns everything, keeping the memory.
    pub(crate) fn clear(&mut self, unwind: &mut Unwind) {
        self.directory.clear();
        self.tables.list.iter_mut().for_each(|table| table.clear(unwind));
        self.pools.clear(unwind);
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let mut unwind = Unwind::default();
        self.tables.list.iter_mut().for_each(|table| table.clear(&mut unwind));
        self.pools.clear(&mut unwind);
        unwind.resume_in_drop();
    }
}
