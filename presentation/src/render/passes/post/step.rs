//! Defines one full-screen draw of post-processing, and caches the pipelines of such draws.

use std::collections::HashMap;

use throng_shaders::post::Program;
use wgpu::{BindingResource, TextureFormat, TextureView};

use crate::render::device::binding;
use crate::render::device::queries::{GpuQueries, TimedPass};

/// The bindings that `post/frame.wgsl` declares. Each program declares `OWN` for itself.
pub(super) mod slot {
    pub const UNIFORMS: u32 = 0;
    pub const COLOR: u32 = 1;
    pub const SHARES: u32 = 2;
    pub const DEPTH: u32 = 3;
    pub const SOURCE: u32 = 4;
    pub const SAMPLER: u32 = 5;
    pub const OWN: u32 = 6;
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct StepKind {
    pub program: Program,
    pub entry: &'static str,
    pub options: Vec<&'static str>,
    pub format: TextureFormat,
    pub samples: u32,
    /// The result is blended by its alpha over what the target holds.
    pub blends: bool,
}

impl StepKind {
    pub fn new(program: Program, entry: &'static str, format: TextureFormat) -> Self {
        Self { program, entry, options: Vec::new(), format, samples: 1, blends: false }
    }

    pub fn with_option(mut self, option: &'static str, is_on: bool) -> Self {
        self.options.extend(is_on.then_some(option));
        self
    }
}

/// Pipelines outlive the textures, so that resizing a window compiles nothing.
#[derive(Default)]
pub(super) struct StepCache(HashMap<StepKind, wgpu::RenderPipeline>);

impl StepCache {
    /// `resources` must be exactly those that the entry point reads.
    pub fn step<'a>(
        &mut self,
        device: &wgpu::Device,
        kind: StepKind,
        resources: impl IntoIterator<Item = (u32, BindingResource<'a>)>,
    ) -> Step {
        let blends = kind.blends;
        let pipeline = self.0.entry(kind).or_insert_with_key(|kind| compile(device, kind)).clone();
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("post"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &resources.into_iter().map(entry).collect::<Vec<_>>(),
        });
        Step { pipeline, group, blends }
    }
}

pub(super) struct Step {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    blends: bool,
}

impl Step {
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        view: &TextureView,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
    ) {
        let clear = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);
        let load = if self.blends { wgpu::LoadOp::Load } else { clear };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
            })],
            timestamp_writes,
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..3, 0..1);
    }
}

/// Steps that each draw into a texture of their own, and are timed together.
pub(super) struct Chain {
    pub stage: TimedPass,
    /// There is at least one, and the last one's texture holds the result.
    pub steps: Vec<(Step, TextureView)>,
}

impl Chain {
    pub fn result(&self) -> &TextureView {
        &self.steps[self.steps.len() - 1].1
    }

    /// Returns the number of draw calls.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, queries: &GpuQueries) -> u32 {
        for (index, (step, view)) in self.steps.iter().enumerate() {
            let (begins, ends) = (index == 0, index + 1 == self.steps.len());
            step.record(encoder, view, queries.span_timestamps(self.stage, begins, ends));
        }
        self.steps.len() as u32
    }
}

fn compile(device: &wgpu::Device, kind: &StepKind) -> wgpu::RenderPipeline {
    let module = binding::module(device, kind.program.source(&kind.options));
    let blend = kind.blends.then_some(wgpu::BlendState::ALPHA_BLENDING);
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(kind.entry),
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: Some("vertex"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: wgpu::PrimitiveState::default(),
        depth_stencil: None,
        multisample: wgpu::MultisampleState { count: kind.samples, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: Some(kind.entry),
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { blend, ..kind.format.into() })],
        }),
        multiview_mask: None,
        cache: None,
    })
}
