//! Joins pieces into a batch's chain of LODs, finest first, with the joints, morph deltas and bounds
//! that they share. This only copies triangles, and simplifies none.

use glam::{Affine3A, Vec3};

use super::bounds::{self, Sphere};
use super::merge::{JointList, largest_scale};
use super::mesh::{Lod, Shading, Submesh};
use super::piece::{LazyModel, Piece};
use super::placed::PlacedPiece;
use super::skinning::{self, Skinner};
use super::thresholds::{MAX_LODS, Thresholds};
use super::vertex::MorphDelta;
use super::visibility::VisibilityBits;
use crate::look::batch::Batch;
use crate::model::data::Joint;

/// The pieces from which a batch's meshes are joined.
pub(crate) struct BatchPieces<'a> {
    pub model: &'a LazyModel,
    /// These are pieces of the batch's own model. Those that no figure shows may be missing.
    pub parts: Vec<&'a Piece>,
    /// This has an element for each of the batch's attachments. One with no piece is left out.
    pub attachments: Vec<Option<&'a Piece>>,
}

/// All the geometry that the renderer needs to draw one batch. Lengths are those of a figure whose
/// outfit has the size 1 and no translation.
pub(crate) struct LodChain {
    /// The LODs run from finest to coarsest. There are none if the batch shows nothing.
    pub lods: Vec<Lod>,
    pub joints: Vec<Joint>,
    pub deltas: Vec<MorphDelta>,
    pub bits: VisibilityBits,
    /// If the batch has shaders, this has each vertex's place in the rest pose and then the pose's
    /// longest side, for all the LODs and submeshes in order.
    pub rest_positions: Vec<[f32; 4]>,
    /// This sphere holds every pose.
    pub animated_bounds: Sphere,
    /// This sphere holds the rest pose.
    pub rest_bounds: Sphere,
    /// Whether some clip may mirror a bone. If so, vertices say whether they are mirrored at rest.
    pub mirrors: bool,
    /// Whether it is a level surface that never moves, as the ground is.
    pub is_level: bool,
}

impl LodChain {
    /// Builds the chain, or returns `None` if the batch has more joints than a vertex can index.
    pub fn new(batch: &Batch, pieces: &BatchPieces<'_>) -> Option<Self> {
        let (prepared, bits) = (pieces.model.prepared(), VisibilityBits::new(batch));
        let motion_range = &prepared.motion_range;
        let (placed, joints) = place(batch, pieces, &bits);
        if joints.len() > usize::from(u16::MAX) {
            return None;
        }
        let custom_deltas = pieces.parts.iter().flat_map(|piece| &piece.custom_deltas);
        let deltas: Vec<MorphDelta> =
            prepared.deltas.iter().chain(custom_deltas).copied().collect();

        let (thresholds, skinner) = (Thresholds::new(&placed), Skinner::new(motion_range, &joints));
        let mut lods = vec![join(&placed, 0.0, |_| Some(0))];
        let vertices = lods[0].submeshes.iter().flat_map(|submesh| &submesh.vertices);
        let positions: Vec<Vec3> = vertices.map(|vertex| skinner.position(vertex)).collect();
        let size = skinning::longest_side(positions.iter().copied());
        for (index, custom) in (1..).zip(&batch.common.custom_lods) {
            // A model with custom LODs is one piece, which comes first.
            let error = size / custom.below_pixels;
            let lod_of = |at| {
                if at < pieces.parts.len() { Some(index) } else { thresholds.lod_of(at, error) }
            };
            lods.push(join(&placed, error, lod_of));
        }
        if batch.common.custom_lods.is_empty() {
            let coarser = thresholds.errors().into_iter().skip(1);
            lods.extend(
                coarser.map(|error| join(&placed, error, |at| thresholds.lod_of(at, error))),
            );
        }
        let base = Affine3A { matrix3: batch.common.orientation, ..Affine3A::IDENTITY };
        lods.truncate(if positions.is_empty() { 0 } else { MAX_LODS });
        lods.iter_mut().for_each(|lod| lod.error *= largest_scale(&base));

        if motion_range.mirrors {
            mark_mirrored_vertices(&mut lods, &skinner, &base);
        }
        let joints = order_joints(&mut lods, &joints);
        let vertices =
            lods.iter().flat_map(|lod| &lod.submeshes).flat_map(|submesh| &submesh.vertices);
        let model = &batch.common.model.0;
        let animated = bounds::animated_bounds(model, motion_range, &joints, &deltas, vertices);
        let (min, max) =
            skinning::bounding_box(positions.iter().map(|&at| base.transform_point3(at)));
        let rest_positions = match batch.common.shaders.is_empty() {
            true => Vec::new(),
            false => rest_positions(&lods, &Skinner::new(motion_range, &joints), &base, max - min),
        };
        Some(Self {
            rest_positions,
            is_level: min.y == max.y && model.clips.is_empty() && model.morphs.is_empty(),
            lods,
            joints,
            deltas,
            bits,
            animated_bounds: animated.transformed(&base),
            rest_bounds: Sphere::around(positions.into_iter()).transformed(&base),
            mirrors: motion_range.mirrors,
        })
    }
}

