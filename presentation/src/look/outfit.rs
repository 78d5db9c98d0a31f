//! An outfit is a look with its names resolved, and with the parts and attachments that one figure
//! has chosen. It is all that the renderer needs to know about a kind of figure.

use glam::Affine3A;

use crate::model::Model;

/// A model, the parts it shows and what it carries. Figures that look alike share one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outfit {
    pub model: Model,
    /// This takes the model's space to the node's. It holds the scale to a height and the look's offset.
    pub base: Affine3A,
    /// This is the height of the top of the rest pose, in the node's space.
    pub top: f32,
    /// This says for each part of the model whether it is left out.
    pub hidden: Vec<bool>,
    /// This says for each primitive of the model whether the figure's tint colours it.
    pub tinted: Vec<bool>,
    /// This says for each bone how far the second layer moves it, from 0 to 1.
    pub mask: Vec<f32>,
    /// These are sorted by bone, so that equal sets compare as equal.
    pub attachments: Vec<ResolvedAttachment>,
    /// These are the user's own coarser models, finest first. With none, LODs are made automatically.
    pub custom_lods: Vec<CustomLod>,
    pub casts_shadow: bool,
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
