//! Reading and writing a store's layout with its types erased, for clones and snapshots.

use std::{
    any::{Any, TypeId},
    num::NonZeroU32,
};

use super::{
    blob::Kind,
    directory::{Location, NONE, Record},
    store::Store,
    table::Signature,
};
use crate::{
    component::{Component, Storage},
    entity::Entity,
    unwind::Unwind,
};

/// A `Vec` of some component type.
pub(crate) struct Values {
    kind: Kind,
    len: usize,
    list: Box<dyn Any + Send + Sync>,
    /// Moves the values out of `list` and gives one to each entity, in its table's row if it has one.
    deliver: unsafe fn(&mut dyn Any, &mut Store, &[Entity]),
}

impl Values {
    pub(crate) fn new<T: Component>(list: Vec<T>) -> Self {
        unsafe fn deliver<T: Component>(list: &mut dyn Any, store: &mut Store, to: &[Entity]) {
            let list = list.downcast_mut::<Vec<T>>().expect("the list keeps its type");
            let id = store.pools.id_or_add::<T>();
            for (value, &entity) in list.drain(..).zip(to) {
                let location = store.directory.locate(entity).expect("the entity is alive");
                // SAFETY: the entity is alive, and the caller has made its cell if it needs one.
                unsafe {
                    if T::STORAGE == Storage::Table {
                        let cell = store.pools.source::<T>().find::<T>(entity, location);
                        cell.expect("the table has the column").write(value);
                    } else {
                        store.pools.put(id, entity, value);
                    }
                }
            }
        }
        Self { kind: Kind::of::<T>(), len: list.len(), list: Box::new(list), deliver: deliver::<T> }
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
    pub(crate) fn discard<T: Component>(&mut self, unwind: &mut Unwind) {
        self.len = 0;
        let list = self.list.downcast_mut::<Vec<T>>().expect("the list keeps its type");
        list.drain(..).for_each(|value| _ = unwind.catch(|| drop(value)));
    }

    /// # Safety
    /// The entities are alive. If the type is kept in tables, each has an uninitialised cell.
    unsafe fn deliver(&mut self, store: &mut Store, to: &[Entity]) {
        self.len = 0;
        // SAFETY: the caller's promise.
        unsafe { (self.deliver)(&mut *self.list, store, to) }
    }
}

/// A store's contents as plain lists, not yet checked.
#[derive(Default)]
pub(crate) struct Image {
    pub(crate) generations: Vec<NonZeroU32>,
    pub(crate) free: Vec<u32>,
    /// The entity indices and the columns of each table.
    pub(crate) tables: Vec<(Vec<u32>, Vec<Values>)>,
    /// The entity indices and the values of each type that is not kept in tables.
    pub(crate) side: Vec<(Vec<u32>, Values)>,
}

type Named = (TypeId, &'static str);

impl Store {
    pub(crate) fn generations(&self) -> impl ExactSizeIterator<Item = NonZeroU32> {
        self.directory.records.iter().map(|record| record.generation)
    }

    pub(crate) fn free_list(&self) -> impl Iterator<Item = u32> {
        self.directory.free_list()
    }

    /// The types and entities of each table, empty ones too, since they have a place in the order.
    pub(crate) fn tables(&self) -> impl ExactSizeIterator<Item = (Vec<Named>, &[Entity])> {
        self.tables.list.iter().map(|table| {
            let types = table.columns.iter().map(|column| self.describe(column.id)).collect();
            (types, &table.entities[..])
        })
    }

    /// The holders, in order, of each type that is not kept in tables and has any.
    pub(crate) fn side_holders(&self) -> impl Iterator<Item = (Named, Vec<Entity>)> {
        self.pools.side.iter().filter_map(|&id| {
            let pool = &self.pools.list[id as usize];
            let holders = match pool.kind.storage {
                Storage::Sparse => pool.dense.clone(),
                _ => (0..self.directory.records.len() as u32)
                    .filter_map(|index| self.entity_at(index))
                    .filter(|&entity| pool.side_value(entity).is_some())
                    .collect(),
            };
            (!holders.is_empty()).then(|| (self.describe(id), holders))
        })
    }

    pub(crate) fn groups(&self) -> impl Iterator<Item = Vec<Named>> {
        let groups = self.pools.groups.iter();
        groups.map(|group| group.members.iter().map(|&id| self.describe(id)).collect())
    }

    /// Spawns an entity in the table of `like`, with the values of those lists that hold one.
    /// They must cover the table's columns.
    pub(crate) fn spawn_like(&mut self, like: Entity, lists: &mut [Values]) -> Entity {
        let id = self.directory.locate(like).expect("the original is alive").table;
        let table = &mut self.tables.list[id as usize];
        for column in &table.columns {
            let type_id = self.pools.list[column.id as usize].kind.type_id;
            assert!(lists.iter().any(|list| list.kind.type_id == type_id && list.len == 1));
        }
        let columns = lists.iter().filter(|l| l.len > 0 && l.kind.storage == Storage::Table);
        assert_eq!(columns.count(), table.columns.len());
        table.reserve(1, &mut self.pools);
        let row = table.entities.len() as u32;
        let entity = self.directory.allocate(Location { table: id, row });
        // SAFETY: there is room for the row, and exactly one value for each of its cells.
        unsafe {
            table.push(entity);
            for list in lists.iter_mut().filter(|list| list.len > 0) {
                list.deliver(self, &[entity]);
            }
        }
        entity
    }

    /// Builds a store with this one's groups from an image, or says what is wrong with it.
    pub(crate) fn rebuilt_from(&self, image: Image) -> Result<Store, &'static str> {
        let mut store = Store::default();
        let location = Location { table: NONE, row: NONE };
        if image.generations.len() >= NONE as usize {
            return Err("it has too many entities");
        }
        let records = image.generations.iter().map(|&generation| Record { generation, location });
        store.directory.records = records.collect();
        let mut unclaimed = vec![true; image.generations.len()];
        let rows = image.tables.iter().flat_map(|(indices, _)| indices);
        for &index in rows.chain(&image.free) {
            if !unclaimed.get_mut(index as usize).is_some_and(std::mem::take) {
                return Err("an entity index is out of range or used twice");
            }
        }
        if unclaimed.iter().zip(&image.generations).any(|(&lost, &g)| lost && g < NonZeroU32::MAX) {
            return Err("an entity index is neither alive nor free");
        }
        for &index in image.free.iter().rev() {
            store.directory.records[index as usize].location.row = store.directory.first_free;
            store.directory.first_free = index;
        }
        for (indices, columns) in image.tables {
            store.load_table(&indices, columns)?;
        }
        for (indices, values) in image.side {
            store.load_side(&indices, values)?;
        }
        for group in &self.pools.groups {
            let kinds = group.members.iter().map(|&id| self.pools.list[id as usize].kind);
            store.pools.add_group(&kinds.collect::<Vec<_>>());
        }
        Ok(store)
    }

    /// Adds a table of entities whose indices are in range, distinct and not in use.
    fn load_table(
        &mut self,
        indices: &[u32],
        mut columns: Vec<Values>,
    ) -> Result<(), &'static str> {
        if columns.iter().any(|column| column.kind.storage != Storage::Table) {
            return Err(OTHER_STORAGE);
        }
        let signature = Signature::of(columns.iter().map(|column| self.pools.add(column.kind)));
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
            let record = &mut self.directory.records[index as usize];
            record.location = Location { table: id, row: row as u32 };
            Entity { index, generation: record.generation }
        };
        let entities: Vec<Entity> = indices.iter().enumerate().map(place).collect();
        self.directory.alive += entities.len();
        for column in &mut columns {
            // SAFETY: the entities are alive, with reserved cells that nothing has written.
            unsafe { column.deliver(self, &entities) }
        }
        self.tables.list[id as usize].entities.extend(entities);
        Ok(())
    }

    fn load_side(&mut self, indices: &[u32], mut values: Values) -> Result<(), &'static str> {
        if values.kind.storage == Storage::Table {
            return Err(OTHER_STORAGE);
        }
        let mut sorted = indices.to_vec();
        sorted.sort_unstable();
        if self.pools.id(values.kind.type_id).is_some() || sorted.windows(2).any(|w| w[0] == w[1]) {
            return Err("an entity holds a component twice");
        }
        let entities: Option<Vec<Entity>> = indices.iter().map(|&i| self.entity_at(i)).collect();
        let entities = entities.ok_or("a component belongs to no entity")?;
        // SAFETY: the entities are alive, and the type needs no cell.
        unsafe { values.deliver(self, &entities) };
        Ok(())
    }
}

const OTHER_STORAGE: &str = "a component was saved from another storage than its type has now";
