//! Poses a skeleton on the CPU, for attachments, bone queries and picking. It gives the same result
//! as the pose shader. Clips are blended by weight, and their rotations by normalized linear
//! interpolation (nlerp).

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::play::Playing;
use crate::instances::layout::{Pose, Track};
use crate::model::Model;
use crate::model::data::ModelData;
use crate::placement::Placement;

/// A model and the tracks that pose it.
pub(crate) struct Posed<'a> {
    model: &'a ModelData,
    mask: &'a [f32],
    /// The only track of a pose that is not blended.
    single: [Track; 1],
    /// The tracks of a blended pose, with clips before morphs. It is empty for any other pose.
    mixed: &'a [Track],
}

impl<'a> Posed<'a> {
    /// `tracks` is the track list of the figure's chunk, which a blended `pose` points into.
    pub fn new(model: &'a Model, mask: &'a [f32], pose: Pose, tracks: &'a [Track]) -> Self {
        let single = [Track {
            source: pose.source,
            value: f32::from_bits(pose.time_or_first_track),
            weights: [u16::MAX; 2],
        }];
        let mixed = match pose.source.checked_sub(Pose::MIXED) {
            Some(count) => &tracks[pose.time_or_first_track as usize..][..count as usize],
            None => &[],
        };
        Self { model: &model.0, mask, single, mixed }
    }

    pub fn rest(model: &'a Model) -> Self {
        Self::new(model, &[], Pose::REST, &[])
    }

    fn tracks(&self) -> &[Track] {
        if self.mixed.is_empty() { &self.single } else { self.mixed }
    }

    fn clip_tracks(&self) -> impl Iterator<Item = &Track> {
        self.tracks().iter().take_while(|track| track.source & Track::MORPH == 0)
    }

    /// Lists the index of each clip in the pose. The rest pose's index is no clip's.
    #[inline]
    pub fn clips(&self) -> impl Iterator<Item = u32> {
        self.clip_tracks().map(|track| track.source)
    }

    /// Lists the clips in the pose, with their times and weights.
    pub fn playing(self) -> impl Iterator<Item = Playing<'a>> {
        (0..self.tracks().len()).filter_map(move |index| {
            let track = self.tracks()[index];
            let [weight, layer_weight] = track.weights.map(|weight| f32::from(weight) / 65_535.0);
            let clip = &self.model.clips.get(track.source as usize)?.name;
            Some(Playing { clip, time: track.value, weight, layer_weight })
        })
    }

    /// Returns a morph's weight: the one that the program set, or else the blend of the clips.
    pub fn morph(&self, morph: u32) -> f32 {
        if let Some(set) = self.tracks().iter().rfind(|track| track.source == Track::MORPH | morph)
        {
            return set.value;
        }
        let rest = self.model.morphs[morph as usize].rest;
        let sample = |track: &Track| {
            self.model
                .clips
                .get(track.source as usize)
                .map_or(rest, |clip| clip.morph(morph, rest, track.value))
        };
        self.clip_tracks().map(|track| sample(track) * f32::from(track.weights[0]) / 65_535.0).sum()
    }

    /// Returns the matrix from a bone's space to the model's. It samples only the bone and its
    /// ancestors.
    pub fn bone_matrix(&self, bone: u32) -> Affine3A {
        let chain =
            std::iter::successors(Some(bone), |&bone| self.model.bones[bone as usize].parent);
        chain.fold(Affine3A::IDENTITY, |below, bone| self.blend_bone(bone).to_affine() * below)
    }

    /// Replaces `matrices` with one for each bone, from its space to the model's.
    pub fn bone_matrices(&self, matrices: &mut Vec<Affine3A>) {
        self.model.compose_skeleton(matrices, |bone, _| self.blend_bone(bone));
    }

    /// Blends the clips into one bone's placement relative to its parent.
    fn blend_bone(&self, bone: u32) -> Placement {
        let rest = self.model.bones[bone as usize].rest;
        let mask_weight = self.mask.get(bone as usize).copied().unwrap_or(0.0);
        let (mut translation, mut rotation, mut scale, mut total) =
            (Vec3::ZERO, Vec4::ZERO, Vec3::ZERO, 0.0);
        for track in self.clip_tracks() {
            let [outside, inside] = track.weights.map(f32::from);
            let weight = outside + (inside - outside) * mask_weight;
            if weight == 0.0 {
                continue;
            }
            let sample = self
                .model
                .clips
                .get(track.source as usize)
                .map_or(rest, |clip| clip.bone(bone, rest, track.value));
            let sample_rotation = Vec4::from(sample.rotation);
            translation += sample.translation * weight;
            rotation += sample_rotation
                * if rotation.dot(sample_rotation) < 0.0 { -weight } else { weight };
            scale += sample.scale * weight;
            total += weight;
        }
        Placement {
            translation: translation / total,
            rotation: Quat::from_vec4(rotation.normalize_or(Vec4::W)),
            scale: scale / total,
        }
    }
}
