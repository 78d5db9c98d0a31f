//! Lets tools and tests read what a model holds. None of these methods is meant to be called in
//! every frame.

use glam::Vec3;

use super::Model;
use super::clip::Clip;
use super::data::Bone;
use super::material::Material;
use super::pose::CpuPose;
use crate::placement::Placement;

/// One node of a model's skeleton.
#[doc(alias = "joint")]
#[derive(Clone, Copy, Debug)]
pub struct BoneInfo<'a>(&'a Bone);

impl<'a> BoneInfo<'a> {
    /// The bone's name, which may be empty or shared with another.
    pub fn name(&self) -> &'a str {
        &self.0.name
    }

    /// The parent's index, which is lower than the bone's own.
    pub fn parent(&self) -> Option<usize> {
        self.0.parent.map(|parent| parent as usize)
    }

    /// The placement at rest, relative to the parent.
    pub fn rest(&self) -> Placement {
        self.0.rest
    }

    /// The bone's index among the nodes of its glTF file.
    pub fn gltf_node(&self) -> Option<usize> {
        self.0.source.map(|node| node as usize)
    }
}

impl Model {
    /// The clips, in the order of their indices.
    pub fn clips(&self) -> impl ExactSizeIterator<Item = &Clip> + Clone {
        self.0.clips.iter().map(|clip| &**clip)
    }

    /// The bones, parents first, in the order of their indices. Every node of a file is a bone.
    #[doc(alias("skeleton", "joints"))]
    pub fn bones(&self) -> impl ExactSizeIterator<Item = BoneInfo<'_>> + Clone {
        self.0.bones.iter().map(BoneInfo)
    }

    /// The names of the parts, which can be hidden and tinted.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.parts.iter().map(String::as_str)
    }

    /// Returns each of the model's materials.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = &Material> + Clone {
        self.0.materials.iter()
    }

    /// The names of the morph targets.
    #[doc(alias("blend_shapes", "shape_keys"))]
    pub fn morphs(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.morphs.iter().map(|morph| morph.name.as_str())
    }

    /// What was skipped or replaced while loading, as sentences.
    pub fn warnings(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.warnings.iter().map(String::as_str)
    }

    /// The number of triangles in all parts, at full detail.
    pub fn triangle_count(&self) -> usize {
        self.0.primitives.iter().map(|primitive| primitive.indices.len() / 3).sum()
    }

    /// The number of vertices in all parts, at full detail.
    pub fn vertex_count(&self) -> usize {
        self.0.primitives.iter().map(|primitive| primitive.positions.len()).sum()
    }

    /// The lowest and highest corners of the box around the rest pose; both 0 with no triangles.
    #[doc(alias("aabb", "bounding_box"))]
    pub fn bounds(&self) -> (Vec3, Vec3) {
        (self.0.min, self.0.max)
    }

    /// The box around the model `time` seconds into a clip, or at rest. It skins every vertex.
    ///
    /// # Panics
    /// If there is no clip with this index.
    pub fn bounds_at(&self, clip: Option<usize>, time: f32) -> (Vec3, Vec3) {
        CpuPose::new(&self.0, self.clip_at(clip), time).bounds(&self.0)
    }

    /// Every triangle's corners in model space, counter-clockwise from the front, `time` seconds
    /// into a clip or at rest. It skins every vertex; use it for colliders and tools.
    ///
    /// # Panics
    /// If there is no clip with this index.
    pub fn triangles_at(&self, clip: Option<usize>, time: f32) -> Vec<[Vec3; 3]> {
        let pose = CpuPose::new(&self.0, self.clip_at(clip), time);
        let mut triangles = Vec::with_capacity(self.triangle_count());
        for primitive in &self.0.primitives {
            let corners = primitive.indices.as_chunks::<3>().0.iter();
            triangles
                .extend(corners.map(|t| t.map(|index| pose.vertex(primitive, index as usize))));
        }
        triangles
    }

    /// Where a bone is in model space, `time` seconds into a clip or at rest.
    ///
    /// # Panics
    /// If there is no bone or no clip with this index.
    pub fn bone_position(&self, bone: usize, clip: Option<usize>, time: f32) -> Vec3 {
        let clip = self.clip_at(clip);
        let chain =
            std::iter::successors(Some(bone), |&index| BoneInfo(&self.0.bones[index]).parent());
        chain.fold(Vec3::ZERO, |point, index| {
            let rest = self.0.bones[index].rest;
            clip.map_or(rest, |clip| clip.bone(index as u32, rest, time)).transform_point(point)
        })
    }

    fn clip_at(&self, index: Option<usize>) -> Option<&Clip> {
        index.map(|index| &*self.0.clips[index])
    }
}
