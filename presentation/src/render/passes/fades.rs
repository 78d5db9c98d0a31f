//! The fades pass draws faded figures by alpha blending, in place of screen-door transparency. Its
//! shader code is `fade.wgsl`.
//!
//! A figure must hide its own inside, so each layer is drawn twice: first its depth, and then the
//! colour of whatever is nearest. With one layer, a figure that has nearly gone would also hide a
//! nearly solid one behind it. So three layers are peeled: the nearest faded figure at each pixel,
//! the nearest of the others that is mostly opaque, and the nearest faint one between those two.

use wgpu::{LoadOp, TextureView};

use super::recorder::{CAMERA_VIEW, PassRecorder, begin_pass, color_attachment};
use crate::render::device::queries::TimedPass;
use crate::render::resources::fade_layers::{FadeLayer, FrontFades};
use crate::render::variant::Variant;

/// Finds the nearest faded surface at each pixel.
pub(crate) fn record_front(
    recorder: &mut PassRecorder<'_>,
    encoder: &mut wgpu::CommandEncoder,
    front: &FrontFades,
) {
    let colors =
        [color_attachment(&front.surfaces, &None, LoadOp::Clear(wgpu::Color::TRANSPARENT), true)];
    let timestamps = recorder.queries.render_timestamps(TimedPass::Draw);
    let group = &recorder.groups.shadow;
    let mut pass =
        begin_pass(encoder, &colors, &front.depth, LoadOp::Clear(0.0), timestamps, group);
    recorder.draw_figures(&mut pass, CAMERA_VIEW, Variant::as_front_fade);
}

/// Blends the layers over the opaque surfaces. Returns a wgpu pass still open, so that the passes
/// after this one can draw into it.
///
/// The layers are sorted out in `layer_depth`, a copy of the frame's depth. Only figures that are
/// mostly opaque go into the frame's own, so that a faint one does not hide particles and rings.
pub(crate) fn record<'a>(
    recorder: &mut PassRecorder<'_>,
    encoder: &'a mut wgpu::CommandEncoder,
    layer_depth: &TextureView,
) -> wgpu::RenderPass<'a> {
    let (depth, groups) = (&recorder.attachments.depth, recorder.groups);
    encoder.copy_texture_to_texture(
        depth.texture().as_image_copy(),
        layer_depth.texture().as_image_copy(),
        depth.texture().size(),
    );
    let mut pass = recorder.begin_scene_pass(encoder, layer_depth, None, false);
    for layer in [FadeLayer::OpaqueBehind, FadeLayer::FaintBehind, FadeLayer::Front] {
        pass.set_bind_group(0, &groups.fade_layers[layer as usize], &[]);
        recorder.draw_figures(&mut pass, CAMERA_VIEW, Variant::as_fade_depth);
        recorder.draw_figures(&mut pass, CAMERA_VIEW, Variant::as_fade_color);
    }
    drop(pass);

    let is_last = recorder.oit_targets().is_none();
    let mut pass = recorder.begin_scene_pass(encoder, depth, None, is_last);
    pass.set_bind_group(0, &groups.fade_layers[FadeLayer::MostlyOpaque as usize], &[]);
    recorder.draw_figures(&mut pass, CAMERA_VIEW, Variant::as_fade_depth);
    pass
}
