//! Defines one LOD's geometry: a list of submeshes, each of which is shaded in one way.

use super::vertex::FullVertex;
use crate::model::material::Material;

/// One level of detail of a piece or a batch.
pub(crate) struct Lod {
    /// The geometric error, in the model's units. The cull shader may choose this LOD wherever
    /// that much error is allowed.
    pub error: f32,
    pub submeshes: Vec<Submesh>,
    /// The LOD uses only this many joints from the start of the chain's list.
    pub joints: usize,
    /// These triangles of a piece are needed only if a part that covers them is hidden.
    pub covered: Option<Submesh>,
    /// An octahedron's triangles belong to no one part.
    pub is_octahedron: bool,
}

impl Lod {
    pub(super) fn new(error: f32, submeshes: Vec<Submesh>) -> Self {
        Self { error, submeshes, joints: 0, covered: None, is_octahedron: false }
    }
}

/// How a mesh is shaded. Parts that agree on it share a draw.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shading {
    /// The mesh is shaded by a material, without the factors that are stored in the vertices.
    ///
    /// `atlas` is set if its maps never repeat, so that their smallest mipmaps would only mix
    /// unrelated UV islands.
    Material { material: Box<Material>, flat: bool, tangents: bool, atlas: bool },
    /// Each triangle has a baked colour and normal, which its first (provoking) vertex holds.
    Baked { translucent: bool },
}

/// The triangles of a LOD that share a shading, and so are drawn by one draw call.
#[derive(Clone, Debug)]
pub(crate) struct Submesh {
    pub shading: Shading,
    pub vertices: Vec<FullVertex>,
    pub indices: Vec<u32>,
}

impl Submesh {
    /// Returns the largest number of joints that any one vertex follows.
    pub fn max_influences(&self) -> usize {
        self.vertices.iter().map(|vertex| vertex.influences().count()).max().unwrap_or(1)
    }

    pub fn has_morphs(&self) -> bool {
        self.vertices.iter().any(FullVertex::has_morphs)
    }
}

pub(crate) fn triangle_count(submeshes: &[Submesh]) -> usize {
    submeshes.iter().map(|submesh| submesh.indices.len() / 3).sum()
}
