//! Defines keyframed clips, and samples them as appendix C of the glTF 2.0 specification defines:
//! by step, linear (slerp for rotations) or cubic Hermite interpolation.

use std::sync::Arc;

use glam::{Quat, Vec4};

use super::error::Fault;
use crate::placement::Placement;

/// An animation of one model.
#[doc(alias("animation", "AnimationClip"))]
#[derive(Clone, Debug)]
pub struct Clip {
    pub(crate) name: String,
    /// The time of the last key. A clip starts at 0 even when its first key comes later.
    pub(crate) seconds: f32,
    /// The channels are sorted by target, with at most one for each target.
    pub(crate) channels: Vec<Channel>,
    /// A clip that has been made to play in place keeps the one that it was made from.
    pub(crate) travelling: Option<Arc<Clip>>,
}

/// What a channel animates. The derived order puts a bone's channels side by side, and morphs last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Bone(u32, Property),
    Morph(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
}

/// How a value gets from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

/// The keys of one animated property.
#[derive(Clone, Debug)]
pub(crate) struct Channel {
    pub target: Target,
    pub interpolation: Interpolation,
    /// The times of the keys, in seconds. There is at least one, and they never fall.
    pub times: Arc<[f32]>,
    /// There is one value for each time, or three for a spline: in-tangent, value, out-tangent.
    /// Unused components are 0.
    pub values: Arc<[Vec4]>,
}

impl Clip {
    /// Makes a clip that lasts until its last key. Of several channels with one target, the first
    /// is kept.
    pub(crate) fn from_channels(name: String, mut channels: Vec<Channel>) -> Self {
        let ends = channels.iter().filter_map(|channel| channel.times.last());
        let seconds = ends.fold(0.0, |longest, &end| end.max(longest));
        channels.sort_by_key(|channel| channel.target);
        channels.dedup_by_key(|channel| channel.target);
        Self { name, seconds, channels, travelling: None }
    }

    /// The clip's name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The clip's length. A clip that is a single pose has none.
    #[doc(alias = "duration")]
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// A bone's placement relative to its parent. What the clip does not move stays at `rest`.
    pub(crate) fn bone(&self, bone: u32, rest: Placement, time: f32) -> Placement {
        let first = self
            .channels
            .partition_point(|channel| channel.target < Target::Bone(bone, Property::Translation));
        let mut placement = rest;
        for channel in &self.channels[first..] {
            match channel.target {
                Target::Bone(target, property) if target == bone => match property {
                    Property::Translation => {
                        placement.translation = channel.sample(time).truncate()
                    }
                    Property::Rotation => {
                        placement.rotation = Quat::from_vec4(channel.sample(time))
                    }
                    Property::Scale => placement.scale = channel.sample(time).truncate(),
                },
                _ => break,
            }
        }
        placement
    }

    /// A morph's weight, or `rest` if the clip does not move it.
    pub(crate) fn morph(&self, morph: u32, rest: f32, time: f32) -> f32 {
        let found =
            self.channels.binary_search_by_key(&Target::Morph(morph), |channel| channel.target);
        found.map_or(rest, |index| self.channels[index].sample(time).x)
    }
}

impl Channel {
    /// The first and last values hold outside the keys. Rotations come out with unit length.
    pub fn sample(&self, time: f32) -> Vec4 {
        let value = self.interpolate(time);
        if self.is_rotation() { value.normalize_or(Vec4::W) } else { value }
    }

    fn is_rotation(&self) -> bool {
        matches!(self.target, Target::Bone(_, Property::Rotation))
    }

    fn interpolate(&self, time: f32) -> Vec4 {
        let spline = self.interpolation == Interpolation::CubicSpline;
        let value = |key: usize| self.values[if spline { 3 * key + 1 } else { key }];
        let next = self.times.partition_point(|&key| key <= time);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() {
            return value(key);
        }
        let span = self.times[next] - self.times[key];
        let t = (time - self.times[key]) / span;
        match self.interpolation {
            Interpolation::Step => value(key),
            Interpolation::Linear if self.is_rotation() => {
                let unit = |key: usize| Quat::from_vec4(value(key).normalize_or(Vec4::W));
                unit(key).slerp(unit(next), t).into()
            }
            Interpolation::Linear => value(key).lerp(value(next), t),
            Interpolation::CubicSpline => {
                let (out_tangent, in_tangent) = (self.values[3 * key + 2], self.values[3 * next]);
                let back = 1.0 - t;
                value(key).lerp(value(next), t * t * (3.0 - 2.0 * t))
                    + span * t * back * (back * out_tangent - t * in_tangent)
            }
        }
    }
}

/// Refuses key times that a [`Channel`] may not hold.
pub(crate) fn check_times(times: &[f32]) -> Result<(), Fault> {
    let (Some(first), Some(last)) = (times.first(), times.last()) else {
        return Err(Fault::invalid("there are no keys"));
    };
    if !(last - first).is_finite() || times.iter().any(|time| !time.is_finite()) {
        return Err(Fault::invalid("a key's time is NaN or infinity"));
    }
    match times.windows(2).position(|pair| pair[1] < pair[0]) {
        Some(key) => Err(Fault::invalid(format_args!("key {} is earlier than key {key}", key + 1))),
        None => Ok(()),
    }
}

/// Refuses key values that a [`Channel`] may not hold.
pub(crate) fn check_values(values: &[Vec4]) -> Result<(), Fault> {
    match values.iter().position(|value| !value.is_finite()) {
        Some(at) => Err(Fault::invalid(format_args!("key value {at} is NaN or infinity"))),
        None => Ok(()),
    }
}
