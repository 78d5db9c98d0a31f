//! Defines what a finished model holds. Every index in it is in range and every number is finite.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::clip::Clip;
use super::error::Fault;
use super::limits;
use super::material::Material;
use super::mesh::Primitive;
use super::pose_bounds::LazyPoseBounds;
use super::region::{ColorSlot, Region};
use super::turned_bones::TurnedBones;
use crate::placement::Placement;

#[derive(Clone, Debug, Default)]
pub(crate) struct ModelData {
    pub name: String,
    /// The files that it was loaded from, and those that they refer to.
    pub files: Vec<PathBuf>,
    /// Every node of the model, parents before their children.
    pub bones: Vec<Bone>,
    /// The joints that vertices are weighted to. A rigid part has one joint of its own.
    pub joints: Vec<Joint>,
    /// The names that users hide and tint by: one for each node that has a mesh.
    pub parts: Vec<String>,
    pub primitives: Vec<Arc<Primitive>>,
    pub materials: Vec<Material>,
    /// Where two of these overlap, the later one wins.
    pub regions: Vec<(ColorSlot, Region)>,
    pub morphs: Vec<Morph>,
    pub clips: Vec<Arc<Clip>>,
    pub pose_bounds: LazyPoseBounds,
    pub turned: TurnedBones,
    /// The human bones that a VRM file declares, each as its VRM 1.0 name, such as `leftUpperArm`,
    /// and its index in `bones`. It is empty for any other model.
    pub declared_humanoid: Vec<(String, usize)>,
    /// How the top bones have been moved since the model was loaded. The scale is even.
    pub moved: Placement,
    /// The corners of the box around the rest pose.
    pub min: Vec3,
    pub max: Vec3,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Bone {
    pub name: String,
    pub parent: Option<u32>,
    /// The placement at rest, relative to the parent.
    pub rest: Placement,
    /// The node's index in its glTF file.
    pub source: Option<u32>,
}

/// A bone paired with an inverse bind matrix. A vertex goes to model space by `bone's model-space
/// matrix * inverse_bind`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Joint {
    pub bone: u32,
    pub inverse_bind: Affine3A,
}

/// One named weight that morph targets (blend shapes) follow.
#[derive(Clone, Debug)]
pub(crate) struct Morph {
    pub name: String,
    pub rest: f32,
}

impl ModelData {
    pub fn bone(&self, index: usize) -> Result<&Bone, Fault> {
        let count = self.bones.len();
        self.bones.get(index).ok_or_else(|| {
            Fault::invalid(format_args!("there is no bone {index}; the model has {count}"))
        })
    }

    pub fn push_joint(&mut self, bone: u32, inverse_bind: Affine3A) -> Result<u16, Fault> {
        limits::JOINTS.check(self.joints.len() + 1)?;
        self.joints.push(Joint { bone, inverse_bind });
        Ok((self.joints.len() - 1) as u16)
    }

    /// Gives a model with no bone or no joint one of each.
    pub fn ensure_joint(&mut self) {
        if self.bones.is_empty() {
            let rest = Placement::IDENTITY;
            self.bones.push(Bone { name: "root".to_owned(), parent: None, rest, source: None });
        }
        if self.joints.is_empty() {
            self.joints.push(Joint { bone: 0, inverse_bind: Affine3A::IDENTITY });
        }
    }
}
