//! Plays one model's clips on another that has the same bone names. This is retargeting by name
//! alone: keys are not adapted to different proportions.

mod bone_map;
mod names;

use std::sync::Arc;

use super::Model;
use super::data::{Bone, ModelData};
use super::error::{Fault, ModelError};
use bone_map::BoneMap;

impl Model {
    /// This model with `other`'s clips added after its own, bound by bone and morph name. The
    /// meshes are shared. The skeletons should have the same proportions: nothing is retargeted.
    ///
    /// A prefix such as `mixamorig:` need not match. What `other` does to a bone that is missing
    /// here passes to the bones below it. A file's only clip takes the file's name if its own is
    /// empty, taken or `mixamo.com`. It is an error if no bone matches.
    #[doc(alias("retarget", "import_animations"))]
    pub fn with_clips_from(&self, other: &Model) -> Result<Model, ModelError> {
        let (mut model, source) = (ModelData::clone(&self.0), &*other.0);
        model.files.extend_from_slice(&source.files);
        let fail = |fault: Fault| fault.in_file(&source.name);
        if source.clips.is_empty() {
            return Err(fail(Fault::invalid("it has no clips to take")));
        }
        let mut bone_map = BoneMap::new(source, &self.0);
        for clip in &source.clips {
            let place = format!("clip \"{}\"", clip.name);
            let mut clip = bone_map.map_clip(clip).map_err(|fault| fail(fault.at(place)))?;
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
                list_names(model.bones.iter()),
                list_names(source.bones.iter()),
            ))));
        }
        if !bone_map.unmatched.is_empty() {
            let names = list_names(bone_map.unmatched.iter().map(|&bone| &source.bones[bone]));
            model
                .warnings
                .push(format!("{} also moves bones that are not here: {names}", source.name));
        }
        Ok(Model(Arc::new(model)))
    }
}

fn list_names<'a>(bones: impl Iterator<Item = &'a Bone>) -> String {
    let mut names = bones.filter(|bone| !bone.name.is_empty()).map(|it| format!("\"{}\"", it.name));
    let first: Vec<String> = names.by_ref().take(5).collect();
    match (first.is_empty(), names.next()) {
        (true, _) => "nameless".to_owned(),
        (false, None) => first.join(", "),
        (false, Some(_)) => first.join(", ") + " and more",
    }
}
