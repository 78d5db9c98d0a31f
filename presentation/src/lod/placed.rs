//! Copies the LODs of pieces into the meshes of a batch, on the batch's joints and with the bits
//! that say which figures show each vertex.

use glam::Affine3A;

use super::merge::{JointList, largest_scale, submesh_for};
use super::mesh::{Lod, Submesh};
use super::piece::Piece;
use super::visibility::{ALWAYS, VisibilityBits};
use crate::look::batch::Batch;
use crate::look::outfit::ResolvedAttachment;
use crate::model::Model;
use crate::model::data::Joint;

/// An octahedron is shown with any part that has this share of the area of its largest one.
const BULK_SHARE: f32 = 0.25;

/// A piece in its place in one batch.
pub(super) struct PlacedPiece<'a> {
    pub piece: &'a Piece,
    /// The factor from the piece's units to those of the batch's model.
    pub scale: f32,
    /// The surface area of what some figure shows of it, in the units of the batch's model.
    pub area: f32,
    /// The batch's index for each of the piece's joints.
    joints: Vec<usize>,
    /// The bits of each primitive of its model, and then the same for each custom LOD's model.
    primitive_bits: Vec<Vec<u32>>,
    /// The bits of a LOD that stands for all its parts together.
    bulk_bits: u32,
    flips_winding: bool,
    shows_covered: bool,
}

impl<'a> PlacedPiece<'a> {
    /// Places some parts of the batch's own model, or returns `None` if no figure shows them.
    pub fn parts(
        piece: &'a Piece,
        batch: &Batch,
        bits: &VisibilityBits,
        joints: &mut JointList,
    ) -> Option<Self> {
        let areas = piece.areas.iter().map(|&(part, area)| (bits.parts[part as usize], area));
        let shown = areas.filter(|&(bit, _)| bit != 0);
        let largest = shown.clone().map(|(_, area)| area).reduce(f32::max);
        let largest = largest.or((!batch.common.custom_lods.is_empty()).then_some(0.0))?;
        let bulk = shown.clone().filter(|&(_, area)| area >= BULK_SHARE * largest);

        let mut first_part = 0;
        let of_primitives = |model: &Model| {
            let own = &bits.parts[first_part..];
            first_part += model.0.parts.len();
            model.0.primitives.iter().map(|primitive| own[primitive.part as usize]).collect()
        };
        let custom = batch.common.custom_lods.iter().map(|lod| &lod.model);
        let models = [&batch.common.model].into_iter().chain(custom);
        Some(Self {
            piece,
            scale: 1.0,
            area: shown.map(|(_, area)| area).sum(),
            joints: piece.joints.iter().map(|&joint| joints.index_of(joint)).collect(),
            primitive_bits: models.map(of_primitives).collect(),
            bulk_bits: bulk.fold(0, |all, (bit, _)| all | bit),
            flips_winding: batch.common.orientation.determinant() < 0.0,
            shows_covered: batch.splits_groups,
        })
    }

    /// Places an attachment, which is held in its rest pose and follows one bone rigidly.
    /// `bone_matrix` is that bone's in the reference pose.
    pub fn attachment(
        piece: &'a Piece,
        batch: &Batch,
        (attachment, bit): (&ResolvedAttachment, u32),
        bone_matrix: Affine3A,
        joints: &mut JointList,
    ) -> Self {
        let rest = attachment.model.0.bone_matrices(None, 0.0);
        let on_bone = |joint: &Joint| Joint {
            bone: attachment.bone,
            inverse_bind: attachment.offset * rest[joint.bone as usize] * joint.inverse_bind,
        };
        let to_main = bone_matrix * attachment.offset;
        let scale = largest_scale(&to_main);
        Self {
            piece,
            scale,
            area: piece.area() * scale * scale,
            joints: piece.joints.iter().map(|joint| joints.index_of(on_bone(joint))).collect(),
            primitive_bits: vec![vec![bit; attachment.model.0.primitives.len()]],
            bulk_bits: bit,
            flips_winding: (batch.common.orientation.determinant() < 0.0)
                != (to_main.matrix3.determinant() < 0.0),
            shows_covered: false,
        }
    }

    /// Returns whether every figure of the batch shows the bulk of it.
    pub fn is_always_shown(&self) -> bool {
        self.bulk_bits & ALWAYS != 0
    }

    /// Adds the triangles of one of its LODs that some figure shows.
    pub fn add_to(&self, submeshes: &mut Vec<Submesh>, lod_index: usize) {
        let lod = &self.piece.lods[lod_index];
        let primitive_bits = self.primitive_bits.get(lod_index).unwrap_or(&self.primitive_bits[0]);
        let covered = lod.covered.iter().filter(|_| self.shows_covered);
        for source in lod.submeshes.iter().chain(covered) {
            self.add_submesh(submeshes, source, lod, primitive_bits);
        }
    }

    fn add_submesh(&self, submeshes: &mut Vec<Submesh>, source: &Submesh, lod: &Lod, bits: &[u32]) {
        let mut target = None;
        // For each vertex, this holds the bits that it was last added with and its index then.
        let mut placed = vec![(0, 0); source.vertices.len()];
        for triangle in source.indices.chunks_exact(3) {
            let of_corner = |at: usize| source.vertices[triangle[at] as usize].primitive as usize;
            let [first, second, third] = [0, 1, 2].map(|corner| bits[of_corner(corner)]);
            // A far LOD's triangle can span parts, and then belongs to that of most of its corners.
            let own = if second == third { second } else { first };
            let visibility = if lod.is_octahedron { self.bulk_bits } else { own };
            if visibility == 0 {
                continue;
            }
            let at = *target.get_or_insert_with(|| submesh_for(submeshes, &source.shading));
            let submesh = &mut submeshes[at];
            for corner in if self.flips_winding { [0, 2, 1] } else { [0, 1, 2] } {
                let index = triangle[corner] as usize;
                if placed[index].0 != visibility {
                    placed[index] = (visibility, submesh.vertices.len() as u32);
                    let mut vertex = source.vertices[index];
                    vertex.remap_joints(|joint| self.joints[joint]);
                    vertex.base.visibility = visibility;
                    submesh.vertices.push(vertex);
                }
                submesh.indices.push(placed[index].1);
            }
        }
    }
}
