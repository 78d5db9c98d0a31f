//! Defines shader variants: the options that specialise a figure's pipeline, so that a simple
//! material stays cheap.

use bitflags::bitflags;

use crate::lod::mesh::{Shading, Submesh};
use crate::lod::shading;
use crate::model::material::Alpha;

bitflags! {
    /// A set of options. Each has the name that the shaders test with `#if`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(super) struct Variant: u64 {
        const TWO_JOINTS = 1 << 0;
        const FOUR_JOINTS = 1 << 1;
        const EIGHT_JOINTS = 1 << 2;
        const MORPHS = 1 << 3;
        /// The shader reads the second vertex buffer.
        const EXTRA_ATTRIBUTES = 1 << 4;
        /// The mesh is a far LOD, with one colour for each triangle.
        const BAKED = 1 << 5;
        /// The mesh has no normals, so it is flat shaded.
        const FLAT = 1 << 6;
        const TANGENTS = 1 << 7;
        const TWO_SIDED = 1 << 8;
        const UNLIT = 1 << 9;
        /// Pixels whose alpha is below the material's cutoff are discarded.
        const CUTOUT = 1 << 10;
        /// The shader draws the translucent pixels of a blended material.
        const TRANSLUCENT = 1 << 11;
        /// The material has at least one of the five maps below.
        const MAPS = 1 << 12;
        const COLOR_MAP = 1 << 13;
        const METALLIC_ROUGHNESS_MAP = 1 << 14;
        const NORMAL_MAP = 1 << 15;
        const OCCLUSION_MAP = 1 << 16;
        const EMISSIVE_MAP = 1 << 17;
        /// Opacity is drawn by screen-door transparency.
        const DITHER = 1 << 18;
        const SHADOWS = 1 << 19;
        /// Some point or spot light is in view.
        const LIGHTS = 1 << 20;
        /// The shader encodes sRGB, because the target does not.
        const ENCODE_SRGB = 1 << 21;
        /// Front faces wind clockwise, as they do under a negative scale.
        const MIRRORED = 1 << 22;
        /// The shader draws into the shadow map.
        const CASTER = 1 << 23;
        /// A clip can mirror the mesh, so the shader tells front faces from back ones by the pose.
        const POSED_WINDING = 1 << 24;
        /// The mesh holds several copies of itself, and each instance draws a figure with each.
        const REPEATED = 1 << 25;
        /// The shader writes the two targets that post-processing reads.
        const HDR = 1 << 48;
        /// Surfaces reflect the sky.
        const REFLECTIONS = 1 << 49;
        /// Surfaces are lit by the environment map, or the sky shows it.
        const ENVIRONMENT_MAP = 1 << 50;
        const SOFT_SHADOWS = 1 << 51;
        /// Shadows fade out at a set distance.
        const SHADOW_DISTANCE = 1 << 52;
        /// What `DITHER` would draw is blended instead, one layer at a time.
        const BLENDED = 1 << 53;
        /// The pipeline writes no colour.
        const DEPTH_ONLY = 1 << 54;
        /// The shader writes a faded surface's opacity and depth in place of its colour.
        const FRONT_FADES = 1 << 55;
        /// The sky shows the sun.
        const SUN_GLOW = 1 << 56;
    }
}

impl Variant {
    /// These options apply to every figure of a frame, or to none.
    pub const LIGHTING: Self = Self::SHADOWING
        .union(Self::LIGHTS)
        .union(Self::HDR)
        .union(Self::REFLECTIONS)
        .union(Self::ENVIRONMENT_MAP);
    /// These options apply only in a frame that has shadows.
    pub const SHADOWING: Self =
        Self::SHADOWS.union(Self::SOFT_SHADOWS).union(Self::SHADOW_DISTANCE);

    /// Returns the options that a submesh needs in every frame. A blended one is both `CUTOUT` and
    /// `TRANSLUCENT`.
    pub fn of(submesh: &Submesh) -> Self {
        let influences = submesh.max_influences();
        let mut variant = Self::TWO_JOINTS.when(influences > 1)
            | Self::FOUR_JOINTS.when(influences > 2)
            | (Self::EIGHT_JOINTS | Self::EXTRA_ATTRIBUTES).when(influences > 4)
            | (Self::MORPHS | Self::EXTRA_ATTRIBUTES).when(submesh.has_morphs());
        match &submesh.shading {
            Shading::Baked { translucent } => {
                variant | Self::BAKED | Self::DITHER.when(*translucent)
            }
            Shading::Material { material, flat, tangents, .. } => {
                let kinds = [
                    Self::COLOR_MAP,
                    Self::METALLIC_ROUGHNESS_MAP,
                    Self::NORMAL_MAP,
                    Self::OCCLUSION_MAP,
                    Self::EMISSIVE_MAP,
                ];
                for (kind, map) in kinds.into_iter().zip(shading::texture_maps(material)) {
                    if let Some(map) = map {
                        variant |= kind | Self::MAPS | Self::EXTRA_ATTRIBUTES.when(map.uv_set != 0);
                    }
                }
                variant
                    | Self::FLAT.when(*flat)
                    | (Self::TANGENTS | Self::EXTRA_ATTRIBUTES).when(*tangents)
                    | Self::TWO_SIDED.when(material.double_sided)
                    | Self::UNLIT.when(material.unlit)
                    | Self::CUTOUT.when(material.alpha != Alpha::Opaque)
                    | Self::TRANSLUCENT.when(material.alpha == Alpha::Blend)
            }
        }
    }

