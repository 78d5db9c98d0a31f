//! The cull pass does GPU frustum culling and LOD selection for every view, writes the arguments of
//! the indirect draws, and lists the poses to compute. Its shader is `cull.wgsl`.

use throng_shaders::crowd::Program;

use super::compute::{ComputeLayout, WORKGROUP_SIZE};
use crate::render::device::binding::{READ_ONLY_STORAGE, READ_WRITE_STORAGE, storage_texture};
use crate::render::layout::FrameUniforms;
use crate::render::resources::gpu_scene::GpuScene;
use crate::render::resources::scratch::{RECORD_FORMAT, VISIBLE_ROW_FORMAT};

pub(crate) struct CullPass {
    layout: ComputeLayout,
    classify: wgpu::ComputePipeline,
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
        let [classify, allocate, place] =
            layout.pipelines(device, Program::Cull, ["classify", "allocate", "place"]);
        Self { layout, classify, allocate, place, page_groups: Vec::new() }
    }

    pub fn bind(&mut self, device: &wgpu::Device, scene: &GpuScene) {
        let textures = [&scene.scratch.visible_rows, &scene.scratch.records];
        let groups = scene.instances.pages.iter().map(|page| {
            let buffers = [&page.transforms, &page.cull_results, &scene.outfits.draws];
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
        let for_each_row = |pass: &mut wgpu::ComputePass<'_>, pipeline| {
            pass.set_pipeline(pipeline);
            for (page, group) in scene.instances.pages.iter().zip(&self.page_groups) {
                pass.set_bind_group(0, group, &[]);
                pass.dispatch_workgroups(page.rows() / WORKGROUP_SIZE, 1, 1);
            }
        };
        for_each_row(pass, &self.classify);
        // This step reads no rows, so the last page's bind group serves.
        pass.set_pipeline(&self.allocate);
        let draws = 2 * frame.views * frame.draws_per_list;
        pass.dispatch_workgroups(draws.div_ceil(WORKGROUP_SIZE), 1, 1);
        for_each_row(pass, &self.place);
    }
}
