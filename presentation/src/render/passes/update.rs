//! The update pass brings the GPU's copy of the instance table to this frame. It scatters the
//! changed rows into their columns, and advances every figure's animation. Its shaders are
//! `scatter.wgsl` and `playback.wgsl`.

use throng_shaders::crowd::Program;

use super::compute::{ComputeLayout, WORKGROUP_SIZE};
use crate::render::device::binding::{READ_ONLY_STORAGE, READ_WRITE_STORAGE, UNIFORM};
use crate::render::resources::gpu_scene::GpuScene;

pub(crate) struct UpdatePass {
    layout: ComputeLayout,
    scatter: wgpu::ComputePipeline,
    play_clips: wgpu::ComputePipeline,
    play_mixes: wgpu::ComputePipeline,
    page_groups: Vec<wgpu::BindGroup>,
}

impl UpdatePass {
    pub fn new(device: &wgpu::Device) -> Self {
        let scatter =
            [READ_ONLY_STORAGE, READ_WRITE_STORAGE, READ_WRITE_STORAGE, READ_WRITE_STORAGE];
        let playback = [READ_ONLY_STORAGE, READ_WRITE_STORAGE, READ_WRITE_STORAGE];
        let layout = ComputeLayout::of(device, &[&[UNIFORM; 2][..], &scatter, &playback].concat());
        let [scatter, play_clips, play_mixes] =
            layout.pipelines(device, Program::Update, ["scatter", "play_clips", "play_mixes"]);
        Self { layout, scatter, play_clips, play_mixes, page_groups: Vec::new() }
    }

    pub fn bind(&mut self, device: &wgpu::Device, scene: &GpuScene) {
        let groups = scene.instances.pages.iter().map(|page| {
            let uniforms = [&scene.frame_buffer, &page.header];
            let scatter = [&page.patches, &page.transforms, &page.styles, &page.playheads];
            let playback = [&page.mix_steps, &page.poses, &page.tracks];
            self.layout.bind_buffers(device, uniforms.into_iter().chain(scatter).chain(playback))
        });
        self.page_groups = groups.collect();
    }

    pub fn record(&self, pass: &mut wgpu::ComputePass<'_>, scene: &GpuScene) {
        for (step, pipeline) in
            [&self.scatter, &self.play_clips, &self.play_mixes].into_iter().enumerate()
        {
            for (page, group) in scene.instances.pages.iter().zip(&self.page_groups) {
                let threads = [page.work.patches, page.work.clips, page.work.mix_steps][step];
                if threads > 0 {
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, group, &[]);
                    pass.dispatch_workgroups(threads.div_ceil(WORKGROUP_SIZE), 1, 1);
                }
            }
        }
    }
}
