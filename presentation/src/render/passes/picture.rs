//! Records the passes that draw the camera's view, in their order.

use wgpu::LoadOp;

use super::effects::Effects;
use super::outline::OutlinePass;
use super::post::PostPasses;
use super::recorder::{PassRecorder, begin_pass, color_attachment};
use super::{fades, opaque, sky, transparent};
use crate::render::device::queries::TimedPass;
use crate::render::layout::FrameUniforms;
use crate::render::resources::fade_layers::FrontFades;
use crate::render::resources::targets::Attachments;
use crate::render::variant::Variant;
use crate::scene::Scene;

/// What a frame draws besides its figures.
pub(crate) struct PicturePasses<'a> {
    pub scene: &'a Scene,
    pub frame: &'a FrameUniforms,
    pub outlines: &'a OutlinePass,
    pub effects: &'a Effects,
    pub front_fades: Option<&'a FrontFades>,
    /// These are there if the scene is drawn in HDR.
    pub post: Option<&'a PostPasses>,
}

impl PicturePasses<'_> {
    pub fn record(&self, recorder: &mut PassRecorder<'_>, encoder: &mut wgpu::CommandEncoder) {
        let Attachments { layer_depth, depth, multisampled, .. } = recorder.attachments;
        let blends_fades = recorder.scene_variant.contains(Variant::BLENDED);
        let fades = self.front_fades.zip(layer_depth.as_ref()).filter(|_| blends_fades);
        self.outlines.record(recorder, encoder);
        let mut pass = opaque::record(recorder, encoder, self.scene.environment().horizon);
        // A sky of one colour takes no draw, since the target was cleared to the horizon's colour.
        if self.frame.flat_background == 0.0 {
            sky::record(recorder, &mut pass, self.scene);
        }
        if let Some((front, layer_depth)) = fades {
            drop(pass);
            fades::record_front(recorder, encoder, front);
            // Occlusion needs the depth as it is before faded figures are added to it.
            self.record_occlusion(recorder, encoder);
            pass = fades::record(recorder, encoder, layer_depth);
        }
        if let Some(oit) = recorder.oit_targets() {
            drop(pass);
            pass = transparent::record(recorder, encoder, oit);
        }
        let Some(post) = self.post else {
            self.outlines.composite(recorder, &mut pass);
            recorder.draw_calls += self.effects.draw(&mut pass);
            return;
        };
        recorder.draw_calls += self.effects.draw_particles(&mut pass);
        drop(pass);
        if fades.is_none() {
            self.record_occlusion(recorder, encoder);
        }

        // Overlays are tested against the depth, so the picture under them needs as many samples.
        let has_overlays = self.effects.has_overlays() || self.frame.outline_view != 0;
        let mapped = multisampled.as_ref().filter(|_| has_overlays).unwrap_or(recorder.view);
        recorder.draw_calls += post.record_picture(encoder, recorder.queries, mapped);
        if has_overlays {
            let colors = [color_attachment(recorder.view, multisampled, LoadOp::Load, true)];
            let timestamps = recorder.queries.render_timestamps(TimedPass::Draw);
            let group = &recorder.groups.color;
            let mut pass = begin_pass(encoder, &colors, depth, LoadOp::Load, timestamps, group);
            self.outlines.composite(recorder, &mut pass);
            recorder.draw_calls += self.effects.draw_overlays(&mut pass);
        }
    }

    fn record_occlusion(
        &self,
        recorder: &mut PassRecorder<'_>,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        if let Some(post) = self.post {
            recorder.draw_calls += post.record_occlusion(encoder, recorder.queries);
        }
    }
}
