//! The transparent pass draws blended materials by weighted blended order-independent transparency
//! (McGuire and Bavoil, 2013). `near_lod.wgsl` accumulates the surfaces into two targets, and
//! `fullscreen.wgsl` composites those over the picture.

use wgpu::LoadOp;

use super::recorder::{CAMERA_VIEW, PassRecorder, begin_pass, color_attachment};
use crate::render::device::queries::TimedPass;
use crate::render::pipelines::PipelineKind;
use crate::render::resources::targets::{Attachments, OitTargets};
use crate::render::variant::Variant;

/// Returns the wgpu pass that composites still open, so that the effects can draw into it.
pub(crate) fn record<'a>(
    recorder: &mut PassRecorder<'_>,
    encoder: &'a mut wgpu::CommandEncoder,
    oit: &OitTargets,
) -> wgpu::RenderPass<'a> {
    let Attachments { depth, .. } = recorder.attachments;
    let group = &recorder.groups.color;

    let clear = LoadOp::Clear(wgpu::Color::TRANSPARENT);
    let colors =
        [0, 1].map(|at| color_attachment(&oit.resolved[at], &oit.multisampled[at], clear, true));
    let timestamps = recorder.queries.render_timestamps(TimedPass::Draw);
    let mut pass = begin_pass(encoder, &colors, depth, LoadOp::Load, timestamps, group);
    recorder.draw_figures(&mut pass, CAMERA_VIEW, Variant::as_translucent);
    drop(pass);

    let mut pass = recorder.begin_scene_pass(encoder, depth, None, true);
    pass.set_bind_group(1, &oit.group, &[]);
    recorder.draw_fullscreen(
        &mut pass,
        PipelineKind::OitComposite(recorder.scene_variant & Variant::HDR),
    );
    pass
}
