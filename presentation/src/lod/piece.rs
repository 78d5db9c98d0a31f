//! A piece is what LODs are made for: a set of a model's parts, or the whole model of an
//! attachment. Every batch that shows a piece uses the same LODs.

use std::sync::{Arc, OnceLock};

use glam::Vec3;

use super::generate::LodGenerator;
use super::merge::{MeshMerger, merge_into_lod};
use super::mesh::{Lod, Submesh, triangle_count};
use super::raster::{area_vector, triangle};
use super::simplify::PreparedModel;
use super::skinning::{self, Skinner};
use super::vertex::MorphDelta;
use crate::look::batch::Batch;
use crate::look::outfit::{CustomLod, ResolvedAttachment};
use crate::model::Model;
use crate::model::data::Joint;

/// A mesh with at most this many triangles gets no generated LODs.
const FEW_TRIANGLES: usize = 12;

/// A model that is prepared on first use, once for all its pieces.
pub(crate) struct LazyModel {
    model: Model,
    prepared: OnceLock<Arc<PreparedModel>>,
}

impl LazyModel {
    pub fn new(model: Model) -> Self {
        Self { model, prepared: OnceLock::new() }
    }

    pub(super) fn prepared(&self) -> &Arc<PreparedModel> {
        self.prepared.get_or_init(|| Arc::new(PreparedModel::new(&self.model)))
    }
}

/// Says which piece of a model is meant.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PieceKey {
    pub parts: Vec<u32>,
    /// This says for each primitive of the model whether the figure's tint colours it.
    pub tinted: Vec<bool>,
    /// These hide nothing. With any, they are the piece's LODs.
    pub custom_lods: Vec<CustomLod>,
    /// An attachment's morphs stay at their rest weights.
    pub is_attachment: bool,
}

impl PieceKey {
    /// Lists the pieces of a batch's own model, with those that no figure shows yet.
    pub fn of_parts(batch: &Batch) -> impl Iterator<Item = Self> + '_ {
        let showing_all =
            |lod: &CustomLod| CustomLod { hidden: vec![false; lod.hidden.len()], ..lod.clone() };
        batch.groups.sets().into_iter().map(move |parts| Self {
            parts,
            tinted: batch.common.tinted.clone(),
            custom_lods: batch.common.custom_lods.iter().map(showing_all).collect(),
            is_attachment: false,
        })
    }

    pub fn of_attachment(attachment: &ResolvedAttachment) -> Self {
        Self {
            parts: (0..attachment.model.0.parts.len() as u32).collect(),
            tinted: attachment.tinted.clone(),
            custom_lods: Vec::new(),
            is_attachment: true,
        }
    }

    /// Returns whether making the piece takes next to no time.
    pub fn is_trivial(&self, model: &Model) -> bool {
        let indices = model.0.primitives.iter().map(|primitive| primitive.indices.len());
        self.custom_lods.is_empty() && indices.sum::<usize>() <= 3 * FEW_TRIANGLES
    }
}

/// The LODs of one piece, in the units of its own model.
pub(crate) struct Piece {
    /// The LODs run from finest to coarsest, and there is always one.
    pub lods: Vec<Lod>,
    pub joints: Vec<Joint>,
    /// These are the morph deltas of its custom LODs. They are numbered after those of the model.
    pub custom_deltas: Vec<MorphDelta>,
    /// This holds the index and the surface area of each of its parts.
    pub areas: Vec<(u32, f32)>,
    /// This is the longest side of its bounding box.
    pub size: f32,
}

impl Piece {
    /// Makes the piece, or returns `None` if it has more joints than a vertex can index.
    pub fn new(model: &LazyModel, key: &PieceKey) -> Option<Self> {
        let mut merger = MeshMerger::new(Arc::clone(model.prepared()));
        let main = [merger.main_model(key)];
        let custom_lods: Vec<_> = key.custom_lods.iter().map(|it| merger.custom_lod(it)).collect();
        let MeshMerger { main: prepared, joints, mut deltas } = merger;
        let joints = joints.into_vec();
        if joints.len() > usize::from(u16::MAX) {
            return None;
        }

        let skinner = Skinner::new(&prepared.motion_range, &joints);
        let full = merge_into_lod(&main, 0.0);
        let positions = |submesh: &Submesh| -> Vec<Vec3> {
            submesh.vertices.iter().map(|vertex| skinner.position(vertex)).collect()
        };
        let positions: Vec<Vec<Vec3>> = full.submeshes.iter().map(positions).collect();
        let size = skinning::longest_side(positions.iter().flatten().copied());
        let areas = part_areas(&model.model, &key.parts, &full.submeshes, &positions);
        let needs_lods = triangle_count(&full.submeshes) > FEW_TRIANGLES && size.is_normal();
        let mut lods = vec![full];
        lods.extend(custom_lods.into_iter().map(|custom| merge_into_lod(&[custom], 0.0)));
        if key.custom_lods.is_empty() && needs_lods {
            let generator = LodGenerator {
                skinner: &skinner,
                deltas: &deltas,
                parent_joints: skinning::parent_joints(&model.model.0, &joints),
                size,
            };
            generator.append_lods(&mut lods, &main);
        }
        let custom_deltas = deltas.split_off(prepared.deltas.len());
        Some(Self { lods, joints, custom_deltas, areas, size })
    }

    pub fn area(&self) -> f32 {
        self.areas.iter().map(|&(_, area)| area).sum()
    }
}

/// Measures each of `parts`, which are sorted. `positions` has those of each submesh's vertices.
fn part_areas(
    model: &Model,
    parts: &[u32],
    submeshes: &[Submesh],
    positions: &[Vec<Vec3>],
) -> Vec<(u32, f32)> {
    let mut areas: Vec<(u32, f32)> = parts.iter().map(|&part| (part, 0.0)).collect();
    for (submesh, positions) in submeshes.iter().zip(positions) {
        for face in 0..submesh.indices.len() as u32 / 3 {
            let corners = triangle(&submesh.indices, face);
            let part = model.0.primitives[submesh.vertices[corners[0]].primitive as usize].part;
            if let Ok(at) = parts.binary_search(&part) {
                areas[at].1 += 0.5 * area_vector(positions, corners).length();
            }
        }
    }
    areas
}
