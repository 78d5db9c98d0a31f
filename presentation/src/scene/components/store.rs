//! Storage for components on nodes: a sparse set for each type, with an optional destroy hook.

use std::any::{Any, TypeId};

use crate::instances::sparse_set::SparseSet;
use crate::instances::table::InstanceTable;
use crate::scene::Scene;
use crate::scene::graph::NodeId;

type Hook<T> = Box<dyn FnMut(&mut Scene, NodeId, T) + Send + Sync>;

struct Store<T> {
    values: SparseSet<T>,
    hook: Option<Hook<T>>,
}

trait AnyStore: Any + Send + Sync {
    fn len(&self) -> usize;
    fn relocate(&mut self, from: u32, to: u32);
    fn shrink(&mut self);
    /// Gives the function that destroys the row's component, if the row has one.
    fn destroyer(&self, row: u32) -> Option<fn(&mut Scene, u32)>;
}

impl<T: Send + Sync + 'static> AnyStore for Store<T> {
    fn len(&self) -> usize {
        self.values.rows.len()
    }

    fn relocate(&mut self, from: u32, to: u32) {
        self.values.relocate(from, to);
    }

    fn shrink(&mut self) {
        self.values.shrink();
    }

    fn destroyer(&self, row: u32) -> Option<fn(&mut Scene, u32)> {
        self.values.get(row).map(|_| Scene::destroy_component::<T> as fn(&mut Scene, u32))
    }
}

/// A scene has a handful of component types, so a list finds one sooner than a map would.
#[derive(Default)]
pub(crate) struct Components {
    stores: Vec<(TypeId, Box<dyn AnyStore>)>,
}

impl Components {
    pub fn len(&self) -> usize {
        self.stores.iter().map(|(_, store)| store.len()).sum()
    }

    /// Gives a row's components to a lower row that has none.
    pub fn relocate(&mut self, from: u32, to: u32) {
        self.stores.iter_mut().for_each(|(_, store)| store.relocate(from, to));
    }

    pub fn shrink(&mut self) {
        self.stores.iter_mut().for_each(|(_, store)| store.shrink());
    }

    #[inline]
    fn position<T: 'static>(&self) -> Option<usize> {
        self.stores.iter().position(|(kind, _)| *kind == TypeId::of::<T>())
    }

    #[inline]
    fn store<T: 'static>(&self) -> Option<&Store<T>> {
        (&*self.stores[self.position::<T>()?].1 as &dyn Any).downcast_ref()
    }

    #[inline]
    fn store_mut<T: 'static>(&mut self) -> Option<&mut Store<T>> {
        let position = self.position::<T>()?;
        (&mut *self.stores[position].1 as &mut dyn Any).downcast_mut()
    }

    fn store_or_new<T: Send + Sync + 'static>(&mut self) -> &mut Store<T> {
        if self.position::<T>().is_none() {
            self.stores.push((
                TypeId::of::<T>(),
                Box::new(Store::<T> { values: SparseSet::default(), hook: None }),
            ));
        }
        self.store_mut().expect("added just above")
    }

    #[inline]
    pub fn get<T: 'static>(&self, row: u32) -> Option<&T> {
        self.store()?.values.get(row)
    }

    #[inline]
    pub fn get_mut<T: 'static>(&mut self, row: u32) -> Option<&mut T> {
        self.store_mut()?.values.get_mut(row)
    }
}

impl Scene {
    /// Puts a component on a node, and drops any of the same type that it had. Returns whether the node exists.
    pub fn add<T: Send + Sync + 'static>(&mut self, node: NodeId, component: T) -> bool {
        self.row(node)
            .map(|row| self.components.store_or_new().values.insert(row, component))
            .is_some()
    }

    /// Returns a node's component of this type, if it has one.
    #[inline]
    pub fn get<T: 'static>(&self, node: NodeId) -> Option<&T> {
        self.components.get(self.row(node)?)
    }

    /// A node's component, to change.
    #[inline]
    pub fn get_mut<T: 'static>(&mut self, node: NodeId) -> Option<&mut T> {
        self.components.get_mut(self.row(node)?)
    }

    /// Takes a component off a node. The destroy hook does not run for it.
    pub fn remove<T: 'static>(&mut self, node: NodeId) -> Option<T> {
        let row = self.row(node)?;
        self.components.store_mut()?.values.remove(row)
    }

    /// Every component of a type, with the node that owns it.
    pub fn iter<T: 'static>(&self) -> impl Iterator<Item = (NodeId, &T)> {
        let (rows, values) = self.store();
        rows.iter().map(|&row| self.id(row)).zip(values)
    }

    /// Every component of a type, to change, with the node that owns it.
    pub fn iter_mut<T: 'static>(&mut self) -> impl Iterator<Item = (NodeId, &mut T)> {
        let graph = &self.graph;
        let store = self.components.store_mut::<T>().into_iter();
        store.flat_map(move |store| {
            store.values.rows.iter().map(|&row| graph.id(row)).zip(&mut store.values.values)
        })
    }

    /// Sets what runs, exactly once, for each component of this type whose node is destroyed.
    /// Children go first, and the node can still be read. Dropping the scene runs no hooks.
    pub fn on_destroy<T: Send + Sync + 'static>(
        &mut self,
        hook: impl FnMut(&mut Scene, NodeId, T) + Send + Sync + 'static,
    ) {
        self.components.store_or_new().hook = Some(Box::new(hook));
    }

    /// The rows that have a component of this type, and those components in the same order.
    pub(crate) fn store<T: 'static>(&self) -> (&[u32], &[T]) {
        self.components
            .store::<T>()
            .map_or((&[], &[]), |store| (&store.values.rows, &store.values.values))
    }

    /// Gives what [`store`](Self::store) does, to change, together with the instance table.
    pub(crate) fn store_mut<T: 'static>(&mut self) -> (&[u32], &mut [T], &InstanceTable) {
        match self.components.store_mut::<T>() {
            Some(store) => (&store.values.rows, &mut store.values.values, &self.instances),
            None => (&[], &mut [], &self.instances),
        }
    }

    /// Destroys one of the row's components. Returns whether it had any.
    pub(crate) fn destroy_next_component(&mut self, row: u32) -> bool {
        let destroyer = self.components.stores.iter().find_map(|(_, store)| store.destroyer(row));
        destroyer.map(|destroy| destroy(self, row)).is_some()
    }

    pub(crate) fn destroy_component<T: Send + Sync + 'static>(&mut self, row: u32) {
        let store = self.components.store_or_new::<T>();
        let Some(component) = store.values.remove(row) else { return };
        if let Some(mut hook) = store.hook.take() {
            hook(self, self.id(row), component);
            self.components.store_or_new::<T>().hook.get_or_insert(hook);
        }
    }
}
