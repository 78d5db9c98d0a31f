//! The last level: an octahedron with the figure's proportions, whose tips follow its joints.

use glam::{Mat3, Vec3};

use super::coarse::match_coverage;
use super::paint::Draft;
use super::raster::{area_vector, triangle};
use super::reference_views::Portrait;
use super::skin::Skin;

/// Vertices that stand for the whole figure when tips are bound.
const SAMPLES: usize = 48;

pub(crate) fn draft(portrait: &Portrait, skin: &Skin) -> Option<Draft> {
    // The corners and the area of each triangle.
    let patches = (0..portrait.indices.len() as u32 / 3).map(|face| {
        let at = triangle(&portrait.indices, face);
        (at.map(|at| portrait.positions[at]), area_vector(&portrait.positions, at).length())
    });
    let points = patches.flat_map(|(corners, area)| corners.map(|corner| (corner, area)));
    let total: f32 = points.clone().map(|(_, area)| area).sum();
    let centre = points.clone().map(|(at, area)| at * (area / total)).sum::<Vec3>();
    let spread = points.fold(Mat3::ZERO, |sum, (at, area)| {
        let arm = at - centre;
        sum + Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z) * (area / total)
    });

    let mut draft = Draft::default();
    for axis in principal_axes(spread) {
        let arm = 2.0 * axis * axis.dot(spread * axis).max(0.0).sqrt();
        for side in [arm, -arm] {
            let leader = leader(portrait, skin, centre, side)?;
            draft.corners.push(portrait.corners[leader]);
            draft.swatches.push(portrait.swatches[leader]);
            draft.positions.push(centre + side);
        }
    }
    for octant in 0..8u32 {
        let [x, y, z] = [octant & 1, 2 + (octant >> 1 & 1), 4 + (octant >> 2)];
        draft.indices.extend(if octant.count_ones() % 2 == 0 { [x, y, z] } else { [x, z, y] });
    }
    let zoom = match_coverage(&mut draft, portrait);
    (zoom > 0.0 && zoom < 4.0 && centre.is_finite()).then_some(draft)
}

/// The vertex whose joints best carry the tip at `centre + side` along with the bulk on that side,
/// and not with a sword that happens to be near it.
fn leader(portrait: &Portrait, skin: &Skin, centre: Vec3, side: Vec3) -> Option<usize> {
    let count = portrait.corners.len();
    let samples = (0..count).step_by(count.div_ceil(SAMPLES).max(1));
    let is_on_side = |&at: &usize| (portrait.positions[at] - centre).dot(side) >= 0.0;
    let bulk: Vec<usize> = samples.clone().filter(is_on_side).collect();
    let poses = (0..skin.pose_count()).step_by(skin.pose_count().div_ceil(12));
    let stray = |candidate: usize| -> f32 {
        let mut carried = portrait.corners[candidate];
        let gaps = bulk.iter().map(|&at| {
            skin.place(&mut carried, portrait.positions[at]);
            let gap = |pose| {
                skin.position_in(pose, &carried)
                    .distance(skin.position_in(pose, &portrait.corners[at]))
            };
            poses.clone().map(gap).sum::<f32>()
        });
        // Among vertices on the same joints, the nearest has the likeliest morphs.
        gaps.sum::<f32>() + 0.01 * portrait.positions[candidate].distance(centre + side)
    };
    samples.map(|at| (stray(at), at)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, at)| at)
}

/// Right-handed, the widest first, by power iteration.
fn principal_axes(spread: Mat3) -> [Vec3; 3] {
    let widest = |start: Vec3, avoided: Vec3| {
        (0..24).fold(start, |axis, _| {
            let next = (spread * axis).normalize_or_zero();
            (next - avoided * avoided.dot(next)).normalize_or(axis)
        })
    };
    let first = widest(Vec3::new(0.48, 0.6, 0.64), Vec3::ZERO);
    let (one, other) = first.any_orthonormal_pair();
    let second = widest(0.6 * one + 0.8 * other, first);
    [first, second, first.cross(second)]
}
