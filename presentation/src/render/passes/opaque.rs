//! The opaque pass clears the target and draws the figures' opaque and alpha-tested surfaces by
//! forward shading. Its shaders are `near_lod.wgsl` and `far_lod.wgsl`.

use super::recorder::{CAMERA_VIEW, PassRecorder};
use crate::color::Color;
use crate::render::resources::targets::{Attachments, needs_srgb_encoding};
use crate::render::variant::Variant;

/// Returns the wgpu pass still open, so that the passes after this one can draw into it.
pub(crate) fn record<'a>(
    recorder: &mut PassRecorder<'_>,
    encoder: &'a mut wgpu::CommandEncoder,
    background: Color,
) -> wgpu::RenderPass<'a> {
    let Attachments { target, depth, hdr, .. } = recorder.attachments;
    let blends_fades = recorder.scene_variant.contains(Variant::BLENDED);
    let is_last = recorder.oit_targets().is_none() && !blends_fades;
    let clear = clear_color(background, hdr.is_none() && needs_srgb_encoding(target.format));
    let mut pass = recorder.begin_scene_pass(encoder, depth, Some(clear), is_last);
    recorder.draw_figures(&mut pass, CAMERA_VIEW, |variant| {
        (!(blends_fades && variant.contains(Variant::DITHER))).then(|| variant.as_opaque())
    });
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
