//! Decides which bones make up a humanoid. The limbs come from the model's own map, from names or
//! from shape, the other bones follow from the limbs, and the result must look like a person.

use glam::{Affine3A, Vec3};

use super::fingers;
use super::landmarks::Landmarks;
use super::names::{Names, Term};
use super::role::{Role, RoleBones, SIDES, Side};
use super::shape::Shape;
use super::trunk::Trunk;
use crate::model::error::Fault;
use crate::model::skeleton::{Skeleton, cosine, mean, position_of};

/// A humanoid's bones, with the pose in which they were recognised.
pub(crate) struct Body {
    pub bones: RoleBones,
    pub landmarks: Landmarks,
    /// The bind pose if there is a sound one, since a rest pose can be any frame of any clip.
    pub reference: Vec<Affine3A>,
    pub is_bind_pose: bool,
}

impl Body {
    pub fn find(skeleton: &Skeleton) -> Result<Self, Fault> {
        let names = Names::of(skeleton);
        let mut declared = RoleBones::default();
        for (role, bone) in &skeleton.model.declared_humanoid {
            if let Some(role) = Role::named(role).filter(|_| skeleton.bones().contains(bone)) {
                declared.offer(role, Some(*bone));
            }
        }
        let mut named = names.limbs();
        for hand in SIDES.map(|side| side.arm()[2]) {
            named[hand].take_if(|&mut bone| fingers::is_partial_hand(skeleton, &names, bone));
        }
        let bind_pose = skeleton.bind_pose();
        let poses = || bind_pose.iter().map(|it| (it, true)).chain([(&skeleton.rest, false)]);
        let search = |pose, is_bind_pose| Search {
            skeleton,
            names: &names,
            declared: &declared,
            pose,
            is_bind_pose,
        };
        let mut fault = None;
        for (pose, is_bind_pose) in poses() {
            match search(pose, is_bind_pose).complete(named.clone(), true) {
                Ok(body) => return Ok(body),
                Err(why) => fault = Some(why),
            }
        }
        let by_shape = poses().find_map(|(pose, is_bind_pose)| {
            search(pose, is_bind_pose).complete(Shape::new(skeleton, pose).limbs()?, false).ok()
        });
        by_shape.ok_or_else(|| fault.expect("the rest pose was tried"))
    }
}

/// One attempt to find a humanoid, in one pose.
struct Search<'a> {
    skeleton: &'a Skeleton<'a>,
    names: &'a Names<'a>,
    declared: &'a RoleBones,
    pose: &'a Vec<Affine3A>,
    is_bind_pose: bool,
}

