//! Creates wgpu's buffers, textures, bind groups and layouts with the renderer's usual settings.

use bytemuck::Pod;
use wgpu::{BindingType, BufferBindingType, BufferUsages, ShaderStages};

use super::gpu::Gpu;

/// A buffer of this size holds one element of any array that a shader binds.
const MIN_BUFFER_BYTES: u64 = 512;

pub(crate) const UNIFORM: BindingType = buffer_binding(BufferBindingType::Uniform);
pub(crate) const READ_ONLY_STORAGE: BindingType =
    buffer_binding(BufferBindingType::Storage { read_only: true });
pub(crate) const READ_WRITE_STORAGE: BindingType =
    buffer_binding(BufferBindingType::Storage { read_only: false });
pub(crate) const STORAGE_USAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_DST);

const fn buffer_binding(ty: BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

pub(crate) const fn sampled_texture(sample_type: wgpu::TextureSampleType) -> BindingType {
    let view_dimension = wgpu::TextureViewDimension::D2;
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

pub(crate) const fn storage_texture(format: wgpu::TextureFormat) -> BindingType {
    let access = wgpu::StorageTextureAccess::WriteOnly;
    BindingType::StorageTexture { access, format, view_dimension: wgpu::TextureViewDimension::D2 }
}

/// Makes a bind group layout whose bindings are numbered in the order of `types`.
pub(crate) fn layout(
    device: &wgpu::Device,
    visibility: ShaderStages,
    types: &[BindingType],
) -> wgpu::BindGroupLayout {
    let entry =
        |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

pub(crate) fn group<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// Makes a layout of those `groups` that are present, numbered with no gap. When a group becomes a
/// gap, Vulkan unbinds those after it, and wgpu does not bind them again.
pub(crate) fn pipeline_layout(
    device: &wgpu::Device,
    groups: &[Option<&wgpu::BindGroupLayout>],
) -> wgpu::PipelineLayout {
    let present: Vec<_> = groups.iter().copied().filter(Option::is_some).collect();
    let descriptor = wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &present,
        immediate_size: 0,
    };
    device.create_pipeline_layout(&descriptor)
}

pub(crate) fn module(device: &wgpu::Device, source: String) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

pub(crate) fn buffer(
    device: &wgpu::Device,
    label: &str,
    size: u64,
    usage: BufferUsages,
) -> wgpu::Buffer {
    let label = Some(label);
    device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false })
}

/// Makes a buffer that holds `contents`. With none it holds zeroes, so that it can still be bound.
pub(crate) fn buffer_with<T: Pod>(
    gpu: &Gpu,
    label: &str,
    contents: &[T],
    usage: BufferUsages,
) -> wgpu::Buffer {
    let bytes: &[u8] = bytemuck::cast_slice(contents);
    let size = if bytes.is_empty() { MIN_BUFFER_BYTES } else { bytes.len() as u64 };
    let buffer = buffer(gpu.device(), label, size, usage | BufferUsages::COPY_DST);
    gpu.queue().write_buffer(&buffer, 0, bytes);
    buffer
}

/// Replaces a storage buffer that is too small, or far too large, and says whether it did.
pub(crate) fn resize_to_fit(
    device: &wgpu::Device,
    current: &mut wgpu::Buffer,
    label: &str,
    bytes: usize,
) -> bool {
    let needed = (bytes as u64).max(MIN_BUFFER_BYTES);
    let needs_resize = needed > current.size() || 8 * needed + (1 << 20) < current.size();
    if needs_resize {
        let with_slack = (needed + needed / 2).next_multiple_of(MIN_BUFFER_BYTES);
        *current = buffer(
            device,
            label,
            with_slack.min(device.limits().max_storage_buffer_binding_size),
            STORAGE_USAGE,
        );
    }
    needs_resize
}

pub(crate) fn describe_texture(
    label: &str,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

pub(crate) fn view(
    device: &wgpu::Device,
    texture: &wgpu::TextureDescriptor<'_>,
) -> wgpu::TextureView {
    device.create_texture(texture).create_view(&wgpu::TextureViewDescriptor::default())
}
