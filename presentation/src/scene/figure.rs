//! What can be asked of a node that shows a model: clips, parts, attachments and bones.

use super::looks::seat_of;
use super::{LookId, Node, NodeMut};
use crate::animation::program::{Program, Shot};
use crate::animation::troupe::Troupe;
use crate::look::outfit::Outfit;
use crate::look::set_hidden;
use crate::{Attachment, Model, OneShot, Placement, Play, Playing, SceneError};

impl<'a> Node<'a> {
    /// The model that it shows.
    pub fn model(&self) -> Option<&'a Model> {
        self.scene.outfit(self.row).map(|outfit| &outfit.model)
    }

    /// The clips that make up its pose. There are none in the rest pose.
    pub fn playing(&self) -> impl Iterator<Item = Playing<'a>> + use<'a> {
        self.scene.posed(self.row).into_iter().flat_map(|posed| posed.playing())
    }

    /// The value that an animator's parameter was last given.
    pub fn parameter(&self, name: &str) -> Option<f32> {
        let (chunk, seat) = seat_of(self.row);
        let troupe = self.scene.troupes.get(chunk)?;
        let parameters = &self.scene.programs.get(troupe.program(seat)?).parameters;
        Some(troupe.parameter(seat, parameters.iter().position(|known| known == name)?))
    }

    /// A bone's position and rotation in the world, in this frame's pose. It samples that bone's chain.
    pub fn bone(&self, name: &str) -> Result<Placement, SceneError> {
        let bone = self.scene.require_outfit(self.row)?.model.bone_index(name)?;
        self.scene.bone_placement(self.row, bone as u32).ok_or(SceneError::Gone)
    }

    /// A morph target's weight in this frame's pose.
    pub fn morph(&self, name: &str) -> Result<f32, SceneError> {
        let morph = self.scene.require_outfit(self.row)?.model.morph_index(name)?;
        Ok(self.scene.posed(self.row).map_or(0.0, |posed| posed.morph(morph as u32)))
    }
}

