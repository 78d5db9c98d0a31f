//! Vector parameters, and the weights of the constraints that read them. A vector is given in the
//! world's axes, and is stored in a few unnamed parameters, one for each component.

use glam::{Vec2, Vec3, Vec3Swizzles, vec3};

use super::chunk::{AnimationChunk, inverse_scale_of};
use super::commands::FigureCommands;
use super::compiled::CompiledAnimator;
use super::state::{SmoothedParameter, saturate};
use crate::placement::Placement;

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

impl Target {
    /// Gives how many parameters it takes. A point has two more, for its pivot.
    pub fn parameters(is_point: bool) -> usize {
        if is_point { 5 } else { 3 }
    }
}

impl AnimationChunk {
    #[inline]
    pub(super) fn components(&self, index: usize, first: usize) -> [SmoothedParameter; 3] {
        let at = |axis: usize| self.parameters[first + axis][index];
        [at(0), at(1), at(2)]
    }

    /// Gives a constraint's target at a time.
    pub(super) fn target(&self, index: usize, target: Target, rate: f32, time: f64) -> Vec3 {
        let [x, y, z] = self.components(index, target.first);
        let (from, to) = (vec3(x.from, y.from, z.from), vec3(x.to, y.to, z.to));
        let share = saturate((time - x.since) as f32 * rate);
        match target.is_point {
            true => between_points(from, to, share, self.pivot(index, target)),
            false => between_directions(from, to, share),
        }
    }

    /// Gives the x and z that a figure had when a point was last set.
    pub(super) fn pivot(&self, index: usize, target: Target) -> Vec2 {
        Vec2::from([3, 4].map(|axis| self.parameter(index, target.first + axis)))
    }

    /// Gives the target that a constraint was last given, if it has had one.
    pub(super) fn last_target(&self, index: usize, target: Target) -> Option<Vec3> {
        let [x, y, z] = self.components(index, target.first);
        x.since.is_finite().then_some(vec3(x.to, y.to, z.to))
    }

    /// Gives the value that a vector of a node was last given, if it has had one.
    pub(super) fn last_vector(
        &self,
        index: usize,
        animator: &CompiledAnimator,
        vector: &VectorParameter,
        node: Placement,
    ) -> Option<Vec3> {
        let VectorKind::Target(constraint) = vector.kind else {
            let [right, forward] = [0, 1].map(|axis| self.parameter(index, vector.first + axis));
            return Some(node.rotation * (vec3(-right, 0.0, forward) * stretch_of(node)));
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

/// Interpolates a point's bearing and distance from `pivot`, so that an aim turns evenly however
/// near the straight line would pass. `playback.wgsl` does the same.
fn between_points(from: Vec3, to: Vec3, share: f32, pivot: Vec2) -> Vec3 {
    let straight = to - (to - from) * (1.0 - share);
    let [(start, near), (end, far)] = [from, to].map(|it| (it.xz() - pivot).normalize_and_length());
    if share <= 0.0 || share >= 1.0 || near.min(far) < 1e-3 {
        return straight;
    }
    let side = if start.perp_dot(end) < -1e-4 { -1.0 } else { 1.0 };
    let angle = side * start.perp_dot(end).abs().atan2(start.dot(end));
    let level =
        pivot + Vec2::from_angle(share * angle).rotate(start) * (near + (far - near) * share);
    vec3(level.x, straight.y, level.y)
}

/// Interpolates a direction. One that turns by more than 90° goes round the side, and not over the
/// top. `playback.wgsl` does the same.
fn between_directions(from: Vec3, to: Vec3, share: f32) -> Vec3 {
    if share <= 0.0 || from.xz().dot(to.xz()) >= 0.0 {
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
fn level_components(velocity: Vec3, node: Placement) -> [f32; 2] {
    let local = node.rotation.conjugate() * velocity / stretch_of(node);
    [-local.x, local.z]
}

/// Gives the part of a node's scale that a blend does not allow for by itself: mirrors, and any
/// difference between its width and its length.
fn stretch_of(node: Placement) -> Vec3 {
    let stretch = (node.scale * inverse_scale_of(node.scale)).with_y(1.0);
    if stretch.recip().is_finite() { stretch } else { Vec3::ONE }
}

impl FigureCommands<'_> {
    /// Sets a vector of the node that `node` places. One that is not finite, and a direction of zero,
    /// is ignored.
    #[inline]
    pub fn set_vector(
        &mut self,
        vector: &VectorParameter,
        value: Vec3,
        node: impl FnOnce() -> Placement,
    ) {
        match vector.kind {
            VectorKind::Velocity if value.is_finite() => {
                let [right, forward] = level_components(value, node());
                self.set_parameter(vector.first, right);
                self.set_parameter(vector.first + 1, forward);
            }
            VectorKind::Velocity => {}
            VectorKind::Target(constraint) => self.set_target(constraint, value, node),
        }
    }

    /// Sets each vector for whose name `value` gives one.
    pub fn set_vectors(&mut self, value: impl Fn(&str) -> Option<Vec3>, node: Placement) {
        for vector in &self.animator.vectors {
            value(&vector.name).inspect(|&value| self.set_vector(vector, value, || node));
        }
    }

    fn set_target(&mut self, constraint: usize, value: Vec3, node: impl FnOnce() -> Placement) {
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
        if target.is_point {
            let pivot = valid_target(node().translation, target).unwrap_or(to);
            for (axis, value) in [(3, pivot.x), (4, pivot.z)] {
                self.chunk.parameters[target.first + axis][index].to = value;
            }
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
        node: impl FnOnce() -> Placement,
    ) {
        let VectorKind::Target(constraint) = vector.kind else {
            let [right, forward] = level_components(from.lerp(to, fraction), node());
            self.show_parameter(vector.first, right);
            return self.show_parameter(vector.first + 1, forward);
        };
        let Some(target) = self.animator.constraints[constraint].target else { return };
        let Some(from) = valid_target(from, target) else { return };
        let to = valid_target(to, target).unwrap_or(from);
        let shown = match target.is_point {
            true => to - (to - from) * (1.0 - fraction),
            false => between_directions(from, to, fraction),
        };
        let [x, y, z] = self.chunk.components(self.index, target.first);
        if vec3(x.from, y.from, z.from) != shown || vec3(x.to, y.to, z.to) != shown {
            (0..3).for_each(|axis| self.hold_parameter(target.first + axis, shown[axis]));
        }
    }

    /// Suspends the constraints, as a death does, or lets them act again.
    pub fn suspend_constraints(&mut self, is_suspended: bool) {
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
