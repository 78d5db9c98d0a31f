//! Measures the stride of an even mix of two gaits. Where one is the other with the legs turned,
//! the mix keeps its full stride. Where one is a sidestep, the mix has a shorter one.

use std::sync::Arc;

use glam::Vec4;

use super::ground_speed::by_feet;
use super::tracker::Tracker;
use crate::model::Model;
use crate::model::clip::{Channel, Clip, Interpolation, Property, Target};
use crate::model::data::ModelData;
use crate::model::skeleton::Skeleton;

const KEYS: usize = 48;
/// Where the strides of a mix cancel, stepping faster than this allows would only look frantic.
const MIN_GAIN: f32 = 0.65;

/// A clip's index, and the phase at which it starts.
pub(crate) type ShiftedClip = (usize, f32);

impl Model {
    /// For each pair of gaits, gives the stride of their even mix over the mean of their own strides.
    /// It is 1 where the feet do not show a stride.
    pub(crate) fn mixed_stride_gains(&self, pairs: &[[ShiftedClip; 2]]) -> Vec<f32> {
        let skeleton = Skeleton::of(&self.0);
        let tracker = Tracker::new(&skeleton);
        let stride = |clip: &Clip| by_feet(&tracker, clip).0 * clip.seconds;
        let gain = |pair: &[ShiftedClip; 2]| {
            let [one, other] = pair.map(|(clip, _)| stride(&self.0.clips[clip]));
            let gain = stride(&even_mix(&self.0, pair)) / one.midpoint(other);
            if one * other > 0.0 { gain.clamp(MIN_GAIN, 1.0 / MIN_GAIN) } else { 1.0 }
        };
        pairs.iter().map(gain).collect()
    }
}

fn even_mix(model: &ModelData, pair: &[ShiftedClip; 2]) -> Clip {
    let seconds = model.clips[pair[0].0].seconds.midpoint(model.clips[pair[1].0].seconds);
    let phases = (0..=KEYS).map(|key| key as f32 / KEYS as f32);
    let times: Arc<[f32]> = phases.clone().map(|phase| phase * seconds).collect();
    let mut channels = Vec::new();
    for (bone, data) in (0..).zip(&model.bones) {
        let keys = phases.clone().map(|phase| {
            let [one, other] = pair.map(|(clip, start)| {
                let clip = &model.clips[clip];
                clip.bone(bone, data.rest, (phase + start).rem_euclid(1.0) * clip.seconds)
            });
            [
                one.translation.midpoint(other.translation).extend(0.0),
                Vec4::from(one.rotation.lerp(other.rotation, 0.5)),
                one.scale.midpoint(other.scale).extend(0.0),
            ]
        });
        let keys: Vec<[Vec4; 3]> = keys.collect();
        channels.extend([Property::Translation, Property::Rotation, Property::Scale].map(
            |property| Channel {
                target: Target::Bone(bone, property),
                interpolation: Interpolation::Linear,
                times: times.clone(),
                values: keys.iter().map(|key| key[property as usize]).collect(),
            },
        ));
    }
    Clip::from_channels(String::new(), channels)
}
