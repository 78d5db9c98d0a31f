//! Writes and reads the snapshot's body, which is also what the state hash covers.
//!
//! It holds, in order, the rate and tick, each index's generation, the free list, the groups, the
//! tables, the other storages, the children, the resources, the events, and (not hashed) the texts
//! of the names used. Types are sorted by their registered names, so the order of registering is no
//! part of the state.

use std::{
    any::{Any, TypeId},
    num::NonZeroU32,
};

use xxhash_rust::xxh3::Xxh3Default;

use super::codec::{Reader, Writer};
use super::error::{SnapshotError, SnapshotResult};
use super::file::{HEADER, Snapshot};
use super::registry::{Registration, Registrations, Registry, ValueCodec};
use crate::entity::Entity;
use crate::events::{AnyEventQueue, Events};
use crate::hierarchy::Hierarchy;
use crate::name::{self, Name};
use crate::raw::component_info::NamedType;
use crate::raw::import_export::{ErasedVec, StoreContents};
use crate::raw::store::Store;
use crate::resources::{BoxedResource, Resources};

type RegisteredValue<'c, B> = (&'c Registration<ValueCodec<B>>, B);

/// Borrows the parts of a world that a snapshot covers.
pub(crate) struct State<'w> {
    pub(crate) store: &'w Store,
    pub(crate) hierarchy: &'w Hierarchy,
    pub(crate) resources: &'w Resources,
    pub(crate) events: &'w Events,
    pub(crate) registry: &'w Registry,
    pub(crate) rate: u32,
    pub(crate) tick: u64,
}

/// Owns the parts of a world that were read from a snapshot and checked.
pub(crate) struct Restored {
    pub(crate) store: Store,
    pub(crate) hierarchy: Hierarchy,
    pub(crate) resources: Vec<(TypeId, &'static str, BoxedResource)>,
    pub(crate) events: Vec<Box<dyn AnyEventQueue>>,
    pub(crate) rate: u32,
    pub(crate) tick: u64,
}

impl State<'_> {
    pub(crate) fn snapshot(&self) -> SnapshotResult<Snapshot> {
        let mut writer = Writer { bytes: vec![0; HEADER], hasher: None };
        let (written, names) = name::serialized_during(|| self.write(&mut writer));
        written?;
        writer.put(&names.into_iter().filter_map(Name::text).collect::<Vec<_>>())?;
        Ok(Snapshot::with_header(writer.bytes))
    }

    pub(crate) fn hash(&self) -> SnapshotResult<u64> {
        let mut writer = Writer { bytes: Vec::new(), hasher: Some(Xxh3Default::new()) };
        self.write(&mut writer)?;
        writer.flush();
        Ok(writer.hasher.map_or(0, |hasher| hasher.digest()))
    }

    fn write(&self, writer: &mut Writer) -> SnapshotResult {
        let Self { store, registry, .. } = self;
        self.check_nothing_is_lent()?;
        let indices = |writer: &mut Writer, entities: &[Entity]| {
            writer.put_list(entities.iter().map(|entity| entity.index))
        };
        writer.put(&(self.rate, self.tick))?;
        writer.put_list(store.generations())?;
        writer.put(&store.free_list().collect::<Vec<_>>())?;
        writer.put(&self.group_names()?)?;

        writer.put(&store.tables().len())?;
        for (types, entities) in store.tables() {
            indices(writer, entities)?;
            writer.put(&types.len())?;
            for (column, ()) in by_name(&registry.components, types.into_iter().map(|t| (t, ())))? {
                column.put(writer, |writer| (column.codec.write)(writer, store, entities))?;
            }
        }
        let non_table = by_name(&registry.components, store.non_table_holders())?;
        writer.put(&non_table.len())?;
        for (column, holders) in non_table {
            indices(writer, &holders)?;
            column.put(writer, |writer| (column.codec.write)(writer, store, &holders))?;
        }
        writer.put(&self.hierarchy.all_children().collect::<Vec<_>>())?;

        let resources = self
            .resources
            .entries
            .iter()
            .filter(|entry| entry.saved)
            .filter_map(|e| Some(((e.type_id, e.type_name), e.value.as_deref()? as &dyn Any)));
        write_values(writer, &registry.resources, resources)?;
        let queues = self.events.queues.iter().filter(|queue| !queue.is_empty());
        write_values(writer, &registry.events, queues.map(|c| (c.named_type(), &**c as &dyn Any)))
    }

