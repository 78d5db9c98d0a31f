//! Looks: what a kind of figure shows, carries and plays, declared once by names.

pub(crate) mod attachment;
pub(crate) mod batch;
mod batches;
pub(crate) mod cache;
pub(crate) mod gear;
pub(crate) mod outfit;
pub(crate) mod parts;
pub(crate) mod registry;
pub(crate) mod shader;
pub(crate) mod surface;

use glam::{Affine3A, Mat3A, Vec3};

use crate::animation::animator::Animator;
use crate::animation::compiled::CompiledAnimator;
use crate::animation::constraints::Constraints;
use crate::color::Color;
use crate::error::SceneError;
use crate::model::Model;
use crate::model::data::Joint;
use crate::model::pose_bounds::BoundingBox;
use crate::placement::Placement;
use crate::terrain::footing::Footing;
use attachment::Attachment;
use gear::Gear;
use outfit::{CustomLod, Outfit};
use parts::PartChange;
use surface::LookSurface;

/// A model, with what it shows, carries and plays. Names are checked when a scene registers it.
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias = "appearance", alias = "SkinnedMesh")]
pub struct Look {
    model: Model,
    height: Option<f32>,
    offset: Placement,
    scale: Vec3,
    /// These apply in order, to a model that shows all its parts.
    part_changes: Vec<PartChange>,
    pub(crate) tint: Color,
    tint_parts: Option<Vec<String>>,
    attachments: Vec<Attachment>,
    animator: Option<Animator>,
    custom_lods: Vec<(Model, f32)>,
    casts_shadow: bool,
    surface: LookSurface,
    pub(crate) footing: Option<Footing>,
}

impl Look {
    /// The whole model, at its own size, in its rest pose.
    pub fn new(model: Model) -> Self {
        Self {
            model,
            height: None,
            offset: Placement::IDENTITY,
            scale: Vec3::ONE,
            part_changes: Vec::new(),
            tint: Color::WHITE,
            tint_parts: None,
            attachments: Vec::new(),
            animator: None,
            custom_lods: Vec::new(),
            casts_shadow: true,
            surface: LookSurface::default(),
            footing: None,
        }
    }

    /// The model that it shows.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Scales the model about its origin so that its rest pose is this many metres tall.
    pub fn height(self, metres: f32) -> Self {
        Self { height: Some(metres), ..self }
    }

    /// Moves, turns or scales the model within its node, for one that does not face +Z, say.
    pub fn offset(self, offset: Placement) -> Self {
        Self { offset, ..self }
    }

