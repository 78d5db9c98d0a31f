//! Adds the world's methods that register types, and that save, restore and hash the state.

use serde::{Serialize, de::DeserializeOwned};

use super::World;
use crate::component::Component;
use crate::remains::Reason;
use crate::snapshot::error::SnapshotError;
use crate::snapshot::file::Snapshot;
use crate::snapshot::state::State;
use crate::unwind::DeferredPanic;

impl World {
    /// Lets snapshots, hashes and clones cover a component type. Nothing is ever left out
    /// silently: they fail, with the type's name, on one that is not registered.
    ///
    /// `name` stands for the type in files, so it must outlast renames in the code. An old file is
    /// refused if the type's own fields or variants have changed, or the size of its values. For a
    /// change that neither shows, such as one of units, change the name.
    ///
    /// # Panics
    /// Panics if the name is another component's, or the type has another name.
    pub fn register<T>(&mut self, name: &'static str) -> &mut Self
    where
        T: Component + Clone + Serialize + DeserializeOwned,
    {
        self.registry.add_component::<T>(name);
        self.register_clone::<T>()
    }

    /// Lets [`clone_entity`](Self::clone_entity) copy a component type that cannot be saved.
    pub fn register_clone<T: Component + Clone>(&mut self) -> &mut Self {
        self.cloners.add::<T>();
        self
    }

    /// Works like [`register`](Self::register), for a resource.
    pub fn register_resource<R>(&mut self, name: &'static str) -> &mut Self
    where
        R: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        self.registry.add_resource::<R>(name);
        self
    }

    /// Works like [`register`](Self::register), for events that may be unexpired when the state is
    /// taken.
    pub fn register_event<E>(&mut self, name: &'static str) -> &mut Self
    where
        E: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        self.registry.add_event::<E>(name);
        self
    }

    fn state(&self) -> State<'_> {
        let Self { store, hierarchy, resources, events, registry, rate, tick, .. } = self;
        State { store, hierarchy, resources, events, registry, rate: *rate, tick: *tick }
    }

    /// Saves the tick, the entities with their order and future ids, resources and events.
    ///
    /// # Errors
    /// Fails if one of those types is not registered, or fails to serialize.
    pub fn snapshot(&self) -> Result<Snapshot, SnapshotError> {
        self.state().snapshot()
    }

    /// Returns a hash of all that a snapshot would hold. Types whose serialized form varies from
    /// run to run, such as a `HashMap`, make it vary too.
    ///
    /// # Errors
    /// Fails as for [`snapshot`](Self::snapshot).
    #[doc(alias = "checksum")]
    pub fn state_hash(&self) -> Result<u64, SnapshotError> {
        self.state().hash()
    }

    /// Replaces the state with a snapshot's, from which it continues bit for bit like the original.
    ///
    /// Every cleanup component becomes remains, and the [`epoch`](Self::epoch) changes. Ids that
    /// were handed out after the snapshot will be handed out again.
    ///
    /// # Errors
    /// Fails if the snapshot is corrupt, or this world's registered types or groups do not fit it.
    /// The world then stays as it was.
    #[doc(alias = "rollback", alias = "load")]
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        let restored = self.state().read(snapshot)?;
        let mut deferred = DeferredPanic::default();
        self.end_epoch(Reason::Restored, &mut deferred);
        (self.store, self.hierarchy) = (restored.store, restored.hierarchy);
        (self.rate, self.tick) = (restored.rate, restored.tick);
        for entry in self.resources.entries.iter_mut().filter(|entry| entry.saved) {
            deferred.catch(|| drop(entry.value.take()));
        }
        for (type_id, type_name, value) in restored.resources {
            let entry = self.resources.entry_of(type_id, type_name);
            entry.saved = true;
            deferred.catch(|| drop(entry.value.replace(value)));
        }
        for queue in restored.events {
            self.events.put(queue);
        }
        deferred.resume();
        Ok(())
    }
}
