//! Generates the soldier's walk and run cycles, in every direction. A planted foot rolls from heel to toe, and moves
//! back at exactly the gait's speed.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};

use super::ik::{GUARD_POSE, IkPose, IkTarget, LEFT, RIGHT, euler_rotation};
use super::keyframes::{hermite, sampled_clip};
use super::skeleton::{BALL, HEEL, SIDES};
use crate::model::build::clip::ClipBuilder;

/// The parameters of one gait cycle. Lengths are in metres and angles in degrees.
pub(super) struct Gait {
    name: &'static str,
    /// The speed over the ground, in metres a second.
    speed: f32,
    /// The length of one cycle, which is two steps.
    seconds: f32,
    /// The share of the cycle for which a foot is on the ground.
    duty_factor: f32,
    /// How far ahead of the hips a foot lands.
    lead: f32,
    /// The foot's pitch as it lands and as it leaves.
    roll: (f32, f32),
    lift: f32,
    hips_height: f32,
    bob: f32,
    /// The phase at which the hips are lowest.
    lowest_phase: f32,
    lean: f32,
    twist: f32,
    /// How far the hands are raised from the guard, and how far they swing.
    hand_lift: f32,
    hand_swing: f32,
}

pub(super) const WALK: Gait = Gait {
    name: "Walk",
    speed: 1.5,
    seconds: 0.9,
    duty_factor: 0.56,
    lead: 0.33,
    roll: (-20.0, 48.0),
    lift: 0.06,
    hips_height: 0.882,
    bob: 0.022,
    lowest_phase: 0.02,
    lean: 3.0,
    twist: 7.0,
    hand_lift: 0.0,
    hand_swing: 0.13,
};

pub(super) const RUN: Gait = Gait {
    name: "Run",
    speed: 4.0,
    seconds: 0.6,
    duty_factor: 1.0 / 3.0,
    lead: 0.27,
    roll: (-10.0, 58.0),
    lift: 0.24,
    hips_height: 0.865,
    bob: 0.035,
    lowest_phase: 0.14,
    lean: 20.0,
    twist: 12.0,
    hand_lift: 0.12,
    hand_swing: 0.2,
};

impl Gait {
    pub fn clip(&self) -> ClipBuilder {
        sampled_clip(self.name, self.seconds, 60.0, |phase| self.pose(phase))
    }

    /// Makes the cycle for moving `heading` degrees to the left while facing ahead. The hips and the
    /// feet turn only about half way, so that the cycle also blends with the one that goes backwards.
    pub fn sideways(&self, name: &str, heading: f32) -> ClipBuilder {
        // A foot that is not in line with its path stays flat, so the knees bend more to reach as far.
        let lead = 0.5 * self.speed * self.seconds * self.duty_factor;
        let gait =
            Self { lead, roll: (0.0, 0.0), hips_height: 0.8, lean: 0.5 * self.lean, ..*self };
        sampled_clip(name, self.seconds, 60.0, |phase| {
            let (mut pose, turn) = (gait.pose(phase), euler_rotation(heading * Vec3::Y));
            pose.hips = turn * pose.hips;
            pose.hips_angles.y += 0.45 * heading;
            pose.chest_angles.y -= 0.2 * heading;
            pose.head_angles.y -= 0.4 * heading;
            for foot in &mut pose.feet {
                foot.position = turn * foot.position;
                foot.pole = euler_rotation(0.55 * heading * Vec3::Y) * foot.pole;
                foot.angles.y += 0.6 * heading;
            }
            pose
        })
    }

    /// Makes the cycle played in reverse, so that the left foot still lands at the start.
    pub fn backwards(&self, name: &str) -> ClipBuilder {
        sampled_clip(name, self.seconds, 60.0, |phase| self.pose(1.0 + self.duty_factor - phase))
    }

    fn pose(&self, phase: f32) -> IkPose {
        // `stride` is 1 when the left foot is furthest forward, and `weight` is 1 when it bears the
        // weight.
        let stride = (TAU * (phase + 0.04)).cos();
        let weight = (TAU * (phase - self.duty_factor / 2.0)).cos();
        let bounce = -(2.0 * TAU * (phase - self.lowest_phase)).cos();
        let (lean, twist) = (self.lean / 2.0, self.twist * stride);
        let mut pose = GUARD_POSE
            .hips(
                [0.014 * weight, self.hips_height + self.bob * bounce, 0.0],
                [lean, -twist / 2.0, 2.0 * weight],
            )
            .trunk(
                [lean - bounce, 1.4 * twist, -2.5 * weight],
                [-lean, twist / 2.0, -2.0 * weight],
            );
        pose.feet = [self.foot(LEFT, phase), self.foot(RIGHT, phase + 0.5)];
        // The left hand swings less and stays level, for a shield, a bow or a torch.
        let [left, right] = &mut pose.hands;
        left.position += vec3(0.0, 0.6 * self.hand_lift, 0.02 - 0.4 * self.hand_swing * stride);
        left.angles += vec3(-lean, 1.2 * twist, 0.0);
        right.position += vec3(
            0.02 * stride,
            self.hand_lift + 0.3 * self.hand_swing * stride,
            self.hand_swing * (stride - 0.3),
        );
        right.angles.x -= 130.0 * self.hand_lift + 120.0 * self.hand_swing * stride;
        pose
    }

    fn foot(&self, side: usize, phase: f32) -> IkTarget {
        let phase = phase.fract();
        let (position, pitch) = if phase <= self.duty_factor {
            self.stance_phase(phase / self.duty_factor)
        } else {
            self.swing_phase((phase - self.duty_factor) / (1.0 - self.duty_factor))
        };
        let sign = SIDES[side].sign;
        IkTarget {
            position: position.with_x(0.115 * sign),
            angles: pitch * Vec3::X,
            pole: vec3(0.08 * sign, 0.0, 1.0),
        }
    }

    /// Returns the ankle's position and the foot's pitch, `share` of the way through its time on
    /// the ground.
    fn stance_phase(&self, share: f32) -> (Vec3, f32) {
        let flat =
            vec3(0.0, -HEEL.y, self.lead - self.speed * self.seconds * self.duty_factor * share);
        let (pivot, pitch) = if share < 0.2 {
            (HEEL, self.roll.0 * (1.0 - share / 0.2).powi(2))
        } else {
            (BALL, self.roll.1 * ((share - 0.5) / 0.5).max(0.0).powi(2))
        };
        (flat + pivot - euler_rotation(pitch * Vec3::X) * pivot, pitch)
    }

    fn swing_phase(&self, share: f32) -> (Vec3, f32) {
        let ((from, leaving), (to, landing)) = (self.stance_phase(1.0), self.stance_phase(0.0));
        let back = self.speed * self.seconds * (1.0 - self.duty_factor) * Vec3::NEG_Z;
        let pushing = (from - self.stance_phase(0.99).0) * 100.0 * (1.0 - self.duty_factor)
            / self.duty_factor;
        let path = hermite((from, pushing.with_y(0.0)), (to, 0.3 * back), share);
        let lift = self.lift * (PI * share.powf(0.75)).sin().max(0.0);
        let pitch = hermite(
            (leaving * Vec3::X, 2.0 * leaving * Vec3::X),
            (landing * Vec3::X, Vec3::ZERO),
            share,
        );
        (path + lift * Vec3::Y, pitch.x)
    }
}