impl NodeMut<'_> {
    /// Shows another look, from the start of its animator.
    pub fn set_look(&mut self, look: LookId) -> Result<(), SceneError> {
        if !self.scene.looks.contains_key(look) {
            return Err(SceneError::Gone);
        }
        let seed = self.read().owner().unwrap_or(self.row.into());
        self.scene.undress(self.row);
        self.scene.dress(self.row, look, seed, self.time);
        self.scene.refresh_pose(self.row);
        Ok(())
    }

    /// Holds a clip, given by name or as a [`Play`].
    pub fn play<'p>(&mut self, play: impl Into<Play<'p>>) -> Result<(), SceneError> {
        let play = play.into();
        let clip = play.clip_in(&self.scene.require_outfit(self.row)?.model)?;
        self.steer(|troupe, seat, program, time| {
            troupe.play(seat, program, clip, &play, time);
            Ok(())
        })
    }

    /// Plays a clip once over whatever is held.
    pub fn play_one_shot(&mut self, shot: impl Into<OneShot>) -> Result<(), SceneError> {
        let shot = Shot::compile(&self.scene.require_outfit(self.row)?.model, &shot.into())?;
        self.steer(|troupe, seat, program, time| {
            troupe.shoot(seat, program, &[shot], time);
            Ok(())
        })
    }

    /// Plays what its animator has for a cue.
    pub fn cue(&mut self, cue: &str) -> Result<(), SceneError> {
        self.steer(|troupe, seat, program, time| {
            troupe.shoot(seat, program, program.shots(cue)?, time);
            Ok(())
        })
    }

    /// Sets one of its animator's parameters. NaN and infinity are ignored.
    pub fn set_parameter(&mut self, name: &str, value: f32) -> Result<(), SceneError> {
        self.steer(|troupe, seat, program, time| {
            troupe.set_parameter(seat, program, program.parameter_index(name)?, value, time);
            Ok(())
        })
    }

    /// Scales the pace of all its clips: 0 freezes it. Fades and exits keep their own time.
    pub fn set_speed(&mut self, speed: f32) -> Result<(), SceneError> {
        if !(speed.is_finite() && speed >= 0.0) {
            return Err(SceneError::Invalid(format!(
                "a figure's speed must be 0 or more, not {speed}"
            )));
        }
        self.steer(|troupe, seat, program, time| {
            troupe.set_speed(seat, program, speed, time);
            Ok(())
        })
    }

    /// Sets the weight of every morph target with this name, in place of what clips give it. `None` gives it back to them.
    pub fn set_morph(
        &mut self,
        name: &str,
        weight: impl Into<Option<f32>>,
    ) -> Result<(), SceneError> {
        let model = self.scene.require_outfit(self.row)?.model.clone();
        model.morph_index(name)?;
        let weight = weight.into().filter(|weight| weight.is_finite());
        self.steer(|troupe, seat, _, _| {
            let named = (0..crate::animation::player::BLEND)
                .zip(&model.0.morphs)
                .filter(|(_, morph)| morph.name == name);
            named.for_each(|(morph, _)| troupe.set_morph(seat, morph, weight));
            Ok(())
        })
    }

    /// Shows or hides every part with this name. Each distinct mix of parts and attachments in a
    /// scene is drawn as a batch of its own.
    pub fn set_part_visible(&mut self, part: &str, visible: bool) -> Result<(), SceneError> {
        self.alter(|outfit| {
            set_hidden(&outfit.model, &mut outfit.hidden, part, !visible)?;
            for level in &mut outfit.levels {
                // A coarser level may well lack the part.
                set_hidden(&level.model, &mut level.hidden, part, !visible).ok();
            }
            Ok(())
        })
    }

    /// Carries a model, in place of anything else on that bone.
    pub fn attach(&mut self, attachment: &Attachment) -> Result<(), SceneError> {
        self.alter(|outfit| {
            let carried = attachment.resolve(&outfit.model, &outfit.base)?;
            outfit.carried.retain(|other| other.bone != carried.bone);
            outfit.carried.push(carried);
            outfit.carried.sort_by_key(|carried| carried.bone);
            Ok(())
        })
    }

    /// Drops whatever it carries on a bone.
    pub fn detach(&mut self, bone: &str) -> Result<(), SceneError> {
        self.alter(|outfit| {
            let bone = outfit.model.bone_index(bone)? as u32;
            outfit.carried.retain(|carried| carried.bone != bone);
            Ok(())
        })
    }

    fn alter(
        &mut self,
        change: impl FnOnce(&mut Outfit) -> Result<(), SceneError>,
    ) -> Result<(), SceneError> {
        let mut outfit = self.scene.require_outfit(self.row)?.clone();
        change(&mut outfit)?;
        let index = self.scene.wardrobe.intern(outfit);
        self.scene.wardrobe.put_on(index);
        let old = std::mem::replace(&mut self.scene.rows.style_mut(self.row).outfit, index);
        self.scene.wardrobe.take_off(old);
        Ok(())
    }

    fn steer(
        &mut self,
        change: impl FnOnce(&mut Troupe, usize, &Program, f64) -> Result<(), SceneError>,
    ) -> Result<(), SceneError> {
        let (chunk, seat) = seat_of(self.row);
        let Some(program) = self.scene.troupes.get(chunk).and_then(|troupe| troupe.program(seat))
        else {
            let model = self.scene.require_outfit(self.row)?.model.name();
            return Err(SceneError::Invalid(format!(
                "{model} has no clips or morph targets to animate"
            )));
        };
        change(&mut self.scene.troupes[chunk], seat, self.scene.programs.get(program), self.time)?;
        // A change dated later belongs to a step that is about to pose everything.
        if self.time <= self.scene.time {
            self.scene.refresh_pose(self.row);
        }
        Ok(())
    }
}
