//! Builds a street network as level layers, each a little above the one that it covers.

use throng::glam::Vec2;
use throng_trajectory_reader::{Geometry, Street, StreetKind};

use super::layers::{Layers, shape};

const MARKING: u32 = 0xffffff;
/// One layer lies this many metres under the next.
const LAYER_GAP: f32 = 0.012;
/// These are in metres.
const LANE_LINE_WIDTH: f32 = 0.14;
const STRIPE_WIDTH: f32 = 0.5;
const DASH_LENGTH: f32 = 2.5;
/// A line has at most this many dashes, however long a file says that it is.
const MAX_DASHES: f32 = 200.0;

/// Returns a kind's colour and the height of its layer.
fn style(kind: StreetKind) -> (u32, f32) {
    let (color, depth) = match kind {
        StreetKind::Footway => (0xe0dcd2, 0.0),
        StreetKind::Cycleway => (0xd9b8ae, 2.0),
        StreetKind::Railway => (0xa59d94, 4.0),
        _ => (0xb4b8be, 3.0),
    };
    (color, -depth * LAYER_GAP)
}

pub(super) fn build(geometry: &Geometry, floor: &mut Layers) {
    for surface in &geometry.surfaces {
        let (color, height) = style(surface.kind);
        floor.of(color).fill(&[shape(&surface.area)], height);
    }
    for Street { centre_line: line, width, kind, .. } in &geometry.streets {
        let (color, height) = style(*kind);
        floor.of(color).strip(line, 0.0, *width, height);
        let markings = floor.of(MARKING);
        match kind {
            StreetKind::Crossing => dashes(line, STRIPE_WIDTH)
                .for_each(|stripe| markings.strip(&stripe, 0.0, 0.75 * width, -LAYER_GAP)),
            StreetKind::Road => dashes(line, DASH_LENGTH).for_each(|dash| {
                markings.strip(&dash, 0.5 * width, LANE_LINE_WIDTH, -LAYER_GAP);
            }),
            _ => {}
        }
    }
}

/// Cuts a line into dashes and gaps of about `length`. The pattern is the same from either end, so
/// two lanes that run in opposite directions share their dashes.
fn dashes(line: &[Vec2], length: f32) -> impl Iterator<Item = [Vec2; 2]> {
    line.windows(2).flat_map(move |ends| {
        let count = (ends[0].distance(ends[1]) / (2.0 * length)).round().min(MAX_DASHES);
        let at = move |dashes: f32| ends[0].lerp(ends[1], dashes / count);
        (0..count as u16).map(f32::from).map(move |dash| [at(dash + 0.25), at(dash + 0.75)])
    })
}
