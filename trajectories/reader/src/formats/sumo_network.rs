//! Reads the lanes and junctions of a SUMO network.

use glam::DVec2;
use quick_xml::events::BytesStart;

use crate::cell::decode;
use crate::error::{Error, excerpt};
use crate::geometry::shapes::Shapes;
use crate::geometry::transverse_mercator::TransverseMercator;
use crate::geometry::{Polygon, Street, StreetKind, Surface};
use crate::source::Source;
use crate::xml::{self, Part, attribute};

/// SUMO leaves out the width of a lane that has this many metres.
const DEFAULT_WIDTH: f32 = 3.2;

pub(crate) fn read(source: Source, shapes: &mut Shapes) -> Result<(), Error> {
    // This is what the lanes' edge is for, such as `crossing`. It is empty for an ordinary street.
    let mut function = String::new();
    let mut location = None;
    let is_whole = xml::walk(source, |part| {
        let Part::Tag(tag, depth) = part else { return Ok(false) };
        match (tag.name().into_inner(), depth) {
            (b"net", 0) => {}
            (root, 0) => {
                let root = excerpt(&decode(root));
                return Err(Error::new(format!(
                    "This is XML whose root is <{root}>. Give a SUMO network, or WKT."
                )));
            }
            (b"location", _) if shapes.is_geographic() => location = Some(Location::read(tag)?),
            (b"edge", _) => function = attribute(tag, "function").unwrap_or_default(),
            (b"lane" | b"junction", _) if shapes.is_geographic() && location.is_none() => {
                return Err(no_projection());
            }
            (element @ (b"lane" | b"junction"), _) => {
                let shape = attribute(tag, "shape").unwrap_or_default();
                let points = points(&shape)
                    .map(|point| location.as_ref().map_or(point, |at| at.degrees(point)));
                match (element, function.as_str()) {
                    (b"junction", _) => add_surface(points, StreetKind::Road, shapes)?,
                    (_, "walkingarea") => add_surface(points, StreetKind::Footway, shapes)?,
                    // A junction's own shape covers the lanes within it.
                    (_, "internal" | "connector") => {}
                    (_, "crossing") => add_street(tag, points, StreetKind::Crossing, shapes)?,
                    _ => add_street(tag, points, lane_kind(tag), shapes)?,
                }
                return Ok(true);
            }
            _ => {}
        }
        Ok(false)
    })?;
    if !is_whole {
        shapes
            .geometry
            .warnings
            .push("The network is cut short, so it is read as far as it goes.".into());
    }
    Ok(())
}

/// The points of `x,y x,y`, in which each may have a third coordinate.
fn points(shape: &str) -> impl Iterator<Item = DVec2> {
    shape.split_whitespace().filter_map(|point| {
        let mut numbers = point.split(',').map(|number| number.parse().ok());
        Some(DVec2::new(numbers.next()??, numbers.next()??))
    })
}

fn add_surface(
    points: impl Iterator<Item = DVec2>,
    kind: StreetKind,
    shapes: &mut Shapes,
) -> Result<(), Error> {
    // A dead end is a junction with no area, which is no fault.
    let area = shapes.ring(points)?.map(|outline| Polygon { outline, holes: Vec::new() });
    shapes.geometry.surfaces.extend(area.map(|area| Surface { area, kind }));
    Ok(())
}

fn add_street(
    lane: &BytesStart,
    points: impl Iterator<Item = DVec2>,
    kind: StreetKind,
    shapes: &mut Shapes,
) -> Result<(), Error> {
    let width = attribute(lane, "width").and_then(|width| width.parse().ok());
    let width = width.filter(|width| (0.01..1e4).contains(width)).unwrap_or(DEFAULT_WIDTH);
    let line = shapes.line(points)?;
    shapes.geometry.streets.extend(line.map(|centre_line| Street { centre_line, width, kind }));
    Ok(())
}

fn lane_kind(lane: &BytesStart) -> StreetKind {
    let allowed = attribute(lane, "allow").unwrap_or_default();
    let only =
        |is_one: fn(&str) -> bool| !allowed.is_empty() && allowed.split_whitespace().all(is_one);
    if only(|class| matches!(class, "pedestrian" | "wheelchair")) {
        StreetKind::Footway
    } else if only(|class| matches!(class, "pedestrian" | "wheelchair" | "bicycle" | "scooter")) {
        StreetKind::Cycleway
    } else if only(|class| {
        class.starts_with("rail") || matches!(class, "tram" | "subway" | "cable_car")
    }) {
        StreetKind::Railway
    } else {
        StreetKind::Road
    }
}

/// How a network's metres relate to longitude and latitude.
struct Location {
    offset: DVec2,
    projection: TransverseMercator,
}

impl Location {
    fn read(tag: &BytesStart) -> Result<Self, Error> {
        let offset =
            points(&attribute(tag, "netOffset").unwrap_or_default()).next().unwrap_or_default();
        let projection =
            TransverseMercator::parse(&attribute(tag, "projParameter").unwrap_or_default());
        Ok(Self { offset, projection: projection.ok_or_else(no_projection)? })
    }

    fn degrees(&self, point: DVec2) -> DVec2 {
        self.projection.degrees(point - self.offset)
    }
}

fn no_projection() -> Error {
    Error::new(
        "The trajectories are in longitude and latitude, and this network has no UTM or transverse Mercator \
         projection on WGS 84 to match them by. Run SUMO again without --fcd-output.geo.",
    )
}
