//! Giving nodes parents, and transform propagation: a child's world placement, visibility and opacity
//! follow from its parent's.

use throng_geometry::Chain;

use super::Scene;
use super::graph::NodeId;
use super::hierarchy::ChildEntry;
use crate::error::SceneError;
use crate::instances::layout::Style;
use crate::placement::Placement;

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
            // A cycle is no longer than the child's subtree, so the walk up ends when that one does.
            let tree = &self.graph.hierarchy;
            let subtree = std::iter::successors(Some(row), |&at| tree.next_in_preorder(at, row));
            if tree.self_and_ancestors(parent).zip(subtree).any(|(ancestor, _)| ancestor == row) {
                return Err(SceneError::Cycle(self.graph.describe(row)));
            }
            if self.instances.style(row).is_live_companion() {
                return Err(SceneError::Invalid(format!(
                    "{} is a live companion, which its entity places; give the entity a parent instead",
                    self.graph.describe(row)
                )));
            }
        }
        let local = self.local_placement(row);
        self.graph.hierarchy.detach(row);
        self.instances.change_footing(row, |footing| footing.with_carried(parent.is_some()));
        match parent {
            Some(parent) => self.graph.hierarchy.attach(parent, row, bone, local),
            None => {
                self.instances.set_flag(row, Style::PARENT_HIDDEN, false);
                if !self.instances.has_flag(row, Style::COMPANION) {
                    self.instances.style_mut(row).fade = u8::MAX;
                }
            }
        }
        self.set_local_placement(row, local);
        self.break_trails(row);
        Ok(())
    }

    pub(super) fn local_placement(&self, row: u32) -> Placement {
        match self.graph.hierarchy.entry(row) {
            Some(child) => child.local,
            None if self.instances.style(row).is_live_companion() => self.instances.placement(row),
            // It is given back as it was set, so that setting it again does not add the terrain twice.
            None => self.instances.transforms.placement(row),
        }
    }

    pub(super) fn set_local_placement(&mut self, row: u32, placement: Placement) {
        if let Some(local) = self.graph.hierarchy.local_mut(row) {
            *local = placement;
            self.inherit_from_parent(row);
        } else {
            self.place(row, placement);
        }
        self.propagate_from(row);
    }

    /// Sets a row's placement in the world, and fits its stride to its scale.
    fn place(&mut self, row: u32, placement: Placement) {
        self.instances.place(row, placement);
        // A live companion's scale is its entity's, which comes with each capture.
        if !self.instances.style(row).is_live_companion()
            && let Some(mut figure) = self.animations.commands(row, self.time)
        {
            figure.set_scale(placement.scale);
        }
    }

    /// Gives what is left of a node, out of 255, by its own exit or by that of the body it is part of.
    pub(super) fn exit_fade(&self, row: u32) -> u8 {
        self.companion_of(row).map_or(u8::MAX, |body| self.instances.style(body).fade)
    }

    /// Gives the companion that a row is, or else the nearest that it hangs from.
    #[inline]
    pub(super) fn companion_of(&self, row: u32) -> Option<u32> {
        if self.instances.has_flag(row, Style::COMPANION) {
            return Some(row);
        }
        self.graph.hierarchy.entry(row)?.companion
    }

    /// Hides the descendants of a row that has just been marked for destruction. It skips those
    /// that are hidden already, so marking every node of a tree visits each once.
    pub(super) fn hide_doomed_descendants(&mut self, root: u32) {
        let mut next = self.graph.hierarchy.first_child(root);
        while let Some(row) = next {
            let was_hidden = !self.instances.style(row).is_visible();
            self.inherit_from_parent(row);
            next = match was_hidden {
                true => self.graph.hierarchy.next_after_subtree(row, root),
                false => self.graph.hierarchy.next_in_preorder(row, root),
            };
        }
    }

    /// Brings every child up to date with its ancestors, whose poses may have changed.
    pub(super) fn propagate_all(&mut self) {
        for position in 0..self.graph.hierarchy.parents().len() {
            let row = self.graph.hierarchy.parents()[position];
            if self.graph.hierarchy.parent(row).is_none() {
                self.propagate_from(row);
            }
        }
    }

    /// Passes the placement, visibility and opacity of `root` down to all its descendants.
    pub(super) fn propagate_from(&mut self, root: u32) {
        let mut row = root;
        while let Some(next) = self.graph.hierarchy.next_in_preorder(row, root) {
            self.inherit_from_parent(next);
            row = next;
        }
    }

    /// The space in which the children of a row are placed, or those that ride on one of its bones.
    #[inline]
    pub(super) fn space_of(&self, row: u32, bone: Option<u32>) -> Chain {
        let sheared = self.graph.hierarchy.entry(row).and_then(|child| child.sheared);
        let node = Chain { trs: self.instances.placement(row).to_trs(), sheared };
        let bone = bone.and_then(|bone| self.bone_in_node(row, bone));
        bone.map_or(node, |bone| node.then(&bone.into()))
    }

    fn inherit_from_parent(&mut self, row: u32) {
        let Some(&ChildEntry { parent, bone, local, .. }) = self.graph.hierarchy.entry(row) else {
            return;
        };
        let parent_style = *self.instances.style(parent);
        let world = self.space_of(parent, bone).then(&local.to_trs().into());
        self.place(row, Placement::from_trs(world.trs));
        self.graph.hierarchy.set_inherited(row, world.sheared, self.companion_of(parent));
        self.instances.set_flag(row, Style::PARENT_HIDDEN, !parent_style.is_visible());
        if self.instances.style(row).fade != parent_style.opacity()
            && !self.instances.has_flag(row, Style::COMPANION)
        {
            self.instances.style_mut(row).fade = parent_style.opacity();
        }
    }
}
