//! Models the props that the soldier carries. Each has its grip at the origin, and sizes are in
//! metres.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, Vec2, Vec3, vec2, vec3};

use super::loft::{DIAMOND_SECTION, LoftBuilder, regular_section, ring};
use super::palette::*;
use super::skeleton::SIDES;

pub(super) const FLAME: Vec3 = vec3(0.0, 0.52, 0.0);

pub(super) fn sword(loft: &mut LoftBuilder) {
    let hilt = [
        ring(-0.145, 0.0, 0.0, BRASS),
        ring(-0.11, 0.03, 0.04, BRASS),
        ring(-0.078, 0.018, 0.022, DARK_LEATHER),
        ring(0.08, 0.018, 0.022, DARK_LEATHER),
    ];
    let blade = [
        ring(0.1, 0.014, 0.042, BRIGHT_STEEL),
        ring(0.66, 0.013, 0.05, BRIGHT_STEEL),
        ring(0.8, 0.0, 0.0, BRIGHT_STEEL),
    ];
    let guard = [(-0.125, 0.112, 0.016), (0.0, 0.09, 0.03), (0.125, 0.112, 0.016)]
        .map(|(z, y, half)| ring(y, half, half, BRASS).z(z).tilt(90.0));
    loft.tube(&DIAMOND_SECTION, &hilt)
        .tube(&DIAMOND_SECTION, &blade)
        .capped_tube(&DIAMOND_SECTION, &guard);
}

pub(super) fn shield(loft: &mut LoftBuilder) {
    // The shield is lofted towards +Z, which turns the cross-section's second axis downwards.
    let edge = [vec2(0.55, 0.85), vec2(0.92, 0.3), vec2(1.0, -0.3), vec2(0.96, -0.86)];
    let back = edge.iter().rev().map(|corner| vec2(-corner.x, corner.y));
    let outline: Vec<Vec2> =
        [vec2(0.0, 1.2)].into_iter().chain(edge).chain([vec2(0.0, -1.0)]).chain(back).collect();
    let board = [
        ring(0.085, 0.0, 0.0, LEATHER),
        ring(0.085, 0.25, 0.29, DARK_STEEL),
        ring(0.118, 0.25, 0.29, STEEL),
        ring(0.124, 0.218, 0.257, DARK_STEEL),
        ring(0.112, 0.216, 0.255, CLOTH),
        ring(0.112, 0.0, 0.0, CLOTH),
    ];
    let handle = [ring(0.0, 0.016, 0.085, DARK_LEATHER), ring(0.088, 0.02, 0.11, DARK_LEATHER)];
    loft.set_space(Affine3A::from_rotation_x(FRAC_PI_2), 0)
        .tube(&outline, &board)
        .capped_tube(&regular_section(4), &handle);
    let stud = [ring(0.112, 0.05, 0.062, BRASS).z(-0.125), ring(0.14, 0.0, 0.0, BRASS).z(-0.125)];
    loft.tube(&DIAMOND_SECTION, &stud);
    for side in SIDES {
        let chevron = [[0.0, -0.13], [0.213, 0.035], [0.212, 0.145], [0.0, -0.02]];
        loft.set_space(side.mirror(), 0).polygon(&chevron.map(|[x, y]| [x, y, 0.116]), TRIM);
    }
    loft.warp(|point| point.with_z(point.z - 0.22 * point.x.abs()));
}

pub(super) fn bow(loft: &mut LoftBuilder) {
    let limb = [
        ring(0.0, 0.022, 0.026, DARK_LEATHER),
        ring(0.09, 0.022, 0.026, TRIM),
        ring(0.115, 0.026, 0.024, WOOD),
        ring(0.28, 0.028, 0.02, WOOD).z(-0.035).tilt(-20.0),
        ring(0.46, 0.022, 0.016, WOOD).z(-0.135).tilt(-28.0),
        ring(0.57, 0.016, 0.014, DARK_LEATHER).z(-0.18),
        ring(0.65, 0.0, 0.0, DARK_LEATHER).z(-0.16),
    ];
    loft.tube(&regular_section(3), &[-0.57, 0.57].map(|y| ring(y, 0.003, 0.003, TRIM).z(-0.19)));
    for sign in [1.0, -1.0] {
        loft.set_space(Affine3A::from_scale(vec3(1.0, sign, 1.0)), 0).tube(&DIAMOND_SECTION, &limb);
    }
}

pub(super) fn arrow(loft: &mut LoftBuilder) {
    let forwards = Affine3A::from_rotation_x(FRAC_PI_2);
    let shaft = [-0.38, 0.3].map(|y| ring(y, 0.006, 0.006, WOOD));
    let head = [(0.27, 0.0), (0.3, 0.028), (0.38, 0.0)]
        .map(|(y, half)| ring(y, half, half / 2.0, DARK_STEEL));
    loft.set_space(forwards, 0)
        .capped_tube(&regular_section(3), &shaft)
        .tube(&DIAMOND_SECTION, &head);
    let feather = [[0.0, -0.35, 0.0], [0.042, -0.38, 0.0], [0.038, -0.28, 0.0], [0.0, -0.21, 0.0]];
    for third in [0.0, 1.0, 2.0] {
        for face in [1.0, -1.0] {
            let rotation = Affine3A::from_rotation_y(third * TAU / 3.0);
            let frame = forwards * rotation * Affine3A::from_scale(vec3(1.0, 1.0, face));
            loft.set_space(frame, 0).polygon(&feather, CLOTH);
        }
    }
}

pub(super) fn torch(loft: &mut LoftBuilder) {
    let stick = [
        ring(-0.14, 0.014, 0.014, WOOD),
        ring(0.32, 0.024, 0.024, DARK_STEEL),
        ring(0.35, 0.044, 0.044, DARK_LEATHER),
        ring(0.43, 0.052, 0.052, EYE),
    ];
    let flame = [
        ring(0.425, 0.04, 0.04, FLAME_HEART),
        ring(0.485, 0.066, 0.066, FLAME_MIDDLE),
        ring(0.565, 0.046, 0.046, FLAME_TIP).z(-0.01),
        ring(0.69, 0.0, 0.0, FLAME_TIP).z(-0.03),
    ];
    loft.capped_tube(&regular_section(6), &stick).tube(&regular_section(5), &flame);
}
