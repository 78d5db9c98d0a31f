//! Exports and imports a store's contents with their types erased, for clones and snapshots.

use std::{any::Any, num::NonZeroU32};

use super::component_info::{ComponentInfo, NamedType};
use super::entity_allocator::{EntityMeta, Location, NONE};
use super::store::Store;
use super::table::Signature;
use crate::component::{Component, Storage};
use crate::entity::Entity;
use crate::unwind::DeferredPanic;

/// Holds a `Vec` of some component type.
pub(crate) struct ErasedVec {
    info: ComponentInfo,
    len: usize,
    list: Box<dyn Any + Send + Sync>,
    /// This function moves the values out of `list` and gives one to each entity, in its table's
    /// row if it has one.
    move_into: unsafe fn(&mut dyn Any, &mut Store, &[Entity]),
}

impl ErasedVec {
    pub(crate) fn new<T: Component>(list: Vec<T>) -> Self {
        unsafe fn move_into<T: Component>(list: &mut dyn Any, store: &mut Store, to: &[Entity]) {
            let list = list.downcast_mut::<Vec<T>>().expect("the list keeps its type");
            let id = store.pools.id_or_add::<T>();
            for (value, &entity) in list.drain(..).zip(to) {
                let location = store.allocator.locate(entity).expect("the entity is alive");
                // SAFETY: the entity is alive, and the caller has made its cell if it needs one.
                unsafe {
                    if T::STORAGE == Storage::Table {
                        let cell = store.pools.pointers::<T>().find::<T>(entity, location);
                        cell.expect("the table has the column").write(value);
                    } else {
                        store.pools.put(id, entity, value);
                    }
                }
            }
        }
        Self {
            info: ComponentInfo::of::<T>(),
            len: list.len(),
            list: Box::new(list),
            move_into: move_into::<T>,
        }
    }

    /// Makes this list hold one clone of the entity's value, reusing its memory.
    pub(crate) fn clone_from<T: Component + Clone>(&mut self, store: &Store, entity: Entity) {
        let list = self.list.downcast_mut::<Vec<T>>().expect("the list keeps its type");
        self.len = 0;
        list.clear();
        list.extend(store.get::<T>(entity).cloned());
        self.len = list.len();
    }

    /// Drops the values one by one, so that each may panic.
    pub(crate) fn discard<T: Component>(&mut self, deferred: &mut DeferredPanic) {
        self.len = 0;
        let list = self.list.downcast_mut::<Vec<T>>().expect("the list keeps its type");
        list.drain(..).for_each(|value| _ = deferred.catch(|| drop(value)));
    }

    /// # Safety
    /// The entities are alive. If the type is kept in tables, each has an uninitialised cell.
    unsafe fn move_into(&mut self, store: &mut Store, to: &[Entity]) {
        self.len = 0;
        // SAFETY: the caller meets this function's requirements.
        unsafe { (self.move_into)(&mut *self.list, store, to) }
    }
}

/// Holds a store's contents as plain lists that have not been checked yet.
#[derive(Default)]
pub(crate) struct StoreContents {
    pub(crate) generations: Vec<NonZeroU32>,
    pub(crate) free: Vec<u32>,
    /// This holds the entity indices and the columns of each table.
    pub(crate) tables: Vec<(Vec<u32>, Vec<ErasedVec>)>,
    /// This holds the entity indices and the values of each type that is not kept in tables.
    pub(crate) non_table: Vec<(Vec<u32>, ErasedVec)>,
}

impl Store {
    pub(crate) fn generations(&self) -> impl ExactSizeIterator<Item = NonZeroU32> {
        self.allocator.metas.iter().map(|meta| meta.generation)
    }

    pub(crate) fn free_list(&self) -> impl Iterator<Item = u32> {
        self.allocator.free_list()
    }

    /// Returns the types and entities of each table, empty ones too, since they have a place in the
    /// order.
    pub(crate) fn tables(&self) -> impl ExactSizeIterator<Item = (Vec<NamedType>, &[Entity])> {
        self.tables.list.iter().map(|table| {
            let types = table.columns.iter().map(|column| self.named_type(column.id)).collect();
            (types, &table.entities[..])
        })
    }

    /// Returns the holders, in order, of each type that is not kept in tables and has any.
    pub(crate) fn non_table_holders(&self) -> impl Iterator<Item = (NamedType, Vec<Entity>)> {
        self.pools.non_table.iter().filter_map(|&id| {
            let pool = &self.pools.list[id as usize];
            let holders = match pool.info.storage {
                Storage::Sparse => pool.dense.clone(),
                _ => (0..self.allocator.metas.len() as u32)
                    .filter_map(|index| self.entity_at(index))
                    .filter(|&entity| pool.non_table_value(entity).is_some())
                    .collect(),
            };
            (!holders.is_empty()).then(|| (self.named_type(id), holders))
        })
    }

    pub(crate) fn groups(&self) -> impl Iterator<Item = Vec<NamedType>> {
        let groups = self.pools.groups.iter();
        groups.map(|group| group.members.iter().map(|&id| self.named_type(id)).collect())
    }

