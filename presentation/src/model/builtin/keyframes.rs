//! Turns poses into clips. Key poses are joined by monotone cubic Hermite
//! interpolation, and solved at a fixed rate.

use glam::Vec3;

use super::ik::{GUARD_POSE, IkPose};
use super::skeleton::{BONE_COUNT, HIPS, SIDES};
use crate::model::build::clip::{ClipBuilder, Keys};
use crate::placement::Placement;

/// Makes a clip by sampling `motion` at `rate` keys a second. `motion` is given the share of the
/// clip that has passed.
pub(super) fn sampled_clip(
    name: &str,
    seconds: f32,
    rate: f32,
    motion: impl Fn(f32) -> IkPose,
) -> ClipBuilder {
    let rotating = (0..BONE_COUNT).filter(|&bone| SIDES.iter().all(|side| side.arm[3] != bone));
    let frames = (seconds * rate).round() as u16;
    baked_clip(name, seconds, frames, (&[HIPS], rotating), |share| motion(share).solve())
}

/// Makes a clip of any skeleton from `frames` equal steps of `bones`, which gives each bone's local
/// placement at a share of the clip. Only the `moving` and `rotating` bones get keys.
pub(super) fn baked_clip<Bones: AsRef<[Placement]>>(
    name: &str,
    seconds: f32,
    frames: u16,
    (moving, rotating): (&[usize], impl Iterator<Item = usize>),
    bones: impl Fn(f32) -> Bones,
) -> ClipBuilder {
    let shares = (0..=frames).map(|frame| f32::from(frame) / f32::from(frames));
    let poses: Vec<_> = shares.map(|share| (share * seconds, bones(share))).collect();
    let keys = |bone: usize| poses.iter().map(move |(time, pose)| (*time, pose.as_ref()[bone]));
    let clip = moving.iter().fold(ClipBuilder::new(name), |clip, &bone| {
        clip.translation(bone, Keys::linear(keys(bone).map(|(time, it)| (time, it.translation))))
    });
    rotating.fold(clip, |clip, bone| {
        clip.rotation(bone, Keys::linear(keys(bone).map(|(time, it)| (time, it.rotation))))
    })
}

/// Makes a clip that passes smoothly through key poses, each at its time in seconds.
pub(super) fn keyframed_clip(name: &str, keys: &[(f32, IkPose)]) -> ClipBuilder {
    let last = keys.len() - 1;
    let times: Vec<f32> = keys.iter().map(|key| key.0).collect();
    let values: Vec<Vec<Vec3>> =
        keys.iter().map(|&(_, mut pose)| pose.vectors().map(|it| *it).collect()).collect();
    // The harmonic mean of the slopes on either side never overshoots, so planted feet stay put.
    let tangent = |key: usize, index: usize| {
        if key == 0 || key == last {
            return Vec3::ZERO;
        }
        let slope =
            |at: usize| (values[at + 1][index] - values[at][index]) / (times[at + 1] - times[at]);
        let (before, after) = (slope(key - 1), slope(key));
        let mean = 2.0 * before * after / (before + after);
        Vec3::select((before * after).cmpgt(Vec3::ZERO), mean, Vec3::ZERO)
    };
    sampled_clip(name, times[last], 60.0, |share| {
        let time = share * times[last];
        let next = times.partition_point(|&key| key <= time).min(last);
        let (key, mut pose) = (next - 1, GUARD_POSE);
        let span = times[next] - times[key];
        for (index, vector) in pose.vectors().enumerate() {
            let [from, to] = [key, next].map(|at| (values[at][index], span * tangent(at, index)));
            *vector = hermite(from, to, (time - times[key]) / span);
        }
        pose
    })
}

/// Evaluates the cubic Hermite curve between two ends, each a value and its tangent.
pub(super) fn hermite(
    (from, out_tangent): (Vec3, Vec3),
    (to, in_tangent): (Vec3, Vec3),
    t: f32,
) -> Vec3 {
    from.lerp(to, t * t * (3.0 - 2.0 * t))
        + t * (1.0 - t) * ((1.0 - t) * out_tangent - t * in_tangent)
}
