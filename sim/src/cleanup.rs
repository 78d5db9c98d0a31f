//! Components that outlive their entity.

use std::{
    any::{Any, TypeId},
    collections::VecDeque,
};

use crate::{
    component::Component,
    entity::Entity,
    hierarchy::{Parent, world_transform},
    raw::Store,
    remains::{Death, LastValues, Reason, Record, Remains, values_of},
    transform::Transform,
    type_map::TypeMap,
    unwind::{Unwind, finally},
};

/// A value that is attached to an entity and becomes [`Remains`] when the entity ends.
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
pub trait Cleanup: Send + Sync + 'static {}

/// The cleanup components of one type, by entity index.
///
/// It checks no generations, which makes a look-up one indexed load: give it only entities that
/// are alive in its world, such as those from a query.
pub struct Cleanups<C> {
    slots: Vec<Option<C>>,
    len: usize,
}

impl<C> Cleanups<C> {
    pub(crate) const EMPTY: Self = Self { slots: Vec::new(), len: 0 };

    /// The entity's cleanup component.
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Option<&C> {
        self.slots.get(entity.index as usize)?.as_ref()
    }

    /// The entity's cleanup component, to change.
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

    /// How many entities hold one.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether no entity holds one.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

/// The living values and the remains of one cleanup type.
pub(crate) struct Ledger<C> {
    pub(crate) living: Cleanups<C>,
    pub(crate) remains: VecDeque<Record<C>>,
    last: Vec<Box<dyn LastValues>>,
    /// The world transform of each of the remains that `was_child`.
    child_transforms: VecDeque<Transform>,
}

impl<C: Cleanup> Ledger<C> {
    pub(crate) fn keep_last<T: Component + Clone>(&mut self) {
        if values_of::<T>(&self.last).is_none() {
            self.last.push(Box::new(vec![None::<T>; self.remains.len()]));
        }
    }

    /// If `visit` panics, the remains that it has not seen stay.
    pub(crate) fn drain(&mut self, mut visit: impl FnMut(Remains<'_, C>)) {
        let before = self.remains.len();
        let visit_all = |ledger: &mut &mut Self| {
            while let Some(record) = ledger.remains.pop_front() {
                let position = before - ledger.remains.len() - 1;
                let child_transform =
                    if record.was_child { ledger.child_transforms.pop_front() } else { None };
                visit(Remains { record, last: &ledger.last, position, child_transform });
            }
        };
        finally(self, visit_all, |ledger| {
            let (seen, mut unwind) = (before - ledger.remains.len(), Unwind::default());
            for list in &mut ledger.last {
                unwind.catch(|| list.forget_first(seen));
            }
            unwind.resume_in_drop();
        });
    }
}

trait AnyLedger: Any + Send + Sync {
    fn bury(&mut self, store: &Store, death: &Death, unwind: &mut Unwind);
    fn bury_all(&mut self, store: &Store, tick: u64, reason: Reason, unwind: &mut Unwind);
}

impl<C: Cleanup> AnyLedger for Ledger<C> {
    fn bury(&mut self, store: &Store, death: &Death, unwind: &mut Unwind) {
        let &Death { entity, tick, reason, .. } = death;
        let Some(value) = self.living.remove(entity) else { return };
        let placed = store.get::<Parent>(entity).and(values_of::<Transform>(&self.last));
        let child_transform = placed.and_then(|_| world_transform(store, entity));
        self.child_transforms.extend(child_transform);
        let was_child = child_transform.is_some();
        self.remains.push_back(Record { value, entity, tick, reason, was_child });
        for list in &mut self.last {
            if unwind.catch(|| list.keep(store, death)).is_none() {
                list.resize(self.remains.len());
            }
        }
    }

    fn bury_all(&mut self, store: &Store, tick: u64, reason: Reason, unwind: &mut Unwind) {
        for entity in (0..self.living.slots.len() as u32).filter_map(|at| store.entity_at(at)) {
            self.bury(store, &Death { entity, tick, reason, cause: None }, unwind);
        }
    }
}

/// A ledger for each cleanup type that a world has seen.
#[derive(Default)]
pub(crate) struct Ledgers {
    ids: TypeMap,
    list: Vec<Box<dyn AnyLedger>>,
}

impl Ledgers {
    #[inline]
    pub(crate) fn is_unused(&self) -> bool {
        self.list.is_empty()
    }

    #[inline]
    pub(crate) fn get<C: Cleanup>(&self) -> Option<&Ledger<C>> {
        (&*self.list[self.ids.get(TypeId::of::<C>())? as usize] as &dyn Any).downcast_ref()
    }

    #[inline]
    pub(crate) fn get_or_add<C: Cleanup>(&mut self) -> &mut Ledger<C> {
        let id = self.ids.get(TypeId::of::<C>()).unwrap_or_else(|| {
            let id = self.list.len() as u32;
            self.ids.insert(TypeId::of::<C>(), id);
            self.list.push(Box::new(Ledger::<C> {
                living: Cleanups::EMPTY,
                remains: VecDeque::new(),
                last: Vec::new(),
                child_transforms: VecDeque::new(),
            }));
            id
        });
        let ledger = &mut *self.list[id as usize] as &mut dyn Any;
        ledger.downcast_mut().expect("a ledger is filed under its type")
    }

    /// Turns the cleanup components of an entity that is still alive into remains.
    pub(crate) fn bury(&mut self, store: &Store, death: &Death, unwind: &mut Unwind) {
        self.list.iter_mut().for_each(|ledger| ledger.bury(store, death, unwind));
    }

    pub(crate) fn bury_all(&mut self, store: &Store, tick: u64, why: Reason, unwind: &mut Unwind) {
        self.list.iter_mut().for_each(|ledger| ledger.bury_all(store, tick, why, unwind));
    }
}
