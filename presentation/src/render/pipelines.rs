//! Caches render pipelines, and compiles each ahead of its use or when it is first needed.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rayon::prelude::*;
use throng_shaders::crowd::Program;
use wgpu::{BlendComponent, BlendFactor, BlendState, TextureFormat, TextureSampleType};

use super::device::binding;
use super::device::binding::{READ_ONLY_STORAGE, UNIFORM, sampled_texture};
use super::device::gpu::Gpu;
use super::error::RenderError;
use super::linked_shader::LinkedShader;
use super::resources::batches::GpuBatches;
use super::resources::fade_layers::FRONT_FORMAT;
use super::resources::meshes::MeshUploader;
use super::resources::targets::{
    DEPTH_FORMAT, HDR_FORMATS, OUTLINE_FORMAT, Target, needs_srgb_encoding, oit_formats,
};
use super::variant::Variant;
use crate::lod::vertex::{ExtraVertex, RegionVertex, Vertex};
use crate::workers;

const DRAW_ATTRIBUTES: [wgpu::VertexAttribute; 1] = wgpu::vertex_attr_array![0 => Uint32x3];
/// Each of the first three holds two fields of a [`Vertex`], which the shader unpacks.
const VERTEX_ATTRIBUTES: [wgpu::VertexAttribute; 5] = wgpu::vertex_attr_array![
    1 => Uint32x4, 2 => Uint32x4, 3 => Uint32x4, 6 => Unorm8x4, 7 => Float32x2,
];
const EXTRA_STREAM: [wgpu::VertexAttribute; 5] = wgpu::vertex_attr_array![
    8 => Snorm16x4, 9 => Float32x2, 10 => Uint16x4, 11 => Unorm16x4, 12 => Uint32x2,
];
const REGION_STREAM: [wgpu::VertexAttribute; 2] =
    wgpu::vertex_attr_array![4 => Uint32x4, 5 => Unorm8x4];
const REST_STREAM: [wgpu::VertexAttribute; 1] = wgpu::vertex_attr_array![13 => Float32x4];

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum PipelineKind {
    Figure(Variant, Option<Arc<LinkedShader>>),
    Sky(Variant),
    OitComposite(Variant),
}

impl PipelineKind {
    /// `shader` is that of the figures' lane. It is left out if the variant does not run it.
    pub fn figure(variant: Variant, shader: Option<&Arc<LinkedShader>>) -> Self {
        Self::Figure(variant, shader.filter(|_| variant.contains(Variant::SURFACE_SHADER)).cloned())
    }
}

/// A pipeline is compiled by the first thread that needs it, and any other waits for that one.
type Slot = Arc<OnceLock<wgpu::RenderPipeline>>;

pub(super) struct PipelineCache {
    pub compiler: Arc<PipelineCompiler>,
    slots: HashMap<(PipelineKind, TextureFormat, u32), Slot>,
    background: Arc<Background>,
    /// Unused shaders were last freed at this revision of the batches.
    swept_at: u64,
}

/// Holds what other threads compile with. Each keeps a read lock while it works.
type Background = RwLock<Option<(Gpu, Arc<PipelineCompiler>)>>;

