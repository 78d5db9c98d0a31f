//! Deferred destruction: a node is marked at any time, and freed at one safe point in the frame.

use super::Scene;
use super::graph::NodeId;
use crate::instances::layout::Style;

#[derive(Default)]
pub(super) struct DestroyQueue {
    pending: Vec<NodeId>,
    /// The row of each destroyed companion, with its id if it was leaving, waits here for the bridge.
    pub destroyed_companions: Vec<(u32, Option<NodeId>)>,
    /// This is set while destroy hooks run, since one may call back into the scene.
    pub is_draining: bool,
}

impl DestroyQueue {
    pub fn shrink(&mut self) {
        self.pending.shrink_to_fit();
        self.destroyed_companions.shrink_to_fit();
    }
}

impl Scene {
    /// Marks a node and its descendants to be destroyed at the next [`advance_to`](Self::advance_to).
    /// They are hidden from now, and their handles work until then. Returns whether the node exists.
    #[doc(alias = "despawn")]
    pub fn destroy(&mut self, node: NodeId) -> bool {
        let Some(row) = self.row(node) else { return false };
        if !self.instances.has_flag(row, Style::PENDING_DESTROY) {
            self.instances.set_flag(row, Style::PENDING_DESTROY, true);
            self.destroy_queue.pending.push(node);
            self.hide_doomed_descendants(row);
        }
        true
    }

    /// Destroys every marked node, children first, and runs the hooks of their components.
    pub(super) fn destroy_pending(&mut self) {
        if std::mem::replace(&mut self.destroy_queue.is_draining, true) {
            return;
        }
        let mut next = 0;
        while let Some(&root) = self.destroy_queue.pending.get(next) {
            // The walk takes one step at a time from the deepest node, because a hook may change the tree.
            let mut at = self.row(root);
            while let Some(mut row) = at {
                while let Some(child) = self.graph.hierarchy.first_child(row) {
                    row = child;
                }
                let detached = self.graph.hierarchy.detach_count();
                at = if self.destroy_next_component(row) {
                    if self.graph.hierarchy.detach_count() == detached {
                        Some(row)
                    } else {
                        self.row(root)
                    }
                } else {
                    let parent = self.graph.hierarchy.parent(row).filter(|_| self.id(row) != root);
                    self.free(row);
                    parent
                };
            }
            next += 1;
        }
        self.destroy_queue.pending.clear();
        self.destroy_queue.is_draining = false;
    }

    fn free(&mut self, row: u32) {
        if self.instances.has_flag(row, Style::COMPANION) {
            let body = self.instances.has_flag(row, Style::LEAVING).then(|| self.id(row));
            self.destroy_queue.destroyed_companions.push((row, body));
        }
        self.flashes.remove(row);
        self.clear_look(row);
        self.graph.remove(row);
        self.instances.free(row);
    }
}
