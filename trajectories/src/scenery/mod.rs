//! What stands still in the picture: floors, walls and streets, or a grid where there are none.

mod layers;
mod mesh;
mod streets;
mod walls;

use throng::glam::{DVec2, Vec2, Vec3};
use throng::{NodeId, Scene};
use throng_trajectory_reader::Geometry;

use crate::axes::corners;
use crate::error::ShowError;
use crate::options::Options;
use crate::ticks::round_down;
use layers::Layers;
use mesh::ring;

const GRID_LINE: u32 = 0xdad9d4;

/// Adds a geometry's floors, walls and streets. Returns what was assumed.
pub(crate) fn spawn_geometry(
    scene: &mut Scene,
    geometry: &Geometry,
    options: &Options,
) -> Result<Option<String>, ShowError> {
    let (mut floor, mut walls) = (Layers::default(), Layers::default());
    let has_edge =
        walls::build(geometry, options.wall_height as f32, options.walled, &mut floor, &mut walls);
    streets::build(geometry, &mut floor);
    spawn_floor(scene, floor)?;
    if let Some(look) = walls.into_look()? {
        scene.spawn_look(look, Vec3::ZERO)?;
    }
    Ok(has_edge
        .then(|| "The convex outline is drawn as the area's edge, not as a wall.".to_owned()))
}

/// Returns whether a geometry gives people anything to stand on.
pub(crate) fn has_floor(geometry: &Geometry) -> bool {
    !(geometry.walkable.is_empty() && geometry.streets.is_empty() && geometry.surfaces.is_empty())
}

/// Adds a floor between two corners of a plan with this origin. Its lines lie at round coordinates of the file.
pub(crate) fn spawn_grid(
    scene: &mut Scene,
    (min, max): (Vec2, Vec2),
    origin: DVec2,
) -> Result<Option<NodeId>, ShowError> {
    let step = round_down(f64::from((max - min).max_element() / 8.0).max(1.0));
    let (depth, width) = (-0.002 * step as f32, 0.025 * step as f32);
    let mut floor = Layers::default();
    floor.of(walls::FLOOR).fill(&[vec![ring(&corners((min, max)))]], 2.0 * depth);
    let [first, last] = [min, max].map(|corner| (origin + corner.as_dvec2()) / step);
    for axis in 0..2 {
        for line in first[axis].ceil() as i64..=last[axis].floor() as i64 {
            let mut ends = [min, max];
            ends.iter_mut().for_each(|end| end[axis] = (line as f64 * step - origin[axis]) as f32);
            floor.of(GRID_LINE).strip(&ends, 0.0, width, depth);
        }
    }
    spawn_floor(scene, floor)
}

fn spawn_floor(scene: &mut Scene, floor: Layers) -> Result<Option<NodeId>, ShowError> {
    let look = floor.into_look()?.map(|look| look.casts_shadow(false));
    Ok(look.map(|look| scene.spawn_look(look, Vec3::ZERO)).transpose()?)
}

/// Returns the points of a geometry that a picture of it must hold.
pub(crate) fn outer_points(geometry: &Geometry) -> Vec<Vec2> {
    let areas = geometry.walkable.iter().chain(&geometry.obstacles).chain(&geometry.targets);
    let areas = areas.chain(geometry.surfaces.iter().map(|surface| &surface.area));
    let lines = areas.map(|area| &area.outline).chain(&geometry.walls);
    lines
        .chain(geometry.streets.iter().map(|street| &street.centre_line))
        .flatten()
        .copied()
        .collect()
}
