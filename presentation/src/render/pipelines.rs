//! Caches render pipelines, and compiles each ahead of its use or when it is first needed.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use throng_shaders::crowd::Program;
use wgpu::{BlendComponent, BlendFactor, BlendState, TextureFormat, TextureSampleType};

use super::device::binding;
use super::device::binding::{READ_ONLY_STORAGE, UNIFORM, sampled_texture};
use super::device::gpu::Gpu;
use super::error::RenderError;
use super::resources::meshes::MeshUploader;
use super::resources::targets::{DEPTH_FORMAT, OIT_FORMATS, Target, needs_srgb_encoding};
use super::variant::Variant;
use crate::lod::vertex::{ExtraVertex, Vertex};
use crate::workers;

const DRAW_ATTRIBUTES: [wgpu::VertexAttribute; 1] = wgpu::vertex_attr_array![0 => Uint32x3];
const VERTEX_ATTRIBUTES: [wgpu::VertexAttribute; 8] = wgpu::vertex_attr_array![
    1 => Float32x3, 2 => Uint16x4, 3 => Unorm16x4, 4 => Snorm16x4, 5 => Unorm16x4, 6 => Unorm8x4,
    7 => Float32x2, 13 => Uint32,
];
const EXTRA_STREAM: [wgpu::VertexAttribute; 5] = wgpu::vertex_attr_array![
    8 => Snorm16x4, 9 => Float32x2, 10 => Uint16x4, 11 => Unorm16x4, 12 => Uint32x2,
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum PipelineKind {
    Figure(Variant),
    Sky,
    OitComposite,
}

/// A pipeline is compiled by the first thread that needs it, and any other waits for that one.
type Slot = Arc<OnceLock<wgpu::RenderPipeline>>;

pub(super) struct PipelineCache {
    pub compiler: Arc<PipelineCompiler>,
    slots: HashMap<(PipelineKind, TextureFormat, u32), Slot>,
}

impl PipelineCache {
    pub fn new(device: &wgpu::Device, uploader: &MeshUploader) -> Self {
        Self { compiler: Arc::new(PipelineCompiler::new(device, uploader)), slots: HashMap::new() }
    }

    pub fn get(&mut self, kind: PipelineKind, target: &Target) -> &wgpu::RenderPipeline {
        let slot = self.slots.entry((kind, target.format, target.samples)).or_default();
        slot.get_or_init(|| self.compiler.compile(kind, target))
    }

    /// Counts the pipelines that are compiled or on their way.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Compiles these pipelines in parallel, and waits for them.
    pub fn compile_now(
        &mut self,
        gpu: &Gpu,
        kinds: impl IntoIterator<Item = PipelineKind>,
        target: &Target,
    ) -> Result<(), RenderError> {
        let with_slot = |kind| {
            (kind, Arc::clone(self.slots.entry((kind, target.format, target.samples)).or_default()))
        };
        let slots: Vec<_> = kinds.into_iter().map(with_slot).collect();
        let fill =
            |(kind, slot): &(PipelineKind, Slot)| self.compiler.fill(gpu, slot, *kind, target);
        workers::LOADING.run(|| slots.par_iter().try_for_each(fill))
    }

    /// Has other threads compile those of these pipelines that are new.
    pub fn compile_ahead(
        &mut self,
        gpu: &Gpu,
        kinds: impl IntoIterator<Item = PipelineKind>,
        target: Target,
    ) {
        for kind in kinds {
            self.slots.entry((kind, target.format, target.samples)).or_insert_with(|| {
                let slot = Slot::default();
                let (gpu, compiler) = (gpu.clone(), Arc::clone(&self.compiler));
                let wanted = Arc::downgrade(&slot);
                // A pipeline that fails is invalid, so the frame that draws with it is refused.
                workers::LOADING.spawn(move || {
                    _ = wanted.upgrade().map(|slot| compiler.fill(&gpu, &slot, kind, &target));
                });
                slot
            });
        }
    }
}

/// Holds the layouts that pipelines are compiled against.
pub(super) struct PipelineCompiler {
    device: wgpu::Device,
    pub scene_layout: wgpu::BindGroupLayout,
    pub oit_layout: wgpu::BindGroupLayout,
    material_layout: wgpu::BindGroupLayout,
    morph_layout: wgpu::BindGroupLayout,
}

impl PipelineCompiler {
    fn new(device: &wgpu::Device, uploader: &MeshUploader) -> Self {
        let floats = sampled_texture(TextureSampleType::Float { filterable: false });
        let integers = sampled_texture(TextureSampleType::Uint);
        let comparison_sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let scene = [
            UNIFORM,
            integers,
            integers,
            floats,
            sampled_texture(TextureSampleType::Depth),
            comparison_sampler,
            floats,
            READ_ONLY_STORAGE,
        ];
        Self {
            device: device.clone(),
            scene_layout: binding::layout(device, wgpu::ShaderStages::VERTEX_FRAGMENT, &scene),
            oit_layout: binding::layout(device, wgpu::ShaderStages::FRAGMENT, &[floats; 2]),
            material_layout: uploader.materials.layout.clone(),
            morph_layout: uploader.morph_layout.clone(),
        }
    }

    /// Fills a slot from another thread than the frame's, whose error scopes do not reach there.
    fn fill(
        &self,
        gpu: &Gpu,
        slot: &Slot,
        kind: PipelineKind,
        target: &Target,
    ) -> Result<(), RenderError> {
        gpu.catch_errors(|| {
            slot.get_or_init(|| self.compile(kind, target));
            Ok(())
        })
    }

    fn compile(&self, kind: PipelineKind, target: &Target) -> wgpu::RenderPipeline {
        let encode = Variant::ENCODE_SRGB.when(needs_srgb_encoding(target.format));
        match kind {
            PipelineKind::Figure(variant) => self.figure(variant | encode, target),
            PipelineKind::Sky | PipelineKind::OitComposite => {
                self.fullscreen(kind == PipelineKind::Sky, encode, target)
            }
        }
    }

    fn figure(&self, variant: Variant, target: &Target) -> wgpu::RenderPipeline {
        let (is_caster, baked) =
            (variant.intersects(Variant::CASTER), variant.intersects(Variant::BAKED));
        let program = match (is_caster, baked) {
            (true, _) => Program::Caster,
            (false, true) => Program::Painted,
            (false, false) => Program::Figure,
        };
        let module = binding::module(&self.device, program.source(&variant.names()));
        let material = (!baked).then_some(&self.material_layout);
        let morphs = variant.intersects(Variant::MORPHS).then_some(&self.morph_layout);
        let groups = [Some(&self.scene_layout), material, morphs];

        let mut attributes = VERTEX_ATTRIBUTES;
        if baked {
            attributes[3].format = wgpu::VertexFormat::Uint32x2;
            attributes[6].format = wgpu::VertexFormat::Float16x4;
        }
        let stream = |stride: usize, step_mode, attributes| {
            Some(wgpu::VertexBufferLayout { array_stride: stride as u64, step_mode, attributes })
        };
        let streams = [
            stream(0, wgpu::VertexStepMode::Instance, &DRAW_ATTRIBUTES[..]),
            stream(size_of::<Vertex>(), wgpu::VertexStepMode::Vertex, &attributes),
            stream(size_of::<ExtraVertex>(), wgpu::VertexStepMode::Vertex, &EXTRA_STREAM),
        ];
        let is_translucent = variant.intersects(Variant::TRANSLUCENT) && !is_caster;
        let colors = match (is_caster, is_translucent) {
            (true, _) => vec![],
            (false, true) => vec![
                blended(OIT_FORMATS[0], BlendFactor::One, BlendFactor::One),
                blended(OIT_FORMATS[1], BlendFactor::One, BlendFactor::OneMinusSrc),
            ],
            (false, false) => vec![Some(target.format.into())],
        };
        let has_fragment_stage = !is_caster
            || variant.intersects(Variant::CUTOUT | Variant::DITHER | Variant::POSED_WINDING);
        let keeps_back_faces = variant.intersects(Variant::TWO_SIDED | Variant::POSED_WINDING);
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("figure"),
            layout: Some(&binding::pipeline_layout(&self.device, &groups)),
            vertex: vertex(
                &module,
                &streams[..if variant.intersects(Variant::EXTRA_ATTRIBUTES) { 3 } else { 2 }],
            ),
            primitive: wgpu::PrimitiveState {
                front_face: if variant.intersects(Variant::MIRRORED) {
                    wgpu::FrontFace::Cw
                } else {
                    wgpu::FrontFace::Ccw
                },
                cull_mode: (!keeps_back_faces).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(depth(!is_translucent, wgpu::CompareFunction::GreaterEqual)),
            multisample: samples(if is_caster { 1 } else { target.samples }),
            fragment: has_fragment_stage.then(|| fragment(&module, "fragment", &colors)),
            multiview_mask: None,
            cache: None,
        })
    }

    fn fullscreen(&self, is_sky: bool, variant: Variant, target: &Target) -> wgpu::RenderPipeline {
        let module = binding::module(&self.device, Program::Backdrop.source(&variant.names()));
        let groups = [Some(&self.scene_layout), (!is_sky).then_some(&self.oit_layout)];
        let (entry, blend, compare) = if is_sky {
            ("sky", None, wgpu::CompareFunction::GreaterEqual)
        } else {
            ("layers", Some(BlendState::ALPHA_BLENDING), wgpu::CompareFunction::Always)
        };
        let colors = [Some(wgpu::ColorTargetState { blend, ..target.format.into() })];
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(entry),
            layout: Some(&binding::pipeline_layout(&self.device, &groups)),
            vertex: vertex(&module, &[]),
            primitive: wgpu::PrimitiveState::default(),
            depth_stencil: Some(depth(false, compare)),
            multisample: samples(target.samples),
            fragment: Some(fragment(&module, entry, &colors)),
            multiview_mask: None,
            cache: None,
        })
    }
}

