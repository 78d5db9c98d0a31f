//! Models a city bus and a box lorry. Sizes are in metres.

use glam::vec3;

use super::bodywork::{
    Face, GLASS, HEADLAMP, Hull, NUMBER_PLATE, PAINT_SHADE, PLASTIC, TAIL_LAMP, block,
};
use super::wheel::{ALLOY, Axles};
use crate::model::builtin::loft::LoftBuilder;
use crate::model::builtin::palette::matt;

pub(super) const BUS_LENGTH: f32 = 12.0;
pub(super) const BUS_AXLES: Axles = Axles { z: [3.3, -2.6], outer_x: 1.24, radius: 0.48 };
pub(super) const LORRY_LENGTH: f32 = 7.1;
pub(super) const LORRY_AXLES: Axles = Axles { z: [2.4, -1.65], outer_x: 1.1, radius: 0.44 };

pub(super) fn add_bus(loft: &mut LoftBuilder) {
    const END: f32 = BUS_LENGTH / 2.0;
    const SIDE: f32 = 1.26;
    let outline = [
        [-END, 2.86, 1.12],
        [0.06 - END, 2.95, 1.21],
        [0.22 - END, 3.0, SIDE],
        [END - 0.25, 3.0, SIDE],
        [END - 0.07, 2.95, 1.21],
        [END, 2.86, 1.12],
    ];
    Hull { outline: &outline, sill: 0.3, rounding: 0.16, axles: &BUS_AXLES }.add_to(loft);
    block(loft, vec3(-0.8, 2.98, 0.9), vec3(0.8, 3.2, 3.3), PAINT_SHADE);
    for z in [-3.9, -1.4] {
        block(loft, vec3(-0.4, 2.98, z), vec3(0.4, 3.05, z + 0.8), PAINT_SHADE);
    }
    for side in [SIDE, -SIDE].map(Face::Side) {
        side.pane(loft, [-5.62, 5.7], [1.3, 2.6], 1, PLASTIC);
        for window in 0..8_u8 {
            let z = 1.405 * f32::from(window) - 5.54;
            side.pane(loft, [z, z + 1.32], [1.37, 2.53], 2, GLASS);
        }
    }
    // The doors are on the right, for traffic that keeps right.
    for z in [-1.36, 4.26] {
        Face::Side(-SIDE).pane(loft, [z, z + 1.38], [0.42, 2.6], 3, PLASTIC);
        for leaf in [z + 0.07, z + 0.72] {
            Face::Side(-SIDE).pane(loft, [leaf, leaf + 0.59], [0.55, 2.53], 4, GLASS);
        }
    }
    let (front, back) = (Face::End(END), Face::End(-END));
    front.pane(loft, [-1.09, 1.09], [1.05, 2.74], 1, PLASTIC);
    front.pane(loft, [-1.05, 1.05], [1.14, 2.38], 2, GLASS);
    front.pane(loft, [-0.7, 0.7], [2.49, 2.64], 2, matt(0xe9b13c));
    front.lamps(loft, [0.66, 1.04], [0.64, 0.82], HEADLAMP);
    back.pane(loft, [-0.98, 0.98], [1.75, 2.6], 1, GLASS);
    back.pane(loft, [-0.68, 0.68], [0.85, 1.45], 1, PAINT_SHADE);
    back.lamps(loft, [0.86, 1.05], [0.8, 1.4], TAIL_LAMP);
    for end in [front, back] {
        end.pane(loft, [-0.26, 0.26], [0.5, 0.62], 1, NUMBER_PLATE);
    }
    mirrors(loft, SIDE, 2.05, END - 0.25);
}

pub(super) fn add_lorry(loft: &mut LoftBuilder) {
    const END: f32 = LORRY_LENGTH / 2.0;
    const SIDE: f32 = 1.12;
    const BOX_SIDE: f32 = 1.2;
    let cab =
        [[1.7, 2.6, SIDE], [END - 0.3, 2.56, SIDE], [END - 0.08, 2.49, 1.08], [END, 2.38, 0.99]];
    Hull { outline: &cab, sill: 0.4, rounding: 0.16, axles: &LORRY_AXLES }.add_to(loft);
    let cargo = [[-END, 3.3, BOX_SIDE], [1.6, 3.3, BOX_SIDE]];
    // The box rides above the wheels, so it is given axles that lie beyond it.
    let no_arches = Axles { z: [END; 2], ..LORRY_AXLES };
    Hull { outline: &cargo, sill: 1.0, rounding: 0.04, axles: &no_arches }.add_to(loft);
    block(loft, vec3(-0.5, 0.5, 0.1 - END), vec3(0.5, 1.0, 2.0), PLASTIC);
    block(loft, vec3(-1.1, 0.5, -END), vec3(1.1, 0.72, 0.1 - END), PLASTIC);
    for sign in [1.0, -1.0] {
        block(loft, vec3(sign * 0.5, 0.45, -0.3), vec3(sign * 1.08, 0.9, 1.1), ALLOY);
        let side = Face::Side(sign * SIDE);
        side.pane(loft, [2.25, END - 0.32], [1.55, 2.26], 1, GLASS);
        side.pane(loft, [2.25, 2.45], [1.36, 1.41], 1, PLASTIC);
    }
    let (front, back) = (Face::End(END), Face::End(-END));
    front.pane(loft, [-0.94, 0.94], [1.48, 2.24], 1, GLASS);
    front.pane(loft, [-0.52, 0.52], [0.72, 1.28], 1, PLASTIC);
    front.pane(loft, [-0.26, 0.26], [0.54, 0.66], 1, NUMBER_PLATE);
    front.lamps(loft, [0.6, 0.94], [0.72, 0.92], HEADLAMP);
    back.lamps(loft, [0.02, 1.1], [1.2, 3.18], PAINT_SHADE);
    back.lamps(loft, [0.66, 1.0], [0.54, 0.68], TAIL_LAMP);
    mirrors(loft, SIDE, 1.75, END - 0.35);
}

fn mirrors(loft: &mut LoftBuilder, side: f32, height: f32, z: f32) {
    for sign in [1.0, -1.0] {
        let to = vec3(sign * (side + 0.17), height + 0.38, z + 0.08);
        block(loft, vec3(sign * (side - 0.01), height, z), to, PLASTIC);
    }
}
