//! The camera, its projections, and the conversions between pixels and the world.

use glam::camera::rh::proj::directx;
use glam::camera::rh::view;
use glam::{Mat4, Quat, Vec2, Vec3};

/// Where the scene is seen and heard from. It looks along its own -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The position of the camera in the world, in metres.
    pub eye: Vec3,
    /// The rotation that takes the camera's axes to the world's.
    pub rotation: Quat,
    /// How the view is flattened.
    pub projection: Projection,
}

/// How a camera flattens the view. Depth is reversed: 1 is nearest and 0 is farthest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Far things are smaller, and nothing is too far to be drawn.
    Perspective {
        /// The vertical angle of view, in radians.
        angle: f32,
        /// Nothing nearer than this many metres is drawn. It must be above 0.
        near: f32,
    },
    /// Size does not change with distance.
    Orthographic {
        /// Metres from the bottom of the picture to the top.
        height: f32,
        /// Nothing farther from the eye than this many metres is drawn.
        far: f32,
    },
}

/// A half-line in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// The point at which the ray starts.
    pub origin: Vec3,
    /// The direction of the ray, as a unit vector.
    pub direction: Vec3,
}

impl Ray {
    /// Where the ray meets level ground at `height`, if it does.
    pub fn on_ground(&self, height: f32) -> Option<Vec3> {
        let distance = (height - self.origin.y) / self.direction.y;
        (distance.is_finite() && distance >= 0.0).then(|| self.origin + self.direction * distance)
    }
}

impl Camera {
    /// An upright camera with a vertical angle of view of 45 degrees.
    pub fn looking_at(eye: Vec3, target: Vec3) -> Self {
        let projection = Projection::Perspective { angle: std::f32::consts::FRAC_PI_4, near: 0.1 };
        let mut camera = Self { eye, rotation: Quat::IDENTITY, projection };
        camera.look_at(target);
        camera
    }

    /// The same camera with another projection.
    #[must_use]
    pub fn with_projection(self, projection: Projection) -> Self {
        Self { projection, ..self }
    }

    /// Turns to face `target`, staying upright.
    pub fn look_at(&mut self, target: Vec3) {
        let forward = (target - self.eye).normalize_or(Vec3::NEG_Z);
        let up = if forward.x.hypot(forward.z) < 1e-6 { Vec3::NEG_Z } else { Vec3::Y };
        self.rotation = view::look_to_quat(forward, up).conjugate();
    }

    /// The direction of view.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// The matrix from world space to clip space, for drawing your own things against the renderer's depth.
    /// `aspect` is width over height.
    pub fn clip_from_world(&self, aspect: f32) -> Mat4 {
        self.clip_from_offset(aspect) * Mat4::from_translation(-self.eye)
    }

    /// Gives the matrix from offsets from the eye, on the world's axes, to clip space.
    pub(crate) fn clip_from_offset(&self, aspect: f32) -> Mat4 {
        let projection = match self.projection {
            Projection::Perspective { angle, near } => {
                directx::perspective_infinite_reverse(angle, aspect, near)
            }
            Projection::Orthographic { height, far } => {
                let top = 0.5 * height;
                directx::orthographic(-top * aspect, top * aspect, -top, top, far, 0.0)
            }
        };
        projection * Mat4::from_quat(self.rotation.conjugate())
    }

    /// The pixel, counted from the top left of a picture of `size`, where a point is seen. It may
    /// lie outside the picture. A point behind the camera has none.
    #[doc(alias = "world_to_screen")]
    pub fn project(&self, point: Vec3, size: [u32; 2]) -> Option<Vec2> {
        let in_view = self.rotation.conjugate() * (point - self.eye);
        let size = Vec2::new(size[0] as f32, size[1] as f32);
        (in_view.z < 0.0).then(|| {
            0.5 * size + Vec2::new(in_view.x, -in_view.y) * size.y / self.height_at(-in_view.z)
        })
    }

    /// The ray through a pixel, counted from the top left of a picture of `size`.
    #[doc(alias = "screen_to_ray", alias = "unproject")]
    pub fn ray(&self, pixel: Vec2, size: [u32; 2]) -> Ray {
        let size = Vec2::new(size[0] as f32, size[1] as f32);
        let offset = (pixel - 0.5 * size) / size.y.max(1.0);
        let at = |depth: f32| {
            self.rotation * (Vec2::new(offset.x, -offset.y) * self.height_at(depth)).extend(-depth)
        };
        Ray { origin: self.eye + at(0.0), direction: (at(1.0) - at(0.0)).normalize() }
    }

    /// Gives the metres from the bottom of the picture to the top, `depth` metres ahead.
    pub(crate) fn height_at(&self, depth: f32) -> f32 {
        match self.projection {
            Projection::Perspective { angle, .. } => 2.0 * depth * (0.5 * angle).tan(),
            Projection::Orthographic { height, .. } => height,
        }
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self::looking_at(Vec3::new(0.0, 6.0, 14.0), Vec3::Y)
    }
}
