//! An object pool that reuses the memory of dropped captures, so that a steady run allocates nothing.
//! Every capture leads back to its maker's pool, so the pool also carries requests for a full one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use throng_presentation::{Placement, writer::Slot};

use super::contents::{Arrays, Contents};
use crate::recycle::Spares;

/// These limits are twice the inbox's, so that all which one frame can use up is kept for the next.
const MAX_SPARES: usize = 2048;
const MAX_SPARE_BYTES: usize = 128 << 20;
/// However large they are, the inbox thins no capture that is within a tick of the delay.
const MIN_SPARES: usize = 6;

#[derive(Debug, Default)]
struct Shared {
    /// These have no arrays, which a thinned capture gives back sooner than the rest.
    lists: Mutex<Spares<Contents>>,
    arrays: Mutex<Spares<Arrays>>,
    /// Only thinned captures need these.
    event_placements: Mutex<Spares<Vec<(Slot, Placement)>>>,
    full_wanted: AtomicBool,
    /// Whether the captures were made elsewhere, and are only decoded here.
    is_decoded: bool,
}

/// The way back to whatever made a capture. It keeps none of that maker's memory alive.
#[derive(Debug, Default)]
pub(crate) struct Maker(Weak<Shared>);

impl Maker {
    /// Asks for the next capture to be full, if the maker still exists.
    pub fn request_full(&self) {
        if let Some(shared) = self.0.upgrade() {
            shared.full_wanted.store(true, Ordering::Relaxed);
        }
    }

    /// Whether it is a capturer or a feed of this process, whose next capture cannot be on its way already.
    pub fn is_local(&self) -> bool {
        self.0.upgrade().is_some_and(|shared| !shared.is_decoded)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Pool(Arc<Shared>);

impl Pool {
    pub fn for_decoder() -> Self {
        Self(Arc::new(Shared { is_decoded: true, ..Shared::default() }))
    }

    pub(super) fn maker(&self) -> Maker {
        Maker(Arc::downgrade(&self.0))
    }

    /// Whether a full capture has been asked for since the last call.
    pub fn take_full_request(&self) -> bool {
        self.0.full_wanted.swap(false, Ordering::Relaxed)
    }

    /// Gives contents whose lists are empty. Their transforms and values are left over from an earlier capture.
    pub(super) fn take(&self) -> Contents {
        let mut contents = lock(&self.0.lists).take(|_| true);
        // A scene reads a capture's transforms for a little longer than the capture lives.
        let mut arrays = lock(&self.0.arrays).take(|spare| !spare.transforms.is_lent());
        contents.swap_arrays(&mut arrays);
        contents.non_uniform_scales.clear();
        contents.parents.clear();
        contents.transforms.prepare_to_share();
        contents
    }

    /// Keeps the memory of a capture, unless the pool is full.
    pub(super) fn put(&self, mut contents: Contents) {
        if contents.is_thinned() {
            let mut placements = std::mem::take(&mut contents.event_placements);
            placements.clear();
            lock(&self.0.event_placements).put(placements, MAX_SPARES);
        } else {
            self.put_arrays(&mut contents);
        }
        contents.recycle();
        lock(&self.0.lists).put(contents, MAX_SPARES);
    }

    /// Takes back a capture's transforms and values, and leaves it its events.
    pub(super) fn thin(&self, contents: &mut Contents) {
        contents.keep_event_placements(lock(&self.0.event_placements).take(|_| true));
        self.put_arrays(contents);
    }

    /// Takes the transforms and values out of a capture, and keeps their memory unless the pool is full.
    fn put_arrays(&self, contents: &mut Contents) {
        let limit = MAX_SPARE_BYTES / contents.array_bytes().max(1);
        let mut arrays = Arrays::default();
        contents.swap_arrays(&mut arrays);
        lock(&self.0.arrays).put(arrays, limit.clamp(MIN_SPARES, MAX_SPARES));
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
