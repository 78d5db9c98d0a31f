//! Models the soldier from the neck down. Sizes are in metres.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, vec3};

use super::loft::{DIAMOND_SECTION, LoftBuilder, bevelled_section, regular_section, ring};
use super::palette::*;
use super::skeleton::{
    CHEST, FOREARM_LENGTH, HIPS, LEG_BONE_LENGTH, SIDES, SPINE, Side, UPPER_ARM_LENGTH,
};

pub(super) fn add_geometry(loft: &mut LoftBuilder) {
    trunk(loft);
    belt(loft);
    tabard(loft);
    for side in SIDES {
        arm(loft, side);
        leg(loft, side);
        boot(loft, side);
    }
}

fn trunk(loft: &mut LoftBuilder) {
    loft.set_space(Affine3A::IDENTITY, CHEST).tube(
        &bevelled_section(0.58),
        &[
            ring(0.98, 0.172, 0.128, CLOTH).on_bone(HIPS),
            ring(1.07, 0.19, 0.14, CLOTH).z(0.004).on_bone(SPINE),
            ring(1.19, 0.218, 0.155, CLOTH).z(0.01),
            ring(1.35, 0.232, 0.155, CLOTH).z(0.01),
            ring(1.43, 0.19, 0.105, CLOTH),
            ring(1.46, 0.0, 0.0, CLOTH),
        ],
    );
    let collar = [
        ring(1.375, 0.185, 0.165, STEEL).z(0.008).tilt(7.0),
        ring(1.44, 0.16, 0.135, DARK_STEEL).z(0.002).tilt(8.0),
        ring(1.47, 0.105, 0.1, MAIL).tilt(8.0),
        ring(1.5, 0.06, 0.06, MAIL),
    ];
    loft.capped_tube(&regular_section(8), &collar);
    for (sign, depth) in [(1.0, 0.169), (-1.0, 0.149)] {
        for side in SIDES {
            let chevron = [[0.0, 1.19], [0.122, 1.275], [0.122, 1.33], [0.0, 1.245]];
            let frame = Affine3A::from_scale(vec3(side.sign, 1.0, sign));
            loft.set_space(frame, CHEST).polygon(&chevron.map(|[x, y]| [x, y, depth]), TRIM);
        }
    }
}

fn belt(loft: &mut LoftBuilder) {
    loft.set_space(Affine3A::IDENTITY, HIPS);
    let strap = [ring(0.935, 0.196, 0.146, DARK_LEATHER), ring(1.01, 0.19, 0.146, LEATHER)];
    loft.capped_tube(&bevelled_section(0.58), &strap);
    let forwards =
        Affine3A::from_translation(vec3(0.0, 0.973, 0.14)) * Affine3A::from_rotation_x(FRAC_PI_2);
    let buckle = [
        ring(0.0, 0.056, 0.05, BRASS),
        ring(0.022, 0.05, 0.044, BRASS),
        ring(0.022, 0.028, 0.024, DARK_LEATHER),
    ];
    loft.set_space(forwards, HIPS).capped_tube(&regular_section(4), &buckle);
    let behind = Affine3A::from_rotation_y(-2.5) * Affine3A::from_translation(vec3(0.0, 0.0, 0.2));
    let pouch = [
        ring(0.865, 0.045, 0.025, LEATHER),
        ring(0.935, 0.06, 0.04, PALE_LEATHER),
        ring(0.995, 0.052, 0.026, PALE_LEATHER).z(-0.01),
    ];
    loft.set_space(behind, HIPS).capped_tube(&regular_section(4), &pouch);
}

/// Adds the flaps that hang from the belt, over the split in the skirt.
fn tabard(loft: &mut LoftBuilder) {
    let [left, right] = SIDES.map(|side| side.leg[0]);
    let flap = [
        ring(0.55, 0.0, 0.006, TRIM).z(0.172).between_bones(left, right, 0.5),
        ring(0.59, 0.085, 0.01, TRIM).z(0.17).between_bones(left, right, 0.5),
        ring(0.622, 0.087, 0.01, CLOTH).z(0.168).between_bones(left, right, 0.5),
        ring(0.95, 0.1, 0.01, CLOTH).z(0.135),
    ];
    for sign in [1.0, -1.0] {
        loft.set_space(Affine3A::from_scale(vec3(1.0, 1.0, sign)), HIPS)
            .tube(&regular_section(4), &flap);
    }
}

