//! Decides whether two models have one skeleton, so that keys can be copied as they are.

use super::humanoids::Character;
use crate::model::clip::{Clip, Target};
use crate::model::humanoid::role::Role;
use crate::model::skeleton::{Skeleton, position_of};

/// How far the bones that have one name in two skeletons agree.
pub(super) struct NameMatch {
    /// Each pair is a bone of the source and the target's bone of that name.
    pub pairs: Vec<(usize, usize)>,
    /// The source bones that clips move and that have no pair.
    pub missing: Vec<usize>,
    pub moves_paired_bones: bool,
    /// Whether the pairs take in most of what the clips move, or most of what the target shows.
    pub covers: bool,
    /// Whether nearly all pairs rest at the same place on their parents.
    pub same_proportions: bool,
}

impl NameMatch {
    pub fn new(source: &Skeleton, target: &Skeleton, matches: &[Option<u32>]) -> Self {
        let pair = |bone: usize| Some((bone, matches[bone]? as usize));
        let pairs: Vec<(usize, usize)> = source.bones().filter_map(pair).collect();
        let mut moved = vec![false; matches.len()];
        for channel in source.model.clips.iter().flat_map(|clip| &clip.channels) {
            if let Target::Bone(bone, _) = channel.target {
                moved[bone as usize] = true;
            }
        }
        let (found, missing): (Vec<usize>, Vec<usize>) =
            source.bones().filter(|&bone| moved[bone]).partition(|&bone| matches[bone].is_some());
        let shows = |bone: usize| !target.points[bone].is_empty();
        let shown = target.bones().filter(|&bone| shows(bone)).count();
        let shown_pairs = pairs.iter().filter(|pair| shows(pair.1)).count();
        // The place of the top bones is a matter of pose and of the exporter.
        let is_inner = |&&(from, to): &&(usize, usize)| {
            let parents = source.parent(from).and_then(pair).map(|it| it.1);
            parents.is_some()
                && parents == target.parent(to)
                && source.lineage(from).nth(2).is_some()
        };
        let (alike, unlike): (Vec<_>, Vec<_>) = (pairs.iter().filter(is_inner))
            .partition::<Vec<&(usize, usize)>, _>(|&&(from, to)| {
                same_offset(source, from, target, to)
            });
        Self {
            moves_paired_bones: !found.is_empty(),
            covers: found.len() >= missing.len() || 4 * shown_pairs > 3 * shown,
            same_proportions: unlike.len() <= 1 || 4 * unlike.len() <= alike.len(),
            pairs,
            missing,
        }
    }
}

fn same_offset(source: &Skeleton, from: usize, target: &Skeleton, to: usize) -> bool {
    let [theirs, ours] =
        [(source, from), (target, to)].map(|it| it.0.model.bones[it.1].rest.translation);
    theirs.distance(ours) <= 0.02 * theirs.length() + 1e-6
}

/// Says whether two humanoids have the same bones, with the same lengths and axes.
pub(super) fn same_humanoid(source: Character, target: Character, matches: &[Option<u32>]) -> bool {
    let (from, to) = (source.rig, target.rig);
    // A rest pose can be any pose, so the axes that are read from one are less certain.
    let tolerance = if from.body.is_bind_pose && to.body.is_bind_pose { 0.3 } else { 0.9 };
    let mut compared = from.body.bones.iter().filter(|it| it.0.finger().is_none());
    compared.all(|(role, bone)| {
        let Some(other) = matches[bone].map(|other| other as usize) else {
            return !Role::required().any(|required| required == role);
        };
        let attached =
            from.body.bones.above(role).is_some_and(|it| source.skeleton.contains(it.1, bone));
        let offset = |it: Character, bone: usize| {
            let pose = &it.rig.body.reference;
            it.skeleton
                .parent(bone)
                .map(|up| pose[up].inverse().transform_point3(position_of(&pose[bone])))
        };
        let bound_alike = offset(source, bone)
            .zip(offset(target, other))
            .is_some_and(|(a, b)| a.distance(b) <= 0.02 * a.length());
        let same_place =
            !attached || bound_alike || same_offset(source.skeleton, bone, target.skeleton, other);
        let same_axes = to.body.bones[role] != Some(other)
            || from.local_frames[role].angle_between(to.local_frames[role]) < tolerance;
        same_place && same_axes
    })
}

/// Says whether a copied clip starts with the target's hips turned and placed as the source's are.
/// It does not if the nodes above the two skeletons differ in a way that copying cannot allow for.
pub(super) fn starts_alike(
    source: Character,
    original: &Clip,
    target: Character,
    copy: &Clip,
) -> bool {
    let [theirs, ours] = [(source, original), (target, copy)].map(|(it, clip)| {
        let pose = it.skeleton.model.bone_matrices(Some(clip), 0.0);
        (it.rig.frames(&pose)[Role::HIPS], it.rig.pelvis(&pose).y / it.rig.leg_length)
    });
    theirs.0.angle_between(ours.0) < 0.9 && (theirs.1 - ours.1).abs() < 0.25
}
