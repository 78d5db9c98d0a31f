//! Follows the middle of a body through a clip, to tell whether and where it travels.

use glam::{Affine3A, Vec3};

use super::path::RootMotion;
use crate::model::clip::Clip;
use crate::model::humanoid::rig::Rig;
use crate::model::skeleton::{Skeleton, position_of};

/// A clip is sampled this many times a second, within the bounds below.
const SAMPLE_RATE: f32 = 60.0;
const FEWEST_SAMPLES: f32 = 48.0;
const MOST_SAMPLES: f32 = 4_096.0;

pub(super) struct Tracker<'a> {
    pub skeleton: &'a Skeleton<'a>,
    pub rig: Option<Rig>,
    pub up: Vec3,
    /// The length of a leg, or half the height of a model that is no humanoid.
    pub size: f32,
    /// The lowest bone that carries most of the body.
    trunk: usize,
}

pub(in crate::model) struct Travel {
    pub motion: RootMotion,
    /// The time at which the body is furthest from its start.
    pub furthest_time: f32,
    /// Whether the body ends at about the height at which it starts.
    pub stays_level: bool,
}

impl<'a> Tracker<'a> {
    pub fn new(skeleton: &'a Skeleton<'a>) -> Self {
        let rig = Rig::of(skeleton).ok();
        let has_mesh = skeleton.carried.iter().any(|&points| points > 0);
        let load = |bone: usize| {
            if has_mesh { skeleton.carried[bone] } else { skeleton.subtree(bone).len() }
        };
        let whole = skeleton.bones().map(load).max().unwrap_or(0);
        let trunk = skeleton.bones().rfind(|&bone| 10 * load(bone) >= 9 * whole).unwrap_or(0);
        let heights = || skeleton.rest.iter().map(|bone| bone.translation.y);
        let by_bones = heights().fold(f32::MIN, f32::max) - heights().fold(f32::MAX, f32::min);
        let height = if has_mesh { skeleton.model.max.y - skeleton.model.min.y } else { by_bones };
        let (up, size) =
            rig.as_ref().map_or((Vec3::Y, 0.5 * height), |it| (it.axes * Vec3::Y, it.leg_length));
        Self { skeleton, rig, up, size, trunk }
    }

    /// Returns what `read` finds in each pose, at even steps from a clip's start to its end.
    pub fn sample<T>(&self, clip: &Clip, read: impl Fn(&[Affine3A]) -> T) -> Vec<(f32, T)> {
        let steps = (clip.seconds * SAMPLE_RATE).clamp(FEWEST_SAMPLES, MOST_SAMPLES).round();
        let mut pose = Vec::new();
        let at_step = |step: usize| {
            let time = clip.seconds * (step as f32 / steps);
            self.skeleton
                .model
                .compose_skeleton(&mut pose, |bone, rest| clip.bone(bone, rest, time));
            (time, read(&pose))
        };
        (0..=steps as usize).map(at_step).collect()
    }

    pub fn level(&self, vector: Vec3) -> Vec3 {
        vector.reject_from_normalized(self.up)
    }

    /// Returns a clip's travel, unless it ends near where it starts and never goes far.
    pub fn travel(&self, clip: &Clip) -> Option<Travel> {
        let track = self.sample(clip, |pose| match &self.rig {
            Some(rig) => rig.body.landmarks.pelvis(pose),
            None => position_of(&pose[self.trunk]),
        });
        let (start, (seconds, end)) = (track[0].1, track[track.len() - 1]);
        let path: Vec<(f32, Vec3)> =
            track.iter().map(|it| (it.0, self.level(it.1 - start))).collect();
        let net = self.level(end - start);
        let furthest = *path.iter().max_by(|a, b| a.1.length().total_cmp(&b.1.length()))?;
        let goes = net.length() > 0.25 * self.size || furthest.1.length() > 1.5 * self.size;
        if !(goes && seconds > 0.0 && path.iter().all(|point| point.1.length().is_finite())) {
            return None;
        }
        // A steady gait keeps its sway and surge, so that it looks right at an even speed.
        let steady = path.iter().all(|it| it.1.distance(net * it.0 / seconds) < 0.2 * self.size);
        Some(Travel {
            furthest_time: if steady { seconds } else { furthest.0 },
            stays_level: (end - start).dot(self.up).abs() < 0.45 * self.size,
            motion: RootMotion::along(if steady {
                vec![(0.0, Vec3::ZERO), (seconds, net)]
            } else {
                path
            }),
        })
    }
}
