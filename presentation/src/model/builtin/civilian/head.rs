//! Models the civilian's neck, head and face. Sizes are in metres at the standard height, and
//! heights are from the ground.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec2, Vec3, vec2, vec3};

use super::profile::{Profile, corner_angle};
use super::skeleton::{CHEST, HEAD, NECK, SIDES, STANDARD_HEIGHT};
use super::variants::Variant;
use crate::model::builtin::loft::{LoftBuilder, ring, round_section};
use crate::model::builtin::palette::{Surface, matt};

const SIDES_ROUND: usize = 18;
const EYE: Vec2 = vec2(0.032, 1.636);
const MOUTH_HEIGHT: f32 = 1.571;

pub(super) fn skull(variant: &Variant) -> Profile {
    let jaw = variant.build.limbs.sqrt();
    let levels = vec![
        [1.517, 0.0, 0.0, 0.055],
        [1.522, 0.03 * jaw, 0.034, 0.05],
        [1.54, 0.052 * jaw, 0.064, 0.029],
        [1.57, 0.067 * jaw, 0.084, 0.014],
        [1.605, 0.075, 0.094, 0.006],
        [1.645, 0.078, 0.098, 0.001],
        [1.68, 0.077, 0.097, -0.002],
        [1.71, 0.068, 0.086, -0.004],
        [1.732, 0.051, 0.065, -0.006],
        [1.745, 0.028, 0.036, -0.007],
        [STANDARD_HEIGHT, 0.0, 0.0, -0.007],
    ];
    Profile { levels, exponent: 2.2 }
}

pub(super) fn add_geometry(loft: &mut LoftBuilder, variant: &Variant) {
    let (skull, skin) = (skull(variant), variant.skin);
    let half = variant.build.neck_radius();
    let neck = [
        ring(1.45, half + 0.003, half + 0.003, skin).z(-0.01).on_bone(CHEST),
        ring(1.505, half - 0.001, half, skin).z(-0.01).between_bones(CHEST, NECK, 0.7),
        ring(1.545, half - 0.003, half, skin).z(-0.006).between_bones(NECK, HEAD, 0.5),
        ring(1.6, half + 0.006, half + 0.008, skin).z(-0.008),
    ];
    loft.set_space(Affine3A::IDENTITY, HEAD).tube(&round_section(12), &neck).patch(
        [skull.levels.len() - 1, SIDES_ROUND],
        |row, column| (skull.around(skull.levels[row], corner_angle(column, SIDES_ROUND)), None),
        |_, _| skin,
    );
    // The mannequin has a nose too, which shows the way that it faces.
    let nose = [
        (1.591, 0.0, 0.0),
        (1.594, 0.013, 0.012),
        (1.603, 0.015, 0.02),
        (1.618, 0.01, 0.013),
        (1.648, 0.006, 0.001),
    ]
    .map(|(y, half_width, out)| ring(y, half_width, out, skin).z(skull.front(0.0, y, -0.001).z));
    loft.tube(&round_section(8), &nose);
    if variant.is_mannequin() {
        return;
    }
    for side in SIDES {
        loft.set_space(side.mirror(), HEAD);
        loft.ellipsoid(vec3(0.077, 1.622, -0.004), vec3(0.009, 0.026, 0.016), 6, skin);
        half_face(loft, &skull, variant);
        if variant.glasses {
            half_glasses(loft, &skull);
        }
    }
}

/// Returns `from` with a share of `to` mixed into it, both in sRGB.
fn mixed(from: u32, to: u32, share: f32) -> Surface {
    let [from, to] = [from, to].map(u32::to_be_bytes);
    let mix = |at: usize| f32::from(from[at]) * (1.0 - share) + f32::from(to[at]) * share;
    matt(u32::from_be_bytes(std::array::from_fn(|at| mix(at) as u8)))
}

fn oval(centre: Vec2, half: Vec2) -> [Vec2; 10] {
    std::array::from_fn(|corner| centre + half * Vec2::from_angle(TAU * corner as f32 / 10.0))
}

/// Adds an eye, its brow and half of the mouth.
fn half_face(loft: &mut LoftBuilder, skull: &Profile, variant: &Variant) {
    let ovals = [
        (
            EYE + vec2(0.0004, 0.0014),
            vec2(0.0142, 0.0078),
            0.0004,
            mixed(variant.skin.1, 0x201612, 0.8),
        ),
        (EYE, vec2(0.0126, 0.0066), 0.0009, matt(0xe9e2d9)),
        (EYE + vec2(-0.0006, 0.0006), vec2(0.0072, 0.0076), 0.0014, matt(0x2e221d)),
    ];
    for (centre, half, lift, surface) in ovals {
        let corners = oval(centre, half).map(|at| skull.front(at.x, at.y, lift).to_array());
        loft.polygon(&corners, surface);
    }
    // A stroke passes through points that each have an X, a height and a half thickness.
    let mut stroke = |points: [[f32; 3]; 4], lift: f32, surface: Surface| {
        let corner = |row: usize, column: usize| {
            let [x, y, half] = points[column];
            (skull.front(x, y + if row == 0 { -half } else { half }, lift), None)
        };
        loft.patch([1, 3], corner, |_, _| surface);
    };
    let brow = [
        [0.016, 1.657, 0.0022],
        [0.028, 1.66, 0.0028],
        [0.041, 1.66, 0.0024],
        [0.052, 1.655, 0.0008],
    ];
    stroke(brow, 0.001, mixed(variant.hair.1, 0x201612, 0.35));
    let lips = [
        [0.0, 0.0, 0.0036],
        [0.009, 0.0005, 0.0036],
        [0.017, 0.0024, 0.0024],
        [0.024, 0.0056, 0.0005],
    ];
    let lift = if variant.beard { 0.006 } else { 0.001 };
    stroke(
        lips.map(|[x, y, half]| [x, MOUTH_HEIGHT + y, half]),
        lift,
        mixed(variant.skin.1, 0x7c2c2c, 0.5),
    );
}

fn half_glasses(loft: &mut LoftBuilder, skull: &Profile) {
    const FRAME: Surface = matt(0x3a3432);
    let on_face = |at: Vec2| at.extend(skull.front(0.0, EYE.y, 0.01).z - 4.0 * at.x * at.x);
    let rims = [vec2(0.0235, 0.0185), vec2(0.0205, 0.0155)].map(|half| oval(EYE, half));
    loft.patch([1, 10], |row, column| (on_face(rims[row][column % 10]), None), |_, _| FRAME);
    let [middle, inner, hinge] = [0.0, 0.011, 0.055].map(|x| on_face(vec2(x, EYE.y + 0.005)));
    let temple = Vec3::new(0.075, EYE.y + 0.006, 0.06);
    for (from, to) in [(middle, inner), (hinge, temple), (temple, vec3(0.082, temple.y, 0.0))] {
        loft.rod(from, to, 0.0018, FRAME);
    }
}
