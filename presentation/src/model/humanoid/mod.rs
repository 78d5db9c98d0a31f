//! Recognises a humanoid in a model's skeleton, and lets users read and correct its bone map.
//!
//! [`detect`] finds the bones, with [`names`], [`shape`], [`trunk`] and [`fingers`]. [`rig`] then
//! measures the body, and [`frames`] makes its bones comparable with those of any other.

mod detect;
mod fingers;
pub(crate) mod frames;
mod landmarks;
mod names;
pub(crate) mod rig;
pub(crate) mod role;
mod shape;
mod trunk;

use std::sync::Arc;

use glam::Vec3;

use super::Model;
use super::data::ModelData;
use super::error::{Fault, ModelError};
use super::skeleton::Skeleton;
use crate::names::UnknownName;
use rig::Rig;
use role::{Role, RoleBones};

/// The bone map of a humanoid: which of a model's bones plays each role, and how the model stands.
///
/// Roles have their names in VRM 1.0, such as `hips`, `leftUpperArm` and `rightIndexProximal`.
#[doc(alias("Avatar", "BoneMap", "HumanBodyBones"))]
#[derive(Clone, Debug)]
pub struct Humanoid {
    bones: RoleBones,
    up: Vec3,
    forward: Vec3,
}

impl Humanoid {
    /// The name of every role.
    pub fn roles() -> impl Iterator<Item = &'static str> + Clone {
        Role::all().map(Role::name)
    }

    /// The index of the bone that plays a role, if there is such a role and such a bone.
    pub fn bone(&self, role: &str) -> Option<usize> {
        self.bones[Role::named(role)?]
    }

    /// Each role that has a bone, with that bone's index.
    pub fn bones(&self) -> impl Iterator<Item = (&'static str, usize)> + Clone {
        self.bones.iter().map(|(role, bone)| (role.name(), bone))
    }

    /// The direction from the feet to the head, in model space.
    pub fn up(&self) -> Vec3 {
        self.up
    }

    /// The direction that the character faces, in model space.
    pub fn forward(&self) -> Vec3 {
        self.forward
    }
}

impl Model {
    /// Finds this model's humanoid bones: from the file's own map, from their names, or from the
    /// shape of the skeleton. It reads the whole mesh, so call it when loading.
    ///
    /// The error names the bones that are missing, or says why the body is no humanoid's.
    pub fn humanoid(&self) -> Result<Humanoid, ModelError> {
        let rig = Rig::of(&Skeleton::of(&self.0)).map_err(|fault| fault.in_file(self.name()))?;
        let [up, forward] = [Vec3::Y, Vec3::Z].map(|axis| rig.axes * axis);
        Ok(Humanoid { bones: rig.body.bones, up, forward })
    }

    /// This model with a corrected bone map. Each pair is a role and the name of the bone that
    /// plays it, such as `("leftHand", "Bone.014")`. Other roles are still found automatically.
    /// A bone with no name of its own is given by its index, such as `"14"`.
    ///
    /// It is an error if a name is unknown, or if the bones then make no humanoid.
    pub fn with_humanoid_bones(
        &self,
        bones: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Model, ModelError> {
        let fail = |cause: &dyn std::fmt::Display| Fault::invalid(cause).in_file(self.name());
        let mut given: Vec<(String, usize)> = Vec::new();
        for (role, name) in bones {
            let (role, name) = (role.as_ref(), name.as_ref());
            let unknown = || fail(&UnknownName::new("a humanoid", "role", role, Humanoid::roles()));
            let role = Role::named(role).ok_or_else(unknown)?.name();
            let bone = self.bone_by_name_or_index(name)?;
            given.retain(|earlier| earlier.0 != role);
            if let Some((other, _)) = given.iter().find(|earlier| earlier.1 == bone) {
                return Err(fail(&format_args!("\"{name}\" is given as both {other} and {role}")));
            }
            given.push((role.to_owned(), bone));
        }
        let mut model = ModelData::clone(&self.0);
        // Of two entries for one role or one bone, the earlier counts.
        model.declared_humanoid.splice(0..0, given);
        let model = Model(Arc::new(model));
        model.humanoid().map(|_| model)
    }

    /// Finds a bone that a bone map names.
    pub(super) fn bone_by_name_or_index(&self, text: &str) -> Result<usize, ModelError> {
        self.bone_index(text).or_else(|unknown| {
            let index = text.parse().ok().filter(|&index| index < self.0.bones.len());
            index.ok_or_else(|| Fault::invalid(unknown).in_file(self.name()))
        })
    }
}
