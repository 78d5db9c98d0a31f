//! The options that specialise a figure's pipeline, so that a simple material stays cheap.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use crate::lod::mesh::{Shading, Submesh};
use crate::lod::shading;
use crate::model::material::Alpha;

/// A set of options. Each has the name that the shaders test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Variant(u32);

macro_rules! options {
    ($($(#[$doc:meta])* $name:ident = $bit:literal,)*) => {
        impl Variant {
            $($(#[$doc])* pub const $name: Self = Self(1 << $bit);)*
            const NAMES: &[(Self, &str)] = &[$((Self::$name, stringify!($name))),*];
        }
    };
}

options! {
    TWO_JOINTS = 0,
    FOUR_JOINTS = 1,
    EIGHT_JOINTS = 2,
    MORPHS = 3,
    /// It reads the second stream of vertices.
    EXTRA = 4,
    PAINTED = 5,
    /// It has no normals.
    FLAT = 6,
    TANGENTS = 7,
    TWO_SIDED = 8,
    UNLIT = 9,
    /// Pixels below the material's cutoff are dropped.
    CUTOUT = 10,
    /// It draws the see-through pixels of a blended material.
    SHEER = 11,
    MAPS = 12,
    COLOR_MAP = 13,
    FINISH_MAP = 14,
    NORMAL_MAP = 15,
    OCCLUSION_MAP = 16,
    EMISSIVE_MAP = 17,
    DITHER = 18,
    SHADOWS = 19,
    LAMPS = 20,
    /// The target does not encode sRGB itself.
    ENCODE = 21,
    MIRRORED = 22,
    /// It draws into the shadow map.
    CASTER = 23,
}

impl Variant {
    /// What a mesh needs whatever the frame. A blended one is both `CUTOUT` and `SHEER`.
    pub fn of(piece: &Submesh) -> Self {
        let influences = piece.max_influences();
        let mut variant = Self::TWO_JOINTS.when(influences > 1)
            | Self::FOUR_JOINTS.when(influences > 2)
            | (Self::EIGHT_JOINTS | Self::EXTRA).when(influences > 4)
            | (Self::MORPHS | Self::EXTRA).when(piece.has_morphs());
        match &piece.shading {
            Shading::Baked { translucent: sheer } => {
                variant | Self::PAINTED | Self::DITHER.when(*sheer)
            }
            Shading::Material { material, flat, tangents, .. } => {
                let kinds = [
                    Self::COLOR_MAP,
                    Self::FINISH_MAP,
                    Self::NORMAL_MAP,
                    Self::OCCLUSION_MAP,
                    Self::EMISSIVE_MAP,
                ];
                for (kind, map) in kinds.into_iter().zip(shading::texture_maps(material)) {
                    if let Some(map) = map {
                        variant |= kind | Self::MAPS | Self::EXTRA.when(map.uv_set != 0);
                    }
                }
                variant
                    | Self::FLAT.when(*flat)
                    | (Self::TANGENTS | Self::EXTRA).when(*tangents)
                    | Self::TWO_SIDED.when(material.double_sided)
                    | Self::UNLIT.when(material.unlit)
                    | Self::CUTOUT.when(material.alpha != Alpha::Opaque)
                    | Self::SHEER.when(material.alpha == Alpha::Blend)
            }
        }
    }

    /// What is left when only the shape matters.
    pub fn as_caster(self) -> Self {
        let shape = Self::TWO_JOINTS | Self::FOUR_JOINTS | Self::EIGHT_JOINTS | Self::MORPHS;
        let sides = Self::TWO_SIDED | Self::MIRRORED;
        let holes = Self::DITHER
            | Self::CUTOUT
            | Self::SHEER
            | Self::COLOR_MAP.when(self.has(Self::CUTOUT));
        self & (shape | sides | holes | Self::EXTRA | Self::PAINTED) | Self::CASTER
    }

    pub fn when(self, on: bool) -> Self {
        if on { self } else { Self(0) }
    }

    pub fn without(self, options: Self) -> Self {
        Self(self.0 & !options.0)
    }

    /// Whether it has any of these.
    pub fn has(self, options: Self) -> bool {
        self.0 & options.0 != 0
    }

    pub fn names(self) -> Vec<&'static str> {
        Self::NAMES.iter().filter(|&&(option, _)| self.has(option)).map(|&(_, name)| name).collect()
    }
}

impl BitOr for Variant {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Variant {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Variant {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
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
        for program in [Program::Cull, Program::Pose, Program::Backdrop] {
            validate(program, Variant::ENCODE);
        }
        let singles = Variant::NAMES.iter().flat_map(|&(option, _)| [option, Variant(!option.0)]);
        let mixes = (1..40u32).map(|seed| Variant(seed.wrapping_mul(0x9e37_79b9) >> 8));
        for mut variant in singles.chain(mixes) {
            let maps = Variant::COLOR_MAP | Variant::FINISH_MAP | Variant::NORMAL_MAP;
            let maps = maps | Variant::OCCLUSION_MAP | Variant::EMISSIVE_MAP;
            let extras = Variant::EIGHT_JOINTS | Variant::MORPHS | Variant::TANGENTS;
            variant |=
                Variant::MAPS.when(variant.has(maps)) | Variant::EXTRA.when(variant.has(extras));
            validate(Program::Figure, variant.without(Variant::PAINTED));
            validate(Program::Painted, variant | Variant::PAINTED);
            validate(Program::Caster, variant.as_caster());
        }
    }
}
