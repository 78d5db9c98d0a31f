//! Stands a character up, by moving, turning and scaling its top bones at rest and in every clip.
//! No bone is added, so indices stay as they are.

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use super::Model;
use super::clip::{Clip, Interpolation, Property, Target};
use super::data::ModelData;
use super::error::{Fault, ModelError};
use super::humanoid::rig::Rig;
use super::skeleton::Skeleton;
use crate::placement::Placement;

impl Model {
    /// This model `height` metres tall at rest, with its feet on the ground at the origin. Its
    /// clips move with it.
    ///
    /// A [humanoid](Self::humanoid) is also turned to have +Y up and to face +Z. Any other model
    /// keeps its axes, so [turn](Self::turned) it first if it needs that.
    ///
    /// It is an error if the height is not above 0, or if the model has no height to scale.
    #[doc(alias("normalize", "stand_up", "upright"))]
    pub fn standing(&self, height: f32) -> Result<Model, ModelError> {
        let fail = |fault: Fault| fault.in_file(self.name());
        let rig = Rig::of(&Skeleton::of(&self.0)).ok();
        let rotation = rig.as_ref().map_or(Quat::IDENTITY, |rig| rig.axes.inverse());
        let turn = Placement::IDENTITY.with_rotation(rotation);
        let (min, max) = match &rig {
            // A file that leaves it to its clips to stand up is measured as they show it.
            Some(Rig { standing_clip: Some(clip), .. }) => {
                self.moved_by(turn)?.bounds_at(Some(*clip), 0.0)
            }
            _ => self.moved_by(turn)?.bounds(),
        };
        let foot = rig.map_or(min.midpoint(max).with_y(min.y), |rig| rotation * rig.origin);
        let scale = height / (max.y - foot.y);
        if !(height > 0.0 && max.y > min.y && scale > 0.0 && scale.is_normal()) {
            let own = max.y - min.y;
            return Err(fail(Fault::invalid(format_args!(
                "it is {own} tall and cannot be made {height} tall; both must be above 0"
            ))));
        }
        self.moved_by(Placement { translation: -scale * foot, ..turn.with_scale(scale) })
    }

    /// This model turned about its origin, with its clips. It is an error if the rotation is not
    /// finite or has no length.
    #[doc(alias = "rotated")]
    pub fn turned(&self, rotation: Quat) -> Result<Model, ModelError> {
        self.moved_by(Placement::IDENTITY.with_rotation(rotation / rotation.length()))
    }

    fn moved_by(&self, by: Placement) -> Result<Model, ModelError> {
        let fail = |fault: Fault| fault.in_file(self.name());
        if !by.is_finite() {
            return Err(fail(Fault::invalid("it cannot be moved or turned by NaN or infinity")));
        }
        Ok(Model(Arc::new(self.0.moved_by(by).with_rest_bounds().map_err(fail)?)))
    }
}

impl ModelData {
    /// Returns a copy that is moved by a placement with an even scale. Its bounds are not updated.
    pub fn moved_by(&self, by: Placement) -> Self {
        let mut model = self.clone();
        if by != Placement::IDENTITY {
            model.moved = by.then(&self.moved);
            model.clips.iter_mut().for_each(|clip| self.move_clip(Arc::make_mut(clip), by));
            for bone in model.bones.iter_mut().filter(|bone| bone.parent.is_none()) {
                bone.rest = by.then(&bone.rest);
            }
        }
        model
    }

    /// Moves what a clip of this model does to the top bones.
    pub fn move_clip(&self, clip: &mut Clip, by: Placement) {
        if by == Placement::IDENTITY {
            return;
        }
        clip.travelling.iter_mut().for_each(|it| self.move_clip(Arc::make_mut(it), by));
        for channel in &mut clip.channels {
            let Target::Bone(bone, property) = channel.target else { continue };
            if self.bones[bone as usize].parent.is_some() {
                continue;
            }
            let spline = channel.interpolation == Interpolation::CubicSpline;
            let moved = |(index, value): (usize, &Vec4)| match property {
                Property::Rotation => (by.rotation * Quat::from_vec4(*value)).into(),
                Property::Scale => *value * by.scale.x,
                Property::Translation => {
                    let is_tangent = spline && index % 3 != 1;
                    let shift = if is_tangent { Vec3::ZERO } else { by.translation };
                    (shift + by.rotation * (by.scale * value.truncate())).extend(0.0)
                }
            };
            channel.values = channel.values.iter().enumerate().map(moved).collect();
        }
    }
}
