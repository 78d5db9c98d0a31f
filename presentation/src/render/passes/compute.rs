//! The compute pass that culls, chooses levels and poses.

use throng_shaders::crowd::Program;
use wgpu::BindingResource::TextureView;

use crate::render::device::binding;
use crate::render::device::binding::{READ, UNIFORM, WRITE, stored};
use crate::render::layout::Frame;
use crate::render::resources::instance_pages::Page;
use crate::render::resources::looks::Catalogue;
use crate::render::resources::scratch::{ENTRY_FORMAT, PALETTE_FORMAT, RECORD_FORMAT, Scratch};

const WORKGROUP: u32 = 64;

struct PageGroups {
    cull: wgpu::BindGroup,
    pose: wgpu::BindGroup,
}

pub(crate) struct Compute {
    cull_layout: wgpu::BindGroupLayout,
    pose_layout: wgpu::BindGroupLayout,
    classify: wgpu::ComputePipeline,
    allot: wgpu::ComputePipeline,
    place: wgpu::ComputePipeline,
    pose: wgpu::ComputePipeline,
    groups: Vec<PageGroups>,
}

impl Compute {
    pub fn new(device: &wgpu::Device) -> Self {
        let layout = |own: &[wgpu::BindingType]| {
            let shared = [UNIFORM, UNIFORM, READ, READ, READ, READ, WRITE];
            binding::layout(device, wgpu::ShaderStages::COMPUTE, &[&shared, own].concat())
        };
        let cull_layout =
            layout(&[READ, WRITE, WRITE, stored(ENTRY_FORMAT), stored(RECORD_FORMAT)]);
        let pose_layout = layout(&[READ, READ, stored(PALETTE_FORMAT)]);
        let [cull, pose] = [(Program::Cull, &cull_layout), (Program::Pose, &pose_layout)].map(
            |(program, group)| {
                (
                    binding::module(device, program.source(&[])),
                    binding::pipeline_layout(device, &[Some(group)]),
                )
            },
        );
        let pipeline = |(module, layout): &(wgpu::ShaderModule, wgpu::PipelineLayout), entry| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: Some(layout),
                module,
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            })
        };
        Self {
            classify: pipeline(&cull, "classify"),
            allot: pipeline(&cull, "allot"),
            place: pipeline(&cull, "place"),
            pose: pipeline(&pose, "pose"),
            cull_layout,
            pose_layout,
            groups: Vec::new(),
        }
    }

    pub fn bind(
        &mut self,
        device: &wgpu::Device,
        frame: &wgpu::Buffer,
        pages: &[Page],
        catalogue: &Catalogue,
        scratch: &Scratch,
    ) {
        let groups = pages.iter().map(|page| {
            let Page { head, styles, poses, tracks, .. } = page;
            let shared = [frame, head, styles, poses, tracks, &catalogue.outfits, &scratch.work];
            let group = |layout, buffers: &[&wgpu::Buffer], tables: &[&wgpu::TextureView]| {
                let buffers = shared.iter().chain(buffers).map(|buffer| buffer.as_entire_binding());
                binding::group(
                    device,
                    layout,
                    buffers.chain(tables.iter().map(|view| TextureView(view))),
                )
            };
            PageGroups {
                cull: group(
                    &self.cull_layout,
                    &[&page.spots, &page.marks, &catalogue.draws],
                    &[&scratch.entries, &scratch.records],
                ),
                pose: group(
                    &self.pose_layout,
                    &[&catalogue.steps, &catalogue.keys],
                    &[&scratch.palettes],
                ),
            }
        });
        self.groups = groups.collect();
    }

    pub fn run(&self, pass: &mut wgpu::ComputePass<'_>, frame: &Frame, pages: &[Page], jobs: u32) {
        if pages.is_empty() || frame.lane == 0 {
            return;
        }
        let over_rows = |pass: &mut wgpu::ComputePass<'_>, pipeline| {
            pass.set_pipeline(pipeline);
            for (page, groups) in pages.iter().zip(&self.groups) {
                pass.set_bind_group(0, &groups.cull, &[]);
                pass.dispatch_workgroups(page.rows() / WORKGROUP, 1, 1);
            }
        };
        over_rows(pass, &self.classify);
        pass.set_pipeline(&self.allot);
        pass.dispatch_workgroups((2 * frame.views * frame.lane).div_ceil(WORKGROUP), 1, 1);
        over_rows(pass, &self.place);

        // Each page goes through all the jobs, and does those whose tracks it holds.
        let jobs = jobs.min(pages.iter().map(Page::rows).sum());
        pass.set_pipeline(&self.pose);
        for groups in &self.groups {
            pass.set_bind_group(0, &groups.pose, &[]);
            pass.dispatch_workgroups(jobs.div_ceil(WORKGROUP), 1, 1);
        }
    }
}
