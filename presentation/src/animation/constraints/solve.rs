//! Solves a figure's constraints from its probes. `constraints.wgsl` has the same functions.

use std::f32::consts::{FRAC_PI_4, PI};

use glam::{Affine3A, Mat3, Quat, Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec3};

use super::{AimChain, Constraints, Leg, MAX_LEGS, MAX_PROBES};
use crate::animation::state::smoothstep;
use crate::instances::blocks::bits;

/// A leg is stretched to this share of its length before the body sinks.
const MAX_STRETCH: f32 = 0.98;
/// The ground under a foot counts up to this many leg lengths above or below the node.
pub(super) const MAX_STEP: f32 = 0.7;
/// Planting fades out while the node goes from this many leg lengths off the ground to twice that.
const AIRBORNE: f32 = 0.3;
/// The ball of the foot is taken to lie this many leg lengths ahead of the ankle.
const FOOT_LENGTH: f32 = 0.2;
/// Ground that rises by more than this for each unit across is a riser, on which no foot stands.
const STEEPEST: f32 = 1.0;
/// The pelvis follows the ground as it is on average in three rings with these radii, in leg lengths.
const RINGS: [f32; 3] = [0.25, 0.45, 0.6];
/// Ground that is rougher than `SMOOTH` leg lengths is read again, with the rings at these scales,
/// so that the pelvis does not shake as single points cross risers.
const ROUND_SCALES: [f32; 3] = [1.0, 0.87, 1.11];
const SMOOTH: f32 = 0.02;
/// Ground from this many leg lengths above or below the node starts to be left out of that average,
/// and is left out from `MAX_STEP`.
const HIGHEST_STAIR: f32 = 0.5;
/// The legs are kept ready for ground that is at most this many leg lengths below the average.
const MAX_ROUGHNESS: f32 = 0.12;
/// An aim comes back to the front over this many radians on either side of straight behind.
const BEHIND: f32 = 0.8;
const PARALLAX_ROUNDS: usize = 3;

/// One probe in the pose so far, and what the constraints have done to it.
#[derive(Clone, Copy, Debug)]
struct ProbeState {
    origin: Vec3,
    rotation: Quat,
    /// This is the product of the turns of this probe and of all those above it.
    turn: Quat,
    /// This is how far it has been moved, apart from how those above it have moved it.
    shift: Vec3,
}

pub(crate) struct Solver<'a> {
    constraints: &'a Constraints,
    probes: [ProbeState; MAX_PROBES],
}

/// The ground in pose space.
pub(crate) struct Ground<F> {
    /// This is the height of the level floor for which the clips were made.
    pub floor: f32,
    /// This gives the ground's height above that floor, at an x and a z.
    pub height_at: F,
}

/// The plane that best fits the ground around a figure. Unlike the ground under the node or under
/// a foot, it changes little from frame to frame on stairs.
struct MeanGround {
    /// This is its height at the node, above the ground there.
    height: f32,
    slope: Vec2,
    /// The ground reaches about this far below it.
    roughness: f32,
}

impl<F: Fn(Vec2) -> f32> Ground<F> {
    fn mean(&self, under_node: f32, leg_length: f32) -> MeanGround {
        let (mut sums, mut spread) = (Vec4::ZERO, 0.0);
        let mut mean = MeanGround { height: 0.0, slope: Vec2::ZERO, roughness: 0.0 };
        for (round, scale) in (0..3u8).zip(ROUND_SCALES) {
            for index in 0..24u8 {
                // Each ring is turned, so that a riser passes its points one at a time.
                let turn = (f32::from(index / 8) + 0.3 + f32::from(round)) / 3.0;
                let angle = FRAC_PI_4 * (f32::from(index % 8) + turn);
                let at =
                    Vec2::from_angle(angle) * RINGS[usize::from(index / 8)] * scale * leg_length;
                let rise = (self.height_at)(at) - under_node;
                let excess = (rise.abs() / leg_length - HIGHEST_STAIR) / (MAX_STEP - HIGHEST_STAIR);
                let rise = rise * (1.0 - smoothstep(excess));
                sums += at.extend(1.0).extend(rise) * rise;
                spread += 0.5 * at.length_squared();
            }
            let (slope, means) =
                (sums.truncate().xy() / spread, sums / f32::from(24 * (round + 1)));
            // Steps reach the root of 3 standard deviations from their mean.
            let variance = means.w - means.z * means.z - slope.dot(means.truncate().xy());
            let roughness = (3.0 * variance).max(0.0).sqrt().min(MAX_ROUGHNESS * leg_length);
            mean = MeanGround { height: means.z, slope, roughness };
            if roughness < SMOOTH * leg_length {
                break;
            }
        }
        mean
    }
}

