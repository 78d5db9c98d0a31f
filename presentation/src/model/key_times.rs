//! Chooses the times at which a clip is sampled when its keys have to be worked out anew.

use std::sync::Arc;

use super::clip::{Clip, Interpolation, Target};
use super::error::Fault;
use super::limits;

/// Keys that are further apart than this many seconds get others between them, since a chain of
/// bones does not move evenly even when each of them does.
const LONGEST_STEP: f32 = 1.0 / 23.0;
/// Keys that are closer than this many seconds count as one.
const SHORTEST_STEP: f32 = 1.0 / 250.0;

/// Returns the times at which to sample a clip's bones, and how to go from each to the next. With a
/// `density` above 1 there are about that many times as many.
pub(crate) fn key_times(clip: &Clip, density: f32) -> Result<(Arc<[f32]>, Interpolation), Fault> {
    let channels = || clip.channels.iter().filter(|it| matches!(it.target, Target::Bone(..)));
    let mut own: Vec<f32> = channels().flat_map(|it| it.times.iter().copied()).collect();
    own.sort_by(f32::total_cmp);
    own.dedup_by(|later, earlier| *later - *earlier < SHORTEST_STEP);
    if own.is_empty() {
        own.push(0.0);
    }
    if channels().all(|channel| channel.interpolation == Interpolation::Step) {
        return Ok((own.into(), Interpolation::Step));
    }
    let mut times = vec![own[0]];
    for span in own.windows(2) {
        let steps = (density * (span[1] - span[0]) / LONGEST_STEP).ceil();
        limits::RESAMPLED_KEYS.check(times.len().saturating_add(steps as usize))?;
        let between =
            (1..steps as usize).map(|it| span[0] + (span[1] - span[0]) * it as f32 / steps);
        times.extend(between.chain([span[1]]));
    }
    Ok((times.into(), Interpolation::Linear))
}
