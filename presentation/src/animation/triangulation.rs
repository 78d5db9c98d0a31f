//! The geometry of a two-dimensional blend space. Its points are joined by Delaunay triangulation,
//! and a value mixes the corners of its triangle by their barycentric coordinates.
//! `blend_2d.wgsl` does the same, and the two must agree.

use glam::{Vec2, Vec3, vec3};

/// A triangle packs the index of each of its points into a byte for the GPU.
pub(super) const MAX_POINTS: usize = 64;

#[derive(Debug, PartialEq)]
pub(super) struct Triangulation {
    pub points: Vec<Vec2>,
    /// Points that all lie on one line give triangles with no area, in which a corner is repeated.
    pub triangles: Vec<[u8; 3]>,
}

impl Triangulation {
    /// There is at least one point, and no two coincide.
    pub fn new(points: Vec<Vec2>) -> Self {
        let exact = points.iter().map(|it| delaunator::Point { x: it.x.into(), y: it.y.into() });
        let made = delaunator::triangulate(&exact.collect::<Vec<_>>());
        let corners = made.triangles.chunks_exact(3);
        let mut triangles: Vec<[u8; 3]> =
            corners.map(|it| [it[0], it[1], it[2]].map(|it| it as u8)).collect();

        if triangles.is_empty() {
            let segments = made.hull.windows(2).map(|it| [it[0], it[1], it[1]].map(|it| it as u8));
            triangles.extend(segments.chain((points.len() == 1).then_some([0; 3])));
        }
        Self { points, triangles }
    }

    /// Gives the three points to mix for a value, and their shares. A value outside the triangles
    /// moves to the nearest place on them.
    pub fn weights(&self, value: Vec2) -> ([u8; 3], Vec3) {
        let offsets = |triangle: &[u8; 3]| triangle.map(|it| self.points[usize::from(it)] - value);
        let holder = self.triangles.iter().find_map(|it| Some((*it, inside(offsets(it))?)));
        holder.unwrap_or_else(|| {
            let (mut best, mut least) = ((self.triangles[0], Vec3::X), f32::INFINITY);
            for triangle in &self.triangles {
                let corners = offsets(triangle);
                for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                    let edge = corners[to] - corners[from];
                    let share = -corners[from].dot(edge) / edge.length_squared().max(1e-30);
                    let share = share.clamp(0.0, 1.0);
                    let distance = (corners[from] + share * edge).length_squared();
                    if distance < least {
                        let weights = Vec3::AXES[from].lerp(Vec3::AXES[to], share);
                        (best, least) = ((*triangle, weights), distance);
                    }
                }
            }
            best
        })
    }
}

/// Gives the barycentric coordinates of the origin, if the triangle holds it.
#[inline]
fn inside([a, b, c]: [Vec2; 3]) -> Option<Vec3> {
    let areas = vec3(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    let total = areas.element_sum();
    let size = (b - a).length_squared() + (c - a).length_squared();
    let weights = areas / total;
    (total.abs() > 1e-5 * size && weights.min_element() > -1e-5).then(|| weights.max(Vec3::ZERO))
}
