//! Generates the civilian's idle and its gait cycles, from a shuffle to a sprint.
//!
//! A planted foot rolls from heel to ball and moves back at exactly the gait's speed. Every cycle
//! has the middle of the left foot's stance at the same phase, so a blend of two neighbours keeps
//! that foot planted too. Walking follows a nearly constant *walk ratio* of step length to cadence,
//! so each grows with about the square root of speed. Running gains speed mostly by longer steps.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};

use super::pose::{Arm, BodyPose, Foot};
use super::skeleton::{
    ANKLE_HEIGHT, BALL, HEEL, HIP_JOINT_X, HIPS, HIPS_HEIGHT, LEG_BONE_LENGTH, SIDES, Skeleton,
    TOE_LENGTH, rotating_bones, scaled,
};
use crate::model::build::clip::ClipBuilder;
use crate::model::builtin::ik::{IkTarget, euler_rotation};
use crate::model::builtin::keyframes::{baked_clip, hermite};

pub(super) const IDLE: &str = "Idle";
const IDLE_SECONDS: f32 = 7.0;
const KEYS_PER_CYCLE: u16 = 72;
/// The left foot is in the middle of its stance at this phase.
const MID_STANCE: f32 = 0.25;
/// A planted leg is never straighter than this length, which keeps it within the IK's reach.
const LONGEST_LEG: f32 = 0.9985 * 2.0 * LEG_BONE_LENGTH;

/// One gait cycle at the standard height. Lengths are in metres and angles in degrees.
pub(super) struct Gait {
    pub name: &'static str,
    /// The speed over the ground, in metres a second.
    pub speed: f32,
    /// The number of steps a second.
    cadence: f32,
    /// The share of the cycle for which a foot is on the ground. Below a half, the gait is a run.
    duty_factor: f32,
    /// The share of a foot's travel on the ground that lies ahead of the hips.
    lead: f32,
    /// The foot's pitch as it lands and as it leaves.
    roll: [f32; 2],
    /// How high the heel kicks up behind, and how far the sole clears the ground in mid-swing.
    lift: [f32; 2],
    /// How far the hips move up and down, and from side to side.
    sway: [f32; 2],
    /// The distance of each foot from the middle.
    track: f32,
    /// The trunk's lean, and the yaw with which the shoulders turn against the hips.
    trunk: [f32; 2],
    /// The arms' swing, the elbows' mean bend, and the change in that bend.
    arms: [f32; 3],
}

#[rustfmt::skip]
pub(super) const GAITS: [Gait; 9] = [
    Gait { name: "Shuffle",   speed: 0.1, cadence: 0.75, duty_factor: 0.76,  lead: 0.5,   roll: [-3.0, 9.0],   lift: [0.0, 0.026],   sway: [0.001, 0.03],  track: 0.092, trunk: [1.0, 1.5],   arms: [2.5, 13.0, 1.0] },
    Gait { name: "SlowWalk",  speed: 0.4, cadence: 1.15, duty_factor: 0.69,  lead: 0.42,  roll: [-10.0, 24.0], lift: [0.005, 0.019], sway: [0.006, 0.027], track: 0.083, trunk: [1.5, 2.5],   arms: [6.0, 14.0, 3.0] },
    Gait { name: "Stroll",    speed: 0.8, cadence: 1.48, duty_factor: 0.64,  lead: 0.4,   roll: [-16.0, 48.0], lift: [0.02, 0.017],  sway: [0.011, 0.022], track: 0.074, trunk: [2.0, 3.5],   arms: [11.0, 17.0, 6.0] },
    Gait { name: "Walk",      speed: 1.3, cadence: 1.85, duty_factor: 0.6,   lead: 0.385, roll: [-21.0, 63.0], lift: [0.035, 0.02],  sway: [0.017, 0.017], track: 0.068, trunk: [3.0, 4.5],   arms: [16.0, 21.0, 10.0] },
    Gait { name: "BriskWalk", speed: 2.0, cadence: 2.28, duty_factor: 0.545, lead: 0.385, roll: [-24.0, 70.0], lift: [0.045, 0.024], sway: [0.017, 0.013], track: 0.064, trunk: [5.0, 6.0],   arms: [22.0, 34.0, 14.0] },
    Gait { name: "SlowJog",   speed: 2.2, cadence: 2.6,  duty_factor: 0.45,  lead: 0.36,  roll: [-14.0, 58.0], lift: [0.1, 0.05],    sway: [0.018, 0.01],  track: 0.06,  trunk: [6.0, 7.0],   arms: [20.0, 84.0, 8.0] },
    Gait { name: "Jog",       speed: 3.0, cadence: 2.72, duty_factor: 0.36,  lead: 0.34,  roll: [-11.0, 58.0], lift: [0.17, 0.07],   sway: [0.033, 0.009], track: 0.056, trunk: [7.5, 8.0],   arms: [27.0, 88.0, 11.0] },
    Gait { name: "Run",       speed: 4.3, cadence: 2.9,  duty_factor: 0.28,  lead: 0.34,  roll: [-8.0, 62.0],  lift: [0.28, 0.11],   sway: [0.035, 0.007], track: 0.052, trunk: [9.0, 9.0],   arms: [36.0, 90.0, 14.0] },
    Gait { name: "Sprint",    speed: 6.0, cadence: 3.25, duty_factor: 0.225, lead: 0.35,  roll: [-4.0, 66.0],  lift: [0.38, 0.16],   sway: [0.031, 0.005], track: 0.05,  trunk: [11.0, 10.0], arms: [47.0, 90.0, 18.0] },
];

