//! Lists the civilians: each one's build, clothes, hair and colours.

use super::skeleton::STANDARD_HEIGHT;
use crate::model::builtin::palette::{MaterialKind, Surface, matt};

/// The shape of a body at the standard height.
#[derive(Clone, Copy)]
pub(crate) struct Build {
    /// The distance of a shoulder joint from the middle, in metres.
    pub shoulder: f32,
    /// These multiply the girth of the average build.
    pub chest: f32,
    pub waist: f32,
    pub hips: f32,
    pub limbs: f32,
    /// The bust stands this many metres out from the chest.
    pub bust: f32,
}

const fn build(shoulder: f32, [chest, waist, hips, limbs]: [f32; 4], bust: f32) -> Build {
    Build { shoulder, chest, waist, hips, limbs, bust }
}

impl Build {
    pub fn neck_radius(&self) -> f32 {
        0.05 * self.limbs.sqrt()
    }
}

const AVERAGE: Build = build(0.174, [1.0, 1.0, 1.0, 1.0], 0.0);
const LEAN: Build = build(0.168, [0.95, 0.93, 0.95, 0.93], 0.0);
const STOUT: Build = build(0.184, [1.08, 1.19, 1.08, 1.1], 0.0);
const SLIGHT: Build = build(0.16, [0.9, 0.85, 1.0, 0.88], 0.024);
const FULL: Build = build(0.17, [0.98, 1.0, 1.07, 1.0], 0.03);

/// The garment that takes the tint.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Top {
    /// There are no clothes, and the whole body takes the tint.
    None,
    TShirt,
    Jumper,
    Hoodie,
    /// It is open over a shirt of this sRGB colour.
    Jacket(u32),
    Coat,
    Dress,
}

/// What the legs wear, with its sRGB colour.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bottom {
    None,
    Trousers(u32),
    Shorts(u32),
    Skirt(u32),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum HairStyle {
    None,
    Cropped,
    Parted,
    Curly,
    Afro,
    Bob,
    Long,
    Ponytail,
    Bun,
    /// A cycling helmet over cropped hair.
    Helmet,
}

/// One civilian. Colours are sRGB.
#[derive(Clone, Copy)]
pub(crate) struct Variant {
    /// The height to the top of the skull, in metres.
    pub stature: f32,
    pub build: Build,
    pub skin: Surface,
    pub hair: (HairStyle, u32),
    pub beard: bool,
    pub glasses: bool,
    pub top: Top,
    /// The tint that the top starts with.
    pub color: u32,
    pub bottom: Bottom,
    /// The uppers and the soles.
    pub shoes: [Surface; 2],
}

impl Variant {
    pub fn scale(&self) -> f32 {
        self.stature / STANDARD_HEIGHT
    }

    pub fn is_mannequin(&self) -> bool {
        self.top == Top::None
    }

    /// Returns how far from the middle the clothes reach beside the hands.
    pub fn half_width_at_hands(&self) -> f32 {
        let skirted =
            matches!(self.top, Top::Dress | Top::Coat) || matches!(self.bottom, Bottom::Skirt(_));
        0.165 * self.build.hips + if skirted { 0.016 } else { 0.0 }
    }

    const fn bearded(self) -> Self {
        Self { beard: true, ..self }
    }

    const fn in_glasses(self) -> Self {
        Self { glasses: true, ..self }
    }
}

/// Tinted cloth is white, so that it shows exactly the tint. Its trim is a little darker.
pub(super) const FABRIC: Surface = Surface(MaterialKind::Cloth, 0xffffff);
pub(super) const FABRIC_TRIM: Surface = Surface(MaterialKind::Cloth, 0xd2d2d2);

const SKIN_TONES: [u32; 6] = [0xf0c9ad, 0xe3b48f, 0xcf9c72, 0xb27c55, 0x966444, 0x7a5039];

const BLACK: u32 = 0x2a2422;
const DARK_BROWN: u32 = 0x463024;
const BROWN: u32 = 0x6d4a2f;
const AUBURN: u32 = 0x8d4a2a;
const BLOND: u32 = 0xc49f5e;
const GREY: u32 = 0xb4b2b0;

