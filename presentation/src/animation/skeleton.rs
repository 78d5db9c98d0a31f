//! Poses a skeleton on the CPU, for attachments, bone queries and picking. It gives the same result
//! as the pose shader. Clips are blended by weight, and their rotations by normalized linear
//! interpolation (nlerp).

use glam::{Affine3A, Mat3, Mat3A, Quat, Vec2, Vec3, Vec3A, Vec4};
use smallvec::SmallVec;
use throng_geometry::{Trs, nearest_rotation, signs};

use super::constraints::solve::{Ground, Solver, scaled};
use super::constraints::{Constraints, Goals, MAX_PROBES};
use super::evaluate::{Tracks, rest_tracks};
use super::play::Playing;
use crate::instances::layout::Track;
use crate::model::Model;
use crate::model::data::ModelData;
use crate::placement::Placement;

/// A model and the tracks that pose it.
pub(crate) struct Posed<'a> {
    model: &'a ModelData,
    mask: &'a [f32],
    tracks: Tracks,
    corrections: SmallVec<[Correction; MAX_PROBES]>,
}

/// What constraints do to one bone, in the model's space: a turn about its origin, and a shift.
#[derive(Clone, Copy)]
struct Correction {
    bone: u32,
    turn: Mat3A,
    shift: Vec3A,
}

/// Which tracks and weights a bone is posed by.
#[derive(Clone, Copy, PartialEq)]
enum Sampling {
    Whole,
    /// Constraints do not see the additive clips, so that they do not undo them.
    WithoutAdditives,
    /// Every bone also counts as part of the second layer.
    AsLayer,
}

impl<'a> Posed<'a> {
    pub fn new(model: &'a Model, mask: &'a [f32], tracks: Tracks) -> Self {
        Self { model: &model.0, mask, tracks, corrections: SmallVec::new() }
    }

    /// Applies constraints to the pose. `orientation` takes the model's space to pose space, in
    /// which the `goals` and the `ground` are given.
    pub fn constrain(
        &mut self,
        constraints: &Constraints,
        orientation: Mat3A,
        goals: &Goals,
        ground: Option<Ground<impl Fn(Vec2) -> f32>>,
    ) {
        let has_layer = !constraints.layer_shares.is_empty()
            && self.clip_tracks().any(|track| track.weights[0] != track.weights[1]);
        let ground = ground.filter(|_| goals.feet_weight > 0.0);
        let back = orientation.inverse();
        if !(has_layer || ground.is_some() || goals.aims.iter().any(|aim| aim.0 > 0.0))
            || !back.is_finite()
        {
            return;
        }
        let top = Affine3A { matrix3: orientation, ..Affine3A::IDENTITY };
        let mut solver = Solver::new(constraints, self.sampler(top, Sampling::WithoutAdditives));
        if has_layer {
            solver.align_layer(self.sampler(top, Sampling::AsLayer));
        }
        if let Some(ground) = &ground {
            solver.plant_feet(goals.feet_weight, ground);
        }
        for (chain, &(weight, target)) in constraints.aims.iter().zip(&goals.aims) {
            if weight > 0.0 {
                solver.aim(chain, target, weight);
            }
        }
        let moving = constraints.probes.iter().enumerate().filter(|(_, probe)| probe.moves_bone);
        self.corrections = moving
            .map(|(index, probe)| {
                let (turn, shift) = solver.correction(index);
                let turn = back * Mat3A::from_quat(turn) * orientation;
                Correction { bone: probe.bone, turn, shift: back * Vec3A::from(shift) }
            })
            .collect();
    }

    /// Gives a function from a bone to its matrix under `top`. It samples each ancestor only once.
    fn sampler(&self, top: Affine3A, sampling: Sampling) -> impl FnMut(u32) -> Affine3A {
        let mut known = SmallVec::<[(u32, Affine3A); 32]>::new();
        move |bone| {
            let (mut path, mut matrix) = (SmallVec::<[u32; 32]>::new(), top);
            for bone in self.ancestry(bone) {
                if let Some(&(_, found)) = known.iter().find(|it| it.0 == bone) {
                    matrix = found;
                    break;
                }
                path.push(bone);
            }
            for bone in path.into_iter().rev() {
                matrix *= self.blend_bone(bone, sampling).to_affine();
                known.push((bone, matrix));
            }
            matrix
        }
    }

    fn corrected(&self, bone: u32, matrix: Affine3A) -> Affine3A {
        self.corrections.iter().find(|it| it.bone == bone).map_or(matrix, |it| Affine3A {
            matrix3: it.turn * matrix.matrix3,
            translation: matrix.translation + it.shift,
        })
    }

    pub fn rest(model: &'a Model) -> Self {
        Self::new(model, &[], rest_tracks())
    }

    /// Says whether it is the rest pose, with no morph weight set.
    pub fn is_rest(&self) -> bool {
        matches!(self.tracks[..], [Track { source: Track::REST, .. }])
            && self.corrections.is_empty()
    }

    fn clip_tracks(&self) -> impl Iterator<Item = &Track> {
        self.tracks.iter().take_while(|track| track.source & Track::MORPH == 0)
    }

