//! Registering looks with a scene, and giving them to nodes.

use glam::Affine3A;
use throng_geometry::Trs;

use super::Scene;
use super::graph::NodeId;

use crate::error::SceneError;
use crate::instances::layout::Style;
use crate::look::Look;
use crate::look::outfit::Outfit;
use crate::look::registry::{LookId, RegisteredLook};
use crate::placement::Placement;

impl Scene {
    /// Checks every name in a look. A wrong one is an error that lists the nearest right ones.
    pub fn register(&mut self, look: impl Into<Look>) -> Result<LookId, SceneError> {
        let look = look.into();
        let (outfit, animator) = look.resolve()?;
        let surface = look.resolve_surface()?;
        let model = &outfit.model.0;
        let moves =
            !(model.clips.is_empty() && model.morphs.is_empty() && outfit.constraints.is_empty());
        let animator = moves.then(|| self.animations.add_animator(animator));
        Ok(self.looks.insert(outfit, animator, look.tint.to_bytes(), look.footing, surface))
    }

    /// Forgets a look. Figures that have it keep it.
    pub fn unregister(&mut self, look: LookId) {
        if let Some(RegisteredLook { animator: Some(animator), .. }) = self.looks.remove(look) {
            self.animations.release_animator(animator);
        }
    }

    /// Adds a node that shows a look.
    ///
    /// # Panics
    /// If the look is not registered in this scene.
    pub fn spawn_figure(&mut self, look: LookId, placement: impl Into<Placement>) -> NodeId {
        assert!(self.looks.get(look).is_some(), "the look is not registered in this scene");
        let row = self.spawn_row(placement.into());
        self.assign_look(row, look, row.into(), self.time);
        self.id(row)
    }

    /// Adds one node with a look or a model of its own, such as the ground. For many, register the look once.
    pub fn spawn_look(
        &mut self,
        look: impl Into<Look>,
        placement: impl Into<Placement>,
    ) -> Result<NodeId, SceneError> {
        let look = self.register(look)?;
        let node = self.spawn_figure(look, placement);
        self.unregister(look);
        Ok(node)
    }

    /// Gives a look to a row that has none, with its animation starting at `time`. `seed` sets its
    /// phase apart from its neighbours'. A look that is not registered is left out.
    pub(super) fn assign_look(&mut self, row: u32, look: LookId, seed: u64, time: f64) {
        let Some(RegisteredLook { outfit, animator, tint, footing, footprint, surface }) =
            self.looks.get(look)
        else {
            return;
        };
        self.looks.outfits.acquire(outfit);
        let style = self.instances.style_mut(row);
        (style.outfit, style.tint) = (outfit, tint);
        style.footing = style.footing.with_footprint_of(footprint);
        // A body has been set on the terrain already.
        if let Some(footing) = footing.filter(|_| style.flags & Style::LEAVING == 0) {
            style.footing = style.footing.with_kind(footing);
        }
        if let Some(surface) = &surface {
            self.assign_surface(row, surface, seed);
        }
        if let Some(animator) = animator {
            self.animations.insert(row, animator, seed, self.instances.placement(row).scale, time);
        }
    }

    /// Takes away a row's look and its animation, if it has them.
    pub(super) fn clear_look(&mut self, row: u32) {
        let outfit = std::mem::replace(&mut self.instances.style_mut(row).outfit, Style::NO_OUTFIT);
        if outfit != Style::NO_OUTFIT {
            self.looks.outfits.release(outfit);
            self.animations.remove(row);
            self.clear_fade_shader(row);
        }
    }

    #[inline]
    pub(crate) fn outfit(&self, row: u32) -> Option<&Outfit> {
        let index = self.instances.style(row).outfit;
        (index != Style::NO_OUTFIT).then(|| self.looks.outfits.get(index))
    }

    pub(super) fn require_outfit(&self, row: u32) -> Result<&Outfit, SceneError> {
        self.outfit(row).ok_or_else(|| SceneError::NoLook(self.graph.describe(row)))
    }

    /// Replaces `matrices` with one for each bone of the row's model, from the bone's space to the model's.
    pub(crate) fn bone_matrices(&self, row: u32, matrices: &mut Vec<Affine3A>) {
        matrices.clear();
        self.posed(row).inspect(|posed| posed.bone_matrices(matrices));
    }

    /// A bone's position and rotation in the world, with the node's scale and not the armature's.
    pub(super) fn bone_placement(&self, row: u32, bone: u32) -> Option<Placement> {
        Some(Placement::from_trs(self.space_of(row, None).place(&self.bone_in_node(row, bone)?)))
    }

    /// A bone's position, rotation and mirroring relative to its node.
    pub(super) fn bone_in_node(&self, row: u32, bone: u32) -> Option<Trs> {
        let outfit =
            self.outfit(row).filter(|outfit| (bone as usize) < outfit.model.0.bones.len())?;
        Some(self.posed(row)?.unscaled_bone(bone, &outfit.base))
    }
}
