//! Posing the soldier by where his hands and feet are, and turning such poses into clips.

use glam::{EulerRot, Mat3, Quat, Vec3, vec3};

use super::skeleton;
use super::skeleton::*;
use crate::model::build::clip::{ClipBuilder, Keys};
use crate::placement::Placement;

/// Where a limb ends. Turns are degrees: pitch forwards, yaw to the left, and roll to the right.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// The middle of the fist, or the ankle.
    pub at: Vec3,
    /// Of the prop in the hand, or of the foot.
    pub turn: Vec3,
    /// The way that the elbow or knee points.
    pub bend: Vec3,
}

/// A whole pose. The hips and feet are in model space. The rest is carried by the hips, and given
/// as if they were at rest, so it reads the same when layered over another clip's legs.
#[derive(Clone, Copy)]
pub(super) struct Stance {
    pub hips: Vec3,
    pub hips_turn: Vec3,
    pub chest_turn: Vec3,
    pub head_turn: Vec3,
    /// Left, then right.
    pub hands: [Reach; 2],
    pub feet: [Reach; 2],
}

const fn reach(at: [f32; 3], turn: [f32; 3], bend: [f32; 3]) -> Reach {
    Reach { at: Vec3::from_array(at), turn: Vec3::from_array(turn), bend: Vec3::from_array(bend) }
}

pub(super) const LEFT: usize = 0;
pub(super) const RIGHT: usize = 1;

/// On guard. Every one-shot starts here.
pub(super) const GUARD: Stance = Stance {
    hips: vec3(0.0, 0.89, 0.0),
    hips_turn: Vec3::ZERO,
    chest_turn: vec3(2.0, -6.0, 0.0),
    head_turn: Vec3::ZERO,
    hands: [
        reach([0.37, 1.06, 0.27], [8.0, 28.0, 0.0], [0.5, -0.4, -1.0]),
        reach([-0.39, 0.98, 0.2], [38.0, -12.0, 0.0], [-0.5, -0.2, -1.0]),
    ],
    feet: [
        reach([0.16, ANKLE_HEIGHT, 0.09], [0.0, 10.0, 0.0], [0.2, 0.0, 1.0]),
        reach([-0.17, ANKLE_HEIGHT, -0.1], [0.0, -22.0, 0.0], [-0.35, 0.0, 1.0]),
    ],
};

impl Stance {
    pub fn hips(self, at: [f32; 3], turn: [f32; 3]) -> Self {
        Self { hips: at.into(), hips_turn: turn.into(), ..self }
    }

    pub fn trunk(self, chest: [f32; 3], head: [f32; 3]) -> Self {
        Self { chest_turn: chest.into(), head_turn: head.into(), ..self }
    }

    pub fn hand(mut self, side: usize, at: [f32; 3], turn: [f32; 3]) -> Self {
        self.hands[side] = reach(at, turn, self.hands[side].bend.into());
        self
    }

    pub fn elbow(mut self, side: usize, bend: [f32; 3]) -> Self {
        self.hands[side].bend = bend.into();
        self
    }

    pub fn foot(mut self, side: usize, at: [f32; 3], turn: [f32; 3]) -> Self {
        self.feet[side] = reach(at, turn, self.feet[side].bend.into());
        self
    }

    pub fn knees(mut self, bend: [f32; 3]) -> Self {
        for (foot, side) in self.feet.iter_mut().zip(SIDES) {
            foot.bend = Vec3::from(bend) * vec3(side.sign, 1.0, 1.0);
        }
        self
    }

    fn vectors(&mut self) -> impl Iterator<Item = &mut Vec3> {
        let limbs = self.hands.iter_mut().chain(&mut self.feet);
        [&mut self.hips, &mut self.hips_turn, &mut self.chest_turn, &mut self.head_turn]
            .into_iter()
            .chain(limbs.flat_map(|limb| [&mut limb.at, &mut limb.turn, &mut limb.bend]))
    }

    /// Each bone relative to its parent.
    fn solve(&self) -> [Placement; BONES] {
        let rest = skeleton::rest();
        let mut bones = rest;
        let hips = Placement::from(self.hips).with_rotation(turn(self.hips_turn));
        let half_twist = Quat::IDENTITY.slerp(turn(self.chest_turn), 0.5);
        bones[HIPS] = hips;
        (bones[SPINE].rotation, bones[CHEST].rotation) = (half_twist, half_twist);
        bones[HEAD].rotation = turn(self.chest_turn).inverse() * turn(self.head_turn);
        for ((side, hand), foot) in SIDES.into_iter().zip(self.hands).zip(self.feet) {
            let grip = hips.rotation * turn(hand.turn);
            let wrist =
                hips.transform_point(hand.at - HIPS_HEIGHT * Vec3::Y) - grip * (PALM * Vec3::Z);
            let end =
                Placement::from(wrist).with_rotation(grip * bones[side.arm[3]].rotation.inverse());
            place_limb(&mut bones, side.arm, end, hips.rotation * hand.bend, -1.0);
            let [from, to] = [rest, bones].map(|it| it[side.arm[0]].rotation * Vec3::NEG_Y);
            let swung = Quat::from_rotation_arc(from, to);
            bones[side.shoulder].rotation = Quat::IDENTITY.slerp(swung, 0.32);
            let end = Placement::from(foot.at).with_rotation(turn(foot.turn));
            place_limb(&mut bones, side.leg, end, foot.bend, 1.0);
            // The toes lie flat under a raised heel, and straighten as the foot lifts.
            let flat = (0.5 * end.transform_point(BALL).y / TOE_LENGTH).clamp(0.0, 1.0).asin();
            let dip = (end.rotation * Vec3::NEG_Z).y.clamp(-1.0, 1.0).asin();
            let on_toes = (end.rotation * Vec3::Y).y > 0.0;
            let bend = if on_toes { (flat - dip).min(0.0) } else { 0.0 };
            bones[side.leg[3]].rotation = Quat::from_rotation_x(bend);
        }
        bones
    }
}

