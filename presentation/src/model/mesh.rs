//! Triangles with one material.

use glam::{Vec2, Vec3, Vec4};

/// An indexed triangle list, counter-clockwise from the front in the rest pose. Each attribute
/// has one entry for each position, or none where it says so.
#[derive(Clone, Debug, Default)]
pub(crate) struct Primitive {
    pub part: u32,
    pub material: u32,
    pub positions: Vec<Vec3>,
    /// Empty for flat shading, which takes each triangle's own normal.
    pub normals: Vec<Vec3>,
    /// May be empty; normal maps then use screen-space derivatives.
    pub tangents: Vec<Vec4>,
    /// Either set may be empty.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear. May be empty.
    pub colors: Vec<Vec4>,
    /// One or two sets, the heaviest joints first. A vertex's weights sum to 1 over all sets.
    pub influences: Vec<Vec<Influences>>,
    pub targets: Vec<MorphTarget>,
    pub indices: Vec<u32>,
}

/// Four of the model's joints, and their pull on one vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Influences {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

/// Offsets that are added, times the weight of the model's morph, before skinning.
#[derive(Clone, Debug)]
pub(crate) struct MorphTarget {
    pub morph: u32,
    pub positions: Vec<Vec3>,
    /// May be empty.
    pub normals: Vec<Vec3>,
}
