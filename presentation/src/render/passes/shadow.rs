//! The shadow pass draws the sun's cascaded shadow map, each cascade into a quarter of one depth
//! texture. `resources::shadow_cascades` places the cascades, and the shader is `shadow_caster.wgsl`.

use wgpu::LoadOp;

use super::recorder::{PassRecorder, begin_pass};
use crate::render::device::queries::TimedPass;
use crate::render::layout::CASCADES;

pub(crate) fn record(
    recorder: &mut PassRecorder<'_>,
    encoder: &mut wgpu::CommandEncoder,
    shadow_map: &wgpu::TextureView,
) {
    let timestamps = recorder.queries.render_timestamps(TimedPass::Shadows);
    let group = &recorder.groups.shadow;
    let mut pass = begin_pass(encoder, &[], shadow_map, LoadOp::Clear(0.0), timestamps, group);
    let side = (shadow_map.texture().width() / 2) as f32;
    for cascade in 0..CASCADES {
        let (x, y) = ((cascade % 2) as f32, (cascade / 2) as f32);
        pass.set_viewport(x * side, y * side, side, side, 0.0, 1.0);
        recorder.draw_figures(&mut pass, 1 + cascade, |variant| Some(variant.as_caster()));
    }
}
