//! Finding where a body, or a thing that it drops, can lie, and the slope that it lies on there.

use std::f32::consts::FRAC_PI_4;

use glam::{Quat, Vec2, Vec3};
use throng_presentation::{Placement, Scene};

use crate::present::companions::ground::Ground;

/// The slope is measured over at least this many metres each way.
const MIN_HALF_EXTENT: f32 = 0.05;
/// Ground is fit to lie on if it rises by at most this much in a metre, and is nowhere further from
/// a plane than `MAX_ROUGHNESS` of the distance from the middle of what lies there to its end.
pub(super) const MAX_SLOPE: f32 = 1.2;
const MAX_ROUGHNESS: f32 = 0.2;
/// What stops on other ground, such as at a cliff, slips up to this many of those distances to
/// better ground.
const MAX_SLIP: f32 = 2.5;
/// A way is searched for walls and edges in steps of this many metres, up to this many. A lower step
/// in the ground than `MIN_WALL_HEIGHT` is neither.
const WAY_STEP: f32 = 0.1;
const MAX_WAY_STEPS: f32 = 64.0;
const MIN_WALL_HEIGHT: f32 = 0.1;

/// The ground that things land on.
#[derive(Clone, Copy)]
pub(super) struct Floor<'a> {
    pub scene: &'a Scene,
    pub ground: &'a Ground,
    /// It is this many metres above the terrain, or above 0 where there is none.
    pub base: f32,
}

impl Floor<'_> {
    #[inline]
    pub fn height(&self, at: Vec2) -> f32 {
        let terrain = self.scene.terrain().map_or(0.0, |terrain| terrain.height(at.x, at.y));
        self.ground.raise(Placement::at(at.x, self.base + terrain, at.y)).translation.y
    }

    /// Gives the shares of a straight way that come before any wall, and that end just past any edge.
    pub fn wall_and_edge(&self, from: Vec2, way: Vec2) -> (f32, f32) {
        let steps = (way.length() / WAY_STEP).ceil().clamp(1.0, MAX_WAY_STEPS);
        let (mut before, steepest) =
            (self.height(from), MIN_WALL_HEIGHT + MAX_SLOPE * way.length() / steps);
        let mut edge = 1.0f32;
        for step in 1..=steps as u8 {
            let height = self.height(from + way * (f32::from(step) / steps));
            let rise = height - std::mem::replace(&mut before, height);
            if rise > steepest {
                return (f32::from(step - 1) / steps, edge);
            } else if -rise > steepest {
                edge = edge.min(f32::from(step) / steps);
            }
        }
        (1.0, edge)
    }
}

/// How something lies on level ground. The lengths are in metres.
#[derive(Clone, Copy, Debug)]
pub(super) struct RestingPose {
    pub rotation: Quat,
    /// It turns about this point, which is on its own axes.
    pub pivot: Vec3,
    /// The pivot is this far above the ground.
    pub clearance: f32,
    /// The area that it covers has this centre relative to the pivot, and reaches this far each way
    /// along `heading` (y) and across that (x).
    pub centre: Vec2,
    pub heading: Vec2,
    pub half_extent: Vec2,
}

/// The plane that best fits the ground under something.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    /// This is its height over the floor at the pivot, and its rise in a metre along x and z.
    pub height: f32,
    pub slope: Vec2,
    /// The ground is at most this many metres from it.
    roughness: f32,
}

impl RestingPose {
    fn reach(&self) -> f32 {
        self.half_extent.max_element().max(MIN_HALF_EXTENT)
    }

    /// Fits a plane to three by three points of the ground, by least squares. No point counts as
    /// rising from the pivot by more than `steepest` in a metre.
    fn plane_at(&self, pivot: Vec2, floor: Floor<'_>, steepest: f32) -> Plane {
        let (aside, under_pivot) = (-self.heading.perp(), floor.height(pivot));
        let half = 0.8 * self.half_extent.max(Vec2::splat(MIN_HALF_EXTENT));
        let points: [(Vec2, f32); 9] = std::array::from_fn(|index| {
            let step = Vec2::new((index % 3) as f32, (index / 3) as f32) - 1.0;
            let offset = self.centre + half.x * step.x * aside + half.y * step.y * self.heading;
            let most = steepest * offset.length();
            (step, (floor.height(pivot + offset) - under_pivot).min(most).max(-most))
        });
        let mean = points.iter().map(|(_, height)| height / 9.0).sum::<f32>();
        let rise = points.iter().map(|&(step, height)| step * height / 6.0).sum::<Vec2>();
        let apart = points.iter().map(|&(step, height)| (height - mean - rise.dot(step)).abs());
        let slope = rise.x / half.x * aside + rise.y / half.y * self.heading;
        Plane { height: mean - slope.dot(self.centre), slope, roughness: apart.fold(0.0, f32::max) }
    }

    /// Finds the nearest place to `stop` that is fit to lie on and is not up a cliff or over a wall. It gives the
    /// way there, and the plane.
    pub fn bed_near(&self, stop: Vec2, floor: Floor<'_>) -> (Vec2, Plane) {
        let is_even = |plane: &Plane| plane.roughness <= MAX_ROUGHNESS * self.reach();
        let is_fit = |plane: &Plane| is_even(plane) && plane.slope.length() <= MAX_SLOPE;
        let here = self.plane_at(stop, floor, f32::INFINITY);
        if is_fit(&here) {
            return (Vec2::ZERO, here);
        }
        let slips = (8..72u8).map(|index| {
            let distance = MAX_SLIP * self.reach() * f32::from(index / 8) / 8.0;
            Vec2::from_angle(FRAC_PI_4 * f32::from(index % 8)).rotate(self.heading) * distance
        });
        let beds = slips.filter_map(|slip| {
            let rise = floor.height(stop + slip) - floor.height(stop);
            let plane = (rise <= 0.5 * slip.length())
                .then(|| self.plane_at(stop + slip, floor, f32::INFINITY))
                .filter(|plane| is_fit(plane) && floor.wall_and_edge(stop, slip).0 == 1.0)?;
            Some((slip.length() + rise.abs(), slip, plane))
        });
        match beds.min_by(|one, other| one.0.total_cmp(&other.0)) {
            Some((_, slip, plane)) => (slip, plane),
            None if is_even(&here) => (Vec2::ZERO, here),
            None => (Vec2::ZERO, self.plane_at(stop, floor, 0.5 * MAX_SLOPE)),
        }
    }
}
