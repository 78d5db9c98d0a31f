//! Finds the clips, bones and parts that the battle needs in any model, by matching keywords
//! against their names. A clip whose name says nothing is judged by its file's name or its motion.

use throng::{Clip, Humanoid, Model};

use crate::error::CommandResult;
use crate::models::find_clip;

/// Clips shorter than this many seconds are poses.
const SHORTEST_CLIP: f32 = 0.12;

/// The starts of the words for idling, walking, running, attacking, shooting, being hit and dying.
const STEMS: [&[&str]; 7] = [
    &["idle", "stand", "survey", "breath"],
    &["walk", "march"],
    &["run", "jog", "sprint", "gallop"],
    &["chop", "slash", "melee", "attack", "swing", "punch", "bite", "kick"],
    &["shoot", "bow", "throw"],
    &["hit", "hurt", "damage"],
    &["death", "die", "dying", "dead"],
];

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

/// Exporters put these words in the names of clips, and they say nothing about the motion.
const FILLER: [&str; 11] = [
    "armature",
    "mixamo",
    "com",
    "base",
    "layer",
    "take",
    "action",
    "anim",
    "animation",
    "stack",
    "unreal",
];

/// Returns the lower-case words of the last part of a name that says something. Both
/// `Armature|Walk|Base Layer.001` and `Rig:Walk` give `walk`, and `Armature|mixamo.com|Layer0`
/// gives nothing.
fn words(name: &str) -> Vec<String> {
    let says_something = |word: &String| !FILLER.contains(&&**word) && word.parse::<u64>().is_err();
    let mut parts = name.rsplit(['|', ':']).map(split_words);
    parts.find(|words| words.iter().any(says_something)).unwrap_or_default()
}

/// Splits text into lower-case words. `ZombieRun_2` has three.
fn split_words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = ' ';
    for letter in text.chars() {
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
pub fn matching<'a>(names: impl Iterator<Item = &'a str>, stems: &[&str]) -> Vec<String> {
    ranked(names.map(|name| (name, words(name))), stems)
}

/// Does what [`matching`] does, with the words of each name given.
fn ranked<'a>(names: impl Iterator<Item = (&'a str, Vec<String>)>, stems: &[&str]) -> Vec<String> {
    let rank = |(name, words): (&'a str, Vec<String>)| {
        let stem = stems.iter().position(|stem| words.iter().any(|word| word.starts_with(stem)))?;
        (!words.iter().any(|word| word == "pose")).then_some((stem, words.len(), name))
    };
    let mut ranked: Vec<(usize, usize, &str)> = names.filter_map(rank).collect();
    ranked.sort_by_key(|&(stem, words, _)| (stem, words));
    ranked.into_iter().map(|(.., name)| name.to_owned()).collect()
}

/// Returns the word for what a clip of a model of human height looks like, if it is plain to see.
fn word_for_motion(model: &Model, clip: usize, seconds: f32) -> Option<&'static str> {
    let [start, middle, end] =
        [0.0, 0.5, 1.0].map(|share| model.bounds_at(Some(clip), share * seconds));
    let still = start.0.distance(middle.0).max(start.1.distance(middle.1)) < 0.1;
    match model.root_motion(clip).ground_speed() {
        _ if end.1.y < 0.5 * start.1.y => Some("death"),
        2.2.. => Some("run"),
        0.3.. => Some("walk"),
        _ => still.then_some("idle"),
    }
}

/// Says whether a humanoid holds one pose throughout a clip. Libraries often have such clips, which
/// show a T-pose under the name of a motion that was left out.
fn is_still(model: &Model, humanoid: &Humanoid, clip: usize, seconds: f32) -> bool {
    humanoid.bones().all(|(_, bone)| {
        let at = |share: f32| model.bone_position(bone, Some(clip), share * seconds);
        [0.13, 0.37, 0.61, 0.89].into_iter().all(|share| at(share).distance(at(0.0)) < 1e-4)
    })
}