impl Search<'_> {
    fn complete(&self, mut limbs: RoleBones, sides_are_named: bool) -> Result<Body, Fault> {
        let Self { skeleton, names, pose, .. } = *self;
        if self.faces_backwards(&limbs, sides_are_named) {
            limbs.swap_sides();
        }
        let mut bones = self.declared.clone();
        limbs.iter().for_each(|(role, bone)| bones.offer(role, Some(bone)));
        let Some(landmarks) = Landmarks::new(skeleton, &bones, pose) else {
            bones.offer(Role::HIPS, names.find(&[Term::Hip], None, |_| true));
            bones.offer(Role::HEAD, names.find(&[Term::Head], None, |_| true));
            return Err(missing(&bones));
        };
        self.check_limbs(&bones, &landmarks)?;
        let trunk = Trunk { skeleton, names, landmarks: &landmarks, pose };
        trunk.fill(&mut bones).ok_or_else(|| missing(&bones))?;
        let shape = Shape::new(skeleton, pose);
        SIDES.into_iter().for_each(|side| fingers::fill(skeleton, names, &shape, side, &mut bones));
        self.check_order(&bones)?;
        Ok(Body { bones, landmarks, reference: pose.clone(), is_bind_pose: self.is_bind_pose })
    }

    /// Says whether the feet and knees point away from the front that the sides imply. Names are
    /// overruled only on clear evidence, as in an armature that has been mirrored.
    fn faces_backwards(&self, limbs: &RoleBones, sides_are_named: bool) -> bool {
        let (skeleton, pose) = (self.skeleton, &self.pose[..]);
        let Some(landmarks) = Landmarks::new(skeleton, limbs, pose) else { return false };
        let forward = landmarks.across(Side::leg, 0, pose).cross(landmarks.up(pose));
        let lean = SIDES.map(|side| {
            let [hip, knee, ankle] = landmarks.limb(side.leg(), pose);
            let foot = limbs[side.leg()[2]].and_then(|foot| {
                let below = skeleton.subtree(foot)[1..].iter().map(|&it| position_of(&pose[it]));
                mean(skeleton.points_below(foot, pose)).or_else(|| mean(below))
            });
            2.0 * (foot.unwrap_or(ankle) - ankle) + (knee - hip.midpoint(ankle))
        });
        let evidence = (lean[0] + lean[1]).dot(forward) / landmarks.leg_length(pose);
        if sides_are_named { evidence < -0.08 } else { evidence + 0.01 * forward.z < 0.0 }
    }

    fn check_limbs(&self, bones: &RoleBones, landmarks: &Landmarks) -> Result<(), Fault> {
        let (pose, rest) = (&self.pose[..], &self.skeleton.rest[..]);
        let leg = landmarks.leg_length(pose);
        for roles in SIDES.into_iter().flat_map(Side::limbs) {
            for [from, to] in [[roles[0], roles[1]], [roles[1], roles[2]]] {
                let (bone, end) = (landmarks.point(from).bone, landmarks.point(to));
                let length = end.at(pose).distance(position_of(&pose[bone]));
                // Skins that were bound in different spaces make a bind pose that falls apart.
                let own = |pose: &[Affine3A]| pose[bone].inverse().transform_point3(end.at(pose));
                let intact = (0.7..1.4).contains(&(own(pose).length() / own(rest).length()));
                if !(intact && (0.04..4.0).contains(&(length / leg))) {
                    return Err(not_humanoid(format_args!(
                        "its {} \"{}\" has no sensible length up to the {}",
                        from.name(),
                        self.skeleton.name(bone),
                        to.name()
                    )));
                }
            }
        }
        let pelvis = landmarks.pelvis(pose);
        let legs: Vec3 = pelvis - landmarks.middle(Side::leg, 2, pose);
        let vouched = Role::required()
            .all(|role| self.declared[role] == bones[role] && bones[role].is_some());
        if !vouched && cosine(landmarks.shoulders(pose) - pelvis, legs) < 0.64 {
            return Err(not_humanoid(
                "its spine does not rise from its legs, so it has no leftUpperArm or rightUpperArm \
                 but four legs",
            ));
        }
        if cosine(landmarks.across(Side::arm, 0, pose), landmarks.across(Side::leg, 0, pose)) <= 0.0
        {
            return Err(not_humanoid("its leftUpperArm and leftUpperLeg are not on one side"));
        }
        Ok(())
    }

    /// Refuses a map in which a bone holds one that should hold it, or one of another limb.
    fn check_order(&self, bones: &RoleBones) -> Result<(), Fault> {
        for (role, bone) in bones.iter() {
            let wrongly_held = |&(other, held): &(Role, usize)| {
                let is_below = other.ancestors().any(|above| above == role);
                let may_fork = role.is_trunk() && role != Role::HEAD && !other.is_trunk();
                other != role && self.skeleton.contains(bone, held) && !is_below && !may_fork
            };
            if let Some((other, held)) = bones.iter().find(wrongly_held) {
                return Err(not_humanoid(format_args!(
                    "its {} \"{}\" hangs from its {} \"{}\"",
                    other.name(),
                    self.skeleton.name(held),
                    role.name(),
                    self.skeleton.name(bone)
                )));
            }
        }
        Ok(())
    }
}

fn missing(bones: &RoleBones) -> Fault {
    let roles: Vec<&str> =
        Role::required().filter(|&it| bones[it].is_none()).map(Role::name).collect();
    not_humanoid(format_args!("no bone was found for {}", roles.join(", ")))
}

fn not_humanoid(cause: impl std::fmt::Display) -> Fault {
    Fault::invalid(format_args!("it is not a humanoid: {cause}"))
}
