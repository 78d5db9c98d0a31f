//! Queues closures of any size end to end in memory that is reused, so that a command needs no
//! allocation of its own.

use std::{marker::PhantomData, mem::MaybeUninit};

use crate::unwind::DeferredPanic;

/// Runs the closure at the pointer on the target, or with no target drops it.
type Consume<W> = unsafe fn(*const u8, Option<&mut W>);

struct Header<W> {
    consume: Consume<W>,
    size: usize,
}

/// Holds a list of `FnOnce(&mut W)`, each as an unaligned header followed by its unaligned bytes.
pub(crate) struct ClosureQueue<W> {
    bytes: Vec<MaybeUninit<u8>>,
    /// The closures are `Send`, and `&ClosureQueue` gives no access to them.
    target: PhantomData<fn(&mut W)>,
}

impl<W> Default for ClosureQueue<W> {
    fn default() -> Self {
        Self { bytes: Vec::new(), target: PhantomData }
    }
}

impl<W> ClosureQueue<W> {
    pub(crate) fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    #[inline]
    pub(crate) fn push<F: FnOnce(&mut W) + Send + 'static>(&mut self, action: F) {
        unsafe fn consume<W, F: FnOnce(&mut W)>(bytes: *const u8, target: Option<&mut W>) {
            // SAFETY: `push` wrote an `F` here, and `drain` reads each closure once.
            let action = unsafe { bytes.cast::<F>().read_unaligned() };
            if let Some(target) = target {
                action(target);
            }
        }
        let size = size_of::<Header<W>>() + size_of::<F>();
        self.bytes.reserve(size);
        // SAFETY: the room was just reserved.
        unsafe {
            let header = self.bytes.as_mut_ptr().add(self.bytes.len()).cast::<Header<W>>();
            header.write_unaligned(Header { consume: consume::<W, F>, size });
            header.add(1).cast::<F>().write_unaligned(action);
            self.bytes.set_len(self.bytes.len() + size);
        }
    }

    /// Moves all of `other`'s closures to the end of this queue.
    pub(crate) fn append(&mut self, other: &mut Self) {
        self.bytes.append(&mut other.bytes);
    }

    /// Runs every closure in order, or with no target drops them. A panic does not stop the rest.
    pub(crate) fn drain(&mut self, mut target: Option<&mut W>, deferred: &mut DeferredPanic) {
        let mut at = 0;
        while at < self.bytes.len() {
            // SAFETY: `at` is the start of an entry, which is not visited again.
            unsafe {
                let start = self.bytes.as_ptr().add(at).cast::<Header<W>>();
                let Header { consume, size } = start.read_unaligned();
                at += size;
                deferred.catch(|| consume(start.add(1).cast(), target.as_deref_mut()));
            }
        }
        self.bytes.clear();
    }
}

impl<W> Drop for ClosureQueue<W> {
    fn drop(&mut self) {
        let mut deferred = DeferredPanic::default();
        self.drain(None, &mut deferred);
        deferred.resume_in_drop();
    }
}
