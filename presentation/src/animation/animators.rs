//! The compiled animators of a scene. Equal ones are stored once (interning), so looks that differ
//! only in gear or size share theirs.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Deref;

use super::compiled::CompiledAnimator;
use crate::slab::RefCountedSlab;

/// An animator is kept for as long as a registered look or a figure uses it.
#[derive(Default)]
pub(super) struct Animators {
    slab: RefCountedSlab<CompiledAnimator>,
    /// This gives the newest animator with each hash. An older one is no longer shared.
    by_hash: HashMap<u64, u32>,
}

impl Animators {
    /// Adds one user to an animator that equals this one, and returns its index.
    pub fn intern(&mut self, animator: CompiledAnimator) -> u32 {
        let hash = hash_of(&animator);
        let equal = self.by_hash.get(&hash).filter(|&&index| *self.slab.get(index) == animator);
        let index = equal.copied().unwrap_or_else(|| self.slab.insert(animator));
        self.by_hash.insert(hash, index);
        self.slab.acquire(index);
        index
    }

    #[inline]
    pub fn acquire(&mut self, index: u32) {
        self.slab.acquire(index);
    }

    /// Drops one user of an animator, and the animator with its last user.
    pub fn release(&mut self, index: u32) {
        if self.slab.release(index) {
            let hash = hash_of(self.slab.get(index));
            if self.by_hash.get(&hash) == Some(&index) {
                self.by_hash.remove(&hash);
            }
            self.slab.remove(index);
        }
    }
}

impl Deref for Animators {
    type Target = RefCountedSlab<CompiledAnimator>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.slab
    }
}

/// Hashes the parts by which animators mostly differ.
fn hash_of(animator: &CompiledAnimator) -> u64 {
    let mut hasher = DefaultHasher::new();
    let stops = animator.blends.iter().flat_map(|blend| &blend.stops).map(|stop| stop.value);
    animator.seconds.iter().copied().chain(stops).for_each(|it| it.to_bits().hash(&mut hasher));
    for state in animator.layers.iter().flat_map(|layer| &layer.states).flatten() {
        (state.motion, state.speed.to_bits()).hash(&mut hasher);
    }
    (&animator.parameters, animator.cues.len(), animator.markers.len()).hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fading(fade: f32) -> CompiledAnimator {
        CompiledAnimator { seconds: vec![1.0], fade, ..CompiledAnimator::default() }
    }

    #[test]
    fn equal_animators_are_stored_once_and_go_with_their_last_user() {
        let mut animators = Animators::default();
        let [first, second, other] = [0.1, 0.1, 0.2].map(|fade| animators.intern(fading(fade)));
        assert_eq!(first, second);
        assert_eq!([first, other].map(|index| animators.get(index).fade), [0.1, 0.2]);

        animators.release(first);
        assert_eq!(animators.iter().count(), 2);
        animators.release(second);
        assert_eq!(animators.intern(fading(0.2)), other);
        (0..2).for_each(|_| animators.release(other));
        assert_eq!((animators.iter().count(), animators.by_hash.len()), (0, 0));
    }
}
