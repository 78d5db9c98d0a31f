//! Lists the few materials of the built-in models, and the soldier's colours.

use crate::color::Color;
use crate::model::material::Material;

/// What a surface is made of. Each is one part of the model.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MaterialKind {
    Matt,
    Cloth,
    Metal,
    Flame,
    Paint,
    Glass,
}

impl MaterialKind {
    pub fn part(self) -> &'static str {
        match self {
            Self::Matt => "body",
            Self::Cloth => "cloth",
            Self::Metal => "metal",
            Self::Flame => "flame",
            Self::Paint => "paint",
            Self::Glass => "glass",
        }
    }

    pub fn material(self) -> Material {
        let white = Material::new(Color::WHITE);
        match self {
            Self::Matt | Self::Cloth => white.with_name("matt"),
            // The metal is only partly metallic, so that it keeps its shape under a plain sky.
            Self::Metal => white.with_name("metal").with_metallic(0.4).with_roughness(0.45),
            Self::Flame => white.with_name("flame").unlit(),
            Self::Paint => white.with_name("gloss").with_roughness(0.5),
            Self::Glass => white.with_name("glass").with_roughness(0.3),
        }
    }
}

/// A kind of material and an sRGB colour.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Surface(pub MaterialKind, pub u32);

/// Returns a matt surface that takes no tint.
pub(super) const fn matt(rgb: u32) -> Surface {
    Surface(MaterialKind::Matt, rgb)
}

pub(super) const CLOTH: Surface = Surface(MaterialKind::Cloth, 0xf4f4f4);
pub(super) const CLOTH_SHADE: Surface = Surface(MaterialKind::Cloth, 0xb8b8b8);
pub(super) const TRIM: Surface = Surface(MaterialKind::Matt, 0xeadfc2);
pub(super) const SKIN: Surface = Surface(MaterialKind::Matt, 0xeab48c);
pub(super) const NOSE: Surface = Surface(MaterialKind::Matt, 0xe39d7a);
pub(super) const HAIR: Surface = Surface(MaterialKind::Matt, 0x5b3620);
pub(super) const EYE: Surface = Surface(MaterialKind::Matt, 0x1d1a22);
pub(super) const EYE_WHITE: Surface = Surface(MaterialKind::Matt, 0xf6f1e8);
pub(super) const LEATHER: Surface = Surface(MaterialKind::Matt, 0x744a2c);
pub(super) const PALE_LEATHER: Surface = Surface(MaterialKind::Matt, 0x9a6a40);
pub(super) const DARK_LEATHER: Surface = Surface(MaterialKind::Matt, 0x43291b);
pub(super) const HOSE: Surface = Surface(MaterialKind::Matt, 0x45424e);
pub(super) const MAIL: Surface = Surface(MaterialKind::Matt, 0x666e7a);
pub(super) const WOOD: Surface = Surface(MaterialKind::Matt, 0xa9773f);
pub(super) const STEEL: Surface = Surface(MaterialKind::Metal, 0xc2cad4);
pub(super) const BRIGHT_STEEL: Surface = Surface(MaterialKind::Metal, 0xe4eaf0);
pub(super) const DARK_STEEL: Surface = Surface(MaterialKind::Metal, 0x8993a1);
pub(super) const BRASS: Surface = Surface(MaterialKind::Metal, 0xe0ae48);
pub(super) const FLAME_HEART: Surface = Surface(MaterialKind::Flame, 0xffe27a);
pub(super) const FLAME_MIDDLE: Surface = Surface(MaterialKind::Flame, 0xffae34);
pub(super) const FLAME_TIP: Surface = Surface(MaterialKind::Flame, 0xff6a1e);
