//! Models the civilian's trunk with its top garment, and the skirt of a dress or coat. Sizes are in
//! metres at the standard height.

use glam::{Affine3A, Vec3, vec3};

use super::profile::{Level, Profile, corner_angle};
use super::skeleton::{CHEST, HIPS, SIDES, SPINE};
use super::variants::{Bottom, Build, FABRIC, FABRIC_TRIM, Top, Variant};
use crate::model::builtin::loft::{BoneWeights, LoftBuilder, interpolate, ring, round_section};
use crate::model::builtin::palette::{Surface, matt};

const SIDES_ROUND: usize = 18;
const WAIST: f32 = 1.07;
const NECKBAND: f32 = 1.483;
const NECKLINE: f32 = 1.494;

pub(super) fn add_geometry(loft: &mut LoftBuilder, variant: &Variant) {
    let trunk = profile(&variant.build);
    loft.set_space(Affine3A::IDENTITY, CHEST);
    shell(loft, &trunk, variant);
    match (variant.top, variant.bottom) {
        (Top::Dress, _) => skirt(loft, &trunk, [0.56, WAIST], 0.03, FABRIC),
        (Top::Coat, _) => skirt(loft, &trunk, [0.66, WAIST], 0.022, FABRIC),
        (_, Bottom::Skirt(color)) => skirt(loft, &trunk, [0.53, 1.0], 0.012, matt(color)),
        _ => {}
    }
    match variant.top {
        Top::None | Top::TShirt | Top::Jumper | Top::Dress => {}
        Top::Hoodie => hood(loft, &trunk),
        Top::Jacket(_) | Top::Coat => collar(loft, &trunk),
    }
}

fn profile(build: &Build) -> Profile {
    let Build { shoulder, chest, waist, hips, bust, .. } = *build;
    let girth = |height: f32, half_width: f32, half_depth: f32, z: f32, by: f32| {
        [height, half_width * by, half_depth * by, z]
    };
    // A wide waist is mostly belly.
    let belly = 0.09 * (waist - 1.0).max(0.0);
    let neck = build.neck_radius();
    let levels = vec![
        girth(0.88, 0.164, 0.108, -0.008, hips),
        girth(0.94, 0.162, 0.112, -0.008, hips),
        girth(1.0, 0.153, 0.106, 0.7 * belly - 0.003, hips.midpoint(waist)),
        girth(WAIST, 0.143, 0.101, belly + 0.003, waist),
        girth(1.16, 0.144, 0.104, belly + 0.006, waist.midpoint(chest)),
        [1.225, 0.149 * chest, 0.11 * chest + 0.35 * bust, 0.007 + 0.4 * (bust + belly)],
        [1.28, 0.153 * chest, 0.113 * chest + 0.5 * bust, 0.005 + 0.55 * bust],
        [1.35, 0.158 * chest, 0.105 * chest + 0.2 * bust, 0.2 * bust - 0.002],
        [1.405, shoulder - 0.012, 0.088 * chest, -0.009],
        [1.442, shoulder - 0.034, 0.073 * chest, -0.011],
        [1.468, 0.098, 0.064 * chest, -0.011],
        [NECKBAND, neck + 0.018, neck + 0.011, -0.01],
        [NECKLINE, neck + 0.006, neck + 0.005, -0.01],
    ];
    Profile { levels, exponent: 2.45 }
}

/// Returns a point of the trunk with its weights. The neckline is lowered in front of the throat.
fn trunk_corner(point: Vec3) -> (Vec3, Option<BoneWeights>) {
    let near_neck = ((point.y - 1.405) / (NECKLINE - 1.405)).clamp(0.0, 1.0);
    let in_front = ((point.z + 0.035) / 0.08).clamp(0.0, 1.0);
    (point - 0.028 * near_neck * in_front * Vec3::Y, weights(point.y))
}

fn weights(height: f32) -> Option<BoneWeights> {
    let share = |low: f32, high: f32| ((height - low) / (high - low)).clamp(0.0, 1.0);
    Some(if height < 1.12 {
        BoneWeights(HIPS, SPINE, share(0.98, 1.12))
    } else {
        BoneWeights(SPINE, CHEST, share(1.12, 1.28))
    })
}

/// Returns the height at which the top garment ends, or at which its skirt begins.
fn hem(variant: &Variant) -> f32 {
    match variant.top {
        Top::Dress | Top::Coat => WAIST - 0.03,
        Top::Jacket(_) => 0.935,
        Top::None => 0.925,
        _ if variant.build.bust > 0.0 => 0.96,
        _ => 0.925,
    }
}

fn widened([height, half_width, half_depth, z]: Level, by: f32) -> Level {
    [height, half_width + by, half_depth + by, z]
}