/// Where one foot is to go, and how it is to tilt.
#[derive(Clone, Copy, Default)]
struct Foothold {
    ankle: Vec3,
    tilt: Quat,
}

impl<'a> Solver<'a> {
    /// `matrix_of` gives the matrix from a bone's space to pose space.
    pub fn new(constraints: &'a Constraints, mut matrix_of: impl FnMut(u32) -> Affine3A) -> Self {
        let (turn, shift) = (Quat::IDENTITY, Vec3::ZERO);
        let mut probes = [ProbeState { origin: shift, rotation: turn, turn, shift }; MAX_PROBES];
        for (state, probe) in probes.iter_mut().zip(&constraints.probes) {
            let matrix = matrix_of(probe.bone);
            state.origin = matrix.translation.into();
            state.rotation = rotation_of(&matrix, probe.axes);
        }
        Self { constraints, probes }
    }

    /// Gives a probe's own turn about its bone's origin, and its own shift.
    pub fn correction(&self, probe: usize) -> (Quat, Vec3) {
        let above = self.constraints.probes[probe].parent;
        let above = above.map_or(Quat::IDENTITY, |parent| self.probes[parent].turn);
        ((self.probes[probe].turn * above.conjugate()).normalize(), self.probes[probe].shift)
    }

    /// Turns the second layer's top bones to where they are in the pose that `matrix_of` gives.
    pub fn align_layer(&mut self, mut matrix_of: impl FnMut(u32) -> Affine3A) {
        for (index, &share) in self.constraints.layer_shares.iter().enumerate() {
            let probe = &self.constraints.probes[index];
            let wanted = rotation_of(&matrix_of(probe.bone), probe.axes);
            self.turn(index, scaled(wanted * self.probes[index].rotation.conjugate(), share));
        }
    }

    pub fn plant_feet(&mut self, weight: f32, ground: &Ground<impl Fn(Vec2) -> f32>) {
        let legs = &self.constraints.legs;
        let Some(length) = legs.first().map(|&leg| self.leg_length(leg)) else { return };
        let under_node = (ground.height_at)(Vec2::ZERO);
        let weight = weight * (1.0 - smoothstep(under_node.abs() / (AIRBORNE * length) - 1.0));
        if !(weight > 0.0 && length > 0.0) {
            return;
        }
        let mean = ground.mean(under_node, length);
        let (mut holds, mut sink) = ([Foothold::default(); MAX_LEGS], -weight * mean.height);
        for (hold, &leg) in holds.iter_mut().zip(legs) {
            *hold = self.foothold(leg, weight, ground);
            let (hip, ankle) = (self.probes[leg.thigh].origin, self.probes[leg.foot].origin);
            let reach = hip.distance(ankle).max(MAX_STRETCH * self.leg_length(leg));
            let across = (hold.ankle - hip).xz().length_squared();
            let lowest = under_node + mean.height + mean.slope.dot(ankle.xz()) - mean.roughness;
            let lowest = hold.ankle.y.min(ankle.y + weight * lowest);
            sink = sink.max(hip.y - lowest - (reach * reach - across).max(0.0).sqrt());
        }
        let shift = Vec3::NEG_Y * sink.min(MAX_STEP * length);
        let mut ankles = [Vec3::ZERO; MAX_LEGS];
        for (ankle, leg) in ankles.iter_mut().zip(legs) {
            *ankle = self.probes[leg.foot].origin + shift;
        }
        self.shift(self.constraints.body, shift);
        for ((&leg, hold), ankle) in legs.iter().zip(holds).zip(ankles) {
            self.reach(leg, ankle, hold);
        }
    }

