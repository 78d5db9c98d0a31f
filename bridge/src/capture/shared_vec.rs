//! A vector that is filled in place and then shared, with no copy and no allocation in either step.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

/// The elements are in `own` while they are written, and in `shared` from [`share`](Self::share)
/// until the next write. Unlike `Arc::make_mut`, a write costs no atomic operation.
#[derive(Clone, Debug)]
pub(crate) struct SharedVec<T> {
    own: Vec<T>,
    /// It is kept while it is empty, so that sharing again allocates nothing.
    shared: Option<Arc<Vec<T>>>,
    is_shared: bool,
}

impl<T: Clone> SharedVec<T> {
    /// Makes the elements available through [`shared`](Self::shared).
    pub fn share(&mut self) {
        if !std::mem::replace(&mut self.is_shared, true) {
            *Arc::make_mut(self.shared.get_or_insert_default()) = std::mem::take(&mut self.own);
        }
    }

    /// Allocates what sharing needs, so that a first share long after does not.
    pub fn prepare_to_share(&mut self) {
        self.shared.get_or_insert_default();
    }

    /// The elements, if they have not been written since they were shared.
    #[inline]
    pub fn shared(&self) -> Option<&Arc<Vec<T>>> {
        self.shared.as_ref().filter(|_| self.is_shared)
    }

    /// Whether something else holds the elements, so that a write would have to copy them.
    pub fn is_lent(&self) -> bool {
        self.shared().is_some_and(|shared| Arc::strong_count(shared) > 1)
    }

    #[cold]
    fn unshare(&mut self) {
        self.is_shared = false;
        if let Some(shared) = &mut self.shared {
            self.own = std::mem::take(Arc::make_mut(shared));
        }
    }
}

impl<T> Default for SharedVec<T> {
    fn default() -> Self {
        Self { own: Vec::new(), shared: None, is_shared: false }
    }
}

impl<T: Clone> Deref for SharedVec<T> {
    type Target = Vec<T>;

    #[inline]
    fn deref(&self) -> &Vec<T> {
        self.shared().map_or(&self.own, |shared| shared)
    }
}

impl<T: Clone> DerefMut for SharedVec<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        if self.is_shared {
            self.unshare();
        }
        &mut self.own
    }
}
