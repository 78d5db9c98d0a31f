//! The cull pass does GPU frustum culling and LOD selection for every view, writes the arguments of
//! the indirect draws, and lists the poses to compute. Its shaders are `cull.wgsl`,
//! `pose_sharing.wgsl` and `draw_sort.wgsl`.

use throng_shaders::crowd::Program;

use super::compute::{ComputeLayout, WORKGROUP_SIZE};
use crate::render::device::binding::{READ_ONLY_STORAGE, READ_WRITE_STORAGE, storage_texture};
use crate::render::layout::FrameUniforms;
use crate::render::resources::gpu_scene::GpuScene;
use crate::render::resources::scratch::{RECORD_FORMAT, VISIBLE_ROW_FORMAT};

/// A frame whose poses do not fit tries this many times more, as `pose_sharing.wgsl` expects.
const POSE_RETRIES: usize = 3;

pub(crate) struct CullPass {
    layout: ComputeLayout,
    classify: wgpu::ComputePipeline,
    sum_pose_costs: wgpu::ComputePipeline,
    begin_retry: wgpu::ComputePipeline,
    retry_poses: wgpu::ComputePipeline,
    rank: wgpu::ComputePipeline,
    allocate: wgpu::ComputePipeline,
    place: wgpu::ComputePipeline,
    page_groups: Vec<wgpu::BindGroup>,
}

impl CullPass {
    pub fn new(device: &wgpu::Device) -> Self {
        let own = [
            READ_ONLY_STORAGE,
            READ_WRITE_STORAGE,
            READ_WRITE_STORAGE,
            storage_texture(VISIBLE_ROW_FORMAT),
            storage_texture(RECORD_FORMAT),
        ];
        let layout = ComputeLayout::new(device, &own);
        let entry_points = [
            "classify",
            "sum_pose_costs",
            "begin_retry",
            "retry_poses",
            "rank",
            "allocate",
            "place",
        ];
        let [classify, sum_pose_costs, begin_retry, retry_poses, rank, allocate, place] =
            layout.pipelines(device, Program::Cull, entry_points);
        Self {
            layout,
            classify,
            sum_pose_costs,
            begin_retry,
            retry_poses,
            rank,
            allocate,
            place,
            page_groups: Vec::new(),
        }
    }

    pub fn bind(&mut self, device: &wgpu::Device, scene: &GpuScene) {
        let textures = [&scene.scratch.visible_rows, &scene.scratch.records];
        let groups = scene.instances.pages.iter().map(|page| {
            let buffers = [&page.transforms, &page.cull_results, &scene.batches.draws];
            self.layout.bind(device, scene, page, &buffers, &textures)
        });
        self.page_groups = groups.collect();
    }

    /// The scene must have at least one page.
    pub fn record(
        &self,
        pass: &mut wgpu::ComputePass<'_>,
        scene: &GpuScene,
        frame: &FrameUniforms,
    ) {
        let over_rows = |pass: &mut wgpu::ComputePass<'_>, pipeline, rows_per_workgroup| {
            pass.set_pipeline(pipeline);
            for (page, group) in scene.instances.pages.iter().zip(&self.page_groups) {
                pass.set_bind_group(0, group, &[]);
                pass.dispatch_workgroups(page.rows().div_ceil(rows_per_workgroup), 1, 1);
            }
        };
        // A step that reads no rows is served by the last page's bind group.
        let once = |pass: &mut wgpu::ComputePass<'_>, pipeline, workgroups| {
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups(workgroups, 1, 1);
        };
        over_rows(pass, &self.classify, WORKGROUP_SIZE);
        let may_overflow = frame.pose_budget != frame.pose_capacity;
        if may_overflow {
            over_rows(pass, &self.sum_pose_costs, frame.tile_rows);
            for _ in 0..POSE_RETRIES {
                once(pass, &self.begin_retry, 1);
                over_rows(pass, &self.retry_poses, frame.tile_rows);
            }
        }
        over_rows(pass, &self.rank, frame.tile_rows);
        once(pass, &self.allocate, frame.draw_count().div_ceil(WORKGROUP_SIZE));
        over_rows(pass, &self.place, WORKGROUP_SIZE);
    }
}