fn rest_positions(lods: &[Lod], skinner: &Skinner, base: &Affine3A, size: Vec3) -> Vec<[f32; 4]> {
    let submeshes = lods.iter().flat_map(|lod| &lod.submeshes);
    let positions = submeshes.flat_map(|it| &it.vertices).map(|vertex| skinner.position(vertex));
    positions.map(|at| base.transform_point3(at).extend(size.max_element()).into()).collect()
}

/// Returns the pieces that some figure shows, and the joints that they follow.
fn place<'a>(
    batch: &Batch,
    pieces: &BatchPieces<'a>,
    bits: &VisibilityBits,
) -> (Vec<PlacedPiece<'a>>, Vec<Joint>) {
    let mut joints = JointList::default();
    let parts = pieces.parts.iter();
    let mut placed: Vec<_> =
        parts.filter_map(|piece| PlacedPiece::parts(piece, batch, bits, &mut joints)).collect();
    let reference_pose = &pieces.model.prepared().motion_range.poses[0];
    let attachments = batch.attachments.iter().zip(&bits.attachments).zip(&pieces.attachments);
    placed.extend(attachments.filter_map(|(((attachment, _), &bit), &piece)| {
        let bone = reference_pose[attachment.bone as usize];
        Some(PlacedPiece::attachment(piece?, batch, (attachment, bit), bone, &mut joints))
    }));
    (placed, joints.into_vec())
}

/// Makes one LOD of a batch. `lod_of` says which LOD of each piece it holds, if any.
fn join(placed: &[PlacedPiece<'_>], error: f32, lod_of: impl Fn(usize) -> Option<usize>) -> Lod {
    let mut submeshes = Vec::new();
    for (index, piece) in placed.iter().enumerate() {
        lod_of(index).inspect(|&lod| piece.add_to(&mut submeshes, lod));
    }
    // Every LOD needs a draw of its own, or its figures would be counted into the next one.
    if submeshes.is_empty() {
        let shading = Shading::Baked { translucent: false };
        submeshes.push(Submesh { shading, vertices: Vec::new(), indices: Vec::new() });
    }
    Lod::new(error, submeshes)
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
    use crate::lod::mesh::triangle_count;
    use crate::lod::piece::PieceKey;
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
            let (_, _, batch) = scene.looks.outfits.batches().iter().next().unwrap();
            let lazy = LazyModel::new(model.clone());
            let keys = PieceKey::of_parts(batch);
            let parts: Vec<Piece> = keys.map(|key| Piece::new(&lazy, &key).unwrap()).collect();
            let pieces = BatchPieces {
                model: &lazy,
                parts: parts.iter().collect(),
                attachments: Vec::new(),
            };
            let LodChain { lods, animated_bounds, .. } = LodChain::new(batch, &pieces).unwrap();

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
