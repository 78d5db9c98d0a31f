//! The sky pass draws a gradient from the horizon to the zenith, or the environment map, wherever no
//! opaque surface was drawn. Its shader is `sky` in `fullscreen.wgsl`.

use super::recorder::PassRecorder;
use crate::render::pipelines::PipelineKind;
use crate::render::variant::Variant;
use crate::scene::Scene;

/// Returns the pipeline of the scene's sky in a frame with the options of `lighting`.
pub(crate) fn pipeline(scene: &Scene, lighting: Variant) -> PipelineKind {
    let shows_map = scene.environment_map().is_some_and(|map| map.is_background);
    let shows_sun = !shows_map && scene.environment().sun_glow > 0.0;
    let shown = Variant::ENVIRONMENT_MAP.when(shows_map) | Variant::SUN_GLOW.when(shows_sun);
    PipelineKind::Sky(lighting & Variant::HDR | shown)
}

pub(super) fn record(
    recorder: &mut PassRecorder<'_>,
    pass: &mut wgpu::RenderPass<'_>,
    scene: &Scene,
) {
    recorder.draw_fullscreen(pass, pipeline(scene, recorder.scene_variant));
}
