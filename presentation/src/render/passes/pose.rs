//! The pose pass evaluates skeletal animation on the GPU. It fills a matrix palette for each
//! distinct pose that the cull pass listed. Its shader is `pose.wgsl`.

use std::sync::OnceLock;

use throng_shaders::crowd::Program;

use super::compute::{ComputeLayout, WORKGROUP_SIZE};
use crate::render::device::binding::{READ_ONLY_STORAGE, sampled_texture, storage_texture};
use crate::render::layout::FrameUniforms;
use crate::render::resources::gpu_scene::GpuScene;
use crate::render::resources::instance_pages::InstancePage;
use crate::render::resources::scratch::PALETTE_FORMAT;

pub(crate) struct PosePass {
    layout: ComputeLayout,
    device: wgpu::Device,
    pipeline: wgpu::ComputePipeline,
    /// This one also solves constraints and adds additive clips. It is compiled when first needed.
    full_pipeline: OnceLock<wgpu::ComputePipeline>,
    page_groups: Vec<wgpu::BindGroup>,
}

impl PosePass {
    pub fn new(device: &wgpu::Device) -> Self {
        let own = [
            READ_ONLY_STORAGE,
            READ_ONLY_STORAGE,
            READ_ONLY_STORAGE,
            storage_texture(PALETTE_FORMAT),
            sampled_texture(wgpu::TextureSampleType::Uint),
        ];
        let layout = ComputeLayout::new(device, &own);
        let [pipeline] = layout.pipelines(device, Program::Pose, ["pose"]);
        Self {
            layout,
            device: device.clone(),
            pipeline,
            full_pipeline: OnceLock::new(),
            page_groups: Vec::new(),
        }
    }

    pub fn bind(&mut self, device: &wgpu::Device, scene: &GpuScene) {
        let buffers = [&scene.batches.steps, &scene.batches.keyframes, &scene.batches.constraints];
        let bind = |page| {
            self.layout.bind(
                device,
                scene,
                page,
                &buffers,
                &[&scene.scratch.palettes, &scene.scratch.records],
            )
        };
        self.page_groups = scene.instances.pages.iter().map(bind).collect();
        // This compiles it while a program warms up, and not when a figure first aims.
        self.pipeline(scene);
    }

    fn pipeline(&self, scene: &GpuScene) -> &wgpu::ComputePipeline {
        if !(scene.batches.has_constraints || scene.instances.has_additive_clips) {
            return &self.pipeline;
        }
        self.full_pipeline.get_or_init(|| {
            let source = Program::Pose.source(&["CONSTRAINTS"]);
            let [pipeline] = self.layout.pipelines_of(&self.device, source, ["pose"]);
            pipeline
        })
    }

    pub fn record(
        &self,
        pass: &mut wgpu::ComputePass<'_>,
        scene: &GpuScene,
        frame: &FrameUniforms,
    ) {
        // Each page goes through all the jobs, and does those whose tracks it holds.
        let rows = scene.instances.pages.iter().map(InstancePage::rows).sum();
        let jobs = frame.pose_capacity[0].min(rows);
        pass.set_pipeline(self.pipeline(scene));
        for group in &self.page_groups {
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(jobs.div_ceil(WORKGROUP_SIZE), 1, 1);
        }
    }
}
