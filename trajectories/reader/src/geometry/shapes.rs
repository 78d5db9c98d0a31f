//! Gathers a reader's shapes: places their points on the trajectories' axes, and cleans and counts them.

use glam::{DVec2, Vec2};

use super::{Geometry, Polygon};
use crate::error::Error;
use crate::limits;
use crate::projection::Axes;
use crate::trajectories::Trajectories;

pub(crate) struct Shapes {
    pub(crate) geometry: Geometry,
    axes: Axes,
    /// The box around the trajectories.
    bounds: (Vec2, Vec2),
    points: usize,
    left_out: usize,
}

impl Shapes {
    pub(crate) fn new(trajectories: &Trajectories) -> Self {
        let mut axes = trajectories.axes;
        // Geometry is in metres even where its trajectories are in centimetres, as in Jülich's archive.
        if axes.corner.is_none() {
            axes.scale = DVec2::ONE;
        }
        Self {
            geometry: Geometry::default(),
            axes,
            bounds: trajectories.bounds,
            points: 0,
            left_out: 0,
        }
    }

    /// Whether points must be given as longitude and latitude.
    pub(crate) fn is_geographic(&self) -> bool {
        self.axes.corner.is_some()
    }

    fn place(&mut self, points: impl IntoIterator<Item = DVec2>) -> Result<Vec<Vec2>, Error> {
        let mut placed = Vec::new();
        for point in points {
            self.points += 1;
            if self.points > limits::GEOMETRY_POINTS {
                return Err(Error::past_limit(limits::GEOMETRY_POINTS, "points"));
            }
            if !point.abs().cmple(DVec2::splat(limits::COORDINATE)).all() {
                let limit = limits::COORDINATE;
                return Err(Error::new(format!(
                    "A point has a coordinate that is not a number below {limit:e}."
                )));
            }
            placed.push(self.axes.place(point));
        }
        placed.dedup();
        Ok(placed)
    }

    /// A line, unless it has no length.
    pub(crate) fn line(
        &mut self,
        points: impl IntoIterator<Item = DVec2>,
    ) -> Result<Option<Vec<Vec2>>, Error> {
        Ok(Some(self.place(points)?).filter(|line| line.len() >= 2))
    }

    /// An anticlockwise ring, unless it has no area. The shoelace formula gives its direction.
    pub(crate) fn ring(
        &mut self,
        points: impl IntoIterator<Item = DVec2>,
    ) -> Result<Option<Vec<Vec2>>, Error> {
        let mut ring = self.place(points)?;
        if ring.first() == ring.last() {
            ring.pop();
        }
        let from_first = |point: Vec2| (point - ring[0]).as_dvec2();
        let area: f64 =
            ring.windows(2).map(|side| from_first(side[0]).perp_dot(from_first(side[1]))).sum();
        if area < 0.0 {
            ring.reverse();
        }
        Ok((area != 0.0).then_some(ring))
    }

    /// The polygon whose outline is the first ring, unless that has no area.
    pub(crate) fn polygon(
        &mut self,
        rings: impl IntoIterator<Item = impl IntoIterator<Item = DVec2>>,
    ) -> Result<Option<Polygon>, Error> {
        let rings = rings.into_iter().map(|ring| self.ring(ring)).collect::<Result<Vec<_>, _>>()?;
        self.left_out += rings.iter().filter(|ring| ring.is_none()).count();
        let mut rings = rings.into_iter();
        let outline = rings.next().flatten();
        let holes = rings.flatten().map(|hole| hole.into_iter().rev().collect()).collect();
        Ok(outline.map(|outline| Polygon { outline, holes }))
    }

    pub(crate) fn finish(mut self) -> Result<Geometry, Error> {
        let (least, greatest) = self.geometry.bounds();
        if !least.is_finite() {
            return Err(Error::new("The geometry has no area, wall or street in it."));
        }
        if self.left_out > 0 {
            self.geometry
                .warnings
                .push(format!("Shapes with no area are left out: {} in all.", self.left_out));
        }
        let gap = (least - self.bounds.1).max(self.bounds.0 - greatest).max(Vec2::ZERO).length();
        if gap > 10.0 {
            let unit = if self.is_geographic() { "longitude and latitude" } else { "metres" };
            self.geometry.warnings.push(format!(
                "The geometry lies {gap:.0} m from the trajectories. It should be in {unit}, on the same axes."
            ));
        }
        Ok(self.geometry)
    }
}
