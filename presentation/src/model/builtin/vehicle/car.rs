//! Models a hatchback. Sizes are in metres.

use glam::{Affine3A, vec2, vec3};

use super::bodywork::{
    BODY, Face, GLASS, HEADLAMP, Hull, NUMBER_PLATE, PAINT, PAINT_SHADE, PLASTIC, TAIL_LAMP,
    symmetric_loft,
};
use super::wheel::Axles;
use crate::model::builtin::loft::LoftBuilder;

pub(super) const LENGTH: f32 = 4.3;
pub(super) const AXLES: Axles = Axles { z: [1.3, -1.34], outer_x: 0.895, radius: 0.325 };
const END: f32 = LENGTH / 2.0;
const SIDE: f32 = 0.9;

pub(super) fn add_geometry(loft: &mut LoftBuilder) {
    let outline = [
        [-END, 0.9, 0.72],
        [-2.09, 0.98, 0.81],
        [-1.9, 1.01, 0.875],
        [-0.9, 0.99, SIDE],
        [0.88, 0.97, SIDE],
        [1.72, 0.89, 0.885],
        [1.97, 0.83, 0.83],
        [2.1, 0.78, 0.75],
        [END, 0.73, 0.67],
    ];
    Hull { outline: &outline, sill: 0.2, rounding: 0.1, axles: &AXLES }.add_to(loft);
    cabin(loft);
    let (front, back) = (Face::End(END), Face::End(-END));
    front.pane(loft, [-0.3, 0.3], [0.56, 0.66], 1, PLASTIC);
    front.pane(loft, [-0.52, 0.52], [0.28, 0.47], 1, PLASTIC);
    front.pane(loft, [-0.24, 0.24], [0.36, 0.46], 2, NUMBER_PLATE);
    front.lamps(loft, [0.35, 0.64], [0.56, 0.675], HEADLAMP);
    back.pane(loft, [-0.24, 0.24], [0.52, 0.63], 1, NUMBER_PLATE);
    back.lamps(loft, [0.38, 0.7], [0.7, 0.83], TAIL_LAMP);
    for sign in [1.0, -1.0] {
        let side = Face::Side(sign * SIDE);
        for z in [-0.28, 0.8] {
            side.pane(loft, [z - 0.007, z + 0.007], [0.33, 0.82], 1, PAINT_SHADE);
        }
        for z in [-0.86, -0.18] {
            side.pane(loft, [z, z + 0.17], [0.78, 0.81], 1, PLASTIC);
        }
        loft.set_space(Affine3A::IDENTITY, BODY);
        loft.ellipsoid(vec3(sign * 0.88, 1.01, 0.66), vec3(0.11, 0.058, 0.045), 8, PAINT);
    }
}

/// Adds the windows, the pillars and the roof.
fn cabin(loft: &mut LoftBuilder) {
    const BELT: f32 = 0.94;
    // Each station has its Z, the roof's height and the half width at the belt line.
    let stations = [
        [-2.04, 0.99, 0.76],
        [-1.66, 1.39, 0.8],
        [-1.36, 1.44, 0.82],
        [-0.34, 1.47, 0.84],
        [-0.25, 1.47, 0.84],
        [0.24, 1.43, 0.84],
        [0.42, 1.35, 0.84],
        [1.12, 0.95, 0.82],
    ];
    let section = |row: usize| {
        let [z, roof, belt_x] = stations[row];
        let eaves = belt_x - 0.38 * (roof - BELT);
        let half = [
            vec2(belt_x, BELT.min(roof - 0.08)),
            vec2(eaves, roof - 0.075),
            vec2(eaves - 0.07, roof - 0.022),
            vec2(0.4 * eaves, roof),
        ];
        (z, half)
    };
    let surface = |row: usize, column: usize| match (row, column) {
        (0 | 5 | 6, 2..=4) | (2 | 4..=6, 0 | 6) => GLASS,
        (3, 0 | 6) => PLASTIC,
        _ => PAINT,
    };
    symmetric_loft(loft, stations.len() - 1, section, surface);
}
