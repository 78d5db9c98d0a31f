//! Copies a clip's channels between two files of one skeleton. Where either has bones that the
//! other lacks, their motion is resampled into the next matched bone below.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec4;

use super::names::{match_bones, match_morphs};
use crate::model::clip::{Channel, Clip, Interpolation, Property, Target, check_values};
use crate::model::data::{Bone, ModelData};
use crate::model::error::Fault;
use crate::model::limits;
use crate::placement::Placement;

/// Each span of a spline becomes this many linear keys when a bone's motion is resampled.
const SPLINE_STEPS: u8 = 4;

/// Records which of the target's bones and morphs matches each of the source's.
pub(super) struct BoneMap<'a> {
    source: &'a ModelData,
    target: &'a ModelData,
    bones: Vec<Option<u32>>,
    /// For each target bone, whether a source bone maps to it.
    taken: Vec<bool>,
    morphs: Vec<Option<u32>>,
    /// The source bones that a clip moves and that have no match.
    pub unmatched: BTreeSet<usize>,
    /// The number of bones visited so far, each of which costs about as much as a key.
    visits: usize,
    resampled: usize,
}

impl<'a> BoneMap<'a> {
    pub fn new(source: &'a ModelData, target: &'a ModelData) -> Self {
        let bones = match_bones(source, target);
        let mut taken = vec![false; target.bones.len()];
        bones.iter().flatten().for_each(|&bone| taken[bone as usize] = true);
        let morphs = match_morphs(source, target);
        Self {
            source,
            target,
            bones,
            taken,
            morphs,
            unmatched: BTreeSet::new(),
            visits: 0,
            resampled: 0,
        }
    }

    /// Returns a copy of a source clip whose channels move the target's bones and morphs.
    pub fn map_clip(&mut self, clip: &Clip) -> Result<Clip, Fault> {
        let mut channels = Vec::new();
        for bone in 0..self.bones.len() {
            channels.extend(self.resample(clip, bone)?.into_iter().flatten());
        }
        // Resampled channels come first, so they are the ones that are kept.
        for channel in &clip.channels {
            let target = match channel.target {
                Target::Morph(morph) => self.morphs[morph as usize].map(Target::Morph),
                Target::Bone(bone, property) => {
                    if self.bones[bone as usize].is_none() {
                        self.unmatched.insert(bone as usize);
                    }
                    self.bones[bone as usize].map(|bone| Target::Bone(bone, property))
                }
            };
            channels.extend(target.map(|target| Channel { target, ..channel.clone() }));
        }
        Ok(Clip { seconds: clip.seconds, ..Clip::from_channels(clip.name.clone(), channels) })
    }

    /// Makes new channels for a matched bone that has unmatched bones just above it in either
    /// skeleton.
    fn resample(&mut self, clip: &Clip, bone: usize) -> Result<Option<[Channel; 3]>, Fault> {
        let (source, target) = (&self.source.bones, &self.target.bones);
        let Some(target_bone) = self.bones[bone] else { return Ok(None) };
        let mut chain = unmatched_above(source, bone, |bone| self.bones[bone].is_some());
        let target_chain = unmatched_above(target, target_bone as usize, |bone| self.taken[bone]);
        self.visits += 1 + chain.len() + target_chain.len();
        limits::KEYS.check(self.visits)?;
        if chain.is_empty() && target_chain.is_empty() {
            return Ok(None);
        }
        let above = compose(chain.iter().map(|&bone| source[bone].rest));
        let mut parent_space = compose(target_chain.iter().map(|&bone| target[bone].rest));
        if source[*chain.first().unwrap_or(&bone)].parent.is_none() {
            // Above the skeleton, the target keeps its own place and size. Exporters put the turn
            // from Z up to Y up either there or in the top bone; the rest poses tell which.
            let wanted = target[target_bone as usize].rest.rotation;
            let unrotated = source[bone].rest.rotation;
            let rotated = parent_space.rotation.conjugate() * above.rotation * unrotated;
            let better = rotated.dot(wanted).abs() > unrotated.dot(wanted).abs() + 1e-3;
            parent_space = if better { above.with_rotation(parent_space.rotation) } else { above };
        }
        let still = chain.iter().all(|&bone| channels_of(clip, bone).is_empty());
        if still && parent_space == above {
            return Ok(None);
        }
        chain.push(bone);
        let moving: Vec<&Channel> =
            chain.iter().flat_map(|&bone| channels_of(clip, bone)).collect();
        if moving.is_empty() {
            return Ok(None);
        }
        self.resampled += moving.iter().map(|channel| channel.times.len()).sum::<usize>();
        limits::RESAMPLED_KEYS.check(self.resampled)?;
        let (times, interpolation) = shared_times(&moving);
        self.visits = self.visits.saturating_add(times.len().saturating_mul(chain.len()));
        limits::KEYS.check(self.visits)?;
        let sample = |&time: &f32| {
            let steps = chain.iter().map(|&bone| clip.bone(bone as u32, source[bone].rest, time));
            compose(steps).relative_to(&parent_space)
        };
        let keys: Vec<Placement> = times.iter().map(sample).collect();
        let channel = |property, value: fn(&Placement) -> Vec4| {
            let values: Arc<[Vec4]> = keys.iter().map(value).collect();
            let (target, times) = (Target::Bone(target_bone, property), Arc::clone(&times));
            check_values(&values).map(|()| Channel { target, interpolation, times, values })
        };
        Ok(Some([
            channel(Property::Translation, |key| key.translation.extend(0.0))?,
            channel(Property::Rotation, |key| key.rotation.into())?,
            channel(Property::Scale, |key| key.scale.extend(0.0))?,
        ]))
    }
}

/// Returns a bone's ancestors below the nearest matched one, highest first.
fn unmatched_above(bones: &[Bone], bone: usize, matched: impl Fn(usize) -> bool) -> Vec<usize> {
    let parent = |&bone: &usize| bones[bone].parent.map(|parent| parent as usize);
    let ancestors = std::iter::successors(parent(&bone), parent);
    let mut chain: Vec<usize> = ancestors.take_while(|&bone| !matched(bone)).collect();
    chain.reverse();
    chain
}

fn compose(steps: impl Iterator<Item = Placement>) -> Placement {
    steps.fold(Placement::IDENTITY, |above, step| above.then(&step))
}

fn channels_of(clip: &Clip, bone: usize) -> &[Channel] {
    let from = |bone: usize| {
        let first = Target::Bone(bone as u32, Property::Translation);
        clip.channels.partition_point(|channel| channel.target < first)
    };
    &clip.channels[from(bone)..from(bone + 1)]
}

/// Returns the union of the channels' key times, and the interpolation that suits them all.
fn shared_times(channels: &[&Channel]) -> (Arc<[f32]>, Interpolation) {
    let mut times = Vec::new();
    for channel in channels {
        times.extend_from_slice(&channel.times);
        if channel.interpolation == Interpolation::CubicSpline {
            for span in channel.times.windows(2) {
                let step = (span[1] - span[0]) / f32::from(SPLINE_STEPS);
                times.extend((1..SPLINE_STEPS).map(|at| span[0] + step * f32::from(at)));
            }
        }
    }
    times.sort_by(f32::total_cmp);
    times.dedup();
    let steps = channels.iter().all(|channel| channel.interpolation == Interpolation::Step);
    (times.into(), if steps { Interpolation::Step } else { Interpolation::Linear })
}
