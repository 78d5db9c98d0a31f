//! Retargets clips from one humanoid to another, in model space. Each bone takes the anatomical
//! frame of the source's bone with the same role.

use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec3};

use super::baker::{Baker, Driven, Position};
use super::grounding::Grounding;
use super::names::match_bones;
use super::resample::resample_clips;
use crate::model::clip::{Channel, Clip, Property, Target};
use crate::model::error::Fault;
use crate::model::humanoid::frames::twist_about_x;
use crate::model::humanoid::rig::Rig;
use crate::model::humanoid::role::{ByRole, FINGERS, Role, SIDES};
use crate::model::skeleton::{BonePoint, Skeleton, cosine, position_of, rotation_of};

/// A skeleton that is known to be a humanoid's.
#[derive(Clone, Copy)]
pub(super) struct Character<'a> {
    pub skeleton: &'a Skeleton<'a>,
    pub rig: &'a Rig,
}

/// How one bone of the target follows the source.
struct Follower {
    /// The role whose frame it takes.
    role: Role,
    /// The bone's rotation relative to that frame.
    offset: Quat,
    /// A bone of the forearm also takes a share of the twist of this hand.
    twist: Option<(Role, f32)>,
}

impl Follower {
    fn rotation(&self, frames: &ByRole<Quat>) -> Quat {
        let frame = frames[self.role];
        let twist = |(hand, share)| share * twist_about_x(frame.inverse() * frames[hand]);
        frame * Quat::from_rotation_x(self.twist.map_or(0.0, twist)) * self.offset
    }
}

pub(super) fn retarget(source: Character, target: Character) -> Result<Vec<Clip>, Fault> {
    let (driven, followers): (Vec<Driven>, Vec<Follower>) =
        role_followers(source, target).chain(target.extra_followers()).unzip();
    let extras = shared_extras(source, target, &driven);
    let baker = Baker::new(target.skeleton, driven)?;
    let (from, to) = (source.rig, target.rig);
    let elbow_shares =
        SIDES.map(|it| if target.twist_bones(it.arm()).count() > 0 { 0.0 } else { 0.5 });
    let add_key = |pose: &[Affine3A], baker: &mut Baker| {
        let mut frames = from.frames(pose);
        for (side, share) in SIDES.into_iter().zip(elbow_shares) {
            spread_twist(&mut frames, side.arm(), share);
        }
        let add = |baker: &mut Baker, frames: &ByRole<Quat>| {
            baker.add_key(|index| (to.axes * followers[index].rotation(frames), Vec3::ZERO));
        };
        add(baker, &frames);
        let grounding = Grounding::new(from, pose, to);
        if let Some(tilt) = grounding.tilt(&baker.pose) {
            Role::all().for_each(|role| frames[role] = tilt * frames[role]);
            baker.remove_last_key();
            add(baker, &frames);
        }
        if let Some(nod) = grounding.nod(&baker.pose) {
            frames[Role::HEAD] = nod * frames[Role::HEAD];
            baker.remove_last_key();
            add(baker, &frames);
        }
        baker.shift_last_key(to.axes * grounding.shift(&baker.pose));
        check_limbs(target, &frames, &baker.pose)
    };
    let mut clips = resample_clips(source.skeleton.model, target.skeleton.model, baker, add_key)?;
    for (clip, original) in clips.iter_mut().zip(&source.skeleton.model.clips) {
        clip.channels.extend(original.channels.iter().filter_map(|channel| {
            let Target::Bone(bone, Property::Rotation) = channel.target else { return None };
            let target = Target::Bone(extras[bone as usize]?, Property::Rotation);
            Some(Channel { target, ..channel.clone() })
        }));
        clip.channels.sort_by_key(|channel| channel.target);
    }
    Ok(clips)
}

/// Rolls a forearm so that `share` of the arm's twist is at the elbow, and the rest is beyond it.
/// Linear blend skinning pinches a joint that takes all of it, as the clips of some rigs have it.
fn spread_twist(frames: &mut ByRole<Quat>, [upper, lower, hand]: [Role; 3], share: f32) {
    let [elbow, wrist] = [(upper, lower), (lower, hand)]
        .map(|(above, below)| twist_about_x(frames[above].inverse() * frames[below]));
    // An angle jumps at half a turn, so the change fades out before that.
    let weight = ((PI - elbow.abs().max(wrist.abs())) / 0.5).min(1.0);
    frames[lower] *= Quat::from_rotation_x(weight * (share * (elbow + wrist) - elbow));
}

