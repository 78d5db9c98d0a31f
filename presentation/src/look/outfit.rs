//! An outfit is a look with its names resolved, and with the parts and attachments that one figure
//! has chosen. It is all that the renderer needs to know about a kind of figure.

use std::hash::{Hash, Hasher};

use glam::{Affine3A, Mat3A, Vec3};

use super::shader::ShaderSet;
use crate::animation::constraints::Constraints;
use crate::model::Model;

/// A model, the parts it shows and what it carries. Figures that look alike share one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outfit {
    pub model: Model,
    /// This takes the model's space to the node's. It holds the scale to a height and the look's offset.
    pub base: Affine3A,
    /// `base` is `orientation`, then the scale `size`, then its own translation. Only the first
    /// of the three is part of a pose, so figures of any size share their poses.
    pub orientation: Mat3A,
    pub size: Vec3,
    /// This is the height of the top of the rest pose, in the node's space.
    pub top: f32,
    /// This says for each part of the model whether it is left out.
    pub hidden: Vec<bool>,
    /// This says for each primitive of the model whether the figure's tint colours it.
    pub tinted: Vec<bool>,
    /// This says for each bone how far the second layer moves it, from 0 to 1.
    pub mask: Vec<f32>,
    pub constraints: Constraints,
    /// These are sorted by bone, so that equal sets compare as equal.
    pub attachments: Vec<ResolvedAttachment>,
    /// These are the user's own coarser models, finest first. With none, LODs are made automatically.
    pub custom_lods: Vec<CustomLod>,
    pub casts_shadow: bool,
    pub shaders: ShaderSet,
}

impl Outfit {
    /// Says whether each part of the model is shown, and then each part of each custom LOD.
    pub fn shown_parts(&self) -> impl Iterator<Item = bool> + '_ {
        let of_custom_lods = self.custom_lods.iter().flat_map(|lod| &lod.hidden);
        self.hidden.iter().chain(of_custom_lods).map(|hidden| !hidden)
    }

    /// Returns whether the two differ only in what each figure can have for itself: its size and
    /// offset, the parts that it shows, its attachments, and whether it casts a shadow.
    pub fn draws_like(&self, other: &Self) -> bool {
        let mut lods = self.custom_lods.iter().zip(&other.custom_lods);
        (&self.model, self.orientation, &self.tinted, &self.mask, self.custom_lods.len())
            == (
                &other.model,
                other.orientation,
                &other.tinted,
                &other.mask,
                other.custom_lods.len(),
            )
            && self.shaders == other.shaders
            && self.constraints == other.constraints
            && lods.all(|(own, other)| own.draws_like(other))
    }

    /// Counts the triangles that it shows at full detail.
    pub fn triangle_count(&self) -> usize {
        self.triangle_count_with(|part| !self.hidden[part], self.attachments.iter())
    }

    /// Counts the triangles of its model with other parts shown and other attachments.
    pub fn triangle_count_with<'a>(
        &'a self,
        is_shown: impl Fn(usize) -> bool,
        attachments: impl Iterator<Item = &'a ResolvedAttachment>,
    ) -> usize {
        let own = self.model.0.primitives.iter().filter(|it| is_shown(it.part as usize));
        let attached = attachments.flat_map(|attachment| &attachment.model.0.primitives);
        own.chain(attached).map(|primitive| primitive.indices.len() / 3).sum()
    }
}

/// A look is refused unless all the numbers of its outfit are finite.
impl Eq for Outfit {}

impl Hash for Outfit {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Adding zero gives the two zeroes, which are equal, the same bits.
        let bits = |matrix: &Affine3A| matrix.to_cols_array().map(|value| (value + 0.0).to_bits());
        (self.model.address(), bits(&self.base), &self.hidden, &self.tinted).hash(state);
        for attachment in &self.attachments {
            (attachment.model.address(), attachment.bone, bits(&attachment.offset)).hash(state);
        }
    }
}

/// Another model in its rest pose, fixed to a bone.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ResolvedAttachment {
    pub model: Model,
    pub bone: u32,
    /// A rest-pose point of `model` goes to the carrier's model space by `bone's matrix * offset`.
    pub offset: Affine3A,
    /// This says for each primitive of `model` whether the carrier's tint colours it.
    pub tinted: Vec<bool>,
}

/// A level of detail that the user made, posed by the skeleton and clips of the outfit's model.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CustomLod {
    pub model: Model,
    /// This gives, for each joint of `model`, the bone of the outfit's model that moves it.
    pub bones: Vec<u32>,
    /// This says for each part of `model` whether it is left out.
    pub hidden: Vec<bool>,
    /// This says for each primitive of `model` whether the figure's tint colours it.
    pub tinted: Vec<bool>,
    /// It is drawn when the figure is less than this many pixels across.
    pub below_pixels: f32,
}

impl CustomLod {
    /// Returns whether the two differ only in the parts that they show.
    pub fn draws_like(&self, other: &Self) -> bool {
        (&self.model, &self.tinted, self.below_pixels)
            == (&other.model, &other.tinted, other.below_pixels)
    }
}
