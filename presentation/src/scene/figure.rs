//! What can be asked of a node that shows a model: clips, parts, attachments and bones.

use glam::Vec3;

use super::node::{Node, NodeMut};
use crate::animation::commands::FigureCommands;
use crate::animation::compiled::CompiledOneShot;
use crate::animation::one_shot::OneShot;
use crate::animation::play::{Play, Playing};
use crate::animation::state::FIRST_BLEND;
use crate::animation::system::Controls;
use crate::error::SceneError;
use crate::instances::layout::Style;
use crate::look::attachment::Attachment;
use crate::look::outfit::Outfit;
use crate::look::parts::{self, PartChange};
use crate::look::registry::LookId;
use crate::model::Model;
use crate::placement::Placement;

impl<'a> Node<'a> {
    /// The model that it shows.
    pub fn model(&self) -> Option<&'a Model> {
        self.scene.outfit(self.row).map(|outfit| &outfit.model)
    }

    /// The clips that make up its pose. There are none in the rest pose.
    pub fn playing(&self) -> impl Iterator<Item = Playing<'a>> + use<'a> {
        self.scene.clips_of(self.row).into_iter().flat_map(|posed| posed.playing())
    }

    /// The value that an animator's parameter was last given.
    pub fn parameter(&self, name: &str) -> Option<f32> {
        self.scene.animations.parameter(self.row, name)
    }

    /// A bone's position and rotation in the world, in this frame's pose. It samples that bone's chain.
    /// Its scale is the node's, with the sign of x reversed if the bone is mirrored.
    #[doc(alias = "socket", alias = "joint")]
    pub fn bone(&self, name: &str) -> Result<Placement, SceneError> {
        let bone = self.scene.require_outfit(self.row)?.model.bone_index(name)?;
        self.scene.bone_placement(self.row, bone as u32).ok_or(SceneError::Gone)
    }

    /// A morph target's weight in this frame's pose.
    pub fn morph(&self, name: &str) -> Result<f32, SceneError> {
        let morph = self.scene.require_outfit(self.row)?.model.morph_index(name)?;
        Ok(self.scene.clips_of(self.row).map_or(0.0, |posed| posed.morph(morph as u32)))
    }
}

