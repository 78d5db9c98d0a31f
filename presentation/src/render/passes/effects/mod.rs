//! The effects pass draws particles, world-space UI and the HUD as blended quads, in one call for
//! each kind that is in view. With HDR, particles are part of the scene's light, and the rest are
//! overlays, which are drawn after tone mapping so that their colours stay exact.

mod atlas;
mod batch;
mod distance_field;
mod draped_rings;
mod fade;
mod hud;
mod labels;
#[cfg(test)]
mod layouts;
mod particles;
mod shapes;
mod text;
mod view;

use bytemuck::cast_slice;
use throng_shaders::effects::Program;

use crate::render::resources::targets::Target;
use crate::render::settings::Settings;
use crate::scene::Scene;
use batch::{Context, QuadBatch};
use view::CameraView;

/// This is the place of the particles among the batches.
const PARTICLES: usize = 3;

/// The state of the effects pass. It keeps nothing of a scene from one frame to the next but
/// glyphs. A kind's pipeline and buffers are made when it first comes into view.
pub(crate) struct Effects {
    uniforms: wgpu::Buffer,
    shapes: shapes::Shapes,
    particles: particles::ParticleLists,
    labels: labels::Labels,
    hud: hud::HudQuads,
    /// The batches are in the order of drawing.
    batches: [QuadBatch; 6],
}

impl Effects {
    pub fn new(device: &wgpu::Device) -> Self {
        let programs = [
            Program::Rings,
            Program::Lines,
            Program::Bars,
            Program::Particles,
            Program::Labels,
            Program::Hud,
        ];
        Self {
            uniforms: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("effects frame"),
                size: size_of::<view::EffectsFrame>() as u64,
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
            shapes: shapes::Shapes::default(),
            particles: particles::ParticleLists::default(),
            labels: labels::Labels::default(),
            hud: hud::HudQuads::default(),
            batches: programs.map(QuadBatch::new),
        }
    }

    /// Compiles the pipeline of every kind of effect, ahead of its first use.
    pub fn warm_up(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        target: &Target,
        is_hdr: bool,
    ) {
        let (format, samples) = (target.format, target.samples);
        let context = Context { device, queue, uniforms: &self.uniforms, format, samples, is_hdr };
        self.batches.iter_mut().for_each(|batch| _ = batch.compile(&context));
    }

    /// Finds what is in view and uploads it.
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        scene: &Scene,
        target: &Target,
        settings: &Settings,
    ) {
        let is_hdr = settings.is_hdr();
        let view = CameraView::new(scene, target.size);
        let (format, samples) = (target.format, target.samples);
        let context = Context { device, queue, uniforms: &self.uniforms, format, samples, is_hdr };
        self.shapes.gather(scene, &view);
        self.particles.gather(scene, &view);
        self.labels.gather(scene, &view, device, queue);
        self.hud.gather(scene.hud(), view.size, device, queue);

        let [rings, lines, bars, particles, labels, hud] = &mut self.batches;
        rings.upload(&context, &self.shapes.rings, &[], None);
        lines.upload(&context, &self.shapes.lines, &[], None);
        bars.upload(&context, &self.shapes.bars, &[], None);
        let tables = [cast_slice(&self.particles.batches), cast_slice(&self.particles.gpu_params)];
        particles.upload(&context, &self.particles.particles, &tables, None);
        labels.upload(&context, &self.labels.glyphs, &[], self.labels.texture());
        hud.upload(&context, &self.hud.quads, &[], self.hud.texture());
        if self.batches.iter().any(QuadBatch::has_quads) {
            let uniforms = view.uniforms(scene, format, is_hdr.then(|| settings.exposure_factor()));
            queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
        }
    }

    /// Draws what was prepared, over the geometry. Returns the number of draw calls.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) -> u32 {
        self.batches.iter().map(|batch| batch.draw(pass)).sum()
    }

    /// Draws the particles alone. Returns the number of draw calls.
    pub fn draw_particles(&self, pass: &mut wgpu::RenderPass<'_>) -> u32 {
        self.batches[PARTICLES].draw(pass)
    }

    fn overlays(&self) -> impl Iterator<Item = &QuadBatch> {
        self.batches[..PARTICLES].iter().chain(&self.batches[PARTICLES + 1..])
    }

    pub fn has_overlays(&self) -> bool {
        self.overlays().any(QuadBatch::has_quads)
    }

    /// Draws all but the particles. Returns the number of draw calls.
    pub fn draw_overlays(&self, pass: &mut wgpu::RenderPass<'_>) -> u32 {
        self.overlays().map(|batch| batch.draw(pass)).sum()
    }
}
