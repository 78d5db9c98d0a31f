//! Moving bodies and dropped things along their flights. Those on the move are kept side by side,
//! and each leaves that list when it comes to rest.

use glam::{Quat, Vec3};
use throng_presentation::writer::{Row, SceneWriter, for_each_chunk};
use throng_presentation::{NodeId, Placement, Scene};

use super::flight::Flight;
use super::resting::Floor;
use crate::present::companions::ground::Ground;
use crate::recycle::trim;

/// A rider's body goes from its mount's pose to its own flight in this many seconds.
const UNSEATING_SECONDS: f32 = 0.3;
/// Working out a place costs about as much as this many rows do in the scene's other loops.
const PATH_COST: usize = 16;
/// One thread works on this many paths at a time.
const PATHS_PER_TASK: usize = 256;

/// One node's flight, with its time and its floor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Path {
    pub node: NodeId,
    pub start_time: f64,
    pub flight: Flight,
    /// This is its [`Floor::base`].
    pub base: f32,
    /// A rider starts this far from its flight, and turned by this much.
    pub offset: Option<(Vec3, Quat)>,
}

impl Path {
    pub fn has_ended(&self, time: f64) -> bool {
        time - self.start_time >= self.flight.duration().into()
    }

    #[inline]
    pub fn at(&self, time: f64, scene: &Scene, ground: &Ground) -> Placement {
        let age = (time - self.start_time) as f32;
        let mut placement = self.flight.at(age, Floor { scene, ground, base: self.base });
        if let Some((shift, turn)) = self.offset {
            let left = 1.0 - (age / UNSEATING_SECONDS).clamp(0.0, 1.0);
            placement.translation += shift * left;
            placement.rotation = Quat::IDENTITY.slerp(turn, left) * placement.rotation;
        }
        placement
    }
}

/// The paths that have not ended.
#[derive(Debug, Default)]
pub(super) struct MovingPaths {
    paths: Vec<Path>,
    /// This scratch list has each path's row and place in this frame, and whether it goes on.
    steps: Vec<(Option<Row>, Placement, bool)>,
}

impl MovingPaths {
    pub fn push(&mut self, path: Path) {
        self.paths.push(path);
    }

    pub fn clear(&mut self) {
        self.paths.clear();
    }

    /// Places every node as it is at the writer's time.
    pub fn advance(&mut self, writer: &mut SceneWriter<'_>, ground: &Ground) {
        let (Self { paths, steps }, time) = (self, writer.effective_time());
        let scene: &Scene = writer;
        steps.resize(paths.len(), (None, Placement::IDENTITY, false));
        let tasks = paths.chunks(PATHS_PER_TASK).zip(steps.chunks_mut(PATHS_PER_TASK));
        for_each_chunk(PATH_COST * paths.len(), tasks, |(paths, steps)| {
            for (path, step) in paths.iter().zip(steps) {
                let row = Row::of(scene, path.node);
                *step = (row, path.at(time, scene, ground), !path.has_ended(time) && row.is_some());
            }
        });
        for (index, &(row, placement, goes_on)) in steps.iter().enumerate().rev() {
            row.into_iter().for_each(|row| writer.place(row, placement));
            if !goes_on {
                paths.swap_remove(index);
            }
        }
    }

    pub fn trim(&mut self, needed: usize) {
        trim(&mut self.paths, needed);
        trim(&mut self.steps, needed);
    }
}
