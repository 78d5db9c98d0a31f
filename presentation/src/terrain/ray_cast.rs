//! Finds where a ray meets a height field.
//!
//! The ray's height above the ground is linear between the grid's lines and diagonals, so it is
//! enough to measure it where the ray crosses those. No ray can slip between two triangles.

use glam::{DVec2, Vec3, Vec3Swizzles};

use super::height_field::HeightField;

/// Returns how many times `direction` the ray goes before it passes from above the ground to below.
pub(super) fn first_hit(field: &HeightField, origin: Vec3, direction: Vec3) -> Option<f32> {
    if !(origin.is_finite() && direction.is_finite()) || direction == Vec3::ZERO {
        return None;
    }
    let (origin, direction) = (origin.as_dvec3(), direction.as_dvec3());
    // The box is padded above and below, since that of level ground has no thickness.
    let [min, max] = field.bounds().map(|corner| corner.as_dvec3());
    let (min, max) = (min.with_y(min.y - 1.0), max.with_y(max.y + 1.0));
    let (mut along, mut end) = (0.0, f64::INFINITY);
    for axis in 0..3 {
        if direction[axis] != 0.0 {
            let [a, b] = [min, max].map(|side| (side[axis] - origin[axis]) / direction[axis]);
            (along, end) = (a.min(b).max(along), a.max(b).min(end));
        } else if !(min[axis]..=max[axis]).contains(&origin[axis]) {
            return None;
        }
    }

    // The three families of lines are where these coordinates are whole numbers.
    let to_lines = |vector: DVec2| {
        [vector.x, vector.y, vector.x - vector.y].map(|it| it * f64::from(field.density))
    };
    let starts = to_lines((origin + along * direction).xz() - field.corner.as_dvec2());
    let rates = to_lines(direction.xz());
    let mut crossings = [0, 1, 2].map(|family| {
        let ahead = (-starts[family] * rates[family].signum()).rem_euclid(1.0);
        if rates[family] == 0.0 { f64::INFINITY } else { along + ahead / rates[family].abs() }
    });
    let clearance = |along: f64| {
        let point = origin + along * direction;
        point.y - f64::from(field.height(point.xz().as_vec2()))
    };
    let mut above = clearance(along);
    // The count bounds a ray from so far away that a cell is lost in the rounding of its length.
    for _ in 0..2 * (field.points.x + field.points.y) + 8 {
        if along >= end {
            break;
        }
        let family = (0..3).min_by(|&a, &b| crossings[a].total_cmp(&crossings[b]))?;
        let next = crossings[family].min(end);
        crossings[family] += rates[family].abs().recip();
        let then_above = clearance(next);
        if above >= 0.0 && then_above < 0.0 {
            return Some((along + (next - along) * above / (above - then_above)) as f32);
        }
        (along, above) = (next, then_above);
    }
    None
}
