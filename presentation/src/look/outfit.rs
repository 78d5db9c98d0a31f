//! A look with its names resolved: all that the renderer needs to know about a kind of figure.

use glam::Affine3A;

use crate::Model;

/// A model, the parts it shows and what it carries. Figures that look alike share one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outfit {
    pub model: Model,
    /// From model space to the node's own: the scale to a height, and the look's offset.
    pub base: Affine3A,
    /// For each part of the model.
    pub hidden: Vec<bool>,
    /// For each primitive of the model: whether the figure's tint colours it.
    pub tinted: Vec<bool>,
    /// For each bone: how far the second layer moves it, from 0 to 1.
    pub mask: Vec<f32>,
    pub carried: Vec<Carried>,
    /// The user's own coarser models, finest first. With none, levels are made automatically.
    pub levels: Vec<Level>,
    pub casts_shadow: bool,
}

/// Another model in its rest pose, fixed to a bone.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Carried {
    pub model: Model,
    pub bone: u32,
    /// A rest-pose point of `model` goes to the wearer's model space by `bone's matrix * offset`.
    pub offset: Affine3A,
    /// For each primitive of `model`: whether the wearer's tint colours it.
    pub tinted: Vec<bool>,
}

/// A stand-in for the outfit's model, posed by that model's skeleton and clips.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Level {
    pub model: Model,
    /// For each joint of `model`, the bone of the outfit's model that moves it.
    pub bones: Vec<u32>,
    /// For each part of `model`.
    pub hidden: Vec<bool>,
    /// For each primitive of `model`.
    pub tinted: Vec<bool>,
    /// It is drawn when the figure is less than this many pixels across.
    pub below_pixels: f32,
}
