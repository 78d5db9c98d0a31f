//! Finds the clips, bones and parts that the battle needs in any model, by matching keywords
//! against their names.

use throng::Model;

use crate::error::CommandResult;
use crate::models::find_clip;

/// Clips shorter than this many seconds are poses.
const SHORTEST_CLIP: f32 = 0.12;

#[derive(clap::Args, Clone, Default)]
pub struct ClipFlags {
    /// The model's idle clip, by name or index, in place of the one found by name
    #[arg(long, value_name = "CLIP")]
    idle: Option<String>,
    /// Its walking clip
    #[arg(long, value_name = "CLIP")]
    walk: Option<String>,
    /// Its running clip
    #[arg(long, value_name = "CLIP")]
    run: Option<String>,
    /// Its attack clip
    #[arg(long, value_name = "CLIP")]
    attack: Option<String>,
    /// Its death clip
    #[arg(long, value_name = "CLIP")]
    death: Option<String>,
}

/// Holds the names of a model's clips for each role that it can play.
#[derive(Debug, Default, PartialEq)]
pub struct ClipRoles {
    pub idle: Option<String>,
    pub walk: Option<String>,
    pub run: Option<String>,
    pub attack: Option<String>,
    pub shoot: Option<String>,
    pub hit: Option<String>,
    /// The best match comes first.
    pub deaths: Vec<String>,
}

/// Returns the lower-case words of a name, less a prefix such as `Armature|`. `ZombieRun_2` has
/// three.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = ' ';
    for letter in name.rsplit(['|', ':']).next().unwrap_or(name).chars() {
        if last.is_lowercase() && (letter.is_uppercase() || letter.is_numeric()) {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
        last = letter;
    }
    spaced
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Returns the names that have a word starting with one of `stems`: by earlier stem, then fewer
/// words, then order.
fn matching<'a>(names: impl Iterator<Item = &'a str>, stems: &[&str]) -> Vec<String> {
    let rank = |name: &'a str| {
        let words = words(name);
        let stem = stems.iter().position(|stem| words.iter().any(|word| word.starts_with(stem)))?;
        (!words.iter().any(|word| word == "pose")).then_some((stem, words.len(), name))
    };
    let mut ranked: Vec<(usize, usize, &str)> = names.filter_map(rank).collect();
    ranked.sort_by_key(|&(stem, words, _)| (stem, words));
    ranked.into_iter().map(|(.., name)| name.to_owned()).collect()
}

impl ClipRoles {
    pub fn find(model: &Model, flags: &ClipFlags) -> CommandResult<Self> {
        let all = |given: &Option<String>, stems: &[&str]| -> CommandResult<Vec<String>> {
            let Some(given) = given else {
                return Ok(matching(
                    model
                        .clips()
                        .filter(|clip| clip.seconds() >= SHORTEST_CLIP)
                        .map(|clip| clip.name()),
                    stems,
                ));
            };
            Ok(model
                .clips()
                .skip(find_clip(model, given)?)
                .take(1)
                .map(|clip| clip.name().to_owned())
                .collect())
        };
        let best = |given: &Option<String>, stems: &[&str]| {
            all(given, stems).map(|names| names.into_iter().next())
        };
        let mut deaths = all(&flags.death, &["death", "die", "dying", "dead"])?;
        deaths.truncate(2);
        Ok(Self {
            idle: best(&flags.idle, &["idle", "stand", "survey", "breath"])?,
            walk: best(&flags.walk, &["walk", "march"])?,
            run: best(&flags.run, &["run", "sprint", "jog", "gallop"])?,
            attack: best(
                &flags.attack,
                &["chop", "slash", "melee", "attack", "swing", "punch", "bite", "kick"],
            )?,
            shoot: best(&None, &["shoot", "bow", "throw"])?,
            hit: best(&None, &["hit", "hurt", "damage"])?,
            deaths,
        })
    }

    /// Says which clips were chosen.
    pub fn describe(&self) -> String {
        let roles = [
            ("idle", self.idle.as_ref()),
            ("walk", self.walk.as_ref()),
            ("run", self.run.as_ref()),
            ("attack", self.attack.as_ref()),
        ];
        let role = |(role, clip): (&str, Option<&String>)| match clip {
            Some(clip) => format!("{role} {clip:?}"),
            None => format!("no {role} clip (give one with --{role})"),
        };
        roles
            .into_iter()
            .chain([("death", self.deaths.first())])
            .map(role)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// Returns the bone above which an attack is layered over running.
pub fn upper_body_root(model: &Model) -> Option<String> {
    let names = || model.bones().map(|bone| bone.name());
    let candidates = matching(names(), &["spine", "abdomen", "torso", "chest"]);
    // Bones are listed parents first, so the first is the lowest.
    names()
        .find(|&name| candidates.iter().any(|upper_body_root| upper_body_root == name))
        .map(str::to_owned)
}

/// Returns all but one of the parts in each hand that holds several, as in packs that ship every
/// weapon in one file.
pub fn extra_held_parts(model: &Model) -> Vec<String> {
    let bones: Vec<_> = model.bones().collect();
    let hands = (0..bones.len())
        .filter(|&index| words(bones[index].name()).iter().any(|word| word.starts_with("hand")));
    let spare_in = |hand: usize| {
        let held = || {
            bones
                .iter()
                .filter(move |bone| bone.parent() == Some(hand))
                .map(|bone| bone.name())
                .filter(|&name| model.parts().any(|part| part == name))
        };
        let kept = matching(held(), &["shield", "sword", "axe"])
            .into_iter()
            .next()
            .or_else(|| held().next().map(str::to_owned));
        held().filter(move |&name| Some(name) != kept.as_deref()).map(str::to_owned)
    };
    hands.flat_map(spare_in).collect()
}

#[cfg(test)]
mod tests {
    use super::matching;

    #[test]
    fn clips_are_found_in_any_case_behind_prefixes_and_plainest_first() {
        let names = [
            "Armature|Run_Gun",
            "Zombie|ZombieRUN",
            "Armature|run",
            "Soldier",
            "Death_A_Pose",
            "Rig|DIE",
        ];
        assert_eq!(
            matching(names.into_iter(), &["run"]),
            ["Armature|run", "Armature|Run_Gun", "Zombie|ZombieRUN"]
        );
        assert_eq!(matching(names.into_iter(), &["death", "die"]), ["Rig|DIE"]);
    }
}
