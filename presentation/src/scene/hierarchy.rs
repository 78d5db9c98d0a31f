//! The tree of parents and children, stored as first-child and sibling links in sparse sets, so
//! that nodes outside any hierarchy pay nothing for it.

use glam::Mat3;

use crate::instances::sparse_set::SparseSet;
use crate::placement::Placement;

/// What a row that has a parent knows about its position in the tree.
#[derive(Clone, Copy, Debug)]
pub(super) struct ChildEntry {
    pub parent: u32,
    /// The parent's bone that the child rides on, if it rides on one.
    pub bone: Option<u32>,
    /// The child's placement relative to its parent, or to that bone.
    pub local: Placement,
    /// The child's exact axes in the world, if its ancestors may shear them.
    pub sheared: Option<Mat3>,
    /// The nearest of its ancestors that is a companion.
    pub companion: Option<u32>,
    previous: Option<u32>,
    next: Option<u32>,
}

#[derive(Default)]
pub(super) struct Hierarchy {
    children: SparseSet<ChildEntry>,
    first_children: SparseSet<u32>,
    detach_count: u64,
}

impl Hierarchy {
    pub fn entry(&self, row: u32) -> Option<&ChildEntry> {
        self.children.get(row)
    }

    /// Gives a child's placement relative to its parent, to change. A root has none.
    pub fn local_mut(&mut self, row: u32) -> Option<&mut Placement> {
        self.children.get_mut(row).map(|child| &mut child.local)
    }

    /// Stores what a child takes from its ancestors.
    pub fn set_inherited(&mut self, row: u32, axes: Option<Mat3>, companion: Option<u32>) {
        if let Some(child) = self.children.get_mut(row) {
            (child.sheared, child.companion) = (axes, companion);
        }
    }

    pub fn parent(&self, row: u32) -> Option<u32> {
        self.children.get(row).map(|child| child.parent)
    }

    pub fn first_child(&self, row: u32) -> Option<u32> {
        self.first_children.get(row).copied()
    }

    pub fn next_sibling(&self, row: u32) -> Option<u32> {
        self.children.get(row)?.next
    }

    /// Lists a row's children, newest first.
    pub fn children_of(&self, row: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.first_child(row), |&child| self.next_sibling(child))
    }

    /// Lists a row, then its parent, and so on up to its root.
    pub fn self_and_ancestors(&self, row: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(row), |&row| self.parent(row))
    }

    /// Lists every row that has a child.
    pub fn parents(&self) -> &[u32] {
        &self.first_children.rows
    }

    /// Counts the times that a child has left its parent, so that a walk can tell that the tree changed.
    pub fn detach_count(&self) -> u64 {
        self.detach_count
    }

    /// Takes a row from its parent, if it has one.
    pub fn detach(&mut self, row: u32) {
        let Some(ChildEntry { parent, previous, next, .. }) = self.children.remove(row) else {
            return;
        };
        self.detach_count += 1;
        if let Some(after) = next.and_then(|next| self.children.get_mut(next)) {
            after.previous = previous;
        }
        match (previous.and_then(|previous| self.children.get_mut(previous)), next) {
            (Some(before), _) => before.next = next,
            (None, Some(next)) => drop(self.first_children.insert(parent, next)),
            (None, None) => drop(self.first_children.remove(parent)),
        }
    }

    /// Makes a row that has no parent the first child of `parent`.
    pub fn attach(&mut self, parent: u32, row: u32, bone: Option<u32>, local: Placement) {
        let next = self.first_children.insert(parent, row);
        if let Some(after) = next.and_then(|next| self.children.get_mut(next)) {
            after.previous = Some(row);
        }
        let (sheared, companion, previous) = (None, None, None);
        let entry = ChildEntry { parent, bone, local, sheared, companion, previous, next };
        self.children.insert(row, entry);
    }

    /// Moves a row's place in the tree to a row that has none.
    pub fn relocate(&mut self, from: u32, to: u32) {
        self.children.relocate(from, to);
        self.first_children.relocate(from, to);
        if let Some(&ChildEntry { parent, previous, next, .. }) = self.children.get(to) {
            if let Some(after) = next.and_then(|next| self.children.get_mut(next)) {
                after.previous = Some(to);
            }
            match previous.and_then(|previous| self.children.get_mut(previous)) {
                Some(before) => before.next = Some(to),
                None => drop(self.first_children.insert(parent, to)),
            }
        }
        let mut next = self.first_child(to);
        while let Some(child) = next.and_then(|child| self.children.get_mut(child)) {
            (child.parent, next) = (to, child.next);
        }
    }

    pub fn shrink(&mut self) {
        self.children.shrink();
        self.first_children.shrink();
    }

    /// Gives the row after `row` in a pre-order walk of the tree under `root`.
    pub fn next_in_preorder(&self, row: u32, root: u32) -> Option<u32> {
        self.first_child(row).or_else(|| self.next_after_subtree(row, root))
    }

    /// Gives the row that such a walk reaches after all the descendants of `row`.
    pub fn next_after_subtree(&self, mut row: u32, root: u32) -> Option<u32> {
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
