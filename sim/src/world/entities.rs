//! Adds the world's methods that spawn and despawn entities, and reach one entity's components.

use super::World;
use crate::appearance::Cause;
use crate::component::{Component, assert_writable};
use crate::entity::Entity;
use crate::error::Error;
use crate::hierarchy::Parent;
use crate::name::Name;
use crate::raw::bundle::Bundle;
use crate::remains::{Death, Reason};
use crate::unwind::DeferredPanic;

impl World {
    /// Makes an entity with these components.
    ///
    /// # Panics
    /// Panics if the bundle holds a type twice.
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        const { assert_writable(B::ANY_MANAGED) };
        self.store.spawn(bundle)
    }

    /// Makes an entity of each bundle, faster than one by one, and gives their ids in order.
    #[inline]
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) -> &[Entity] {
        const { assert_writable(B::ANY_MANAGED) };
        self.store.spawn_batch(bundles.into_iter())
    }

    /// Makes an entity with clones of another's components, under the same parent. Cleanup
    /// components and children are not copied.
    ///
    /// # Errors
    /// Fails if the entity is dead, or holds a type that neither [`register`](Self::register) nor
    /// [`register_clone`](Self::register_clone) was called for.
    pub fn clone_entity(&mut self, entity: Entity) -> Result<Entity, Error> {
        let clone = self.cloners.clone_entity(&mut self.store, entity)?;
        if let Some(parent) = self.store.get::<Parent>(clone) {
            self.hierarchy.add_child(clone.index, parent.0.index);
        }
        Ok(clone)
    }

    /// Ends an entity and its descendants, and says whether it was alive. Their components are
    /// dropped, and their cleanup components become remains.
    #[inline]
    #[doc(alias = "destroy", alias = "despawn_recursive")]
    pub fn despawn(&mut self, entity: Entity) -> bool {
        if !(self.cleanup_stores.is_unused() && self.hierarchy.is_unused()) {
            return self.despawn_recursive(entity, None);
        }
        let mut deferred = DeferredPanic::default();
        let was_alive = self.store.despawn(entity, &mut deferred);
        deferred.resume();
        was_alive
    }

    /// Works like [`despawn`](Self::despawn), leaving this [`Cause`] in the remains that keep one.
    /// Descendants that hold no cause of their own get it too.
    pub fn despawn_with_cause(&mut self, entity: Entity, cause: impl Into<Name>) -> bool {
        self.despawn_recursive(entity, Some(Cause::new(cause)))
    }

    fn despawn_recursive(&mut self, root: Entity, cause: Option<Cause>) -> bool {
        let Self { store, hierarchy, cleanup_stores, subtree, .. } = self;
        if !store.contains(root) {
            return false;
        }
        let mut deferred = DeferredPanic::default();
        let death = Death {
            entity: root,
            tick: self.tick,
            reason: Reason::Despawned,
            cause,
            is_first: true,
        };
        cleanup_stores.record_death(store, &death, &mut deferred);
        if hierarchy.is_unused() {
            store.despawn(root, &mut deferred);
        } else {
            subtree.clear();
            subtree.push(root.index);
            hierarchy.add_descendants(subtree);
            // All deaths are recorded before any entity is removed, because a world transform needs
            // the ancestors.
            for entity in subtree[1..].iter().filter_map(|&index| store.entity_at(index)) {
                let cause = cause.filter(|_| store.get::<Cause>(entity).is_none());
                cleanup_stores.record_death(
                    store,
                    &Death { entity, cause, is_first: false, ..death },
                    &mut deferred,
                );
            }
            for &index in subtree.iter().rev() {
                let entity = store.entity_at(index).expect("children are alive");
                if let Some(parent) = store.get::<Parent>(entity) {
                    hierarchy.remove_child(index, parent.0.index);
                }
                store.despawn(entity, &mut deferred);
            }
        }
        deferred.resume();
        true
    }

    /// Returns whether the entity is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.store.contains(entity)
    }

    /// Returns how many entities are alive.
    #[inline]
    pub fn len(&self) -> usize {
        self.store.len()
    }

    /// Returns whether no entity is alive.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns the entity's `T`, if it is alive and holds one. For many look-ups, [`View::get`] is
    /// faster.
    ///
    /// [`View::get`]: crate::View::get
    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        self.store.get(entity)
    }

    /// Returns the entity's `T` mutably.
    #[inline]
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        const { assert_writable(T::MANAGED) };
        self.store.get_mut(entity)
    }

    /// Adds components to an entity, in place of any of the same types.
    ///
    /// # Errors
    /// Fails if the entity is dead.
    #[inline]
    pub fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result<(), Error> {
        const { assert_writable(B::ANY_MANAGED) };
        if self.store.insert(entity, bundle) { Ok(()) } else { Err(Error::Dead(entity)) }
    }

    /// Takes the entity's `T`, if it is alive and holds one.
    #[inline]
    pub fn remove<T: Component>(&mut self, entity: Entity) -> Option<T> {
        const { assert_writable(T::MANAGED) };
        self.store.remove(entity)
    }

    /// Returns the type names of the entity's components, sorted, for debugging. `None` if it is
    /// dead.
    pub fn component_names(&self, entity: Entity) -> Option<Vec<&'static str>> {
        let mut names: Vec<_> = self.store.types_of(entity).map(|(_, name)| name).collect();
        names.sort_unstable();
        self.contains(entity).then_some(names)
    }
}
