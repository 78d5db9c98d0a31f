//! The opaque pass clears the target and draws the figures' opaque and alpha-tested surfaces by
//! forward shading. Its shaders are `near_lod.wgsl` and `far_lod.wgsl`.

use wgpu::LoadOp;

use super::recorder::{CAMERA_VIEW, PassRecorder, begin_pass, color_attachment};
use crate::color::Color;
use crate::render::device::queries::TimedPass;
use crate::render::resources::targets::{Attachments, needs_srgb_encoding};

/// Returns the wgpu pass still open, so that the passes after this one can draw into it.
pub(crate) fn record<'a>(
    recorder: &mut PassRecorder<'_>,
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    background: Color,
) -> wgpu::RenderPass<'a> {
    let Attachments { target, depth, multisampled, .. } = recorder.attachments;
    let is_last = recorder.oit_targets().is_none();
    let clear = LoadOp::Clear(clear_color(background, needs_srgb_encoding(target.format)));
    let colors = [color_attachment(view, multisampled, clear, is_last)];
    let timestamps = recorder.queries.render_timestamps(TimedPass::Draw, true, is_last);
    let group = &recorder.groups.color;
    let mut pass = begin_pass(encoder, &colors, depth, LoadOp::Clear(0.0), timestamps, group);
    recorder.draw_figures(&mut pass, CAMERA_VIEW, |variant| Some(variant.as_opaque()));
    pass
}

/// Converts a colour to what the target stores, which is premultiplied by alpha.
fn clear_color(color: Color, encode: bool) -> wgpu::Color {
    let linear = color.to_linear();
    let mut rgb = (linear.truncate() * linear.w).to_array();
    if encode {
        let [red, green, blue, _] = Color::linear(rgb[0], rgb[1], rgb[2]).to_bytes();
        rgb = [red, green, blue].map(|byte| f32::from(byte) / 255.0);
    }
    let [r, g, b] = rgb.map(f64::from);
    wgpu::Color { r, g, b, a: linear.w.into() }
}