/// Refuses a pose in which a limb is far from where it was aimed, as an uneven scale can leave it.
fn check_limbs(target: Character, frames: &ByRole<Quat>, pose: &[Affine3A]) -> Result<(), Fault> {
    for side in SIDES {
        for (roles, along) in side.limbs().into_iter().zip(side.limb_axes()) {
            let joints = target.rig.body.landmarks.limb(roles, pose);
            let aimed = |index: usize| target.rig.axes * frames[roles[index]] * along;
            if let Some(index) =
                (0..2).find(|&it| cosine(joints[it + 1] - joints[it], aimed(it)) < 0.8)
            {
                return Err(Fault::invalid(format_args!(
                    "the {} of {} cannot be pointed as the clip has it; apply any uneven scale \
                     before exporting, and check its bone map",
                    roles[index].name(),
                    target.skeleton.model.name
                )));
            }
        }
    }
    Ok(())
}

fn role_followers(
    source: Character,
    target: Character,
) -> impl Iterator<Item = (Driven, Follower)> {
    let bones = &target.rig.body.bones;
    bones.iter().filter_map(move |(role, bone)| {
        let position = match bones.above(role) {
            None => Position::Free(position_of(&target.skeleton.rest[bone])),
            Some(_) if target.is_attached(role, bone) => Position::Parent,
            Some((_, above)) => target.pinned(bone, above),
        };
        let offset = target.rig.local_frames[role].inverse();
        Some((
            Driven { bone, position },
            Follower { role: leader(source, target, role)?, offset, twist: None },
        ))
    })
}

/// Returns the source's role that a role of the target follows. A finger that the source lacks
/// follows its neighbour, as in a mitten, and with no neighbour it stays at rest.
fn leader(source: Character, target: Character, role: Role) -> Option<Role> {
    let theirs = &source.rig.body.bones;
    if let Some((side, finger, joint)) = role.finger() {
        let candidates = if finger == 0 { 0..1 } else { 1..FINGERS };
        let present = candidates.filter(|&it| theirs[side.finger(it)[0]].is_some());
        return present.min_by_key(|it| it.abs_diff(finger)).map(|it| side.finger(it)[joint]);
    }
    // Spines differ in their number of bones, so each takes the one at its share of the way up.
    let spine = |it: Character| {
        Vec::from_iter(Role::SPINE.into_iter().filter(|&role| it.rig.body.bones[role].is_some()))
    };
    let (ours, theirs) = (spine(target), spine(source));
    let Some(index) = ours.iter().position(|&it| it == role) else { return Some(role) };
    let step = ((index + 1) * theirs.len()).div_ceil(ours.len());
    Some(step.checked_sub(1).map_or(Role::HIPS, |step| theirs[step]))
}

