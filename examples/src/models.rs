//! Loads the models that flags name, and finds their clips.

use std::path::{Path, PathBuf};

use throng::Model;

use crate::error::CommandResult;
use crate::output;

/// Loads a model as [`load_model`] does, or with no path returns the built-in soldier.
pub fn load_or_soldier(path: Option<&Path>, clip_files: &[PathBuf]) -> CommandResult<Model> {
    path.map_or_else(|| Ok(Model::soldier()), |path| load_model(path, clip_files))
}

/// Loads a model with the clips of other files, and shows its warnings.
pub fn load_model(path: &Path, clip_files: &[PathBuf]) -> CommandResult<Model> {
    let mut model = Model::load(path)?;
    for file in clip_files {
        model = model.with_clips_from(&Model::load(file)?)?;
    }
    model
        .warnings()
        .for_each(|warning| output::message(format_args!("warning: {}: {warning}", model.name())));
    Ok(model)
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
