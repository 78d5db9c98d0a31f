//! Stores cleanup components, which outlive their entity so that whatever they refer to can be
//! released. The technique is that of Unity ECS's cleanup (system state) components.

use std::{
    any::{Any, TypeId},
    collections::VecDeque,
};

use crate::ancestors::AncestorCache;
use crate::component::Component;
use crate::entity::Entity;
use crate::hierarchy::Parent;
use crate::raw::store::Store;
use crate::remains::{Death, DeathRecord, LastValues, Reason, Remains, values_of};
use crate::transform::Transform;
use crate::type_map::TypeMap;
use crate::unwind::{DeferredPanic, finally};

/// A cleanup component is a value that is attached to an entity and becomes [`Remains`] when the
/// entity ends.
///
/// Cleanup components are kept beside the tables. They are outside queries, clones, hashes and
/// snapshots, and using them changes no id and no order.
///
/// ```
/// use throng_sim::{Cleanup, World};
///
/// struct Connection(u16);
/// impl Cleanup for Connection {}
///
/// let mut world = World::new();
/// let player = world.spawn(());
/// world.attach(player, Connection(7));
/// world.despawn(player);
///
/// let mut closed = Vec::new();
/// world.drain_remains::<Connection>(|remains| closed.push(remains.value().0));
/// assert_eq!(closed, [7]);
/// ```
#[doc(alias = "SystemStateComponent", alias = "on_remove", alias = "RemovedComponents")]
pub trait Cleanup: Send + Sync + 'static {}

/// `Cleanups` holds the cleanup components of one type, by entity index.
///
/// It checks no generations, which makes a look-up one indexed load: give it only entities that
/// are alive in its world, such as those from a query.
pub struct Cleanups<C> {
    slots: Vec<Option<C>>,
    len: usize,
}

impl<C> Cleanups<C> {
    pub(crate) const EMPTY: Self = Self { slots: Vec::new(), len: 0 };

    /// Returns the entity's cleanup component.
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Option<&C> {
        self.slots.get(entity.index as usize)?.as_ref()
    }

    /// Returns the entity's cleanup component mutably.
    #[inline(always)]
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut C> {
        self.slots.get_mut(entity.index as usize)?.as_mut()
    }

    /// Attaches a value, and returns the one that it replaces.
    #[inline]
    pub fn insert(&mut self, entity: Entity, value: C) -> Option<C> {
        let index = entity.index as usize;
        if index >= self.slots.len() {
            self.slots.resize_with(index + 1, || None);
        }
        let old = self.slots[index].replace(value);
        self.len += usize::from(old.is_none());
        old
    }

    /// Takes the entity's value, which then leaves no remains.
    #[inline]
    pub fn remove(&mut self, entity: Entity) -> Option<C> {
        let old = self.slots.get_mut(entity.index as usize)?.take();
        self.len -= usize::from(old.is_some());
        old
    }

    /// Returns how many entities hold one.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Returns whether no entity holds one.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

/// Holds the cleanup components of one type: those of living entities, and the remains of the dead.
pub(crate) struct CleanupStore<C> {
    pub(crate) living: Cleanups<C>,
    pub(crate) remains: VecDeque<DeathRecord<C>>,
    last: Vec<Box<dyn LastValues>>,
    /// This holds the world transform of each of the remains that `was_child`.
    child_transforms: VecDeque<Transform>,
    /// This is valid for the deaths of one despawn or clear.
    ancestors: AncestorCache,
}

impl<C: Cleanup> CleanupStore<C> {
    pub(crate) fn keep_last<T: Component + Clone>(&mut self) {
        if values_of::<T>(&self.last).is_none() {
            self.last.push(Box::new(vec![None::<T>; self.remains.len()]));
        }
    }

