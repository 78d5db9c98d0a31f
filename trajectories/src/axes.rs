//! Converts between the ground plan and the scene.
//!
//! The plan has x east and y north, and is recentred on the data. The scene has the same origin,
//! with y up and north along -Z.

use std::f32::consts::{PI, TAU};

use throng::glam::{Vec2, Vec3};

/// Returns the point of the scene that is `height` above a point of the plan.
pub(crate) fn raise(point: Vec2, height: f32) -> Vec3 {
    Vec3::new(point.x, height, -point.y)
}

/// Returns the point of the plan that lies under a point of the scene.
pub(crate) fn on_plan(point: Vec3) -> Vec2 {
    Vec2::new(point.x, -point.z)
}

/// Returns the corners of the rectangle between two points of the plan, anticlockwise.
pub(crate) fn corners((min, max): (Vec2, Vec2)) -> [Vec2; 4] {
    [min, min.with_x(max.x), max, min.with_y(max.y)]
}

/// Returns the shortest turn from one heading to another, in radians.
pub(crate) fn turn_between(from: f32, to: f32) -> f32 {
    (to - from + PI).rem_euclid(TAU) - PI
}
