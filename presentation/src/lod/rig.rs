//! How far a model's clips move it.

use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::model::clip::{Channel, Interpolation, Property, Target};
use crate::model::data::ModelData;
use crate::placement::Placement;

const FEWEST_PROBES: usize = 24;
const MOST_PROBES: usize = 96;
/// Bone matrices over all probes, which bounds the cost of huge skeletons.
const PROBE_BUDGET: usize = 50_000;

/// What holds a bone's local placement in every clip, and so in every blend of them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Travel {
    pub min: Vec3,
    pub max: Vec3,
    pub largest_scale: f32,
    /// Its rotation and scale never leave the rest pose.
    pub is_stiff: bool,
}

#[derive(Debug)]
pub(super) struct Rig {
    /// Bone matrices. The first pose is the reference in which meshes are simplified: the rest
    /// pose, with no bone scaled to nothing. The others are probes, spread over the clips.
    pub poses: Vec<Vec<Affine3A>>,
    pub travels: Vec<Travel>,
    /// For each morph, the largest weight at rest or in a clip, and at least 1.
    pub morph_limits: Vec<f32>,
    /// Some clip turns a bone inside out, so winding cannot tell a triangle's front.
    pub mirrors: bool,
}

impl Rig {
    pub fn new(model: &ModelData) -> Self {
        let still = |rest: Placement| Travel {
            min: rest.translation,
            max: rest.translation,
            largest_scale: rest.scale.abs().max_element(),
            is_stiff: true,
        };
        let mut rig = Self {
            poses: Vec::new(),
            travels: model.bones.iter().map(|bone| still(bone.rest)).collect(),
            morph_limits: model.morphs.iter().map(|morph| morph.rest.abs().max(1.0)).collect(),
            mirrors: false,
        };
        for channel in model.clips.iter().flat_map(|clip| &clip.channels) {
            rig.widen(model, channel);
        }
        rig.poses.push(rig.reference(model));

        let clips = model.clips.len();
        let probes = clips.clamp(FEWEST_PROBES, MOST_PROBES);
        let probes = probes.min((PROBE_BUDGET / model.bones.len().max(1)).max(3));
        for probe in 0..if clips == 0 { 0 } else { probes } {
            let clip = &model.clips[probe * clips / probes];
            let phase = (0.4 + probe as f32 * 0.618_034).fract();
            rig.poses.push(model.bone_matrices(Some(clip), phase * clip.seconds));
        }
        rig
    }

    fn widen(&mut self, model: &ModelData, channel: &Channel) {
        let (bone, property) = match channel.target {
            Target::Bone(bone, property) => (bone as usize, property),
            Target::Morph(morph) => {
                let limit = &mut self.morph_limits[morph as usize];
                return each_extreme(channel, |value| *limit = limit.max(value.x.abs()));
            }
        };
        let (travel, rest) = (&mut self.travels[bone], model.bones[bone].rest);
        each_extreme(channel, |value| match property {
            Property::Translation => {
                travel.min = travel.min.min(value.truncate());
                travel.max = travel.max.max(value.truncate());
            }
            Property::Rotation => {
                travel.is_stiff &= Quat::from_vec4(value).abs_diff_eq(rest.rotation, 1e-4);
            }
            Property::Scale => {
                let scale = value.truncate();
                travel.largest_scale = travel.largest_scale.max(scale.abs().max_element());
                travel.is_stiff &= scale.abs_diff_eq(rest.scale, 1e-4 * travel.largest_scale);
                let hand = scale.element_product();
                self.mirrors |= hand != 0.0 && (hand < 0.0) != (rest.scale.element_product() < 0.0);
            }
        });
    }

    fn reference(&self, model: &ModelData) -> Vec<Affine3A> {
        let mut matrices: Vec<Affine3A> = Vec::with_capacity(model.bones.len());
        for (bone, travel) in model.bones.iter().zip(&self.travels) {
            let grown = if travel.largest_scale > 0.0 { travel.largest_scale } else { 1e-3 };
            let vanished = bone.rest.scale.abs().cmplt(Vec3::splat(1e-3 * grown));
            let scale = Vec3::select(vanished, Vec3::splat(grown), bone.rest.scale);
            let local = Placement { scale, ..bone.rest }.to_affine();
            matrices.push(bone.parent.map_or(local, |parent| matrices[parent as usize] * local));
        }
        matrices
    }
}

/// Visits values whose hull holds the whole curve: its keys, and a spline's control points.
fn each_extreme(channel: &Channel, mut visit: impl FnMut(Vec4)) {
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
