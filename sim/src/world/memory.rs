//! Gives memory back once a world has long been far smaller than it was.

use super::World;

/// A world that has never had this many entities keeps its memory.
const MIN_PEAK: usize = 4096;
/// A world is sparse while it has less than its peak divided by this.
const SPARSE_DIVISOR: usize = 8;
/// It must be sparse for this many ticks in a row, so that waves of entities reuse their memory.
const PATIENCE: u32 = 120;

/// Tracks the most entities that a tick has ended with since memory was last given back.
#[derive(Default)]
pub(super) struct HighWater {
    peak: usize,
    sparse_ticks: u32,
}

impl World {
    /// Call it once in each tick. It changes no id, order or value.
    pub(super) fn give_back_idle_memory(&mut self) {
        let (len, HighWater { peak, sparse_ticks }) = (self.store.len(), &mut self.high_water);
        *peak = len.max(*peak);
        let is_sparse = *peak >= MIN_PEAK && len < *peak / SPARSE_DIVISOR;
        *sparse_ticks = if is_sparse { *sparse_ticks + 1 } else { 0 };
        if *sparse_ticks == PATIENCE {
            self.high_water = HighWater::default();
            self.store.shrink();
            self.cleanup_stores.shrink();
            self.subtree = Vec::new();
        }
    }
}
