//! Small pictures of a mesh from all around, to compare a coarse level with what it stands for.

use glam::{Mat3A, Vec2, Vec3, Vec3A};

use super::bounds::Sphere;

/// Pixels across each picture.
const SIDE: usize = 64;
const VIEWS: usize = 14;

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
    pub fn shares(&self) -> Vec3 {
        Vec3::new(1.0 - self.shares.x - self.shares.y, self.shares.x, self.shares.y)
    }
}

/// Parallel views of one sphere.
pub(super) struct Views {
    centre: Vec3,
    /// To pixels across and up, and height.
    frames: [Mat3A; VIEWS],
}

impl Views {
    pub fn new(sphere: Sphere) -> Self {
        let zoom = 0.5 * SIDE as f32 / (1.1 * sphere.radius);
        // A Fibonacci spiral spreads them evenly, and lines none up with a model's own axes.
        let frames = std::array::from_fn(|view| {
            let height = 1.0 - (2 * view + 1) as f32 / VIEWS as f32;
            let around = Vec2::from_angle(2.399_963 * view as f32) * (1.0 - height * height).sqrt();
            let towards = Vec3A::new(around.x, height, around.y);
            let across = Vec3A::Y.cross(towards).normalize();
            Mat3A::from_cols(across * zoom, towards.cross(across) * zoom, towards).transpose()
        });
        Self { centre: sphere.centre, frames }
    }

    /// Every pixel of every view. Both sides of a triangle are drawn, where `is_there` agrees.
    pub fn draw(
        &self,
        positions: &[Vec3],
        indices: &[u32],
        is_there: impl Fn(&Hit) -> bool,
    ) -> Vec<Option<Hit>> {
        let mut pixels = vec![None; VIEWS * SIDE * SIDE];
        let middle = Vec3A::new(0.5 * SIDE as f32, 0.5 * SIDE as f32, 0.0);
        for (frame, picture) in self.frames.iter().zip(pixels.chunks_exact_mut(SIDE * SIDE)) {
            let project = |&at: &Vec3| *frame * Vec3A::from(at - self.centre) + middle;
            let points: Vec<Vec3A> = positions.iter().map(project).collect();
            for (triangle, corners) in (0..).zip(indices.chunks_exact(3)) {
                let corners = [0, 1, 2].map(|lane| points[corners[lane] as usize]);
                fill(picture, triangle, corners, &is_there);
            }
        }
        pixels
    }

    /// The pixels that a mesh covers, over all views.
    pub fn coverage(&self, positions: &[Vec3], indices: &[u32]) -> f32 {
        self.draw(positions, indices, |_| true).iter().flatten().count() as f32
    }
}

fn fill(
    picture: &mut [Option<Hit>],
    triangle: u32,
    [a, b, c]: [Vec3A; 3],
    is_there: impl Fn(&Hit) -> bool,
) {
    let (along, aside) = ((b - a).truncate(), (c - a).truncate());
    let area = along.perp_dot(aside);
    let (min, max) = (a.min(b).min(c), a.max(b).max(c));
    let within = |min: f32, max: f32| (min + 1.0) as usize..((max + 1.0) as usize).min(SIDE);
    for y in within(min.y, max.y) {
        for x in within(min.x, max.x) {
            let at = Vec2::new(x as f32, y as f32) - a.truncate();
            let shares = Vec2::new(at.perp_dot(aside), along.perp_dot(at)) / area;
            if shares.x >= 0.0 && shares.y >= 0.0 && shares.x + shares.y <= 1.0 {
                let height = a.z + shares.x * (b.z - a.z) + shares.y * (c.z - a.z);
                let hit = Hit { triangle, height, shares, is_back: area < 0.0 };
                let pixel = &mut picture[y * SIDE + x];
                if pixel.is_none_or(|held| held.height < height) && is_there(&hit) {
                    *pixel = Some(hit);
                }
            }
        }
    }
}
