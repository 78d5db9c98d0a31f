//! Turns the user's own model into a person who idles, walks and runs.

use throng::{Animator, Civilian, Look, Model, ModelError};

/// The model is scaled to this many metres where the data gives no height.
pub(super) const HEIGHT: f32 = 1.75;
/// Each gait has its usual speed in metres a second, and the words that its clip's name may hold.
const IDLE: (f32, &[&str]) = (0.0, &["idle", "stand"]);
const WALK: (f32, &[&str]) = (1.3, &["walk"]);
const RUN: (f32, &[&str]) = (3.5, &["run", "jog", "sprint"]);

/// Returns the model's look, and a sentence that says which clips it plays.
pub(super) fn look(model: &Model) -> Result<(Look, String), ModelError> {
    let mut model = with_poses_renamed(&model.standing(HEIGHT)?.with_clips_in_place()?);
    let mut opening = "The model plays";
    let lacks_gaits = [IDLE, WALK].iter().any(|(_, words)| find_clip(&model, words).is_none());
    if lacks_gaits && model.humanoid().is_ok() {
        model = model.with_clips_from(&Civilian::mannequin().model())?;
        opening = "The model borrows the built-in civilian's clips, and plays";
    }
    let mut stops: Vec<(f32, &str)> = Vec::new();
    for (usual, words) in [IDLE, WALK, RUN] {
        let Some((index, name)) = find_clip(&model, words) else { continue };
        let measured = (usual > 0.0).then(|| model.root_motion(index).ground_speed());
        let slower = stops.last().map_or(0.0, |stop| stop.0);
        let speed = measured.filter(|&speed| speed > slower).unwrap_or(usual.max(1.5 * slower));
        stops.push((speed, name));
    }
    let look = Look::new(model.clone());
    if stops.is_empty() {
        let note = "The model is no humanoid and has no idle, walk or run clip, so it glides.";
        return Ok((look, note.to_owned()));
    }
    let clips: Vec<String> =
        stops.iter().map(|(speed, clip)| format!("{clip:?} at {speed:.1} m/s")).collect();
    let animator = Animator::blend(Civilian::SPEED, stops).match_speed();
    Ok((look.animator(animator), format!("{opening} {}.", clips.join(", "))))
}

/// Renames each clip in which a humanoid holds one pose, so that it is not taken for a gait. Libraries
/// often have a T-pose under the name of a motion that was left out.
fn with_poses_renamed(model: &Model) -> Model {
    let Ok(humanoid) = model.humanoid() else { return model.clone() };
    let mut renamed = model.clone();
    for (index, clip) in model.clips().enumerate() {
        let is_still = humanoid.bones().all(|(_, bone)| {
            let at = |share: f32| model.bone_position(bone, Some(index), share * clip.seconds());
            [0.13, 0.37, 0.61, 0.89].into_iter().all(|share| at(share).distance(at(0.0)) < 1e-4)
        });
        if is_still {
            renamed = renamed.with_clip_renamed(index, &format!("Pose {index}"));
        }
    }
    renamed
}

/// Returns the index and the name of the most plainly named clip that has the earliest of these words.
fn find_clip<'a>(model: &'a Model, words: &[&str]) -> Option<(usize, &'a str)> {
    words.iter().find_map(|word| {
        let names = model.clips().map(|clip| clip.name()).enumerate();
        names
            .filter(|(_, name)| name.to_lowercase().contains(word))
            .min_by_key(|(_, name)| name.len())
    })
}
