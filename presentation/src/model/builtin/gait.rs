//! Walking and running. A planted foot rolls from heel to toe, and moves back at exactly the
//! gait's speed.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};

use super::skeleton::{BALL, HEEL, SIDES};
use super::stance::{GUARD, LEFT, RIGHT, Reach, Stance, hermite, sampled, turn};
use crate::model::build::clip::ClipBuilder;

/// Lengths are metres and angles degrees.
pub(super) struct Gait {
    name: &'static str,
    /// Metres a second.
    speed: f32,
    /// For two steps.
    seconds: f32,
    /// The share of the cycle for which a foot is on the ground.
    planted: f32,
    /// How far ahead of the hips a foot lands.
    lead: f32,
    /// The foot's pitch as it lands and as it leaves.
    roll: (f32, f32),
    lift: f32,
    hips_height: f32,
    bob: f32,
    /// The phase at which the hips are lowest.
    lowest: f32,
    lean: f32,
    twist: f32,
    /// How far the hands are raised from the guard, and how far they swing.
    carry: f32,
    swing: f32,
}

pub(super) const WALK: Gait = Gait {
    name: "Walk",
    speed: 1.5,
    seconds: 0.9,
    planted: 0.56,
    lead: 0.33,
    roll: (-20.0, 48.0),
    lift: 0.06,
    hips_height: 0.882,
    bob: 0.022,
    lowest: 0.02,
    lean: 3.0,
    twist: 7.0,
    carry: 0.0,
    swing: 0.13,
};

pub(super) const RUN: Gait = Gait {
    name: "Run",
    speed: 4.0,
    seconds: 0.6,
    planted: 1.0 / 3.0,
    lead: 0.27,
    roll: (-10.0, 58.0),
    lift: 0.24,
    hips_height: 0.865,
    bob: 0.035,
    lowest: 0.14,
    lean: 20.0,
    twist: 12.0,
    carry: 0.12,
    swing: 0.2,
};

impl Gait {
    pub fn clip(&self) -> ClipBuilder {
        sampled(self.name, self.seconds, 60.0, |phase| self.stance(phase))
    }

    fn stance(&self, phase: f32) -> Stance {
        // 1 when the left foot is furthest forward, and when it bears the weight.
        let stride = (TAU * (phase + 0.04)).cos();
        let weight = (TAU * (phase - self.planted / 2.0)).cos();
        let bounce = -(2.0 * TAU * (phase - self.lowest)).cos();
        let (lean, twist) = (self.lean / 2.0, self.twist * stride);
        let mut stance = GUARD
            .hips(
                [0.014 * weight, self.hips_height + self.bob * bounce, 0.0],
                [lean, -twist / 2.0, 2.0 * weight],
            )
            .trunk(
                [lean - bounce, 1.4 * twist, -2.5 * weight],
                [-lean, twist / 2.0, -2.0 * weight],
            );
        stance.feet = [self.foot(LEFT, phase), self.foot(RIGHT, phase + 0.5)];
        // The left hand swings less and stays level, for a shield, a bow or a torch.
        let [left, right] = &mut stance.hands;
        left.at += vec3(0.0, 0.6 * self.carry, 0.02 - 0.4 * self.swing * stride);
        left.turn += vec3(-lean, 1.2 * twist, 0.0);
        right.at += vec3(
            0.02 * stride,
            self.carry + 0.3 * self.swing * stride,
            self.swing * (stride - 0.3),
        );
        right.turn.x -= 130.0 * self.carry + 120.0 * self.swing * stride;
        stance
    }

    fn foot(&self, side: usize, phase: f32) -> Reach {
        let phase = phase.fract();
        let (at, pitch) = if phase <= self.planted {
            self.on_ground(phase / self.planted)
        } else {
            self.in_air((phase - self.planted) / (1.0 - self.planted))
        };
        let sign = SIDES[side].sign;
        Reach {
            at: at.with_x(0.115 * sign),
            turn: pitch * Vec3::X,
            bend: vec3(0.08 * sign, 0.0, 1.0),
        }
    }

    /// The ankle and the foot's pitch, `share` of the way through its time on the ground.
    fn on_ground(&self, share: f32) -> (Vec3, f32) {
        let flat = vec3(0.0, -HEEL.y, self.lead - self.speed * self.seconds * self.planted * share);
        let (pivot, pitch) = if share < 0.2 {
            (HEEL, self.roll.0 * (1.0 - share / 0.2).powi(2))
        } else {
            (BALL, self.roll.1 * ((share - 0.5) / 0.5).max(0.0).powi(2))
        };
        (flat + pivot - turn(pitch * Vec3::X) * pivot, pitch)
    }

    fn in_air(&self, share: f32) -> (Vec3, f32) {
        let ((from, leaving), (to, landing)) = (self.on_ground(1.0), self.on_ground(0.0));
        let back = self.speed * self.seconds * (1.0 - self.planted) * Vec3::NEG_Z;
        let pushing = (from - self.on_ground(0.99).0) * 100.0 * (1.0 - self.planted) / self.planted;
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
