//! Models the civilian's arms, hands, legs and shoes. Sizes are in metres at the standard height.

use glam::{Affine3A, Vec3, vec3};

use super::skeleton::{
    ANKLE_HEIGHT, BALL, CHEST, FOREARM_LENGTH, HEEL, HIP_JOINT_X, HIPS, HIPS_HEIGHT, Limbs, SIDES,
    Skeleton, TOE_LENGTH, UPPER_ARM_LENGTH,
};
use super::variants::{Bottom, FABRIC, FABRIC_TRIM, Top, Variant};
use crate::model::builtin::loft::{
    BoneWeights, LoftBuilder, LoftRing, interpolate, ring, round_section,
};
use crate::model::builtin::palette::{Surface, matt};

const WRIST: f32 = -UPPER_ARM_LENGTH - FOREARM_LENGTH;

/// A level of a limb: its height, half width, half depth, X and Z, and the share that follows the
/// limb's lower bone.
type LimbLevel = [f32; 6];

/// Heights are from the shoulder joint.
const ARM: [LimbLevel; 8] = [
    [WRIST, 0.019, 0.025, 0.0, 0.0, 1.0],
    [-0.48, 0.023, 0.028, 0.0, 0.0, 1.0],
    [-0.37, 0.034, 0.038, 0.0, 0.0, 1.0],
    [-0.325, 0.034, 0.038, 0.0, 0.0, 0.88],
    [-0.29, 0.033, 0.038, 0.0, -0.002, 0.5],
    [-0.25, 0.034, 0.039, 0.0, 0.0, 0.1],
    [-0.16, 0.039, 0.046, 0.0, 0.0, 0.0],
    [-0.08, 0.042, 0.05, 0.0, 0.0, 0.0],
];

/// Heights are from the ground, here and in `TROUSER_LEG`.
const LEG: [LimbLevel; 9] = [
    [0.06, 0.029, 0.035, 0.0, -0.004, 1.0],
    [0.15, 0.028, 0.033, 0.0, -0.006, 1.0],
    [0.27, 0.041, 0.046, 0.001, -0.012, 1.0],
    [0.37, 0.051, 0.057, 0.002, -0.016, 1.0],
    [0.45, 0.047, 0.051, 0.0, -0.014, 0.9],
    [0.5, 0.049, 0.055, 0.0, -0.008, 0.5],
    [0.55, 0.053, 0.057, 0.0, -0.007, 0.1],
    [0.68, 0.068, 0.075, 0.0, -0.001, 0.0],
    [0.79, 0.076, 0.085, 0.0, 0.001, 0.0],
];

const TROUSER_LEG: [LimbLevel; 8] = [
    [0.075, 0.047, 0.06, 0.0, 0.003, 1.0],
    [0.2, 0.046, 0.053, 0.0, -0.007, 1.0],
    [0.36, 0.054, 0.062, 0.001, -0.015, 1.0],
    [0.45, 0.054, 0.06, 0.0, -0.013, 0.9],
    [0.5, 0.056, 0.063, 0.0, -0.01, 0.5],
    [0.55, 0.06, 0.066, 0.0, -0.009, 0.1],
    [0.68, 0.071, 0.08, 0.0, -0.003, 0.0],
    [0.79, 0.077, 0.088, 0.0, 0.0, 0.0],
];

pub(super) fn add_geometry(loft: &mut LoftBuilder, variant: &Variant, skeleton: &Skeleton) {
    for side in SIDES {
        loft.set_space(skeleton.frame(side, side.arm[0]), side.arm[0]);
        arm(loft, variant, side);
        loft.set_space(skeleton.frame(side, side.arm[2]), side.arm[2]);
        hand(loft, variant);
        let thigh = skeleton.frame(side, side.leg[0]);
        loft.set_space(thigh * Affine3A::from_translation(-HIPS_HEIGHT * Vec3::Y), side.leg[0]);
        leg(loft, variant, side);
        loft.set_space(skeleton.frame(side, side.leg[2]), side.leg[2]);
        shoe(loft, variant, side);
    }
}

/// The shape of a limb, and the two bones that it follows.
struct Limb<'a> {
    levels: &'a [LimbLevel],
    girth: f32,
    bones: [usize; 4],
}

