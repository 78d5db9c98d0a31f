//! Records what is left of a despawned entity that held a cleanup component.

use std::any::Any;

use crate::appearance::Cause;
use crate::component::Component;
use crate::entity::Entity;
use crate::raw::store::Store;
use crate::transform::Transform;

/// A `Reason` says how an entity was removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The entity, or one of its ancestors, was despawned.
    Despawned,
    /// The world was cleared.
    Cleared,
    /// A snapshot was restored. An entity of the same id may be alive in the restored world.
    Restored,
}

/// Describes one entity's removal, while its components can still be read.
#[derive(Clone, Copy)]
pub(crate) struct Death {
    pub(crate) entity: Entity,
    pub(crate) tick: u64,
    pub(crate) reason: Reason,
    /// If set, this replaces the entity's own `Cause`.
    pub(crate) cause: Option<Cause>,
    /// Whether the world may have changed since the last death.
    pub(crate) is_first: bool,
}

/// Holds the last values of one component type, one entry for each of the remains.
pub(crate) trait LastValues: Any + Send + Sync {
    fn keep(&mut self, store: &Store, death: &Death);
    /// Makes the list this long, with no value in new entries.
    fn resize(&mut self, len: usize);
    fn remove_first(&mut self, count: usize);
    fn shrink(&mut self);
}

impl<T: Component + Clone> LastValues for Vec<Option<T>> {
    fn keep(&mut self, store: &Store, death: &Death) {
        let given = death.cause.as_ref().and_then(|cause| (cause as &dyn Any).downcast_ref());
        self.push(given.or_else(|| store.get::<T>(death.entity)).cloned());
    }

    fn resize(&mut self, len: usize) {
        self.resize_with(len, || None);
    }

    fn remove_first(&mut self, count: usize) {
        self.drain(..count);
    }

    fn shrink(&mut self) {
        self.shrink_to_fit();
    }
}

pub(crate) fn values_of<T: Component>(lists: &[Box<dyn LastValues>]) -> Option<&Vec<Option<T>>> {
    lists.iter().find_map(|list| (&**list as &dyn Any).downcast_ref())
}

pub(crate) struct DeathRecord<C> {
    pub(crate) value: C,
    pub(crate) entity: Entity,
    pub(crate) tick: u64,
    pub(crate) reason: Reason,
    pub(crate) was_child: bool,
}

/// `Remains` holds a dead entity's cleanup component, with the facts of its death.
#[doc(alias = "tombstone", alias = "despawned")]
pub struct Remains<'a, C> {
    pub(crate) record: DeathRecord<C>,
    pub(crate) last: &'a [Box<dyn LastValues>],
    pub(crate) position: usize,
    pub(crate) child_transform: Option<Transform>,
}

impl<'a, C> Remains<'a, C> {
    /// Returns the id that the entity had.
    pub fn entity(&self) -> Entity {
        self.record.entity
    }

    /// Returns what [`World::tick`](crate::World::tick) read when it died: the ticks ended before
    /// then.
    pub fn tick(&self) -> u64 {
        self.record.tick
    }

    /// Returns how the entity was removed.
    pub fn reason(&self) -> Reason {
        self.record.reason
    }

    /// Returns the cleanup component.
    pub fn value(&self) -> &C {
        &self.record.value
    }

    /// Takes the cleanup component.
    pub fn into_value(self) -> C {
        self.record.value
    }

    /// Returns the entity's last `T`, if it held one and [`keep_last`](crate::World::keep_last) had
    /// asked for it.
    pub fn last<T: Component>(&self) -> Option<&'a T> {
        values_of(self.last)?.get(self.position)?.as_ref()
    }

    /// Returns the entity's last transform in world space, if [`Transform`] is kept. For a child,
    /// [`last`](Self::last) gives the local one.
    pub fn world_transform(&self) -> Option<Transform> {
        self.child_transform.or_else(|| self.last().copied())
    }
}
