//! Holds the pipeline and the buffers of one kind of effect, and draws all its quads in one call by
//! vertex pulling.

use bytemuck::Pod;
use throng_shaders::effects::Program;

use crate::render::resources::targets::HDR_FORMATS;

/// One binding holds at most this many bytes within WebGPU's default limits.
const MAX_BINDING_BYTES: usize = 128 << 20;

pub(super) struct Context<'a> {
    pub device: &'a wgpu::Device,
    pub queue: &'a wgpu::Queue,
    pub uniforms: &'a wgpu::Buffer,
    pub format: wgpu::TextureFormat,
    pub samples: u32,
    /// Particles are then drawn into the scene's HDR targets, and not into one of `format`.
    pub is_hdr: bool,
}

pub(super) struct QuadBatch {
    program: Program,
    /// The pipeline is kept with the format, the sample count and the range that it was made for.
    pipeline: Option<(wgpu::RenderPipeline, (wgpu::TextureFormat, u32, bool))>,
    buffers: Vec<wgpu::Buffer>,
    group: Option<wgpu::BindGroup>,
    quads: u32,
}

impl QuadBatch {
    pub fn new(program: Program) -> Self {
        Self { program, pipeline: None, buffers: Vec::new(), group: None, quads: 0 }
    }

    pub fn has_quads(&self) -> bool {
        self.quads > 0
    }

    /// Uploads the quads to draw. The program's bindings are the uniforms, `quads`, each of
    /// `tables`, then the texture and a sampler. The texture must be the same in every call.
    pub fn upload<T: Pod>(
        &mut self,
        context: &Context<'_>,
        quads: &[T],
        tables: &[&[u8]],
        texture: Option<&wgpu::TextureView>,
    ) {
        let quads = &quads[..quads.len().min(MAX_BINDING_BYTES / size_of::<T>())];
        self.quads = quads.len() as u32;
        if quads.is_empty() {
            return;
        }
        let lists = std::iter::once(bytemuck::cast_slice(quads)).chain(tables.iter().copied());
        for (index, bytes) in lists.enumerate() {
            if self.buffers.get(index).is_none_or(|buffer| buffer.size() < bytes.len() as u64) {
                self.buffers.truncate(index);
                self.buffers.push(context.device.create_buffer(&wgpu::BufferDescriptor {
                    label: Some("effects"),
                    size: bytes.len().next_power_of_two().max(1 << 14) as u64,
                    usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
                    mapped_at_creation: false,
                }));
                self.group = None;
            }
            context.queue.write_buffer(&self.buffers[index], 0, bytes);
        }
        let pipeline = self.compile(context);
        self.group.get_or_insert_with(|| bind(context, &pipeline, &self.buffers, texture));
    }

    /// Returns the pipeline for the context's target, which it compiles unless it has it already.
    pub fn compile(&mut self, context: &Context<'_>) -> wgpu::RenderPipeline {
        let kind =
            (context.format, context.samples, self.program == Program::Particles && context.is_hdr);
        if self.pipeline.take_if(|(_, made_for)| *made_for != kind).is_some() {
            self.group = None;
        }
        self.pipeline
            .get_or_insert_with(|| (pipeline(context, self.program, kind.2), kind))
            .0
            .clone()
    }

    /// Returns the number of draw calls.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) -> u32 {
        let (Some((pipeline, _)), 1..) = (&self.pipeline, self.quads) else { return 0 };
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        // An instance of four vertices would leave most lanes of a GPU idle.
        pass.draw(0..6 * self.quads, 0..1);
        1
    }
}

fn bind(
    context: &Context<'_>,
    pipeline: &wgpu::RenderPipeline,
    buffers: &[wgpu::Buffer],
    texture: Option<&wgpu::TextureView>,
) -> wgpu::BindGroup {
    let sampler = texture.map(|_| {
        context.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        })
    });
    let entries: Vec<_> = std::iter::once(context.uniforms)
        .chain(buffers)
        .map(wgpu::Buffer::as_entire_binding)
        .chain(texture.map(wgpu::BindingResource::TextureView))
        .chain(sampler.as_ref().map(wgpu::BindingResource::Sampler))
        .zip(0..)
        .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    context.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("effects"),
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    })
}

fn pipeline(context: &Context<'_>, program: Program, is_hdr: bool) -> wgpu::RenderPipeline {
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let formats = if is_hdr { &HDR_FORMATS[..] } else { &[context.format] };
    let blended =
        |&format: &wgpu::TextureFormat| Some(wgpu::ColorTargetState { blend, ..format.into() });
    let targets: Vec<_> = formats.iter().map(blended).collect();
    let label = format!("{program:?}");
    let module = context.device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some(&label),
        source: wgpu::ShaderSource::Wgsl(program.source().into()),
    });
    context.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(&label),
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: Some("vertex"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: wgpu::PrimitiveState::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: wgpu::TextureFormat::Depth32Float,
            // Bars are too many to sort, and solid enough to hide one another by depth.
            depth_write_enabled: Some(program == Program::Bars),
            depth_compare: Some(match program {
                Program::Hud => wgpu::CompareFunction::Always,
                _ => wgpu::CompareFunction::GreaterEqual,
            }),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: context.samples, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: Some(if is_hdr { "fragment_hdr" } else { "fragment" }),
            compilation_options: Default::default(),
            targets: &targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}
