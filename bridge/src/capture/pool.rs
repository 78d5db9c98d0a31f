//! An object pool that reuses the memory of dropped captures, so that a steady run allocates nothing.

use std::sync::{Arc, Mutex, PoisonError};

use super::contents::Contents;

const MAX_SPARES: usize = 64;
const MAX_SPARE_BYTES: usize = 32 << 20;
/// However large they are, this many are kept: a frame may well use up two ticks.
const MIN_SPARES: usize = 2;

#[derive(Clone, Debug, Default)]
pub(crate) struct Pool {
    spares: Arc<Mutex<Vec<Contents>>>,
}

impl Pool {
    /// Gives contents whose lists are empty. Their transforms and values are left over from an earlier capture.
    pub(super) fn take(&self) -> Contents {
        self.spares.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default()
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
        let mut spares = self.spares.lock().unwrap_or_else(PoisonError::into_inner);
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