const DENIM: u32 = 0x46607f;
const NAVY: u32 = 0x323c54;
const CHARCOAL: u32 = 0x3f4147;
const KHAKI: u32 = 0xab9a7a;
const SLATE: u32 = 0x6b717a;

const WHITE_TRAINERS: [Surface; 2] = [matt(0xe9e7e2), matt(0xbdbab3)];
const DARK_TRAINERS: [Surface; 2] = [matt(0x3b4049), matt(0xe9e7e2)];
const BROWN_SHOES: [Surface; 2] = [matt(0x6a452c), matt(0x33271f)];
const BLACK_SHOES: [Surface; 2] = [matt(0x302e30), matt(0x222122)];

const fn person(
    (stature, build, skin_tone): (f32, Build, usize),
    hair: (HairStyle, u32),
    (top, color): (Top, u32),
    (bottom, shoes): (Bottom, [Surface; 2]),
) -> Variant {
    let skin = matt(SKIN_TONES[skin_tone]);
    Variant { stature, build, skin, hair, beard: false, glasses: false, top, color, bottom, shoes }
}

#[rustfmt::skip]
pub(super) const CLOTHED: [Variant; 12] = {
    use Bottom::{Shorts, Skirt, Trousers};
    use HairStyle::{Afro, Bob, Bun, Cropped, Curly, Long, Parted, Ponytail};
    use Top::{Coat, Dress, Hoodie, Jacket, Jumper, TShirt};
    [
        person((1.77, AVERAGE, 1), (Parted, DARK_BROWN), (Jumper, 0x4f7fb0), (Trousers(KHAKI), BROWN_SHOES)),
        person((1.66, SLIGHT, 2), (Ponytail, DARK_BROWN), (TShirt, 0xd9705c), (Trousers(DENIM), WHITE_TRAINERS)),
        person((1.82, LEAN, 5), (Cropped, BLACK), (Hoodie, 0xdcae48), (Trousers(CHARCOAL), WHITE_TRAINERS)),
        person((1.68, SLIGHT, 0), (Long, BLOND), (Jacket(0xf0ece4), 0x5b8a72), (Trousers(NAVY), BROWN_SHOES)),
        person((1.74, STOUT, 3), (Cropped, BLACK), (TShirt, 0x9db9cc), (Trousers(NAVY), DARK_TRAINERS)).bearded(),
        person((1.64, FULL, 4), (Afro, BLACK), (Dress, 0x3f9a9c), (Bottom::None, WHITE_TRAINERS)),
        person((1.8, AVERAGE, 0), (Parted, GREY), (Jacket(0xdfe8f2), 0x55627e), (Trousers(SLATE), BLACK_SHOES)).in_glasses(),
        person((1.62, SLIGHT, 1), (Bob, BLACK), (Coat, 0xc39a6b), (Trousers(CHARCOAL), BLACK_SHOES)),
        person((1.75, LEAN, 2), (Curly, DARK_BROWN), (TShirt, 0x7fa35b), (Shorts(SLATE), DARK_TRAINERS)),
        person((1.63, FULL, 0), (Bun, GREY), (Jumper, 0x9273a8), (Skirt(CHARCOAL), BLACK_SHOES)).in_glasses(),
        person((1.79, AVERAGE, 0), (Parted, AUBURN), (Hoodie, 0xa8494a), (Trousers(DENIM), DARK_TRAINERS)).bearded(),
        person((1.7, SLIGHT, 3), (Long, BLACK), (Jumper, 0xe6dcc6), (Trousers(DENIM), BROWN_SHOES)),
    ]
};

pub(super) const MANNEQUIN: Variant = Variant {
    stature: STANDARD_HEIGHT,
    build: build(0.176, [1.0, 0.94, 1.0, 1.04], 0.004),
    skin: FABRIC,
    hair: (HairStyle::None, 0),
    beard: false,
    glasses: false,
    top: Top::None,
    color: 0xc9ccd1,
    bottom: Bottom::None,
    shoes: [FABRIC; 2],
};

pub(in crate::model::builtin) const CYCLIST: Variant = person(
    (STANDARD_HEIGHT, LEAN, 2),
    (HairStyle::Helmet, BROWN),
    (Top::Jumper, 0xffffff),
    (Bottom::Trousers(NAVY), WHITE_TRAINERS),
);
