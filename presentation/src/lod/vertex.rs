//! Defines the packed vertex formats that the GPU reads, and access to their skinning influences.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::model::region::SLOTS;

/// The vertex attributes that every mesh has.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    pub position: [f32; 3],
    /// A figure shows the vertex if it has one of these bits. They are 0 until a batch is joined.
    pub visibility: u32,
    /// The joints are sorted by falling weight. A joint with no weight is 0.
    pub joints: [u16; 4],
    pub weights: [u16; 4],
    /// A baked mesh stores eight signed bytes here instead: the face's normal and smoothness, and
    /// then the vertex's normal. In both, the last sign bit can mark a vertex as mirrored at rest.
    pub normal: [i16; 4],
    /// The colour is linear, and has the material's base colour multiplied in.
    pub color: [u16; 4],
    /// The four bytes are metalness, roughness, the tint's share, and how unlit the vertex is.
    pub metallic_roughness: [u8; 4],
    /// A baked mesh stores four half floats here instead: emitted light, and then occlusion.
    pub uv: [f32; 2],
}

/// The vertex attributes that few meshes have. They are a second vertex stream, so that other
/// meshes do not pay for them.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ExtraVertex {
    pub tangent: [i16; 4],
    pub second_uv: [f32; 2],
    pub joints: [u16; 4],
    pub weights: [u16; 4],
    /// The index of the vertex's first morph delta, and how many it has.
    pub delta_range: [u32; 2],
}

/// What a vertex holds for each of the four regions. It is a third vertex stream, which only meshes
/// with regions have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct RegionVertex {
    /// Each is the square root of the region's mean colour, and then the channel of the region map
    /// that multiplies its weight. A baked mesh stores instead the share of the face's red, green
    /// and blue that comes from the region, and then how much of the figure's colour replaces that.
    pub slots: [[u8; 4]; SLOTS],
    /// A baked mesh stores each region's share of the emitted light here.
    pub weights: [u8; SLOTS],
}

/// The offsets that one morph target adds to one vertex at weight 1.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MorphDelta {
    pub position: [f32; 3],
    pub morph: u32,
    pub normal: [f32; 3],
    pub unused: u32,
}

/// All the streams of one vertex, kept together while LODs are built.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FullVertex {
    pub base: Vertex,
    pub extra: ExtraVertex,
    pub regions: RegionVertex,
    /// The index of the model's primitive that the vertex came from.
    pub primitive: u32,
}

impl FullVertex {
    pub fn position(&self) -> Vec3 {
        self.base.position.into()
    }

    pub fn normal(&self) -> Vec3 {
        Vec4::from_array(self.base.normal.map(f32::from)).truncate() / 32767.0
    }

    pub fn color(&self) -> Vec4 {
        Vec4::from_array(self.base.color.map(f32::from)) / 65535.0
    }

    /// Returns the vertex's joints and their weights, heaviest first.
    pub fn influences(&self) -> impl Iterator<Item = (usize, f32)> + '_ {
        let joints = self.base.joints.iter().chain(&self.extra.joints);
        let weights = self.base.weights.iter().chain(&self.extra.weights);
        let influences = joints.zip(weights).take_while(|&(_, &weight)| weight != 0);
        influences.map(|(&joint, &weight)| (usize::from(joint), f32::from(weight) / 65535.0))
    }

    /// Sets up to eight joints, in any order. Repeated ones are added up, and the weights are made
    /// to sum to exactly 1.
    pub fn set_influences(&mut self, influences: impl Iterator<Item = (usize, f32)>) {
        let mut all = [(0, 0.0f32); 8];
        let mut count = 0;
        for (joint, weight) in influences.filter(|&(_, weight)| weight > 0.0).take(8) {
            let at = all[..count].iter().position(|&(known, _)| known == joint).unwrap_or(count);
            all[at] = (joint, all[at].1 + weight);
            count = count.max(at + 1);
        }
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f32 = all.iter().map(|&(_, weight)| weight).sum();
        let mut weights = all.map(|(_, weight)| (weight / total * 65535.0) as u16);
        weights[0] = u16::MAX - weights[1..].iter().sum::<u16>();
        for index in 0..4 {
            let joint = |at: usize| if weights[at] == 0 { 0 } else { all[at].0 as u16 };
            (self.base.joints[index], self.base.weights[index]) = (joint(index), weights[index]);
            self.extra.joints[index] = joint(index + 4);
            self.extra.weights[index] = weights[index + 4];
        }
    }

    pub fn remap_joints(&mut self, new_index: impl Fn(usize) -> usize) {
        let joints = self.base.joints.iter_mut().chain(&mut self.extra.joints);
        for (joint, &weight) in joints.zip(self.base.weights.iter().chain(&self.extra.weights)) {
            if weight != 0 {
                *joint = new_index(usize::from(*joint)) as u16;
            }
        }
    }

    pub fn has_morphs(&self) -> bool {
        self.extra.delta_range[1] != 0
    }

    /// Returns this vertex's own deltas from the whole list.
    pub fn morph_deltas<'a>(&self, all: &'a [MorphDelta]) -> &'a [MorphDelta] {
        let [first, count] = self.extra.delta_range;
        &all[first as usize..][..count as usize]
    }
}

pub(crate) fn snorm16(value: Vec4) -> [i16; 4] {
    (value * 32767.0).round().to_array().map(|value| value as i16)
}

pub(crate) fn unorm16(value: Vec4) -> [u16; 4] {
    (value * 65535.0 + 0.5).to_array().map(|value| value as u16)
}
