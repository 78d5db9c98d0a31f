//! Keeping cameras above the terrain.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Terrain;
use crate::camera::{Camera, Projection};
use crate::orbit::Orbit;

/// An eye stays this many times its near distance from the ground, which the near plane then clears.
const CLEARANCE: f32 = 4.0;

impl Terrain {
    /// Raises a camera that is under the ground or so near that it would see through it, and
    /// returns whether it did. The camera keeps its rotation.
    pub fn keep_above(&self, camera: &mut Camera) -> bool {
        let clearance = match camera.projection {
            Projection::Perspective { near, .. } => CLEARANCE * near,
            Projection::Orthographic { .. } => 0.0,
        };
        let around = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];
        let heights = around.map(|step| self.field.height(camera.eye.xz() + clearance * step));
        let least = heights.into_iter().fold(f32::MIN, f32::max) + clearance;
        let is_low = camera.eye.y < least;
        if is_low {
            camera.eye.y = least;
        }
        is_low
    }
}

impl Orbit {
    /// Returns the [`camera`](Self::camera), kept above a terrain. A target under the ground counts
    /// as on it, and an eye that would be in a hill rises over that and still faces the target.
    pub fn camera_above(&self, terrain: &Terrain) -> Camera {
        let Vec3 { x, y, z } = self.target;
        let target = self.target.with_y(y.max(terrain.height(x, z)));
        let mut camera = Self { target, ..*self }.camera();
        if terrain.keep_above(&mut camera) {
            let offset = camera.eye - target;
            let pitch = offset.y.atan2(offset.xz().length());
            camera.rotation = Self { pitch, ..*self }.camera().rotation;
        }
        camera
    }

    /// Does what [`steer`](Self::steer) does, but the target keeps its height above the terrain as it slides.
    #[cfg(feature = "window")]
    pub fn steer_above(
        &mut self,
        terrain: &Terrain,
        input: &crate::window::input::Input,
        size: [u32; 2],
        elapsed: std::time::Duration,
    ) {
        let before = terrain.field.height(self.target.xz());
        self.steer(input, size, elapsed);
        self.target.y += terrain.field.height(self.target.xz()) - before;
    }
}
