//! Where nodes go away: marked at any time, and destroyed at one safe point in the frame.

use super::{NodeId, Scene};
use crate::rows::Style;

#[derive(Default)]
pub(super) struct Doomed {
    queue: Vec<NodeId>,
    /// The rows of destroyed companions, and whether each was leaving, until the bridge takes them.
    pub lost: Vec<(u32, bool)>,
    /// Set while hooks run, since one may call back into the scene.
    busy: bool,
}

impl Scene {
    /// Marks a node and its descendants to be destroyed at the next [`advance_to`](Self::advance_to).
    /// They are hidden from now, and their handles work until then. Returns whether the node exists.
    pub fn destroy(&mut self, node: NodeId) -> bool {
        let Some(row) = self.row(node) else { return false };
        if !self.rows.has_flag(row, Style::DOOMED) {
            self.rows.set_flag(row, Style::DOOMED, true);
            self.doomed.queue.push(node);
            self.place_descendants(row);
        }
        true
    }

    pub(super) fn destroy_doomed(&mut self) {
        if std::mem::replace(&mut self.doomed.busy, true) {
            return;
        }
        let mut next = 0;
        while let Some(&root) = self.doomed.queue.get(next) {
            // One step at a time from the deepest node, because a hook may change the tree.
            let mut at = self.row(root);
            while let Some(mut row) = at {
                while let Some(child) = self.family.first_child(row) {
                    row = child;
                }
                let departures = self.family.departures;
                at = if self.destroy_next_component(row) {
                    if self.family.departures == departures { Some(row) } else { self.row(root) }
                } else {
                    let parent = self.family.parent(row).filter(|_| self.id(row) != root);
                    self.free(row);
                    parent
                };
            }
            next += 1;
        }
        self.doomed.queue.clear();
        self.doomed.busy = false;
    }

    fn free(&mut self, row: u32) {
        if self.rows.has_flag(row, Style::COMPANION) {
            self.doomed.lost.push((row, self.rows.has_flag(row, Style::LEAVING)));
        }
        self.family.forget(row);
        self.names.remove(row);
        self.flashes.remove(row);
        self.undress(row);
        self.nodes.remove(self.ids[row as usize]);
        self.rows.release(row);
    }
}