    /// Spawns an entity in the table of `like`, with the values of those lists that hold one.
    /// They must cover the table's columns.
    pub(crate) fn spawn_in_table_of(&mut self, like: Entity, lists: &mut [ErasedVec]) -> Entity {
        let id = self.allocator.locate(like).expect("the original is alive").table;
        let table = &mut self.tables.list[id as usize];
        for column in &table.columns {
            let type_id = self.pools.list[column.id as usize].info.type_id;
            assert!(lists.iter().any(|list| list.info.type_id == type_id && list.len == 1));
        }
        let columns = lists.iter().filter(|l| l.len > 0 && l.info.storage == Storage::Table);
        assert_eq!(columns.count(), table.columns.len());
        table.reserve(1, &mut self.pools);
        let row = table.entities.len() as u32;
        let entity = self.allocator.allocate(Location { table: id, row });
        // SAFETY: there is room for the row, and exactly one value for each of its cells.
        unsafe {
            table.push(entity);
            for list in lists.iter_mut().filter(|list| list.len > 0) {
                list.move_into(self, &[entity]);
            }
        }
        entity
    }

    /// Builds a store with this one's groups from imported contents, or says what is wrong with it.
    pub(crate) fn rebuilt_from(&self, contents: StoreContents) -> Result<Store, &'static str> {
        let mut store = Store::default();
        let location = Location::NONE;
        if contents.generations.len() >= NONE as usize {
            return Err("it has too many entities");
        }
        let metas =
            contents.generations.iter().map(|&generation| EntityMeta { generation, location });
        store.allocator.metas = metas.collect();
        let mut unclaimed = vec![true; contents.generations.len()];
        let rows = contents.tables.iter().flat_map(|(indices, _)| indices);
        for &index in rows.chain(&contents.free) {
            if !unclaimed.get_mut(index as usize).is_some_and(std::mem::take) {
                return Err("an entity index is out of range or used twice");
            }
        }
        if unclaimed
            .iter()
            .zip(&contents.generations)
            .any(|(&lost, &g)| lost && g < NonZeroU32::MAX)
        {
            return Err("an entity index is neither alive nor free");
        }
        for &index in contents.free.iter().rev() {
            store.allocator.metas[index as usize].location.row = store.allocator.first_free;
            store.allocator.first_free = index;
        }
        for (indices, columns) in contents.tables {
            store.load_table(&indices, columns)?;
        }
        for (indices, values) in contents.non_table {
            store.load_non_table(&indices, values)?;
        }
        for group in &self.pools.groups {
            let infos = group.members.iter().map(|&id| self.pools.list[id as usize].info);
            store.pools.add_group(&infos.collect::<Vec<_>>());
        }
        Ok(store)
    }

    /// Adds a table of entities whose indices are in range, distinct and not in use.
    fn load_table(
        &mut self,
        indices: &[u32],
        mut columns: Vec<ErasedVec>,
    ) -> Result<(), &'static str> {
        if columns.iter().any(|column| column.info.storage != Storage::Table) {
            return Err(OTHER_STORAGE);
        }
        let signature = Signature::of(columns.iter().map(|column| self.pools.add(column.info)));
        if signature.ids().count() != columns.len()
            || columns.iter().any(|column| column.len != indices.len())
        {
            return Err("a table's columns do not match");
        }
        let id = self.tables.list.len() as u32;
        if self.tables.find_or_add(signature, &mut self.pools) != id {
            return Err("a table occurs twice");
        }
        self.tables.list[id as usize].reserve(indices.len(), &mut self.pools);
        let place = |(row, &index): (usize, &u32)| {
            let meta = &mut self.allocator.metas[index as usize];
            meta.location = Location { table: id, row: row as u32 };
            Entity { index, generation: meta.generation }
        };
        let entities: Vec<Entity> = indices.iter().enumerate().map(place).collect();
        self.allocator.alive += entities.len();
        for column in &mut columns {
            // SAFETY: the entities are alive, with reserved cells that nothing has written.
            unsafe { column.move_into(self, &entities) }
        }
        self.tables.list[id as usize].entities.extend(entities);
        Ok(())
    }

    fn load_non_table(
        &mut self,
        indices: &[u32],
        mut values: ErasedVec,
    ) -> Result<(), &'static str> {
        if values.info.storage == Storage::Table {
            return Err(OTHER_STORAGE);
        }
        let mut sorted = indices.to_vec();
        sorted.sort_unstable();
        if self.pools.id(values.info.type_id).is_some() || sorted.windows(2).any(|w| w[0] == w[1]) {
            return Err("an entity holds a component twice");
        }
        let entities: Option<Vec<Entity>> = indices.iter().map(|&i| self.entity_at(i)).collect();
        let entities = entities.ok_or("a component belongs to no entity")?;
        // SAFETY: the entities are alive, and the type needs no cell.
        unsafe { values.move_into(self, &entities) };
        Ok(())
    }
}

const OTHER_STORAGE: &str = "a component was saved from another storage than its type has now";