pub(super) fn turn(degrees: Vec3) -> Quat {
    let Vec3 { x: pitch, y: yaw, z: roll } = degrees.map(f32::to_radians);
    Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll)
}

/// Two-bone inverse kinematics. `facing` is 1 if the middle joint points along the limb's own +Z,
/// as a knee does, and -1 for an elbow.
fn place_limb(
    bones: &mut [Placement; BONES],
    [upper, lower, last, _]: [usize; 4],
    end: Placement,
    bend: Vec3,
    facing: f32,
) {
    bones[upper].rotation = Quat::IDENTITY;
    let root = in_model(bones, upper);
    let (first, second) = (bones[lower].translation.length(), bones[last].translation.length());
    let (way, distance) = (end.translation - root.translation).normalize_and_length();
    let distance = distance.clamp(0.1, 0.999 * (first + second));
    let along = (distance * distance + first * first - second * second) / (2.0 * distance);
    let aside = bend.reject_from_normalized(way).normalize();
    let middle = along * way + (first * first - along * along).max(0.0).sqrt() * aside;
    let hinge = facing * aside.cross(way);
    let pointing = |down: Vec3| {
        let up = -down.normalize();
        Quat::from_mat3(&Mat3::from_cols(hinge, up, hinge.cross(up)))
    };
    let (high, low) = (pointing(middle), pointing(distance * way - middle));
    bones[upper].rotation = root.rotation.inverse() * high;
    bones[lower].rotation = high.inverse() * low;
    bones[last].rotation = low.inverse() * end.rotation;
}

/// Samples a motion, which is given the share of the clip that has passed.
pub(super) fn sampled(
    name: &str,
    seconds: f32,
    rate: f32,
    motion: impl Fn(f32) -> Stance,
) -> ClipBuilder {
    let frames = (seconds * rate).round() as u16;
    let shares = (0..=frames).map(|frame| f32::from(frame) / f32::from(frames));
    let poses: Vec<_> = shares.map(|share| (share * seconds, motion(share).solve())).collect();
    let moves = Keys::linear(poses.iter().map(|(time, pose)| (*time, pose[HIPS].translation)));
    let turning = (0..BONES).filter(|&bone| SIDES.iter().all(|side| side.arm[3] != bone));
    turning.fold(ClipBuilder::new(name).translation(HIPS, moves), |clip, bone| {
        clip.rotation(
            bone,
            Keys::linear(poses.iter().map(|(time, pose)| (*time, pose[bone].rotation))),
        )
    })
}

/// A clip that passes smoothly through stances, each at its time in seconds.
pub(super) fn keyed(name: &str, keys: &[(f32, Stance)]) -> ClipBuilder {
    let last = keys.len() - 1;
    let times: Vec<f32> = keys.iter().map(|key| key.0).collect();
    let values: Vec<Vec<Vec3>> =
        keys.iter().map(|&(_, mut stance)| stance.vectors().map(|it| *it).collect()).collect();
    // The harmonic mean of the slopes on either side never overshoots, so planted feet stay put.
    let rate = |key: usize, lane: usize| {
        if key == 0 || key == last {
            return Vec3::ZERO;
        }
        let slope =
            |at: usize| (values[at + 1][lane] - values[at][lane]) / (times[at + 1] - times[at]);
        let (before, after) = (slope(key - 1), slope(key));
        let mean = 2.0 * before * after / (before + after);
        Vec3::select((before * after).cmpgt(Vec3::ZERO), mean, Vec3::ZERO)
    };
    sampled(name, times[last], 60.0, |share| {
        let time = share * times[last];
        let next = times.partition_point(|&key| key <= time).min(last);
        let (key, mut stance) = (next - 1, GUARD);
        let span = times[next] - times[key];
        for (lane, vector) in stance.vectors().enumerate() {
            let [from, to] = [key, next].map(|at| (values[at][lane], span * rate(at, lane)));
            *vector = hermite(from, to, (time - times[key]) / span);
        }
        stance
    })
}

/// A cubic between two ends, each a value and its rate of change.
pub(super) fn hermite((from, leaving): (Vec3, Vec3), (to, arriving): (Vec3, Vec3), t: f32) -> Vec3 {
    from.lerp(to, t * t * (3.0 - 2.0 * t)) + t * (1.0 - t) * ((1.0 - t) * leaving - t * arriving)
}
