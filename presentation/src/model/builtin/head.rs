//! Models the soldier's face, helmet and plume. Sizes are in metres, and heights are from the
//! ground.

use glam::{Affine3A, Vec2};

use super::loft::{DIAMOND_SECTION, LoftBuilder, bevelled_section, regular_section, ring};
use super::palette::*;
use super::skeleton::{HEAD, SIDES};

/// How far forward the flat of the face is.
const FACE_Z: f32 = 0.132;

pub(super) fn add_geometry(loft: &mut LoftBuilder) {
    face(loft);
    helmet(loft);
}

fn face(loft: &mut LoftBuilder) {
    let skull = [
        ring(1.452, 0.072, 0.07, SKIN).z(0.045),
        ring(1.5, 0.112, 0.112, SKIN).z(0.018),
        ring(1.56, 0.122, 0.122, SKIN).z(FACE_Z - 0.122),
        ring(1.69, 0.122, 0.122, SKIN).z(FACE_Z - 0.122),
    ];
    let nose = [
        ring(1.553, 0.014, 0.014, NOSE).z(FACE_Z),
        ring(1.568, 0.028, 0.038, NOSE).z(FACE_Z),
        ring(1.63, 0.01, 0.008, NOSE).z(FACE_Z),
    ];
    loft.set_space(Affine3A::IDENTITY, HEAD)
        .capped_tube(&bevelled_section(0.68), &skull)
        .tube(&DIAMOND_SECTION, &nose);
    for side in SIDES {
        let on_face =
            |lift: f32, corners: [[f32; 2]; 4]| corners.map(|[x, y]| [x, y, FACE_Z + lift]);
        let white = [[0.028, 1.592], [0.078, 1.594], [0.08, 1.63], [0.028, 1.624]];
        let pupil = [[0.034, 1.592], [0.06, 1.593], [0.06, 1.628], [0.034, 1.625]];
        let brow = [[0.02, 1.621], [0.086, 1.634], [0.084, 1.652], [0.02, 1.641]];
        loft.set_space(side.mirror(), HEAD).polygon(&on_face(0.002, white), EYE_WHITE);
        loft.polygon(&on_face(0.004, pupil), EYE).polygon(&on_face(0.006, brow), HAIR);
        let (inner, tip) = ([0.0, 1.56, FACE_Z], [0.088, 1.502, FACE_Z - 0.002]);
        let (ridge, above) = ([0.036, 1.538, FACE_Z + 0.026], [0.058, 1.556, FACE_Z]);
        let (middle, below) = ([0.0, 1.546, FACE_Z + 0.02], [0.022, 1.518, FACE_Z - 0.002]);
        for pair in [inner, middle, below, tip, above, inner].windows(2) {
            loft.polygon(&[ridge, pair[0], pair[1]], HAIR);
        }
    }
}

fn helmet(loft: &mut LoftBuilder) {
    let section = regular_section(10);
    let dome = [
        ring(1.652, 0.156, 0.16, BRASS).tilt(-3.0),
        ring(1.684, 0.156, 0.16, STEEL).tilt(-3.0),
        ring(1.686, 0.146, 0.15, STEEL).tilt(-3.0),
        ring(1.742, 0.128, 0.134, STEEL),
        ring(1.785, 0.08, 0.086, STEEL),
        ring(1.805, 0.0, 0.0, STEEL),
    ];
    loft.set_space(Affine3A::IDENTITY, HEAD).capped_tube(&section, &dome);
    // The neck guard is lofted down its inside and up its outside, since both show.
    let behind: &[Vec2] = &section[1..9];
    let guard = [
        ring(1.66, 0.144, 0.146, HOSE),
        ring(1.55, 0.146, 0.148, HOSE).z(-0.004),
        ring(1.5, 0.164, 0.168, DARK_STEEL).z(-0.012).tilt(4.0),
        ring(1.55, 0.148, 0.15, STEEL).z(-0.004),
        ring(1.66, 0.146, 0.148, STEEL),
    ];
    let hair = [
        ring(1.49, 0.112, 0.118, HAIR),
        ring(1.56, 0.142, 0.144, HAIR),
        ring(1.66, 0.142, 0.144, HAIR),
    ];
    loft.open_loft(behind, &guard).capped_tube(behind, &hair);
    let nose_guard = [
        ring(1.6, 0.0, 0.0, BRASS).z(0.162),
        ring(1.665, 0.026, 0.016, BRASS).z(0.16),
        ring(1.735, 0.0, 0.0, BRASS).z(0.142),
    ];
    // The plume shows the team's colour from above, where the shoulders hide the rest.
    let plume = [
        ring(1.76, 0.016, 0.028, BRASS).z(0.05).tilt(10.0),
        ring(1.812, 0.02, 0.028, CLOTH).z(0.05).tilt(-10.0),
        ring(1.85, 0.042, 0.046, CLOTH).z(0.01).tilt(-65.0),
        ring(1.848, 0.052, 0.054, CLOTH).z(-0.08).tilt(-105.0),
        ring(1.79, 0.046, 0.048, CLOTH).z(-0.17).tilt(-140.0),
        ring(1.7, 0.028, 0.028, CLOTH_SHADE).z(-0.215).tilt(-165.0),
        ring(1.62, 0.0, 0.0, CLOTH_SHADE).z(-0.24).tilt(-165.0),
    ];
    loft.tube(&DIAMOND_SECTION, &nose_guard).tube(&regular_section(5), &plume);
}