fn arm(loft: &mut LoftBuilder, side: Side) {
    let [upper, fore, wrist, _] = side.arm;
    let (elbow, end) = (-UPPER_ARM_LENGTH, -UPPER_ARM_LENGTH - FOREARM_LENGTH);
    loft.set_space(side.frame(upper), upper);
    let mail = [
        ring(elbow - 0.09, 0.054, 0.054, MAIL).on_bone(fore),
        ring(elbow, 0.058, 0.062, MAIL).between_bones(upper, fore, 0.5),
        ring(elbow + 0.08, 0.06, 0.06, MAIL),
    ];
    let sleeve =
        [ring(elbow + 0.07, 0.076, 0.078, CLOTH_SHADE), ring(0.0, 0.068, 0.076, CLOTH_SHADE)];
    let cuff = [
        ring(end - 0.01, 0.044, 0.048, LEATHER).between_bones(fore, wrist, 0.6),
        ring(end + 0.1, 0.064, 0.066, PALE_LEATHER).on_bone(fore),
        ring(end + 0.15, 0.074, 0.076, DARK_LEATHER).on_bone(fore),
    ];
    loft.tube(&regular_section(6), &mail)
        .capped_tube(&regular_section(6), &sleeve)
        .capped_tube(&regular_section(6), &cuff);

    let slope = side.frame(upper) * Affine3A::from_rotation_z(-0.62);
    let pauldron = [
        ring(-0.055, 0.118, 0.12, BRASS).x(0.025),
        ring(-0.03, 0.12, 0.122, STEEL).x(0.023),
        ring(0.04, 0.1, 0.104, STEEL).x(0.012),
        ring(0.088, 0.052, 0.058, STEEL),
    ];
    loft.set_space(slope, side.shoulder).capped_tube(&regular_section(8), &pauldron);

    let fist = [
        ring(-0.135, 0.036, 0.048, LEATHER).x(-0.006),
        ring(-0.095, 0.056, 0.066, LEATHER),
        ring(-0.035, 0.052, 0.062, LEATHER),
        ring(0.01, 0.036, 0.04, LEATHER),
    ];
    let thumb = [
        ring(-0.1, 0.016, 0.016, PALE_LEATHER).x(-0.042).z(0.06),
        ring(-0.02, 0.026, 0.026, PALE_LEATHER).x(-0.026).z(0.042),
    ];
    loft.set_space(side.frame(wrist), wrist)
        .capped_tube(&bevelled_section(0.6), &fist)
        .capped_tube(&DIAMOND_SECTION, &thumb);
}

fn leg(loft: &mut LoftBuilder, side: Side) {
    let [thigh, shin, ..] = side.leg;
    let knee = -LEG_BONE_LENGTH;
    loft.set_space(side.frame(thigh), thigh);
    // Each leg carries its own half of the skirt, so no stride can push a knee through it.
    let skirt = [
        ring(-0.25, 0.116, 0.142, TRIM).x(0.012),
        ring(-0.215, 0.116, 0.142, CLOTH_SHADE).x(0.009),
        ring(-0.06, 0.114, 0.14, CLOTH_SHADE).x(-0.008).between_bones(HIPS, thigh, 0.6),
        ring(0.065, 0.11, 0.132, CLOTH).x(-0.036).on_bone(HIPS),
    ];
    let lining = [ring(-0.2, 0.0, 0.0, HOSE), ring(-0.25, 0.116, 0.142, HOSE).x(0.012)];
    let hose = [
        ring(knee - 0.1, 0.062, 0.066, HOSE).on_bone(shin),
        ring(knee, 0.07, 0.078, HOSE).between_bones(thigh, shin, 0.5),
        ring(knee + 0.1, 0.078, 0.082, HOSE),
        ring(-0.2, 0.084, 0.088, HOSE),
    ];
    loft.tube(&bevelled_section(0.6), &skirt)
        .tube(&bevelled_section(0.6), &lining)
        .tube(&regular_section(6), &hose);

    let forwards =
        Affine3A::from_translation(vec3(0.0, 0.0, 0.045)) * Affine3A::from_rotation_x(FRAC_PI_2);
    let knee_guard = [
        ring(0.0, 0.066, 0.07, STEEL),
        ring(0.04, 0.048, 0.052, STEEL),
        ring(0.06, 0.0, 0.0, STEEL),
    ];
    loft.set_space(side.frame(shin) * forwards, shin);
    loft.tube(&regular_section(6), &knee_guard.map(|ring| ring.between_bones(thigh, shin, 0.6)));
}

fn boot(loft: &mut LoftBuilder, side: Side) {
    let [_, shin, foot, toe] = side.leg;
    let shaft = [
        ring(-0.03, 0.064, 0.074, LEATHER),
        ring(0.05, 0.06, 0.066, LEATHER).between_bones(foot, shin, 0.8),
        ring(0.22, 0.076, 0.08, DARK_LEATHER).on_bone(shin),
        ring(0.22, 0.088, 0.092, PALE_LEATHER).on_bone(shin),
        ring(0.3, 0.094, 0.098, DARK_LEATHER).on_bone(shin),
    ];
    loft.set_space(side.frame(foot), foot).capped_tube(&regular_section(6), &shaft);
    // The shoe is lofted from heel to toe, so each ring's depth is the boot's height above the
    // ground.
    let along = |z, half_width, height: f32, surface| {
        ring(height / 2.0 - 0.11, half_width, height / 2.0, surface).z(z).tilt(90.0)
    };
    let section = [[0.95, 1.0], [1.0, 0.0], [0.55, -1.0], [-0.55, -1.0], [-1.0, 0.0], [-0.95, 1.0]];
    let shoe = [
        along(-0.085, 0.052, 0.11, LEATHER),
        along(0.03, 0.074, 0.145, LEATHER),
        along(0.12, 0.08, 0.1, DARK_STEEL).between_bones(foot, toe, 0.5),
        along(0.185, 0.068, 0.085, DARK_STEEL).on_bone(toe),
        along(0.22, 0.04, 0.05, DARK_STEEL).on_bone(toe),
    ];
    loft.capped_tube(&section.map(Into::into), &shoe);
}
