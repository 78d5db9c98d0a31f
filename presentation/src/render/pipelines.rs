//! Render pipelines, each compiled when it is first needed.

use std::collections::HashMap;

use throng_shaders::crowd::Program;
use wgpu::{BlendComponent, BlendFactor, BlendState, TextureFormat, TextureSampleType};

use super::device::binding;
use super::device::binding::{READ, UNIFORM, sampled};
use super::passes::effects::Target;
use super::resources::meshes::Workshop;
use super::resources::targets::{DEPTH_FORMAT, LAYER_FORMATS, needs_encoding};
use super::variant::Variant;
use crate::lod::vertex::{ExtraVertex, Vertex};

const DRAW: [wgpu::VertexAttribute; 1] = wgpu::vertex_attr_array![0 => Uint32x2];
const VERTEX: [wgpu::VertexAttribute; 7] = wgpu::vertex_attr_array![
    1 => Float32x3, 2 => Uint16x4, 3 => Unorm16x4, 4 => Snorm16x4, 5 => Unorm16x4, 6 => Unorm8x4,
    7 => Float32x2,
];
const EXTRA: [wgpu::VertexAttribute; 5] = wgpu::vertex_attr_array![
    8 => Snorm16x4, 9 => Float32x2, 10 => Uint16x4, 11 => Unorm16x4, 12 => Uint32x2,
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Figure(Variant),
    Sky,
    Layers,
}

pub(super) struct Pipelines {
    device: wgpu::Device,
    pub scene_layout: wgpu::BindGroupLayout,
    pub layers_layout: wgpu::BindGroupLayout,
    material_layout: wgpu::BindGroupLayout,
    shifts_layout: wgpu::BindGroupLayout,
    made: HashMap<(Kind, TextureFormat, u32), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, workshop: &Workshop) -> Self {
        let exact = sampled(TextureSampleType::Float { filterable: false });
        let words = sampled(TextureSampleType::Uint);
        let comparer = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let scene = [
            UNIFORM,
            words,
            words,
            exact,
            sampled(TextureSampleType::Depth),
            comparer,
            exact,
            READ,
        ];
        Self {
            device: device.clone(),
            scene_layout: binding::layout(device, wgpu::ShaderStages::VERTEX_FRAGMENT, &scene),
            layers_layout: binding::layout(device, wgpu::ShaderStages::FRAGMENT, &[exact; 2]),
            material_layout: workshop.materials.layout.clone(),
            shifts_layout: workshop.shifts_layout.clone(),
            made: HashMap::new(),
        }
    }

    pub fn get(&mut self, kind: Kind, target: &Target) -> &wgpu::RenderPipeline {
        let key = (kind, target.format, target.samples);
        if !self.made.contains_key(&key) {
            let encode = Variant::ENCODE.when(needs_encoding(target.format));
            let pipeline = match kind {
                Kind::Figure(variant) => self.figure(variant | encode, target),
                Kind::Sky | Kind::Layers => self.backdrop(kind == Kind::Sky, encode, target),
            };
            self.made.insert(key, pipeline);
        }
        &self.made[&key]
    }

    fn figure(&self, variant: Variant, target: &Target) -> wgpu::RenderPipeline {
        let (casts, painted) = (variant.has(Variant::CASTER), variant.has(Variant::PAINTED));
        let program = match (casts, painted) {
            (true, _) => Program::Caster,
            (false, true) => Program::Painted,
            (false, false) => Program::Figure,
        };
        let module = binding::module(&self.device, program.source(&variant.names()));
        let mut groups =
            vec![Some(&self.scene_layout), (!painted).then_some(&self.material_layout)];
        groups.extend(variant.has(Variant::MORPHS).then_some(Some(&self.shifts_layout)));

        let mut attributes = VERTEX;
        if painted {
            attributes[3].format = wgpu::VertexFormat::Uint32x2;
            attributes[6].format = wgpu::VertexFormat::Float16x4;
        }
        let stream = |stride: usize, step_mode, attributes| {
            Some(wgpu::VertexBufferLayout { array_stride: stride as u64, step_mode, attributes })
        };
        let streams = [
            stream(0, wgpu::VertexStepMode::Instance, &DRAW[..]),
            stream(size_of::<Vertex>(), wgpu::VertexStepMode::Vertex, &attributes),
            stream(size_of::<ExtraVertex>(), wgpu::VertexStepMode::Vertex, &EXTRA),
        ];
        let layers = variant.has(Variant::SHEER) && !casts;
        let colors = match (casts, layers) {
            (true, _) => vec![],
            (false, true) => vec![
                blended(LAYER_FORMATS[0], BlendFactor::One, BlendFactor::One),
                blended(LAYER_FORMATS[1], BlendFactor::One, BlendFactor::OneMinusSrc),
            ],
            (false, false) => vec![Some(target.format.into())],
        };
        let shades = !casts || variant.has(Variant::CUTOUT | Variant::DITHER);
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("figure"),
            layout: Some(&binding::pipeline_layout(&self.device, &groups)),
            vertex: vertex(&module, &streams[..if variant.has(Variant::EXTRA) { 3 } else { 2 }]),
            primitive: wgpu::PrimitiveState {
                front_face: if variant.has(Variant::MIRRORED) {
                    wgpu::FrontFace::Cw
                } else {
                    wgpu::FrontFace::Ccw
                },
                cull_mode: (!variant.has(Variant::TWO_SIDED)).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(depth(!layers, wgpu::CompareFunction::GreaterEqual)),
            multisample: samples(if casts { 1 } else { target.samples }),
            fragment: shades.then(|| fragment(&module, "fragment", &colors)),
            multiview_mask: None,
            cache: None,
        })
    }

    fn backdrop(&self, is_sky: bool, variant: Variant, target: &Target) -> wgpu::RenderPipeline {
        let module = binding::module(&self.device, Program::Backdrop.source(&variant.names()));
        let groups = [Some(&self.scene_layout), (!is_sky).then_some(&self.layers_layout)];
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
