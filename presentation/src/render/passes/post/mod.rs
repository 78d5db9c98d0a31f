//! The post-processing passes turn the scene's light, which was drawn in high dynamic range (HDR),
//! into the picture: ambient occlusion, bloom, and then tone mapping, which applies the other two.

mod chains;
mod step;
mod uniforms;

use wgpu::TextureView;

use crate::camera::Projection;
use crate::render::device::binding;
use crate::render::device::gpu::Gpu;
use crate::render::device::queries::{GpuQueries, TimedPass};
use crate::render::layout::FrameUniforms;
use crate::render::resources::targets::{Attachments, Target};
use crate::render::settings::{Settings, ToneMapping};
use chains::ChainBuilder;
use step::{Chain, Step, StepCache};
use uniforms::PostUniforms;

/// The state of the post-processing passes. It holds nothing until the settings ask for one.
#[derive(Default)]
pub(crate) struct PostProcessing {
    cache: StepCache,
    passes: Option<PostPasses>,
}

/// The passes are made again when any of this changes.
#[derive(PartialEq)]
struct Inputs {
    light: TextureView,
    front_fades: Option<TextureView>,
    curve: Option<ToneMapping>,
    has_occlusion: bool,
    has_bloom: bool,
}

/// The passes for one target and one choice of effects.
pub(crate) struct PostPasses {
    inputs: Inputs,
    buffer: wgpu::Buffer,
    uploaded: Option<PostUniforms>,
    occlusion: Option<Chain>,
    bloom: Option<Chain>,
    /// The first writes one sample for each pixel, and the second as many as the target has.
    tone_map: [Step; 2],
}

impl PostProcessing {
    /// Compiles the pipelines that the settings ask for, by making their passes for a tiny target.
    pub fn warm_up(&mut self, device: &wgpu::Device, settings: &Settings, target: Target) {
        if settings.is_hdr() && self.passes.is_none() {
            let mut attachments = Attachments::new(device, Target { size: [64; 2], ..target });
            attachments.set_hdr(device, true);
            self.prepare(device, settings, &attachments, None);
        }
    }

    /// Returns the passes that the settings ask for, if the attachments are in HDR.
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        settings: &Settings,
        attachments: &Attachments,
        front_fades: Option<&TextureView>,
    ) -> Option<&mut PostPasses> {
        let Some(hdr) = &attachments.hdr else {
            self.passes = None;
            return None;
        };
        let inputs = Inputs {
            light: hdr[0].clone(),
            front_fades: front_fades.cloned(),
            curve: settings.tone_mapping,
            has_occlusion: settings.has_occlusion(),
            has_bloom: settings.bloom > 0.0,
        };
        self.passes.take_if(|passes| passes.inputs != inputs);
        Some(self.passes.get_or_insert_with(|| {
            let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
            let buffer = binding::buffer(device, "post", size_of::<PostUniforms>() as u64, usage);
            let mut builder = ChainBuilder {
                device,
                cache: &mut self.cache,
                uniforms: &buffer,
                target: attachments.target,
                hdr,
                depth: &attachments.depth,
                bilinear: device.create_sampler(&wgpu::SamplerDescriptor {
                    mag_filter: wgpu::FilterMode::Linear,
                    min_filter: wgpu::FilterMode::Linear,
                    ..Default::default()
                }),
            };
            let occlusion = inputs.has_occlusion.then(|| builder.occlusion(front_fades));
            let bloom = inputs.has_bloom.then(|| builder.bloom());
            let tone_map = [1, attachments.target.samples].map(|samples| {
                builder.tone_map(inputs.curve, occlusion.as_ref(), bloom.as_ref(), samples)
            });
            PostPasses { inputs, buffer, uploaded: None, occlusion, bloom, tone_map }
        }))
    }
}

impl PostPasses {
    /// Sends the frame's uniforms if they have changed.
    pub fn upload(
        &mut self,
        gpu: &Gpu,
        frame: &FrameUniforms,
        projection: Projection,
        settings: &Settings,
        attachments: &Attachments,
        has_fades: bool,
    ) {
        let now = PostUniforms::new(frame, projection, settings, &attachments.target, has_fades);
        if self.uploaded.replace(now) != Some(now) {
            gpu.queue().write_buffer(&self.buffer, 0, bytemuck::bytes_of(&now));
        }
    }

    /// Estimates occlusion from the opaque surfaces' depth. Returns the number of draw calls.
    pub fn record_occlusion(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        queries: &GpuQueries,
    ) -> u32 {
        self.occlusion.as_ref().map_or(0, |chain| chain.record(encoder, queries))
    }

    /// Records bloom, and tone maps into `view`. Returns the number of draw calls.
    pub fn record_picture(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        queries: &GpuQueries,
        view: &TextureView,
    ) -> u32 {
        let draw_calls = self.bloom.as_ref().map_or(0, |chain| chain.record(encoder, queries));
        let tone_map = &self.tone_map[usize::from(view.texture().sample_count() > 1)];
        tone_map.record(encoder, view, queries.render_timestamps(TimedPass::ToneMapping));
        draw_calls + 1
    }
}