impl NodeMut<'_> {
    /// Shows another look, from the start of its animator. The figure keeps its speed, the values
    /// of parameters with the same names, an opacity that was set, and a tint from a bound value.
    pub fn set_look(&mut self, look: LookId) -> Result<(), SceneError> {
        if self.scene.looks.get(look).is_none() {
            return Err(SceneError::Gone);
        }
        let seed = self.read().owner().unwrap_or(self.row.into());
        let node = self.read().world_placement();
        let (old, controls) =
            (*self.scene.instances.style(self.row), self.scene.animations.controls(self.row, node));
        self.scene.clear_look(self.row);
        self.scene.assign_look(self.row, look, seed, self.time);

        let tint = &mut self.scene.instances.style_mut(self.row).tint;
        if old.flags & Style::BOUND_TINT != 0 {
            tint[..3].copy_from_slice(&old.tint[..3]);
        }
        if old.flags & Style::OWN_OPACITY != 0 {
            tint[3] = old.tint[3];
        }
        if let Some(Controls { speed, parameters, vectors }) = controls
            && let Some(mut figure) = self.scene.animations.commands(self.row, self.time)
        {
            figure.set_parameters(|name| Some(parameters.iter().find(|(own, _)| own == name)?.1));
            figure.set_vectors(|name| Some(vectors.iter().find(|(own, _)| own == name)?.1), node);
            figure.set_speed(speed);
        }
        if old.is_live_companion() {
            self.scene.changed_looks.push(self.id());
        }
        self.scene.propagate_from(self.row);
        Ok(())
    }

    /// Holds a clip, given by name or as a [`Play`].
    pub fn play<'p>(&mut self, play: impl Into<Play<'p>>) -> Result<(), SceneError> {
        let play = play.into();
        let clip = play.clip_in(&self.scene.require_outfit(self.row)?.model)?;
        self.change_animation(|figure| {
            figure.play(clip, &play);
            Ok(())
        })
    }

    /// Holds a clip still at a time in seconds, and starts it first if the figure does not hold it.
    /// [`Play::unless_playing`] lets it run on from there. NaN and infinity are ignored.
    ///
    /// The markers that the time moves forwards over are raised, once each. A loop's time may run on
    /// past its length, or wrap round to its start.
    #[doc(alias("seek", "scrub"))]
    pub fn set_clip_time<'p>(
        &mut self,
        play: impl Into<Play<'p>>,
        seconds: f32,
    ) -> Result<(), SceneError> {
        let play = play.into();
        let clip = play.clip_in(&self.scene.require_outfit(self.row)?.model)?;
        self.change_animation(|figure| {
            if seconds.is_finite() {
                figure.set_clip_time(clip, &play, seconds);
            }
            Ok(())
        })
    }

    /// Plays a clip once over whatever is held.
    pub fn play_one_shot(&mut self, shot: impl Into<OneShot>) -> Result<(), SceneError> {
        let shot =
            CompiledOneShot::compile(&self.scene.require_outfit(self.row)?.model, &shot.into())?;
        self.change_animation(|figure| {
            figure.play_one_shot(&[shot]);
            Ok(())
        })
    }

    /// Plays what its animator has for a cue.
    #[doc(alias = "trigger")]
    pub fn cue(&mut self, cue: &str) -> Result<(), SceneError> {
        self.change_animation(|figure| {
            figure.play_one_shot(figure.animator.one_shots(cue)?);
            Ok(())
        })
    }

    /// Sets one of its animator's parameters. NaN and infinity are ignored.
    pub fn set_parameter(&mut self, name: &str, value: f32) -> Result<(), SceneError> {
        self.change_animation(|figure| {
            figure.set_parameter(figure.animator.parameter_index(name)?, value);
            Ok(())
        })
    }

    /// Sets one of its animator's vector parameters, in the world's axes: the target of an
    /// [`Aim`](crate::Aim), or the velocity of a [directional blend](crate::Motion::directional).
    /// NaN, infinity and a direction of zero are ignored. Set a velocity again when the node turns.
    pub fn set_vector(&mut self, name: &str, value: impl Into<Vec3>) -> Result<(), SceneError> {
        let (value, node) = (value.into(), self.read().world_placement());
        self.change_animation(|figure| {
            for vector in figure.animator.vectors_named(name)? {
                figure.set_vector(vector, value, || node);
            }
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
        self.change_animation(|figure| {
            figure.set_speed(speed);
            Ok(())
        })
    }

    /// Sets the weight of every morph target with this name, in place of what clips give it. `None` gives it back to them.
    #[doc(alias = "blend_shape", alias = "shape_key")]
    pub fn set_morph(
        &mut self,
        name: &str,
        weight: impl Into<Option<f32>>,
    ) -> Result<(), SceneError> {
        let model = self.scene.require_outfit(self.row)?.model.clone();
        model.morph_index(name)?;
        let weight = weight.into().filter(|weight| weight.is_finite());
        self.change_animation(|figure| {
            let named =
                (0..FIRST_BLEND).zip(&model.0.morphs).filter(|(_, morph)| morph.name == name);
            named.for_each(|(morph, _)| figure.set_morph(morph, weight));
            Ok(())
        })
    }

    /// Shows or hides every part with this name. No LODs are made again for it.
    pub fn set_part_visible(&mut self, part: &str, visible: bool) -> Result<(), SceneError> {
        let change = if visible { PartChange::Show } else { PartChange::Hide };
        self.change_parts(&[change(part.to_owned())])
    }

    /// Shows the parts with these names, and hides all the others of its model. Attachments stay.
    pub fn show_only(
        &mut self,
        parts: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<(), SceneError> {
        let shown = parts.into_iter().map(|part| PartChange::Show(part.into()));
        self.change_parts(&[PartChange::HideAll].into_iter().chain(shown).collect::<Vec<_>>())
    }

    /// Carries a model, in place of anything else on that bone.
    pub fn attach(&mut self, attachment: &Attachment) -> Result<(), SceneError> {
        self.change_outfit(|outfit| {
            let resolved = attachment.resolve(&outfit.model, &outfit.base)?;
            outfit.attachments.retain(|other| other.bone != resolved.bone);
            outfit.attachments.push(resolved);
            outfit.attachments.sort_by_key(|resolved| resolved.bone);
            Ok(())
        })
    }

    /// Drops whatever it carries on a bone.
    pub fn detach(&mut self, bone: &str) -> Result<(), SceneError> {
        self.change_outfit(|outfit| {
            let bone = outfit.model.bone_index(bone)? as u32;
            outfit.attachments.retain(|resolved| resolved.bone != bone);
            Ok(())
        })
    }

    fn change_parts(&mut self, changes: &[PartChange]) -> Result<(), SceneError> {
        self.change_outfit(|Outfit { model, hidden, custom_lods, .. }| {
            parts::check_changes(model, changes)?;
            parts::apply_changes(model, model, hidden, changes);
            for lod in custom_lods {
                parts::apply_changes(model, &lod.model, &mut lod.hidden, changes);
            }
            Ok(())
        })
    }

    /// Gives the figure a changed copy of its outfit, which it shares with any figure that looks the same.
    fn change_outfit(
        &mut self,
        change: impl FnOnce(&mut Outfit) -> Result<(), SceneError>,
    ) -> Result<(), SceneError> {
        let mut outfit = self.scene.require_outfit(self.row)?.clone();
        change(&mut outfit)?;
        let index = &mut self.scene.instances.style_mut(self.row).outfit;
        *index = self.scene.looks.outfits.exchange(*index, outfit);
        Ok(())
    }

    fn change_animation(
        &mut self,
        change: impl FnOnce(&mut FigureCommands<'_>) -> Result<(), SceneError>,
    ) -> Result<(), SceneError> {
        let Some(mut figure) = self.scene.animations.commands(self.row, self.time) else {
            let model = self.scene.require_outfit(self.row)?.model.name();
            return Err(SceneError::Invalid(format!(
                "{model} has no clips or morph targets to animate"
            )));
        };
        change(&mut figure)
    }
}
