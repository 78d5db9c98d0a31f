//! Playing one model's clips on another that has the same bone names.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::Vec4;

use super::clip::{Channel, Clip, Interpolation, Property, Target, check_values};
use super::data::{Bone, ModelData};
use super::error::{Fault, ModelError};
use super::{Model, limits};
use crate::placement::Placement;

/// Straight keys that stand for each span of a spline when a bone's motion is resampled.
const SPLINE_STEPS: u8 = 4;

impl Model {
    /// This model with `other`'s clips added after its own, bound by bone and morph name. The
    /// meshes are shared. The skeletons should have the same proportions: nothing is retargeted.
    ///
    /// A prefix such as `mixamorig:` need not match. What `other` does to a bone that is missing
    /// here passes to the bones below it. A file's only clip takes the file's name if its own is
    /// empty, taken or `mixamo.com`. It is an error if no bone matches.
    pub fn with_clips_from(&self, other: &Model) -> Result<Model, ModelError> {
        let (mut model, source) = (ModelData::clone(&self.0), &*other.0);
        let fail = |fault: Fault| fault.in_file(&source.name);
        if source.clips.is_empty() {
            return Err(fail(Fault::invalid("it has no clips to take")));
        }
        let mut pairing = Pairing::new(source, &self.0);
        for clip in &source.clips {
            let place = format!("clip \"{}\"", clip.name);
            let mut clip = pairing.bind(clip).map_err(|fault| fail(fault.at(place)))?;
            let taken = || self.0.clips.iter().any(|own| own.name == clip.name);
            if source.clips.len() == 1 && (matches!(&*clip.name, "" | "mixamo.com") || taken()) {
                clip.name =
                    source.name.rsplit_once('.').map_or(&*source.name, |it| it.0).to_owned();
            }
            model.clips.push(Arc::new(clip));
        }
        if model.clips[self.0.clips.len()..].iter().all(|clip| clip.channels.is_empty()) {
            return Err(fail(Fault::invalid(format_args!(
                "its clips move no bone of {}, whose bones are {}, and not {}; \
                 export both from the same skeleton",
                model.name,
                some_names(model.bones.iter()),
                some_names(source.bones.iter()),
            ))));
        }
        if !pairing.lost.is_empty() {
            let names = some_names(pairing.lost.iter().map(|&bone| &source.bones[bone]));
            model
                .warnings
                .push(format!("{} also moves bones that are not here: {names}", source.name));
        }
        Ok(Model(Arc::new(model)))
    }

    /// This model with each clip moved to start at its first key. Blender often puts that key one
    /// frame in, which makes a loop pause on every lap.
    #[must_use]
    pub fn with_clips_trimmed(&self) -> Model {
        let mut model = ModelData::clone(&self.0);
        let mut shifted: HashMap<(*const [f32], u32), Arc<[f32]>> = HashMap::new();
        for clip in &mut model.clips {
            let start = clip.channels.iter().map(|channel| channel.times[0]).reduce(f32::min);
            let Some(start) = start.filter(|&start| start > 0.0) else { continue };
            let clip = Arc::make_mut(clip);
            clip.seconds -= start;
            for channel in &mut clip.channels {
                let known = shifted.entry((Arc::as_ptr(&channel.times), start.to_bits()));
                let shift = || channel.times.iter().map(|time| time - start).collect();
                channel.times = Arc::clone(known.or_insert_with(shift));
            }
        }
        Model(Arc::new(model))
    }
}

fn some_names<'a>(bones: impl Iterator<Item = &'a Bone>) -> String {
    let mut names = bones.filter(|bone| !bone.name.is_empty()).map(|it| format!("\"{}\"", it.name));
    let first: Vec<String> = names.by_ref().take(5).collect();
    match (first.is_empty(), names.next()) {
        (true, _) => "nameless".to_owned(),
        (false, None) => first.join(", "),
        (false, Some(_)) => first.join(", ") + " and more",
    }
}

/// Which of the target's bones and morphs stands for each of the source's.
struct Pairing<'a> {
    source: &'a ModelData,
    target: &'a ModelData,
    bones: Vec<Option<u32>>,
    /// By target bone: whether a source bone maps to it.
    taken: Vec<bool>,
    morphs: Vec<Option<u32>>,
    /// Source bones that are moved and have no match.
    lost: BTreeSet<usize>,
    /// Bones visited so far, each of which costs about as much as a key.
    visits: usize,
    resampled: usize,
}

