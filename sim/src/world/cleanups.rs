//! Adds the world's methods that attach cleanup components and drain their remains.

use std::mem::{replace, swap};

use super::World;
use crate::cleanup::{Cleanup, Cleanups};
use crate::component::Component;
use crate::entity::Entity;
use crate::remains::Remains;
use crate::unwind::finally;

impl World {
    /// Gives an entity a cleanup component.
    ///
    /// Returns the value that is left over, so that none goes without its cleanup: the one that
    /// the entity held before, or `value` itself if the entity is dead.
    pub fn attach<C: Cleanup>(&mut self, entity: Entity, value: C) -> Option<C> {
        if !self.contains(entity) {
            return Some(value);
        }
        self.cleanup_stores.get_or_add().living.insert(entity, value)
    }

    /// Takes a living entity's cleanup component, which then leaves no remains.
    pub fn detach<C: Cleanup>(&mut self, entity: Entity) -> Option<C> {
        self.cleanup::<C>(entity)?;
        self.cleanup_stores.get_or_add().living.remove(entity)
    }

    /// Returns a living entity's cleanup component.
    #[inline]
    pub fn cleanup<C: Cleanup>(&self, entity: Entity) -> Option<&C> {
        self.cleanup_stores.get()?.living.get(entity).filter(|_| self.contains(entity))
    }

    /// Returns a living entity's cleanup component mutably.
    pub fn cleanup_mut<C: Cleanup>(&mut self, entity: Entity) -> Option<&mut C> {
        self.cleanup::<C>(entity)?;
        self.cleanup_stores.get_or_add().living.get_mut(entity)
    }

    /// Returns how many living entities hold a `C`.
    pub fn cleanup_count<C: Cleanup>(&self) -> usize {
        self.cleanup_stores.get::<C>().map_or(0, |cleanups| cleanups.living.len())
    }

    /// Returns how many remains of `C` wait to be drained.
    pub fn remains_count<C: Cleanup>(&self) -> usize {
        self.cleanup_stores.get::<C>().map_or(0, |cleanups| cleanups.remains.len())
    }

    /// Makes the remains of `C` keep a clone of their entity's last `T`, from now on. Asking again
    /// does nothing.
    pub fn keep_last<C: Cleanup, T: Component + Clone>(&mut self) {
        self.cleanup_stores.get_or_add::<C>().keep_last::<T>();
    }

    /// Hands over the remains of `C` in the order of death, parents before their children.
    /// Remains stay until they are drained, and their memory is reused.
    pub fn drain_remains<C: Cleanup>(&mut self, visit: impl FnMut(Remains<'_, C>)) {
        self.cleanup_stores.get_or_add().drain(visit);
    }

    /// Lends out all cleanup components of one type beside the world, for a loop over a query.
    /// Until `action` returns, the world's own methods find no `C`.
    #[inline]
    pub fn with_cleanups<C: Cleanup, R>(
        &mut self,
        action: impl FnOnce(&World, &mut Cleanups<C>) -> R,
    ) -> R {
        let lent = replace(&mut self.cleanup_stores.get_or_add::<C>().living, Cleanups::EMPTY);
        finally(
            (self, lent),
            |(world, lent)| action(world, lent),
            |(world, lent)| swap(&mut world.cleanup_stores.get_or_add().living, lent),
        )
    }
}
