//! Defines the flags that correct or supply bone maps, and reads their values.

use std::path::{Path, PathBuf};

use throng::Model;

use crate::error::CommandResult;

/// One value of a flag.
#[derive(Clone)]
struct Pairs {
    names: Vec<(String, String)>,
    /// This is the file that they were read from, if any.
    file: Option<PathBuf>,
}

#[derive(clap::Args, Clone, Default)]
pub struct BoneFlag {
    /// Corrects the model's humanoid bone map; may be repeated, or name a file of such lines
    #[arg(long, value_name = "ROLE=BONE", value_parser = pairs)]
    bone: Vec<Pairs>,
}

#[derive(clap::Args, Clone, Default)]
pub struct BoneMapFlags {
    #[command(flatten)]
    pub model: BoneFlag,
    /// Corrects the humanoid bone map of the --clips files, in the same way
    #[arg(long, value_name = "ROLE=BONE", value_parser = pairs, requires = "clips")]
    clips_bone: Vec<Pairs>,
    /// Pairs a bone of the --clips files with one of the model's, for a creature that is not
    /// humanoid; may be repeated, or name a file of such lines
    #[arg(long, value_name = "FROM=TO", value_parser = pairs, requires = "clips")]
    #[arg(conflicts_with = "clips_bone")]
    map: Vec<Pairs>,
}

impl BoneFlag {
    pub fn correct(&self, model: Model) -> CommandResult<Model> {
        corrected(model, &self.bone)
    }
}

impl BoneMapFlags {
    /// Lists the files that these flags name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let values = [&self.model.bone, &self.clips_bone, &self.map].into_iter().flatten();
        values.filter_map(|pairs| pairs.file.as_deref())
    }

    /// Returns `model` with the clips of `other` added.
    pub fn add_clips(&self, model: &Model, other: Model) -> CommandResult<Model> {
        if !self.map.is_empty() {
            return Ok(model.with_mapped_clips_from(&other, joined(&self.map))?);
        }
        model.with_clips_from(&corrected(other, &self.clips_bone)?).map_err(|error| {
            let flags = "--bone, --clips-bone and --map give one, and `throng inspect` lists bones";
            let wants_map = error.to_string().contains("give a bone map");
            if wants_map { format!("{error} ({flags})").into() } else { error.into() }
        })
    }
}

fn corrected(model: Model, bones: &[Pairs]) -> CommandResult<Model> {
    Ok(if bones.is_empty() { model } else { model.with_humanoid_bones(joined(bones))? })
}

fn joined(values: &[Pairs]) -> Vec<(String, String)> {
    values.iter().flat_map(|pairs| pairs.names.clone()).collect()
}

/// Reads `A=B`, or else a file with one such pair on each line.
fn pairs(value: &str) -> Result<Pairs, String> {
    let file = (!value.contains('=')).then(|| PathBuf::from(value));
    let advice = |error| format!("write two names with = between, or a file's name ({error})");
    let text =
        file.as_ref().map_or(Ok(value.to_owned()), std::fs::read_to_string).map_err(advice)?;
    let lines = (1..).zip(text.lines().map(str::trim));
    let pair = |(number, line): (usize, &str)| {
        let (first, second) = line.split_once('=').ok_or(format!("line {number} has no ="))?;
        Ok((first.trim().to_owned(), second.trim().to_owned()))
    };
    let names = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).map(pair);
    Ok(Pairs { names: names.collect::<Result<_, String>>()?, file })
}