/// Makes the clip of a person who stands, breathes, shifts their weight and glances about.
pub(super) fn idle(skeleton: &Skeleton, scale: f32) -> ClipBuilder {
    body_clip(IDLE, IDLE_SECONDS, skeleton, scale, |phase| {
        let [weight, breath] = [1.0, 2.0].map(|rate| (rate * TAU * phase).sin());
        let glance = (TAU * phase + 1.0).sin().powi(3);
        let arm = |sign: f32| Arm::Free {
            forwards: -2.0 + sign * weight,
            outwards: 0.4 * breath + 1.2 * sign * weight,
            inwards: 12.0,
            elbow: 13.0 + breath,
        };
        BodyPose {
            hips: vec3(0.014 * weight, HIPS_HEIGHT - 0.003, 0.012),
            hips_angles: vec3(0.0, weight, 0.6 * weight),
            chest_angles: vec3(0.5 - 0.7 * breath, 2.0 * glance, -0.6 * weight),
            head_angles: vec3(1.0, 11.0 * glance, 0.0),
            arms: SIDES.map(|side| arm(side.sign)),
            feet: SIDES.map(|side| {
                placed_foot(side.sign, vec3(GAITS[0].track, ANKLE_HEIGHT, 0.0), 0.0, 0.0)
            }),
        }
    })
}

fn body_clip(
    name: &str,
    seconds: f32,
    skeleton: &Skeleton,
    scale: f32,
    pose: impl Fn(f32) -> BodyPose,
) -> ClipBuilder {
    baked_clip(name, seconds, KEYS_PER_CYCLE, (&[HIPS], rotating_bones()), |phase| {
        scaled(pose(phase).solve(skeleton), scale)
    })
}

/// Returns the angles of the left foot at a pitch. Its toes point a little outwards.
fn foot_angles(pitch: f32) -> Vec3 {
    vec3(pitch, 6.0, 0.0)
}

/// Takes the left foot's ankle, pitch and toe angle, and mirrors them if `sign` is -1.
fn placed_foot(sign: f32, ankle: Vec3, pitch: f32, toes: f32) -> Foot {
    let ankle = IkTarget {
        position: ankle * vec3(sign, 1.0, 1.0),
        angles: foot_angles(pitch) * vec3(1.0, sign, 1.0),
        pole: vec3(0.06 * sign, 0.0, 1.0),
    };
    Foot { ankle, toes }
}

impl Gait {
    pub fn clip(&self, skeleton: &Skeleton, scale: f32) -> ClipBuilder {
        let height = self.mean_hips_height();
        body_clip(self.name, 2.0 / self.cadence, skeleton, scale, |phase| self.pose(phase, height))
    }

    fn is_run(&self) -> bool {
        self.duty_factor < 0.5
    }

    /// Returns the distance covered in one cycle, which is two steps.
    fn stride(&self) -> f32 {
        2.0 * self.speed / self.cadence
    }

    /// Returns the greatest height about which the hips can bob and leave a planted foot in reach.
    fn mean_hips_height(&self) -> f32 {
        let highest = |step: u8| {
            let phase = MID_STANCE + self.duty_factor * (f32::from(step) / 40.0 - 0.5);
            let pose = self.pose(phase, 0.0);
            let joint = pose.hips + euler_rotation(pose.hips_angles) * (HIP_JOINT_X * Vec3::X);
            let leg = pose.feet[0].ankle.position - joint;
            leg.y + (LONGEST_LEG.powi(2) - leg.with_y(0.0).length_squared()).sqrt()
        };
        (0..=40).map(highest).fold(HIPS_HEIGHT, f32::min)
    }

