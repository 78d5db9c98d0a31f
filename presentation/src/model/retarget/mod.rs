//! Plays one model's clips on another, by converting their keys once.
//!
//! If [`compare`] finds that the two have one skeleton, [`bone_map`] copies the keys. Otherwise
//! [`humanoids`] or [`pairs`] works out each pose, through [`resample`] and [`baker`].

mod baker;
mod bone_map;
mod compare;
mod grounding;
mod humanoids;
mod names;
mod pairs;
mod resample;

use std::sync::Arc;

use super::Model;
use super::clip::{Clip, Target};
use super::data::ModelData;
use super::error::{Fault, ModelError};
use super::humanoid::rig::Rig;
use super::root_motion;
use super::skeleton::Skeleton;
use crate::placement::Placement;
use bone_map::BoneMap;
use compare::NameMatch;
use humanoids::Character;

/// Clips for the target, with a warning about what they have lost.
type Converted = (Vec<Clip>, Option<String>);

impl Model {
    /// This model with `other`'s clips added after its own. The meshes are shared, and playing such
    /// a clip costs what playing any other does.
    ///
    /// Between two files of one skeleton, keys are copied by bone name, and a prefix such as
    /// `mixamorig:` need not match. Between any two [humanoids](Self::humanoid), clips are
    /// retargeted: this model keeps its proportions and its feet stay on the ground. Other
    /// skeletons are retargeted if they share their bones' names. Anything else is an error that
    /// names the missing bones; see [`with_mapped_clips_from`](Self::with_mapped_clips_from).
    ///
    /// Morph targets are matched by name. A file's only clip takes the file's name if its own is
    /// empty, taken or `mixamo.com`.
    #[doc(alias("retarget", "import_animations"))]
    pub fn with_clips_from(&self, other: &Model) -> Result<Model, ModelError> {
        // Standing a model up changes its top bones, which must not hide that two skeletons are one.
        let as_loaded =
            |model: &ModelData| model.moved_by(Placement::IDENTITY.relative_to(&model.moved));
        self.with_converted_clips(other, |source| {
            let target = as_loaded(&self.0);
            let (mut clips, warning) = convert(&as_loaded(source), &target)?;
            clips.iter_mut().for_each(|clip| target.move_clip(clip, self.0.moved));
            Ok((clips, warning))
        })
    }

