//! Puts the parts of a piece and its custom LODs onto one skeleton, and joins the parts that are
//! shaded alike into one submesh (mesh batching).

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::mesh::{Lod, Shading, Submesh};
use super::piece::PieceKey;
use super::simplify::PreparedModel;
use super::vertex::{FullVertex, MorphDelta, snorm16};
use crate::look::outfit::CustomLod;
use crate::model::Model;
use crate::model::data::Joint;

/// A list of joints in which equal ones are kept once.
#[derive(Default)]
pub(super) struct JointList {
    joints: Vec<Joint>,
    indices: HashMap<(u32, [u32; 12]), usize>,
}

impl JointList {
    /// Returns the index of a joint, which is added if it is new.
    pub fn index_of(&mut self, joint: Joint) -> usize {
        let key = (joint.bone, joint.inverse_bind.to_cols_array().map(f32::to_bits));
        *self.indices.entry(key).or_insert_with(|| {
            self.joints.push(joint);
            self.joints.len() - 1
        })
    }

    pub fn into_vec(self) -> Vec<Joint> {
        self.joints
    }
}

/// Some parts of a model, with what is needed to express their vertices in a piece's joints and
/// morph deltas.
pub(crate) struct MergedModel<'a> {
    prepared: Arc<PreparedModel>,
    parts: Vec<usize>,
    tinted: &'a [bool],
    /// The piece's index for each of this model's joints.
    joints: Vec<usize>,
    /// Where this model's morph deltas start in the piece's list. With `None`, its morphs are
    /// fixed at their rest weights.
    first_delta: Option<u32>,
}

/// Collects the joints and morph deltas of every model in one piece.
pub(super) struct MeshMerger {
    pub main: Arc<PreparedModel>,
    pub joints: JointList,
    /// The main model's own deltas come first.
    pub deltas: Vec<MorphDelta>,
}

impl MeshMerger {
    pub fn new(main: Arc<PreparedModel>) -> Self {
        Self { deltas: main.deltas.clone(), main, joints: JointList::default() }
    }

    /// Adds parts of the main model, whose skeleton its custom LODs follow.
    pub fn main_model<'a>(&mut self, key: &'a PieceKey) -> MergedModel<'a> {
        let joints = self.main.model.0.joints.iter();
        MergedModel {
            prepared: Arc::clone(&self.main),
            parts: key.parts.iter().map(|&part| part as usize).collect(),
            tinted: &key.tinted,
            joints: joints.map(|&joint| self.joints.index_of(joint)).collect(),
            first_delta: (!key.is_attachment).then_some(0),
        }
    }

    /// Adds a custom LOD. Its morphs follow those of the main model that have the same names.
    pub fn custom_lod<'a>(&mut self, custom: &'a CustomLod) -> MergedModel<'a> {
        let prepared = Arc::new(PreparedModel::new(&custom.model));
        let first_delta = match_morphs_by_name(&custom.model, &self.main.model).map(|morphs| {
            let remapped =
                |delta: &MorphDelta| MorphDelta { morph: morphs[delta.morph as usize], ..*delta };
            let first = self.deltas.len() as u32;
            self.deltas.extend(prepared.deltas.iter().map(remapped));
            first
        });
        let joints = custom.model.0.joints.iter().zip(&custom.bones);
        let joints = joints.map(|(joint, &bone)| self.joints.index_of(Joint { bone, ..*joint }));
        MergedModel {
            parts: (0..prepared.parts.len()).collect(),
            prepared,
            tinted: &custom.tinted,
            joints: joints.collect(),
            first_delta,
        }
    }
}

/// Returns the main model's index for each of a custom LOD's morphs, or `None` if one is missing.
fn match_morphs_by_name(custom_lod: &Model, main: &Model) -> Option<Vec<u32>> {
    let find = |name: &str| main.0.morphs.iter().position(|morph| morph.name == name);
    custom_lod.0.morphs.iter().map(|morph| find(&morph.name).map(|index| index as u32)).collect()
}

pub(crate) fn largest_scale(matrix: &Affine3A) -> f32 {
    matrix.x_axis.length().max(matrix.y_axis.length()).max(matrix.z_axis.length())
}

impl MergedModel<'_> {
    /// Simplifies the parts in parallel, ahead of their use.
    pub fn simplify_parts(&self) {
        self.parts.par_iter().for_each(|&part| _ = self.prepared.part_indices(part, f32::INFINITY));
    }

    /// Adds the fewest triangles that stay within `error`, and returns their actual error.
    pub fn add_to(&self, submeshes: &mut Vec<Submesh>, error: f32) -> f32 {
        let mut submesh_of = vec![None; self.prepared.shadings.len()];
        let mut worst = 0.0f32;
        for &part in &self.parts {
            let vertices = &self.prepared.parts[part].vertices;
            let (own_error, indices) = self.prepared.part_indices(part, error);
            worst = worst.max(own_error);
            // For each vertex, this holds the submesh that it was last added to and its index
            // there.
            let mut placed = vec![(usize::MAX, 0); vertices.len()];
            for triangle in indices.chunks_exact(3) {
                let primitive = vertices[triangle[0] as usize].primitive as usize;
                let at = *submesh_of[primitive].get_or_insert_with(|| {
                    submesh_for(submeshes, &self.prepared.shadings[primitive])
                });
                for &index in triangle {
                    let (submesh, index) = (&mut submeshes[at], index as usize);
                    if placed[index].0 != at {
                        placed[index] = (at, submesh.vertices.len() as u32);
                        submesh.vertices.push(self.remap_vertex(vertices[index]));
                    }
                    submesh.indices.push(placed[index].1);
                }
            }
        }
        worst
    }

    /// Rewrites a vertex to use the piece's joints, tint and morph deltas.
    fn remap_vertex(&self, mut vertex: FullVertex) -> FullVertex {
        vertex.remap_joints(|joint| self.joints[joint]);
        vertex.base.metallic_roughness[2] =
            if self.tinted[vertex.primitive as usize] { 255 } else { 0 };
        if let Some(first) = self.first_delta {
            vertex.extra.delta_range[0] += first;
        } else if vertex.has_morphs() {
            let (mut position, mut normal) = (vertex.position(), vertex.normal());
            for delta in vertex.morph_deltas(&self.prepared.deltas) {
                let weight = self.prepared.model.0.morphs[delta.morph as usize].rest;
                position += weight * Vec3::from(delta.position);
                normal += weight * Vec3::from(delta.normal);
            }
            vertex.base.position = position.into();
            vertex.base.normal = snorm16(normal.normalize_or_zero().extend(0.0));
            vertex.extra.delta_range = [0, 0];
        }
        vertex
    }
}

/// Returns the index of the submesh that has this shading, adding one if needed.
pub(super) fn submesh_for(submeshes: &mut Vec<Submesh>, shading: &Shading) -> usize {
    submeshes.iter().position(|submesh| submesh.shading == *shading).unwrap_or_else(|| {
        let shading = shading.clone();
        submeshes.push(Submesh { shading, vertices: Vec::new(), indices: Vec::new() });
        submeshes.len() - 1
    })
}

/// Merges the models into one LOD with the fewest triangles that stay within `error`.
pub(super) fn merge_into_lod(merged: &[MergedModel<'_>], error: f32) -> Lod {
    let mut submeshes = Vec::new();
    let worst =
        merged.iter().map(|merged| merged.add_to(&mut submeshes, error)).fold(0.0, f32::max);
    Lod::new(worst, submeshes)
}