    /// Visits and removes the remains. If `visit` panics, those that it has not seen stay.
    pub(crate) fn drain(&mut self, mut visit: impl FnMut(Remains<'_, C>)) {
        let before = self.remains.len();
        let visit_all = |cleanups: &mut &mut Self| {
            while let Some(record) = cleanups.remains.pop_front() {
                let position = before - cleanups.remains.len() - 1;
                let child_transform =
                    if record.was_child { cleanups.child_transforms.pop_front() } else { None };
                visit(Remains { record, last: &cleanups.last, position, child_transform });
            }
        };
        finally(self, visit_all, |cleanups| {
            let (seen, mut deferred) = (before - cleanups.remains.len(), DeferredPanic::default());
            for list in &mut cleanups.last {
                deferred.catch(|| list.remove_first(seen));
            }
            deferred.resume_in_drop();
        });
    }
}

/// Erases the type of a `CleanupStore`, so that a despawn can reach all of them.
trait AnyCleanupStore: Any + Send + Sync {
    fn shrink(&mut self);
    fn record_death(&mut self, store: &Store, death: &Death, deferred: &mut DeferredPanic);
    fn record_all_deaths(
        &mut self,
        store: &Store,
        tick: u64,
        reason: Reason,
        deferred: &mut DeferredPanic,
    );
}

impl<C: Cleanup> AnyCleanupStore for CleanupStore<C> {
    fn shrink(&mut self) {
        while self.living.slots.pop_if(|slot| slot.is_none()).is_some() {}
        self.living.slots.shrink_to_fit();
        self.remains.shrink_to_fit();
        self.child_transforms.shrink_to_fit();
        self.last.iter_mut().for_each(|list| list.shrink());
        self.ancestors = AncestorCache::default();
    }

    fn record_death(&mut self, store: &Store, death: &Death, deferred: &mut DeferredPanic) {
        let &Death { entity, tick, reason, .. } = death;
        if death.is_first {
            self.ancestors.clear();
        }
        let Some(value) = self.living.remove(entity) else { return };
        let placed = store.get::<Parent>(entity).and(values_of::<Transform>(&self.last));
        let child_transform = placed.and_then(|_| self.ancestors.place(store, entity));
        self.child_transforms.extend(child_transform);
        let was_child = child_transform.is_some();
        self.remains.push_back(DeathRecord { value, entity, tick, reason, was_child });
        for list in &mut self.last {
            if deferred.catch(|| list.keep(store, death)).is_none() {
                list.resize(self.remains.len());
            }
        }
    }

    fn record_all_deaths(
        &mut self,
        store: &Store,
        tick: u64,
        reason: Reason,
        deferred: &mut DeferredPanic,
    ) {
        self.ancestors.clear();
        for entity in (0..self.living.slots.len() as u32).filter_map(|at| store.entity_at(at)) {
            let death = Death { entity, tick, reason, cause: None, is_first: false };
            self.record_death(store, &death, deferred);
        }
    }
}

/// Holds a `CleanupStore` for each cleanup type that a world has seen.
#[derive(Default)]
pub(crate) struct CleanupStores {
    ids: TypeMap,
    list: Vec<Box<dyn AnyCleanupStore>>,
}

impl CleanupStores {
    #[inline]
    pub(crate) fn is_unused(&self) -> bool {
        self.list.is_empty()
    }

    #[inline]
    pub(crate) fn get<C: Cleanup>(&self) -> Option<&CleanupStore<C>> {
        (&*self.list[self.ids.get(TypeId::of::<C>())? as usize] as &dyn Any).downcast_ref()
    }

    #[inline]
    pub(crate) fn get_or_add<C: Cleanup>(&mut self) -> &mut CleanupStore<C> {
        let id = self.ids.get(TypeId::of::<C>()).unwrap_or_else(|| {
            let id = self.list.len() as u32;
            self.ids.insert(TypeId::of::<C>(), id);
            self.list.push(Box::new(CleanupStore::<C> {
                living: Cleanups::EMPTY,
                remains: VecDeque::new(),
                last: Vec::new(),
                child_transforms: VecDeque::new(),
                ancestors: AncestorCache::default(),
            }));
            id
        });
        let cleanups = &mut *self.list[id as usize] as &mut dyn Any;
        cleanups.downcast_mut().expect("a cleanup store is filed under its type")
    }

    /// Gives back the memory that holds nothing.
    pub(crate) fn shrink(&mut self) {
        self.list.iter_mut().for_each(|cleanups| cleanups.shrink());
    }

    /// Turns the cleanup components of an entity that is still alive into remains.
    pub(crate) fn record_death(
        &mut self,
        store: &Store,
        death: &Death,
        deferred: &mut DeferredPanic,
    ) {
        self.list.iter_mut().for_each(|cleanups| cleanups.record_death(store, death, deferred));
    }

    pub(crate) fn record_all_deaths(
        &mut self,
        store: &Store,
        tick: u64,
        why: Reason,
        deferred: &mut DeferredPanic,
    ) {
        self.list
            .iter_mut()
            .for_each(|cleanups| cleanups.record_all_deaths(store, tick, why, deferred));
    }
}
