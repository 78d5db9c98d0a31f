//! Constraints, which turn bones after the clips have been blended: a second layer in the model's
//! space, planted feet and aims.
//!
//! They work in *pose space*, which is the model's space with the look's rotation applied, so that
//! +Y is up and +Z is ahead. A pose is first sampled at a few *probes*, which are frames on bones.
//! [`solve`] works out a turn for each probe from those alone, and the turns are then applied while
//! the whole skeleton is composed. `constraints.wgsl` does the same, and the two must agree.

mod resolve;
pub(crate) mod solve;

use glam::{Quat, Vec3};

/// The pose shader holds this many probes for each figure.
pub(crate) const MAX_PROBES: usize = 24;
pub(crate) const MAX_LEGS: usize = 4;
pub(crate) const MAX_AIMS: usize = 4;
pub(crate) const MAX_CHAIN: usize = 8;

/// An animator's constraints on one model. They do not depend on the figure's size.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Constraints {
    /// The probes of the second layer come first, with ancestors before their descendants.
    pub probes: Vec<Probe>,
    /// For each probe of the second layer, this is how far it turns towards the layer's own pose.
    pub layer_shares: Vec<f32>,
    pub legs: Vec<Leg>,
    /// This is the probe that sinks so that the feet can reach the ground.
    pub body: usize,
    /// The legs can take the body this far outside the bounds of its clips.
    pub sink_margin: f32,
    pub aims: Vec<AimChain>,
}

/// A frame on a bone. Its rotation is that of the bone's matrix times `axes`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Probe {
    pub bone: u32,
    pub axes: Quat,
    /// A probe that is only read does not move its bone. Each bone has at most one that does.
    pub moves_bone: bool,
    /// This has a bit for each probe on this bone or below it.
    pub subtree: u32,
    /// This is the nearest probe above that moves its bone.
    pub parent: Option<usize>,
}

/// The probes of one leg. The foot's +Z is the way that it points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Leg {
    pub thigh: usize,
    pub shin: usize,
    pub foot: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AimChain {
    /// Each probe comes with the share of the turn that it and those before it make together.
    pub links: Vec<(usize, f32)>,
    /// This probe's +Z is to point at the target.
    pub pointer: usize,
    pub is_point: bool,
    pub max_yaw: f32,
    pub max_pitch: f32,
}

/// What one figure's constraints are asked to do at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Goals {
    pub feet_weight: f32,
    /// Each aim has its weight, and its target in the world.
    pub aims: [(f32, Vec3); MAX_AIMS],
}

impl Constraints {
    pub fn is_empty(&self) -> bool {
        self.probes.is_empty()
    }

    /// Lists the bones that aims and legs can turn by a large angle.
    pub fn turned_bones(&self) -> impl Iterator<Item = u32> {
        let aimed = self.aims.iter().flat_map(|aim| &aim.links).map(|link| link.0);
        let bent = self.legs.iter().flat_map(|leg| [leg.thigh, leg.shin]);
        aimed.chain(bent).map(|probe| self.probes[probe].bone)
    }

    /// Gives the probe that moves a bone.
    pub fn probe_of(&self, bone: u32) -> Option<usize> {
        self.probes.iter().position(|probe| probe.moves_bone && probe.bone == bone)
    }
}
