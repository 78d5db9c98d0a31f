//! What a finished model holds. Every index in it is in range and every number is finite.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::clip::Clip;
use super::material::Material;
use super::mesh::Primitive;
use crate::Placement;

#[derive(Clone, Debug)]
pub(crate) struct ModelData {
    pub name: String,
    /// Every node of the model, parents before their children.
    pub bones: Vec<Bone>,
    /// What vertices are weighted to. A rigid part has one joint of its own.
    pub joints: Vec<Joint>,
    /// The names that users hide and tint by: one for each node that has a mesh.
    pub parts: Vec<String>,
    pub primitives: Vec<Arc<Primitive>>,
    pub materials: Vec<Material>,
    pub morphs: Vec<Morph>,
    pub clips: Vec<Arc<Clip>>,
    /// The corners of the box around the rest pose.
    pub min: Vec3,
    pub max: Vec3,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Bone {
    pub name: String,
    pub parent: Option<u32>,
    /// Relative to the parent.
    pub rest: Placement,
    /// The node's index in its glTF file.
    pub source: Option<u32>,
}

/// A vertex goes to model space by `bone's model-space matrix * inverse_bind`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Joint {
    pub bone: u32,
    pub inverse_bind: Affine3A,
}

/// One weight that morph targets follow.
#[derive(Clone, Debug)]
pub(crate) struct Morph {
    pub name: String,
    pub rest: f32,
}
