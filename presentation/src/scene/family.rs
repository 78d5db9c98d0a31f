//! Parents and children. Nodes outside any hierarchy pay nothing for it.

use super::sparse::Sparse;
use super::{NodeId, Scene};
use crate::rows::Style;
use crate::{Placement, SceneError};

#[derive(Clone, Copy, Debug)]
pub(super) struct Child {
    parent: u32,
    /// The parent's bone that it rides on.
    pub bone: Option<u32>,
    pub local: Placement,
    previous: Option<u32>,
    next: Option<u32>,
}

#[derive(Default)]
pub(super) struct Family {
    pub children: Sparse<Child>,
    first_children: Sparse<u32>,
    /// Changes whenever a child leaves its parent.
    pub departures: u64,
}

impl Family {
    pub fn parent(&self, row: u32) -> Option<u32> {
        self.children.get(row).map(|child| child.parent)
    }

    pub fn first_child(&self, row: u32) -> Option<u32> {
        self.first_children.get(row).copied()
    }

    pub fn next_sibling(&self, row: u32) -> Option<u32> {
        self.children.get(row)?.next
    }

    /// Newest first.
    pub fn children_of(&self, row: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.first_child(row), |&child| self.next_sibling(child))
    }

    /// Takes a row from its parent, if it has one.
    pub fn forget(&mut self, row: u32) {
        let Some(Child { parent, previous, next, .. }) = self.children.remove(row) else { return };
        self.departures += 1;
        if let Some(after) = next.and_then(|next| self.children.get_mut(next)) {
            after.previous = previous;
        }
        match (previous.and_then(|previous| self.children.get_mut(previous)), next) {
            (Some(before), _) => before.next = next,
            (None, Some(next)) => drop(self.first_children.insert(parent, next)),
            (None, None) => drop(self.first_children.remove(parent)),
        }
    }

    pub fn adopt(&mut self, parent: u32, row: u32, bone: Option<u32>, local: Placement) {
        let next = self.first_children.insert(parent, row);
        if let Some(after) = next.and_then(|next| self.children.get_mut(next)) {
            after.previous = Some(row);
        }
        self.children.insert(row, Child { parent, bone, local, previous: None, next });
    }

    /// The row after `row` in a walk of the tree under `root`, parents first.
    fn after(&self, mut row: u32, root: u32) -> Option<u32> {
        if let Some(child) = self.first_child(row) {
            return Some(child);
        }
        while row != root {
            let child = self.children.get(row)?;
            if child.next.is_some() {
                return child.next;
            }
            row = child.parent;
        }
        None
    }
}

impl Scene {
    /// Gives a node a parent, or none. It keeps its own placement, which is now relative to that
    /// parent. A child moves, hides, fades and is destroyed with its parent.
    pub fn set_parent(&mut self, child: NodeId, parent: Option<NodeId>) -> Result<(), SceneError> {
        let parent = parent.map(|parent| self.row(parent).ok_or(SceneError::Gone)).transpose()?;
        self.reparent(child, parent, None)
    }

    /// Makes a node ride on a bone of a figure, in metres on the bone's axes. The CPU samples that
    /// bone's chain every frame, so to carry a model an [`Attachment`](crate::Attachment) is cheaper.
    pub fn set_parent_bone(
        &mut self,
        child: NodeId,
        parent: NodeId,
        bone: &str,
    ) -> Result<(), SceneError> {
        let parent = self.row(parent).ok_or(SceneError::Gone)?;
        let bone = self.require_outfit(parent)?.model.bone_index(bone)?;
        self.reparent(child, Some(parent), Some(bone as u32))
    }

    fn reparent(
        &mut self,
        child: NodeId,
        parent: Option<u32>,
        bone: Option<u32>,
    ) -> Result<(), SceneError> {
        let row = self.row(child).ok_or(SceneError::Gone)?;
        if let Some(parent) = parent {
            // A node with no children can close a cycle only with itself, so building a chain stays linear.
            let reach = if self.family.first_child(row).is_some() { usize::MAX } else { 1 };
            if self.lineage(parent).take(reach).any(|ancestor| ancestor == row) {
                return Err(SceneError::Cycle(self.describe(row)));
            }
            if self.rows.style(row).is_live_companion() {
                return Err(SceneError::Invalid(format!(
                    "{} is a live companion, which its entity places; give the entity a parent instead",
                    self.describe(row)
                )));
            }
        }
        let local = self.local_placement(row);
        self.family.forget(row);
        match parent {
            Some(parent) => self.family.adopt(parent, row, bone, local),
            None => {
                self.rows.set_flag(row, Style::PARENT_HIDDEN, false);
                if !self.rows.has_flag(row, Style::COMPANION) {
                    self.rows.style_mut(row).fade = u8::MAX;
                }
            }
        }
        self.set_local_placement(row, local);
        Ok(())
    }

    /// A row, then its ancestors.
    pub(super) fn lineage(&self, row: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(row), |&row| self.family.parent(row))
    }

    pub(super) fn local_placement(&self, row: u32) -> Placement {
        self.family.children.get(row).map_or_else(|| self.rows.placement(row), |child| child.local)
    }

    pub(super) fn set_local_placement(&mut self, row: u32, placement: Placement) {
        if let Some(child) = self.family.children.get_mut(row) {
            child.local = placement;
            self.place_child(row);
        } else {
            self.rows.place(row, placement);
        }
        self.place_descendants(row);
    }

    pub(super) fn place_children(&mut self) {
        for place in 0..self.family.first_children.rows.len() {
            let row = self.family.first_children.rows[place];
            if self.family.parent(row).is_none() {
                self.place_descendants(row);
            }
        }
    }

    pub(super) fn place_descendants(&mut self, root: u32) {
        let mut row = root;
        while let Some(next) = self.family.after(row, root) {
            self.place_child(next);
            row = next;
        }
    }

    fn place_child(&mut self, row: u32) {
        let Some(&Child { parent, bone, local, .. }) = self.family.children.get(row) else {
            return;
        };
        let above = *self.rows.style(parent);
        let frame = bone
            .and_then(|bone| self.bone_placement(parent, bone))
            .unwrap_or_else(|| self.rows.placement(parent));
        self.rows.place(row, frame.then(&local));
        self.rows.set_flag(row, Style::PARENT_HIDDEN, !above.is_seen());
        if self.rows.style(row).fade != above.fade && !self.rows.has_flag(row, Style::COMPANION) {
            self.rows.style_mut(row).fade = above.fade;
        }
    }
}
