//! Measures the ground speed of a gait that plays in place, as the most usual speed of the soles
//! while they are planted.

use glam::Vec3;

use super::tracker::Tracker;
use crate::model::clip::Clip;
use crate::model::skeleton::{BonePoint, mean, position_of};

/// No creature is judged by more feet than this.
const MOST_FEET: usize = 64;

/// Returns the speed, and the direction in which the feet push the body.
pub(super) fn by_feet(tracker: &Tracker, clip: &Clip) -> (f32, Vec3) {
    let soles = soles(tracker);
    let track = tracker.sample(clip, |pose| Vec::from_iter(soles.iter().map(|it| it.at(pose))));
    let mut steps: Vec<(f32, f32, Vec3)> = Vec::new();
    for step in track.windows(2) {
        steps.extend(step[0].1.iter().zip(&step[1].1).map(|(&from, &to)| {
            let height = from.dot(tracker.up).max(to.dot(tracker.up));
            (
                height,
                tracker.level(to - from).length() / (step[1].0 - step[0].0),
                tracker.level(from - to),
            )
        }));
    }
    steps.retain(|(height, speed, _)| height.is_finite() && speed.is_finite());
    steps.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some(&(ground, ..)) = steps.get(track.len() / 10) else { return (0.0, Vec3::ZERO) };
    let planted = steps.iter().take_while(|step| step.0 <= ground + 0.04 * tracker.size);
    let mut speeds: Vec<f32> = planted.clone().map(|step| step.1).collect();
    speeds.sort_by(f32::total_cmp);
    // A foot also rolls and scuffs, so this takes the middle of the narrowest half of the speeds.
    let width = |half: &[f32]| half[half.len() - 1] - half[0];
    let half = speeds.windows(speeds.len() / 2 + 1).min_by(|a, b| width(a).total_cmp(&width(b)));
    let Some(half) = half.filter(|half| half[half.len() / 2] > 0.08 * tracker.size) else {
        return (0.0, Vec3::ZERO);
    };
    let usual = planted.filter(|step| (half[0]..=half[half.len() - 1]).contains(&step.1));
    (half[half.len() / 2], usual.map(|step| step.2).sum::<Vec3>().normalize_or_zero())
}

/// Returns the points on which the model stands: a humanoid's heels and the balls of its feet, or
/// the underside of each bone that rests on the ground.
fn soles(tracker: &Tracker) -> Vec<BonePoint> {
    let skeleton = tracker.skeleton;
    if let Some(rig) = &tracker.rig {
        return rig.soles.as_flattened().to_vec();
    }
    let has_mesh = !skeleton.model.primitives.is_empty();
    let lowest_bone = skeleton.bones().filter(|&bone| skeleton.children[bone].is_empty());
    let lowest_bone =
        lowest_bone.map(|it| skeleton.rest[it].translation.y).fold(f32::MAX, f32::min);
    let reach = if has_mesh { skeleton.model.min.y } else { lowest_bone } + 0.1 * tracker.size;
    let sole = |bone: usize| {
        let tip = (!has_mesh && skeleton.children[bone].is_empty())
            .then(|| position_of(&skeleton.rest[bone]));
        let low = skeleton.points_on(bone, &skeleton.rest).chain(tip).filter(|it| it.y < reach);
        Some(BonePoint::new(bone, &skeleton.rest, mean(low)?))
    };
    skeleton.bones().filter_map(sole).take(MOST_FEET).collect()
}
