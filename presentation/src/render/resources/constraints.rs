//! Packs a batch's constraints as `constraints.wgsl` reads them.

use bytemuck::{Pod, Zeroable};
use glam::Affine3A;

use crate::animation::constraints::{MAX_AIMS, MAX_CHAIN, MAX_LEGS, MAX_PROBES};
use crate::lod::traversal::{TraversalStep, traversal_steps};
use crate::look::outfit::Outfit;
use crate::model::data::Joint;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GpuProbe {
    pub subtree: u32,
    pub parent: u32,
    pub layer_share: f32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GpuAim {
    pub links: u32,
    pub pointer: u32,
    pub is_point: u32,
    pub limits: [f32; 2],
    pub probes: [u32; MAX_CHAIN],
    pub shares: [f32; MAX_CHAIN],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GpuConstraints {
    pub first_step: u32,
    pub steps: u32,
    pub layer_probes: u32,
    pub body: u32,
    pub leg_count: u32,
    pub legs: [[u32; 3]; MAX_LEGS],
    pub aims: [GpuAim; MAX_AIMS],
    pub probes: [GpuProbe; MAX_PROBES],
}

impl GpuConstraints {
    /// Packs an outfit's constraints, and adds the traversal that samples their probes to `steps`.
    pub fn pack(outfit: &Outfit, steps: &mut Vec<TraversalStep>) -> Self {
        let source = &outfit.constraints;
        let joints = source
            .probes
            .iter()
            .map(|probe| Joint { bone: probe.bone, inverse_bind: Affine3A::from_quat(probe.axes) });
        let first_step = steps.len() as u32;
        steps.extend(traversal_steps(outfit, &joints.collect::<Vec<_>>()));
        let mut packed = Self {
            first_step,
            steps: steps.len() as u32 - first_step,
            layer_probes: source.layer_shares.len() as u32,
            body: source.body as u32,
            leg_count: source.legs.len() as u32,
            ..Self::zeroed()
        };
        for (packed, leg) in packed.legs.iter_mut().zip(&source.legs) {
            *packed = [leg.thigh, leg.shin, leg.foot].map(|probe| probe as u32);
        }
        for (packed, aim) in packed.aims.iter_mut().zip(&source.aims) {
            (packed.links, packed.pointer) = (aim.links.len() as u32, aim.pointer as u32);
            (packed.is_point, packed.limits) = (aim.is_point.into(), [aim.max_yaw, aim.max_pitch]);
            for (link, &(probe, share)) in aim.links.iter().enumerate() {
                (packed.probes[link], packed.shares[link]) = (probe as u32, share);
            }
        }
        for (index, probe) in source.probes.iter().enumerate() {
            packed.probes[index] = GpuProbe {
                subtree: probe.subtree,
                parent: probe.parent.map_or(u32::MAX, |parent| parent as u32),
                layer_share: source.layer_shares.get(index).copied().unwrap_or(0.0),
            };
        }
        packed
    }
}
