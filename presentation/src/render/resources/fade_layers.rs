//! Holds what the fades pass peels its layers with.

use wgpu::{TextureFormat, TextureView};

use super::targets::{DEPTH_FORMAT, READABLE};
use crate::render::device::binding;
use crate::render::device::gpu::Gpu;

pub(crate) const FRONT_FORMAT: TextureFormat = TextureFormat::Rg32Float;

/// Which fragments of faded figures a draw keeps. The values are those of `fade.wgsl`.
#[derive(Clone, Copy)]
pub(crate) enum FadeLayer {
    OpaqueBehind = 0,
    FaintBehind = 1,
    Front = 2,
    MostlyOpaque = 3,
}

/// The nearest faded surface at each pixel, at one sample.
pub(crate) struct FrontFades {
    /// This holds each surface's opacity and depth.
    pub surfaces: TextureView,
    pub depth: TextureView,
    size: [u32; 2],
}

impl FrontFades {
    fn new(device: &wgpu::Device, size: [u32; 2]) -> Self {
        let view = |format| {
            binding::view(device, &binding::describe_texture("front fades", size, format, READABLE))
        };
        Self { surfaces: view(FRONT_FORMAT), depth: view(DEPTH_FORMAT), size }
    }
}

pub(crate) struct FadeLayers {
    /// This is there while the settings ask for smooth fades.
    pub front: Option<FrontFades>,
    /// Each buffer holds the value of one [`FadeLayer`].
    pub selectors: [wgpu::Buffer; 4],
}

impl FadeLayers {
    pub fn new(gpu: &Gpu) -> Self {
        let selector = |layer: FadeLayer| {
            binding::buffer_with(gpu, "fade layer", &[layer as u32; 4], wgpu::BufferUsages::UNIFORM)
        };
        let layers = [
            FadeLayer::OpaqueBehind,
            FadeLayer::FaintBehind,
            FadeLayer::Front,
            FadeLayer::MostlyOpaque,
        ];
        Self { front: None, selectors: layers.map(selector) }
    }

    /// Makes the textures for a picture of `size`, or drops them, and returns whether they changed.
    pub fn resize(&mut self, device: &wgpu::Device, size: Option<[u32; 2]>) -> bool {
        let changes = self.front.as_ref().map(|front| front.size) != size;
        if changes {
            self.front = size.map(|size| FrontFades::new(device, size));
        }
        changes
    }
}
