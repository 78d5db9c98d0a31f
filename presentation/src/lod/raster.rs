//! A small scanline rasterizer with a depth buffer. It draws a mesh orthographically from all
//! around, so that a proxy mesh can be compared with the full one.

use std::ops::Range;

use glam::{Mat3A, Vec2, Vec3, Vec3A};

use super::bounds::Sphere;

/// The least and greatest width and height of a view, in pixels. One line fits the bits of a `u128`.
const MIN_RESOLUTION: usize = 20;
pub(super) const MAX_RESOLUTION: usize = 72;
/// A view is this many times as wide as the sphere that it shows.
const MARGIN: f32 = 1.1;
/// The resolution falls until, over all views, about this many pixels are visible for each triangle.
const VISIBLE_PIXELS_PER_TRIANGLE: f32 = 32.0;
/// It also falls until this many are drawn for each, hidden ones included.
pub(super) const DRAWN_PIXELS_PER_TRIANGLE: f32 = 256.0;

/// The nearest triangle in one pixel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hit {
    pub triangle: u32,
    /// The distance towards the viewer, in the mesh's units. Larger is nearer.
    pub nearness: f32,
    /// The barycentric coordinates of the second and third corners.
    barycentrics: Vec2,
    pub is_back: bool,
}

impl Hit {
    /// Returns the index of the side that was hit, counting each triangle's front and then its
    /// back.
    pub fn face(&self) -> usize {
        2 * self.triangle as usize + usize::from(self.is_back)
    }

    pub fn barycentrics(&self) -> Vec3 {
        Vec3::new(
            1.0 - self.barycentrics.x - self.barycentrics.y,
            self.barycentrics.x,
            self.barycentrics.y,
        )
    }
}

/// Draws meshes in a fixed set of orthographic views of one sphere.
pub(super) struct Rasterizer {
    centre: Vec3,
    resolution: usize,
    /// Each view's matrix gives pixels across, pixels up, and nearness.
    projections: Vec<Mat3A>,
}

impl Rasterizer {
    /// Makes `count` views of the sphere. `yaw` turns all of them about the vertical, in radians.
    pub fn new(sphere: Sphere, count: usize, yaw: f32, resolution: usize) -> Self {
        let scale = 0.5 * resolution as f32 / (MARGIN * sphere.radius);
        // A Fibonacci spiral spreads the views evenly, and lines none up with a model's own axes.
        let projections = (0..count).map(|view| {
            let y = 1.0 - (2 * view + 1) as f32 / count as f32;
            let around = Vec2::from_angle(yaw + 2.399_963 * view as f32) * (1.0 - y * y).sqrt();
            let towards = Vec3A::new(around.x, y, around.y);
            let across = Vec3A::Y.cross(towards).normalize();
            Mat3A::from_cols(across * scale, towards.cross(across) * scale, towards).transpose()
        });
        Self { centre: sphere.centre, resolution, projections: projections.collect() }
    }

    /// Makes `count` views of a mesh, at a resolution that keeps the work in step with its
    /// triangles. A thin mesh covers few pixels, and so keeps the resolution that it needs.
    pub fn fitted(positions: &[Vec3], indices: &[u32], count: usize) -> Self {
        let sphere = Sphere::around(positions.iter().copied());
        let drawn = count as f32 * drawn_pixels(sphere, positions, indices);
        // At most the sphere's disc is visible, and a closed surface hides half of itself.
        let disc = std::f32::consts::PI * (0.5 * MAX_RESOLUTION as f32 / MARGIN).powi(2);
        let visible = (0.5 * drawn).min(count as f32 * disc);
        let share = (indices.len() / 3) as f32
            * (VISIBLE_PIXELS_PER_TRIANGLE / visible).min(DRAWN_PIXELS_PER_TRIANGLE / drawn);
        let resolution = (MAX_RESOLUTION as f32 * share.sqrt()) as usize;
        Self::new(sphere, count, 0.0, resolution.clamp(MIN_RESOLUTION, MAX_RESOLUTION))
    }

    /// Returns every pixel of every view. Both sides of a triangle are drawn, wherever `alpha_test`
    /// passes.
    pub fn draw(
        &self,
        positions: &[Vec3],
        indices: &[u32],
        alpha_test: impl Fn(&Hit) -> bool,
    ) -> Vec<Option<Hit>> {
        let mut pixels: Vec<Option<Hit>> =
            vec![None; self.projections.len() * self.resolution * self.resolution];
        self.scan(positions, indices, |line, span, triangle, gradients| {
            for x in span {
                let at = gradients.start + gradients.across * x as f32;
                let pixel = &mut pixels[line * self.resolution + x];
                if pixel.is_none_or(|nearest| nearest.nearness < at.z) {
                    let (nearness, barycentrics) = (at.z, at.truncate());
                    let hit = Hit { triangle, nearness, barycentrics, is_back: gradients.is_back };
                    if alpha_test(&hit) {
                        *pixel = Some(hit);
                    }
                }
            }
        });
        pixels
    }

    /// Marks each [face](Hit::face) that is the nearest in some pixel.
    pub fn mark_visible(&self, positions: &[Vec3], indices: &[u32], visible: &mut [bool]) {
        let mut pixels = vec![
            (f32::NEG_INFINITY, u32::MAX);
            self.projections.len() * self.resolution * self.resolution
        ];
        self.scan(positions, indices, |line, span, triangle, gradients| {
            let face = 2 * triangle + u32::from(gradients.is_back);
            for x in span {
                let (nearness, pixel) = (
                    gradients.start.z + gradients.across.z * x as f32,
                    &mut pixels[line * self.resolution + x],
                );
                *pixel = if nearness > pixel.0 { (nearness, face) } else { *pixel };
            }
        });
        for (_, face) in pixels.into_iter().filter(|&(_, face)| face != u32::MAX) {
            visible[face as usize] = true;
        }
    }

