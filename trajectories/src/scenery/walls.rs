//! Builds floors and walls from walkable areas, by polygon offsetting and Boolean operations.
//!
//! Walls always stand outside the walkable area, so a gap is exactly as wide as the file says.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::simplify::SimplifyShape;
use i_overlay::float::single::SingleFloatOverlay;
use i_overlay::mesh::float::outline::offset::OutlineOffset;
use i_overlay::mesh::float::stroke::offset::StrokeOffset;
use i_overlay::mesh::float::style::{LineJoin, OutlineStyle, StrokeStyle};
use throng::glam::DVec2;
use throng_trajectory_reader::{Geometry, Polygon};

use super::layers::{Layers, shape};
use super::mesh::{Shape, ring};

pub(super) const FLOOR: u32 = 0xf1f0ec;
const TARGET: u32 = 0xcfe6cf;
const WALL_TOP: u32 = 0x666d78;
const WALL_SIDE: u32 = 0xd5d8de;
/// The inside of a thick obstacle, such as a building, is paler than its rim.
const BLOCK_TOP: u32 = 0xc9cdd4;
const EDGE: u32 = 0xaeb2b8;

/// These are in metres.
const WALL_THICKNESS: f64 = 0.2;
const LINE_WALL_THICKNESS: f64 = 0.1;
const EDGE_WIDTH: f64 = 0.05;
const THINNEST_BLOCK: f64 = 1.0;
/// A corner that is sharper than this many radians is cut off when a shape grows.
const SHARPEST_MITRE: f64 = 0.8;

/// Adds floors and walls. `walled` says whether outlines are walls, if that is known. Returns whether an
/// outline was taken for the area's edge by its shape alone.
pub(super) fn build(
    geometry: &Geometry,
    height: f32,
    walled: Option<bool>,
    floor: &mut Layers,
    walls: &mut Layers,
) -> bool {
    let walkable = union(&geometry.walkable);
    let outlines: Vec<Shape> = walkable.iter().map(|area| area[..1].to_vec()).collect();
    let is_wall = |outline: &Shape| walled.unwrap_or_else(|| !is_convex(&outline[0]));
    let (enclosed, edges): (Vec<Shape>, Vec<Shape>) = outlines.iter().cloned().partition(is_wall);

    let mut solids = minus(&grow(&enclosed, WALL_THICKNESS), &walkable);
    solids.extend(minus(&outlines.simplify_shape(FillRule::NonZero), &walkable));
    solids.extend(union(&geometry.obstacles));
    for line in &geometry.walls {
        let style =
            StrokeStyle::new(LINE_WALL_THICKNESS).line_join(LineJoin::Miter(SHARPEST_MITRE));
        let is_closed = line.len() > 3 && line.first() == line.last();
        solids.extend(ring(&line[usize::from(is_closed)..]).stroke(style, is_closed));
    }
    let solids = solids.simplify_shape(FillRule::NonZero);
    let blocks = grow(&grow(&solids, -0.5 * THINNEST_BLOCK), 0.5 * THINNEST_BLOCK - WALL_THICKNESS);
    walls.of(WALL_SIDE).sides(&solids, height);
    // A wall of no height must still lie over the floor.
    let top = height.max(0.01);
    walls.of(WALL_TOP).fill(&minus(&solids, &blocks), top);
    walls.of(BLOCK_TOP).fill(&blocks, top);

    let targets = union(&geometry.targets);
    floor.of(FLOOR).fill(&minus(&walkable, &targets), 0.0);
    floor.of(TARGET).fill(&targets, 0.0);
    floor.of(EDGE).fill(&minus(&grow(&edges, EDGE_WIDTH), &outlines), 0.0);
    walled.is_none() && !edges.is_empty()
}

fn union(polygons: &[Polygon]) -> Vec<Shape> {
    polygons.iter().map(shape).collect::<Vec<_>>().simplify_shape(FillRule::NonZero)
}

fn minus(shapes: &[Shape], holes: &[Shape]) -> Vec<Shape> {
    shapes.to_vec().overlay(&holes.to_vec(), OverlayRule::Difference, FillRule::NonZero)
}

fn grow(shapes: &[Shape], metres: f64) -> Vec<Shape> {
    shapes.to_vec().outline(&OutlineStyle::new(metres).line_join(LineJoin::Miter(SHARPEST_MITRE)))
}

/// A convex outline has no doorway or room in it, so it is likely to be only where the data ends.
fn is_convex(ring: &[[f64; 2]]) -> bool {
    let corner = |index: usize| DVec2::from(ring[index % ring.len()]);
    let side = |index: usize| (corner(index + 1) - corner(index)).normalize_or_zero();
    (0..ring.len()).all(|index| side(index).perp_dot(side(index + 1)) > -1e-3)
}
