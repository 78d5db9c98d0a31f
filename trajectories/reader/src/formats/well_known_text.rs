//! Reads geometry from well-known text (WKT). Polygons are walkable areas, and lines are walls.

use glam::DVec2;
use wkt::Wkt;
use wkt::types::{LineString, Polygon};

use crate::error::{Error, excerpt};
use crate::geometry::shapes::Shapes;
use crate::limits;

/// Reads one geometry, or several one after another, with any `#` comment lines among them.
pub(crate) fn read(text: &str, shapes: &mut Shapes) -> Result<(), Error> {
    if text.len() > limits::GEOMETRY_BYTES {
        return Err(Error::past_limit(limits::GEOMETRY_BYTES, "bytes of geometry"));
    }
    let lines = text.split(['\n', '\r']).filter(|line| !line.trim_start().starts_with('#'));
    let mut text = lines.fold(String::new(), |text, line| text + line + " ");
    text.make_ascii_uppercase();
    let (mut start, mut depth) = (0, 0);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            // The parser recurses, so the depth is checked before it runs.
            b'(' if depth == limits::NESTING => {
                return Err(Error::past_limit(limits::NESTING, "levels of brackets"));
            }
            b'(' => depth += 1,
            b')' if depth > 1 => depth -= 1,
            b')' => {
                add(&parse(&text[start..=at])?, shapes)?;
                (start, depth) = (at + 1, 0);
            }
            _ => {}
        }
    }
    match text[start..].trim_matches(is_filler) {
        "" => Ok(()),
        rest => add(&parse(rest)?, shapes),
    }
}

fn is_filler(letter: char) -> bool {
    letter.is_whitespace() || "\",;\u{feff}".contains(letter)
}

fn parse(text: &str) -> Result<Wkt, Error> {
    let text = text.trim_matches(is_filler);
    let text = text
        .strip_prefix("SRID=")
        .and_then(|rest| rest.split_once(';'))
        .map_or(text, |(_, rest)| rest);
    // Some writers give three coordinates without saying `Z`.
    let with_z =
        || text.replace("POLYGON", "POLYGON Z ").replace("LINESTRING", "LINESTRING Z ").parse();
    text.parse().or_else(|error| with_z().or(Err(error))).map_err(|error: &str| {
        Error::new(format!(
            "`{}` is not well-known text: {error}. Geometry is read from WKT such as \
             `POLYGON ((0 0, 4 0, 4 3, 0 0))`, a JuPedSim database, a Vadere scenario or a SUMO network.",
            excerpt(text)
        ))
    })
}

fn points(line: &LineString) -> impl Iterator<Item = DVec2> {
    line.coords().iter().map(|point| DVec2::new(point.x, point.y))
}

fn add(geometry: &Wkt, shapes: &mut Shapes) -> Result<(), Error> {
    let area = |polygon: &Polygon, shapes: &mut Shapes| {
        let area = shapes.polygon(polygon.rings().iter().map(points))?;
        shapes.geometry.walkable.extend(area);
        Ok(())
    };
    let wall = |line: &LineString, shapes: &mut Shapes| {
        let wall = shapes.line(points(line))?;
        shapes.geometry.walls.extend(wall);
        Ok(())
    };
    match geometry {
        Wkt::Polygon(polygon) => area(polygon, shapes),
        Wkt::MultiPolygon(all) => {
            all.polygons().iter().try_for_each(|polygon| area(polygon, shapes))
        }
        Wkt::LineString(line) => wall(line, shapes),
        Wkt::MultiLineString(all) => {
            all.line_strings().iter().try_for_each(|line| wall(line, shapes))
        }
        Wkt::GeometryCollection(all) => {
            all.geometries().iter().try_for_each(|part| add(part, shapes))
        }
        Wkt::Point(_) | Wkt::MultiPoint(_) => Ok(()),
    }
}
