//! Small pictures of a mesh from all around, to compare a coarse level with what it stands for.

use std::ops::Range;

use glam::{Mat3A, Vec2, Vec3, Vec3A};

use super::bounds::Sphere;

/// Pixels across each picture. A line of them fits the bits of a `u128`.
const SIDE: usize = 72;

/// The nearest triangle in one pixel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hit {
    pub triangle: u32,
    /// Towards the viewer, in the mesh's units.
    pub height: f32,
    /// Of the second and third corners.
    shares: Vec2,
    pub is_back: bool,
}

impl Hit {
    /// Counts each triangle's front and then its back.
    pub fn face(&self) -> usize {
        2 * self.triangle as usize + usize::from(self.is_back)
    }

    pub fn shares(&self) -> Vec3 {
        Vec3::new(1.0 - self.shares.x - self.shares.y, self.shares.x, self.shares.y)
    }
}

/// Parallel views of one sphere.
pub(super) struct Views {
    centre: Vec3,
    /// To pixels across and up, and height.
    frames: Vec<Mat3A>,
}

impl Views {
    /// `spin` turns all of them about the vertical, in radians.
    pub fn new(sphere: Sphere, count: usize, spin: f32) -> Self {
        let zoom = 0.5 * SIDE as f32 / (1.1 * sphere.radius);
        // A Fibonacci spiral spreads them evenly, and lines none up with a model's own axes.
        let frames = (0..count).map(|view| {
            let height = 1.0 - (2 * view + 1) as f32 / count as f32;
            let around =
                Vec2::from_angle(spin + 2.399_963 * view as f32) * (1.0 - height * height).sqrt();
            let towards = Vec3A::new(around.x, height, around.y);
            let across = Vec3A::Y.cross(towards).normalize();
            Mat3A::from_cols(across * zoom, towards.cross(across) * zoom, towards).transpose()
        });
        Self { centre: sphere.centre, frames: frames.collect() }
    }

    /// Every pixel of every view. Both sides of a triangle are drawn, where `is_there` agrees.
    pub fn draw(
        &self,
        positions: &[Vec3],
        indices: &[u32],
        is_there: impl Fn(&Hit) -> bool,
    ) -> Vec<Option<Hit>> {
        let mut pixels: Vec<Option<Hit>> = vec![None; self.frames.len() * SIDE * SIDE];
        self.scan(positions, indices, |line, run, triangle, slopes| {
            for x in run {
                let at = slopes.start + slopes.across * x as f32;
                let pixel = &mut pixels[line * SIDE + x];
                if pixel.is_none_or(|held| held.height < at.z) {
                    let (height, shares) = (at.z, at.truncate());
                    let hit = Hit { triangle, height, shares, is_back: slopes.is_back };
                    if is_there(&hit) {
                        *pixel = Some(hit);
                    }
                }
            }
        });
        pixels
    }

    /// Marks each [face](Hit::face) that is the nearest in some pixel.
    pub fn mark_seen(&self, positions: &[Vec3], indices: &[u32], seen: &mut [bool]) {
        let mut pixels = vec![(f32::NEG_INFINITY, u32::MAX); self.frames.len() * SIDE * SIDE];
        self.scan(positions, indices, |line, run, triangle, slopes| {
            let face = 2 * triangle + u32::from(slopes.is_back);
            for x in run {
                let (height, pixel) =
                    (slopes.start.z + slopes.across.z * x as f32, &mut pixels[line * SIDE + x]);
                *pixel = if height > pixel.0 { (height, face) } else { *pixel };
            }
        });
        for (_, face) in pixels.into_iter().filter(|&(_, face)| face != u32::MAX) {
            seen[face as usize] = true;
        }
    }

    /// The pixels that a mesh covers, over all views.
    pub fn coverage(&self, positions: &[Vec3], indices: &[u32]) -> f32 {
        let mut lines = vec![0u128; self.frames.len() * SIDE];
        self.scan(positions, indices, |line, run, _, _| {
            lines[line] |= (1 << run.end) - (1 << run.start)
        });
        lines.iter().map(|line| line.count_ones()).sum::<u32>() as f32
    }

    /// Visits each triangle's run of pixels on each line, with the views' lines one after another.
    fn scan(
        &self,
        positions: &[Vec3],
        indices: &[u32],
        mut visit: impl FnMut(usize, Range<usize>, u32, &Slopes),
    ) {
        let middle = Vec3A::new(0.5 * SIDE as f32, 0.5 * SIDE as f32, 0.0);
        let within = |min: f32, max: f32| {
            (min + 1.0) as u32 as usize..((max + 1.0) as u32 as usize).min(SIDE)
        };
        let mut points = Vec::with_capacity(positions.len());
        for (view, frame) in self.frames.iter().enumerate() {
            points.clear();
            points.extend(
                positions.iter().map(|&at| *frame * Vec3A::from(at - self.centre) + middle),
            );
            for (triangle, corners) in (0..).zip(indices.chunks_exact(3)) {
                let [a, b, c] = [0, 1, 2].map(|lane| points[corners[lane] as usize]);
                let (along, aside) = (b - a, c - a);
                let area = along.x * aside.y - along.y * aside.x;
                if !area.is_normal() {
                    continue;
                }
                let slope = |second: f32, third: f32| {
                    Vec3A::new(second, third, second * along.z + third * aside.z) / area
                };
                let (across, up) = (slope(aside.y, -along.y), slope(-aside.x, along.x));
                // Each corner's share falls to 0 at one place on a line, which bounds the run.
                let rates = Vec3A::new(across.x, across.y, -across.x - across.y);
                let rates = Vec3A::select(rates.cmpeq(Vec3A::ZERO), Vec3A::splat(1e-20), rates);
                let rising = rates.cmpgt(Vec3A::ZERO);
                for y in within(a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y)) {
                    let start = Vec3A::Z * a.z + up * (y as f32 - a.y) - across * a.x;
                    let zeroes = -start.with_z(1.0 - start.x - start.y) / rates;
                    let left = Vec3A::select(rising, zeroes, Vec3A::NEG_INFINITY).max_element();
                    let run =
                        within(left, Vec3A::select(rising, Vec3A::INFINITY, zeroes).min_element());
                    if !run.is_empty() {
                        visit(
                            view * SIDE + y,
                            run,
                            triangle,
                            &Slopes { start, across, is_back: area < 0.0 },
                        );
                    }
                }
            }
        }
    }
}

/// The second and third corners' shares, and the height, along one line of pixels.
struct Slopes {
    start: Vec3A,
    across: Vec3A,
    is_back: bool,
}

pub(super) fn triangle(indices: &[u32], triangle: u32) -> [usize; 3] {
    [0, 1, 2].map(|lane| indices[3 * triangle as usize + lane] as usize)
}

/// Along the triangle's normal, and twice its area long.
pub(super) fn area_vector(positions: &[Vec3], [a, b, c]: [usize; 3]) -> Vec3 {
    (positions[b] - positions[a]).cross(positions[c] - positions[a])
}