/// It waits for the pipelines that other threads have begun, since a driver can crash if the
/// process exits while it compiles.
impl Drop for PipelineCache {
    fn drop(&mut self) {
        self.slots.clear();
        *self.background.write().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

impl PipelineCache {
    pub fn new(gpu: &Gpu, uploader: &MeshUploader) -> Self {
        let compiler = Arc::new(PipelineCompiler::new(gpu.device(), uploader));
        let background = Arc::new(RwLock::new(Some((gpu.clone(), Arc::clone(&compiler)))));
        Self { compiler, slots: HashMap::new(), background, swept_at: 0 }
    }

    pub fn get(&mut self, kind: PipelineKind, target: &Target) -> &wgpu::RenderPipeline {
        let slot = self.slots.entry((kind.clone(), target.format, target.samples)).or_default();
        slot.get_or_init(|| self.compiler.compile(&kind, target))
    }

    /// Frees the pipelines of the surface shaders that no batch has any more.
    pub fn free_unused_shaders(&mut self, batches: &GpuBatches) {
        if std::mem::replace(&mut self.swept_at, batches.revision) != batches.revision {
            self.slots.retain(|(kind, ..), _| match kind {
                PipelineKind::Figure(_, Some(shader)) => batches.shaders().any(|it| it == shader),
                _ => true,
            });
        }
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
        let with_slot = |kind: PipelineKind| {
            let slot = self.slots.entry((kind.clone(), target.format, target.samples)).or_default();
            (kind, Arc::clone(slot))
        };
        let slots: Vec<_> = kinds.into_iter().map(with_slot).collect();
        let fill =
            |(kind, slot): &(PipelineKind, Slot)| self.compiler.fill(gpu, slot, kind, target);
        workers::LOADING.run(|| slots.par_iter().try_for_each(fill))
    }

    /// Has other threads compile those of these pipelines that are new.
    pub fn compile_ahead(&mut self, kinds: impl IntoIterator<Item = PipelineKind>, target: Target) {
        for kind in kinds {
            self.slots.entry((kind.clone(), target.format, target.samples)).or_insert_with(|| {
                let slot = Slot::default();
                let (background, wanted) = (Arc::clone(&self.background), Arc::downgrade(&slot));
                // A pipeline that fails is invalid, so the frame that draws with it is refused.
                workers::LOADING.spawn(move || {
                    let tools = background.read().unwrap_or_else(PoisonError::into_inner);
                    if let Some(((gpu, compiler), slot)) = tools.as_ref().zip(wanted.upgrade()) {
                        _ = compiler.fill(gpu, &slot, &kind, &target);
                    }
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
            sampled_texture(TextureSampleType::Float { filterable: true }),
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            floats,
            UNIFORM,
            integers,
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
        kind: &PipelineKind,
        target: &Target,
    ) -> Result<(), RenderError> {
        gpu.catch_errors(|| {
            slot.get_or_init(|| self.compile(kind, target));
            Ok(())
        })
    }

    fn compile(&self, kind: &PipelineKind, target: &Target) -> wgpu::RenderPipeline {
        let encoded = |variant: Variant| {
            let is_linear = variant.intersects(Variant::HDR | Variant::FRONT_FADES);
            variant | Variant::ENCODE_SRGB.when(!is_linear && needs_srgb_encoding(target.format))
        };
        match *kind {
            PipelineKind::Figure(variant, ref shader) => {
                let samples = Variant::MULTISAMPLED
                    .when(target.samples > 1 && !variant.contains(Variant::FRONT_FADES));
                self.figure(encoded(variant) | samples, shader.as_deref(), target)
            }
            PipelineKind::Sky(variant) => self.fullscreen(true, encoded(variant), target),
            PipelineKind::OitComposite(variant) => self.fullscreen(false, encoded(variant), target),
        }
    }

    fn figure(
        &self,
        variant: Variant,
        shader: Option<&LinkedShader>,
        target: &Target,
    ) -> wgpu::RenderPipeline {
        let (is_caster, baked) =
            (variant.intersects(Variant::CASTER), variant.intersects(Variant::BAKED));
        let source = variant.program().source(&variant.names());
        let module = binding::module(&self.device, source + shader.map_or("", |it| &it.source));
        let material = (!baked).then_some(&self.material_layout);
        let morphs = variant.intersects(Variant::MORPHS).then_some(&self.morph_layout);
        let groups = [Some(&self.scene_layout), material, morphs];

        let mut attributes = VERTEX_ATTRIBUTES;
        if baked {
            attributes[4].format = wgpu::VertexFormat::Float16x4;
        }
        let stream = |stride: usize, step_mode, attributes| {
            Some(wgpu::VertexBufferLayout { array_stride: stride as u64, step_mode, attributes })
        };
        let streams = [
            stream(0, wgpu::VertexStepMode::Instance, &DRAW_ATTRIBUTES[..]),
            stream(size_of::<Vertex>(), wgpu::VertexStepMode::Vertex, &attributes),
            stream(size_of::<ExtraVertex>(), wgpu::VertexStepMode::Vertex, &EXTRA_STREAM)
                .filter(|_| variant.contains(Variant::EXTRA_ATTRIBUTES)),
            stream(size_of::<RegionVertex>(), wgpu::VertexStepMode::Vertex, &REGION_STREAM)
                .filter(|_| variant.intersects(Variant::REGIONS | Variant::BAKED_REGIONS)),
            stream(size_of::<[f32; 4]>(), wgpu::VertexStepMode::Vertex, &REST_STREAM)
                .filter(|_| variant.contains(Variant::SURFACE_SHADER)),
        ];
        let last_stream = streams.iter().rposition(Option::is_some).unwrap_or(0);
        let is_outline = variant.contains(Variant::OUTLINE);
        let is_translucent = variant.intersects(Variant::TRANSLUCENT) && !is_caster && !is_outline;
        let is_front = variant.intersects(Variant::FRONT_FADES);
        let blends = variant.intersects(Variant::BLENDED)
            && !variant.intersects(Variant::DEPTH_ONLY | Variant::FRONT_FADES);
        let oit_formats = oit_formats(variant.intersects(Variant::HDR));
        let colors = match (is_caster, is_translucent) {
            _ if is_outline => vec![Some(OUTLINE_FORMAT.into())],
            (true, _) => vec![],
            (false, true) => vec![
                blended(oit_formats[0], BlendFactor::One, BlendFactor::One),
                blended(oit_formats[1], BlendFactor::One, BlendFactor::OneMinusSrc),
            ],
            (false, false) if is_front => vec![Some(FRONT_FORMAT.into())],
            (false, false) => {
                scene_targets(variant, target, blends.then_some(BlendState::ALPHA_BLENDING))
            }
        };
        let has_fragment_stage = !is_caster
            || shader.is_some()
            || variant.intersects(Variant::CUTOUT | Variant::DITHER | Variant::POSED_WINDING);
        let keeps_back_faces = variant.intersects(Variant::TWO_SIDED | Variant::POSED_WINDING);
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("figure"),
            layout: Some(&binding::pipeline_layout(&self.device, &groups)),
            vertex: vertex(&module, &streams[..=last_stream]),
            primitive: wgpu::PrimitiveState {
                front_face: if variant.intersects(Variant::MIRRORED) {
                    wgpu::FrontFace::Cw
                } else {
                    wgpu::FrontFace::Ccw
                },
                cull_mode: (!keeps_back_faces).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(depth(
                !is_translucent && !blends,
                wgpu::CompareFunction::GreaterEqual,
            )),
            multisample: samples(if is_caster || is_front { 1 } else { target.samples }),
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
        let colors = scene_targets(variant, target, blend);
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

/// Describes the targets that the scene is drawn into: the two of HDR, or one like the user's.
fn scene_targets(
    variant: Variant,
    target: &Target,
    blend: Option<BlendState>,
) -> Vec<Option<wgpu::ColorTargetState>> {
    let formats =
        if variant.intersects(Variant::HDR) { &HDR_FORMATS[..] } else { &[target.format] };
    let write_mask = match variant.intersects(Variant::DEPTH_ONLY) {
        true => wgpu::ColorWrites::empty(),
        false => wgpu::ColorWrites::ALL,
    };
    formats
        .iter()
        .map(|&format| Some(wgpu::ColorTargetState { format, blend, write_mask }))
        .collect()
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