    /// Returns the variant that draws the same submesh's opaque pixels.
    pub fn as_opaque(self) -> Self {
        self - Self::TRANSLUCENT
    }

    /// Returns the variant that blends the same submesh's other pixels, if it has any.
    pub fn as_translucent(self) -> Option<Self> {
        self.contains(Self::TRANSLUCENT).then(|| self - Self::DITHER)
    }

    /// Returns the variant that blends the same submesh's colour, if it is faded.
    pub fn as_fade_color(self) -> Option<Self> {
        self.contains(Self::DITHER).then(|| self.as_opaque() | Self::BLENDED)
    }

    /// Returns the variant that draws only the same submesh's depth, if it is faded.
    pub fn as_fade_depth(self) -> Option<Self> {
        let unlit = self.as_fade_color()? - (Self::LIGHTING - Self::HDR);
        Some(unlit | Self::DEPTH_ONLY)
    }

    /// Returns the variant that draws the same submesh's opacity and depth, if it is faded.
    pub fn as_front_fade(self) -> Option<Self> {
        Some((self.as_fade_color()? - Self::LIGHTING) | Self::FRONT_FADES)
    }

    /// Returns the options of the figures in one lane of draws.
    pub fn of_lane(lane: usize) -> Self {
        Self::DITHER.when(lane & 1 != 0) | Self::MIRRORED.when(lane & 2 != 0)
    }

    /// Returns the variant that draws the same submesh's shadow, for which only its shape matters.
    pub fn as_caster(self) -> Self {
        let shape = Self::TWO_JOINTS | Self::FOUR_JOINTS | Self::EIGHT_JOINTS | Self::MORPHS;
        let layout = Self::EXTRA_ATTRIBUTES | Self::BAKED | Self::REPEATED;
        let sides = Self::TWO_SIDED | Self::MIRRORED | Self::POSED_WINDING;
        let alpha_test = Self::DITHER
            | Self::CUTOUT
            | Self::TRANSLUCENT
            | Self::SOFT_SHADOWS.when(self.intersects(Self::DITHER | Self::CUTOUT))
            | Self::COLOR_MAP.when(self.intersects(Self::CUTOUT));
        self & (shape | sides | alpha_test | layout) | Self::CASTER
    }

    /// Returns these options if `on` is true, and none otherwise.
    pub fn when(self, on: bool) -> Self {
        if on { self } else { Self::empty() }
    }

    pub fn names(self) -> Vec<&'static str> {
        self.iter_names().map(|(name, _)| name).collect()
    }
}

#[cfg(test)]
mod tests {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    use throng_shaders::crowd::Program;

    use super::Variant;

    fn validate(program: Program, variant: Variant) {
        let source = program.source(&variant.names());
        let checked = naga::front::wgsl::parse_str(&source)
            .map_err(|error| error.emit_to_string(&source))
            .and_then(|module| {
                let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
                validator.validate(&module).map_err(|error| error.emit_to_string(&source))
            });
        if let Err(error) = checked {
            panic!("{program:?} with {:?}: {error}", variant.names());
        }
    }

    #[test]
    fn every_program_is_valid_with_each_option_alone_missing_and_in_mixes() {
        for program in [Program::Update, Program::Cull, Program::Pose, Program::Backdrop] {
            validate(program, Variant::ENCODE_SRGB);
        }
        validate(Program::Backdrop, Variant::HDR | Variant::ENVIRONMENT_MAP | Variant::SUN_GLOW);
        let singles = Variant::all().iter().flat_map(|option| [option, !option]);
        let mixes = (1..40u64)
            .map(|seed| Variant::from_bits_truncate(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 6));
        for mut variant in singles.chain(mixes) {
            let maps = Variant::COLOR_MAP | Variant::METALLIC_ROUGHNESS_MAP | Variant::NORMAL_MAP;
            let maps = maps | Variant::OCCLUSION_MAP | Variant::EMISSIVE_MAP;
            let extras = Variant::EIGHT_JOINTS | Variant::MORPHS | Variant::TANGENTS;
            variant |= Variant::MAPS.when(variant.intersects(maps))
                | Variant::EXTRA_ATTRIBUTES.when(variant.intersects(extras));
            validate(Program::Figure, variant.difference(Variant::BAKED));
            validate(Program::Painted, variant | Variant::BAKED);
            validate(Program::Caster, variant.as_caster());
        }
    }
}
