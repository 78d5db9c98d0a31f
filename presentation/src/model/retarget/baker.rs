//! Turns poses that are given in model space into a clip's channels, by forward kinematics with
//! some bones pinned to others than their parents.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::model::clip::{Channel, Interpolation, Property, Target, check_values};
use crate::model::error::Fault;
use crate::model::skeleton::{BonePoint, Skeleton, rotation_of};
use crate::placement::Placement;

/// A bone whose rotation in model space is given for each key.
pub(super) struct Driven {
    pub bone: usize,
    pub position: Position,
}

/// What decides where a driven bone is.
#[derive(Clone, Copy)]
pub(super) enum Position {
    /// It stays where it rests on its parent.
    Parent,
    /// It is at a point on another bone, as a foot that is parented to a control is on the shin.
    Pinned(BonePoint),
    /// It is at this point in model space.
    Free(Vec3),
}

pub(super) struct Baker<'a> {
    skeleton: &'a Skeleton<'a>,
    driven: Vec<Driven>,
    /// The driven bones and their ancestors, each after those that it depends on, with each one's
    /// index in `driven`.
    order: Vec<(usize, Option<usize>)>,
    /// The indices in `driven` of the bones with a position of their own and no such ancestor.
    independent: Vec<usize>,
    /// The last pose, in model space.
    pub pose: Vec<Affine3A>,
    /// The keys so far of each driven bone, relative to its parent.
    keys: Vec<Vec<(Vec3, Quat)>>,
}

impl<'a> Baker<'a> {
    pub fn new(skeleton: &'a Skeleton<'a>, driven: Vec<Driven>) -> Result<Self, Fault> {
        let mut index_of = vec![None; skeleton.rest.len()];
        driven.iter().enumerate().for_each(|(index, it)| index_of[it.bone] = Some(index));
        let position =
            |bone: usize| index_of[bone].map_or(Position::Parent, |it| driven[it].position);
        let (mut order, mut placed) = (Vec::new(), vec![false; index_of.len()]);
        for first in &driven {
            let mut waiting = vec![first.bone];
            while let Some(&bone) = waiting.last() {
                let pin =
                    if let Position::Pinned(pin) = position(bone) { Some(pin.bone) } else { None };
                match skeleton.parent(bone).into_iter().chain(pin).find(|&it| !placed[it]) {
                    Some(_) if waiting.len() > placed.len() => {
                        let name = skeleton.name(first.bone);
                        return Err(Fault::invalid(format_args!(
                            "the bone map makes \"{name}\" follow a bone that hangs from it"
                        )));
                    }
                    Some(needed) => waiting.push(needed),
                    None => {
                        if !std::mem::replace(&mut placed[bone], true) {
                            order.push((bone, index_of[bone]));
                        }
                        waiting.pop();
                    }
                }
            }
        }
        let moves = |bone: usize| !matches!(position(bone), Position::Parent);
        let is_independent =
            |bone: usize| moves(bone) && !skeleton.lineage(bone).skip(1).any(moves);
        let independent = (0..driven.len()).filter(|&it| is_independent(driven[it].bone)).collect();
        let keys = vec![Vec::new(); driven.len()];
        Ok(Self { skeleton, driven, order, independent, pose: skeleton.rest.clone(), keys })
    }

    /// Returns the number of channels that each key adds to, at the least.
    pub fn width(&self) -> usize {
        self.driven.len()
    }

    /// Returns how closely keys must be spaced. Between keys, a pinned bone moves in a straight line
    /// while the point that it is pinned to swings in an arc.
    pub fn key_density(&self) -> f32 {
        let pinned = self.driven.iter().any(|it| matches!(it.position, Position::Pinned(_)));
        if pinned { 3.0 } else { 1.0 }
    }

    /// Forgets the last key.
    pub fn remove_last_key(&mut self) {
        self.keys.iter_mut().for_each(|keys| keys.truncate(keys.len().saturating_sub(1)));
    }

    /// Adds a key. `place` is given an index among the driven bones, and returns that bone's
    /// rotation in model space and how far it is from its [`Position`].
    pub fn add_key(&mut self, place: impl Fn(usize) -> (Quat, Vec3)) {
        for &(bone, index) in &self.order {
            let above = self.parent_matrix(bone);
            let mut local = self.skeleton.model.bones[bone].rest;
            if let Some(index) = index {
                let (rotation, displacement) = place(index);
                let mirroring = rotation_of(&Affine3A::from_scale(local.scale));
                local.rotation =
                    (rotation_of(&above).inverse() * rotation * mirroring.inverse()).normalize();
                let position = match self.driven[index].position {
                    Position::Parent => None,
                    Position::Pinned(pin) => Some(pin.at(&self.pose)),
                    Position::Free(point) => Some(point),
                };
                if let Some(position) = position {
                    local.translation = above.inverse().transform_point3(position + displacement);
                }
                self.keys[index].push((local.translation, local.rotation));
            }
            self.pose[bone] = above * local.to_affine();
        }
    }

    /// Moves the whole body in the last key, by a vector in model space.
    pub fn shift_last_key(&mut self, by: Vec3) {
        for &index in &self.independent {
            let local = self.parent_matrix(self.driven[index].bone).inverse().transform_vector3(by);
            self.keys[index].last_mut().expect("a key was added").0 += local;
        }
    }

    fn parent_matrix(&self, bone: usize) -> Affine3A {
        self.skeleton.parent(bone).map_or(Affine3A::IDENTITY, |parent| self.pose[parent])
    }

    /// Takes the keys that were added, one for each of `times`, as channels.
    pub fn take_channels(
        &mut self,
        times: &Arc<[f32]>,
        interpolation: Interpolation,
    ) -> Result<Vec<Channel>, Fault> {
        let mut channels = Vec::new();
        for (driven, keys) in self.driven.iter().zip(&mut self.keys) {
            let keys = std::mem::take(keys);
            let Placement { translation, rotation, .. } =
                self.skeleton.model.bones[driven.bone].rest;
            let mut last = rotation;
            let rotations = keys.iter().map(|&(_, key)| {
                last = if key.dot(last) < 0.0 { -key } else { key };
                Vec4::from(last)
            });
            let translations = keys.iter().map(|key| key.0.extend(0.0));
            let tracks: [(Property, Vec<Vec4>, Vec4); 2] = [
                (Property::Rotation, rotations.collect(), rotation.into()),
                (Property::Translation, translations.collect(), translation.extend(0.0)),
            ];
            for (property, mut values, rest) in tracks {
                check_values(&values)?;
                let tolerance = 1e-5 * values[0].length();
                let stays_at = |at: Vec4| values.iter().all(|it| it.abs_diff_eq(at, tolerance));
                if stays_at(rest) {
                    continue;
                }
                let times =
                    if stays_at(values[0]) { Arc::from(&times[..1]) } else { Arc::clone(times) };
                values.truncate(times.len());
                let target = Target::Bone(driven.bone as u32, property);
                channels.push(Channel { target, interpolation, times, values: values.into() });
            }
        }
        Ok(channels)
    }
}
