//! Adds the world's methods that insert, remove and borrow resources.

use super::World;
use crate::unwind::finally;

impl World {
    /// Gives the world its one `R`, as part of its state, and returns the one that it replaces.
    /// Snapshots and hashes then need [`register_resource`](Self::register_resource) for it.
    pub fn insert_resource<R: Send + Sync + 'static>(&mut self, value: R) -> Option<R> {
        self.resources.insert(value, true)
    }

    /// Works like [`insert_resource`](Self::insert_resource), for a value that snapshots and hashes
    /// leave out and a restore leaves alone: a socket, or an index that is rebuilt every tick.
    pub fn insert_unsaved_resource<R: Send + Sync + 'static>(&mut self, value: R) -> Option<R> {
        self.resources.insert(value, false)
    }

    /// Takes the world's `R`.
    pub fn remove_resource<R: Send + Sync + 'static>(&mut self) -> Option<R> {
        self.resources.entry::<R>().value.take()?.downcast().ok().map(|value| *value)
    }

    /// Returns the world's `R`.
    #[inline]
    #[doc(alias = "singleton")]
    pub fn resource<R: Send + Sync + 'static>(&self) -> Option<&R> {
        self.resources.get()
    }

    /// Returns the world's `R` mutably.
    #[inline]
    pub fn resource_mut<R: Send + Sync + 'static>(&mut self) -> Option<&mut R> {
        self.resources.get_mut()
    }

    /// Lends out the world's `R` beside the rest of the world, so that both can be changed at once.
    /// Gives `None` if there is none. Until `action` returns, the world's own methods find no `R`.
    #[doc(alias = "resource_scope")]
    pub fn with_resource<R: Send + Sync + 'static, T>(
        &mut self,
        action: impl FnOnce(&mut World, &mut R) -> T,
    ) -> Option<T> {
        let entry = self.resources.entry::<R>();
        let lent = entry.value.take()?;
        entry.lent = true;
        finally(
            (self, Some(lent)),
            |(world, lent)| Some(action(world, lent.as_mut()?.downcast_mut()?)),
            |(world, lent)| {
                let entry = world.resources.entry::<R>();
                entry.lent = false;
                entry.value = lent.take();
            },
        )
    }
}
