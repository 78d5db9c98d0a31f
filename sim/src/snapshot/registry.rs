//! The types that a world can save, and their names in files.

use std::any::{Any, TypeId, type_name};

use serde::{Serialize, de::DeserializeOwned};

use super::{
    codec::{Reader, Writer},
    error::SnapshotError,
    shape::shape_of,
};
use crate::{
    component::Component,
    entity::Entity,
    events::{AnyChannel, Channel},
    raw::{Store, Values},
    resources::Boxed,
};

type Fallible<T = ()> = Result<T, SnapshotError>;

pub(super) struct ColumnCodec {
    pub(super) write: fn(&mut Writer, &Store, &[Entity]) -> Fallible,
    pub(super) read: fn(&mut Reader<'_>, usize) -> Fallible<Values>,
}

pub(super) struct ValueCodec<B> {
    pub(super) write: fn(&mut Writer, &dyn Any) -> Fallible,
    pub(super) read: fn(&mut Reader<'_>) -> Fallible<B>,
}

pub(super) struct Registered<C> {
    pub(super) name: &'static str,
    pub(super) type_id: TypeId,
    pub(super) type_name: &'static str,
    shape: u32,
    pub(super) codec: C,
}

impl<C> Registered<C> {
    /// Writes the type's name and shape, and then what `write` does.
    pub(super) fn put(
        &self,
        writer: &mut Writer,
        write: impl FnOnce(&mut Writer) -> Fallible,
    ) -> Fallible {
        writer.put(&(self.name, self.shape))?;
        writer.put_measured(write)
    }
}

/// The registered types of one sort.
pub(super) struct Catalog<C> {
    list: Vec<Registered<C>>,
    remedy: &'static str,
}

impl<C> Catalog<C> {
    fn add<T: 'static>(&mut self, name: &'static str, shape: u32, codec: C) {
        let (type_id, type_name) = (TypeId::of::<T>(), type_name::<T>());
        match self.list.iter().find(|old| old.name == name || old.type_id == type_id) {
            Some(old) => assert!(
                old.name == name && old.type_id == type_id,
                "`{type_name}` cannot be registered as {name:?}: `{}` is registered as {:?}",
                old.type_name,
                old.name,
            ),
            None => self.list.push(Registered { name, type_id, type_name, shape, codec }),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    pub(super) fn of(&self, described: (TypeId, &'static str)) -> Fallible<&Registered<C>> {
        let (type_id, type_name) = described;
        let found = self.list.iter().find(|entry| entry.type_id == type_id);
        found.ok_or(SnapshotError::Unregistered { type_name, remedy: self.remedy })
    }

    /// Reads the name and shape that `Registered::put` wrote, and finds their type.
    pub(super) fn take(&self, reader: &mut Reader<'_>) -> Fallible<&Registered<C>> {
        let (name, shape): (&str, u32) = reader.take()?;
        match self.list.iter().find(|entry| entry.name == name) {
            Some(found) if found.shape == shape => Ok(found),
            Some(found) => Err(SnapshotError::WrongType(found.name)),
            None => Err(SnapshotError::UnknownType(name.chars().take(200).collect())),
        }
    }
}

pub(crate) struct Registry {
    pub(super) components: Catalog<ColumnCodec>,
    pub(super) resources: Catalog<ValueCodec<Boxed>>,
    pub(super) events: Catalog<ValueCodec<Box<dyn AnyChannel>>>,
}

impl Default for Registry {
    fn default() -> Self {
        let for_resources = "register_resource` or `World::insert_unsaved_resource";
        Self {
            components: Catalog { list: Vec::new(), remedy: "register" },
            resources: Catalog { list: Vec::new(), remedy: for_resources },
            events: Catalog { list: Vec::new(), remedy: "register_event" },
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
                (0..len).map(|_| reader.take()).collect::<Fallible<Vec<T>>>().map(Values::new)
            },
        };
        self.components.add::<T>(name, shape_of::<T>(), codec);
    }

    pub(crate) fn add_resource<R>(&mut self, name: &'static str)
    where
        R: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        let read = |reader: &mut Reader<'_>| Ok(Box::new(reader.take::<R>()?) as Boxed);
        self.resources.add::<R>(
            name,
            shape_of::<R>(),
            ValueCodec { write: write_value::<R>, read },
        );
    }

    pub(crate) fn add_event<E>(&mut self, name: &'static str)
    where
        E: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        let codec = ValueCodec::<Box<dyn AnyChannel>> {
            // The byte before each event bounds the count that a file can claim of empty ones.
            write: |writer, channel| {
                let channel: &Channel<E> = channel.downcast_ref().expect("filed under its type");
                writer.put_list(channel.previous.iter().map(|event| (0_u8, event)))?;
                writer.put_list(channel.current.iter().map(|event| (0_u8, event)))
            },
            read: |reader| {
                let mut list = || reader.take_list(|reader| Ok(reader.take::<(u8, E)>()?.1));
                Ok(Box::new(Channel { previous: list()?, current: list()? }))
            },
        };
        self.events.add::<Channel<E>>(name, shape_of::<E>(), codec);
    }
}

fn write_value<T: Serialize + 'static>(writer: &mut Writer, value: &dyn Any) -> Fallible {
    writer.put(value.downcast_ref::<T>().expect("a value is filed under its type"))
}
