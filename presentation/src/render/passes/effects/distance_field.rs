//! Turns a glyph's outline into a signed distance field (SDF).

use ab_glyph::{Outline, OutlineCurve, Point};
use glam::{UVec2, Vec2};

/// The field's values span this many texels of distance on each side of the edge, as in
/// `glyph.wgsl`.
pub(super) const SPREAD: f32 = 8.0;
/// No glyph is more texels across than this.
const MAX_GLYPH_TEXELS: u32 = 256;
const STEPS_PER_CURVE: u16 = 6;

/// One glyph's field. Its rows go upwards, and a texel inside the glyph is above 127.
pub(super) struct DistanceField {
    /// This leads from the pen position to the field's bottom left corner, in texels.
    pub corner: Vec2,
    pub size: UVec2,
    pub texels: Vec<u8>,
}

impl DistanceField {
    /// Makes a field with `scale` texels for each of the font's units. A blank or a giant glyph has
    /// none.
    pub fn new(outline: &Outline, scale: f32) -> Option<Self> {
        let edges = flatten(outline, scale);
        let ends = || edges.iter().flatten().copied();
        let corner = (ends().reduce(Vec2::min)? - SPREAD).floor();
        let size = (ends().reduce(Vec2::max)? + SPREAD - corner).ceil().as_uvec2();
        (size.min_element() > 0 && size.max_element() <= MAX_GLYPH_TEXELS).then(|| {
            let texels = (0..size.x * size.y).map(|index| {
                let point = corner + UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5;
                (128.0 + 127.5 * signed_distance(&edges, point) / SPREAD) as u8
            });
            Self { corner, size, texels: texels.collect() }
        })
    }
}

fn flatten(outline: &Outline, scale: f32) -> Vec<[Vec2; 2]> {
    let scaled = |point: Point| Vec2::new(point.x, point.y) * scale;
    let mut edges = Vec::new();
    for curve in &outline.curves {
        match *curve {
            OutlineCurve::Line(from, to) => edges.push([from, to].map(scaled)),
            OutlineCurve::Quad(from, control, to) => {
                flatten_curve([from, control, to].map(scaled), &mut edges)
            }
            OutlineCurve::Cubic(from, first, second, to) => {
                flatten_curve([from, first, second, to].map(scaled), &mut edges);
            }
        }
    }
    edges
}

/// Cuts a Bézier curve into straight edges, by de Casteljau's method.
fn flatten_curve<const N: usize>(controls: [Vec2; N], edges: &mut Vec<[Vec2; 2]>) {
    let at = |step: u16| {
        let mut points = controls;
        for left in (1..N).rev() {
            for index in 0..left {
                let share = f32::from(step) / f32::from(STEPS_PER_CURVE);
                points[index] = points[index] * (1.0 - share) + points[index + 1] * share;
            }
        }
        points[0]
    };
    edges.extend((0..STEPS_PER_CURVE).map(|step| [at(step), at(step + 1)]));
}

/// Returns the distance to the nearest edge, which is negative outside by the non-zero winding
/// rule.
fn signed_distance(edges: &[[Vec2; 2]], point: Vec2) -> f32 {
    let (mut nearest, mut winding) = (f32::INFINITY, 0);
    for &[from, to] in edges {
        let (edge, to_point) = (to - from, point - from);
        let along = (to_point.dot(edge) / edge.length_squared().max(1e-12)).clamp(0.0, 1.0);
        nearest = nearest.min(to_point.distance_squared(edge * along));
        let rises = to.y > point.y;
        if (from.y > point.y) != rises && (edge.perp_dot(to_point) > 0.0) == rises {
            winding += if rises { 1 } else { -1 };
        }
    }
    if winding == 0 { -nearest.sqrt() } else { nearest.sqrt() }
}
