//! Retargets a clip one pose at a time, at times that keep all of its motion.

use glam::Affine3A;

use super::baker::Baker;
use super::names::match_morphs;
use crate::model::clip::{Channel, Clip, Target};
use crate::model::data::ModelData;
use crate::model::error::Fault;
use crate::model::key_times::key_times;
use crate::model::limits;

/// Gives each of `source`'s clips to `target`. `add_key` is given a pose of the source in model
/// space, and adds the target's pose to the baker. Morph targets are matched by name.
pub(super) fn resample_clips(
    source: &ModelData,
    target: &ModelData,
    mut baker: Baker,
    add_key: impl Fn(&[Affine3A], &mut Baker) -> Result<(), Fault>,
) -> Result<Vec<Clip>, Fault> {
    let morphs = match_morphs(source, target);
    let (mut pose, mut keys, mut visits) = (Vec::new(), 0_usize, 0_usize);
    let mut resample = |clip: &Clip| {
        let (times, interpolation) = key_times(clip, baker.key_density())?;
        keys = keys.saturating_add(times.len().saturating_mul(baker.width()));
        limits::RESAMPLED_KEYS.check(keys)?;
        let bones = source.bones.len() + target.bones.len();
        visits = visits.saturating_add(times.len().saturating_mul(bones));
        limits::KEYS.check(visits)?;
        for &time in times.iter() {
            source.compose_skeleton(&mut pose, |bone, rest| clip.bone(bone, rest, time));
            add_key(&pose, &mut baker)?;
        }
        let mut channels = baker.take_channels(&times, interpolation)?;
        channels.extend(clip.channels.iter().filter_map(|channel| {
            let Target::Morph(morph) = channel.target else { return None };
            Some(Channel { target: Target::Morph(morphs[morph as usize]?), ..channel.clone() })
        }));
        Ok(Clip { seconds: clip.seconds, ..Clip::from_channels(clip.name.clone(), channels) })
    };
    let place = |clip: &Clip, fault: Fault| fault.at(format_args!("clip \"{}\"", clip.name));
    source.clips.iter().map(|clip| resample(clip).map_err(|fault| place(clip, fault))).collect()
}
