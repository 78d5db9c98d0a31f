//! Vertices as the GPU reads them, and meshes of them.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::model::material::Material;

/// What every mesh has.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    pub position: [f32; 3],
    /// The heaviest first. A joint with no weight is 0.
    pub joints: [u16; 4],
    pub weights: [u16; 4],
    /// In a painted mesh, eight bytes instead: the face's normal and roundness, and its own normal.
    pub normal: [i16; 4],
    /// Linear, with the material's base colour multiplied in.
    pub color: [u16; 4],
    /// Metalness, roughness, the tint's share, and how unlit it is.
    pub finish: [u8; 4],
    /// In a painted mesh, four half floats instead: emitted light, and occlusion.
    pub uv: [f32; 2],
}

/// What few meshes have. It is a second stream, so that the others do not pay for it.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Extra {
    pub tangent: [i16; 4],
    pub second_uv: [f32; 2],
    pub joints: [u16; 4],
    pub weights: [u16; 4],
    /// The first of its shifts, and how many it has.
    pub shifts: [u32; 2],
}

/// What one morph does to one vertex.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Shift {
    pub position: [f32; 3],
    pub morph: u32,
    pub normal: [f32; 3],
    pub unused: u32,
}

/// A whole vertex, while levels are made.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Corner {
    pub vertex: Vertex,
    pub extra: Extra,
    /// The model's primitive that it came from.
    pub primitive: u32,
}

impl Corner {
    pub fn position(&self) -> Vec3 {
        self.vertex.position.into()
    }

    pub fn normal(&self) -> Vec3 {
        Vec4::from_array(self.vertex.normal.map(f32::from)).truncate() / 32767.0
    }

    pub fn color(&self) -> Vec4 {
        Vec4::from_array(self.vertex.color.map(f32::from)) / 65535.0
    }

    /// Its joints and their weights, heaviest first.
    pub fn pulls(&self) -> impl Iterator<Item = (usize, f32)> + '_ {
        let joints = self.vertex.joints.iter().chain(&self.extra.joints);
        let weights = self.vertex.weights.iter().chain(&self.extra.weights);
        let pulls = joints.zip(weights).take_while(|&(_, &weight)| weight != 0);
        pulls.map(|(&joint, &weight)| (usize::from(joint), f32::from(weight) / 65535.0))
    }

    /// Sets up to eight joints, in any order. Repeated ones are added up, and the weights are made
    /// to sum to exactly 1.
    pub fn set_pulls(&mut self, pulls: impl Iterator<Item = (usize, f32)>) {
        let mut all = [(0, 0.0f32); 8];
        let mut count = 0;
        for (joint, weight) in pulls.filter(|&(_, weight)| weight > 0.0).take(8) {
            let at = all[..count].iter().position(|&(held, _)| held == joint).unwrap_or(count);
            all[at] = (joint, all[at].1 + weight);
            count = count.max(at + 1);
        }
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f32 = all.iter().map(|&(_, weight)| weight).sum();
        let mut weights = all.map(|(_, weight)| (weight / total * 65535.0) as u16);
        weights[0] = u16::MAX - weights[1..].iter().sum::<u16>();
        for lane in 0..4 {
            let joint = |at: usize| if weights[at] == 0 { 0 } else { all[at].0 as u16 };
            (self.vertex.joints[lane], self.vertex.weights[lane]) = (joint(lane), weights[lane]);
            self.extra.joints[lane] = joint(lane + 4);
            self.extra.weights[lane] = weights[lane + 4];
        }
    }

    pub fn rename_joints(&mut self, name: impl Fn(usize) -> usize) {
        let joints = self.vertex.joints.iter_mut().chain(&mut self.extra.joints);
        for (joint, &weight) in joints.zip(self.vertex.weights.iter().chain(&self.extra.weights)) {
            if weight != 0 {
                *joint = name(usize::from(*joint)) as u16;
            }
        }
    }

    pub fn shifts<'a>(&self, all: &'a [Shift]) -> &'a [Shift] {
        let [first, count] = self.extra.shifts;
        &all[first as usize..][..count as usize]
    }
}

pub(crate) fn snorm16(value: Vec4) -> [i16; 4] {
    (value * 32767.0).round().to_array().map(|lane| lane as i16)
}

pub(crate) fn unorm16(value: Vec4) -> [u16; 4] {
    (value * 65535.0 + 0.5).to_array().map(|lane| lane as u16)
}

/// How a mesh is shaded. Parts that agree on it share a draw.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Coat {
    /// A material, less the factors that ride on the vertices.
    ///
    /// With `atlas`, its maps never repeat, so their smallest mipmaps would only mix its islands.
    Material { material: Box<Material>, flat: bool, tangents: bool, atlas: bool },
    /// Each triangle has the colour and normal of its first vertex.
    Painted { sheer: bool },
}

/// Triangles that one draw takes.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub coat: Coat,
    pub corners: Vec<Corner>,
    pub indices: Vec<u32>,
}

impl Piece {
    /// The most joints that any vertex follows.
    pub fn influences(&self) -> usize {
        self.corners.iter().map(|corner| corner.pulls().count()).max().unwrap_or(1)
    }

    pub fn has_morphs(&self) -> bool {
        self.corners.iter().any(|corner| corner.extra.shifts[1] != 0)
    }
}

pub(crate) fn triangles(pieces: &[Piece]) -> usize {
    pieces.iter().map(|piece| piece.indices.len() / 3).sum()
}