    /// Stretches the figure and what it carries along its node's axes, after its height and offset.
    /// `[1.1, 1.0, 1.1]` makes it a tenth broader. Each factor must be above 0.
    pub fn scale(self, scale: impl Into<Vec3>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// Leaves out every part with one of these names.
    pub fn hide(mut self, parts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.part_changes.extend(parts.into_iter().map(|part| PartChange::Hide(part.into())));
        self
    }

    /// Shows the parts with these names and leaves out all others, whatever was hidden before.
    pub fn show_only(mut self, parts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.part_changes.push(PartChange::HideAll);
        self.part_changes.extend(parts.into_iter().map(|part| PartChange::Show(part.into())));
        self
    }

    /// Puts on a set of gear: it shows the gear's parts, even hidden ones, and carries its attachments.
    pub fn wear(mut self, gear: Gear) -> Self {
        self.part_changes.extend(gear.parts.into_iter().map(PartChange::Show));
        self.attachments.extend(gear.attachments);
        self
    }

    /// The tint that each figure starts with. It multiplies the base colour, and its alpha is the figure's opacity.
    pub fn tint(self, tint: Color) -> Self {
        Self { tint, ..self }
    }

    /// Limits the tint to the parts and materials with these names.
    pub fn tint_parts(self, parts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { tint_parts: Some(parts.into_iter().map(Into::into).collect()), ..self }
    }

    /// Fixes another model to a bone.
    pub fn attach(mut self, attachment: Attachment) -> Self {
        self.attachments.push(attachment);
        self
    }

    /// What the figure plays, and how parameters and cues change that.
    pub fn animator(self, animator: Animator) -> Self {
        Self { animator: Some(animator), ..self }
    }

    /// Draws `model` instead while the figure is less than `below_pixels` across. Its joints follow
    /// the bones of the same names. Giving any LOD turns the automatic ones off.
    #[doc(alias = "lod")]
    pub fn detail_level(mut self, model: Model, below_pixels: f32) -> Self {
        self.custom_lods.push((model, below_pixels));
        self
    }

    /// Whether the sun casts its shadow. It does by default.
    pub fn casts_shadow(self, casts_shadow: bool) -> Self {
        Self { casts_shadow, ..self }
    }

    /// Says how its figures meet the scene's [`Terrain`](crate::Terrain). Without this, a companion
    /// stands on it and scenery ignores it.
    pub fn footing(self, footing: Footing) -> Self {
        Self { footing: Some(footing), ..self }
    }

    /// Checks every name against the model, and turns each into an index.
    pub(crate) fn resolve(&self) -> Result<(Outfit, CompiledAnimator), SceneError> {
        let model = &self.model;
        let height_scale = self.height_scale()?;
        let base = Affine3A::from_scale(self.scale)
            * self.offset.to_affine()
            * Affine3A::from_scale(Vec3::splat(height_scale));
        let widest = self.offset.scale.abs().max_element();
        let size = self.scale * widest * height_scale;
        let proportions = if widest > 0.0 { self.offset.scale / widest } else { Vec3::ONE };
        parts::check_changes(model, &self.part_changes)?;
        parts::check_tintable(model, self.tint_parts.as_deref().unwrap_or_default())?;
        self.surface.shaders.check(model.name())?;
        let mut custom_lods = self
            .custom_lods
            .iter()
            .map(|lod| self.resolve_custom_lod(lod))
            .collect::<Result<Vec<_>, _>>()?;
        custom_lods.sort_by(|a, b| b.below_pixels.total_cmp(&a.below_pixels));

        let measured = self.animator.clone().map(|it| it.with_gaits_measured(model, &base));
        let animator = CompiledAnimator::compile(model, measured.transpose()?.as_ref())?;
        let top = BoundingBox::at_rest(&model.0).transformed(&base).max.y;
        if !(base.is_finite() && size.is_finite()) {
            let name = model.name();
            return Err(SceneError::Invalid(format!("the offset of {name} scales it too far")));
        }
        let mut outfit = Outfit {
            model: model.clone(),
            base,
            orientation: Mat3A::from_quat(self.offset.rotation) * Mat3A::from_diagonal(proportions),
            size,
            top: if top.is_nan() { 0.0 } else { top },
            hidden: parts::hidden(model, model, &self.part_changes),
            tinted: parts::tinted(model, self.tint_parts.as_deref()),
            mask: parts::mask(
                model,
                self.animator.as_ref().map_or(&[], |animator| &animator.mask),
            )?,
            constraints: Constraints::default(),
            attachments: self
                .attachments
                .iter()
                .map(|attachment| attachment.resolve(model, &base))
                .collect::<Result<_, _>>()?,
            custom_lods,
            casts_shadow: self.casts_shadow,
            shaders: self.surface.shaders.clone(),
        };
        if let Some(animator) = &self.animator {
            outfit.constraints =
                Constraints::resolve(model, animator, outfit.orientation, &outfit.mask)?;
            outfit.model = model.with_turning(outfit.constraints.turned_bones());
        }
        outfit.attachments.sort_by_key(|attachment| attachment.bone);
        Ok((outfit, animator))
    }

    fn height_scale(&self) -> Result<f32, SceneError> {
        let own = self.model.0.max.y - self.model.0.min.y;
        let scale = self.height.map_or(1.0, |wanted| wanted / own);
        let name = self.model.name();
        if !self.offset.is_finite() {
            return Err(SceneError::Invalid(format!("the offset of {name} holds NaN or infinity")));
        }
        if !(self.scale.is_finite() && self.scale.min_element() > 0.0) {
            return Err(SceneError::Invalid(format!(
                "the scale of {name} must be above 0 on every axis, not {}",
                self.scale
            )));
        }
        if let Some(wanted) = self.height.filter(|_| !(scale.is_finite() && scale > 0.0)) {
            return Err(SceneError::Invalid(if self.model.0.primitives.is_empty() {
                format!(
                    "{name} has no mesh to give a height to; lend its clips to a model with one"
                )
            } else {
                format!("{name}, which is {own} m tall, cannot take the height {wanted} m")
            }));
        }
        Ok(scale)
    }

    fn resolve_custom_lod(
        &self,
        (model, below_pixels): &(Model, f32),
    ) -> Result<CustomLod, SceneError> {
        if below_pixels.is_nan() || *below_pixels <= 0.0 {
            return Err(SceneError::Invalid(format!(
                "the level {} needs a size above 0 pixels",
                model.name()
            )));
        }
        // A joint whose own bone has no namesake in the main model, as is common for a rigid part, cannot be posed.
        let bone =
            |joint: &Joint| match self.model.bone_index(&model.0.bones[joint.bone as usize].name) {
                Ok(bone) => Ok(bone as u32),
                Err(_) if self.model.0.joints.len() == 1 => Ok(self.model.0.joints[0].bone),
                Err(unknown) => Err(unknown),
            };
        Ok(CustomLod {
            model: model.clone(),
            bones: model.0.joints.iter().map(bone).collect::<Result<_, _>>()?,
            hidden: parts::hidden(&self.model, model, &self.part_changes),
            tinted: parts::tinted(model, self.tint_parts.as_deref()),
            below_pixels: *below_pixels,
        })
    }
}

impl From<Model> for Look {
    fn from(model: Model) -> Self {
        Self::new(model)
    }
}