impl<'a> Pairing<'a> {
    fn new(source: &'a ModelData, target: &'a ModelData) -> Self {
        let names =
            |model: &'a ModelData| model.bones.iter().map(|it| &*it.name).collect::<Vec<_>>();
        let morphs =
            |model: &'a ModelData| model.morphs.iter().map(|it| &*it.name).collect::<Vec<_>>();
        let bones = pair(&names(source), &names(target));
        let mut taken = vec![false; target.bones.len()];
        bones.iter().flatten().for_each(|&bone| taken[bone as usize] = true);
        let morphs = pair(&morphs(source), &morphs(target));
        Self {
            source,
            target,
            bones,
            taken,
            morphs,
            lost: BTreeSet::new(),
            visits: 0,
            resampled: 0,
        }
    }

    fn bind(&mut self, clip: &Clip) -> Result<Clip, Fault> {
        let mut channels = Vec::new();
        for bone in 0..self.bones.len() {
            channels.extend(self.refit(clip, bone)?.into_iter().flatten());
        }
        // Refitted channels come first, so they are the ones that are kept.
        for channel in &clip.channels {
            let target = match channel.target {
                Target::Morph(morph) => self.morphs[morph as usize].map(Target::Morph),
                Target::Bone(bone, property) => {
                    if self.bones[bone as usize].is_none() {
                        self.lost.insert(bone as usize);
                    }
                    self.bones[bone as usize].map(|bone| Target::Bone(bone, property))
                }
            };
            channels.extend(target.map(|target| Channel { target, ..channel.clone() }));
        }
        Ok(Clip { seconds: clip.seconds, ..Clip::from_channels(clip.name.clone(), channels) })
    }

    /// New channels for a matched bone that has unmatched bones just above it on either side.
    fn refit(&mut self, clip: &Clip, bone: usize) -> Result<Option<[Channel; 3]>, Fault> {
        let (source, target) = (&self.source.bones, &self.target.bones);
        let Some(twin) = self.bones[bone] else { return Ok(None) };
        let mut chain = unmatched_above(source, bone, |bone| self.bones[bone].is_some());
        let theirs = unmatched_above(target, twin as usize, |bone| self.taken[bone]);
        self.visits += 1 + chain.len() + theirs.len();
        limits::KEYS.check(self.visits)?;
        if chain.is_empty() && theirs.is_empty() {
            return Ok(None);
        }
        let above = compose(chain.iter().map(|&bone| source[bone].rest));
        let mut frame = compose(theirs.iter().map(|&bone| target[bone].rest));
        if source[*chain.first().unwrap_or(&bone)].parent.is_none() {
            // Above the skeleton, the target keeps its own place and size. Exporters put the turn
            // from Z up to Y up either there or in the top bone; the rest poses tell which.
            let wanted = target[twin as usize].rest.rotation;
            let plain = source[bone].rest.rotation;
            let turned = frame.rotation.conjugate() * above.rotation * plain;
            let better = turned.dot(wanted).abs() > plain.dot(wanted).abs() + 1e-3;
            frame = if better { above.with_rotation(frame.rotation) } else { above };
        }
        let still = chain.iter().all(|&bone| channels_of(clip, bone).is_empty());
        if still && frame == above {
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
            compose(steps).relative_to(&frame)
        };
        let keys: Vec<Placement> = times.iter().map(sample).collect();
        let channel = |property, value: fn(&Placement) -> Vec4| {
            let values: Arc<[Vec4]> = keys.iter().map(value).collect();
            let (target, times) = (Target::Bone(twin, property), Arc::clone(&times));
            check_values(&values).map(|()| Channel { target, interpolation, times, values })
        };
        Ok(Some([
            channel(Property::Translation, |key| key.translation.extend(0.0))?,
            channel(Property::Rotation, |key| key.rotation.into())?,
            channel(Property::Scale, |key| key.scale.extend(0.0))?,
        ]))
    }
}

/// Pairs equal names, then names that differ only in a prefix. Repeated names pair off in order.
fn pair(source: &[&str], target: &[&str]) -> Vec<Option<u32>> {
    let (mut pairs, mut taken) = (vec![None; source.len()], vec![false; target.len()]);
    let spellings: [fn(&str) -> &str; 2] =
        [|name| name, |name| name.rsplit([':', '|']).next().unwrap_or(name)];
    for spell in spellings {
        let mut free: HashMap<&str, Vec<u32>> = HashMap::new();
        for (index, name) in target.iter().enumerate().rev() {
            if !taken[index] && !name.is_empty() {
                free.entry(spell(name)).or_default().push(index as u32);
            }
        }
        for (pair, name) in pairs.iter_mut().zip(source).filter(|(pair, _)| pair.is_none()) {
            *pair = free.get_mut(spell(name)).and_then(Vec::pop);
            if let Some(index) = *pair {
                taken[index as usize] = true;
            }
        }
    }
    pairs
}

/// The ancestors below the nearest matched one, highest first.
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
