//! Reads the topography of a Vadere scenario, which is JSON.

use std::f64::consts::TAU;

use glam::DVec2;
use serde_json::Value;

use crate::error::{Error, excerpt};
use crate::geometry::Polygon;
use crate::geometry::shapes::Shapes;

const CIRCLE_SIDES: u32 = 32;

pub(crate) fn read(text: &str, shapes: &mut Shapes) -> Result<(), Error> {
    let json: Value = serde_json::from_str(text).map_err(|error| {
        Error::new(format!(
            "The JSON is damaged: {}. Save the scenario again.",
            excerpt(&error.to_string())
        ))
    })?;
    // Older scenarios say `vadere` for `scenario`, and a topography can be saved alone.
    let places = [
        &json["scenario"]["topography"],
        &json["vadere"]["topography"],
        &json["topography"],
        &json,
    ];
    let Some(topography) =
        places.into_iter().find(|place| place["attributes"]["bounds"].is_object())
    else {
        return Err(Error::new(
            "This JSON has no topography, so it is not a Vadere scenario. Give the geometry as WKT.",
        ));
    };
    let attributes = &topography["attributes"];
    let margin = attributes["boundingBoxWidth"].as_f64().filter(|_| attributes["bounded"] != false);
    let bounds = shapes.polygon(rectangle(&attributes["bounds"], margin.unwrap_or(0.0)))?;
    shapes.geometry.walkable.extend(bounds);
    shapes.geometry.obstacles = polygons(&topography["obstacles"], shapes)?;
    shapes.geometry.targets = polygons(&topography["targets"], shapes)?;
    Ok(())
}

fn polygons(elements: &Value, shapes: &mut Shapes) -> Result<Vec<Polygon>, Error> {
    let mut polygons = Vec::new();
    for element in elements.as_array().into_iter().flatten() {
        polygons.extend(shapes.polygon([outline(&element["shape"]).unwrap_or_default()])?);
    }
    Ok(polygons)
}

fn point(value: &Value) -> Option<DVec2> {
    Some(DVec2::new(value["x"].as_f64()?, value["y"].as_f64()?))
}

fn rectangle(shape: &Value, margin: f64) -> Option<Vec<DVec2>> {
    let size = DVec2::new(shape["width"].as_f64()?, shape["height"].as_f64()?);
    let (least, greatest) = (point(shape)? + margin, point(shape)? + size - margin);
    Some(vec![least, least.with_x(greatest.x), greatest, least.with_y(greatest.y)])
}

fn outline(shape: &Value) -> Option<Vec<DVec2>> {
    match shape["type"].as_str()? {
        "RECTANGLE" => rectangle(shape, 0.0),
        "POLYGON" => shape["points"].as_array()?.iter().map(point).collect(),
        "CIRCLE" => {
            let (centre, radius) =
                (point(&shape["center"]).or_else(|| point(shape))?, shape["radius"].as_f64()?);
            let corner = |side| {
                centre + radius * DVec2::from_angle(TAU * f64::from(side) / f64::from(CIRCLE_SIDES))
            };
            Some((0..CIRCLE_SIDES).map(corner).collect())
        }
        _ => None,
    }
}
