//! Finds a humanoid's head, hips, spine, shoulders and toes, once its limbs are known. Conventions
//! count and name these bones so differently that the hierarchy decides more than the names do.

use glam::{Affine3A, Vec3};

use super::landmarks::Landmarks;
use super::names::{Names, Term};
use super::role::{Role, RoleBones, SIDES};
use crate::model::skeleton::{Skeleton, position_of};

pub(super) struct Trunk<'a> {
    pub skeleton: &'a Skeleton<'a>,
    pub names: &'a Names<'a>,
    pub landmarks: &'a Landmarks,
    pub pose: &'a [Affine3A],
}

impl Trunk<'_> {
    /// Fills the roles that have no bone yet.
    pub fn fill(&self, bones: &mut RoleBones) -> Option<()> {
        let arms = bones.pair(|side| side.arm()[0])?;
        let legs = bones.pair(|side| side.leg()[0])?;
        let limbs = [arms, legs].concat();
        let named = self.names.find(&[Term::Head], None, |bone| {
            self.skeleton.is_body_bone(bone)
                && self.is_off_limbs(bone, &limbs)
                && self.height(bone) > 0.7
        });
        bones.offer(Role::HEAD, named.or_else(|| self.head(&limbs)));
        let head = bones[Role::HEAD];
        bones.offer(Role::HIPS, self.hips(legs, arms, head));
        let hips = bones[Role::HIPS]?;
        self.fill_spine(bones, hips, arms, head?);
        for (side, arm) in SIDES.into_iter().zip(arms) {
            let own = |&bone: &usize| {
                !self.skeleton.contains(bone, arms[1 - side as usize])
                    && head.is_none_or(|head| !self.skeleton.contains(bone, head))
                    && self.height(bone) > 0.5
            };
            bones.offer(side.shoulder(), self.skeleton.lineage(arm).skip(1).take_while(own).last());
            bones.offer(side.toes(), bones[side.leg()[2]].and_then(|foot| self.toes(foot)));
        }
        Some(())
    }

    fn at(&self, bone: usize) -> Vec3 {
        position_of(&self.pose[bone])
    }

    fn trunk(&self) -> Vec3 {
        self.landmarks.shoulders(self.pose) - self.landmarks.pelvis(self.pose)
    }

    /// Returns a bone's height, which is 0 at the hip joints and 1 at the shoulder joints.
    fn height(&self, bone: usize) -> f32 {
        let above = self.at(bone) - self.landmarks.pelvis(self.pose);
        above.dot(self.trunk()) / self.trunk().length_squared()
    }

    fn is_off_limbs(&self, bone: usize, limbs: &[usize]) -> bool {
        let related = |&limb: &usize| {
            self.skeleton.contains(bone, limb) || self.skeleton.contains(limb, bone)
        };
        !limbs.iter().any(related)
    }

    /// Finds the head among the bones above the shoulders: it is the last that still carries most
    /// of what the neck does.
    fn head(&self, limbs: &[usize]) -> Option<usize> {
        let skeleton = self.skeleton;
        let shoulders = self.landmarks.shoulders(self.pose);
        let is_above = |bone: usize| {
            let aside = (self.at(bone) - shoulders).reject_from(self.trunk()).length();
            skeleton.is_body_bone(bone)
                && self.is_off_limbs(bone, limbs)
                && self.height(bone) > 0.85
                && aside < 0.6 * self.trunk().length()
        };
        let load = |&bone: &usize| {
            if skeleton.has_body { skeleton.carried[bone] } else { skeleton.subtree(bone).len() }
        };
        let chest = skeleton.common_ancestor(&limbs[..2]);
        let on_chest = |bone: usize| chest.is_some_and(|chest| skeleton.contains(chest, bone));
        let above = skeleton.bones().rev().filter(|&bone| is_above(bone));
        let neck = above.max_by_key(|bone| (on_chest(*bone), load(bone)))?;
        let next = |&bone: &usize| {
            let child = skeleton.body_children(bone).max_by_key(load)?;
            let goes_on = if skeleton.has_body {
                (if bone == neck { 4 } else { 2 }) * load(&child) > load(&neck)
            } else {
                // With no skin to go by, the head is where the chain forks or before its end marker.
                let marker = bone != neck && skeleton.children[child].is_empty();
                skeleton.children[bone].len() == 1 && !marker
            };
            (goes_on && self.height(child) >= self.height(bone)).then_some(child)
        };
        std::iter::successors(Some(neck), next).last()
    }

    fn hips(&self, legs: [usize; 2], arms: [usize; 2], head: Option<usize>) -> Option<usize> {
        let skeleton = self.skeleton;
        let pelvis = self.landmarks.pelvis(self.pose);
        let distance = |bone: usize| self.at(bone).distance(pelvis);
        let near = |&bone: &usize| distance(bone) < 0.6 * self.trunk().length();
        let fork = skeleton.common_ancestor(&[legs, arms].concat());
        let holds_spine = |&fork: &usize| {
            // Rigify hangs the limbs from a copy of the spine, which the skin does not follow.
            let beside = |head| {
                !skeleton.contains(fork, head)
                    && skeleton.lineage(head).any(|it| near(&it) && skeleton.deforms[it])
            };
            !head.is_some_and(beside)
        };
        if let Some(fork) = fork.filter(near).filter(holds_spine) {
            // Biped hangs the legs from the first bone of the spine, which is above the pelvis.
            let is_pelvis =
                |bone: &usize| skeleton.deforms[*bone] || self.names.is(*bone, Term::Hip);
            return skeleton.lineage(fork).take_while(near).filter(is_pelvis).last().or(Some(fork));
        }
        let lineage = skeleton.lineage(head?).filter(near);
        lineage.min_by(|&a, &b| distance(a).total_cmp(&distance(b))).or(fork)
    }

    fn fill_spine(&self, bones: &mut RoleBones, hips: usize, arms: [usize; 2], head: usize) {
        let skeleton = self.skeleton;
        let chest = skeleton.common_ancestor(&arms).filter(|&it| skeleton.contains(hips, it));
        let top = if skeleton.contains(hips, head) { skeleton.parent(head) } else { chest };
        let Some(top) = top.filter(|&top| skeleton.contains(hips, top)) else { return };
        let mut path: Vec<usize> = skeleton.lineage(top).take_while(|&it| it != hips).collect();
        path.reverse();
        // Biped hangs the arms from the neck, so the name and the height matter too.
        let in_spine = |&&bone: &&usize| {
            let is_neck = skeleton.name(bone).to_ascii_lowercase().contains("neck");
            let highest = if chest == Some(bone) { 1.03 } else { 0.95 };
            !is_neck
                && self.height(bone) < highest
                && chest.is_none_or(|it| it == hips || skeleton.contains(bone, it))
        };
        let (spine, neck) = path.split_at(path.iter().take_while(in_spine).count());
        let picked = match *spine {
            [first, _, _, .., last] => vec![first, spine[spine.len() / 2], last],
            _ => spine.to_vec(),
        };
        for (role, bone) in
            Role::SPINE.into_iter().zip(picked).chain(neck.first().map(|&it| (Role::NECK, it)))
        {
            // A role that was given by hand must not end up out of order.
            let in_order = bones.iter().filter(|it| it.0.is_trunk()).all(|(other, at)| {
                !(other > role && skeleton.contains(at, bone)
                    || other < role && skeleton.contains(bone, at))
            });
            bones.offer(role, in_order.then_some(bone));
        }
    }

    fn toes(&self, foot: usize) -> Option<usize> {
        let skeleton = self.skeleton;
        let below = &skeleton.subtree(foot)[1..];
        let named = below.iter().copied().find(|&bone| self.names.is(bone, Term::Toes));
        let children = || skeleton.body_children(foot);
        named.or_else(|| children().next().filter(|_| children().count() == 1))
    }
}
