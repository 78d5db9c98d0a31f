//! Makes the textures and the steps of ambient occlusion, bloom and tone mapping.

use throng_shaders::post::Program;
use wgpu::BindingResource::{Sampler, TextureView as View};
use wgpu::{TextureFormat, TextureView};

use super::step::{Chain, Step, StepCache, StepKind, slot};
use crate::render::device::binding;
use crate::render::device::queries::TimedPass;
use crate::render::resources::targets::{HDR_FORMATS, READABLE, Target, needs_srgb_encoding};
use crate::render::settings::ToneMapping;

/// Each texel holds a distance beside its value, so that a blur reads one texture.
const OCCLUSION_FORMAT: TextureFormat = TextureFormat::Rg32Float;
/// Bloom's pyramid ends when it is about this many texels tall, so a glow covers the same share of
/// a picture of any size.
const SMALLEST_BLOOM_HEIGHT: u32 = 8;

/// What the steps of one target are made from.
pub(super) struct ChainBuilder<'a> {
    pub device: &'a wgpu::Device,
    pub cache: &'a mut StepCache,
    pub uniforms: &'a wgpu::Buffer,
    pub target: Target,
    pub hdr: &'a [TextureView; 2],
    pub depth: &'a TextureView,
    pub bilinear: wgpu::Sampler,
}

impl ChainBuilder<'_> {
    fn texture(&self, label: &str, size: [u32; 2], format: TextureFormat) -> TextureView {
        binding::view(self.device, &binding::describe_texture(label, size, format, READABLE))
    }

    /// Describes a step that reads the scene's own textures.
    fn on_scene(&self, program: Program, entry: &'static str, format: TextureFormat) -> StepKind {
        StepKind::new(program, entry, format).with_option("MULTISAMPLED", self.target.samples > 1)
    }

    pub fn occlusion(&mut self, front_fades: Option<&TextureView>) -> Chain {
        let [one, other] =
            [(); 2].map(|()| self.texture("occlusion", self.target.size, OCCLUSION_FORMAT));
        let uniforms = (slot::UNIFORMS, self.uniforms.as_entire_binding());
        // With no faded figures that binding is not read, so any texture can fill it.
        let fades = (slot::OWN, View(front_fades.unwrap_or(&other)));
        let first = self.on_scene(Program::Occlusion, "linearize", OCCLUSION_FORMAT);
        let resources = [uniforms.clone(), (slot::DEPTH, View(self.depth)), fades];
        let mut steps = vec![(self.cache.step(self.device, first, resources), one.clone())];
        for (entry, from, to) in
            [("estimate", &one, &other), ("blur_across", &other, &one), ("blur_down", &one, &other)]
        {
            let kind = StepKind::new(Program::Occlusion, entry, OCCLUSION_FORMAT);
            let resources = [uniforms.clone(), (slot::SOURCE, View(from))];
            steps.push((self.cache.step(self.device, kind, resources), to.clone()));
        }
        Chain { stage: TimedPass::AmbientOcclusion, steps }
    }

    pub fn bloom(&mut self) -> Chain {
        let (format, size) = (HDR_FORMATS[0], self.target.size);
        let count = (size[1] / SMALLEST_BLOOM_HEIGHT).max(2).ilog2();
        let level = |halvings: u32| size.map(|side| side.div_ceil(1_u32 << halvings));
        let levels: Vec<_> =
            (1..=count).map(|halvings| self.texture("bloom", level(halvings), format)).collect();
        let first = self.on_scene(Program::Bloom, "threshold", format);
        let resources = [
            (slot::UNIFORMS, self.uniforms.as_entire_binding()),
            (slot::COLOR, View(&self.hdr[0])),
        ];
        let mut steps = vec![(self.cache.step(self.device, first, resources), levels[0].clone())];
        let down = levels.windows(2).map(|pair| ("downsample", &pair[0], &pair[1], false));
        let up = levels.windows(2).rev().map(|pair| ("upsample", &pair[1], &pair[0], true));
        for (entry, from, to, blends) in down.chain(up) {
            let kind = StepKind { blends, ..StepKind::new(Program::Bloom, entry, format) };
            let resources = [(slot::SOURCE, View(from)), (slot::SAMPLER, Sampler(&self.bilinear))];
            steps.push((self.cache.step(self.device, kind, resources), to.clone()));
        }
        Chain { stage: TimedPass::Bloom, steps }
    }

    /// Makes the step that writes the picture to a texture of the target's format with `samples`.
    pub fn tone_map(
        &mut self,
        curve: Option<ToneMapping>,
        occlusion: Option<&Chain>,
        bloom: Option<&Chain>,
        samples: u32,
    ) -> Step {
        let kind = self
            .on_scene(Program::ToneMap, "fragment", self.target.format)
            .with_option("NEUTRAL", curve == Some(ToneMapping::Neutral))
            .with_option("AGX", curve == Some(ToneMapping::Agx))
            .with_option("OCCLUSION", occlusion.is_some())
            .with_option("BLOOM", bloom.is_some())
            .with_option("ENCODE_SRGB", needs_srgb_encoding(self.target.format));
        let mut resources = vec![
            (slot::UNIFORMS, self.uniforms.as_entire_binding()),
            (slot::COLOR, View(&self.hdr[0])),
            (slot::SHARES, View(&self.hdr[1])),
        ];
        if let Some(occlusion) = occlusion {
            resources.push((slot::OWN, View(occlusion.result())));
            resources.extend((self.target.samples > 1).then_some((slot::DEPTH, View(self.depth))));
        }
        if let Some(bloom) = bloom {
            resources.push((slot::SOURCE, View(bloom.result())));
            resources.push((slot::SAMPLER, Sampler(&self.bilinear)));
        }
        self.cache.step(self.device, StepKind { samples, ..kind }, resources)
    }
}
