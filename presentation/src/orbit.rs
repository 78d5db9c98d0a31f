//! A camera that circles a point.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec2, Vec3};

use crate::camera::{Camera, Projection};

/// A point of view that turns around a target, slides with it and closes in on it.
///
/// With a window, `steer` drives it from the mouse and the arrow keys. To follow
/// something, write its position to `target` each frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "OrbitControls", alias = "Arcball")]
pub struct Orbit {
    /// What the camera looks at.
    pub target: Vec3,
    /// Metres from the target to the eye.
    pub distance: f32,
    /// Radians around +Y. At 0 the eye is on the target's +Z side.
    pub yaw: f32,
    /// Radians by which the eye is above the target.
    pub pitch: f32,
    /// The least and the most distance that zooming reaches.
    pub distance_limits: [f32; 2],
    /// The least and the most pitch that turning reaches.
    pub pitch_limits: [f32; 2],
    /// Whether size stays the same with distance. The target's surroundings keep their size.
    pub orthographic: bool,
}

impl Orbit {
    /// Starts with the eye at one point, facing another. Zooming goes from a hundredth of their
    /// distance to a hundred times it, and an eye that starts above the target stays above it.
    pub fn looking_at(eye: Vec3, target: Vec3) -> Self {
        let offset = eye - target;
        let distance = offset.length().max(1e-6);
        let pitch = offset.y.atan2(offset.x.hypot(offset.z));
        Self {
            target,
            distance,
            yaw: offset.x.atan2(offset.z),
            pitch,
            distance_limits: [0.01 * distance, 100.0 * distance],
            pitch_limits: [if pitch > 0.0 { pitch.min(0.02) } else { -FRAC_PI_2 }, FRAC_PI_2],
            orthographic: false,
        }
    }

    /// The camera, with a vertical angle of view of 45 degrees.
    pub fn camera(&self) -> Camera {
        let rotation = Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch);
        let mut camera = Camera { rotation, ..Camera::default() };
        let height = camera.height_at(self.distance);
        camera.eye = self.target - camera.forward() * self.distance;
        if self.orthographic {
            camera.projection = Projection::Orthographic { height, far: 100.0 * self.distance };
        } else if let Projection::Perspective { near, .. } = &mut camera.projection {
            *near = near.min(0.02 * self.distance);
        }
        camera
    }

    /// Adds to the yaw and the pitch, in radians.
    pub fn turn(&mut self, yaw: f32, pitch: f32) {
        self.yaw = (self.yaw + yaw) % std::f32::consts::TAU;
        self.pitch = (self.pitch + pitch).max(self.pitch_limits[0]).min(self.pitch_limits[1]);
    }

    /// Multiplies the distance.
    pub fn zoom(&mut self, factor: f32) {
        let [least, most] = self.distance_limits;
        self.distance = (self.distance * factor).max(least).min(most);
    }

    /// Moves the target over level ground: `metres.x` to the camera's right, and `metres.y` ahead.
    pub fn slide(&mut self, metres: Vec2) {
        self.target += Quat::from_rotation_y(self.yaw) * Vec3::new(metres.x, 0.0, -metres.y);
    }

    /// Moves the target so that it follows a drag of so many pixels in a picture of `size`: over
    /// level ground, or up and down when the view is too flat for that.
    pub fn pan(&mut self, pixels: Vec2, size: [u32; 2]) {
        let camera = self.camera();
        let metres = pixels * camera.height_at(self.distance) / size[1].max(1) as f32;
        let steepness = self.pitch.sin();
        if steepness.abs() > 0.25 {
            self.slide(Vec2::new(-metres.x, metres.y / steepness));
        } else {
            self.target += camera.rotation * Vec3::new(-metres.x, metres.y, 0.0);
        }
    }
}

impl Default for Orbit {
    fn default() -> Self {
        Self::looking_at(Camera::default().eye, Vec3::Y)
    }
}