impl Limb<'_> {
    /// Returns the ring at a height, `ease` wider than the limb.
    fn ring(&self, height: f32, ease: f32, surface: Surface) -> LoftRing {
        let [_, half_width, half_depth, x, z, share] = interpolate(self.levels, height);
        ring(height, half_width * self.girth + ease, half_depth * self.girth + ease, surface)
            .x(x)
            .z(z)
            .between_bones(self.bones[0], self.bones[1], share)
    }

    /// Returns the ring at `low`, and those of the levels above it and below `high`.
    fn rings(&self, [low, high]: [f32; 2], ease: f32, surface: Surface) -> Vec<LoftRing> {
        let above =
            self.levels.iter().map(|level| level[0]).filter(|&y| y > low + 0.01 && y < high);
        [low].into_iter().chain(above).map(|height| self.ring(height, ease, surface)).collect()
    }
}

fn arm(loft: &mut LoftBuilder, variant: &Variant, side: Limbs) {
    let limb = Limb { levels: &ARM, girth: variant.build.limbs, bones: side.arm };
    let ease = if variant.is_mannequin() { 0.002 } else { 0.005 };
    let mut rings = match variant.top {
        Top::None => limb.rings([WRIST, 0.0], ease, FABRIC),
        Top::TShirt | Top::Dress => {
            let mut rings = limb.rings([WRIST, -0.16], 0.0, variant.skin);
            rings.push(limb.ring(-0.15, 0.0, FABRIC_TRIM));
            rings.extend(limb.rings([-0.155, 0.0], ease + 0.001, FABRIC));
            rings
        }
        _ => {
            let mut rings = vec![
                limb.ring(WRIST + 0.004, -0.006, FABRIC_TRIM),
                limb.ring(WRIST + 0.004, 0.005, FABRIC_TRIM),
            ];
            rings.extend(limb.rings([WRIST + 0.035, 0.0], ease + 0.001, FABRIC));
            rings
        }
    };
    // The top of the arm turns in to the trunk, which gives one unbroken line from the neck.
    let shoulder = [
        (-0.03, 0.0, 0.043, 0.052, 8.0, 0.95),
        (-0.012, -0.006, 0.044, 0.053, 28.0, 0.8),
        (-0.002, -0.02, 0.044, 0.054, 50.0, 0.55),
        (0.006, -0.046, 0.043, 0.055, 68.0, 0.22),
        (0.018, -0.095, 0.04, 0.046, 80.0, 0.0),
    ];
    rings.extend(shoulder.map(|(y, x, half_width, half_depth, roll, share)| {
        ring(y, half_width * limb.girth + ease, half_depth * limb.girth + ease, FABRIC)
            .x(x)
            .roll(roll)
            .between_bones(CHEST, side.arm[0], share)
    }));
    loft.tube(&round_section(10), &rings);
}

/// Adds a relaxed hand, whose palm faces the thigh.
fn hand(loft: &mut LoftBuilder, variant: &Variant) {
    let (skin, girth) = (variant.skin, variant.build.limbs.sqrt());
    let palm = [
        ring(-0.098, 0.007, 0.034 * girth, skin).x(-0.004),
        ring(-0.082, 0.015, 0.041 * girth, skin),
        ring(-0.035, 0.018, 0.037 * girth, skin),
        ring(0.0, 0.018 * girth, 0.025 * girth, skin),
        ring(0.02, 0.016 * girth, 0.022 * girth, skin),
    ];
    loft.capped_tube(&round_section(8), &palm);
    for (z, length) in [(-0.028, 0.8), (-0.0095, 0.96), (0.0095, 1.0), (0.028, 0.93)] {
        let joint = |down: f32, inwards: f32, radius: f32, roll: f32| {
            ring(-0.08 - down * length, radius, radius, skin)
                .x(-inwards * length)
                .z(z * girth * (1.0 - 1.5 * down))
                .roll(roll)
        };
        let finger = [
            joint(0.078, 0.039, 0.0, -50.0),
            joint(0.072, 0.032, 0.0085, -50.0),
            joint(0.042, 0.008, 0.0105, -25.0),
            joint(0.0, 0.0, 0.012, 0.0),
        ];
        loft.tube(&round_section(6), &finger);
    }
    let thumb =
        [(-0.108, 0.05, 0.0), (-0.1, 0.05, 0.009), (-0.062, 0.044, 0.012), (-0.018, 0.018, 0.015)]
            .map(|(y, z, radius)| ring(y, radius, radius, skin).x(0.2 * y).z(z * girth));
    loft.tube(&round_section(6), &thumb);
}