    /// Counts the pixels that a mesh covers, over all views.
    pub fn coverage(&self, positions: &[Vec3], indices: &[u32]) -> f32 {
        let mut lines = vec![0u128; self.projections.len() * self.resolution];
        self.scan(positions, indices, |line, span, _, _| {
            lines[line] |= (1 << span.end) - (1 << span.start)
        });
        lines.iter().map(|line| line.count_ones()).sum::<u32>() as f32
    }

    /// Visits each triangle's span of pixels on each line, with the views' lines one after another.
    fn scan(
        &self,
        positions: &[Vec3],
        indices: &[u32],
        mut visit: impl FnMut(usize, Range<usize>, u32, &Gradients),
    ) {
        let middle = Vec3A::new(0.5 * self.resolution as f32, 0.5 * self.resolution as f32, 0.0);
        let within = |min: f32, max: f32| {
            (min + 1.0) as u32 as usize..((max + 1.0) as u32 as usize).min(self.resolution)
        };
        let mut points = Vec::with_capacity(positions.len());
        for (view, projection) in self.projections.iter().enumerate() {
            points.clear();
            points.extend(
                positions.iter().map(|&at| *projection * Vec3A::from(at - self.centre) + middle),
            );
            for (triangle, corners) in (0..).zip(indices.chunks_exact(3)) {
                let [a, b, c] = [0, 1, 2].map(|corner| points[corners[corner] as usize]);
                let (along, aside) = (b - a, c - a);
                let area = along.x * aside.y - along.y * aside.x;
                if !area.is_normal() {
                    continue;
                }
                let slope = |second: f32, third: f32| {
                    Vec3A::new(second, third, second * along.z + third * aside.z) / area
                };
                let (across, up) = (slope(aside.y, -along.y), slope(-aside.x, along.x));
                // Each barycentric coordinate falls to 0 at one place on a line, which bounds the
                // span.
                let rates = Vec3A::new(across.x, across.y, -across.x - across.y);
                let rates = Vec3A::select(rates.cmpeq(Vec3A::ZERO), Vec3A::splat(1e-20), rates);
                let rising = rates.cmpgt(Vec3A::ZERO);
                for y in within(a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y)) {
                    let start = Vec3A::Z * a.z + up * (y as f32 - a.y) - across * a.x;
                    let zeroes = -start.with_z(1.0 - start.x - start.y) / rates;
                    let left = Vec3A::select(rising, zeroes, Vec3A::NEG_INFINITY).max_element();
                    let span =
                        within(left, Vec3A::select(rising, Vec3A::INFINITY, zeroes).min_element());
                    if !span.is_empty() {
                        visit(
                            view * self.resolution + y,
                            span,
                            triangle,
                            &Gradients { start, across, is_back: area < 0.0 },
                        );
                    }
                }
            }
        }
    }
}

/// Estimates the pixels that are drawn in one view of a mesh at the greatest resolution.
pub(super) fn drawn_pixels(sphere: Sphere, positions: &[Vec3], indices: &[u32]) -> f32 {
    let scale = 0.5 * MAX_RESOLUTION as f32 / (MARGIN * sphere.radius);
    let twice_area =
        |face| (area_vector(positions, triangle(indices, face)) * scale * scale).length();
    // On average, a triangle's projection has half of its area.
    0.25 * (0..indices.len() as u32 / 3).map(twice_area).sum::<f32>()
}

/// The barycentric coordinates of the second and third corners, and the nearness, as linear
/// functions along one line of pixels.
struct Gradients {
    start: Vec3A,
    across: Vec3A,
    is_back: bool,
}

pub(super) fn triangle(indices: &[u32], triangle: u32) -> [usize; 3] {
    [0, 1, 2].map(|corner| indices[3 * triangle as usize + corner] as usize)
}

/// Returns the triangle's normal, with a length of twice its area.
pub(super) fn area_vector(positions: &[Vec3], [a, b, c]: [usize; 3]) -> Vec3 {
    (positions[b] - positions[a]).cross(positions[c] - positions[a])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the resolution for copies of a pyramid with these proportions.
    fn resolution(size: Vec3, copies: usize, step: Vec3) -> usize {
        let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|corner| corner * size);
        let placed = (0..copies).flat_map(|copy| corners.map(|at| at + copy as f32 * step));
        let faces = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3];
        let indices = (0..copies as u32).flat_map(|copy| faces.map(|index| 4 * copy + index));
        Rasterizer::fitted(&placed.collect::<Vec<_>>(), &indices.collect::<Vec<_>>(), 14).resolution
    }

    #[test]
    fn few_or_coinciding_triangles_get_few_pixels_and_many_or_thin_ones_get_all() {
        assert_eq!(resolution(Vec3::ONE, 1, Vec3::ZERO), MIN_RESOLUTION);
        assert_eq!(resolution(Vec3::ONE, 1000, Vec3::ZERO), MIN_RESOLUTION);
        assert_eq!(resolution(Vec3::ONE, 1000, Vec3::X), MAX_RESOLUTION);
        assert_eq!(resolution(Vec3::new(0.02, 1.0, 0.02), 10, Vec3::Y), MAX_RESOLUTION);
    }
}
