//! Fills the uniforms of the post-processing shaders.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::TextureFormat;

use crate::camera::Projection;
use crate::render::layout::FrameUniforms;
use crate::render::resources::targets::Target;
use crate::render::settings::{Settings, within};

/// At a `bloom` of 1, this share of the light above white is added back blurred.
const BLOOM_SHARE: f32 = 0.5;
/// A dielectric reflects this share of the light that meets it head on.
const FRESNEL_REFLECTANCE: f32 = 0.04;

/// `post/frame.wgsl` says what each field means.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PostUniforms {
    size: [f32; 2],
    pixel_width: f32,
    pixel_spread: f32,
    plane: f32,
    occlusion_radius: f32,
    occlusion_strength: f32,
    bloom_strength: f32,
    glare: f32,
    ceiling: f32,
    has_fades: u32,
    padding: u32,
}

impl PostUniforms {
    pub fn new(
        frame: &FrameUniforms,
        projection: Projection,
        settings: &Settings,
        target: &Target,
        has_fades: bool,
    ) -> Self {
        // The Khronos curve takes off what surfaces reflect of white surroundings. Dimmer ones give
        // less to reflect, and taking off as much would make shadows garish and a night black.
        let [sun, sky, ground] = [frame.sun, frame.sky_light, frame.ground_light].map(Vec3::from);
        let mean_light = (0.25 * sun + 0.5 * (sky + ground)).min_element();
        let surroundings = within(mean_light * frame.exposure, 1e-6, 1.0);
        let is_float = matches!(
            target.format,
            TextureFormat::Rgba16Float | TextureFormat::Rgba32Float | TextureFormat::Rg11b10Ufloat
        );
        Self {
            size: target.size.map(|side| side as f32),
            pixel_width: frame.pixel_width,
            pixel_spread: frame.pixel_spread,
            plane: match projection {
                Projection::Perspective { near, .. } => near,
                Projection::Orthographic { far, .. } => far,
            },
            occlusion_radius: within(settings.occlusion_radius, 0.0, 1e12),
            occlusion_strength: within(settings.ambient_occlusion, 0.0, 16.0),
            bloom_strength: BLOOM_SHARE * within(settings.bloom, 0.0, 16.0),
            glare: FRESNEL_REFLECTANCE * surroundings,
            ceiling: if is_float { 65_504.0 } else { 1.0 },
            has_fades: has_fades.into(),
            padding: 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use naga::valid::{Capabilities, ValidationFlags, Validator};
    use throng_shaders::post::Program;

    use super::PostUniforms;

    #[test]
    fn every_program_is_valid_with_every_mix_of_options() {
        let switches = ["MULTISAMPLED", "BLOOM", "OCCLUSION", "ENCODE_SRGB"];
        for program in [Program::Occlusion, Program::Bloom, Program::ToneMap] {
            for (mix, curve) in (0..16).flat_map(|mix| ["", "NEUTRAL", "AGX"].map(|it| (mix, it))) {
                let chosen = (0..4).filter(|bit| mix >> bit & 1 == 1).map(|bit| switches[bit]);
                let source = program.source(&chosen.chain([curve]).collect::<Vec<_>>());
                let module = naga::front::wgsl::parse_str(&source)
                    .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
                Validator::new(ValidationFlags::all(), Capabilities::empty())
                    .validate(&module)
                    .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
            }
        }
    }

    #[test]
    fn the_uniforms_have_the_shaders_size_and_offsets() {
        let module = naga::front::wgsl::parse_str(&Program::Bloom.source(&[])).unwrap();
        let is_ours = |ty: &&naga::Type| ty.name.as_deref() == Some("PostUniforms");
        let found = module.types.iter().map(|(_, ty)| ty).find(is_ours).unwrap();
        let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("no struct") };
        let theirs = members.iter().map(|it| (it.name.as_deref().unwrap(), it.offset as usize));
        macro_rules! fields {
            ($($field:ident)*) => { vec![$((stringify!($field), offset_of!(PostUniforms, $field))),*] };
        }
        let ours = fields!(size pixel_width pixel_spread plane occlusion_radius occlusion_strength
            bloom_strength glare ceiling has_fades padding);
        assert_eq!((*span as usize, theirs.collect()), (size_of::<PostUniforms>(), ours));
    }
}