    /// Reads a snapshot with this world's types and groups, changing nothing.
    pub(crate) fn read(&self, snapshot: &Snapshot) -> SnapshotResult<Restored> {
        self.check_nothing_is_lent()?;
        let reader = &mut Reader(snapshot.body());
        let (rate, tick): (NonZeroU32, u64) = reader.take()?;
        let generations = reader.take_list(Reader::take)?;
        let free = reader.take_list(Reader::take)?;
        let groups = reader.take_list(|reader| reader.take_list(Reader::take::<&str>))?;
        if groups != self.group_names()? {
            let listed = format!("{groups:?}").chars().take(400).collect();
            return Err(SnapshotError::WrongGroups(listed));
        }

        let column = |reader: &mut Reader<'_>, len: usize| -> SnapshotResult<ErasedVec> {
            let column = self.registry.components.take(reader)?;
            reader.take_with_length(column.name, |reader| (column.codec.read)(reader, len))
        };
        let tables = reader.take_list(|reader| {
            let indices: Vec<u32> = reader.take_list(Reader::take)?;
            // Values can take no bytes, so only this limit keeps the work in line with the file.
            let mut allowed = 0..=self.registry.components.len();
            let columns = reader.take_list(|reader| {
                allowed.next().ok_or(SnapshotError::Corrupt("a table has too many columns"))?;
                column(reader, indices.len())
            })?;
            Ok((indices, columns))
        })?;
        let non_table = reader.take_list(|reader| {
            let indices: Vec<u32> = reader.take_list(Reader::take)?;
            column(reader, indices.len()).map(|values| (indices, values))
        })?;
        let children: Vec<u32> = reader.take_list(Reader::take)?;
        let resources = read_values(reader, &self.registry.resources)?;
        let events = read_values(reader, &self.registry.events)?;
        let texts = reader.take_list(Reader::take::<&str>)?;
        if !reader.0.is_empty() {
            return Err(SnapshotError::Corrupt("it goes on past its end"));
        }

        let contents = StoreContents { generations, free, tables, non_table };
        let store = self.store.rebuilt_from(contents).map_err(SnapshotError::Corrupt)?;
        let hierarchy = Hierarchy::rebuild(&store, &children)
            .ok_or(SnapshotError::Corrupt("its parents and children do not form trees"))?;
        texts.into_iter().for_each(|text| _ = Name::new(text));
        Ok(Restored {
            store,
            hierarchy,
            resources: resources.into_iter().map(|(r, v)| (r.type_id, r.type_name, v)).collect(),
            events: events.into_iter().map(|(_, queue)| queue).collect(),
            rate: rate.get(),
            tick,
        })
    }

    fn check_nothing_is_lent(&self) -> SnapshotResult {
        let lent = self.resources.entries.iter().find(|entry| entry.lent && entry.saved);
        lent.map_or(Ok(()), |entry| Err(SnapshotError::Lent(entry.type_name)))
    }

    fn group_names(&self) -> SnapshotResult<Vec<Vec<&'static str>>> {
        let mut groups = Vec::new();
        for members in self.store.groups() {
            let members = by_name(&self.registry.components, members.into_iter().map(|t| (t, ())))?;
            groups.push(members.iter().map(|(member, ())| member.name).collect());
        }
        groups.sort_unstable();
        Ok(groups)
    }
}

/// Pairs each item with its type's registration, sorted by the registered name.
fn by_name<C, T>(
    registrations: &Registrations<C>,
    items: impl Iterator<Item = (NamedType, T)>,
) -> SnapshotResult<Vec<(&Registration<C>, T)>> {
    let found = items.map(|(named_type, item)| Ok((registrations.of(named_type)?, item)));
    let mut list = found.collect::<SnapshotResult<Vec<_>>>()?;
    list.sort_by_key(|(registration, _)| registration.name);
    Ok(list)
}

fn write_values<'a, B>(
    writer: &mut Writer,
    registrations: &Registrations<ValueCodec<B>>,
    values: impl Iterator<Item = (NamedType, &'a dyn Any)>,
) -> SnapshotResult {
    let values = by_name(registrations, values)?;
    writer.put(&values.len())?;
    values.into_iter().try_for_each(|(registration, value)| {
        registration.put(writer, |writer| (registration.codec.write)(writer, value))
    })
}

fn read_values<'c, B>(
    reader: &mut Reader<'_>,
    registrations: &'c Registrations<ValueCodec<B>>,
) -> SnapshotResult<Vec<RegisteredValue<'c, B>>> {
    reader.take_list(|reader| {
        let registration = registrations.take(reader)?;
        Ok((registration, reader.take_with_length(registration.name, registration.codec.read)?))
    })
}
