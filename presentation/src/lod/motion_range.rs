//! Measures how far a model's clips move it: the limits of each bone and morph, and a set of sample
//! poses. Bounds and simplification both depend on these.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::model::clip::{Channel, Interpolation, Property, Target};
use crate::model::data::ModelData;
use crate::placement::Placement;

const MIN_SAMPLE_POSES: usize = 24;
const MAX_SAMPLE_POSES: usize = 96;
/// The most bone matrices over all sample poses, which bounds the cost of huge skeletons.
const MAX_SAMPLE_MATRICES: usize = 50_000;

/// The limits of a bone's local placement in every clip, and so in every blend of them.
#[derive(Clone, Copy, Debug)]
pub(super) struct BoneRange {
    pub min: Vec3,
    pub max: Vec3,
    pub largest_scale: f32,
    /// Whether the bone's rotation and scale never leave the rest pose.
    pub only_translates: bool,
}

#[derive(Debug)]
pub(super) struct MotionRange {
    /// The model-space bone matrices of several poses. The first is the reference pose, in which
    /// meshes are simplified: the rest pose, with no bone scaled to nothing. The others are samples
    /// spread over the clips.
    pub poses: Vec<Vec<Affine3A>>,
    pub bone_ranges: Vec<BoneRange>,
    /// For each morph, the largest weight at rest or in a clip, which is at least 1.
    pub morph_limits: Vec<f32>,
    /// Whether some clip changes the sign of a bone's scale, which can reverse a triangle's winding.
    pub mirrors: bool,
}

impl MotionRange {
    pub fn new(model: &ModelData) -> Self {
        let at_rest = |rest: Placement| BoneRange {
            min: rest.translation,
            max: rest.translation,
            largest_scale: rest.scale.abs().max_element(),
            only_translates: true,
        };
        let mut motion_range = Self {
            poses: Vec::new(),
            bone_ranges: model.bones.iter().map(|bone| at_rest(bone.rest)).collect(),
            morph_limits: model.morphs.iter().map(|morph| morph.rest.abs().max(1.0)).collect(),
            mirrors: false,
        };
        for channel in model.clips.iter().flat_map(|clip| &clip.channels) {
            motion_range.include_channel(model, channel);
        }
        motion_range.poses.push(motion_range.reference_pose(model));

        let clips = model.clips.len();
        let sample_count = clips.clamp(MIN_SAMPLE_POSES, MAX_SAMPLE_POSES);
        let sample_count =
            sample_count.min((MAX_SAMPLE_MATRICES / model.bones.len().max(1)).max(3));
        for sample in 0..if clips == 0 { 0 } else { sample_count } {
            let clip = &model.clips[sample * clips / sample_count];
            let phase = (0.4 + sample as f32 * 0.618_034).fract();
            motion_range.poses.push(model.bone_matrices(Some(clip), phase * clip.seconds));
        }
        motion_range.include_turned_bones(model);
        motion_range
    }

    /// Adds poses in which the bones that constraints turn are turned about each of their axes.
    fn include_turned_bones(&mut self, model: &ModelData) {
        let turned = &model.turned.bones;
        turned.iter().for_each(|&bone| self.bone_ranges[bone as usize].only_translates = false);
        for axis in Vec3::AXES.into_iter().filter(|_| !turned.is_empty()) {
            let mut pose = Vec::new();
            model.compose_skeleton(&mut pose, |bone, rest| {
                let angle = if turned.contains(&bone) { FRAC_PI_2 } else { 0.0 };
                rest.with_rotation(rest.rotation * Quat::from_axis_angle(axis, angle))
            });
            self.poses.push(pose);
        }
    }

    fn include_channel(&mut self, model: &ModelData, channel: &Channel) {
        let (bone, property) = match channel.target {
            Target::Bone(bone, property) => (bone as usize, property),
            Target::Morph(morph) => {
                let limit = &mut self.morph_limits[morph as usize];
                return visit_hull(channel, |value| *limit = limit.max(value.x.abs()));
            }
        };
        let (range, rest) = (&mut self.bone_ranges[bone], model.bones[bone].rest);
        visit_hull(channel, |value| match property {
            Property::Translation => {
                range.min = range.min.min(value.truncate());
                range.max = range.max.max(value.truncate());
            }
            Property::Rotation => {
                range.only_translates &= Quat::from_vec4(value).abs_diff_eq(rest.rotation, 1e-4);
            }
            Property::Scale => {
                let scale = value.truncate();
                range.largest_scale = range.largest_scale.max(scale.abs().max_element());
                range.only_translates &= scale.abs_diff_eq(rest.scale, 1e-4 * range.largest_scale);
                self.mirrors |= scale.cmplt(Vec3::ZERO) != rest.scale.cmplt(Vec3::ZERO);
            }
        });
    }

    fn reference_pose(&self, model: &ModelData) -> Vec<Affine3A> {
        let mut matrices = Vec::with_capacity(model.bones.len());
        model.compose_skeleton(&mut matrices, |bone, rest| {
            let largest = self.bone_ranges[bone as usize].largest_scale;
            let full_scale = if largest > 0.0 { largest } else { 1e-3 };
            let vanished = rest.scale.abs().cmplt(Vec3::splat(1e-3 * full_scale));
            Placement { scale: Vec3::select(vanished, Vec3::splat(full_scale), rest.scale), ..rest }
        });
        matrices
    }
}

/// Visits values whose convex hull holds the whole curve: its keys, and a spline's Bézier control
/// points.
fn visit_hull(channel: &Channel, mut visit: impl FnMut(Vec4)) {
    if channel.interpolation != Interpolation::CubicSpline {
        return channel.values.iter().copied().for_each(visit);
    }
    let times = &channel.times;
    for (key, values) in channel.values.chunks_exact(3).enumerate() {
        let before = times[key] - times[key.saturating_sub(1)];
        let after = times[(key + 1).min(times.len() - 1)] - times[key];
        visit(values[1]);
        visit(values[1] - values[0] * before / 3.0);
        visit(values[1] + values[2] * after / 3.0);
    }
}
