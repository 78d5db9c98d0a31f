//! Makes meshes from shapes on the ground plan. Polygons are triangulated by ear clipping.

use throng::Mesh;
use throng::glam::{Vec2, Vec3};

use crate::axes::raise;

/// A polygon's first ring is its outline, anticlockwise, and the others are its holes, clockwise.
pub(super) type Shape = Vec<Vec<[f64; 2]>>;

/// The triangles of one colour.
#[derive(Default)]
pub(super) struct Triangles {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    indices: Vec<u32>,
}

impl Triangles {
    /// Adds level polygons.
    pub fn fill(&mut self, shapes: &[Shape], height: f32) {
        let (mut earcut, mut triangles) = (earcut::Earcut::new(), Vec::<u32>::new());
        for shape in shapes.iter().filter(|shape| !shape.is_empty()) {
            let ends = shape.iter().scan(0, |end, ring| {
                *end += ring.len() as u32;
                Some(*end)
            });
            let holes: Vec<u32> = ends.take(shape.len() - 1).collect();
            earcut.earcut(shape.iter().flatten().copied(), &holes, &mut triangles);
            let points: Vec<Vec2> = shape.iter().flatten().map(point).collect();
            for corners in triangles.as_chunks::<3>().0 {
                self.level_triangle(corners.map(|index| points[index as usize]), height);
            }
        }
    }

    /// Adds the upright sides of polygons, from the ground to `height`.
    pub fn sides(&mut self, shapes: &[Shape], height: f32) {
        for ring in shapes.iter().flatten() {
            for (from, to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                let (from, to) = (point(from), point(to));
                let Some(along) = (to - from).try_normalize() else { continue };
                let [a, b, c, d] = [(from, 0.0), (to, 0.0), (to, height), (from, height)]
                    .map(|(at, height)| raise(at, height));
                let outwards = raise(-along.perp(), 0.0);
                self.triangle([a, b, c], outwards);
                self.triangle([a, c, d], outwards);
            }
        }
    }

    /// Adds a level strip along a line, `aside` metres to its left. Its joints are mitred.
    pub fn strip(&mut self, line: &[Vec2], aside: f32, width: f32, height: f32) {
        let left_of = |index: usize| {
            let before = (line[index] - line[index.saturating_sub(1)]).normalize_or_zero();
            let after = (line[(index + 1).min(line.len() - 1)] - line[index]).normalize_or_zero();
            let along = (before + after).normalize_or_zero();
            along.perp() / along.dot(before).max(along.dot(after)).max(0.5)
        };
        let edges =
            |index| [-0.5, 0.5].map(|side| line[index] + left_of(index) * (aside + side * width));
        for index in 1..line.len() {
            let ([a, d], [b, c]) = (edges(index - 1), edges(index));
            self.level_triangle([a, b, c], height);
            self.level_triangle([a, c, d], height);
        }
    }

    /// Returns the mesh, unless it would be empty.
    pub fn into_mesh(self) -> Option<Mesh> {
        let Self { positions, normals, indices } = self;
        (!indices.is_empty()).then(|| Mesh::new(positions, indices).with_normals(normals))
    }

    fn level_triangle(&mut self, [a, b, c]: [Vec2; 3], height: f32) {
        let anticlockwise = if (b - a).perp_dot(c - a) < 0.0 { [a, c, b] } else { [a, b, c] };
        self.triangle(anticlockwise.map(|corner| raise(corner, height)), Vec3::Y);
    }

    fn triangle(&mut self, corners: [Vec3; 3], normal: Vec3) {
        let first = self.positions.len() as u32;
        self.positions.extend(corners);
        self.normals.extend([normal; 3]);
        self.indices.extend(first..first + 3);
    }
}

pub(super) fn ring(points: &[Vec2]) -> Vec<[f64; 2]> {
    points.iter().map(|point| point.as_dvec2().into()).collect()
}

fn point(&[x, y]: &[f64; 2]) -> Vec2 {
    Vec2::new(x as f32, y as f32)
}
