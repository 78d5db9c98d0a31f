//! The sky pass draws a gradient from the horizon to the zenith wherever no opaque surface was
//! drawn. Its shader is `sky` in `fullscreen.wgsl`.

use super::recorder::PassRecorder;
use crate::environment::Environment;
use crate::render::pipelines::PipelineKind;

/// A sky of one colour takes no draw, since the target was cleared to the horizon's colour.
pub(crate) fn record(
    recorder: &mut PassRecorder<'_>,
    pass: &mut wgpu::RenderPass<'_>,
    environment: &Environment,
) {
    if environment.zenith != environment.horizon {
        recorder.draw_fullscreen(pass, PipelineKind::Sky);
    }
}