impl Character<'_> {
    /// Says whether a role's bone hangs from the body, and not from a control.
    fn is_attached(&self, role: Role, bone: usize) -> bool {
        let bones = &self.rig.body.bones;
        let holds = |above: Role| bones[above].is_some_and(|it| self.skeleton.contains(it, bone));
        match bones.above(role) {
            Some((above, _)) if above.is_trunk() => {
                holds(Role::HIPS)
                    && role.ancestors().any(|it| holds(it) && (it != Role::HIPS || above == it))
            }
            above => above.is_some_and(|it| holds(it.0)),
        }
    }

    fn pinned(&self, bone: usize, to: usize) -> Position {
        let pose = &self.rig.body.reference;
        Position::Pinned(BonePoint::new(to, pose, position_of(&pose[bone])))
    }

    /// Returns the role of the nearest bone above this one that has a role.
    fn carrier(&self, bone: usize) -> Option<Role> {
        self.skeleton.lineage(bone).skip(1).find_map(|it| self.rig.body.bones.role_of(it))
    }

    /// Returns the skinned bones with no role that lie along a forearm, each with its share of the
    /// way to the wrist.
    fn twist_bones(self, arm: [Role; 3]) -> impl Iterator<Item = (usize, f32)> {
        let body = &self.rig.body;
        let [_, elbow, wrist] = body.landmarks.limb(arm, &body.reference);
        let below = self.skeleton.subtree(body.landmarks.point(arm[0]).bone).iter().copied();
        below.filter_map(move |bone| {
            let (offset, forearm) = (position_of(&body.reference[bone]) - elbow, wrist - elbow);
            let share = offset.dot(forearm) / forearm.length_squared();
            let on_axis = offset.reject_from(forearm).length() < 0.05 * forearm.length();
            let free = self.skeleton.deforms[bone] && body.bones.role_of(bone).is_none();
            let on_arm = || self.carrier(bone).is_some_and(|role| arm[..2].contains(&role));
            (free && on_axis && (-0.02..0.98).contains(&share) && on_arm()).then_some((bone, share))
        })
    }

    /// Returns the followers for skinned bones with no role that would otherwise be left behind:
    /// twist bones, and bones such as a hat's that hang from the armature and not from the body.
    fn extra_followers(self) -> Vec<(Driven, Follower)> {
        let (skeleton, body) = (self.skeleton, &self.rig.body);
        let follow = |bone: usize, role: Role, twist| {
            let leader = body.bones[role].expect("only roles with bones are followed");
            let frame = rotation_of(&body.reference[leader]) * self.rig.local_frames[role];
            let offset = frame.inverse() * rotation_of(&body.reference[bone]);
            let attached = skeleton.contains(leader, bone);
            let position = if attached { Position::Parent } else { self.pinned(bone, leader) };
            (Driven { bone, position }, Follower { role, offset, twist })
        };
        let mut followers = Vec::new();
        for arm in SIDES.map(|side| side.arm()) {
            let twists = self.twist_bones(arm);
            followers
                .extend(twists.map(|(bone, share)| follow(bone, arm[1], Some((arm[2], share)))));
        }
        let mut moves = vec![false; skeleton.rest.len()];
        for bone in skeleton.bones() {
            moves[bone] = body.bones.role_of(bone).is_some()
                || skeleton.parent(bone).is_some_and(|parent| moves[parent]);
            let holds_body = || body.bones.iter().any(|it| skeleton.contains(bone, it.1));
            if !moves[bone] && skeleton.deforms[bone] && !holds_body() {
                followers.push(follow(bone, self.nearest_role(bone), None));
                moves[bone] = true;
            }
        }
        followers
    }

    /// Returns the role whose bone, taken as a line to the next role's, is nearest to a bone.
    fn nearest_role(&self, bone: usize) -> Role {
        let body = &self.rig.body;
        let at = |bone: usize| position_of(&body.reference[bone]);
        let joints = body.bones.iter().map(|(role, own)| (role, at(own).distance(at(bone))));
        let lines = body.bones.iter().filter_map(|(role, end)| {
            let (above, start) = body.bones.above(role)?;
            let (line, offset) = (at(end) - at(start), at(bone) - at(start));
            let share = offset.dot(line) / line.length_squared();
            (0.0..0.95).contains(&share).then(|| (above, offset.distance(share * line)))
        });
        let limbs_and_trunk = joints.chain(lines).filter(|it| it.0.finger().is_none());
        limbs_and_trunk.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(Role::HIPS, |it| it.0)
    }
}

/// Returns, for each source bone, the target's bone that can take its rotations as they are. These
/// are bones such as a tail's, which have no role but have one name and one rest in both skeletons.
fn shared_extras(source: Character, target: Character, driven: &[Driven]) -> Vec<Option<u32>> {
    let (from, to) = (source.skeleton, target.skeleton);
    let mut pairs = match_bones(from.model, to.model);
    for (bone, pair) in pairs.iter_mut().enumerate() {
        *pair = pair.filter(|&other| {
            let other = other as usize;
            let [theirs, ours] = [from.model.bones[bone].rest, to.model.bones[other].rest];
            let carrier = source.carrier(bone);
            theirs.rotation.angle_between(ours.rotation) < 0.1
                && carrier.is_some()
                && carrier == target.carrier(other)
                && to.deforms[other]
                && target.rig.body.bones.role_of(other).is_none()
                && !driven.iter().any(|it| to.contains(other, it.bone))
        });
    }
    pairs
}
