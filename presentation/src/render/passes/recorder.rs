//! Holds what the render passes share: how a pass begins, and the indirect draws of the figures.

use std::mem::offset_of;
use std::ops::Range;
use std::sync::Arc;

use wgpu::{LoadOp, RenderPass, StoreOp, TextureView};

use crate::render::device::queries::{GpuQueries, TimedPass};
use crate::render::layout::{Draw, FrameUniforms, LANES};
use crate::render::pipelines::{PipelineCache, PipelineKind};
use crate::render::resources::batches::GpuBatches;
use crate::render::resources::gpu_scene::SceneGroups;
use crate::render::resources::targets::{Attachments, OitTargets};
use crate::render::variant::Variant;

/// The camera's view is the first. Those of the shadow cascades follow it.
pub(super) const CAMERA_VIEW: usize = 0;

/// The state that one frame's render passes are recorded with.
pub(crate) struct PassRecorder<'a> {
    pub pipelines: &'a mut PipelineCache,
    pub frame: &'a FrameUniforms,
    pub batches: &'a GpuBatches,
    pub groups: &'a SceneGroups,
    pub attachments: &'a Attachments,
    /// This is the user's target.
    pub view: &'a TextureView,
    pub queries: &'a GpuQueries,
    /// The whole scene calls for these options. With `MIRRORED`, the mirrored lanes are drawn too, and
    /// with `BLENDED`, faded figures have passes of their own.
    pub scene_variant: Variant,
    pub draw_calls: u32,
}

impl<'a> PassRecorder<'a> {
    /// Returns the targets of the transparent pass, if this frame has one.
    pub fn oit_targets(&self) -> Option<&'a OitTargets> {
        self.attachments.oit.as_ref().filter(|_| self.scene_variant.contains(Variant::TRANSLUCENT))
    }

    /// Begins a pass on the targets that the scene is drawn into. With a `background` it clears them
    /// and `depth`. Without HDR, the pass that `is_last` resolves the samples into the user's target.
    pub(super) fn begin_scene_pass<'e>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        depth: &TextureView,
        background: Option<wgpu::Color>,
        is_last: bool,
    ) -> RenderPass<'e> {
        let load = |clear| background.map_or(LoadOp::Load, |_| LoadOp::Clear(clear));
        let color = load(background.unwrap_or_default());
        let exact = wgpu::Color { r: background.map_or(0.0, |it| it.a), ..wgpu::Color::BLACK };
        let colors: &[_] = match &self.attachments.hdr {
            // A background that no sky covers is one flat colour, so all of it is exact.
            Some([light, shares]) => &[
                color_attachment(light, &None, color, false),
                color_attachment(shares, &None, load(exact), false),
            ],
            None => &[color_attachment(self.view, &self.attachments.multisampled, color, is_last)],
        };
        let depth_load = background.map_or(LoadOp::Load, |_| LoadOp::Clear(0.0));
        let timestamps = self.queries.render_timestamps(TimedPass::Draw);
        begin_pass(encoder, colors, depth, depth_load, timestamps, &self.groups.color)
    }

    /// Draws one triangle that covers the whole picture.
    pub(super) fn draw_fullscreen(&mut self, pass: &mut RenderPass<'_>, kind: PipelineKind) {
        pass.set_pipeline(self.pipelines.get(kind, &self.attachments.target));
        pass.draw(0..3, 0..1);
        self.draw_calls += 1;
    }

    /// Records an indirect draw into `view` for each submesh of each batch that has figures.
    /// `pass_variant` turns a submesh's variant into this pass's, or gives `None` to skip it.
    pub(super) fn draw_figures(
        &mut self,
        pass: &mut RenderPass<'_>,
        view: usize,
        pass_variant: impl Fn(Variant) -> Option<Variant>,
    ) {
        let GpuBatches { draws, draws_per_list, .. } = self.batches;
        let (scene_variant, frame) = (self.scene_variant, self.frame);
        let mut bound = None;
        for (entry, meshes) in self.batches.iter().filter(|(entry, _)| entry.figure_count > 0) {
            let is_in_view = match view {
                CAMERA_VIEW => true,
                _ if view == frame.outline_view as usize => entry.has_outlined,
                _ => entry.casts_shadow,
            };
            if !is_in_view {
                continue;
            }
            pass.set_vertex_buffer(1, meshes.vertices.slice(..));
            pass.set_index_buffer(meshes.indices.slice(..), wgpu::IndexFormat::Uint32);
            for (slot, stream) in
                (2..).zip([&meshes.extras, &meshes.regions, &meshes.rest_positions])
            {
                stream.iter().for_each(|stream| pass.set_vertex_buffer(slot, stream.slice(..)));
            }
            let in_use = scene_variant | Variant::DITHER.when(entry.has_faded);
            for list in lists_of(frame, view, in_use, entry.record.lod_count) {
                let first = list.index * draws_per_list + entry.first_draw;
                let is_faded = list.variant.contains(Variant::DITHER);
                let shader = meshes.shaders.of_lane(is_faded);
                let submeshes = (first..).zip(&meshes.submeshes);
                for (draw, submesh) in submeshes.filter(|(_, it)| list.lods.contains(&it.lod)) {
                    let variant = submesh.variant
                        | scene_variant & Variant::LIGHTING
                        | list.variant
                        | meshes.shaders.variant(is_faded);
                    let Some(variant) = pass_variant(variant) else { continue };
                    let pipeline = (variant, shader.map(Arc::as_ptr));
                    if bound.replace(pipeline) != Some(pipeline) {
                        let kind = PipelineKind::figure(variant, shader);
                        pass.set_pipeline(self.pipelines.get(kind, &self.attachments.target));
                    }
                    let groups =
                        submesh.material.as_deref().into_iter().chain(&meshes.morph_deltas);
                    for (index, group) in (1..).zip(groups) {
                        pass.set_bind_group(index, group, &[]);
                    }
                    let offset = (draw * size_of::<Draw>()) as u64;
                    let attribute = offset + offset_of!(Draw, first_visible) as u64;
                    pass.set_vertex_buffer(0, draws.slice(attribute..));
                    pass.draw_indexed_indirect(draws, offset);
                    self.draw_calls += 1;
                }
            }
        }
    }
}

