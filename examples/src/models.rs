//! Loads the models that flags name, and finds their clips.

use std::path::{Path, PathBuf};

use throng::Model;

use crate::bone_maps::BoneMapFlags;
use crate::error::CommandResult;
use crate::output;

/// Loads a model and shows its warnings, or with no path returns the built-in soldier.
pub fn load_or_soldier(path: Option<&Path>) -> CommandResult<Model> {
    Ok(load_with_clip_files(path, &[], &BoneMapFlags::default())?.0)
}

/// Does what [`load_or_soldier`] does, and adds the clips of other files. It also returns, for each
/// clip, the name of its file if it is the only clip there.
pub fn load_with_clip_files(
    path: Option<&Path>,
    clip_files: &[PathBuf],
    bone_maps: &BoneMapFlags,
) -> CommandResult<(Model, Vec<Option<String>>)> {
    let file_names = |model: &Model| {
        let stem = model.name().rsplit_once('.').map_or(model.name(), |it| it.0);
        vec![(model.clips().len() == 1).then(|| stem.to_owned()); model.clips().len()]
    };
    let model = path.map_or_else(|| Ok(Model::soldier()), Model::load)?;
    let mut model = bone_maps.model.correct(model)?;
    let mut files = file_names(&model);
    for file in clip_files {
        let other = Model::load(file)?;
        show_warnings(&other, 0);
        files.extend(file_names(&other));
        model = bone_maps.add_clips(&model, other)?;
    }
    show_warnings(&model, 0);
    Ok((model, files))
}

/// Prints a model's warnings, but for the first `shown` of them.
pub fn show_warnings(model: &Model, shown: usize) {
    for warning in model.warnings().skip(shown) {
        output::message(format_args!("warning: {}: {warning}", model.name()));
    }
}

/// Returns a clip by its name, or failing that by its index.
pub fn find_clip(model: &Model, wanted: &str) -> CommandResult<usize> {
    let count = model.clips().len();
    match (model.clip_index(wanted), wanted.parse::<usize>()) {
        (Ok(index), _) => Ok(index),
        (_, Ok(index)) if index < count => Ok(index),
        (_, Ok(index)) => Err(format!(
            "{} has {count} clips, counted from 0, so there is no clip {index}",
            model.name()
        )
        .into()),
        (Err(unknown), _) => Err(format!("{unknown}. `throng inspect` lists them all").into()),
    }
}
