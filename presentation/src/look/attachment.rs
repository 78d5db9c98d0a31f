//! Attachments: a model, such as a weapon, that a figure carries on one of its bones.

use glam::{Affine3A, Vec3};

use super::outfit::ResolvedAttachment;
use super::parts;
use crate::animation::skeleton::Posed;
use crate::error::SceneError;
use crate::model::Model;
use crate::placement::Placement;

/// A model in its rest pose, fixed to a bone of the figure that carries it. It costs no node.
///
/// It is measured in the units of the carrier's model, whatever scale the armature has, so a
/// sword from the same pack fits as it is and grows with [`Look::height`](crate::Look::height).
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias = "Socket", alias = "Prop")]
pub struct Attachment {
    pub(super) model: Model,
    bone: String,
    offset: Placement,
    in_metres: bool,
    tint_parts: Vec<String>,
}

impl Attachment {
    /// Puts the origin of `model` on the bone.
    pub fn new(model: Model, bone: impl Into<String>) -> Self {
        Self {
            model,
            bone: bone.into(),
            offset: Placement::IDENTITY,
            in_metres: false,
            tint_parts: Vec::new(),
        }
    }

    /// Moves, turns or scales it on the bone's axes.
    pub fn offset(self, offset: Placement) -> Self {
        Self { offset, ..self }
    }

    /// Keeps its own size, however the carrier's look scales the carrier's model.
    pub fn in_metres(self) -> Self {
        Self { in_metres: true, ..self }
    }

    /// Lets the carrier's tint colour the parts and materials with these names. By default it colours none.
    pub fn tint_parts(self, parts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { tint_parts: parts.into_iter().map(Into::into).collect(), ..self }
    }

    pub(crate) fn resolve(
        &self,
        carrier: &Model,
        base: &Affine3A,
    ) -> Result<ResolvedAttachment, SceneError> {
        let bone = carrier.bone_index(&self.bone)? as u32;
        parts::check_tintable(&self.model, &self.tint_parts)?;
        if !self.offset.is_finite() {
            return Err(SceneError::Invalid(format!(
                "the offset of {} is not finite",
                self.model.name()
            )));
        }
        let rest = Posed::rest(carrier).bone_matrix(bone);
        let axes = if self.in_metres { base.matrix3 * rest.matrix3 } else { rest.matrix3 };
        let scale = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        let unscale = Vec3::select(scale.recip().is_finite_mask(), scale.recip(), Vec3::ONE);
        let offset = Affine3A::from_scale(unscale) * self.offset.to_affine();
        if !offset.is_finite() {
            let name = self.model.name();
            return Err(SceneError::Invalid(format!("the offset of {name} scales it too far")));
        }
        Ok(ResolvedAttachment {
            model: self.model.clone(),
            bone,
            offset,
            tinted: parts::tinted(&self.model, Some(&self.tint_parts)),
        })
    }
}
