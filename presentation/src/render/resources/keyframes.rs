//! Packs the keyframes of models' clips into one buffer, as `pose.wgsl` reads them.

use std::collections::HashMap;

use glam::Vec4;

use crate::model::clip::{Channel, Interpolation, Property, Target};
use crate::model::data::ModelData;

/// The elements of the shader's `keyframes`. The first is padding, so that 0 means no channel.
pub(crate) struct KeyframeBuffer(pub Vec<[u32; 4]>);

/// The indices at which one model's data starts.
#[derive(Clone, Copy)]
pub(crate) struct KeyframeOffsets {
    /// The table of channels starts here. For each clip it has an element for each bone and then
    /// for each morph, which holds the indices of its channels.
    pub channels: u32,
    pub rest_weights: u32,
}

impl KeyframeBuffer {
    pub fn new() -> Self {
        Self(vec![[0; 4]])
    }

    /// Returns the fewest bytes that a model adds, which is known before anything is allocated for
    /// it.
    pub fn table_bytes(model: &ModelData) -> usize {
        16 * model.clips.len() * (model.bones.len() + model.morphs.len())
    }

    pub fn add(&mut self, model: &ModelData) -> KeyframeOffsets {
        let rest_weights = self.0.len() as u32;
        self.0.extend(model.morphs.iter().map(|morph| [morph.rest.to_bits(), 0, 0, 0]));
        let (table, width) = (self.0.len(), model.bones.len() + model.morphs.len());
        self.0.resize(table + model.clips.len() * width, [0; 4]);

        let mut known_times = HashMap::new();
        for (index, clip) in model.clips.iter().enumerate() {
            for channel in &clip.channels {
                let (column, component) = match channel.target {
                    Target::Bone(bone, property) => (bone as usize, property as usize),
                    Target::Morph(morph) => (model.bones.len() + morph as usize, 0),
                };
                let times = *known_times
                    .entry(channel.times.as_ptr())
                    .or_insert_with(|| self.add_times(&channel.times));
                self.0[table + index * width + column][component] =
                    self.add_channel(channel, times);
            }
        }
        KeyframeOffsets { channels: table as u32, rest_weights }
    }

    fn add_times(&mut self, times: &[f32]) -> u32 {
        let first = self.0.len() as u32;
        let pack = |four: &[f32]| {
            std::array::from_fn(|component| four[component.min(four.len() - 1)].to_bits())
        };
        self.0.extend(times.chunks(4).map(pack));
        first
    }

    fn add_channel(&mut self, channel: &Channel, times: u32) -> u32 {
        let spline = channel.interpolation == Interpolation::CubicSpline;
        let is_constant = !spline && channel.values.iter().all(|value| *value == channel.values[0]);
        let count = if is_constant { 1 } else { channel.times.len() };
        let seconds = channel.times[count - 1] - channel.times[0];
        let rate = if seconds > 1e-9 { (count - 1) as f32 / seconds } else { 0.0 };
        let interpolation = match channel.interpolation {
            Interpolation::Step => 0,
            Interpolation::Linear => 1,
            Interpolation::CubicSpline => 2,
        };
        let first = self.0.len() as u32;
        self.0.push([
            (count as u32) << 2 | interpolation,
            times,
            channel.times[0].to_bits(),
            rate.to_bits(),
        ]);

        let slerps = !spline && matches!(channel.target, Target::Bone(_, Property::Rotation));
        let values = channel.values.iter().take(if spline { 3 * count } else { count });
        self.0.extend(values.map(|&value| {
            if slerps { value.normalize_or(Vec4::W) } else { value }.to_array().map(f32::to_bits)
        }));
        first
    }
}