    /// Lists the index of each clip in the pose. The rest pose's index is no clip's.
    #[inline]
    pub fn clips(&self) -> impl Iterator<Item = u32> {
        self.clip_tracks().map(|track| track.source)
    }

    /// Lists the clips in the pose, with their times and weights.
    pub fn playing(self) -> impl Iterator<Item = Playing<'a>> {
        (0..self.tracks.len()).filter_map(move |index| {
            let track = self.tracks[index];
            let [weight, layer_weight] = track.weights.map(|weight| f32::from(weight) / 65_535.0);
            let added = track.additive_clip();
            let clip = &self.model.clips.get(added.unwrap_or(track.source) as usize)?.name;
            Some(Playing {
                clip,
                time: track.value,
                weight,
                layer_weight,
                is_additive: added.is_some(),
            })
        })
    }

    /// Returns a morph's weight: the one that the program set, or else the blend of the clips.
    pub fn morph(&self, morph: u32) -> f32 {
        if let Some(set) = self.tracks.iter().rfind(|track| track.source == Track::MORPH | morph) {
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
        if self.corrections.is_empty() {
            return self
                .chain(bone)
                .fold(Affine3A::IDENTITY, |below, local| local.to_affine() * below);
        }
        let path: SmallVec<[u32; 32]> = self.ancestry(bone).collect();
        path.into_iter().rev().fold(Affine3A::IDENTITY, |above, bone| {
            self.corrected(bone, above * self.blend_bone(bone, Sampling::Whole).to_affine())
        })
    }

    /// Returns where a bone is after `base` has placed the model, and which way it faces. Its size
    /// is left out, but a mirrored bone has an x scale of -1.
    pub fn unscaled_bone(&self, bone: u32, base: &Affine3A) -> Trs {
        let matrix = *base * self.bone_matrix(bone);
        // A bone that is scaled to nothing has no axes left, so its chain is composed at full size.
        let at_full_size = || {
            let axes = self.chain(bone).fold(Mat3A::IDENTITY, |below, local| {
                Placement { scale: signs(local.scale), ..local }.to_affine().matrix3 * below
            });
            orientation(base.matrix3 * axes).or_else(|| orientation(axes))
        };
        let (rotation, scale) = orientation(matrix.matrix3)
            .or_else(at_full_size)
            .unwrap_or((Quat::IDENTITY, Vec3::ONE));
        Trs { translation: matrix.translation.into(), rotation, scale }
    }

    /// Lists the placement of a bone relative to its parent, and then those of its ancestors.
    fn chain(&self, bone: u32) -> impl Iterator<Item = Placement> {
        self.ancestry(bone).map(|bone| self.blend_bone(bone, Sampling::Whole))
    }

    /// Lists a bone and then its ancestors.
    fn ancestry(&self, bone: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(bone), |&bone| self.model.bones[bone as usize].parent)
    }

    /// Replaces `matrices` with one for each bone, from its space to the model's.
    pub fn bone_matrices(&self, matrices: &mut Vec<Affine3A>) {
        matrices.clear();
        for (bone, data) in (0..).zip(&self.model.bones) {
            let local = self.blend_bone(bone, Sampling::Whole).to_affine();
            let matrix = data.parent.map_or(local, |parent| matrices[parent as usize] * local);
            matrices.push(self.corrected(bone, matrix));
        }
    }

    /// Blends the clips into one bone's placement relative to its parent.
    fn blend_bone(&self, bone: u32, sampling: Sampling) -> Placement {
        let rest = self.model.bones[bone as usize].rest;
        let own_mask = self.mask.get(bone as usize).copied().unwrap_or(0.0);
        let mask_weight = if sampling == Sampling::AsLayer { 1.0 } else { own_mask };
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
        let mut blended = Placement {
            translation: translation / total,
            rotation: Quat::from_vec4(rotation.normalize_or(Vec4::W)),
            scale: scale / total,
        };
        for track in self.tracks.iter().skip(1).filter(|_| sampling == Sampling::Whole) {
            let Some(clip) = track.additive_clip() else { continue };
            let [outside, inside] = track.weights.map(|weight| f32::from(weight) / 65_535.0);
            let weight = outside + (inside - outside) * mask_weight;
            let [first, now] = [0.0, track.value]
                .map(|time| self.model.clips[clip as usize].bone(bone, rest, time));
            blended.translation += weight * (now.translation - first.translation);
            blended.rotation *= scaled(first.rotation.conjugate() * now.rotation, weight);
            blended.scale += weight * (now.scale - first.scale);
        }
        blended
    }
}

/// Splits the directions of three axes into a rotation and a scale that may mirror x. Axes that lie
/// in a plane have neither.
fn orientation(axes: Mat3A) -> Option<(Quat, Vec3)> {
    let [x, y, z] =
        [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| Vec3::from(axis.normalize_or_zero()));
    let volume = x.dot(y.cross(z));
    let unmirrored = Mat3::from_cols(x * volume.signum(), y, z);
    // Nearly all bones have no shear, and need no decomposition.
    let rotation = if volume.abs() > 1.0 - 1e-6 {
        Quat::from_mat3(&unmirrored).normalize()
    } else {
        nearest_rotation(unmirrored)?
    };
    Some((rotation, Vec3::new(volume.signum(), 1.0, 1.0)))
}
