//! Merges an outfit's model, attachments and custom LODs onto one skeleton, and joins the parts
//! that are shaded alike into one submesh (mesh batching).

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::mesh::{Lod, Submesh};
use super::simplify::{PreparedModel, PreparedModels};
use super::vertex::{FullVertex, MorphDelta, snorm16};
use crate::look::outfit::{CustomLod, Outfit, ResolvedAttachment};
use crate::model::Model;
use crate::model::data::Joint;

/// One of an outfit's models, with what is needed to express its vertices in the outfit's joints
/// and morph deltas.
pub(crate) struct MergedModel<'a> {
    prepared: Arc<PreparedModel>,
    /// Whether each part is hidden. The list is empty when every part is shown.
    hidden: &'a [bool],
    tinted: &'a [bool],
    /// The outfit's index for each of this model's joints.
    joints: Vec<usize>,
    /// Where this model's morph deltas start in the outfit's list. With `None`, its morphs are
    /// fixed at their rest weights.
    first_delta: Option<u32>,
    /// The factor from this model's units to those of the outfit's main model.
    scale: f32,
    flips_winding: bool,
}

/// Collects the joints and morph deltas of every model in one outfit.
pub(crate) struct MeshMerger<'a> {
    outfit: &'a Outfit,
    pub main: Arc<PreparedModel>,
    pub joints: Vec<Joint>,
    pub deltas: Vec<MorphDelta>,
    /// The index in `joints` of each bone and inverse bind matrix added so far.
    joint_indices: HashMap<(u32, [u32; 12]), usize>,
}

impl<'a> MeshMerger<'a> {
    pub fn new(outfit: &'a Outfit, prepared_models: &mut PreparedModels) -> Self {
        let main = prepared_models.get(&outfit.model);
        Self { outfit, main, joints: Vec::new(), deltas: Vec::new(), joint_indices: HashMap::new() }
    }

    /// Adds the outfit's main model, whose skeleton all the others follow.
    pub fn main_model(&mut self) -> MergedModel<'a> {
        let Outfit { model, hidden, tinted, .. } = self.outfit;
        let mut merged =
            self.add_model(Arc::clone(&self.main), model.0.joints.iter().copied(), tinted);
        (merged.hidden, merged.first_delta) = (hidden, Some(self.deltas.len() as u32));
        self.deltas.extend(&merged.prepared.deltas);
        merged
    }

    /// Adds an attachment, which is held in its rest pose and follows one bone rigidly.
    pub fn attachment(
        &mut self,
        attachment: &'a ResolvedAttachment,
        prepared_models: &mut PreparedModels,
    ) -> MergedModel<'a> {
        let rest = attachment.model.0.bone_matrices(None, 0.0);
        let joints = attachment.model.0.joints.iter().map(|joint| Joint {
            bone: attachment.bone,
            inverse_bind: attachment.offset * rest[joint.bone as usize] * joint.inverse_bind,
        });
        let mut merged =
            self.add_model(prepared_models.get(&attachment.model), joints, &attachment.tinted);
        let to_main = self.main.motion_range.poses[0][attachment.bone as usize] * attachment.offset;
        merged.scale = largest_scale(&to_main);
        merged.flips_winding ^= to_main.matrix3.determinant() < 0.0;
        merged
    }

    /// Adds a custom LOD. Its morphs follow those of the main model that have the same names.
    pub fn custom_lod(
        &mut self,
        custom: &'a CustomLod,
        prepared_models: &mut PreparedModels,
    ) -> MergedModel<'a> {
        let joints = custom.model.0.joints.iter().zip(&custom.bones);
        let joints = joints.map(|(joint, &bone)| Joint { bone, ..*joint });
        let mut merged = self.add_model(prepared_models.get(&custom.model), joints, &custom.tinted);
        merged.hidden = &custom.hidden;
        if let Some(morphs) = match_morphs_by_name(&custom.model, &self.outfit.model) {
            merged.first_delta = Some(self.deltas.len() as u32);
            let remapped =
                |delta: &MorphDelta| MorphDelta { morph: morphs[delta.morph as usize], ..*delta };
            self.deltas.extend(merged.prepared.deltas.iter().map(remapped));
        }
        merged
    }

    fn add_model(
        &mut self,
        prepared: Arc<PreparedModel>,
        joints: impl Iterator<Item = Joint>,
        tinted: &'a [bool],
    ) -> MergedModel<'a> {
        let joints = joints.map(|joint| {
            let key = (joint.bone, joint.inverse_bind.to_cols_array().map(f32::to_bits));
            *self.joint_indices.entry(key).or_insert_with(|| {
                self.joints.push(joint);
                self.joints.len() - 1
            })
        });
        MergedModel {
            prepared,
            hidden: &[],
            tinted,
            joints: joints.collect(),
            first_delta: None,
            scale: 1.0,
            flips_winding: self.outfit.base.matrix3.determinant() < 0.0,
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
    fn shown_parts(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.prepared.parts.len()).filter(|&part| self.hidden.get(part) != Some(&true))
    }

    /// Simplifies the shown parts in parallel, ahead of their use.
    pub fn simplify_parts(&self) {
        let shown_parts: Vec<usize> = self.shown_parts().collect();
        shown_parts
            .into_par_iter()
            .for_each(|part| _ = self.prepared.part_indices(part, f32::INFINITY));
    }

    /// Adds the fewest triangles that stay within `error`, and returns their actual error.
    pub fn add_to(&self, submeshes: &mut Vec<Submesh>, error: f32) -> f32 {
        let mut submesh_of = vec![None; self.prepared.shadings.len()];
        let mut worst = 0.0f32;
        for part in self.shown_parts() {
            let vertices = &self.prepared.parts[part].vertices;
            let (own_error, indices) = self.prepared.part_indices(part, error / self.scale);
            worst = worst.max(own_error * self.scale);
            // For each vertex, this holds the submesh that it was last added to and its index
            // there.
            let mut placed = vec![(usize::MAX, 0); vertices.len()];
            for triangle in indices.chunks_exact(3) {
                let primitive = vertices[triangle[0] as usize].primitive as usize;
                let at = *submesh_of[primitive]
                    .get_or_insert_with(|| self.submesh_for(submeshes, primitive));
                for corner in if self.flips_winding { [0, 2, 1] } else { [0, 1, 2] } {
                    let (submesh, index) = (&mut submeshes[at], triangle[corner] as usize);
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

    /// Returns the index of the submesh that is shaded like `primitive`, adding one if needed.
    fn submesh_for(&self, submeshes: &mut Vec<Submesh>, primitive: usize) -> usize {
        let shading = self.prepared.shadings[primitive].clone();
        submeshes.iter().position(|submesh| submesh.shading == shading).unwrap_or_else(|| {
            submeshes.push(Submesh { shading, vertices: Vec::new(), indices: Vec::new() });
            submeshes.len() - 1
        })
    }

    /// Rewrites a vertex to use the outfit's joints, tint and morph deltas.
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

/// Merges the models into one LOD with the fewest triangles that stay within `error`.
pub(super) fn merge_into_lod(merged: &[MergedModel<'_>], error: f32) -> Lod {
    let mut submeshes = Vec::new();
    let worst =
        merged.iter().map(|merged| merged.add_to(&mut submeshes, error)).fold(0.0, f32::max);
    Lod::new(worst, submeshes)
}
