//! Checks an animator's constraints against a model, and turns their bones into probes.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::solve::MAX_STEP;
use super::{AimChain, Constraints, Leg, MAX_AIMS, MAX_CHAIN, MAX_LEGS, MAX_PROBES, Probe};
use crate::animation::aim::{Aim, Pointer};
use crate::animation::animator::Animator;
use crate::animation::compiled::invalid;
use crate::animation::feet::Feet;
use crate::error::SceneError;
use crate::model::Model;

impl Constraints {
    /// `orientation` takes the model's space to pose space, and `mask` is the second layer's.
    pub fn resolve(
        model: &Model,
        animator: &Animator,
        orientation: Mat3A,
        mask: &[f32],
    ) -> Result<Self, SceneError> {
        let mut resolver = Resolver { model, orientation, constraints: Self::default() };
        if animator.layer_in_model_space {
            resolver.add_layer(mask)?;
        }
        if let Some(feet) = &animator.feet {
            resolver.add_feet(feet)?;
        }
        if animator.aims.len() > MAX_AIMS {
            return Err(invalid(model, &format!("an animator can have at most {MAX_AIMS} aims")));
        }
        animator.aims.iter().try_for_each(|aim| resolver.add_aim(aim))?;
        resolver.link_probes()
    }
}

struct Resolver<'a> {
    model: &'a Model,
    orientation: Mat3A,
    constraints: Constraints,
}

