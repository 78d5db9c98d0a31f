//! Defines shader variants: the options that specialise a figure's pipeline, so that a simple
//! material stays cheap.

use bitflags::bitflags;
use throng_shaders::crowd::Program;

use crate::lod::mesh::{Shading, Submesh};
use crate::lod::vertex::RegionVertex;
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
        /// The material has at least one of the five maps below, or a region map.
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
        /// Some of a near LOD's submesh takes the figure's own colours.
        const REGIONS = 1 << 32;
        const REGION_MAP = 1 << 33;
        /// Some of a far LOD's submesh takes the figure's own colours.
        const BAKED_REGIONS = 1 << 34;
        /// The look's own WGSL is appended to the program, and runs for each pixel.
        const SURFACE_SHADER = 1 << 35;
        /// That WGSL can change which pixels are covered, so it runs in shadows and outlines too.
        const SHADER_CUTS = 1 << 36;
        /// The shader draws one of the two LODs of a figure that is between them.
        const CROSS_FADE = 1 << 37;
        /// The target has four samples, which a cross-fade shares out.
        const MULTISAMPLED = 1 << 38;
        /// The shader draws into the mask of outlines.
        const OUTLINE = 1 << 39;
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
        let has_regions = submesh.vertices.iter().any(|it| it.regions != RegionVertex::default());
        match &submesh.shading {
            Shading::Baked { translucent } => {
                variant
                    | Self::BAKED
                    | Self::DITHER.when(*translucent)
                    | Self::BAKED_REGIONS.when(has_regions)
            }
            Shading::Material { material, flat, tangents, .. } => {
                let kinds = [
                    Self::COLOR_MAP,
                    Self::METALLIC_ROUGHNESS_MAP,
                    Self::NORMAL_MAP,
                    Self::OCCLUSION_MAP,
                    Self::EMISSIVE_MAP,
                    Self::REGION_MAP,
                ];
                for (kind, map) in kinds.into_iter().zip(material.maps()) {
                    if let Some(map) = map {
                        variant |= kind | Self::MAPS | Self::EXTRA_ATTRIBUTES.when(map.uv_set != 0);
                    }
                }
                variant
                    | Self::REGIONS.when(has_regions)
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
        self.coverage_only() | Self::CASTER
    }

    /// Returns the variant that draws the same submesh into the mask of outlines.
    pub fn as_outline(self) -> Self {
        let covered = self.coverage_only() - Self::DITHER - Self::SOFT_SHADOWS;
        covered | Self::MAPS.when(covered.contains(Self::COLOR_MAP)) | Self::OUTLINE
    }

    /// Returns the program that has this variant.
    pub fn program(self) -> Program {
        match self {
            _ if self.intersects(Self::SURFACE_SHADER | Self::OUTLINE) => Program::Figure,
            _ if self.contains(Self::CASTER) => Program::Caster,
            _ if self.contains(Self::BAKED) => Program::Painted,
            _ => Program::Figure,
        }
    }

    /// Keeps the options that decide which pixels are covered. A surface shader can go by any.
    fn coverage_only(self) -> Self {
        if self.contains(Self::SHADER_CUTS) {
            return self - (Self::LIGHTING - Self::SOFT_SHADOWS);
        }
        let shape = Self::TWO_JOINTS | Self::FOUR_JOINTS | Self::EIGHT_JOINTS | Self::MORPHS;
        let layout = Self::EXTRA_ATTRIBUTES | Self::BAKED | Self::REPEATED;
        let sides = Self::TWO_SIDED | Self::MIRRORED | Self::POSED_WINDING;
        let alpha_test = Self::DITHER
            | Self::CUTOUT
            | Self::TRANSLUCENT
            | Self::SOFT_SHADOWS.when(self.intersects(Self::DITHER | Self::CUTOUT))
            | Self::COLOR_MAP.when(self.intersects(Self::CUTOUT));
        self & (shape | sides | alpha_test | layout)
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
    use crate::look::shader::SurfaceShader;
    use crate::look::shader::link::link;

    fn validate(program: Program, variant: Variant) {
        let mut source = program.source(&variant.names());
        if variant.contains(Variant::SURFACE_SHADER) {
            source += &link(Some(&SurfaceShader::burn()), &[SurfaceShader::burn()]);
        }
        let checked = naga::front::wgsl::parse_str(&source)
            .map_err(|error| error.emit_to_string(&source))
            .and_then(|module| {
                let mut validator =
                    Validator::new(ValidationFlags::all(), Capabilities::MULTISAMPLED_SHADING);
                validator.validate(&module).map_err(|error| error.emit_to_string(&source))
            });
        if let Err(error) = checked {
            panic!("{program:?} with {:?}: {error}", variant.names());
        }
    }

    #[test]
    fn every_program_is_valid_with_each_option_alone_missing_and_in_mixes() {
        for program in
            [Program::Update, Program::Cull, Program::Pose, Program::Backdrop, Program::Outline]
        {
            validate(program, Variant::ENCODE_SRGB);
        }
        validate(Program::Backdrop, Variant::HDR | Variant::ENVIRONMENT_MAP | Variant::SUN_GLOW);
        let singles = Variant::all().iter().flat_map(|option| [option, !option]);
        let mixes = (1..40u64)
            .map(|seed| Variant::from_bits_truncate(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 6));
        for mut variant in singles.chain(mixes) {
            let maps = Variant::COLOR_MAP | Variant::METALLIC_ROUGHNESS_MAP | Variant::NORMAL_MAP;
            let maps = maps | Variant::OCCLUSION_MAP | Variant::EMISSIVE_MAP | Variant::REGION_MAP;
            let extras = Variant::EIGHT_JOINTS | Variant::MORPHS | Variant::TANGENTS;
            variant |= Variant::MAPS.when(variant.intersects(maps))
                | Variant::EXTRA_ATTRIBUTES.when(variant.intersects(extras));
            let of_materials =
                Variant::FLAT | Variant::TWO_SIDED | Variant::UNLIT | Variant::TANGENTS;
            let of_materials =
                of_materials | Variant::CUTOUT | Variant::TRANSLUCENT | Variant::REGIONS;
            let in_view = variant - Variant::CASTER - Variant::OUTLINE;
            let near = in_view - Variant::BAKED - Variant::BAKED_REGIONS;
            let far = (in_view - of_materials - maps - Variant::MAPS) | Variant::BAKED;
            let without_shader =
                |it: Variant| [it, it - Variant::SURFACE_SHADER - Variant::SHADER_CUTS];
            for own in [near, far].into_iter().flat_map(without_shader) {
                for own in [own, own.as_caster(), own.as_outline()] {
                    validate(own.program(), own);
                }
            }
        }
    }
}
