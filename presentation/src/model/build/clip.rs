//! Builds a clip from keyframes.

use std::collections::BTreeMap;

use glam::{Quat, Vec3, Vec4};

use crate::model::clip::{
    Channel, Clip, Interpolation, Property, Target, check_times, check_values,
};
use crate::model::data::ModelData;
use crate::model::error::{Fault, sanitize_name};
use crate::names::UnknownName;

/// Values at rising times, in seconds. The first and last values hold outside them.
#[doc(alias("keyframes", "curve"))]
#[derive(Clone, Debug)]
#[must_use]
pub struct Keys<T> {
    interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<T>,
}

impl<T> Keys<T> {
    /// Each value holds until the next key.
    pub fn step(keys: impl IntoIterator<Item = (f32, T)>) -> Self {
        Self { interpolation: Interpolation::Step, ..Self::linear(keys) }
    }

    /// Values change at an even rate between keys; rotations take the short way.
    pub fn linear(keys: impl IntoIterator<Item = (f32, T)>) -> Self {
        let (times, values) = keys.into_iter().unzip();
        Self { interpolation: Interpolation::Linear, times, values }
    }

    /// A cubic Hermite spline. Each key is an in-tangent, a value and an out-tangent, with the
    /// tangents in units per second.
    #[doc(alias("hermite", "cubic"))]
    pub fn spline(keys: impl IntoIterator<Item = (f32, [T; 3])>) -> Self {
        let (times, values): (_, Vec<[T; 3]>) = keys.into_iter().unzip();
        Self { interpolation: Interpolation::CubicSpline, times, values: values.into_flattened() }
    }

    fn into_vec4(self, into_vec4: impl Fn(T) -> Vec4) -> Keys<Vec4> {
        let values = self.values.into_iter().map(into_vec4).collect();
        Keys { interpolation: self.interpolation, times: self.times, values }
    }
}

/// A clip for a [`ModelBuilder`](crate::ModelBuilder), which checks it. It lasts until its last
/// key. Keys replace a bone's rest value, and later keys for the same thing replace earlier ones.
#[derive(Clone, Debug)]
#[must_use]
pub struct ClipBuilder {
    pub(super) name: String,
    bones: BTreeMap<(usize, Property), Keys<Vec4>>,
    morphs: BTreeMap<String, Keys<Vec4>>,
}

impl ClipBuilder {
    /// A clip that moves nothing yet.
    pub fn new(name: &str) -> Self {
        Self { name: sanitize_name(name), bones: BTreeMap::new(), morphs: BTreeMap::new() }
    }

    /// Moves a bone, relative to its parent.
    pub fn translation(mut self, bone: usize, keys: Keys<Vec3>) -> Self {
        self.bones.insert((bone, Property::Translation), keys.into_vec4(|value| value.extend(0.0)));
        self
    }

    /// Turns a bone, relative to its parent.
    pub fn rotation(mut self, bone: usize, keys: Keys<Quat>) -> Self {
        self.bones.insert((bone, Property::Rotation), keys.into_vec4(Vec4::from));
        self
    }

    /// Scales a bone.
    pub fn scale(mut self, bone: usize, keys: Keys<Vec3>) -> Self {
        self.bones.insert((bone, Property::Scale), keys.into_vec4(|value| value.extend(0.0)));
        self
    }

    /// Changes the weight of the morph target with this name.
    pub fn morph(mut self, name: &str, keys: Keys<f32>) -> Self {
        self.morphs.insert(sanitize_name(name), keys.into_vec4(|weight| Vec4::ZERO.with_x(weight)));
        self
    }

    pub(super) fn build(self, model: &ModelData) -> Result<Clip, Fault> {
        let mut channels = Vec::new();
        let mut add = |target, keys: Keys<Vec4>| {
            check_times(&keys.times)?;
            check_values(&keys.values)?;
            let Keys { interpolation, times, values } = keys;
            channels.push(Channel {
                target,
                interpolation,
                times: times.into(),
                values: values.into(),
            });
            Ok::<(), Fault>(())
        };
        for ((bone, property), keys) in self.bones {
            let name = &model.bone(bone)?.name;
            add(Target::Bone(bone as u32, property), keys)
                .map_err(|fault| fault.at(format_args!("bone \"{name}\"")))?;
        }
        for (name, keys) in self.morphs {
            let names = model.morphs.iter().map(|morph| morph.name.as_str());
            let morph = names.clone().position(|known| known == name).ok_or_else(|| {
                Fault::invalid(UnknownName::new("the model", "morph target", &name, names))
            })?;
            add(Target::Morph(morph as u32), keys)
                .map_err(|fault| fault.at(format_args!("morph target \"{name}\"")))?;
        }
        Ok(Clip::from_channels(self.name, channels))
    }
}
