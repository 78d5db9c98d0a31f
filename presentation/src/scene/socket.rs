//! A place on a figure that follows one of its bones, on which another figure can sit.

use glam::{Mat3A, Quat};
use throng_geometry::Trs;

use super::Scene;
use crate::animation::skeleton::Posed;
use crate::error::SceneError;
use crate::instances::indices::Row;
use crate::look::outfit::Outfit;
use crate::look::registry::LookId;
use crate::model::Model;
use crate::placement::Placement;

/// It has the figure's own axes while the bone is at rest, however the rig has turned that bone.
#[derive(Clone, Debug)]
pub struct BoneSocket {
    bone_name: Box<str>,
    offset: Placement,
    /// The fields below are for the look that it was made for.
    model: Model,
    orientation: Mat3A,
    bone: u32,
    /// This undoes the bone's rotation at rest.
    unturn: Quat,
    rest: Placement,
}

impl BoneSocket {
    /// Makes a socket that is `offset` from a bone of a registered look, in metres on the figure's axes.
    pub fn new(
        scene: &Scene,
        look: LookId,
        bone: &str,
        offset: Placement,
    ) -> Result<Self, SceneError> {
        let outfit = scene.outfit_of_look(look).ok_or(SceneError::Gone)?;
        let index = outfit.model.bone_index(bone)? as u32;
        if !(offset.is_finite() && offset.rotation.length().is_normal()) {
            return Err(SceneError::Invalid(format!(
                "the seat on the bone {bone:?} of {} holds NaN, infinity or a rotation of length 0",
                outfit.model.name()
            )));
        }
        let offset = offset.with_rotation(offset.rotation.normalize());
        let rest = rest_of(outfit, index);
        Ok(Self {
            bone_name: bone.into(),
            offset,
            model: outfit.model.clone(),
            orientation: outfit.orientation,
            bone: index,
            unturn: rest.rotation.inverse(),
            rest: Placement::from(rest.translation).then(&offset),
        })
    }

    /// Gives where it is relative to a figure, in this frame's pose. It samples only the bone's
    /// chain. On a figure whose look has no bone of that name, it stays where it was at rest.
    #[inline]
    pub fn posed(&self, scene: &Scene, row: Row) -> Placement {
        self.on_bone(scene, row, |_, bone| scene.bone_in_node(row.0, bone))
    }

    /// Does the same for a time from which on the figure has not been changed, by its clips alone.
    pub fn posed_at(&self, scene: &Scene, row: Row, time: f64) -> Placement {
        self.on_bone(scene, row, |outfit, bone| {
            let tracks = scene.animations.tracks_at(row.0, time);
            Some(Posed::new(&outfit.model, &outfit.mask, tracks).unscaled_bone(bone, &outfit.base))
        })
    }

    #[inline]
    fn on_bone(
        &self,
        scene: &Scene,
        row: Row,
        pose: impl Fn(&Outfit, u32) -> Option<Trs>,
    ) -> Placement {
        let posed = || {
            let outfit = scene.outfit(row.0)?;
            let bone = self.bone_in(outfit)?;
            let is_own = outfit.model == self.model && outfit.orientation == self.orientation;
            let unturn =
                if is_own { self.unturn } else { rest_of(outfit, bone).rotation.inverse() };
            let now = pose(outfit, bone)?;
            Some(Placement::from(now.translation).with_rotation(now.rotation * unturn))
        };
        posed().map_or(self.rest, |bone| bone.then(&self.offset))
    }

    /// Gives where it is relative to a figure of this look, in the rest pose.
    pub fn at_rest(&self, scene: &Scene, look: Option<LookId>) -> Placement {
        let outfit = look.and_then(|look| scene.outfit_of_look(look));
        let bone = outfit.and_then(|outfit| Some(rest_of(outfit, self.bone_in(outfit)?)));
        bone.map_or(self.rest, |bone| Placement::from(bone.translation).then(&self.offset))
    }

    #[inline]
    fn bone_in(&self, outfit: &Outfit) -> Option<u32> {
        if outfit.model == self.model {
            return Some(self.bone);
        }
        let mut bones = outfit.model.0.bones.iter();
        bones.position(|bone| bone.name == *self.bone_name).map(|index| index as u32)
    }
}

impl Scene {
    pub(super) fn outfit_of_look(&self, look: LookId) -> Option<&Outfit> {
        self.looks.get(look).map(|look| self.looks.outfits.get(look.outfit))
    }
}

fn rest_of(outfit: &Outfit, bone: u32) -> Placement {
    Placement::from_trs(Posed::rest(&outfit.model).unscaled_bone(bone, &outfit.base))
}
