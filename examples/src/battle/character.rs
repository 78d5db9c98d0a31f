//! Prepares a user's model for the battle: stands it up, finds its clips, and lends it the built-in
//! soldier's for the roles that it has none for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use throng::glam::{EulerRot, Quat};
use throng::{Attachment, Model};

use super::model_matching::{ClipFlags, ClipRoles};
use super::team_region::with_team_region;
use crate::bone_maps::BoneMapFlags;
use crate::error::CommandResult;
use crate::models::{load_with_clip_files, show_warnings};
use crate::output;

/// Every fighter is this many metres tall.
pub const HEIGHT: f32 = 1.8;

#[derive(clap::Args, Clone, Default)]
pub struct ModelFlags {
    /// A character in place of the built-in soldier; it is stood up and scaled to human height
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// Adds another file's clips to the model, retargeted if need be; may be repeated
    #[arg(long, value_name = "FILE", requires = "model")]
    pub clips: Vec<PathBuf>,
    /// Turns a model that faces the wrong way: degrees about Y, or about X,Y,Z in that order
    #[arg(long, value_name = "DEGREES", value_parser = turn, requires = "model")]
    #[arg(allow_hyphen_values = true)]
    turn: Option<Quat>,
    /// Where the model wears its team's colour: a part, a material, RRGGBB, or RRGGBB@PART; may be
    /// repeated [default: its cloth and paint]
    #[arg(long, value_name = "REGION", requires = "model")]
    team_region: Vec<String>,
    #[command(flatten)]
    pub bone_maps: BoneMapFlags,
    #[command(flatten)]
    roles: ClipFlags,
}

/// A model, with the clips that it fights in.
pub struct Character {
    pub model: Model,
    pub roles: ClipRoles,
    pub is_built_in: bool,
    /// A user's model that has little to show its team's colour on wears this.
    pub crest: Option<Attachment>,
}

impl Character {
    pub fn new(flags: &ModelFlags) -> CommandResult<Self> {
        if let Some(path) = &flags.model {
            return Self::load(path, flags);
        }
        let model = Model::soldier();
        let roles = ClipRoles::find(&model, &[], &flags.roles)?;
        Ok(Self { roles, model, is_built_in: true, crest: None })
    }

    pub fn load(path: &Path, flags: &ModelFlags) -> CommandResult<Self> {
        let (model, files) = load_with_clip_files(Some(path), &flags.clips, &flags.bone_maps)?;
        if model.triangle_count() == 0 {
            return Err(format!(
                "{} has no mesh; give --model a character, and a file of clips to --clips",
                model.name()
            )
            .into());
        }
        let (humanoid, turn) = (model.humanoid(), flags.turn.unwrap_or_default());
        // Standing a humanoid up sets its facing, so it is turned afterwards.
        let model = match humanoid {
            Ok(_) => model.standing(HEIGHT)?.turned(turn)?,
            Err(_) => model.turned(turn)?.standing(HEIGHT)?,
        };
        let model = with_distinct_clip_names(model);
        let mut roles = ClipRoles::find(&model, &files, &flags.roles)?;
        let gaits = [&roles.idle, &roles.walk, &roles.run].into_iter().flatten();
        let mut model = gaits
            .into_iter()
            .try_fold(model.with_clips_in_place()?, |model, gait| model.with_clip_in_place(gait))?;
        match humanoid {
            Ok(_) if roles.is_complete() => {}
            Ok(_) => {
                let soldier = Model::soldier();
                let lent = roles.fill_from(ClipRoles::find(&soldier, &[], &ClipFlags::default())?);
                output::message(format_args!(
                    "{}: the built-in soldier lends it {}",
                    model.name(),
                    lent.join(", ")
                ));
                // A pose that was passed over must not hide the clip that takes its place.
                for name in &lent {
                    if let Ok(pose) = model.clip_index(name) {
                        model = model.with_clip_renamed(pose, &format!("{name} pose"));
                    }
                }
                let known = model.warnings().count();
                model = model.with_clips_from(&soldier)?;
                show_warnings(&model, known);
            }
            Err(why) => output::message(format_args!(
                "{why}, so it keeps its own axes and clips; see --turn and --bone"
            )),
        }
        output::message(format_args!("{}: {}", model.name(), roles.describe()));
        let (model, crest) = with_team_region(&model, &flags.team_region)?;
        Ok(Self { model, roles, is_built_in: false, crest })
    }

    /// Returns the ground speed of a gait, or `usual` if its feet do not show one.
    pub fn ground_speed(&self, gait: &str, usual: f32) -> f32 {
        let clip = self.model.clip_index(gait).ok().filter(|_| !self.is_built_in);
        let measured = clip.map(|clip| self.model.root_motion(clip).ground_speed());
        measured.filter(|&speed| speed > 0.0).unwrap_or(usual)
    }
}

/// Adds its index to the name of each clip that an earlier one would hide from an animator.
fn with_distinct_clip_names(model: Model) -> Model {
    let mut seen = HashSet::new();
    let repeats = model.clips().enumerate().filter(|(_, clip)| !seen.insert(clip.name()));
    repeats.fold(model.clone(), |model, (index, clip)| {
        model.with_clip_renamed(index, &format!("{} {index}", clip.name()))
    })
}

fn turn(text: &str) -> Result<Quat, String> {
    let radians =
        |it: &str| it.trim().parse().ok().filter(|it: &f32| it.is_finite()).map(f32::to_radians);
    match text.split(',').map(radians).collect::<Option<Vec<f32>>>().as_deref() {
        Some(&[y]) => Ok(Quat::from_rotation_y(y)),
        Some(&[x, y, z]) => Ok(Quat::from_euler(EulerRot::ZYX, z, y, x)),
        _ => Err("write one angle, such as 180, or three, such as -90,0,0".to_owned()),
    }
}
