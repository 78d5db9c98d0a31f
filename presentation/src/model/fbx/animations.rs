//! Reads an FBX file's takes as clips. ufbx bakes their layers, Euler angles, pivots and curves to
//! linear keys of translation, rotation and scale.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec4;
use ufbx::{AnimStack, BakeOpts, BakedAnim, BakedVec3};

use super::document::{Document, allocator, fault_of, place};
use super::math;
use super::skeleton::Skeleton;
use crate::model::clip::{
    Channel, Clip, Interpolation, Property, Target, check_times, check_values,
};
use crate::model::error::{Fault, sanitize_name};

/// Curves are sampled this many times a second if the file has a lower frame rate, or a wild one.
const FALLBACK_RATE: f64 = 48.0;

/// `morphs` maps a blend shape channel's `element_id` to its morph. Takes that move nothing are left
/// out, such as the `Take 001` beside the one clip of a file from Mixamo.
pub(super) fn read_clips(
    document: &Document,
    skeleton: &Skeleton,
    morphs: &HashMap<u32, u32>,
) -> Result<Vec<Arc<Clip>>, Fault> {
    let mut clips = Vec::new();
    for take in &document.scene.anim_stacks {
        let clip = read_clip(document, skeleton, morphs, take);
        let clip = clip.map_err(|fault| fault.at(place("take", &take.element)))?;
        clips.extend(clip.filter(|clip| !clip.channels.is_empty()).map(Arc::new));
    }
    Ok(clips)
}

fn read_clip(
    document: &Document,
    skeleton: &Skeleton,
    morphs: &HashMap<u32, u32>,
    take: &AnimStack,
) -> Result<Option<Clip>, Fault> {
    let Some(baked) = bake(document, take)? else { return Ok(None) };
    let (start, end) = span(take, &baked);
    let seconds = (end - start) as f32;
    let mut channels = Vec::new();
    let mut add = |target, keys: Vec<(f64, Vec4)>| {
        document.budget.data(keys.len() + 8, size_of::<f32>() + size_of::<Vec4>())?;
        document.budget.keys(keys.len())?;
        let times: Arc<[f32]> = keys.iter().map(|key| (key.0 - start) as f32).collect();
        let values: Arc<[Vec4]> = keys.iter().map(|key| key.1).collect();
        if !keys.is_empty() {
            check_times(&times).and_then(|()| check_values(&values))?;
            let channel = Channel { target, interpolation: Interpolation::Linear, times, values };
            channels.push(cropped(&channel, seconds));
        }
        Ok::<(), Fault>(())
    };
    let vectors = |keys: &[BakedVec3], factor: f32| {
        keys.iter().map(|key| (key.time, (factor * math::vec3(key.value)).extend(0.0))).collect()
    };
    for node in &baked.nodes {
        let Some(bone) = skeleton.bone(node.typed_id) else { continue };
        let rotations = node.rotation_keys.iter().map(|key| (key.time, math::quat(key.value)));
        add(Target::Bone(bone, Property::Translation), vectors(&node.translation_keys, 1.0))?;
        add(Target::Bone(bone, Property::Rotation), rotations.collect())?;
        add(Target::Bone(bone, Property::Scale), vectors(&node.scale_keys, 1.0))?;
    }
    for element in &baked.elements {
        let percent = element.props.iter().find(|property| property.name == "DeformPercent");
        if let (Some(&morph), Some(percent)) = (morphs.get(&element.element_id), percent) {
            add(Target::Morph(morph), vectors(&percent.keys, 0.01))?;
        }
    }
    if !seconds.is_finite() {
        return Err(Fault::invalid("its length is infinite"));
    }
    Ok(Some(Clip { seconds, ..Clip::from_channels(sanitize_name(&take.element.name), channels) }))
}

/// Bakes a take, or returns `None` if it has no keys.
fn bake(document: &Document, take: &AnimStack) -> Result<Option<ufbx::BakedAnimRoot>, Fault> {
    let (scene, budget) = (&document.scene, &document.budget);
    // Takes can share their curves, so the work of baking is charged before it is done.
    let mut keys = 0_usize;
    for layer in &take.layers {
        budget.data(1 + layer.anim_props.len(), size_of::<Channel>())?;
        let curves = layer.anim_props.iter().flat_map(|it| it.anim_value.curves.iter().flatten());
        keys = curves.fold(keys, |sum, curve| sum.saturating_add(curve.keyframes.len()));
    }
    if keys == 0 {
        return Ok(None);
    }
    budget.data(keys, take.layers.len())?;
    budget.data(scene.nodes.len(), size_of::<usize>())?;
    let rate = scene.settings.frames_per_second;
    let options = BakeOpts {
        temp_allocator: allocator(budget),
        result_allocator: allocator(budget),
        resample_rate: if (30.0..=120.0).contains(&rate) { rate } else { FALLBACK_RATE },
        key_reduction_enabled: true,
        key_reduction_rotation: true,
        ..BakeOpts::default()
    };
    ufbx::bake_anim(scene, &take.anim, options).map(Some).map_err(|it| fault_of(&it, budget))
}

/// Returns when a take starts and ends on the file's timeline. If it states no span, or one that
/// misses its keys, it spans those.
fn span(take: &AnimStack, baked: &BakedAnim) -> (f64, f64) {
    let (first, last) = (baked.key_time_min, baked.key_time_max);
    let misses_keys = first < last && (take.time_end <= first || last <= take.time_begin);
    if take.time_begin < take.time_end && !misses_keys {
        (take.time_begin, take.time_end)
    } else {
        (first, last.max(first))
    }
}

/// Keeps what a channel does from 0 to `seconds`. Takes that were cut from one timeline often hold
/// all of its keys.
fn cropped(channel: &Channel, seconds: f32) -> Channel {
    let keys = channel.times.iter().copied().zip(channel.values.iter().copied());
    let mut keys: Vec<(f32, Vec4)> = keys.filter(|key| 0.0 < key.0 && key.0 < seconds).collect();
    keys.insert(0, (0.0, channel.sample(0.0)));
    keys.push((seconds, channel.sample(seconds)));
    let times = keys.iter().map(|key| key.0).collect();
    Channel { times, values: keys.iter().map(|key| key.1).collect(), ..channel.clone() }
}
