//! Defines a clip's travel over the ground as plain data.

use glam::Vec3;

/// How one clip moves a character over the ground, in the model's space and unit.
///
/// It holds nothing of the model or the scene, so a simulation can keep it, or a copy of its
/// [`path`](Self::path), and move entities by it whether or not anything is watching.
#[derive(Clone, Debug, PartialEq)]
pub struct RootMotion {
    /// There are at least two points, evenly spaced in time. The first is at time 0 and at 0.
    path: Vec<(f32, Vec3)>,
    ground_speed: f32,
    heading: Vec3,
}

impl RootMotion {
    pub(super) fn in_place(seconds: f32, (ground_speed, heading): (f32, Vec3)) -> Self {
        Self { path: vec![(0.0, Vec3::ZERO), (seconds, Vec3::ZERO)], ground_speed, heading }
    }

    pub(super) fn along(path: Vec<(f32, Vec3)>) -> Self {
        // The sway of the hips is no part of the speed, so the path is measured in long steps.
        let corners = || path.iter().step_by((path.len() / 8).max(1)).chain(path.last());
        let length: f32 = corners().zip(corners().skip(1)).map(|(a, b)| a.1.distance(b.1)).sum();
        let (seconds, end) = path[path.len() - 1];
        Self { ground_speed: length / seconds, heading: end.normalize_or_zero(), path }
    }

    /// Whether the clip, as it was made, carries the character away from where it starts.
    pub fn travels(&self) -> bool {
        self.path.iter().any(|point| point.1 != Vec3::ZERO)
    }

    /// The speed at which the character must move for its feet not to slide, in units a second.
    /// For a clip that does not travel, this is measured from the feet while they are planted, and
    /// is 0 if they stand still.
    pub fn ground_speed(&self) -> f32 {
        self.ground_speed
    }

    /// The [ground speed](Self::ground_speed) with its direction, in the model's space. A strafe's is
    /// to the side.
    pub fn ground_velocity(&self) -> Vec3 {
        self.ground_speed * self.heading
    }

    /// Times in seconds from 0 to the clip's length, each with the level offset from the start.
    /// The character moves evenly from one to the next.
    pub fn path(&self) -> &[(f32, Vec3)] {
        &self.path
    }

    /// The offset from the start after `time` seconds. Past the clip's end it goes on as a loop
    /// does, so the step of a tick is the difference between two offsets.
    pub fn offset_at(&self, time: f32) -> Vec3 {
        let (seconds, lap) = self.path[self.path.len() - 1];
        let laps = time / seconds;
        if !laps.is_finite() {
            return Vec3::ZERO;
        }
        let steps = (laps - laps.floor()) * (self.path.len() - 1) as f32;
        let index = (steps as usize).min(self.path.len() - 2);
        laps.floor() * lap + self.path[index].1.lerp(self.path[index + 1].1, steps - index as f32)
    }
}
