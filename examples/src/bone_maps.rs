//! Defines the flags that correct or supply bone maps, and reads their values.

use throng::Model;

use crate::error::CommandResult;

/// Each value of a flag is a list of pairs of names.
type Pairs = Vec<(String, String)>;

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
    /// Returns `model` with the clips of `other` added.
    pub fn add_clips(&self, model: &Model, other: Model) -> CommandResult<Model> {
        if !self.map.is_empty() {
            return Ok(model.with_mapped_clips_from(&other, self.map.concat())?);
        }
        model.with_clips_from(&corrected(other, &self.clips_bone)?).map_err(|error| {
            let flags = "--bone, --clips-bone and --map give one, and `throng inspect` lists bones";
            let wants_map = error.to_string().contains("give a bone map");
            if wants_map { format!("{error} ({flags})").into() } else { error.into() }
        })
    }
}

fn corrected(model: Model, bones: &[Pairs]) -> CommandResult<Model> {
    Ok(if bones.is_empty() { model } else { model.with_humanoid_bones(bones.concat())? })
}

/// Reads `A=B`, or else a file with one such pair on each line.
fn pairs(value: &str) -> Result<Pairs, String> {
    let text = if value.contains('=') {
        value.to_owned()
    } else {
        let advice = |error| format!("write two names with = between, or a file's name ({error})");
        std::fs::read_to_string(value).map_err(advice)?
    };
    let lines = (1..).zip(text.lines().map(str::trim));
    let pair = |(number, line): (usize, &str)| {
        let (first, second) = line.split_once('=').ok_or(format!("line {number} has no ="))?;
        Ok((first.trim().to_owned(), second.trim().to_owned()))
    };
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).map(pair).collect()
}
