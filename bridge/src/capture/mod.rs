//! The capturing half: what the bridge takes from a tick, from a world or from a feed.
//!
//! Each captured entity has a *slot*, a small index into the capture's arrays. A slot is freed by
//! one capture and reused only by a later one, and captures are applied in order, so a slot never
//! means two entities at once. After a population has fallen, [`compaction`] renumbers the slots.

mod anchors;
pub(crate) mod bindings;
mod builder;
mod compaction;
pub(crate) mod contents;
pub(crate) mod feed;
mod feed_parents;
mod hierarchy;
pub(crate) mod pass;
pub(crate) mod pool;
pub(crate) mod population;
mod roots;
mod shared_vec;
pub(crate) mod stamp;
mod unplaced;
pub(crate) mod vectors;
pub(crate) mod world;
mod world_clock;

use contents::Contents;
use pool::{Maker, Pool};

/// All that is shown of one tick: transforms, bound values, births, cues and deaths. It is plain
/// data that can cross threads, and dropping it gives its memory back to whatever made it.
#[doc(alias = "snapshot", alias = "extract")]
pub struct Capture {
    pub(crate) contents: Contents,
    pool: Pool,
}

impl Capture {
    /// A capture that reuses memory from a pool, and returns it there when it is dropped.
    pub(crate) fn from_pool(pool: &Pool) -> Self {
        Self { contents: pool.take(), pool: pool.clone() }
    }

    /// A capture whose memory is freed when it is dropped.
    pub(crate) fn unpooled(contents: Contents) -> Self {
        Self { contents, pool: Pool::default() }
    }

    /// Gives back the transforms and values, and keeps the events.
    pub(crate) fn thin(&mut self) {
        self.pool.thin(&mut self.contents);
    }

    pub(crate) fn maker(&self) -> Maker {
        self.pool.maker()
    }

    /// Its stamp, in simulated seconds. Stamps keep rising across a clear or a restore.
    pub fn seconds(&self) -> f64 {
        self.contents.stamp.time
    }

    /// Whether it lists every entity, so that a new reader needs no capture before it.
    #[doc(alias = "keyframe")]
    pub fn is_full(&self) -> bool {
        self.contents.stamp.full
    }
}

/// A clone takes its memory from the pool to which it will return it.
impl Clone for Capture {
    fn clone(&self) -> Self {
        let mut clone = Self::from_pool(&self.pool);
        clone.contents.copy_from(&self.contents);
        clone
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.pool.put(std::mem::take(&mut self.contents));
    }
}

impl std::fmt::Debug for Capture {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Capture").field("seconds", &self.seconds()).finish_non_exhaustive()
    }
}
