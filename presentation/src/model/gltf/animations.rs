//! Reads a file's animations as clips. Channels that read the same accessor share its keys.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use gltf::json::animation::{self, Property as Path};
use gltf::json::validation::Checked::Valid;

use super::document::Document;
use super::schema;
use super::schema::known;
use crate::model::clip::{
    Channel, Clip, Interpolation, Property, Target, check_times, check_values,
};
use crate::model::error::{Fault, Within, sanitize_name};

/// What a glTF node became in the model.
#[derive(Clone, Default)]
pub(super) struct NodeBinding {
    pub bone: Option<u32>,
    pub morphs: Range<u32>,
}

pub(super) fn read_clips(
    document: &Document,
    nodes: &[NodeBinding],
) -> Result<Vec<Arc<Clip>>, Fault> {
    let mut reader = Reader { document, nodes, times: HashMap::new(), values: HashMap::new() };
    let animations = document.root.animations.all.iter().enumerate();
    animations.map(|(at, json)| reader.clip(json).map(Arc::new).within("animations", at)).collect()
}

struct Reader<'a> {
    document: &'a Document<'a>,
    nodes: &'a [NodeBinding],
    times: HashMap<usize, Arc<[f32]>>,
    /// The values read so far, keyed by their accessor and the number of components in each.
    values: HashMap<(usize, usize), Arc<[Vec4]>>,
}

impl Reader<'_> {
    fn clip(&mut self, json: &schema::Animation) -> Result<Clip, Fault> {
        let (mut channels, mut seconds) = (Vec::new(), 0.0_f32);
        for (index, channel) in json.channels.iter().enumerate() {
            seconds =
                seconds.max(self.channel(json, channel, &mut channels).within("channels", index)?);
        }
        let name = sanitize_name(json.name.as_deref().unwrap_or_default());
        Ok(Clip { seconds, ..Clip::from_channels(name, channels) })
    }

    /// Returns the time of the last key, which counts even if what it moves is not in the scene.
    fn channel(
        &mut self,
        json: &schema::Animation,
        channel: &schema::Channel,
        out: &mut Vec<Channel>,
    ) -> Result<f32, Fault> {
        let (Some(node), Valid(path)) = (channel.target.node, channel.target.path) else {
            return Ok(0.0);
        };
        self.document.root.nodes.get(node)?;
        let sampler = json.samplers.get(channel.sampler).ok_or_else(|| {
            Fault::invalid(format_args!("the animation has no samplers[{}]", channel.sampler))
        })?;
        let (interpolation, per_key) = match known(&sampler.interpolation, "interpolation")? {
            animation::Interpolation::Step => (Interpolation::Step, 1),
            animation::Interpolation::Linear => (Interpolation::Linear, 1),
            animation::Interpolation::CubicSpline => (Interpolation::CubicSpline, 3),
        };
        let (input, output) = (sampler.input.value(), sampler.output.value());
        let NodeBinding { bone, morphs } = self.nodes[node].clone();
        let target_count = if path == Path::MorphTargetWeights { morphs.len() } else { 1 };
        let keys = self.document.count(input)?;
        self.document.budget.keys(keys.saturating_mul(target_count.max(1)))?;
        let times = self.times(input)?;
        let end = times[keys - 1];
        let Some(bone) = bone.filter(|_| target_count > 0) else { return Ok(end) };
        let (given, needed) = (self.document.count(output)?, keys * per_key * target_count);
        if given != needed {
            let cause = format!("its sampler has {given} values where {keys} keys need {needed}");
            return Err(Fault::invalid(cause));
        }
        self.document.budget.data(target_count, 2 * size_of::<Channel>())?;
        let mut add = |target, values| {
            out.push(Channel { target, interpolation, times: Arc::clone(&times), values });
        };
        match path {
            Path::Translation => {
                add(Target::Bone(bone, Property::Translation), self.values(output, 3)?)
            }
            Path::Rotation => add(Target::Bone(bone, Property::Rotation), self.values(output, 4)?),
            Path::Scale => add(Target::Bone(bone, Property::Scale), self.values(output, 3)?),
            Path::MorphTargetWeights => {
                let all = self.values(output, 1)?;
                self.document.budget.data(all.len(), size_of::<Vec4>())?;
                for (offset, morph) in morphs.enumerate() {
                    add(
                        Target::Morph(morph),
                        all[offset..].iter().step_by(target_count).copied().collect(),
                    );
                }
            }
        }
        Ok(end)
    }

    fn times(&mut self, accessor: usize) -> Result<Arc<[f32]>, Fault> {
        if let Some(times) = self.times.get(&accessor) {
            return Ok(Arc::clone(times));
        }
        let times: Arc<[f32]> = self.document.floats::<1>(accessor)?.as_flattened().into();
        check_times(&times).within("accessors", accessor)?;
        self.times.insert(accessor, Arc::clone(&times));
        Ok(times)
    }

    fn values(&mut self, accessor: usize, width: usize) -> Result<Arc<[Vec4]>, Fault> {
        if let Some(values) = self.values.get(&(accessor, width)) {
            return Ok(Arc::clone(values));
        }
        let document = self.document;
        document.budget.data(document.count(accessor)?, size_of::<Vec4>())?;
        let values: Arc<[Vec4]> = match width {
            1 => document.floats(accessor)?.into_iter().map(|[x]| Vec4::ZERO.with_x(x)).collect(),
            3 => document
                .floats(accessor)?
                .into_iter()
                .map(|v| Vec3::from_array(v).extend(0.0))
                .collect(),
            _ => document.floats(accessor)?.into_iter().map(Vec4::from_array).collect(),
        };
        check_values(&values).within("accessors", accessor)?;
        self.values.insert((accessor, width), Arc::clone(&values));
        Ok(values)
    }
}