/// One list of indirect draws, the options of its figures, and the LODs that can have any.
struct DrawList {
    index: usize,
    variant: Variant,
    lods: Range<u32>,
}

/// Lists a batch's draws in one view, for the lanes that are `in_use`. The camera's view also has
/// the finer and the coarser LOD of the solid figures that are cross-fading.
fn lists_of(
    frame: &FrameUniforms,
    view: usize,
    in_use: Variant,
    lod_count: u32,
) -> impl Iterator<Item = DrawList> {
    let finer = frame.cross_fade_view as usize;
    let views = [
        (view, Variant::empty(), 0..lod_count),
        (finer, Variant::CROSS_FADE, 0..lod_count.saturating_sub(1)),
        (finer + 1, Variant::CROSS_FADE, 1..lod_count),
    ];
    let count = if view == CAMERA_VIEW && finer != 0 { views.len() } else { 1 };
    views.into_iter().take(count).flat_map(move |(view, option, lods)| {
        let in_use = in_use - Variant::DITHER.when(!option.is_empty());
        let lanes = (0..LANES).filter(move |&lane| in_use.contains(Variant::of_lane(lane)));
        lanes.map(move |lane| DrawList {
            index: LANES * view + lane,
            variant: Variant::of_lane(lane) | option,
            lods: lods.clone(),
        })
    })
}

/// Attaches `multisampled` if there is one, which the last pass resolves into `view`, and otherwise
/// attaches `view` itself.
pub(super) fn color_attachment<'a>(
    view: &'a TextureView,
    multisampled: &'a Option<TextureView>,
    load: LoadOp<wgpu::Color>,
    is_last: bool,
) -> Option<wgpu::RenderPassColorAttachment<'a>> {
    let resolves = multisampled.is_some() && is_last;
    Some(wgpu::RenderPassColorAttachment {
        view: multisampled.as_ref().unwrap_or(view),
        depth_slice: None,
        resolve_target: resolves.then_some(view),
        ops: wgpu::Operations {
            load,
            store: if resolves { StoreOp::Discard } else { StoreOp::Store },
        },
    })
}

/// Begins a render pass with `scene` as its bind group 0.
pub(super) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment<'_>>],
    depth: &TextureView,
    load: LoadOp<f32>,
    timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
    scene: &wgpu::BindGroup,
) -> RenderPass<'a> {
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations { load, store: StoreOp::Store }),
            stencil_ops: None,
        }),
        timestamp_writes,
        ..Default::default()
    });
    pass.set_bind_group(0, scene, &[]);
    pass
}
