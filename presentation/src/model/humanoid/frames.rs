//! Gives each of a humanoid's bones an anatomical frame, which means the same on every rig whatever
//! its bone axes and roll.
//!
//! A frame is the rotation that takes a body part from a standard T-pose to where it is. In that
//! pose the character faces +Z with +Y up, its palms are down and its legs are straight.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};

use super::detect::Body;
use super::role::{ByRole, FINGERS, Role, SIDES, Side};
use crate::model::skeleton::{Skeleton, position_of, rotation_of};

/// Returns, for each role, the rotation that is its frame when applied before its bone's own.
pub(super) fn local_frames(skeleton: &Skeleton, body: &Body) -> ByRole<Quat> {
    let axes = body.landmarks.axes(skeleton, &body.reference);
    let mut reader =
        FrameReader { skeleton, body, to_character: axes.inverse(), frames: ByRole::default() };
    reader.trunk();
    for side in SIDES {
        reader.leg(side);
        reader.arm(side);
        (0..FINGERS).for_each(|finger| reader.finger(side, finger));
    }
    let mut frames = reader.frames;
    for (role, bone) in body.bones.iter() {
        frames[role] = rotation_of(&body.reference[bone]).inverse() * axes * frames[role];
    }
    frames
}

/// Turns a frame by the shortest arc that makes its axis `along` point in `direction`.
pub(crate) fn aimed(frame: Quat, along: Vec3, direction: Vec3) -> Quat {
    let Some(direction) = direction.try_normalize() else { return frame };
    (Quat::from_rotation_arc((frame * along).normalize(), direction) * frame).normalize()
}

/// Returns the angle of a rotation's twist about X, by swing-twist decomposition.
pub(crate) fn twist_about_x(rotation: Quat) -> f32 {
    (2.0 * rotation.x.atan2(rotation.w) + PI).rem_euclid(TAU) - PI
}

/// Returns the angle about a frame's axis `along` that turns its axis `from` towards `direction`.
fn roll(frame: Quat, along: Vec3, from: Vec3, direction: Vec3) -> f32 {
    let local = frame.inverse() * direction;
    local.dot(along.cross(from)).atan2(local.dot(from))
}

/// Reads the frames of a body's reference pose.
struct FrameReader<'a> {
    skeleton: &'a Skeleton<'a>,
    body: &'a Body,
    to_character: Quat,
    frames: ByRole<Quat>,
}

impl FrameReader<'_> {
    fn bone_at(&self, bone: usize) -> Vec3 {
        self.to_character * position_of(&self.body.reference[bone])
    }

    fn at(&self, role: Role) -> Option<Vec3> {
        self.body.bones[role].map(|bone| self.bone_at(bone))
    }

    /// The curve of a spine belongs to the character, so only a turn of the hips or the shoulders
    /// counts as pose.
    fn trunk(&mut self) {
        let [hips, chest] = [Side::leg, Side::arm].map(|limb| {
            let left = self.body.landmarks.across(limb, 0, &self.body.reference);
            aimed(Quat::IDENTITY, Vec3::X, self.to_character * left)
        });
        let spine: Vec<Role> =
            Role::SPINE.into_iter().filter(|&it| self.at(it).is_some()).collect();
        self.frames[Role::HIPS] = hips;
        for (index, &role) in spine.iter().enumerate() {
            self.frames[role] = hips.slerp(chest, (index + 1) as f32 / spine.len() as f32);
        }
        self.frames[Role::NECK] = chest.slerp(Quat::IDENTITY, 0.5);
        SIDES.into_iter().for_each(|side| self.frames[side.shoulder()] = chest);
    }

    /// Sets the frames of a limb that lies `along` an axis in the T-pose, and whose lower bone
    /// bends towards `bend`. A clear bend shows the hinge, and so how the limb is rolled.
    fn limb(&mut self, roles: [Role; 3], above: Quat, along: Vec3, bend: Vec3) {
        let joints = self.body.landmarks.limb(roles, &self.body.reference);
        let [upper, lower] = [0, 1].map(|it| self.to_character * (joints[it + 1] - joints[it]));
        let mut frame = aimed(above, along, upper);
        let angle = roll(frame, along, bend, lower);
        let clarity = ((upper.angle_between(lower).to_degrees() - 15.0) / 15.0).clamp(0.0, 1.0);
        if angle.abs() < 0.55 * PI {
            frame *= Quat::from_axis_angle(along, clarity * angle);
        }
        self.frames[roles[0]] = frame;
        self.frames[roles[1]] = aimed(frame, along, lower);
    }

    /// A foot is taken to be flat on the ground, and a slight splay to belong to the character.
    fn leg(&mut self, side: Side) {
        self.limb(side.leg(), self.frames[Role::HIPS], Vec3::NEG_Y, Vec3::NEG_Z);
        let foot = self.at(side.toes()).zip(self.at(side.leg()[2])).map(|(toes, it)| toes - it);
        let splay = foot.filter(|it| it.z > 0.3 * it.length()).map_or(0.0, |it| it.x.atan2(it.z));
        let frame = Quat::from_rotation_y(splay - splay.clamp(-0.25, 0.25));
        (self.frames[side.leg()[2]], self.frames[side.toes()]) = (frame, frame);
    }

    fn arm(&mut self, side: Side) {
        let (along, [_, lower, hand]) = (side.sign() * Vec3::X, side.arm());
        self.limb(side.arm(), self.frames[side.shoulder()], along, Vec3::Z);
        let mut frame = self.frames[lower];
        let Some(wrist) = self.at(hand) else { return };
        let knuckles: Vec<Vec3> =
            (1..FINGERS).filter_map(|it| self.at(side.finger(it)[0])).collect();
        let thumb = side.finger(0).into_iter().rev().find_map(|role| self.at(role));
        let angle = match (&knuckles[..], thumb) {
            (&[index, _, .., last], _) => {
                frame = aimed(frame, along, index.midpoint(last) - wrist);
                roll(frame, along, Vec3::Z, index - last)
            }
            // A thumb points anywhere from forwards to downwards, so it shows only a large roll.
            (_, Some(thumb)) => {
                let angle = roll(frame, along, Vec3::new(0.0, -0.5, 0.866), thumb - wrist);
                if angle.abs() > 1.0 { angle } else { 0.0 }
            }
            _ => 0.0,
        };
        self.frames[hand] = frame * Quat::from_axis_angle(along, angle);
        // The elbow and the wrist share the roll, so that neither is wrung.
        self.frames[lower] *= Quat::from_axis_angle(along, 0.5 * angle);
    }

    fn finger(&mut self, side: Side, finger: usize) {
        let splay = if finger == 0 { Vec3::new(0.0, -0.4, 0.8) } else { Vec3::ZERO };
        let along = (side.sign() * Vec3::X + splay).normalize();
        let (roles, mut frame) = (side.finger(finger), self.frames[side.arm()[2]]);
        for (joint, role) in roles.into_iter().enumerate() {
            let Some(bone) = self.body.bones[role] else { continue };
            let mut children = self.skeleton.children[bone].iter().copied();
            let next = roles.get(joint + 1).and_then(|&next| self.body.bones[next]);
            if let Some(next) =
                next.or_else(|| children.find(|&it| !self.skeleton.is_rigid_mesh(it)))
            {
                frame = aimed(frame, along, self.bone_at(next) - self.bone_at(bone));
            }
            self.frames[role] = frame;
        }
    }
}
