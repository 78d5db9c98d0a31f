//! The last level: an octahedron with the figure's proportions, whose tips follow its joints.

use glam::{Mat3, Vec3};

use super::coarse::match_coverage;
use super::paint::{Draft, Portrait, area_vector, triangle};

pub(super) fn draft(portrait: &Portrait) -> Option<Draft> {
    // The middle and the area of each triangle.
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
            // The tip follows the bulk on its side, not a sword that happens to reach it.
            let gap = |at: usize| portrait.positions[at].distance_squared(centre + 0.5 * side);
            let nearest =
                (0..portrait.positions.len()).min_by(|&a, &b| gap(a).total_cmp(&gap(b)))?;
            draft.corners.push(portrait.corners[nearest]);
            draft.swatches.push(portrait.swatches[nearest]);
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
