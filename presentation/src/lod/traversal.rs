//! Flattens a skeleton into the depth-first traversal that the pose shader follows, with one figure
//! to a thread and a short stack of matrices. Children are ordered as in Sethi-Ullman register
//! allocation, which keeps the stack shallow.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4};

use crate::look::outfit::Outfit;
use crate::model::data::Joint;
use crate::placement::Placement;

/// The depth of the pose shader's matrix stack. A skeleton needs 2,048 or more leaf bones to
/// outgrow it.
pub(crate) const STACK_DEPTH: u32 = 12;
const NONE: u32 = u32::MAX;

/// One bone of the traversal, or one more joint on the bone before it. The pose shader has the same
/// struct.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TraversalStep {
    /// The three rows of the joint's inverse bind matrix.
    pub bind: [[f32; 4]; 3],
    pub rotation: [f32; 4],
    pub translation: [f32; 3],
    pub bone: u32,
    pub scale: [f32; 3],
    pub mask: f32,
    /// The position in the stack from which the parent's matrix is read.
    pub parent: u32,
    /// The position in the stack to which this bone's matrix is written.
    pub stack_index: u32,
    pub joint: u32,
    /// The probe by which the outfit's constraints move the bone.
    pub probe: u32,
}

impl TraversalStep {
    fn new(bone: u32, rest: Placement, parent: u32, stack_index: u32) -> Self {
        let (rotation, translation) = (rest.rotation.into(), rest.translation.into());
        let scale = rest.scale.into();
        Self {
            rotation,
            translation,
            bone,
            scale,
            parent,
            stack_index,
            joint: NONE,
            probe: NONE,
            ..Self::zeroed()
        }
    }

    fn with_joint(self, joint: u32, bind: Affine3A) -> Self {
        let [x, y, z, _] = Mat4::from(bind).transpose().to_cols_array_2d();
        Self { bind: [x, y, z], joint, ..self }
    }
}

/// Lists the steps that pose `joints`, visiting only the bones that move them. The child that needs
/// the deepest stack goes last and takes over its parent's position, so the depth grows with the
/// logarithm of the skeleton's size.
pub(crate) fn traversal_steps(outfit: &Outfit, joints: &[Joint]) -> Vec<TraversalStep> {
    let bones = &outfit.model.0.bones;
    let root = bones.len();
    let mut own_joints = vec![Vec::new(); root];
    for (index, joint) in (0..).zip(joints) {
        own_joints[joint.bone as usize].push((index, joint.inverse_bind));
    }
    let mut children: Vec<Vec<(u32, usize)>> = vec![Vec::new(); root + 1];
    for bone in (0..root).rev() {
        children[bone].sort_unstable();
        let mut depths = children[bone].iter().rev().map(|&(depth, _)| depth);
        let depth = depths.next().unwrap_or(0).max(depths.next().map_or(0, |second| second + 1));
        if !children[bone].is_empty() || !own_joints[bone].is_empty() {
            children[bones[bone].parent.map_or(root, |parent| parent as usize)].push((depth, bone));
        }
    }
    children[root].sort_unstable();

    let orientation = Affine3A { matrix3: outfit.orientation, ..Affine3A::IDENTITY };
    let mut steps =
        vec![TraversalStep::new(NONE, Placement::IDENTITY, 0, 0).with_joint(NONE, orientation)];
    let mut pending = vec![(root, 0, 0)];
    while let Some((bone, parent, stack_index)) = pending.pop() {
        if bone != root {
            let step = TraversalStep::new(bone as u32, bones[bone].rest, parent, stack_index);
            let probe = outfit.constraints.probe_of(bone as u32).map_or(NONE, |probe| probe as u32);
            let step = TraversalStep { mask: outfit.mask[bone], probe, ..step };
            let same_bone = TraversalStep::new(NONE, Placement::IDENTITY, stack_index, stack_index);
            let mut joints = own_joints[bone].iter();
            steps.push(joints.next().map_or(step, |&(joint, bind)| step.with_joint(joint, bind)));
            steps.extend(joints.map(|&(joint, bind)| same_bone.with_joint(joint, bind)));
        }
        for (order, &(_, child)) in children[bone].iter().rev().enumerate() {
            pending.push((child, stack_index, stack_index + u32::from(order > 0)));
        }
    }
    steps
}
