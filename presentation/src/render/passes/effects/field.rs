//! Turns a letter's outline into a signed distance field.

use ab_glyph::{Outline, OutlineCurve, Point};
use glam::{UVec2, Vec2};

/// Texels of distance from the field's edge value to either end of its range, as in the shader.
pub(super) const SPREAD: f32 = 8.0;
/// No letter is more texels across than this.
const LARGEST: u32 = 256;
const STEPS_PER_CURVE: u16 = 6;

/// Rows go upwards. A texel is above 127 inside the letter.
pub(super) struct Field {
    /// Texels from the pen to the bottom left.
    pub corner: Vec2,
    pub size: UVec2,
    pub texels: Vec<u8>,
}

impl Field {
    /// `scale` is texels for each of the font's units. A blank or a giant letter has no field.
    pub fn new(outline: &Outline, scale: f32) -> Option<Self> {
        let edges = flatten(outline, scale);
        let ends = || edges.iter().flatten().copied();
        let corner = (ends().reduce(Vec2::min)? - SPREAD).floor();
        let size = (ends().reduce(Vec2::max)? + SPREAD - corner).ceil().as_uvec2();
        (size.min_element() > 0 && size.max_element() <= LARGEST).then(|| {
            let texels = (0..size.x * size.y).map(|index| {
                let point = corner + UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5;
                (128.0 + 127.5 * depth_inside(&edges, point) / SPREAD) as u8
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
            OutlineCurve::Quad(from, pull, to) => divide([from, pull, to].map(scaled), &mut edges),
            OutlineCurve::Cubic(from, first, second, to) => {
                divide([from, first, second, to].map(scaled), &mut edges);
            }
        }
    }
    edges
}

/// Cuts a Bézier curve into straight edges, by de Casteljau's method.
fn divide<const N: usize>(controls: [Vec2; N], edges: &mut Vec<[Vec2; 2]>) {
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

/// The distance to the nearest edge, negative outside by the non-zero winding rule.
fn depth_inside(edges: &[[Vec2; 2]], point: Vec2) -> f32 {
    let (mut nearest, mut winding) = (f32::INFINITY, 0);
    for &[from, to] in edges {
        let (edge, reach) = (to - from, point - from);
        let along = (reach.dot(edge) / edge.length_squared().max(1e-12)).clamp(0.0, 1.0);
        nearest = nearest.min(reach.distance_squared(edge * along));
        let rises = to.y > point.y;
        if (from.y > point.y) != rises && (edge.perp_dot(reach) > 0.0) == rises {
            winding += if rises { 1 } else { -1 };
        }
    }
    if winding == 0 { -nearest.sqrt() } else { nearest.sqrt() }
}