fn vertex<'a>(
    module: &'a wgpu::ShaderModule,
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
) -> wgpu::VertexState<'a> {
    let compilation_options = wgpu::PipelineCompilationOptions::default();
    wgpu::VertexState { module, entry_point: Some("vertex"), compilation_options, buffers }
}

fn fragment<'a>(
    module: &'a wgpu::ShaderModule,
    entry: &'a str,
    targets: &'a [Option<wgpu::ColorTargetState>],
) -> wgpu::FragmentState<'a> {
    let compilation_options = wgpu::PipelineCompilationOptions::default();
    wgpu::FragmentState { module, entry_point: Some(entry), compilation_options, targets }
}

fn blended(
    format: TextureFormat,
    src_factor: BlendFactor,
    dst_factor: BlendFactor,
) -> Option<wgpu::ColorTargetState> {
    let both = BlendComponent { src_factor, dst_factor, operation: wgpu::BlendOperation::Add };
    Some(wgpu::ColorTargetState {
        blend: Some(BlendState { color: both, alpha: both }),
        ..format.into()
    })
}

fn depth(writes: bool, compare: wgpu::CompareFunction) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(writes),
        depth_compare: Some(compare),
        stencil: wgpu::StencilState::default(),
        bias: wgpu::DepthBiasState::default(),
    }
}

fn samples(count: u32) -> wgpu::MultisampleState {
    wgpu::MultisampleState { count, ..Default::default() }
}
