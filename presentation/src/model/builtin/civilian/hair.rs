//! Models the civilian's hair and beard, each as a shell that is offset from the skull. Sizes are in
//! metres at the standard height, and angles are in degrees from the front.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Vec3, vec3};

use super::head::skull;
use super::profile::{Profile, corner_angle};
use super::skeleton::{CHEST, HEAD, STANDARD_HEIGHT};
use super::variants::{FABRIC, HairStyle, Variant};
use crate::model::builtin::loft::{BoneWeights, LoftBuilder, interpolate, ring, round_section};
use crate::model::builtin::palette::{Surface, matt};

const COLUMNS: usize = 28;
const SKULL_CENTRE: Vec3 = vec3(0.0, 1.645, 0.0);
/// The skull is widest at this height, so loose hair hangs straight down from it.
const WIDEST: f32 = 1.65;

/// The shape of a head of hair.
struct Cut {
    /// Each row has an angle, and the height at which the hair ends there.
    hairline: &'static [[f32; 2]],
    /// The hair is this thick at its edge and at the crown.
    thickness: [f32; 2],
    /// The hairline is this much lower on one side of the forehead, and the hair fuller there.
    sweep: f32,
    hangs: bool,
}

#[rustfmt::skip]
const ABOVE_THE_EARS: &[[f32; 2]] = &[
    [0.0, 1.7], [33.0, 1.702], [47.0, 1.692], [58.0, 1.662], [71.0, 1.628], [84.0, 1.648], [97.0, 1.648],
    [110.0, 1.61], [135.0, 1.578], [180.0, 1.566],
];
const TIED_BACK: &[[f32; 2]] = &[
    [0.0, 1.705],
    [32.0, 1.696],
    [58.0, 1.666],
    [80.0, 1.642],
    [97.0, 1.644],
    [122.0, 1.592],
    [180.0, 1.574],
];
const TO_THE_JAW: &[[f32; 2]] =
    &[[0.0, 1.674], [33.0, 1.674], [46.0, 1.664], [58.0, 1.552], [100.0, 1.54], [180.0, 1.545]];
const TO_THE_SHOULDERS: &[[f32; 2]] = &[
    [0.0, 1.706],
    [20.0, 1.698],
    [46.0, 1.66],
    [58.0, 1.56],
    [72.0, 1.49],
    [110.0, 1.475],
    [140.0, 1.41],
    [180.0, 1.39],
];
const HELMET_RIM: &[[f32; 2]] = &[[0.0, 1.682], [90.0, 1.668], [180.0, 1.64]];

const CROPPED: Cut =
    Cut { hairline: ABOVE_THE_EARS, thickness: [0.004, 0.009], sweep: 0.0, hangs: false };

pub(super) fn add_geometry(loft: &mut LoftBuilder, variant: &Variant) {
    let (skull, (style, color)) = (skull(variant), variant.hair);
    let hair = matt(color);
    let loose = |hairline, sweep| Cut { hairline, thickness: [0.014, 0.014], sweep, hangs: true };
    let cut = match style {
        HairStyle::None => return,
        HairStyle::Cropped | HairStyle::Helmet => CROPPED,
        HairStyle::Parted => Cut { thickness: [0.006, 0.02], sweep: 0.011, ..CROPPED },
        HairStyle::Curly => Cut { thickness: [0.016, 0.036], ..CROPPED },
        HairStyle::Afro => Cut { hairline: TIED_BACK, thickness: [0.018, 0.048], ..CROPPED },
        HairStyle::Bob => loose(TO_THE_JAW, 0.003),
        HairStyle::Long => loose(TO_THE_SHOULDERS, 0.008),
        HairStyle::Ponytail | HairStyle::Bun => {
            Cut { hairline: TIED_BACK, thickness: [0.008, 0.017], sweep: 0.007, hangs: false }
        }
    };
    loft.set_space(Affine3A::IDENTITY, HEAD);
    shell(loft, &skull, &cut, hair);
    match style {
        HairStyle::Ponytail => ponytail(loft, hair),
        HairStyle::Bun => {
            loft.ellipsoid(vec3(0.0, 1.69, -0.118), vec3(0.044, 0.042, 0.038), 10, hair);
        }
        HairStyle::Helmet => {
            let helmet = Cut { hairline: HELMET_RIM, thickness: [0.024, 0.03], ..CROPPED };
            shell(loft, &skull, &helmet, FABRIC);
        }
        _ => {}
    }
    if variant.beard {
        beard(loft, &skull, hair);
    }
}

