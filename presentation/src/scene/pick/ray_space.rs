//! Ray-triangle tests for picking. Points are sheared into a space in which the pixel's ray is the
//! depth axis, so that a near miss is measured in two dimensions.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use crate::camera::{Camera, Projection};

/// A pick may miss a figure by this many pixels.
pub(super) const TOLERANCE: f32 = 4.0;

/// Takes points into the space of the picked pixel's ray.
pub(super) struct RaySpace {
    pub view_from_world: Affine3A,
    /// This is the picked pixel, counted from the middle of the picture, with y up.
    pub pixel: Vec2,
    pub near: f32,
    pub far: f32,
    /// A pixel is `width + spread * depth` metres wide.
    width: f32,
    pub spread: f32,
}

impl RaySpace {
    pub fn new(camera: &Camera, pixel: Vec2, size: [u32; 2]) -> Self {
        let size = Vec2::from(size.map(|side| side.max(1) as f32));
        let (near, far) = match camera.projection {
            Projection::Perspective { near, .. } => (near, f32::INFINITY),
            Projection::Orthographic { far, .. } => (0.0, far),
        };
        let width = camera.height_at(0.0) / size.y;
        Self {
            view_from_world: Affine3A::from_scale(Vec3::new(1.0, 1.0, -1.0))
                * Affine3A::from_rotation_translation(camera.rotation, camera.eye).inverse(),
            pixel: (pixel - 0.5 * size) * Vec2::new(1.0, -1.0),
            near,
            far,
            width,
            spread: camera.height_at(1.0) / size.y - width,
        }
    }

    pub fn pixel_width_at(&self, depth: f32) -> f32 {
        self.width + self.spread * depth.max(self.near)
    }

    /// Takes a point in view space to metres right of and above the picked pixel's ray, then depth.
    pub fn ray_from_view(&self, view: Vec3) -> Vec3 {
        (view.xy() - self.pixel * (self.width + self.spread * view.z)).extend(view.z)
    }

    /// Does the same for a point in the world.
    #[inline]
    pub fn ray_from_world(&self, point: Vec3) -> Vec3 {
        self.ray_from_view(self.view_from_world.transform_point3(point))
    }

    /// Says how near a triangle comes to the picked pixel, given its corners in [ray space](Self::ray_from_view).
    pub fn intersect(&self, corners: [Vec3; 3]) -> Option<Hit> {
        let [a, b, c] = corners.map(Vec3::xy);
        let barycentric = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let barycentric = barycentric / barycentric.element_sum();
        let in_view = |depth: f32| (self.near..self.far).contains(&depth);
        if barycentric.cmpge(Vec3::ZERO).all() && barycentric.is_finite() {
            let depth = barycentric.dot(corners.map(|corner| corner.z).into());
            return in_view(depth).then_some(Hit { miss: 0.0, depth });
        }
        let edges = (0..3).filter_map(|index| {
            let (from, edge) = (corners[index], corners[(index + 1) % 3] - corners[index]);
            let along = -from.xy().dot(edge.xy()) / edge.xy().length_squared().max(1e-20);
            let point = from + edge * along.clamp(0.0, 1.0);
            let miss = point.xy().length() / self.pixel_width_at(point.z);
            (miss <= TOLERANCE && in_view(point.z)).then_some(Hit { miss, depth: point.z })
        });
        edges.reduce(Hit::better)
    }
}

/// The lesser is the better: a direct hit beats a near miss, and then the nearer wins.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Hit {
    /// The ray misses by this many pixels.
    pub miss: f32,
    pub depth: f32,
}

impl Hit {
    pub fn better(self, other: Self) -> Self {
        if other < self { other } else { self }
    }
}
