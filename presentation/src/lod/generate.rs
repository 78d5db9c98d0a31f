//! Generates a piece's LODs: makes a candidate for each of a list of sizes on screen, and keeps
//! those that save enough triangles.
//!
//! A LOD's error is the model's size divided by the size in pixels that it is made for. The cull
//! shader selects by that error, so the constants here set how far away each LOD is used.

use rayon::prelude::*;

use super::bake::bake_colors;
use super::merge::{MergedModel, merge_into_lod};
use super::mesh::{Lod, Shading, Submesh, triangle_count};
use super::octahedron;
use super::proxy::{ProxyMesh, ProxySimplifier};
use super::reference_views::ReferenceViews;
use super::skinning::Skinner;
use super::vertex::MorphDelta;

/// A near LOD is tried for each of these sizes. Each is the width of a figure, in pixels, at which
/// the LOD's error is one pixel.
const NEAR_LOD_PIXELS: [f32; 6] = [512.0, 256.0, 128.0, 64.0, 32.0, 16.0];
/// A far LOD is tried for each of these sizes, which are measured like those of near LODs.
const FAR_LOD_PIXELS: [f32; 8] = [68.0, 48.0, 34.0, 24.0, 17.0, 12.0, 8.5, 6.0];
/// A mesh with fewer triangles than this tries every other one of those sizes, since neighbouring
/// ones would come out nearly the same.
const SMALL_MESH_TRIANGLES: usize = 256;
/// The octahedron is made for a figure that is this many pixels wide.
const OCTAHEDRON_PIXELS: f32 = 4.0;
/// A LOD is worth its draws only if it costs at most this share of the one before.
const MAX_COST_RATIO: f32 = 0.75;

/// Generates the LODs of a piece that has no custom ones.
pub(super) struct LodGenerator<'a> {
    pub skinner: &'a Skinner,
    pub deltas: &'a [MorphDelta],
    pub parent_joints: Vec<Option<usize>>,
    /// The longest side of the piece's bounding box, in the model's units.
    pub size: f32,
}

impl LodGenerator<'_> {
    /// Appends the near and far LODs that are worth drawing to `lods`, which holds LOD 0.
    pub fn append_lods(&self, lods: &mut Vec<Lod>, merged: &[MergedModel<'_>]) {
        merged.iter().for_each(MergedModel::simplify_parts);
        let mut candidates = self.far_lods(merge_into_lod(merged, self.size / 200.0).submeshes);
        let first_far = candidates.iter().map(|lod| lod.error).fold(f32::INFINITY, f32::min);
        for error in NEAR_LOD_PIXELS.map(|pixels| self.size / pixels) {
            if error < first_far {
                let mut submeshes = merge_into_lod(merged, error).submeshes;
                for submesh in &mut submeshes {
                    self.skinner.reduce_influences(&mut submesh.vertices, 0.5 * error);
                }
                candidates.push(Lod::new(error, submeshes));
            }
        }
        candidates.sort_by(|a, b| a.error.total_cmp(&b.error));
        for lod in candidates.into_iter().filter(|lod| !lod.submeshes.is_empty()) {
            if lods.last().is_some_and(|finer| cost(&lod) <= MAX_COST_RATIO * cost(finer)) {
                // Of two LODs with the same error, only the coarser would ever be chosen.
                lods.pop_if(|finer| finer.error >= lod.error);
                lods.push(lod);
            }
        }
    }

    /// Makes the far LODs and the octahedron from a lightly simplified copy of the piece.
    fn far_lods(&self, submeshes: Vec<Submesh>) -> Vec<Lod> {
        let reference = ReferenceViews::new(&submeshes, self.skinner);
        if reference.coverage == 0.0 {
            return Vec::new();
        }
        let simplifier = ProxySimplifier::new(&reference, self.skinner, self.deltas, self.size);
        let step = if reference.indices.len() < 3 * SMALL_MESH_TRIANGLES { 2 } else { 1 };
        let proxies = FAR_LOD_PIXELS.par_iter().step_by(step).filter_map(|pixels| {
            let error = self.size / pixels;
            Some(self.proxy_to_lod(&reference, simplifier.simplify(error)?, error))
        });
        let mut lods: Vec<Lod> = proxies.collect();
        let error = self.size / OCTAHEDRON_PIXELS;
        lods.extend(octahedron::fit(&reference, self.skinner).map(|proxy| Lod {
            is_octahedron: true,
            ..self.proxy_to_lod(&reference, proxy, error)
        }));
        lods
    }

    /// Turns a proxy mesh into a LOD: drops the morphs, influences and bones that `error` hides,
    /// and bakes its colours.
    fn proxy_to_lod(&self, reference: &ReferenceViews, mut proxy: ProxyMesh, error: f32) -> Lod {
        for (vertex, &position) in proxy.vertices.iter_mut().zip(&proxy.positions) {
            let to_reference = self.skinner.to_reference_pose(vertex);
            let length =
                |delta: &MorphDelta| to_reference.transform_vector3(delta.position.into()).length();
            if vertex.morph_deltas(self.deltas).iter().map(length).sum::<f32>() < 0.5 * error {
                vertex.extra.delta_range = [0, 0];
            }
            self.skinner.set_position(vertex, position);
        }
        self.skinner.reduce_influences(&mut proxy.vertices, 0.7 * error);
        self.skinner.reduce_bones(&mut proxy.vertices, &self.parent_joints, 0.3 * error);
        let baked = bake_colors(reference, &proxy, self.skinner, error);
        Lod {
            covered: baked.covered,
            ..Lod::new(error.max(baked.color_error), vec![baked.submesh])
        }
    }
}

/// Estimates the cost of drawing a LOD, in textured triangles. Baked ones are cheaper.
pub(super) fn cost(lod: &Lod) -> f32 {
    let is_baked =
        lod.submeshes.iter().all(|submesh| matches!(submesh.shading, Shading::Baked { .. }));
    triangle_count(&lod.submeshes) as f32 * if is_baked { 0.7 } else { 1.0 }
}
