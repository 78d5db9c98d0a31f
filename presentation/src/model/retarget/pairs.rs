//! Retargets clips between any two skeletons, given pairs of bones. Each bone of the target turns
//! from its rest pose, in model space, as its pair turns from the source's.

use glam::{Affine3A, Quat, Vec3};

use super::baker::{Baker, Driven, Position};
use super::resample::resample_clips;
use crate::model::clip::{Clip, Property, Target};
use crate::model::error::Fault;
use crate::model::skeleton::{BonePoint, Skeleton, position_of, rotation_of};

/// Each pair is a bone of the source and a bone of the target. No target bone is in two pairs.
pub(super) fn retarget(
    source: &Skeleton,
    target: &Skeleton,
    pairs: &[(usize, usize)],
) -> Result<Vec<Clip>, Fault> {
    let mut leaders = vec![None; target.rest.len()];
    pairs.iter().for_each(|&(from, to)| leaders[to] = Some(from));
    let mut translated = vec![false; source.rest.len()];
    for channel in source.model.clips.iter().flat_map(|clip| &clip.channels) {
        if let Target::Bone(bone, Property::Translation) = channel.target {
            translated[bone as usize] = true;
        }
    }
    let at = |skeleton: &Skeleton, bone: usize| position_of(&skeleton.rest[bone]);
    let (mut driven, mut anchors, mut lengths) = (Vec::new(), Vec::new(), [0.0; 2]);
    for &(from, to) in pairs {
        let above = target.lineage(to).skip(1).find_map(|it| Some((leaders[it]?, it)));
        let anchor = above.map(|it| BonePoint::new(it.0, &source.rest, at(source, from)));
        let position = match above {
            None => Position::Free(at(target, to)),
            Some((their_anchor, our_anchor)) => {
                lengths[0] += at(source, from).distance(at(source, their_anchor));
                lengths[1] += at(target, to).distance(at(target, our_anchor));
                let mut between = source.lineage(from).take_while(|&it| it != their_anchor);
                if between.any(|bone| translated[bone]) {
                    Position::Pinned(BonePoint::new(our_anchor, &target.rest, at(target, to)))
                } else {
                    Position::Parent
                }
            }
        };
        driven.push(Driven { bone: to, position });
        anchors.push(anchor);
    }
    // What a body travels and bobs goes by how high it stands, or failing that by its bones.
    let heights = |skeleton: &Skeleton, side: fn(&(usize, usize)) -> usize| {
        pairs.iter().map(|pair| at(skeleton, side(pair)).y).sum::<f32>()
    };
    let by_height = [heights(source, |it| it.0), heights(target, |it| it.1)];
    let standing = by_height[0] > 0.3 * lengths[0] && by_height[1] > 0.3 * lengths[1];
    let [theirs, ours] = if standing { by_height } else { lengths };
    let scale = Some(ours / theirs).filter(|it| it.is_normal()).unwrap_or(1.0);
    let offsets: Vec<Quat> = (pairs.iter())
        .map(|&(from, to)| {
            rotation_of(&source.rest[from]).inverse() * rotation_of(&target.rest[to])
        })
        .collect();
    let add_key = |pose: &[Affine3A], baker: &mut Baker| {
        baker.add_key(|index| {
            let from = pairs[index].0;
            let unmoved: Vec3 = anchors[index].map_or(at(source, from), |it| it.at(pose));
            (
                rotation_of(&pose[from]) * offsets[index],
                scale * (position_of(&pose[from]) - unmoved),
            )
        });
        Ok(())
    };
    resample_clips(source.model, target.model, Baker::new(target, driven)?, add_key)
}
