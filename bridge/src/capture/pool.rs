//! An object pool that reuses the memory of dropped captures, so that a steady run allocates nothing.
//! Every capture leads back to its maker's pool, so the pool also carries requests for a full one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::contents::Contents;

const MAX_SPARES: usize = 64;
const MAX_SPARE_BYTES: usize = 32 << 20;
/// However large they are, this many are kept: a frame may well use up two ticks, and the scene
/// may still be reading a third.
const MIN_SPARES: usize = 3;

#[derive(Debug, Default)]
struct Shared {
    spares: Mutex<Vec<Contents>>,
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
        let mut spares = self.0.spares.lock().unwrap_or_else(PoisonError::into_inner);
        // A scene reads a capture's transforms for a little longer than the capture lives.
        let free = spares.iter().rposition(|spare| !spare.transforms.is_lent());
        free.map(|index| spares.remove(index)).unwrap_or_default()
    }

    /// Empties the lists and keeps the memory, unless the pool is full.
    pub(super) fn put(&self, mut contents: Contents) {
        if contents.is_thinned() {
            return;
        }
        contents.warnings.clear();
        let Contents {
            stamp,
            non_uniform_scales,
            non_finite,
            parents,
            teleports,
            removals,
            births,
            cues,
            effects,
            deaths,
            ..
        } = &mut contents;
        for list in [non_finite, teleports, removals] {
            recycle(list);
        }
        recycle(non_uniform_scales);
        recycle(parents);
        recycle(cues);
        recycle(effects);
        recycle(deaths);
        if stamp.full {
            *births = Vec::new();
        }
        recycle(births);
        let mut spares = self.0.spares.lock().unwrap_or_else(PoisonError::into_inner);
        if spares.len()
            < (MAX_SPARE_BYTES / contents.array_bytes().max(1)).clamp(MIN_SPARES, MAX_SPARES)
        {
            spares.push(contents);
        }
    }
}

/// Empties a list. It keeps its memory, unless a mass birth or death left it huge and this use was far smaller.
pub(crate) fn recycle<T>(list: &mut Vec<T>) {
    const MAX_KEPT_CAPACITY: usize = 32_768;
    if list.capacity() > MAX_KEPT_CAPACITY && list.len() < list.capacity() / 16 {
        *list = Vec::new();
    }
    list.clear();
}
