//! Walls and streets, as flat shapes on the axes of a set of trajectories.

pub(crate) mod shapes;
pub(crate) mod transverse_mercator;

use glam::Vec2;

/// An area. No ring repeats its first point, and each has at least three.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Polygon {
    /// The outer ring, anticlockwise.
    pub outline: Vec<Vec2>,
    /// The inner rings, clockwise.
    pub holes: Vec<Vec<Vec2>>,
}

/// What a part of a street network is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StreetKind {
    /// Motor traffic.
    Road,
    /// People on foot.
    Footway,
    /// Bicycles.
    Cycleway,
    /// People on foot, across a road.
    Crossing,
    /// Trams or trains.
    Railway,
}

/// One lane of a street.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Street {
    /// At least two points along its middle, in the direction of travel.
    pub centre_line: Vec<Vec2>,
    /// Metres from side to side.
    pub width: f32,
    /// What it is for.
    pub kind: StreetKind,
}

/// A paved area of a street network: a junction, or the footway at its corner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// Its shape. A footway lies over the junction that it belongs to.
    pub area: Polygon,
    /// What it is for.
    pub kind: StreetKind,
}

/// Walls and streets, in metres from the [`origin`](crate::Trajectories::origin) of the trajectories that they
/// were read for. It has at least one shape.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Geometry {
    /// Where people can walk. A hole is a wall or an obstacle. The outline may be a wall, or only the area's edge.
    pub walkable: Vec<Polygon>,
    /// Solid things that stand on the walkable area, besides its holes.
    pub obstacles: Vec<Polygon>,
    /// Walls that have no thickness in the file, as lines of at least two points.
    pub walls: Vec<Vec<Vec2>>,
    /// Areas that people head for, such as Vadere's targets.
    pub targets: Vec<Polygon>,
    /// Lanes.
    pub streets: Vec<Street>,
    /// Junctions and the footways at their corners.
    pub surfaces: Vec<Surface>,
    /// What was left out or looks wrong, as whole sentences.
    pub warnings: Vec<String>,
}

impl Geometry {
    /// The least and the greatest corner of the box around all points. It looks through every point.
    pub fn bounds(&self) -> (Vec2, Vec2) {
        let areas = self.walkable.iter().chain(&self.obstacles).chain(&self.targets);
        let outlines = areas
            .chain(self.surfaces.iter().map(|surface| &surface.area))
            .map(|area| &area.outline);
        let lines = outlines
            .chain(&self.walls)
            .chain(self.streets.iter().map(|street| &street.centre_line));
        (lines.flatten()).fold((Vec2::INFINITY, Vec2::NEG_INFINITY), |(least, greatest), &at| {
            (least.min(at), greatest.max(at))
        })
    }
}
