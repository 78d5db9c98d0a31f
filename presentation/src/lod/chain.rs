//! Builds an outfit's chain of LODs, finest first, with the joints, morph deltas and bounds that
//! they share.

use glam::{Affine3A, Vec3};

use super::bounds::{self, Sphere};
use super::generate::LodGenerator;
use super::merge::{MergedModel, MeshMerger, largest_scale, merge_into_lod};
use super::mesh::{Lod, Shading, Submesh, triangle_count};
use super::simplify::PreparedModels;
use super::skinning::{self, Skinner};
use super::vertex::MorphDelta;
use crate::look::outfit::Outfit;
use crate::model::data::Joint;
use crate::workers;

pub(crate) const MAX_LODS: usize = 16;
/// A mesh with at most this many triangles gets no generated LODs.
const FEW_TRIANGLES: usize = 12;

/// All the geometry that the renderer needs to draw one outfit.
pub(crate) struct LodChain {
    /// The LODs run from finest to coarsest. There are none if the outfit shows nothing.
    pub lods: Vec<Lod>,
    pub joints: Vec<Joint>,
    pub deltas: Vec<MorphDelta>,
    /// This sphere holds every pose, in the node's own space.
    pub animated_bounds: Sphere,
    /// This sphere holds the rest pose, in the node's own space.
    pub rest_bounds: Sphere,
    /// Whether some clip may mirror a bone. If so, vertices say whether they are mirrored at rest.
    pub mirrors: bool,
}

impl LodChain {
    /// Builds the chain, or returns `None` if the outfit has more joints than a vertex can index.
    pub fn new(outfit: &Outfit, prepared_models: &mut PreparedModels) -> Option<Self> {
        let mut merger = MeshMerger::new(outfit, prepared_models);
        let mut merged = vec![merger.main_model()];
        merged
            .extend(outfit.attachments.iter().map(|item| merger.attachment(item, prepared_models)));
        let custom_lods =
            outfit.custom_lods.iter().map(|custom| merger.custom_lod(custom, prepared_models));
        let custom_lods: Vec<MergedModel<'_>> = custom_lods.collect();
        let MeshMerger { main, joints, deltas, .. } = merger;
        if joints.len() > usize::from(u16::MAX) {
            return None;
        }

        let skinner = Skinner::new(&main.motion_range, &joints);
        let full = merge_into_lod(&merged, 0.0);
        let vertices = full.submeshes.iter().flat_map(|submesh| &submesh.vertices);
        let positions: Vec<Vec3> = vertices.map(|vertex| skinner.position(vertex)).collect();
        let size = skinning::longest_side(positions.iter().copied());
        let needs_lods = triangle_count(&full.submeshes) > FEW_TRIANGLES && size.is_normal();
        let mut lods = vec![full];
        for (custom_lod, custom) in custom_lods.iter().zip(&outfit.custom_lods) {
            let mut lod = merge_into_lod(&merged[1..], size / custom.below_pixels);
            custom_lod.add_to(&mut lod.submeshes, 0.0);
            // Every LOD needs a draw of its own, or its figures would be counted into the next one.
            if lod.submeshes.is_empty() {
                let shading = Shading::Baked { translucent: false };
                lod.submeshes.push(Submesh { shading, vertices: Vec::new(), indices: Vec::new() });
            }
            lods.push(Lod::new(size / custom.below_pixels, lod.submeshes));
        }
        if custom_lods.is_empty() && needs_lods {
            let generator = LodGenerator {
                skinner: &skinner,
                deltas: &deltas,
                parent_joints: skinning::parent_joints(&outfit.model.0, &joints),
                size,
                flips_winding: outfit.base.matrix3.determinant() < 0.0,
            };
            workers::LOADING.run(|| generator.append_lods(&mut lods, &merged));
        }
        lods.truncate(if positions.is_empty() { 0 } else { MAX_LODS });
        lods.iter_mut().for_each(|lod| lod.error *= largest_scale(&outfit.base));

        let mirrors = main.motion_range.mirrors;
        if mirrors {
            mark_mirrored_vertices(&mut lods, &skinner, &outfit.base);
        }
        let joints = order_joints(&mut lods, &joints);
        let vertices =
            lods.iter().flat_map(|lod| &lod.submeshes).flat_map(|submesh| &submesh.vertices);
        let animated_bounds = bounds::animated_bounds(
            &outfit.model.0,
            &main.motion_range,
            &joints,
            &deltas,
            vertices,
        );
        let rest_bounds = Sphere::around(positions.into_iter()).transformed(&outfit.base);
        Some(Self {
            lods,
            joints,
            deltas,
            animated_bounds: animated_bounds.transformed(&outfit.base),
            rest_bounds,
            mirrors,
        })
    }
}

