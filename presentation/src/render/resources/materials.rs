//! Caches the bind groups, textures and samplers of materials. Each is held once while any batch
//! uses it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::Affine2;
use image::RgbaImage;
use wgpu::BindingResource;

use super::mipmaps;
use crate::lod::shading::OPAQUE_ALPHA;
use crate::model::material::{Alpha, Filter, MAPS, Material, Sampler, Wrap};
use crate::render::device::binding;
use crate::render::device::gpu::Gpu;
use crate::render::layout;

/// This says which of a material's maps hold sRGB colours.
const SRGB: [bool; MAPS] = [true, false, false, false, true, false];
/// The smallest mipmap of an atlas that is read is this many texels across.
const MIN_ATLAS_TEXELS: u32 = 64;

pub(crate) struct GpuMaterials {
    pub layout: wgpu::BindGroupLayout,
    groups: Vec<((Material, bool), Arc<wgpu::BindGroup>)>,
    /// The key is the image's address, which stays its own while a material in `groups` holds it,
    /// and whether it is sRGB.
    images: HashMap<(usize, bool), wgpu::TextureView>,
    /// The key is a sampler's settings and the last mipmap that it reads.
    samplers: HashMap<(Sampler, u32), wgpu::Sampler>,
    /// This is bound in place of a map that the shader does not read.
    placeholder: (wgpu::TextureView, wgpu::Sampler),
}

impl GpuMaterials {
    pub fn new(gpu: &Gpu) -> Self {
        let texture = binding::sampled_texture(wgpu::TextureSampleType::Float { filterable: true });
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let types = [&[binding::UNIFORM][..], &[texture, sampler].repeat(SRGB.len())].concat();
        Self {
            layout: binding::layout(gpu.device(), wgpu::ShaderStages::FRAGMENT, &types),
            groups: Vec::new(),
            images: HashMap::new(),
            samplers: HashMap::new(),
            placeholder: (
                mipmaps::upload(gpu, &RgbaImage::new(1, 1), false),
                gpu.device().create_sampler(&wgpu::SamplerDescriptor::default()),
            ),
        }
    }

    pub fn group(&mut self, gpu: &Gpu, material: &Material, atlas: bool) -> Arc<wgpu::BindGroup> {
        let key = (material.clone(), atlas);
        if let Some((_, group)) = self.groups.iter().find(|(known, _)| *known == key) {
            return Arc::clone(group);
        }
        let maps = material.maps().into_iter().zip(SRGB).map(|(map, srgb)| {
            let Some(map) = map else { return self.placeholder.clone() };
            let image = self.images.entry((Arc::as_ptr(&map.image).addr(), srgb));
            let side = map.image.width().max(map.image.height());
            let last = (side / if atlas { MIN_ATLAS_TEXELS } else { 1 }).max(1).ilog2();
            let sampler = self.samplers.entry((map.sampler, last));
            (
                image.or_insert_with(|| mipmaps::upload(gpu, &map.image, srgb)).clone(),
                sampler.or_insert_with(|| sampler_for(gpu, map.sampler, last)).clone(),
            )
        });
        let maps: Vec<_> = maps.collect();
        let uniform = binding::buffer_with(
            gpu,
            "material",
            &[uniforms(material)],
            wgpu::BufferUsages::UNIFORM,
        );
        let maps = maps.iter().flat_map(|(view, sampler)| {
            [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
        });
        let resources = [uniform.as_entire_binding()].into_iter().chain(maps);
        let group = Arc::new(binding::group(gpu.device(), &self.layout, resources));
        self.groups.push((key, Arc::clone(&group)));
        group
    }

    /// Frees the materials that no mesh has, but for those in `kept`.
    pub fn free_unused(&mut self, kept: &[&Material]) {
        self.groups.retain(|((it, _), group)| Arc::strong_count(group) > 1 || kept.contains(&it));
        let maps = self.groups.iter().flat_map(|((material, _), _)| material.maps()).flatten();
        let used: HashSet<usize> = maps.map(|map| Arc::as_ptr(&map.image).addr()).collect();
        self.images.retain(|(address, _), _| used.contains(address));
    }
}

fn uniforms(material: &Material) -> layout::GpuMaterial {
    layout::GpuMaterial {
        emissive: material.emissive.into(),
        cutoff: if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { OPAQUE_ALPHA },
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        padding: [0; 2],
        transforms: material.maps().map(|map| {
            let (transform, set) =
                map.map_or((Affine2::IDENTITY, 0), |map| (map.transform, map.uv_set));
            let [u, v, translation] = transform.to_cols_array_2d();
            [[u[0], v[0], translation[0], f32::from(set)], [u[1], v[1], translation[1], 0.0]]
        }),
    }
}

fn sampler_for(gpu: &Gpu, sampler: Sampler, last_mipmap: u32) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let [mag_filter, min_filter] = [sampler.magnify, sampler.minify].map(|filter| match filter {
        Filter::Nearest => wgpu::FilterMode::Nearest,
        Filter::Linear => wgpu::FilterMode::Linear,
    });
    let blends_mipmaps = sampler.mipmap == Some(Filter::Linear);
    let is_smooth = blends_mipmaps && [sampler.magnify, sampler.minify] == [Filter::Linear; 2];
    gpu.device().create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter,
        min_filter,
        mipmap_filter: if blends_mipmaps {
            wgpu::MipmapFilterMode::Linear
        } else {
            wgpu::MipmapFilterMode::Nearest
        },
        // A limit of exactly 0 would make every pixel count as magnified.
        lod_max_clamp: sampler.mipmap.map_or(0.0, |_| last_mipmap as f32).max(0.25),
        anisotropy_clamp: if is_smooth && !gpu.is_software() { 8 } else { 1 },
        ..Default::default()
    })
}