fn degrees_from_front(angle: f32) -> f32 {
    (PI - (angle - PI).abs()).to_degrees()
}

fn offset(point: Vec3, by: f32) -> Vec3 {
    point + by * (point - SKULL_CENTRE).normalize()
}

fn shell(loft: &mut LoftBuilder, skull: &Profile, cut: &Cut, surface: Surface) {
    let rows = if cut.hangs { 10 } else { 7 };
    let corner = |row: usize, column: usize| {
        let angle = corner_angle(column, COLUMNS);
        let swept = cut.sweep * (2.0 * angle).sin() * angle.cos().max(0.0);
        let edge = interpolate(cut.hairline, degrees_from_front(angle))[1] - swept;
        if row == 0 {
            // The first row tucks the edge in against the skin.
            return (offset(skull.around(skull.level(edge.max(1.56)), angle), -0.004), None);
        }
        if row == rows {
            return (vec3(0.0, STANDARD_HEIGHT + cut.thickness[1], -0.007), None);
        }
        // Rows crowd towards the crown, where the skull curves most.
        let share = (row - 1) as f32 / (rows - 1) as f32;
        let rise =
            if edge < 1.54 { 1.0 - (1.0 - share).powf(2.5) } else { (FRAC_PI_2 * share).sin() };
        let height = edge + (STANDARD_HEIGHT - edge) * rise;
        let fullness = (2.5 * share).min(1.0).sqrt() * ((height - 1.56) / 0.15).clamp(0.0, 1.0);
        let thickness = cut.thickness[0] + (cut.thickness[1] - cut.thickness[0]) * fullness;
        let thickness = thickness + 0.6 * swept * (1.0 - share);
        if !cut.hangs || height > WIDEST {
            return (offset(skull.around(skull.level(height), angle), thickness), None);
        }
        let curl = if row == 1 { -0.008 } else { 0.03 * (WIDEST - height).min(0.1) };
        let point = offset(skull.around(skull.level(WIDEST), angle), thickness + curl);
        let on_back = ((1.56 - height) / 0.15).clamp(0.0, 1.0);
        let point = point.with_y(height) - 0.012 * on_back * Vec3::Z;
        (point, Some(BoneWeights(HEAD, CHEST, on_back)))
    };
    loft.patch([rows, COLUMNS], corner, |_, _| surface);
}

fn ponytail(loft: &mut LoftBuilder, hair: Surface) {
    let rings = [
        (1.49, -0.128, 0.0, 0.0),
        (1.54, -0.138, 0.019, 0.0),
        (1.6, -0.148, 0.03, 0.0),
        (1.655, -0.145, 0.029, 20.0),
        (1.682, -0.12, 0.017, 75.0),
        (1.68, -0.09, 0.022, 100.0),
    ];
    let rings = rings.map(|(y, z, half, tilt)| ring(y, half, half, hair).z(z).tilt(tilt));
    loft.tube(&round_section(8), &rings);
}

fn beard(loft: &mut LoftBuilder, skull: &Profile, hair: Surface) {
    const TOP: [[f32; 2]; 5] =
        [[0.0, 1.589], [20.0, 1.586], [40.0, 1.582], [54.0, 1.594], [68.0, 1.64]];
    let corner = |row: usize, column: usize| {
        let degrees = 13.5 * (column as f32 - 6.0);
        let top = interpolate(&TOP, degrees.abs())[1];
        let height = [1.517, 1.522, 1.54, 1.568, top, top + 0.001][row];
        let point = skull.around(skull.level(height), degrees.to_radians());
        let is_edge = row == 5 || column.is_multiple_of(12);
        (offset(point, if is_edge { -0.001 } else { 0.0045 }), None)
    };
    loft.patch([5, 12], corner, |_, _| hair);
}