    /// This model with `other`'s clips added after its own, through a bone map of yours. It serves
    /// creatures that are not humanoid. Each pair names a bone of `other` and the bone here that
    /// follows it. A bone with no name of its own is given by its index, such as `"14"`.
    ///
    /// A bone turns from its rest pose as its pair does, so the two models should rest in similar
    /// poses and face the same way. A bone with no pair moves with its parent.
    pub fn with_mapped_clips_from(
        &self,
        other: &Model,
        bones: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Model, ModelError> {
        let mut pairs: Vec<(usize, usize)> = Vec::new();
        for (from, to) in bones {
            let from = other.bone_by_name_or_index(from.as_ref())?;
            let to = self.bone_by_name_or_index(to.as_ref())?;
            pairs.retain(|earlier| earlier.1 != to);
            pairs.push((from, to));
        }
        self.with_converted_clips(other, |source| {
            if pairs.is_empty() {
                return Err(Fault::invalid("the bone map for its clips is empty"));
            }
            Ok((pairs::retarget(&Skeleton::of(source), &Skeleton::of(&self.0), &pairs)?, None))
        })
    }

    /// This model with one clip under another name. An animator finds the first clip of a name, so
    /// use this where two files call their clips the same.
    ///
    /// # Panics
    /// If there is no clip with this index.
    #[must_use]
    pub fn with_clip_renamed(&self, clip: usize, name: &str) -> Model {
        let mut model = ModelData::clone(&self.0);
        let clip = Arc::make_mut(&mut model.clips[clip]);
        clip.name = name.to_owned();
        clip.travelling.iter_mut().for_each(|it| Arc::make_mut(it).name = name.to_owned());
        Model(Arc::new(model))
    }

    fn with_converted_clips(
        &self,
        other: &Model,
        convert: impl FnOnce(&ModelData) -> Result<Converted, Fault>,
    ) -> Result<Model, ModelError> {
        let fail = |fault: Fault| fault.in_file(other.name());
        if other.0.clips.is_empty() {
            return Err(fail(Fault::invalid("it has no clips to take")));
        }
        // A clip that plays in place is converted with its travel, which is then taken out again.
        let (mut model, mut source) = (ModelData::clone(&self.0), ModelData::clone(&other.0));
        source
            .clips
            .iter_mut()
            .for_each(|clip| *clip = clip.travelling.clone().unwrap_or(clip.clone()));
        model.files.extend_from_slice(&source.files);
        let (clips, warning) = convert(&source).map_err(fail)?;
        for (mut clip, original) in clips.into_iter().zip(&other.0.clips) {
            let taken = || self.0.clips.iter().any(|own| own.name == clip.name);
            if source.clips.len() == 1 && (matches!(&*clip.name, "" | "mixamo.com") || taken()) {
                clip.name =
                    source.name.rsplit_once('.').map_or(&*source.name, |it| it.0).to_owned();
            }
            model.clips.push(Arc::new(clip));
            if original.travelling.is_some() {
                let last = model.clips.len() - 1;
                root_motion::hold_in_place(&mut model, last..last + 1, |_| true).map_err(fail)?;
            }
        }
        model.warnings.extend(warning.filter(|it| !self.0.warnings.contains(it)));
        Ok(Model(Arc::new(model)))
    }
}

/// Converts all of `source`'s clips in the way that suits the two skeletons.
fn convert(source: &ModelData, target: &ModelData) -> Result<Converted, Fault> {
    let (from, to) = (Skeleton::of(source), Skeleton::of(target));
    let matches = names::match_bones(source, target);
    let (theirs, ours) = (Rig::of(&from), Rig::of(&to));
    let by_name = NameMatch::new(&from, &to, &matches);
    let moves_no_bone = by_name.missing.is_empty() && !by_name.moves_paired_bones;
    if let (Ok(theirs), Ok(ours), false) = (&theirs, &ours, moves_no_bone) {
        let (from, to) =
            (Character { skeleton: &from, rig: theirs }, Character { skeleton: &to, rig: ours });
        if compare::same_humanoid(from, to, &matches) {
            let copied = copy(source, target)?;
            let mut clips = source.clips.iter().zip(&copied.0);
            if clips.all(|(original, copy)| compare::starts_alike(from, original, to, copy)) {
                return Ok(copied);
            }
        }
        let follows = ours.body.bones.iter().any(|(_, bone)| to.skeleton.carried[bone] > 0);
        let warning = "its mesh is not skinned to its skeleton, so clips move only its bones";
        let warning = (!follows && !target.primitives.is_empty()).then(|| warning.to_owned());
        return Ok((humanoids::retarget(from, to)?, warning));
    }
    let unmapped = |cause: String| {
        Fault::invalid(format_args!("{cause}; give a bone map, or export both from one skeleton"))
    };
    let fits = by_name.covers && by_name.moves_paired_bones;
    if fits && by_name.same_proportions {
        return copy(source, target);
    }
    if !by_name.moves_paired_bones {
        let copied = copy(source, target)?;
        let mut channels = copied.0.iter().flat_map(|clip| &clip.channels);
        if channels.any(|channel| matches!(channel.target, Target::Morph(_))) {
            return Ok(copied);
        }
    }
    match (theirs, ours) {
        (Ok(_), Err(why)) => Err(unmapped(format!(
            "its clips are a humanoid's, and do not fit {}, as {why}",
            target.name
        ))),
        (Err(why), Ok(_)) => {
            Err(unmapped(format!("its clips do not fit the humanoid {}, as {why}", target.name)))
        }
        _ if fits => {
            let warning = missing_bones(source, by_name.missing.iter().copied());
            Ok((pairs::retarget(&from, &to, &by_name.pairs)?, warning))
        }
        _ if moves_no_bone => {
            Err(unmapped(format!("its clips move nothing that {} has", target.name)))
        }
        _ => Err(unmapped(format!(
            "its clips move {}, which {} lacks: the bones there are {}",
            list_names(source, by_name.missing.iter().copied()),
            target.name,
            list_names(target, to.bones()),
        ))),
    }
}

/// Copies clips between two files of one skeleton.
fn copy(source: &ModelData, target: &ModelData) -> Result<Converted, Fault> {
    let mut bone_map = BoneMap::new(source, target);
    let mut clips = Vec::new();
    for clip in &source.clips {
        let place = format!("clip \"{}\"", clip.name);
        clips.push(bone_map.map_clip(clip).map_err(|fault| fault.at(place))?);
    }
    Ok((clips, missing_bones(source, bone_map.unmatched.iter().copied())))
}

fn missing_bones(
    source: &ModelData,
    bones: impl ExactSizeIterator<Item = usize>,
) -> Option<String> {
    let any = bones.len() > 0;
    any.then(|| {
        format!("{} also moves bones that are not here: {}", source.name, list_names(source, bones))
    })
}

fn list_names(model: &ModelData, bones: impl Iterator<Item = usize>) -> String {
    let names = bones.map(|bone| &model.bones[bone].name).filter(|name| !name.is_empty());
    let mut names = names.map(|name| format!("\"{name}\""));
    let first: Vec<String> = names.by_ref().take(5).collect();
    match (first.is_empty(), names.next()) {
        (true, _) => "nameless".to_owned(),
        (false, None) => first.join(", "),
        (false, Some(_)) => first.join(", ") + " and more",
    }
}