    fn pose(&self, phase: f32, height: f32) -> BodyPose {
        // `weight` is 1 when the left foot bears the weight, and `ahead` when the left leg is ahead.
        let weight = (TAU * (phase - MID_STANCE)).cos();
        let ahead = (TAU * (phase + if self.is_run() { 0.04 } else { 0.0 })).cos();
        // A walker vaults over the planted leg, and a runner sinks on it as on a spring.
        let rise = if self.is_run() {
            -(2.0 * TAU * (phase - MID_STANCE + 0.02)).cos()
        } else {
            let angle = 2.0 * TAU * (phase - MID_STANCE);
            angle.cos() - 0.16 * (2.0 * angle).cos()
        };
        let ([bob, sway], [lean, twist], [swing, bend, flex]) = (self.sway, self.trunk, self.arms);
        let arm = |forwards: f32| Arm::Free {
            forwards: swing * forwards - 0.16 * bend + 0.5 * lean,
            outwards: 0.0011 * bend * bend + 1.2,
            inwards: 10.0 + 0.1 * bend * forwards,
            elbow: bend + flex * forwards,
        };
        let list = (0.2 + 1.2 * self.speed).min(2.0) * weight;
        BodyPose {
            hips: vec3(sway * weight, height + bob * rise, 0.0),
            hips_angles: vec3(0.6 * lean, -twist.min(6.0) * ahead, list),
            chest_angles: vec3(lean, twist * ahead, -0.4 * list),
            head_angles: vec3(1.5 + 0.25 * lean, 0.1 * twist * ahead, 0.0),
            arms: SIDES.map(|side| arm(-side.sign * ahead)),
            feet: [self.foot(1.0, phase), self.foot(-1.0, phase + 0.5)],
        }
    }

    fn foot(&self, sign: f32, phase: f32) -> Foot {
        let since_landing = (phase - MID_STANCE + self.duty_factor / 2.0).rem_euclid(1.0);
        let (ankle, pitch, toes) = if since_landing <= self.duty_factor {
            let (ankle, pitch) = self.stance(since_landing / self.duty_factor);
            (ankle, pitch, pitch.max(0.0))
        } else {
            self.swing((since_landing - self.duty_factor) / (1.0 - self.duty_factor))
        };
        placed_foot(sign, ankle, pitch, toes)
    }

    /// Returns the left ankle's position and the foot's pitch, `share` of the way through its time
    /// on the ground.
    fn stance(&self, share: f32) -> (Vec3, f32) {
        const FOOT_FLAT: f32 = 0.2;
        let travel = self.stride() * self.duty_factor;
        let flat = vec3(self.track, ANKLE_HEIGHT, travel * (self.lead - share));
        let (pivot, pitch) = if share < FOOT_FLAT {
            (HEEL, self.roll[0] * (1.0 - share / FOOT_FLAT).powi(2))
        } else {
            let (heel_off, power) = if self.is_run() { (0.3, 1.6) } else { (0.42, 2.1) };
            (BALL, self.roll[1] * ((share - heel_off) / (1.0 - heel_off)).max(0.0).powf(power))
        };
        let [level, rolled] = [0.0, pitch].map(|it| euler_rotation(foot_angles(it)) * pivot);
        (flat + level - rolled, pitch)
    }

    /// Returns the left ankle's position, the foot's pitch and the toes' angle, `share` of the way
    /// through its time in the air.
    fn swing(&self, share: f32) -> (Vec3, f32, f32) {
        let ((from, leaving), (to, landing)) = (self.stance(1.0), self.stance(0.0));
        let [kick, clearance] = self.lift;
        // The foot leaves and lands with about the velocity that it has on the ground.
        let pace = 100.0 * (1.0 - self.duty_factor) / self.duty_factor;
        let [pushing, meeting] = [from - self.stance(0.99).0, self.stance(0.01).0 - to]
            .map(|step| pace * step.z * Vec3::Z);
        let retraction = if self.is_run() { 0.6 } else { 1.0 };
        let mut ankle = hermite((from, pushing), (to, retraction * meeting), share);
        let arc = (PI * share).sin();
        ankle.y += kick * 6.75 * share * (1.0 - share).powi(2) + clearance * arc;

        let turning = (0.8 + 9.0 * kick) * leaving * Vec3::X;
        let pitch = hermite((leaving * Vec3::X, turning), (landing * Vec3::X, Vec3::ZERO), share).x;
        let toes = leaving * (1.0 - share / 0.45).max(0.0).powi(2);
        // Whichever point of the sole is lowest must clear the ground.
        let turned = |angle: f32, point: Vec3| (euler_rotation(angle * Vec3::X) * point).y;
        let tip = turned(pitch, BALL) + turned(pitch - toes, TOE_LENGTH * Vec3::Z);
        let lowest = tip.min(turned(pitch, BALL)).min(turned(pitch, HEEL));
        ankle.y = ankle.y.max(0.8 * clearance * arc.max(0.0).sqrt() - lowest);
        (ankle, pitch, toes)
    }
}