impl ClipRoles {
    /// `files` has, for each clip, the name of its file if that can stand for the clip's.
    pub fn find(model: &Model, files: &[Option<String>], flags: &ClipFlags) -> CommandResult<Self> {
        let describe = |(index, clip): (usize, &Clip)| {
            let file = files.get(index).and_then(Option::as_deref);
            let mut found = words(clip.name());
            if found.is_empty() || file == Some(clip.name()) {
                found = file.map(words).unwrap_or_default();
                let mut stems = STEMS.iter().copied().flatten();
                if !stems.any(|stem| found.iter().any(|word| word.starts_with(stem))) {
                    found.extend(word_for_motion(model, index, clip.seconds()).map(str::to_owned));
                }
            }
            found
        };
        let humanoid = model.humanoid().ok();
        let is_motion = |&(index, clip): &(usize, &Clip)| {
            clip.seconds() >= SHORTEST_CLIP
                && !humanoid.as_ref().is_some_and(|it| is_still(model, it, index, clip.seconds()))
        };
        let clips = model.clips().enumerate().filter(is_motion);
        let clips: Vec<(&str, Vec<String>)> = clips.map(|it| (it.1.name(), describe(it))).collect();
        let all = |given: &Option<String>, stems: &[&str]| -> CommandResult<Vec<String>> {
            let Some(given) = given else {
                return Ok(ranked(clips.iter().cloned(), stems));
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
        let [idle, walk, run, attack, shoot, hit, death] = STEMS;
        let mut deaths = all(&flags.death, death)?;
        deaths.truncate(2);
        Ok(Self {
            idle: best(&flags.idle, idle)?,
            walk: best(&flags.walk, walk)?,
            run: best(&flags.run, run)?,
            attack: best(&flags.attack, attack)?,
            shoot: best(&None, shoot)?,
            hit: best(&None, hit)?,
            deaths,
        })
    }

    /// Says whether there is a clip for all that a fighter must do.
    pub fn is_complete(&self) -> bool {
        [&self.idle, &self.walk, &self.run, &self.attack].iter().all(|clip| clip.is_some())
            && !self.deaths.is_empty()
    }

    /// Takes `other`'s clips for the roles that have none, and returns their names.
    pub fn fill_from(&mut self, other: Self) -> Vec<String> {
        let roles = [
            (&mut self.idle, other.idle),
            (&mut self.walk, other.walk),
            (&mut self.run, other.run),
            (&mut self.attack, other.attack),
            (&mut self.shoot, other.shoot),
            (&mut self.hit, other.hit),
        ];
        let mut taken = Vec::new();
        for (role, clip) in roles.into_iter().filter(|(role, _)| role.is_none()) {
            taken.extend(clip.clone());
            *role = clip;
        }
        if self.deaths.is_empty() {
            taken.extend(other.deaths.clone());
            self.deaths = other.deaths;
        }
        taken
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
    let spine = model.humanoid().ok().and_then(|humanoid| names().nth(humanoid.bone("spine")?));
    if let Some(spine) = spine.filter(|spine| !spine.is_empty()) {
        return Some(spine.to_owned());
    }
    let candidates = matching(names(), &["spine", "abdomen", "torso", "chest"]);
    // Bones are listed parents first, so the first is the lowest.
    names()
        .find(|&name| candidates.iter().any(|upper_body_root| upper_body_root == name))
        .map(str::to_owned)
}

/// Returns all but one of the parts in each hand that holds several, as in packs that ship every
/// weapon in one file.
pub fn extra_held_parts(model: &Model) -> Vec<String> {
    let spare = held_parts(model).into_iter().flat_map(|held| {
        let kept = arms_among(&held).into_iter().next().or_else(|| held.first().cloned());
        held.into_iter().filter(move |name| Some(name) != kept.as_ref())
    });
    spare.collect()
}

/// Returns, for each hand that holds several weapons or shields, those that a fighter may be given.
pub fn held_part_choices(model: &Model) -> Vec<Vec<String>> {
    let choices = held_parts(model).into_iter().map(|held| arms_among(&held));
    choices.filter(|choices| choices.len() > 1).collect()
}

fn arms_among(parts: &[String]) -> Vec<String> {
    matching(parts.iter().map(String::as_str), &["shield", "sword", "axe"])
}

/// Lists the parts that each hand holds.
pub fn held_parts(model: &Model) -> Vec<Vec<String>> {
    let bones: Vec<_> = model.bones().collect();
    let hands = (0..bones.len())
        .filter(|&index| words(bones[index].name()).iter().any(|word| word.starts_with("hand")));
    let held_by = |hand: usize| {
        let names = bones.iter().filter(|bone| bone.parent() == Some(hand)).map(|bone| bone.name());
        names.filter(|&name| model.parts().any(|part| part == name)).map(str::to_owned).collect()
    };
    hands.map(held_by).collect()
}

#[cfg(test)]
mod tests {
    use super::{matching, words};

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

    #[test]
    fn the_words_that_exporters_add_to_a_clips_name_are_passed_over() {
        assert_eq!(words("Armature|Walk|Base Layer.001"), ["walk"]);
        for name in ["Armature|mixamo.com|Layer0.001", "Take 001", "ArmatureAction.002"] {
            assert!(words(name).is_empty(), "{name}");
        }
    }
}