    fn leg_length(&self, Leg { thigh, shin, foot }: Leg) -> f32 {
        let [hip, knee, ankle] = [thigh, shin, foot].map(|probe| self.probes[probe].origin);
        hip.distance(knee) + knee.distance(ankle)
    }

    fn foothold(&self, leg: Leg, weight: f32, ground: &Ground<impl Fn(Vec2) -> f32>) -> Foothold {
        let (foot, length) = (self.probes[leg.foot], self.leg_length(leg));
        let heel = foot.origin.xz();
        let ahead = (foot.rotation * Vec3::Z).xz() * (FOOT_LENGTH * length);
        let step = 0.25 * FOOT_LENGTH * length;
        let [(under_heel, heel_slope), (under_ball, ball_slope)] = [heel, heel + ahead].map(|at| {
            let rise = |by: Vec2| (ground.height_at)(at + by) - (ground.height_at)(at - by);
            let slope = vec2(rise(step * Vec2::X), rise(step * Vec2::Y)) / (2.0 * step);
            let standing = 1.0 - smoothstep(2.0 * (slope.length() / STEEPEST - 1.0));
            ((ground.height_at)(at), slope * standing)
        });
        let slope = heel_slope.midpoint(ball_slope);
        let height = under_heel.max(under_ball - slope.dot(ahead));
        let height = weight * height.clamp(-MAX_STEP * length, MAX_STEP * length);
        let tilt = arc(Vec3::Y, vec3(-weight * slope.x, 1.0, -weight * slope.y));
        let sole = vec3(heel.x, ground.floor + height, heel.y);
        Foothold { ankle: sole + tilt * (Vec3::Y * (foot.origin.y - ground.floor)), tilt }
    }

    /// Bends a leg that ends at `ankle` so that it ends at the foothold, with its knee on the same side.
    fn reach(&mut self, leg: Leg, ankle: Vec3, hold: Foothold) {
        let (hip, knee) = (self.probes[leg.thigh].origin, self.probes[leg.shin].origin);
        let foot_rotation = self.probes[leg.foot].rotation;
        let (thigh, shin) = (knee - hip, ankle - knee);
        let (upper, lower) = (thigh.length(), shin.length());
        let (line, wanted) = (unit(ankle - hip), hold.ankle - hip);
        let distance = wanted.length().min(upper + lower).max((upper - lower).abs()).max(1e-12);
        let along = (distance * distance + upper * upper - lower * lower) / (2.0 * distance);

        // A straight knee has no side of its own, and takes the one that the foot points to.
        let side = thigh - line * thigh.dot(line);
        let side = side + foot_rotation * Vec3::Z * (0.02 * upper - side.length()).max(0.0);
        let swing = arc(line, wanted);
        let side = swing * unit(side - line * side.dot(line));
        let bent = along * unit(wanted) + (upper * upper - along * along).max(0.0).sqrt() * side;
        let at_hip = arc(swing * thigh, bent) * swing;
        let reached = distance * unit(wanted);
        self.turn(leg.thigh, at_hip);
        self.turn(leg.shin, arc(at_hip * shin, reached - bent));
        let foot = self.probes[leg.foot];
        self.turn(leg.foot, hold.tilt * foot_rotation * foot.rotation.conjugate());
        self.shift(leg.foot, hip + reached - foot.origin);
    }

