//! Makes the proxy meshes of far LODs, by quadric simplification (meshoptimizer) of a whole piece
//! at once. Seams are ignored, because the colours are baked afterwards. Each proxy is then
//! inflated to cover as many pixels as the full mesh.

use std::collections::HashMap;

use glam::Vec3;
use meshopt::SimplifyOptions;

use super::raster::{area_vector, triangle};
use super::reference_views::ReferenceViews;
use super::shading::SurfaceSample;
use super::simplify::SILHOUETTE_ERROR_FACTOR;
use super::skinning::{MOTION_ATTRIBUTES, Skinner, bounding_box};
use super::valence::{BoundedMesh, optimize_vertex_cache};
use super::vertex::{FullVertex, MorphDelta};

const ATTRIBUTES: usize = MOTION_ATTRIBUTES + 4;
/// With fewer triangles than this the simplifier leaves shards, and the octahedron does better.
const MIN_TRIANGLES: usize = 14;

/// A coarse stand-in for a whole piece, before its colours are baked.
#[derive(Default)]
pub(super) struct ProxyMesh {
    pub vertices: Vec<FullVertex>,
    /// The position of each vertex in the reference pose.
    pub positions: Vec<Vec3>,
    /// The surface at each vertex, which colours the triangles that no view sees.
    pub samples: Vec<SurfaceSample>,
    pub indices: Vec<u32>,
}

/// The simplifier's input: the reference mesh, with the vertices that share a position and joints
/// welded into one.
pub(super) struct ProxySimplifier<'a> {
    reference: &'a ReferenceViews,
    /// For each welded vertex, the index of one of the reference mesh's vertices.
    origins: Vec<usize>,
    positions: Vec<[f32; 3]>,
    attributes: Vec<f32>,
    indices: Vec<u32>,
}

impl<'a> ProxySimplifier<'a> {
    pub fn new(
        reference: &'a ReferenceViews,
        skinner: &Skinner,
        deltas: &[MorphDelta],
        size: f32,
    ) -> Self {
        let mut known = HashMap::new();
        let (mut origins, mut appearances) = (Vec::new(), Vec::new());
        let welded = reference.vertices.iter().enumerate().map(|(index, vertex)| {
            let key = (vertex.base.position.map(f32::to_bits), vertex.base.joints);
            let at = *known.entry(key).or_insert_with(|| {
                origins.push(index);
                appearances.push((glam::Vec4::ZERO, 0.0));
                origins.len() - 1
            });
            appearances[at] = (
                appearances[at].0 + reference.samples[index].appearance(),
                appearances[at].1 + 1.0,
            );
            at as u32
        });
        let welded: Vec<u32> = welded.collect();
        let indices: Vec<u32> = reference.indices.iter().map(|&at| welded[at as usize]).collect();
        let positions = origins.iter().map(|&origin| reference.positions[origin]).collect();
        let mesh = BoundedMesh::new(positions, &indices, |at| &reference.vertices[origins[at]]);
        let mut attributes = Vec::with_capacity(ATTRIBUTES * mesh.origins.len());
        for &at in &mesh.origins {
            let ((sum, count), vertex) = (appearances[at], &reference.vertices[origins[at]]);
            attributes.extend((0.35 * sum / count).to_array());
            attributes.extend(skinner.motion_attributes(vertex, deltas, size));
        }
        Self {
            reference,
            origins: mesh.origins.iter().map(|&at| origins[at]).collect(),
            positions: mesh.positions.into_iter().map(Vec3::into).collect(),
            attributes,
            indices: mesh.indices,
        }
    }

    /// Returns a mesh within about `error` that covers as many pixels as the reference does, if
    /// there is one.
    pub fn simplify(&self, error: f32) -> Option<ProxyMesh> {
        let (mut indices, mut positions) = (self.indices.clone(), self.positions.clone());
        let count = meshopt::simplify_with_update(
            &mut indices,
            &mut positions,
            &mut self.attributes.clone(),
            &[1.0; ATTRIBUTES],
            4 * ATTRIBUTES,
            None,
            0,
            error / SILHOUETTE_ERROR_FACTOR,
            SimplifyOptions::ErrorAbsolute
                | SimplifyOptions::Permissive
                | SimplifyOptions::Prune
                | SimplifyOptions::ErrorClamped,
            None,
        );
        indices.truncate(count);
        if indices.len() < 3 * MIN_TRIANGLES {
            return None;
        }
        optimize_vertex_cache(&mut indices, positions.len());

        let mut proxy = ProxyMesh::default();
        let mut kept = vec![None; positions.len()];
        for index in indices.into_iter().map(|index| index as usize) {
            let at = *kept[index].get_or_insert_with(|| {
                proxy.vertices.push(self.reference.vertices[self.origins[index]]);
                proxy.samples.push(self.reference.samples[self.origins[index]]);
                proxy.positions.push(positions[index].into());
                proxy.positions.len() as u32 - 1
            });
            proxy.indices.push(at);
        }
        inflate(&mut proxy, self.reference, 0.5 * error);
        let scale = match_coverage(&mut proxy, self.reference);
        (0.8..1.25).contains(&scale).then_some(proxy)
    }
}

/// Moves vertices along their normals, by at most `max_offset`, to restore the reference's
/// coverage. Simplifying cuts corners, which would otherwise make a far crowd look thin.
fn inflate(proxy: &mut ProxyMesh, reference: &ReferenceViews, max_offset: f32) {
    let mut normals = vec![(Vec3::ZERO, 1e-30); proxy.positions.len()];
    for face in 0..proxy.indices.len() as u32 / 3 {
        let at = triangle(&proxy.indices, face);
        let area = area_vector(&proxy.positions, at);
        for at in at {
            normals[at] = (normals[at].0 + area, normals[at].1 + area.length());
        }
    }
    let inflated = |by: f32| -> Vec<Vec3> {
        let offset = |(&at, &(sum, total)): (&Vec3, &(Vec3, f32))| {
            at + by * (2.0 * sum / total).clamp_length_max(1.0)
        };
        proxy.positions.iter().zip(&normals).map(offset).collect()
    };
    let before = reference.rasterizer.coverage(&proxy.positions, &proxy.indices);
    let gain = reference.rasterizer.coverage(&inflated(max_offset), &proxy.indices) - before;
    if gain > 0.0 {
        proxy.positions =
            inflated(max_offset * ((reference.coverage - before) / gain).clamp(-0.5, 1.0));
    }
}

/// Scales a mesh about its middle until it covers as many pixels as the reference, and returns the
/// factor.
pub(super) fn match_coverage(proxy: &mut ProxyMesh, reference: &ReferenceViews) -> f32 {
    let covered = reference.rasterizer.coverage(&proxy.positions, &proxy.indices);
    let scale = (reference.coverage / covered.max(1.0)).sqrt();
    let (min, max) = bounding_box(proxy.positions.iter().copied());
    proxy.positions.iter_mut().for_each(|at| *at = min.midpoint(max).lerp(*at, scale));
    scale
}
