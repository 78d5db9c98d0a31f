//! Makes the last LOD: an octahedron with the figure's proportions, whose tips follow its joints.
//! Its axes come from principal component analysis of the figure's surface.

use glam::{Mat3, Vec3};

use super::proxy::{ProxyMesh, match_coverage};
use super::raster::{area_vector, triangle};
use super::reference_views::ReferenceViews;
use super::skinning::Skinner;

/// This many vertices represent the whole figure when the tips are bound to joints.
const MAX_CANDIDATES: usize = 48;

/// Fits an octahedron to the piece, or returns `None` if its shape is degenerate.
pub(crate) fn fit(reference: &ReferenceViews, skinner: &Skinner) -> Option<ProxyMesh> {
    // Each triangle contributes its corners, weighted by its area.
    let faces = (0..reference.indices.len() as u32 / 3).map(|face| {
        let at = triangle(&reference.indices, face);
        (at.map(|at| reference.positions[at]), area_vector(&reference.positions, at).length())
    });
    let points = faces.flat_map(|(corners, area)| corners.map(|corner| (corner, area)));
    let total: f32 = points.clone().map(|(_, area)| area).sum();
    let centre = points.clone().map(|(at, area)| at * (area / total)).sum::<Vec3>();
    let covariance = points.fold(Mat3::ZERO, |sum, (at, area)| {
        let offset = at - centre;
        sum + Mat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z)
            * (area / total)
    });

    let mut proxy = ProxyMesh::default();
    for axis in principal_axes(covariance) {
        let offset = 2.0 * axis * axis.dot(covariance * axis).max(0.0).sqrt();
        for side in [offset, -offset] {
            let binding_vertex = binding_vertex(reference, skinner, centre, side)?;
            proxy.vertices.push(reference.vertices[binding_vertex]);
            proxy.samples.push(reference.samples[binding_vertex]);
            proxy.positions.push(centre + side);
        }
    }
    for octant in 0..8u32 {
        let [x, y, z] = [octant & 1, 2 + (octant >> 1 & 1), 4 + (octant >> 2)];
        proxy.indices.extend(if octant.count_ones() % 2 == 0 { [x, y, z] } else { [x, z, y] });
    }
    let scale = match_coverage(&mut proxy, reference);
    (scale > 0.0 && scale < 4.0 && centre.is_finite()).then_some(proxy)
}

/// Returns the vertex whose joints best move the tip at `centre + side` along with the bulk of the
/// figure on that side, and not with a sword that happens to be near the tip.
fn binding_vertex(
    reference: &ReferenceViews,
    skinner: &Skinner,
    centre: Vec3,
    side: Vec3,
) -> Option<usize> {
    let count = reference.vertices.len();
    let candidates = (0..count).step_by(count.div_ceil(MAX_CANDIDATES).max(1));
    let is_on_side = |&at: &usize| (reference.positions[at] - centre).dot(side) >= 0.0;
    let on_side: Vec<usize> = candidates.clone().filter(is_on_side).collect();
    let poses = (0..skinner.pose_count()).step_by(skinner.pose_count().div_ceil(12));
    let binding_error = |candidate: usize| -> f32 {
        let mut rebound = reference.vertices[candidate];
        let gaps = on_side.iter().map(|&at| {
            skinner.set_position(&mut rebound, reference.positions[at]);
            let gap = |pose| {
                skinner
                    .position_in_pose(pose, &rebound)
                    .distance(skinner.position_in_pose(pose, &reference.vertices[at]))
            };
            poses.clone().map(gap).sum::<f32>()
        });
        // Among vertices on the same joints, the nearest is the likeliest to have the right morphs.
        gaps.sum::<f32>() + 0.01 * reference.positions[candidate].distance(centre + side)
    };
    candidates
        .map(|at| (binding_error(at), at))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, at)| at)
}

/// Finds the eigenvectors of a covariance matrix by power iteration. They are right-handed, and the
/// widest comes first.
fn principal_axes(covariance: Mat3) -> [Vec3; 3] {
    let widest = |start: Vec3, avoided: Vec3| {
        (0..24).fold(start, |axis, _| {
            let next = (covariance * axis).normalize_or_zero();
            (next - avoided * avoided.dot(next)).normalize_or(axis)
        })
    };
    let first = widest(Vec3::new(0.48, 0.6, 0.64), Vec3::ZERO);
    let (one, other) = first.any_orthonormal_pair();
    let second = widest(0.6 * one + 0.8 * other, first);
    [first, second, first.cross(second)]
}
