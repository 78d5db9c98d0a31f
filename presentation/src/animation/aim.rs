//! The public description of an aim constraint: a chain of bones that turns towards a target.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_3};
use std::time::Duration;

use glam::Vec3;

/// Turns a chain of bones so that a head looks, or a weapon points, at a target in the world.
///
/// The target is a vector parameter, which `Bridge::bind_vector` or
/// [`NodeMut::set_vector`](crate::NodeMut::set_vector) sets. A figure does not aim until it has had
/// one. A target with NaN in it, or a direction of zero, leaves the figure aiming as it was.
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias("LookAt", "AimConstraint", "aim_ik", "turret"))]
pub struct Aim {
    pub(super) target: String,
    pub(super) is_point: bool,
    pub(super) chain: Vec<String>,
    pub(super) shares: Option<Vec<f32>>,
    pub(super) pointer: Option<Pointer>,
    pub(super) limits: [f32; 2],
    pub(super) smoothing: Duration,
    pub(super) weight: Option<String>,
}

/// The bone that must point at the target, and which of its directions does.
#[derive(Clone, Debug)]
pub(super) enum Pointer {
    Axis { bone: String, axis: Vec3 },
    AsInClip { bone: String, clip: String, time: Duration },
}

impl Aim {
    /// Aims along the direction in the world that the vector parameter `target` holds. Each bone of
    /// `chain` must lie below the one before it, as in `["spine", "chest"]`.
    pub fn direction(
        target: impl Into<String>,
        chain: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            target: target.into(),
            is_point: false,
            chain: chain.into_iter().map(Into::into).collect(),
            shares: None,
            pointer: None,
            limits: [FRAC_PI_2, FRAC_PI_3],
            smoothing: Duration::from_millis(150),
            weight: None,
        }
    }

    /// Aims at the point in the world that the vector parameter `target` holds.
    pub fn point(
        target: impl Into<String>,
        chain: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self { is_point: true, ..Self::direction(target, chain) }
    }

    /// Makes this axis of `bone` point at the target, whatever the clips do with it. The bone is the
    /// chain's last or one below that, such as the hand with the weapon. By default it is the last,
    /// and its axis is the one that faces forwards at rest.
    pub fn pointer(self, bone: impl Into<String>, axis: Vec3) -> Self {
        Self { pointer: Some(Pointer::Axis { bone: bone.into(), axis }), ..self }
    }

    /// Does what [`pointer`](Self::pointer) does, with the axis of `bone` that faces straight ahead
    /// at `time` in `clip`. Give a moment at which the clip takes aim.
    pub fn pointer_as_in(
        self,
        bone: impl Into<String>,
        clip: impl Into<String>,
        time: Duration,
    ) -> Self {
        let pointer = Pointer::AsInClip { bone: bone.into(), clip: clip.into(), time };
        Self { pointer: Some(pointer), ..self }
    }

    /// Divides the turn among the chain's bones in these proportions. By default it is even.
    pub fn shares(self, shares: impl IntoIterator<Item = f32>) -> Self {
        Self { shares: Some(shares.into_iter().collect()), ..self }
    }

    /// How far the aim may go from the node's +Z, in radians: to either side, and up or down. The
    /// defaults are 90° and 60°. With a `yaw` below π, the aim comes back to the front while the
    /// target passes behind, so that it never snaps from one side to the other.
    pub fn limits(self, yaw: f32, pitch: f32) -> Self {
        Self { limits: [yaw, pitch], ..self }
    }

    /// How long it takes to follow a step in the target or the weight: 0.15 s by default.
    pub fn smoothing(self, smoothing: Duration) -> Self {
        Self { smoothing, ..self }
    }

    /// Scales the turn by a parameter from 0 to 1, so that a figure can lower its weapon.
    pub fn weight(self, parameter: impl Into<String>) -> Self {
        Self { weight: Some(parameter.into()), ..self }
    }
}
