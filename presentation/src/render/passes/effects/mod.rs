//! Draws particles and world-space UI, in one call for each kind that is in view.

mod atlas;
mod batch;
mod field;
mod labels;
#[cfg(test)]
mod layouts;
mod marks;
mod particles;
mod view;

use bytemuck::cast_slice;
use throng_shaders::effects::Program;

use crate::scene::Scene;
use batch::{Batch, Context};
use view::View;

/// What a pass draws into. Its depth is `Depth32Float`, reversed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub format: wgpu::TextureFormat,
    pub samples: u32,
    pub size: [u32; 2],
}

/// It keeps nothing of a scene from one frame to the next but letters. A kind's pipeline and
/// buffers are made when it first comes into view.
pub(crate) struct Effects {
    uniforms: wgpu::Buffer,
    marks: marks::Marks,
    particles: particles::Lists,
    labels: labels::Labels,
    /// In the order of drawing.
    batches: [Batch; 5],
}

impl Effects {
    pub fn new(device: &wgpu::Device) -> Self {
        let programs =
            [Program::Rings, Program::Lines, Program::Bars, Program::Particles, Program::Labels];
        Self {
            uniforms: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("effects' view"),
                size: size_of::<view::Uniforms>() as u64,
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
            marks: marks::Marks::default(),
            particles: particles::Lists::default(),
            labels: labels::Labels::default(),
            batches: programs.map(Batch::new),
        }
    }

    /// Finds what is in view and uploads it.
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        scene: &Scene,
        target: &Target,
    ) {
        let view = View::new(scene, target.size);
        let (format, samples) = (target.format, target.samples);
        let context = Context { device, queue, uniforms: &self.uniforms, format, samples };
        self.marks.gather(scene, &view);
        self.particles.gather(scene, &view);
        self.labels.gather(scene, &view, device, queue);

        let [rings, lines, bars, particles, labels] = &mut self.batches;
        rings.upload(&context, &self.marks.rings, &[], None);
        lines.upload(&context, &self.marks.lines, &[], None);
        bars.upload(&context, &self.marks.bars, &[], None);
        let tables = [cast_slice(&self.particles.sprays), cast_slice(&self.particles.recipes)];
        particles.upload(&context, &self.particles.particles, &tables, None);
        labels.upload(&context, &self.labels.letters, &[], self.labels.texture());
        if self.batches.iter().any(Batch::has_quads) {
            let uniforms = view.uniforms(scene, format);
            queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
        }
    }

    /// Draws what was prepared, over the geometry. Returns the number of draw calls.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) -> u32 {
        self.batches.iter().map(|batch| batch.draw(pass)).sum()
    }
}
