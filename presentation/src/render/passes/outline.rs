//! The outline pass draws the outlined figures into a mask, and `outline.wgsl` then widens that by
//! a distance transform. A frame with no outline has none of this, and frees its textures.

use throng_shaders::crowd::Program;
use wgpu::{BindingResource, LoadOp, TextureFormat, TextureSampleType, TextureView};

use super::recorder::{PassRecorder, begin_pass, color_attachment};
use crate::render::device::binding;
use crate::render::layout::FrameUniforms;
use crate::render::resources::targets::{
    DEPTH_FORMAT, OUTLINE_FORMAT, READABLE, Target, needs_srgb_encoding,
};
use crate::render::variant::Variant;

const OFFSET_FORMAT: TextureFormat = TextureFormat::R8Sint;

/// Holds the pipelines from the first outline on, and the textures while there is one.
#[derive(Default)]
pub(crate) struct OutlinePass {
    pipelines: Option<Pipelines>,
    textures: Option<Textures>,
}

struct Pipelines {
    made_for: (TextureFormat, u32),
    search_layout: wgpu::BindGroupLayout,
    composite_layout: wgpu::BindGroupLayout,
    search: wgpu::RenderPipeline,
    composite: wgpu::RenderPipeline,
}

struct Textures {
    made_for: Target,
    mask: TextureView,
    multisampled: Option<TextureView>,
    offsets: TextureView,
    search_group: wgpu::BindGroup,
    composite_group: wgpu::BindGroup,
}

impl OutlinePass {
    /// Makes what this frame needs. `target` is what [`composite`](Self::composite) will draw into.
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        scene_layout: &wgpu::BindGroupLayout,
        frame: &FrameUniforms,
        target: Target,
    ) {
        self.textures.take_if(|textures| frame.outline_view == 0 || textures.made_for != target);
        if frame.outline_view != 0 {
            self.pipelines.take_if(|it| it.made_for != (target.format, target.samples));
            let pipelines =
                self.pipelines.get_or_insert_with(|| Pipelines::new(device, scene_layout, target));
            self.textures.get_or_insert_with(|| Textures::new(device, pipelines, target));
        }
    }

    /// Draws the mask and searches its rows. It borrows the depth, so it comes before the opaque pass.
    pub fn record(&self, recorder: &mut PassRecorder<'_>, encoder: &mut wgpu::CommandEncoder) {
        let (Some(pipelines), Some(textures)) = (&self.pipelines, &self.textures) else { return };
        let (group, depth) = (&recorder.groups.color, &recorder.attachments.depth);
        let clear = LoadOp::Clear(wgpu::Color::TRANSPARENT);
        let colors = [color_attachment(&textures.mask, &textures.multisampled, clear, true)];
        let mut pass = begin_pass(encoder, &colors, depth, LoadOp::Clear(0.0), None, group);
        let view = recorder.frame.outline_view as usize;
        recorder.draw_figures(&mut pass, view, |variant| Some(variant.as_outline()));
        drop(pass);

        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[color_attachment(&textures.offsets, &None, clear, true)],
            ..Default::default()
        });
        pass.set_pipeline(&pipelines.search);
        pass.set_bind_group(0, group, &[]);
        pass.set_bind_group(1, &textures.search_group, &[]);
        pass.draw(0..3, 0..1);
        recorder.draw_calls += 1;
    }

    /// Draws the outlines over the finished picture, in a pass that has the depth attached.
    pub fn composite(&self, recorder: &mut PassRecorder<'_>, pass: &mut wgpu::RenderPass<'_>) {
        let (Some(pipelines), Some(textures)) = (&self.pipelines, &self.textures) else { return };
        pass.set_pipeline(&pipelines.composite);
        pass.set_bind_group(0, &recorder.groups.color, &[]);
        pass.set_bind_group(1, &textures.composite_group, &[]);
        pass.draw(0..3, 0..1);
        recorder.draw_calls += 1;
    }
}

impl Pipelines {
    fn new(device: &wgpu::Device, scene_layout: &wgpu::BindGroupLayout, target: Target) -> Self {
        let textures = [TextureSampleType::Float { filterable: false }, TextureSampleType::Sint]
            .map(binding::sampled_texture);
        let [search_layout, composite_layout] = [1, 2]
            .map(|count| binding::layout(device, wgpu::ShaderStages::FRAGMENT, &textures[..count]));
        let encode = Variant::ENCODE_SRGB.when(needs_srgb_encoding(target.format));
        let module = binding::module(device, Program::Outline.source(&encode.names()));
        let pipeline = |entry, layout, color: wgpu::ColorTargetState, count, depth_stencil| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(entry),
                layout: Some(&binding::pipeline_layout(
                    device,
                    &[Some(scene_layout), Some(layout)],
                )),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some("vertex"),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                primitive: wgpu::PrimitiveState::default(),
                depth_stencil,
                multisample: wgpu::MultisampleState { count, ..Default::default() },
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(entry),
                    compilation_options: Default::default(),
                    targets: &[Some(color)],
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        let blend = Some(wgpu::BlendState::ALPHA_BLENDING);
        let blended = wgpu::ColorTargetState { blend, ..target.format.into() };
        let ignored_depth = Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(false),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        });
        Self {
            made_for: (target.format, target.samples),
            search: pipeline("search_rows", &search_layout, OFFSET_FORMAT.into(), 1, None),
            composite: pipeline(
                "outline",
                &composite_layout,
                blended,
                target.samples,
                ignored_depth,
            ),
            search_layout,
            composite_layout,
        }
    }
}

impl Textures {
    fn new(device: &wgpu::Device, pipelines: &Pipelines, target: Target) -> Self {
        let texture = |format, sample_count| {
            let plain = binding::describe_texture("outline", target.size, format, READABLE);
            binding::view(device, &wgpu::TextureDescriptor { sample_count, ..plain })
        };
        let (mask, offsets) = (texture(OUTLINE_FORMAT, 1), texture(OFFSET_FORMAT, 1));
        let both = [&mask, &offsets].map(BindingResource::TextureView);
        Self {
            made_for: target,
            multisampled: (target.samples > 1).then(|| texture(OUTLINE_FORMAT, target.samples)),
            search_group: binding::group(device, &pipelines.search_layout, [both[0].clone()]),
            composite_group: binding::group(device, &pipelines.composite_layout, both),
            mask,
            offsets,
        }
    }
}
