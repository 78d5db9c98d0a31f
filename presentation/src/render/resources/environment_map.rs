//! Keeps the scene's environment map on the GPU.

use std::sync::{Arc, Weak};

use wgpu::{TextureUsages, TextureView};

use crate::environment::map::EnvironmentMap;
use crate::environment::prefilter::Prefiltered;
use crate::render::device::binding;
use crate::render::device::gpu::Gpu;

pub(crate) struct GpuEnvironmentMap {
    /// With no map this is a single texel, bound only to fill the layout.
    pub texture: TextureView,
    pub sampler: wgpu::Sampler,
    uploaded: Option<Weak<Prefiltered>>,
}

impl GpuEnvironmentMap {
    pub fn new(device: &wgpu::Device) -> Self {
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        Self { texture: texture(device, [1, 1], 1), sampler, uploaded: None }
    }

    pub fn is_present(&self) -> bool {
        self.uploaded.is_some()
    }

    /// Uploads the map's image unless the GPU has it, and returns whether the texture was replaced.
    pub fn update(&mut self, gpu: &Gpu, map: Option<&EnvironmentMap>) -> bool {
        let image = map.map(|map| &map.image);
        if image.map(Arc::as_ptr) == self.uploaded.as_ref().map(Weak::as_ptr) {
            return false;
        }
        self.uploaded = image.map(Arc::downgrade);
        let levels = image.map_or(&[][..], |image| &image.levels);
        let size = levels.first().map_or([1, 1], |level| [level.width, level.width / 2]);
        self.texture = texture(gpu.device(), size, levels.len().max(1) as u32);
        for (mip_level, level) in (0..).zip(levels) {
            let (width, height) = (level.width, level.width / 2);
            gpu.queue().write_texture(
                wgpu::TexelCopyTextureInfo { mip_level, ..self.texture.texture().as_image_copy() },
                bytemuck::cast_slice(&level.texels),
                wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(8 * width),
                    ..Default::default()
                },
                wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            );
        }
        true
    }
}

fn texture(device: &wgpu::Device, size: [u32; 2], mip_level_count: u32) -> TextureView {
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    let plain =
        binding::describe_texture("environment map", size, wgpu::TextureFormat::Rgba16Float, usage);
    binding::view(device, &wgpu::TextureDescriptor { mip_level_count, ..plain })
}
