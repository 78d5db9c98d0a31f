//! Turns the user's own model into a person who idles, walks and runs.

use throng::{Animator, Civilian, Look, Model};

/// The model is scaled to this many metres where the data gives no height.
pub(super) const HEIGHT: f32 = 1.75;
/// Each gait has its usual speed in metres a second, and the words that its clip's name may hold.
const GAITS: [(f32, &[&str]); 3] =
    [(0.0, &["idle", "stand"]), (1.3, &["walk"]), (3.5, &["run", "jog", "sprint"])];

/// Returns the model's look, and a sentence that says which clips it plays.
pub(super) fn look(model: &Model) -> (Look, String) {
    let clip_for = |words: &[&str]| {
        let names = || model.clips().map(|clip| clip.name());
        let shortest_with = |word: &&str| {
            names().filter(|name| name.to_lowercase().contains(word)).min_by_key(|name| name.len())
        };
        words.iter().find_map(shortest_with)
    };
    let stops: Vec<(f32, &str)> =
        GAITS.iter().filter_map(|&(speed, words)| Some((speed, clip_for(words)?))).collect();
    let look = Look::new(model.clone()).height(HEIGHT);
    if stops.is_empty() {
        return (look, "The model has no idle, walk or run clip, so it glides.".to_owned());
    }
    let clips: Vec<String> =
        stops.iter().map(|(speed, clip)| format!("{clip:?} at {speed} m/s")).collect();
    let animator = Animator::blend(Civilian::SPEED, stops).match_speed();
    (look.animator(animator), format!("The model plays {}.", clips.join(", ")))
}