fn leg(loft: &mut LoftBuilder, variant: &Variant, side: Limbs) {
    let hips = variant.build.hips;
    let bare = Limb { levels: &LEG, girth: hips.midpoint(variant.build.limbs), bones: side.leg };
    let clothed = Limb { levels: &TROUSER_LEG, ..bare };
    // Under a skirt the thigh has the skirt's colour, in case a long stride shows it.
    let skirted = |surface: Surface| {
        let mut rings = bare.rings([0.06, 0.54], 0.0, variant.skin);
        rings.extend(bare.rings([0.57, 1.0], -0.002, surface));
        (rings, surface)
    };
    let (mut rings, seat) = match variant.bottom {
        Bottom::Trousers(color) => {
            let mut rings = vec![clothed.ring(0.075, -0.03, matt(color))];
            rings.extend(clothed.rings([0.075, 1.0], 0.0, matt(color)));
            (rings, matt(color))
        }
        Bottom::Shorts(color) => {
            let mut rings = bare.rings([0.06, 0.57], 0.0, variant.skin);
            rings.push(bare.ring(0.58, 0.0, matt(color)));
            rings.extend(
                [(0.575, 0.008), (0.68, 0.003), (0.79, 0.0)]
                    .map(|(y, ease)| clothed.ring(y, ease, matt(color))),
            );
            (rings, matt(color))
        }
        Bottom::Skirt(color) => skirted(matt(color)),
        Bottom::None if variant.is_mannequin() => (bare.rings([0.06, 1.0], 0.002, FABRIC), FABRIC),
        Bottom::None => skirted(FABRIC),
    };
    // The top of each leg is half of the pelvis.
    let pelvis = [
        (0.85, 0.16, 0.088, 0.098, 0.6),
        (0.92, 0.156, 0.1, 0.1, 0.2),
        (0.99, 0.132, 0.1, 0.084, 0.0),
    ];
    rings.extend(pelvis.map(|(y, outer, half_width, half_depth, share)| {
        ring(y, half_width * hips, half_depth * hips, seat)
            .x((outer - half_width) * hips - HIP_JOINT_X)
            .z(-0.008)
            .between_bones(HIPS, side.leg[0], share)
    }));
    loft.tube(&round_section(12), &rings);
}

fn shoe(loft: &mut LoftBuilder, variant: &Variant, side: Limbs) {
    const SOLE: f32 = 0.02;
    let tip = BALL.z + TOE_LENGTH;
    // Each section has its Z, its half width, and the heights of its bottom and its top.
    let sections = [
        [HEEL.z - 0.002, 0.0, 0.004, 0.064],
        [HEEL.z, 0.022, 0.0, 0.072],
        [-0.035, 0.036, 0.0, 0.08],
        [0.03, 0.039, 0.0, 0.08],
        [0.085, 0.044, 0.0, 0.064],
        [BALL.z, 0.045, 0.0, 0.05],
        [tip - 0.022, 0.036, 0.002, 0.043],
        [tip - 0.003, 0.022, 0.006, 0.036],
        [tip, 0.0, 0.008, 0.03],
    ];
    let width = variant.build.limbs.sqrt();
    let corner = |row: usize, column: usize| {
        let [z, half_width, bottom, top] = sections[row];
        let half = [(0.94, bottom), (1.0, bottom + SOLE), (0.88, 0.62 * top + 0.01), (0.42, top)];
        let column = column % 8;
        let (across, y) = half[column.min(7 - column)];
        let x = across * half_width * width * if column < 4 { 1.0 } else { -1.0 };
        let on_toe = if z > BALL.z { 1.0 } else { 0.5 * f32::from(z == BALL.z) };
        (vec3(x, y - ANKLE_HEIGHT, z), Some(BoneWeights(side.leg[2], side.leg[3], on_toe)))
    };
    let surface = |_, column| variant.shoes[usize::from(matches!(column, 0 | 6 | 7))];
    loft.patch([sections.len() - 1, 8], corner, surface);
}
