//! Moving nodes to the lowest rows after a population has fallen. A frame's work on the CPU and the
//! GPU grows with the highest row in use, so a few survivors would keep the cost of the peak.

use super::Scene;

/// There may be this many times as many rows as nodes, and `SPARE_ROWS` more.
const MAX_ROWS_PER_NODE: usize = 4;
const SPARE_ROWS: usize = 2048;
/// Nodes are moved once there have been too many rows in this many frames in a row.
const PATIENCE: u32 = 16;

impl Scene {
    /// Packs the nodes into the lowest rows and frees the others, if most have long been vacant.
    /// Call it once in each frame. It tells `moved` each node's old and new row.
    pub(super) fn compact_rows(&mut self, mut moved: impl FnMut(u32, u32)) {
        let (nodes, rows) = (self.graph.len(), self.instances.styles.values.len());
        let is_sparse = rows > MAX_ROWS_PER_NODE * nodes + SPARE_ROWS;
        self.sparse_frames = if is_sparse { self.sparse_frames + 1 } else { 0 };
        if self.sparse_frames < PATIENCE {
            return;
        }
        self.sparse_frames = 0;
        // The rows below `nodes` have one vacancy for each node at or above it.
        let mut high: Vec<u32> = self.graph.rows().filter(|&row| row as usize >= nodes).collect();
        high.sort_unstable();
        for from in high {
            let to = self.instances.relocate(from);
            self.graph.relocate(from, to);
            self.components.relocate(from, to);
            self.flashes.relocate(from, to);
            self.animations.relocate(from, to);
            moved(from, to);
        }
        self.instances.shrink();
        self.graph.shrink();
        self.components.shrink();
        self.flashes.shrink();
        self.animations.shrink();
        self.destroy_queue.shrink();
        self.animation_events.shrink();
        // Each child remembers the row of its companion, which this sets again.
        self.propagate_all();
    }
}
