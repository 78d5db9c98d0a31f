//! Models: immutable meshes, materials, skeletons and clips, shared by every figure that shows
//! them.
//!
//! A model comes from a file ([`load`]), from code ([`build`]) or from the library itself
//! ([`builtin`]). Each route ends in one checked [`data::ModelData`]. [`retarget`] lends clips from
//! one model to another, and [`pose`] skins a model on the CPU.

pub(crate) mod build;
pub(crate) mod builtin;
pub(crate) mod clip;
pub(crate) mod data;
pub(crate) mod error;
#[cfg(feature = "fbx")]
mod fbx;
pub(crate) mod gltf;
pub(crate) mod humanoid;
pub(crate) mod import;
pub(crate) mod inspect;
mod key_times;
pub(crate) mod limits;
mod load;
pub(crate) mod material;
pub(crate) mod mesh;
pub(crate) mod pose;
pub(crate) mod pose_bounds;
pub(crate) mod region;
mod replace;
mod retarget;
pub(crate) mod root_motion;
mod skeleton;
mod stand;
mod texture_file;
mod trim;
mod turned_bones;

use std::sync::Arc;

use crate::names::UnknownName;
use data::ModelData;

/// Meshes, materials, a skeleton and clips. Cloning one shares it, and it can cross threads.
#[doc(alias("asset", "skinned mesh", "rig"))]
#[derive(Clone, Debug)]
pub struct Model(pub(crate) Arc<ModelData>);

impl Model {
    /// The file's name, or the one that the model was built with.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The files that it was loaded from, with their buffers and images, and those of any clips
    /// that it was given. Symbolic links are resolved. A model that was built in code has none.
    pub fn files(&self) -> impl ExactSizeIterator<Item = &std::path::Path> + Clone {
        self.0.files.iter().map(AsRef::as_ref)
    }

    /// The index of the first clip with this name.
    pub fn clip_index(&self, name: &str) -> Result<usize, UnknownName> {
        self.find("clip", name, self.0.clips.iter().map(|clip| clip.name.as_str()))
    }

    /// The index of the first bone with this name.
    pub fn bone_index(&self, name: &str) -> Result<usize, UnknownName> {
        self.find("bone", name, self.0.bones.iter().map(|bone| bone.name.as_str()))
    }

    /// The index of the first morph target with this name.
    pub(crate) fn morph_index(&self, name: &str) -> Result<usize, UnknownName> {
        self.find("morph target", name, self.0.morphs.iter().map(|morph| morph.name.as_str()))
    }

    /// Returns a number that its clones share, and that no other model has while it exists.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    fn find<'a>(
        &self,
        kind: &'static str,
        wanted: &str,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<usize, UnknownName> {
        names
            .clone()
            .position(|name| name == wanted)
            .ok_or_else(|| UnknownName::new(self.name(), kind, wanted, names))
    }
}

/// Tells a model and its clones from every other model that exists at the same time, as a map's key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModelId(usize);

impl ModelId {
    /// The id of this model.
    pub fn of(model: &Model) -> Self {
        Self(model.address())
    }
}

/// Two models are equal when one is a clone of the other.
impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
