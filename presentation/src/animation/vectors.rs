//! Vector parameters, and the weights of the constraints that read them. A vector is given in the
//! world's axes, and is stored in a few unnamed parameters, one for each component.

use glam::{Quat, Vec3, Vec3Swizzles, vec3};

use super::chunk::AnimationChunk;
use super::commands::FigureCommands;
use super::compiled::CompiledAnimator;
use super::state::{SmoothedParameter, saturate};

/// A point that is farther out than this is ignored, since its square would overflow.
const MAX_COORDINATE: f32 = 1e15;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct VectorParameter {
    pub name: String,
    pub(super) kind: VectorKind,
    /// This is the parameter that holds its first component.
    pub(super) first: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum VectorKind {
    /// It is stored as its two level components in the node's axes: rightwards and forwards.
    Velocity,
    /// It is the target of this constraint, and is stored in the world's axes.
    Target(usize),
}

/// The parameters of the feet or of one aim.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ConstraintInputs {
    /// This unnamed parameter is the weight in effect. It is 0 while the constraint is suspended.
    pub weight: usize,
    /// This is the user's parameter that scales the weight.
    pub scale: Option<usize>,
    pub target: Option<Target>,
    /// This is one over the smoothing time.
    pub rate: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Target {
    pub first: usize,
    pub is_point: bool,
}

impl AnimationChunk {
    pub(super) fn components(&self, index: usize, first: usize) -> [SmoothedParameter; 3] {
        [0, 1, 2].map(|axis| self.parameters[first + axis][index])
    }

    /// Gives a constraint's target at a time.
    pub(super) fn target(&self, index: usize, target: Target, rate: f32, time: f64) -> Vec3 {
        let [x, y, z] = self.components(index, target.first);
        let (from, to) = (vec3(x.from, y.from, z.from), vec3(x.to, y.to, z.to));
        between_targets(from, to, saturate((time - x.since) as f32 * rate), target.is_point)
    }

    /// Gives the target that a constraint was last given, if it has had one.
    pub(super) fn last_target(&self, index: usize, target: Target) -> Option<Vec3> {
        let [x, y, z] = self.components(index, target.first);
        x.since.is_finite().then_some(vec3(x.to, y.to, z.to))
    }

    /// Gives the value that a vector of a node with `rotation` was last given, if it has had one.
    pub(super) fn last_vector(
        &self,
        index: usize,
        animator: &CompiledAnimator,
        vector: &VectorParameter,
        rotation: Quat,
    ) -> Option<Vec3> {
        let VectorKind::Target(constraint) = vector.kind else {
            let [right, forward] = [0, 1].map(|axis| self.parameter(index, vector.first + axis));
            return Some(rotation * vec3(-right, 0.0, forward));
        };
        self.last_target(index, animator.constraints[constraint].target?)
    }

    /// Marks a new figure's targets as never set.
    pub(super) fn clear_targets(&mut self, index: usize, animator: &CompiledAnimator) {
        for target in animator.constraints.iter().filter_map(|inputs| inputs.target) {
            self.parameters[target.first][index].since = f64::NEG_INFINITY;
        }
    }
}

/// Interpolates a target. A direction that turns by more than 90° goes round the side, and not
/// over the top. `playback.wgsl` does the same.
fn between_targets(from: Vec3, to: Vec3, share: f32, is_point: bool) -> Vec3 {
    if is_point || share <= 0.0 || from.xz().dot(to.xz()) >= 0.0 {
        return to - (to - from) * (1.0 - share);
    }
    let (start, end) = (from.xz().normalize_or_zero(), to.xz().normalize_or_zero());
    let side = if start.perp_dot(end) < -1e-4 { 1.0 } else { -1.0 };
    let level = (end - start).perp().normalize_or_zero() * side;
    let level = level * from.xz().length().midpoint(to.xz().length());
    let middle = vec3(level.x, from.y.midpoint(to.y), level.y);
    if share < 0.5 { from.lerp(middle, 2.0 * share) } else { middle.lerp(to, 2.0 * share - 1.0) }
}

fn valid_target(value: Vec3, target: Target) -> Option<Vec3> {
    match target.is_point {
        true => value.abs().cmplt(Vec3::splat(MAX_COORDINATE)).all().then_some(value),
        false => value.try_normalize(),
    }
}

/// Gives a velocity's rightward and forward components. A node faces +Z, so its right is -X.
fn level_components(velocity: Vec3, rotation: Quat) -> [f32; 2] {
    let local = rotation.conjugate() * velocity;
    [-local.x, local.z]
}

impl FigureCommands<'_> {
    /// Sets a vector of a node that has `rotation`. One that is not finite, and a direction of zero,
    /// is ignored.
    #[inline]
    pub fn set_vector(
        &mut self,
        vector: &VectorParameter,
        value: Vec3,
        rotation: impl FnOnce() -> Quat,
    ) {
        match vector.kind {
            VectorKind::Velocity if value.is_finite() => {
                let [right, forward] = level_components(value, rotation());
                self.set_parameter(vector.first, right);
                self.set_parameter(vector.first + 1, forward);
            }
            VectorKind::Velocity => {}
            VectorKind::Target(constraint) => self.set_target(constraint, value),
        }
    }

    /// Sets each vector for whose name `value` gives one.
    pub fn set_vectors(&mut self, value: impl Fn(&str) -> Option<Vec3>, rotation: Quat) {
        for vector in &self.animator.vectors {
            value(&vector.name).inspect(|&value| self.set_vector(vector, value, || rotation));
        }
    }

    fn set_target(&mut self, constraint: usize, value: Vec3) {
        let Self { index, time, .. } = *self;
        let ConstraintInputs { target, rate, .. } = self.animator.constraints[constraint];
        let Some((target, to)) = target.and_then(|it| Some((it, valid_target(value, it)?))) else {
            return;
        };
        let last = self.chunk.last_target(index, target);
        if last == Some(to) {
            return;
        }
        let from = last.map_or(to, |_| self.chunk.target(index, target, rate, time));
        let from = valid_target(from, target).unwrap_or(to);
        for axis in 0..3 {
            self.chunk.parameters[target.first + axis][index] =
                SmoothedParameter { from: from[axis], to: to[axis], since: time };
        }
        self.chunk.mark_changed(index);
        if last.is_none() {
            self.update_constraint_weights();
        }
    }

    /// Shows a vector `fraction` of the way between two ticks' values, in this frame alone.
    pub fn show_vector(
        &mut self,
        vector: &VectorParameter,
        [from, to]: [Vec3; 2],
        fraction: f32,
        rotation: impl FnOnce() -> Quat,
    ) {
        let VectorKind::Target(constraint) = vector.kind else {
            let [right, forward] = level_components(from.lerp(to, fraction), rotation());
            self.show_parameter(vector.first, right);
            return self.show_parameter(vector.first + 1, forward);
        };
        let Some(target) = self.animator.constraints[constraint].target else { return };
        let Some(from) = valid_target(from, target) else { return };
        let to = valid_target(to, target).unwrap_or(from);
        let shown = between_targets(from, to, fraction, target.is_point);
        let [x, y, z] = self.chunk.components(self.index, target.first);
        if vec3(x.from, y.from, z.from) != shown || vec3(x.to, y.to, z.to) != shown {
            (0..3).for_each(|axis| self.hold_parameter(target.first + axis, shown[axis]));
        }
    }

    /// Suspends the constraints, as a death does, or lets them act again.
    pub(super) fn suspend_constraints(&mut self, is_suspended: bool) {
        self.chunk.records[self.index].has_suspended_constraints = is_suspended;
        self.update_constraint_weights();
    }

    pub(super) fn is_active(&self, inputs: &ConstraintInputs) -> bool {
        !self.chunk.records[self.index].has_suspended_constraints
            && inputs.target.is_none_or(|it| self.chunk.last_target(self.index, it).is_some())
    }

    /// Starts each constraint's weight towards what its inputs now ask for.
    pub(super) fn update_constraint_weights(&mut self) {
        let Self { index, animator, time, .. } = *self;
        for inputs in &animator.constraints {
            let scale =
                inputs.scale.map_or(1.0, |scale| saturate(self.chunk.parameter(index, scale)));
            let to = if self.is_active(inputs) { scale } else { 0.0 };
            let old = self.chunk.parameters[inputs.weight][index];
            if old.to != to {
                let is_first = self.chunk.records[index].is_new && time <= old.since;
                let from = if is_first { to } else { old.value(time, inputs.rate) };
                self.chunk.parameters[inputs.weight][index] =
                    SmoothedParameter { from, to, since: time };
                self.chunk.mark_changed(index);
            }
        }
    }
}
