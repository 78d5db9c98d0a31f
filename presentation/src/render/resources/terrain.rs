//! Keeps the GPU's copy of the scene's height field, and adds it to the bindings of the programs
//! that include `terrain.wgsl`.

use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::{BindingResource, BindingType};

use crate::render::device::binding;
use crate::scene::Scene;

/// `terrain.wgsl` declares its two bindings from this number on.
const FIRST_BINDING: u32 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TerrainUniforms {
    pub corner: [f32; 3],
    pub density: f32,
    pub last: [f32; 2],
    pub has_absolute_heights: u32,
    pub padding: u32,
}

pub(crate) struct GpuTerrain {
    uniforms: wgpu::Buffer,
    heights: wgpu::TextureView,
    uploaded: TerrainUniforms,
    /// The texture holds these heights. Being weak keeps their address from being used again.
    source: Option<Weak<[f32]>>,
}

impl GpuTerrain {
    pub fn new(device: &wgpu::Device) -> Self {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let size = size_of::<TerrainUniforms>() as u64;
        Self {
            uniforms: binding::buffer(device, "terrain", size, usage),
            heights: height_texture(device, [1, 1]),
            uploaded: TerrainUniforms::zeroed(),
            source: None,
        }
    }

    /// Uploads what has changed, and returns whether the texture was replaced.
    pub fn update(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, scene: &Scene) -> bool {
        let uniforms = scene.terrain().map_or(TerrainUniforms::zeroed(), |terrain| {
            let (field, corner) = (&terrain.field, terrain.field.corner);
            TerrainUniforms {
                corner: (Vec3::new(corner.x, 0.0, corner.y) - scene.camera().eye).into(),
                density: field.density,
                last: (field.points - 1).as_vec2().into(),
                has_absolute_heights: terrain.has_absolute_heights.into(),
                padding: 0,
            }
        });
        if std::mem::replace(&mut self.uploaded, uniforms) != uniforms {
            queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
        }

        let field = scene.terrain().map(|terrain| &terrain.field);
        let source = field.map(|field| Arc::downgrade(&field.heights));
        let address = |source: &Option<Weak<[f32]>>| source.as_ref().map(|it| it.as_ptr().addr());
        if address(&source) == address(&self.source) {
            return false;
        }
        self.source = source;
        self.heights = height_texture(device, field.map_or([1, 1], |field| field.points.into()));
        if let Some(field) = field {
            let texture = self.heights.texture();
            let bytes_per_row = Some(field.points.x * size_of::<f32>() as u32);
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
            let bytes = bytemuck::cast_slice(&field.heights);
            queue.write_texture(texture.as_image_copy(), bytes, layout, texture.size());
        }
        true
    }

    /// Makes a layout of `types`, which are numbered from 0, and of the terrain's bindings.
    pub fn layout(
        device: &wgpu::Device,
        visibility: wgpu::ShaderStages,
        types: &[BindingType],
    ) -> wgpu::BindGroupLayout {
        let heights =
            binding::sampled_texture(wgpu::TextureSampleType::Float { filterable: false });
        let own = (FIRST_BINDING..).zip([binding::UNIFORM, heights]);
        let entry =
            |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = (0..).zip(types.iter().copied()).chain(own).map(entry).collect();
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries };
        device.create_bind_group_layout(&descriptor)
    }

    /// Binds `resources` and the terrain, for a layout that [`layout`](Self::layout) made.
    pub fn group<'a>(
        &'a self,
        device: &wgpu::Device,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let own = [self.uniforms.as_entire_binding(), BindingResource::TextureView(&self.heights)];
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> =
            (0..).zip(resources).chain((FIRST_BINDING..).zip(own)).map(entry).collect();
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }
}

fn height_texture(device: &wgpu::Device, size: [u32; 2]) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let format = wgpu::TextureFormat::R32Float;
    binding::view(device, &binding::describe_texture("terrain", size, format, usage))
}
