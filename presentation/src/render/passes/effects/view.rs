//! The camera, as culling and the shaders need it.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3A, Vec2, Vec3, Vec3A};

use crate::camera::Projection;
use crate::scene::Scene;

/// `View` in the shaders.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Uniforms {
    pub clip_from_offset: [f32; 16],
    pub right: Vec3,
    pub pixel_width: f32,
    pub up: Vec3,
    pub pixel_spread: f32,
    pub forward: Vec3,
    pub near: f32,
    pub daylight: Vec3,
    pub encodes: u32,
    pub size: Vec2,
    pub fog_start: f32,
    pub fog_rate: f32,
}

pub(super) struct View {
    pub eye: Vec3,
    pub forward: Vec3,
    pub near: f32,
    /// From an offset to how far right, up and ahead it is.
    axes: Mat3A,
    size: Vec2,
    /// A pixel is `pixel_width + pixel_spread * depth` metres wide.
    pixel_width: f32,
    pixel_spread: f32,
    /// How much farther than its radius a ball reaches sideways at the picture's edges.
    slant: Vec2,
    /// The depth past which nothing shows.
    far: f32,
}

/// Where something in view is.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub depth: f32,
    /// The width of a pixel at that depth, in metres.
    pub pixel: f32,
}

impl View {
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
            slant: (0.5 * size * pixel_spread).map(|slope| slope.hypot(1.0)),
            far: scene.environment().fog.map_or(far, |fog| far.min(fog.end.max(fog.start))),
        }
    }

    /// The width of a pixel in metres.
    #[inline]
    pub fn pixel_at(&self, depth: f32) -> f32 {
        self.pixel_width + self.pixel_spread * depth.max(self.near)
    }

    /// Whether any of a ball may be in the picture. One that holds NaN is not.
    #[inline]
    pub fn sight(&self, offset: Vec3, radius: f32) -> Option<Sighting> {
        let seen = self.axes * Vec3A::from(offset);
        let pixel = self.pixel_at(seen.z);
        // The margin is for what is drawn larger than it is.
        let reach = (0.5 * self.size + 4.0) * pixel + radius * self.slant;
        let inside = (seen.x.abs() < reach.x)
            & (seen.y.abs() < reach.y)
            & (seen.z + radius > self.near)
            & (seen.z - radius < self.far);
        inside.then_some(Sighting { depth: seen.z, pixel })
    }

    pub fn uniforms(&self, scene: &Scene, format: wgpu::TextureFormat) -> Uniforms {
        use wgpu::TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm};
        let (camera, environment) = (scene.camera(), scene.environment());
        let daylight = environment.sky_light.to_linear() + 0.7 * environment.sun.to_linear();
        Uniforms {
            clip_from_offset: camera.clip_from_offset(self.size.x / self.size.y).to_cols_array(),
            right: self.axes.row(0).into(),
            pixel_width: self.pixel_width,
            up: self.axes.row(1).into(),
            pixel_spread: self.pixel_spread,
            forward: self.forward,
            near: self.near,
            daylight: daylight.truncate(),
            encodes: matches!(format, Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm).into(),
            size: self.size,
            fog_start: environment.fog.map_or(0.0, |fog| fog.start),
            fog_rate: environment.fog.map_or(0.0, |fog| (fog.end - fog.start).max(1e-3).recip()),
        }
    }
}

/// An sRGB colour with its opacity scaled by `fade` out of 255.
#[inline]
pub(super) fn faded(color: [u8; 4], fade: u8) -> u32 {
    let word = u32::from_le_bytes(color);
    word & 0xff_ffff | ((word >> 24) * u32::from(fade) / 255) << 24
}
