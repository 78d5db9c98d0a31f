//! Registering looks, and dressing nodes in them.

use glam::Affine3A;

use super::{NodeId, Scene};
use crate::animation::skeleton::Posed;
use crate::animation::troupe::Troupe;
use crate::look::outfit::Outfit;
use crate::rows::{CHUNK, Pose, Style};
use crate::{Look, Placement, SceneError};

slotmap::new_key_type! {
    /// A look that a scene has checked and can give to any number of nodes.
    pub struct LookId;
}

#[derive(Clone, Copy)]
pub(super) struct Registered {
    outfit: u32,
    /// A model with no clips or morphs has none, and its figures have no animation record.
    pub program: Option<u32>,
    tint: [u8; 4],
}

/// A row's chunk, and its seat in that chunk's troupe.
#[inline]
pub(super) fn seat_of(row: u32) -> (usize, usize) {
    (row as usize / CHUNK, row as usize % CHUNK)
}

impl Scene {
    /// Checks every name in a look. A wrong one is an error that lists the nearest right ones.
    pub fn register(&mut self, look: impl Into<Look>) -> Result<LookId, SceneError> {
        let look = look.into();
        let (outfit, program) = look.resolve()?;
        let moves = !outfit.model.0.clips.is_empty() || !outfit.model.0.morphs.is_empty();
        let program = moves.then(|| self.programs.put(program));
        program.inspect(|&program| self.programs.acquire(program));
        let outfit = self.wardrobe.intern(outfit);
        self.wardrobe.reserve(outfit);
        Ok(self.looks.insert(Registered { outfit, program, tint: look.tint.to_bytes() }))
    }

    /// Forgets a look. Figures that have it keep it.
    pub fn unregister(&mut self, look: LookId) {
        if let Some(Registered { outfit, program, .. }) = self.looks.remove(look) {
            self.wardrobe.unreserve(outfit);
            self.release_program(program);
        }
    }

    /// Adds a node that shows a look.
    ///
    /// # Panics
    /// If the look is not registered in this scene.
    pub fn spawn_figure(&mut self, look: LookId, placement: impl Into<Placement>) -> NodeId {
        assert!(self.looks.contains_key(look), "the look is not registered in this scene");
        let node = self.spawn(placement);
        let row = self.nodes[node];
        self.dress(row, look, row.into(), self.time);
        self.refresh_pose(row);
        node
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

    /// The row must be undressed, and the look registered.
    pub(super) fn dress(&mut self, row: u32, look: LookId, seed: u64, time: f64) {
        let Registered { outfit, program, tint } = self.looks[look];
        self.wardrobe.put_on(outfit);
        let style = self.rows.style_mut(row);
        (style.outfit, style.tint) = (outfit, tint);
        if let Some(program) = program {
            let (chunk, seat) = seat_of(row);
            if self.troupes.len() <= chunk {
                self.troupes.resize_with(chunk + 1, Troupe::new);
            }
            self.programs.acquire(program);
            self.troupes[chunk].seat(seat, program, self.programs.get(program), seed, time);
        }
    }

    pub(super) fn undress(&mut self, row: u32) {
        let outfit = std::mem::replace(&mut self.rows.style_mut(row).outfit, Style::NO_OUTFIT);
        if outfit != Style::NO_OUTFIT {
            self.wardrobe.take_off(outfit);
            let (chunk, seat) = seat_of(row);
            let program = self.troupes.get_mut(chunk).and_then(|troupe| troupe.unseat(seat));
            self.release_program(program);
            self.rows.set_pose(row, Pose::REST);
        }
    }

    fn release_program(&mut self, program: Option<u32>) {
        if let Some(program) = program.filter(|&program| self.programs.release(program)) {
            self.programs.remove(program);
        }
    }

    /// Poses one figure now, so that a change made between two steps shows in the very next picture.
    pub(super) fn refresh_pose(&mut self, row: u32) {
        let (chunk, seat) = seat_of(row);
        let Some(troupe) = self.troupes.get_mut(chunk) else { return };
        if let Some(program) = troupe.program(seat) {
            let pose = troupe.pose(
                seat,
                self.programs.get(program),
                self.time,
                &mut self.rows.tracks[chunk],
            );
            self.rows.set_pose(row, pose);
        }
    }

    #[inline]
    pub(crate) fn outfit(&self, row: u32) -> Option<&Outfit> {
        let index = self.rows.style(row).outfit;
        (index != Style::NO_OUTFIT).then(|| &**self.wardrobe.get(index))
    }

    pub(super) fn require_outfit(&self, row: u32) -> Result<&Outfit, SceneError> {
        self.outfit(row).ok_or_else(|| SceneError::NoLook(self.describe(row)))
    }

    pub(super) fn posed(&self, row: u32) -> Option<Posed<'_>> {
        let (outfit, pose) = (self.outfit(row)?, self.rows.poses.values[row as usize]);
        Some(Posed::new(&outfit.model, &outfit.mask, pose, &self.rows.tracks[seat_of(row).0]))
    }

    /// Replaces `matrices` with one for each bone of the row's model, from the bone's space to the model's.
    pub(crate) fn bone_matrices(&self, row: u32, matrices: &mut Vec<Affine3A>) {
        matrices.clear();
        self.posed(row).inspect(|posed| posed.bone_matrices(matrices));
    }

    /// A bone's position and rotation in the world, with the node's scale and not the armature's.
    pub(super) fn bone_placement(&self, row: u32, bone: u32) -> Option<Placement> {
        let outfit =
            self.outfit(row).filter(|outfit| (bone as usize) < outfit.model.0.bones.len())?;
        let matrix = outfit.base * self.posed(row)?.bone_matrix(bone);
        let rotation =
            Some(matrix.to_scale_rotation_translation().1).filter(|rotation| rotation.is_finite());
        let rotation = rotation.unwrap_or_default().normalize();
        Some(
            self.rows.placement(row).then(
                &Placement::from(glam::Vec3::from(matrix.translation)).with_rotation(rotation),
            ),
        )
    }
}