/// Adds the trunk itself, from the hem to the neckline.
fn shell(loft: &mut LoftBuilder, trunk: &Profile, variant: &Variant) {
    let hem = hem(variant);
    let band = match variant.top {
        Top::Jumper | Top::Hoodie => 0.035,
        Top::Dress | Top::Coat => 0.045,
        _ => 0.0,
    };
    let mut rows: Vec<(Level, Surface)> = Vec::new();
    let trim = if variant.is_mannequin() { FABRIC } else { FABRIC_TRIM };
    rows.push((widened(trunk.level(hem), -0.04), trim));
    if band > 0.0 {
        rows.push((widened(trunk.level(hem), 0.002), FABRIC_TRIM));
    }
    let banded = |height| (trunk.level(height), if height < NECKBAND { FABRIC } else { trim });
    rows.extend(trunk.heights(hem + band, NECKLINE).into_iter().map(banded));
    rows.push((widened(trunk.level(NECKLINE), -0.016), trim));
    let Some((edges, shirt)) = opening(variant.top) else {
        let corner = |row: usize, column| {
            trunk_corner(trunk.around(rows[row].0, corner_angle(column, SIDES_ROUND)))
        };
        loft.patch([rows.len() - 1, SIDES_ROUND], corner, |row, _| rows[row].1);
        return;
    };
    // An opening is part of the mesh, so that it outlasts simplification. On each side, the two
    // edges of a lapel take the place of the corner that is nearest the middle.
    let sides = SIDES_ROUND + 2;
    let corner = |row: usize, column: usize| {
        let (level, column) = (rows[row].0, column % sides);
        let from_middle = column.min(sides - 1 - column);
        let point = trunk.around(level, corner_angle(from_middle.saturating_sub(1), SIDES_ROUND));
        let [_, inner, outer] = interpolate(edges, point.y);
        let point = match from_middle {
            _ if row == 0 || row == rows.len() - 1 => point,
            0 => trunk.front(inner, point.y, 0.0),
            1 => trunk.front(outer, point.y, 0.0),
            2 => trunk.front(point.x.max(outer + 0.004), point.y, 0.0),
            _ => point,
        };
        trunk_corner(if from_middle == column { point } else { point.with_x(-point.x) })
    };
    let surface = |row: usize, column: usize| match sides - 1 - column {
        0 if row > 0 => shirt,
        from_end if column == 0 || from_end == 1 => FABRIC_TRIM,
        _ => rows[row].1,
    };
    loft.patch([rows.len() - 1, sides], corner, surface);
}

/// Describes the open front of a top, with the shirt that shows in it. Each row has a height, and
/// the X of a lapel's inner and outer edge there.
fn opening(top: Top) -> Option<(&'static [[f32; 3]], Surface)> {
    const JACKET: [[f32; 3]; 4] =
        [[0.9, 0.04, 0.046], [1.16, 0.028, 0.036], [1.405, 0.045, 0.086], [NECKLINE, 0.024, 0.034]];
    const COAT: [[f32; 3]; 4] =
        [[1.16, 0.0, 0.006], [1.28, 0.0, 0.044], [1.405, 0.03, 0.084], [NECKLINE, 0.024, 0.034]];
    match top {
        Top::Jacket(shirt) => Some((&JACKET, matt(shirt))),
        Top::Coat => Some((&COAT, matt(0x3f4147))),
        _ => None,
    }
}

/// Adds a skirt between two heights. Each half follows its own thigh, so no knee comes through.
fn skirt(
    loft: &mut LoftBuilder,
    trunk: &Profile,
    [hem, top]: [f32; 2],
    flare: f32,
    surface: Surface,
) {
    let seat = widened(trunk.level(0.94), 0.002);
    let below = |height: f32, by: f32| [height, seat[1] + by.min(0.6 * by), seat[2] + by, 0.0];
    let rows = [
        (below(hem + 0.04, -0.06), 0.95),
        (below(hem, flare + 0.006), 0.95),
        (below(hem.midpoint(0.86), 0.6 * flare + 0.006), 0.9),
        (below(0.86, 0.2 * flare + 0.006), 0.5),
        (widened(seat, if top < WAIST { -0.004 } else { 0.0 }), 0.08),
        (widened(trunk.level(1.0), if top < WAIST { -0.008 } else { 0.002 }), 0.0),
        (widened(trunk.level(top + 0.01), -0.008), 0.0),
    ];
    let corner = |row: usize, column| {
        let point = trunk.around(rows[row].0, corner_angle(column, SIDES_ROUND));
        let thigh = SIDES[usize::from(point.x < 0.0)].leg[0];
        let following = Some(BoneWeights(HIPS, thigh, rows[row].1));
        (point, if rows[row].1 > 0.0 { following } else { weights(point.y) })
    };
    loft.patch([rows.len() - 1, SIDES_ROUND], corner, |_, _| surface);
}

/// Adds a turned-down collar that is open in front.
fn collar(loft: &mut LoftBuilder, trunk: &Profile) {
    let neckline = trunk.level(NECKLINE);
    let rows = [(1.466, 0.034), (1.512, 0.009), (1.512, 0.003), (1.48, -0.002)];
    let corner = |row: usize, column: usize| {
        let level = widened(neckline, rows[row].1);
        let angle = (36.0 + 24.0 * column as f32).to_radians();
        trunk_corner(trunk.around(level, angle).with_y(rows[row].0))
    };
    loft.patch([rows.len() - 1, 12], corner, |_, _| FABRIC_TRIM);
}

/// Adds a hood that lies on the back, with its cords.
fn hood(loft: &mut LoftBuilder, trunk: &Profile) {
    let roll = |y: f32, half: f32| ring(y, half, half + 0.006, FABRIC).z(-0.022).tilt(22.0);
    let rings = [
        roll(1.468, 0.088),
        roll(1.492, 0.096),
        roll(1.512, 0.082),
        roll(1.508, 0.064),
        roll(1.48, 0.045),
    ];
    loft.tube(&round_section(14), &rings);
    loft.ellipsoid(vec3(0.0, 1.445, -0.088), vec3(0.098, 0.075, 0.046), 10, FABRIC);
    let heights = trunk.heights(1.31, 1.45);
    for side in SIDES {
        let corner = |row: usize, column: usize| {
            trunk_corner(trunk.front([0.026, 0.032][column], heights[row], 0.006))
        };
        loft.set_space(side.mirror(), CHEST);
        loft.patch([heights.len() - 1, 1], corner, |_, _| matt(0xece8e0));
    }
}
