//! Measures how near points and triangles come to one pixel.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use crate::camera::{Camera, Projection};

/// Pixels by which a pick may miss a figure.
pub(super) const TOLERANCE: f32 = 4.0;

/// Flattens points around the picked pixel.
pub(super) struct Lens {
    pub seen_from_world: Affine3A,
    /// The picked pixel from the middle of the picture, with y up.
    pub aim: Vec2,
    pub near: f32,
    pub far: f32,
    /// A pixel is `width + spread * depth` metres wide.
    width: f32,
    pub spread: f32,
}

impl Lens {
    pub fn new(camera: &Camera, pixel: Vec2, size: [u32; 2]) -> Self {
        let size = Vec2::from(size.map(|side| side.max(1) as f32));
        let (near, far) = match camera.projection {
            Projection::Perspective { near, .. } => (near, f32::INFINITY),
            Projection::Orthographic { far, .. } => (0.0, far),
        };
        let width = camera.height_at(0.0) / size.y;
        Self {
            seen_from_world: Affine3A::from_scale(Vec3::new(1.0, 1.0, -1.0))
                * Affine3A::from_rotation_translation(camera.rotation, camera.eye).inverse(),
            aim: (pixel - 0.5 * size) * Vec2::new(1.0, -1.0),
            near,
            far,
            width,
            spread: camera.height_at(1.0) / size.y - width,
        }
    }

    pub fn pixel_at(&self, depth: f32) -> f32 {
        self.width + self.spread * depth.max(self.near)
    }

    /// Metres right of and above the picked pixel's ray, then depth.
    pub fn aside(&self, seen: Vec3) -> Vec3 {
        (seen.xy() - self.aim * (self.width + self.spread * seen.z)).extend(seen.z)
    }

    /// How near a triangle comes to the picked pixel, given its corners [`aside`](Self::aside).
    pub fn meet(&self, corners: [Vec3; 3]) -> Option<Hit> {
        let [a, b, c] = corners.map(Vec3::xy);
        let shares = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let shares = shares / shares.element_sum();
        let in_view = |depth: f32| (self.near..self.far).contains(&depth);
        if shares.cmpge(Vec3::ZERO).all() && shares.is_finite() {
            let depth = shares.dot(corners.map(|corner| corner.z).into());
            return in_view(depth).then_some(Hit { miss: 0.0, depth });
        }
        let edges = (0..3).filter_map(|index| {
            let (from, edge) = (corners[index], corners[(index + 1) % 3] - corners[index]);
            let along = -from.xy().dot(edge.xy()) / edge.xy().length_squared().max(1e-20);
            let point = from + edge * along.clamp(0.0, 1.0);
            let miss = point.xy().length() / self.pixel_at(point.z);
            (miss <= TOLERANCE && in_view(point.z)).then_some(Hit { miss, depth: point.z })
        });
        edges.reduce(Hit::better)
    }
}

/// The lesser is the better: a direct hit beats a near miss, and then the nearer wins.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Hit {
    /// Pixels.
    pub miss: f32,
    pub depth: f32,
}

impl Hit {
    pub fn better(self, other: Self) -> Self {
        if other < self { other } else { self }
    }
}
