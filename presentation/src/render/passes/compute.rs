//! Builds the pipelines and bind groups of the compute passes. Those of culling and posing start
//! with the same bindings, which `instances.wgsl` declares.

use throng_shaders::crowd::Program;
use wgpu::BindingResource::TextureView;

use crate::render::device::binding;
use crate::render::device::binding::{READ_ONLY_STORAGE, READ_WRITE_STORAGE, UNIFORM};
use crate::render::resources::gpu_scene::GpuScene;
use crate::render::resources::instance_pages::InstancePage;
use crate::render::resources::terrain::GpuTerrain;

/// Every compute shader that works in parallel has this many threads in a workgroup.
pub(super) const WORKGROUP_SIZE: u32 = 64;

/// The layout of a compute program's one bind group.
pub(super) struct ComputeLayout(wgpu::BindGroupLayout);

impl ComputeLayout {
    /// Makes a layout of the shared bindings, followed by the program's `own` and the terrain's.
    pub fn new(device: &wgpu::Device, own: &[wgpu::BindingType]) -> Self {
        let types = [&[UNIFORM; 2][..], &[READ_ONLY_STORAGE; 4], &[READ_WRITE_STORAGE], own];
        Self(GpuTerrain::layout(device, wgpu::ShaderStages::COMPUTE, &types.concat()))
    }

    /// Makes a layout of just these bindings.
    pub fn of(device: &wgpu::Device, types: &[wgpu::BindingType]) -> Self {
        Self(binding::layout(device, wgpu::ShaderStages::COMPUTE, types))
    }

    /// Binds just these buffers.
    pub fn bind_buffers<'a>(
        &self,
        device: &wgpu::Device,
        buffers: impl Iterator<Item = &'a wgpu::Buffer>,
    ) -> wgpu::BindGroup {
        binding::group(device, &self.0, buffers.map(wgpu::Buffer::as_entire_binding))
    }

    /// Compiles a pipeline for each of a program's entry points.
    pub fn pipelines<const N: usize>(
        &self,
        device: &wgpu::Device,
        program: Program,
        entry_points: [&str; N],
    ) -> [wgpu::ComputePipeline; N] {
        self.pipelines_of(device, program.source(&[]), entry_points)
    }

    /// Does the same for a program's source with options on.
    pub fn pipelines_of<const N: usize>(
        &self,
        device: &wgpu::Device,
        source: String,
        entry_points: [&str; N],
    ) -> [wgpu::ComputePipeline; N] {
        let module = binding::module(device, source);
        let layout = binding::pipeline_layout(device, &[Some(&self.0)]);
        entry_points.map(|entry| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: Some(&layout),
                module: &module,
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            })
        })
    }

    /// Binds one page's shared buffers, followed by the program's own `buffers` and `textures`.
    pub fn bind(
        &self,
        device: &wgpu::Device,
        scene: &GpuScene,
        page: &InstancePage,
        buffers: &[&wgpu::Buffer],
        textures: &[&wgpu::TextureView],
    ) -> wgpu::BindGroup {
        let InstancePage { header, styles, poses, tracks, .. } = page;
        let GpuScene { frame_buffer, batches, scratch, .. } = scene;
        let shared =
            [frame_buffer, header, styles, poses, tracks, &batches.outfits.buffer, &scratch.buffer];
        let buffers = shared.iter().chain(buffers).map(|buffer| buffer.as_entire_binding());
        scene.terrain.group(
            device,
            &self.0,
            buffers.chain(textures.iter().map(|view| TextureView(view))),
        )
    }
}