/// Marks the vertices whose heaviest joint is mirrored in the reference pose, for which the
/// triangles are wound. The vertex shader compares that with the pose that it draws.
fn mark_mirrored_vertices(lods: &mut [Lod], skinner: &Skinner, base: &Affine3A) {
    let base_mirrors = base.matrix3.determinant() < 0.0;
    let submeshes = lods.iter_mut().flat_map(|lod| &mut lod.submeshes);
    for vertex in submeshes.flat_map(|submesh| &mut submesh.vertices) {
        if skinner.is_mirrored(vertex.base.joints[0].into()) != base_mirrors {
            vertex.base.normal[3] |= i16::MIN;
        }
    }
}

/// Drops unused joints and puts first those that coarse LODs use. A joint palette made for one LOD
/// then serves every coarser one too.
fn order_joints(lods: &mut [Lod], joints: &[Joint]) -> Vec<Joint> {
    let mut new_indices = vec![None; joints.len()];
    let mut ordered = Vec::new();
    for lod in lods.iter_mut().rev() {
        for vertex in lod.submeshes.iter_mut().flat_map(|submesh| &mut submesh.vertices) {
            for (joint, _) in vertex.influences() {
                new_indices[joint].get_or_insert_with(|| {
                    ordered.push(joints[joint]);
                    ordered.len() - 1
                });
            }
            vertex.remap_joints(|joint| new_indices[joint].unwrap_or(0));
        }
        lod.joints = ordered.len();
    }
    ordered
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::look::Look;
    use crate::model::Model;
    use crate::scene::Scene;

    #[test]
    #[ignore = "needs THRONG_SAMPLES"]
    fn every_sample_gets_ever_coarser_lods_and_bounds_that_hold_its_poses() {
        let samples = std::env::var_os("THRONG_SAMPLES").expect("THRONG_SAMPLES is set");
        let assets = std::path::Path::new(&samples).join("assets");
        let index = std::fs::read_to_string(assets.join("INDEX.tsv")).unwrap();
        for file in index.lines().skip(1).filter_map(|line| line.split('\t').next()) {
            let model = Model::load(assets.join(file)).unwrap();
            let mut scene = Scene::new();
            scene.register(Look::new(model.clone())).unwrap();
            let (_, _, outfit, _) = scene.looks.outfits.iter().next().unwrap();
            let LodChain { lods, animated_bounds, .. } =
                LodChain::new(outfit, &mut PreparedModels::default()).unwrap();

            let coarsens =
                |pair: &[Lod]| pair[0].error < pair[1].error && pair[0].joints >= pair[1].joints;
            assert!(lods.windows(2).all(coarsens), "{file}");
            if file.starts_with("characters/") && !lods.is_empty() {
                assert!(triangle_count(&lods[lods.len() - 1].submeshes) <= 16, "{file}");
            }
            for (index, clip) in model.clips().enumerate() {
                let posed = model.triangles_at(Some(index), 0.7 * clip.seconds());
                let holds =
                    |point: &Vec3| point.distance(animated_bounds.centre) <= animated_bounds.radius;
                assert!(posed.as_flattened().iter().all(holds), "{file}, clip {index}");
            }
        }
    }
}