impl Resolver<'_> {
    /// Adds a probe wherever the layer's share rises from a bone's parent to the bone.
    fn add_layer(&mut self, mask: &[f32]) -> Result<(), SceneError> {
        for (bone, data) in (0..).zip(&self.model.0.bones) {
            let (own, above) =
                (mask[bone as usize], data.parent.map_or(0.0, |it| mask[it as usize]));
            if own > above {
                self.moving_probe(bone);
                self.constraints.layer_shares.push((own - above) / (1.0 - above));
            }
        }
        if self.constraints.is_empty() {
            return Err(
                self.invalid("the second layer moves no bones; name one with Animator::layer")
            );
        }
        Ok(())
    }

    fn add_feet(&mut self, feet: &Feet) -> Result<(), SceneError> {
        let legs = match &feet.legs {
            None => self.humanoid_legs()?,
            Some(legs) => {
                let bones = |[thigh, shin, foot]: &[String; 3]| {
                    Ok([self.bone(thigh)?, self.bone(shin)?, self.bone(foot)?])
                };
                legs.iter().map(bones).collect::<Result<_, SceneError>>()?
            }
        };
        if !(1..=MAX_LEGS).contains(&legs.len()) {
            let count = legs.len();
            return Err(
                self.invalid(&format!("from 1 to {MAX_LEGS} legs can be planted, not {count}"))
            );
        }
        let top = self.model_ancestors(legs[0][0]).last().unwrap_or(legs[0][0]);
        self.constraints.body = self.moving_probe(top);
        let rest = self.model.0.bone_matrices(None, 0.0);
        for (index, &[thigh, shin, foot]) in legs.iter().enumerate() {
            self.require_below(shin, thigh, "a leg")?;
            // Some rigs hang the foot from the root, as the target of the leg that it ends.
            if self.is_within(shin, foot) {
                self.require_below(foot, shin, "a leg")?;
            }
            let mut earlier = legs[..index].iter().flatten();
            if let Some(&shared) = earlier.find(|bone| [thigh, shin, foot].contains(bone)) {
                return Err(self.invalid(&format!("{} is in two legs", self.quoted(shared))));
            }
            let axes = self.axes_facing_ahead(foot, &rest)?;
            let [hip, knee, ankle] =
                [thigh, shin, foot].map(|bone| self.orientation * rest[bone as usize].translation);
            let margin = MAX_STEP * (hip.distance(knee) + knee.distance(ankle));
            self.constraints.sink_margin = self.constraints.sink_margin.max(margin);
            let [thigh, shin, foot] = [thigh, shin, foot].map(|bone| self.moving_probe(bone));
            self.constraints.probes[foot].axes = axes;
            self.constraints.legs.push(Leg { thigh, shin, foot });
        }
        Ok(())
    }

    fn humanoid_legs(&self) -> Result<Vec<[u32; 3]>, SceneError> {
        let refuse = |cause: &dyn std::fmt::Display| {
            SceneError::Invalid(format!("{cause}; name the legs to plant with Feet::legs"))
        };
        let humanoid = self.model.humanoid().map_err(|error| refuse(&error))?;
        let bone = |side: &str, part: &str| {
            let found = humanoid.bone(&format!("{side}{part}")).map(|bone| bone as u32);
            found.ok_or_else(|| refuse(&format_args!("{} has no {side}{part}", self.model.name())))
        };
        let leg =
            |side| Ok([bone(side, "UpperLeg")?, bone(side, "LowerLeg")?, bone(side, "Foot")?]);
        ["left", "right"].into_iter().map(leg).collect()
    }

    fn add_aim(&mut self, aim: &Aim) -> Result<(), SceneError> {
        let what = format!("the aim at {:?}", aim.target);
        let chain = aim.chain.iter().map(|name| self.bone(name)).collect::<Result<Vec<_>, _>>()?;
        let Some(&last) = chain.last().filter(|_| chain.len() <= MAX_CHAIN) else {
            return Err(self.invalid(&format!("{what} needs from 1 to {MAX_CHAIN} bones")));
        };
        chain.windows(2).try_for_each(|pair| self.require_below(pair[1], pair[0], &what))?;
        let shares = aim.shares.clone().unwrap_or_else(|| vec![1.0; chain.len()]);
        let total: f32 = shares.iter().sum();
        if shares.len() != chain.len() || !total.is_normal() || shares.iter().any(|&it| it < 0.0) {
            return Err(self.invalid(&format!(
                "{what} needs a share of 0 or more for each of its {} bones, not {shares:?}",
                chain.len()
            )));
        }
        let [yaw, pitch] = aim.limits;
        if !(yaw >= 0.0 && pitch >= 0.0) {
            return Err(self.invalid(&format!("the limits of {what} must be 0 or more")));
        }

        let (bone, axes) = self.pointer(aim, last, &what)?;
        if !self.is_within(bone, last) {
            self.require_below(bone, last, &what)?;
        }
        let mut so_far = 0.0;
        let links = chain.iter().zip(&shares).map(|(&bone, share)| {
            so_far += share;
            (self.moving_probe(bone), so_far / total)
        });
        let links = links.collect();
        let pointer = self.push_probe(bone, axes, false);
        let (max_yaw, max_pitch) = (yaw.min(PI), pitch.min(FRAC_PI_2));
        let is_point = aim.is_point;
        self.constraints.aims.push(AimChain { links, pointer, is_point, max_yaw, max_pitch });
        Ok(())
    }

    /// Gives the bone that points at an aim's target, and axes whose +Z is the way that it does.
    fn pointer(&self, aim: &Aim, last: u32, what: &str) -> Result<(u32, Quat), SceneError> {
        let data = &self.model.0;
        match &aim.pointer {
            None => Ok((last, self.axes_facing_ahead(last, &data.bone_matrices(None, 0.0))?)),
            Some(Pointer::Axis { bone, axis }) => match axis.try_normalize() {
                Some(axis) => Ok((self.bone(bone)?, Quat::from_rotation_arc(Vec3::Z, axis))),
                None => {
                    Err(self.invalid(&format!("the pointer of {what} has no direction: {axis}")))
                }
            },
            Some(Pointer::AsInClip { bone, clip, time }) => {
                let (bone, clip) = (self.bone(bone)?, &data.clips[self.model.clip_index(clip)?]);
                let pose = data.bone_matrices(Some(clip), time.as_secs_f32());
                Ok((bone, self.axes_facing_ahead(bone, &pose)?))
            }
        }
    }

    /// Gives axes in a bone's space whose +Z faces ahead in a pose.
    fn axes_facing_ahead(&self, bone: u32, pose: &[Affine3A]) -> Result<Quat, SceneError> {
        let matrix = self.orientation * pose[bone as usize].matrix3;
        let ahead = (matrix.as_dmat3().inverse() * glam::DVec3::Z).try_normalize();
        let flat = || self.invalid(&format!("{} is scaled to nothing", self.quoted(bone)));
        Ok(Quat::from_rotation_arc(Vec3::Z, ahead.ok_or_else(flat)?.as_vec3()))
    }

    fn moving_probe(&mut self, bone: u32) -> usize {
        let known = self.constraints.probe_of(bone);
        known.unwrap_or_else(|| self.push_probe(bone, Quat::IDENTITY, true))
    }

    fn push_probe(&mut self, bone: u32, axes: Quat, moves_bone: bool) -> usize {
        self.constraints.probes.push(Probe { bone, axes, moves_bone, subtree: 0, parent: None });
        self.constraints.probes.len() - 1
    }

    /// Tells each probe which others lie below it, and which lies above it.
    fn link_probes(mut self) -> Result<Constraints, SceneError> {
        let bones: Vec<u32> = self.constraints.probes.iter().map(|probe| probe.bone).collect();
        if bones.len() > MAX_PROBES {
            return Err(self.invalid(&format!(
                "its aims, its feet and its second layer use {} bones, and the most is {MAX_PROBES}",
                bones.len()
            )));
        }
        for (index, &bone) in bones.iter().enumerate() {
            let below = (0..).zip(&bones).filter(|&(_, &other)| self.is_within(other, bone));
            let subtree = below.map(|(bit, _): (u32, _)| 1 << bit).sum();
            let parent = self.model_ancestors(bone).find_map(|it| self.constraints.probe_of(it));
            let probe = &mut self.constraints.probes[index];
            (probe.subtree, probe.parent) = (subtree, parent);
        }
        Ok(self.constraints)
    }

    /// Lists a bone's ancestors, nearest first.
    fn model_ancestors(&self, bone: u32) -> impl Iterator<Item = u32> {
        let parent = |bone: &u32| self.model.0.bones[*bone as usize].parent;
        std::iter::successors(parent(&bone), parent)
    }

    fn is_within(&self, bone: u32, root: u32) -> bool {
        bone == root || self.model_ancestors(bone).any(|ancestor| ancestor == root)
    }

    fn require_below(&self, lower: u32, upper: u32, what: &str) -> Result<(), SceneError> {
        if lower != upper && self.is_within(lower, upper) {
            return Ok(());
        }
        let (lower, upper) = (self.quoted(lower), self.quoted(upper));
        Err(self.invalid(&format!("in {what}, {lower} must lie below {upper} in the skeleton")))
    }

    fn bone(&self, name: &str) -> Result<u32, SceneError> {
        Ok(self.model.bone_index(name)? as u32)
    }

    fn quoted(&self, bone: u32) -> String {
        format!("the bone {:?}", self.model.0.bones[bone as usize].name)
    }

    fn invalid(&self, problem: &str) -> SceneError {
        invalid(self.model, problem)
    }
}
