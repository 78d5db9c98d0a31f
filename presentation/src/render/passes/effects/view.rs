//! Culls effects against the view frustum on the CPU, and fills the uniforms of their shaders.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3A, Vec2, Vec3, Vec3A};

use crate::camera::Projection;
use crate::render::resources::targets::needs_srgb_encoding;
use crate::scene::Scene;

/// The uniforms that `effects/frame.wgsl` declares.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct EffectsFrame {
    pub clip_from_offset: [f32; 16],
    pub right: Vec3,
    pub pixel_width: f32,
    pub up: Vec3,
    pub pixel_spread: f32,
    pub forward: Vec3,
    pub near: f32,
    pub daylight: Vec3,
    pub encodes_srgb: u32,
    pub size: Vec2,
    pub fog_start: f32,
    pub fog_rate: f32,
    pub exposure: f32,
    pub end_padding: [u32; 3],
}

pub(super) struct CameraView {
    pub eye: Vec3,
    pub forward: Vec3,
    pub near: f32,
    /// This turns an offset from the eye into how far right, up and ahead it is.
    axes: Mat3A,
    pub size: Vec2,
    /// A pixel is `pixel_width + pixel_spread * depth` metres wide.
    pixel_width: f32,
    pixel_spread: f32,
    /// At the picture's edges, a sphere reaches sideways by its radius times this.
    radius_scale: Vec2,
    /// Nothing shows past this depth.
    far: f32,
}

/// The depth of something that is in view.
#[derive(Clone, Copy)]
pub(super) struct ViewPosition {
    pub depth: f32,
    /// A pixel is this many metres wide at that depth.
    pub pixel: f32,
}

impl CameraView {
    pub fn new(scene: &Scene, size: [u32; 2]) -> Self {
        let camera = scene.camera();
        let size = Vec2::from(size.map(|side| side.max(1) as f32));
        let (near, far) = match camera.projection {
            Projection::Perspective { near, .. } => (near, f32::INFINITY),
            Projection::Orthographic { far, .. } => (0.0, far),
        };
        let pixel_width = camera.height_at(0.0) / size.y;
        let pixel_spread = camera.height_at(1.0) / size.y - pixel_width;
        let [right, up, forward] =
            [Vec3::X, Vec3::Y, Vec3::NEG_Z].map(|axis| camera.rotation * axis);
        Self {
            eye: camera.eye,
            forward,
            near,
            axes: Mat3A::from_cols(right.into(), up.into(), forward.into()).transpose(),
            size,
            pixel_width,
            pixel_spread,
            radius_scale: (0.5 * size * pixel_spread).map(|slope| slope.hypot(1.0)),
            far: scene.environment().fog.map_or(far, |fog| far.min(fog.end.max(fog.start))),
        }
    }

    /// Returns the width of a pixel in metres.
    #[inline]
    pub fn pixel_size_at(&self, depth: f32) -> f32 {
        self.pixel_width + self.pixel_spread * depth.max(self.near)
    }

    /// Returns a sphere's depth if any of it may be in the picture. One that holds NaN is culled.
    #[inline]
    pub fn cull_sphere(&self, offset: Vec3, radius: f32) -> Option<ViewPosition> {
        let local = self.axes * Vec3A::from(offset);
        let pixel = self.pixel_size_at(local.z);
        // The margin is for what is drawn larger than it is.
        let half_extent = (0.5 * self.size + 4.0) * pixel + radius * self.radius_scale;
        let inside = (local.x.abs() < half_extent.x)
            & (local.y.abs() < half_extent.y)
            & (local.z + radius > self.near)
            & (local.z - radius < self.far);
        inside.then_some(ViewPosition { depth: local.z, pixel })
    }

    /// There is an `exposure` if the scene is drawn in HDR.
    pub fn uniforms(
        &self,
        scene: &Scene,
        format: wgpu::TextureFormat,
        exposure: Option<f32>,
    ) -> EffectsFrame {
        let (camera, environment) = (scene.camera(), scene.environment_with_map());
        let daylight = environment.sky_light.to_linear() + 0.7 * environment.sun.to_linear();
        EffectsFrame {
            clip_from_offset: camera.clip_from_offset(self.size.x / self.size.y).to_cols_array(),
            right: self.axes.row(0).into(),
            pixel_width: self.pixel_width,
            up: self.axes.row(1).into(),
            pixel_spread: self.pixel_spread,
            forward: self.forward,
            near: self.near,
            daylight: daylight.truncate(),
            encodes_srgb: needs_srgb_encoding(format).into(),
            size: self.size,
            fog_start: environment.fog.map_or(0.0, |fog| fog.start),
            fog_rate: environment.fog.map_or(0.0, |fog| (fog.end - fog.start).max(1e-3).recip()),
            exposure: exposure.unwrap_or(0.0),
            end_padding: [0; 3],
        }
    }
}