    /// Turns a chain so that its pointer faces `target`, which is a point or a direction in pose space.
    pub fn aim(&mut self, chain: &AimChain, target: Vec3, weight: f32) {
        let pointer = self.probes[chain.pointer];
        let facing = pointer.rotation * Vec3::Z;
        let now = angles_of(facing);
        let origin = |link: usize| self.probes[chain.links[link].0].origin;
        let (first, last) = (origin(0), origin(chain.links.len() - 1));
        let turn_to = |direction: Vec3| limited(angles_of(direction), chain) - now;

        let mut change = turn_to(if chain.is_point { target - first } else { target });
        if chain.is_point {
            // The pointer's line moves as the chain turns. This point on it moves least.
            let sight = pointer.origin - facing * (pointer.origin - last).dot(facing);
            let nearest = 2.0 * (first.distance(last) + last.distance(sight));
            let target = first + unit(target - first) * first.distance(target).max(nearest);
            for _ in 0..PARALLAX_ROUNDS {
                let mut moved = first;
                for (link, &(_, share)) in chain.links.iter().enumerate() {
                    let next = if link + 1 < chain.links.len() { origin(link + 1) } else { sight };
                    moved += turn_by(now.x, share * change) * (next - origin(link));
                }
                change = turn_to(target - moved);
            }
        }
        let mut so_far = Quat::IDENTITY;
        for &(probe, share) in &chain.links {
            let turn = turn_by(now.x, weight * share * change);
            self.turn(probe, turn * so_far.conjugate());
            so_far = turn;
        }
    }

    /// Rotates a probe and all below it about its origin.
    fn turn(&mut self, probe: usize, turn: Quat) {
        let pivot = self.probes[probe].origin;
        for below in bits(self.constraints.probes[probe].subtree.into()) {
            let state = &mut self.probes[below];
            state.origin = pivot + turn * (state.origin - pivot);
            (state.rotation, state.turn) = (turn * state.rotation, turn * state.turn);
        }
    }

    /// Moves a probe and all below it.
    fn shift(&mut self, probe: usize, shift: Vec3) {
        self.probes[probe].shift += shift;
        for below in bits(self.constraints.probes[probe].subtree.into()) {
            self.probes[below].origin += shift;
        }
    }
}

fn unit(vector: Vec3) -> Vec3 {
    vector * vector.length_squared().max(1e-36).sqrt().recip()
}

/// Gives the shortest rotation between two directions, or none if they are opposite or zero.
fn arc(from: Vec3, to: Vec3) -> Quat {
    let (from, to) = (unit(from), unit(to));
    Quat::from_vec4(from.cross(to).extend(1.0 + from.dot(to)).normalize_or(Vec4::W))
}

/// Gives a share of a rotation, by normalised linear interpolation from none.
pub(crate) fn scaled(rotation: Quat, share: f32) -> Quat {
    let nearer = Vec4::from(rotation) * if rotation.w < 0.0 { -1.0 } else { 1.0 };
    Quat::from_vec4(Vec4::W.lerp(nearer, share).normalize_or(Vec4::W))
}

/// Gives the rotation of a probe's frame, whose +Z is exact even where the bone is sheared or mirrored.
fn rotation_of(matrix: &Affine3A, axes: Quat) -> Quat {
    let z = unit(matrix.transform_vector3(axes * Vec3::Z));
    let x = unit(matrix.transform_vector3(axes * Vec3::Y).cross(z));
    let rotation = Vec4::from(Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)));
    if x.length_squared() < 0.5 { Quat::IDENTITY } else { Quat::from_vec4(rotation.normalize()) }
}

/// Gives a direction's yaw from +Z towards +X, and its pitch upwards.
fn angles_of(direction: Vec3) -> Vec2 {
    let level = direction.xz().length();
    let yaw = if level > 0.0 { direction.x.atan2(direction.z) } else { 0.0 };
    vec2(yaw, direction.y.atan2(level.max(1e-18)))
}

fn limited(angles: Vec2, chain: &AimChain) -> Vec2 {
    let behind = BEHIND.min(PI - chain.max_yaw);
    let kept = if behind > 1e-3 { smoothstep((PI - angles.x.abs()) / behind) } else { 1.0 };
    let limits = vec2(chain.max_yaw, chain.max_pitch);
    angles.clamp(-limits, limits) * vec2(kept, 1.0)
}

/// Gives the rotation that changes the yaw and pitch of something that faces `yaw`, with no roll.
fn turn_by(yaw: f32, change: Vec2) -> Quat {
    Quat::from_rotation_y(yaw + change.x)
        * Quat::from_rotation_x(-change.y)
        * Quat::from_rotation_y(-yaw)
}
