//! Registers the types that a world can save, with their names in files and their serialization
//! functions.

use std::any::{Any, TypeId, type_name};

use serde::{Serialize, de::DeserializeOwned};

use super::codec::{Reader, Writer};
use super::error::{SnapshotError, SnapshotResult};
use super::fingerprint::fingerprint_of;
use crate::component::Component;
use crate::entity::Entity;
use crate::events::{AnyEventQueue, EventQueue};
use crate::raw::component_info::NamedType;
use crate::raw::import_export::ErasedVec;
use crate::raw::store::Store;
use crate::resources::BoxedResource;

pub(super) struct ColumnCodec {
    pub(super) write: fn(&mut Writer, &Store, &[Entity]) -> SnapshotResult,
    pub(super) read: fn(&mut Reader<'_>, usize) -> SnapshotResult<ErasedVec>,
}

pub(super) struct ValueCodec<B> {
    pub(super) write: fn(&mut Writer, &dyn Any) -> SnapshotResult,
    pub(super) read: fn(&mut Reader<'_>) -> SnapshotResult<B>,
}

pub(super) struct Registration<C> {
    pub(super) name: &'static str,
    pub(super) type_id: TypeId,
    pub(super) type_name: &'static str,
    fingerprint: u32,
    pub(super) codec: C,
}

impl<C> Registration<C> {
    /// Writes the type's name and fingerprint, and then what `write` does.
    pub(super) fn put(
        &self,
        writer: &mut Writer,
        write: impl FnOnce(&mut Writer) -> SnapshotResult,
    ) -> SnapshotResult {
        writer.put(&(self.name, self.fingerprint))?;
        writer.put_with_length(write)
    }
}

/// Lists the registered components, or resources, or events.
pub(super) struct Registrations<C> {
    list: Vec<Registration<C>>,
    remedy: &'static str,
}

impl<C> Registrations<C> {
    fn add<T: 'static>(&mut self, name: &'static str, fingerprint: u32, codec: C) {
        let (type_id, type_name) = (TypeId::of::<T>(), type_name::<T>());
        match self.list.iter().find(|old| old.name == name || old.type_id == type_id) {
            Some(old) => assert!(
                old.name == name && old.type_id == type_id,
                "`{type_name}` cannot be registered as {name:?}: `{}` is registered as {:?}",
                old.type_name,
                old.name,
            ),
            None => self.list.push(Registration { name, type_id, type_name, fingerprint, codec }),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    pub(super) fn of(&self, named_type: NamedType) -> SnapshotResult<&Registration<C>> {
        let (type_id, type_name) = named_type;
        let found = self.list.iter().find(|entry| entry.type_id == type_id);
        found.ok_or(SnapshotError::Unregistered { type_name, remedy: self.remedy })
    }

    /// Reads the name and fingerprint that `Registration::put` wrote, and finds their type.
    pub(super) fn take(&self, reader: &mut Reader<'_>) -> SnapshotResult<&Registration<C>> {
        let (name, fingerprint): (&str, u32) = reader.take()?;
        match self.list.iter().find(|entry| entry.name == name) {
            Some(found) if found.fingerprint == fingerprint => Ok(found),
            Some(found) => Err(SnapshotError::WrongType(found.name)),
            None => Err(SnapshotError::UnknownType(name.chars().take(200).collect())),
        }
    }
}

pub(crate) struct Registry {
    pub(super) components: Registrations<ColumnCodec>,
    pub(super) resources: Registrations<ValueCodec<BoxedResource>>,
    pub(super) events: Registrations<ValueCodec<Box<dyn AnyEventQueue>>>,
}

impl Default for Registry {
    fn default() -> Self {
        let for_resources = "register_resource` or `World::insert_unsaved_resource";
        Self {
            components: Registrations { list: Vec::new(), remedy: "register" },
            resources: Registrations { list: Vec::new(), remedy: for_resources },
            events: Registrations { list: Vec::new(), remedy: "register_event" },
        }
    }
}

impl Registry {
    pub(crate) fn add_component<T>(&mut self, name: &'static str)
    where
        T: Component + Serialize + DeserializeOwned,
    {
        let codec = ColumnCodec {
            write: |writer, store, holders| {
                let values = store.view::<&T>();
                holders.iter().filter_map(|&one| values.get(one)).try_for_each(|v| writer.put(v))
            },
            read: |reader, len| {
                (0..len)
                    .map(|_| reader.take())
                    .collect::<SnapshotResult<Vec<T>>>()
                    .map(ErasedVec::new)
            },
        };
        self.components.add::<T>(name, fingerprint_of::<T>(), codec);
    }

    pub(crate) fn add_resource<R>(&mut self, name: &'static str)
    where
        R: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        let read = |reader: &mut Reader<'_>| Ok(Box::new(reader.take::<R>()?) as BoxedResource);
        self.resources.add::<R>(
            name,
            fingerprint_of::<R>(),
            ValueCodec { write: write_value::<R>, read },
        );
    }

    pub(crate) fn add_event<E>(&mut self, name: &'static str)
    where
        E: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        let codec = ValueCodec::<Box<dyn AnyEventQueue>> {
            // The byte before each event bounds the count that a file can claim of empty ones.
            write: |writer, queue| {
                let queue: &EventQueue<E> = queue.downcast_ref().expect("filed under its type");
                writer.put_list(queue.previous.iter().map(|event| (0_u8, event)))?;
                writer.put_list(queue.current.iter().map(|event| (0_u8, event)))
            },
            read: |reader| {
                let mut list = || reader.take_list(|reader| Ok(reader.take::<(u8, E)>()?.1));
                Ok(Box::new(EventQueue { previous: list()?, current: list()? }))
            },
        };
        self.events.add::<EventQueue<E>>(name, fingerprint_of::<E>(), codec);
    }
}

fn write_value<T: Serialize + 'static>(writer: &mut Writer, value: &dyn Any) -> SnapshotResult {
    writer.put(value.downcast_ref::<T>().expect("a value is filed under its type"))
}
