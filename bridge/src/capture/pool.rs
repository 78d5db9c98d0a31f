//! Spent captures, kept so that a steady run allocates nothing.

use std::sync::{Arc, Mutex, PoisonError};

use super::{Capture, Contents, recycle};

const MOST_SPARES: usize = 64;
const MOST_SPARE_BYTES: usize = 32 << 20;
/// However large they are, this many are kept: a frame may well use up two ticks.
const FEWEST_SPARES: usize = 2;

#[derive(Clone, Debug, Default)]
pub(crate) struct Pool {
    spares: Arc<Mutex<Vec<Contents>>>,
}

impl Pool {
    /// A capture whose lists are empty. Its spots and values are left over from an earlier one.
    pub fn take(&self) -> Capture {
        let contents =
            self.spares.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default();
        Capture { contents, home: self.clone() }
    }

    pub(super) fn give_back(&self, mut contents: Contents) {
        if contents.thinned.is_some() {
            return;
        }
        let Contents {
            stamp,
            stretches,
            broken,
            mounts,
            teleports,
            vanished,
            births,
            cues,
            effects,
            deaths,
            ..
        } = &mut contents;
        for list in [broken, teleports, vanished] {
            recycle(list);
        }
        recycle(stretches);
        recycle(mounts);
        recycle(cues);
        recycle(effects);
        recycle(deaths);
        if stamp.full {
            *births = Vec::new();
        }
        recycle(births);
        let mut spares = self.spares.lock().unwrap_or_else(PoisonError::into_inner);
        if spares.len()
            < (MOST_SPARE_BYTES / contents.bulk().max(1)).clamp(FEWEST_SPARES, MOST_SPARES)
        {
            spares.push(contents);
        }
    }
}
