//! Turns an FBX file's nodes into bones.

use glam::{Quat, Vec4};
use ufbx::Node;

use super::document::{Document, place};
use super::math;
use crate::model::data::Bone;
use crate::model::error::{Fault, sanitize_name};

/// The file's nodes, without the root that FBX implies.
pub(super) struct Skeleton<'a> {
    /// The nodes are in depth-first order.
    pub nodes: Vec<&'a Node>,
    /// This is indexed by a node's `typed_id`.
    bone_indices: Vec<Option<u32>>,
}

impl<'a> Skeleton<'a> {
    /// Adds a bone for each node. Joints and their ancestors come first, so that a joint wins over
    /// a mesh of the same name.
    pub fn read(document: &'a Document, bones: &mut Vec<Bone>) -> Result<Self, Fault> {
        let scene = &document.scene;
        let children = |node: &'a Node| node.children.iter().rev().map(|child| &**child);
        let (mut stack, mut nodes) = (Vec::from_iter(children(&scene.root_node)), Vec::new());
        while let Some(node) = stack.pop() {
            document.budget.data(1, size_of::<Bone>() + node.element.name.len())?;
            nodes.push(node);
            stack.extend(children(node));
        }
        let id = |node: &Node| node.element.typed_id as usize;
        let mut is_joint = vec![false; scene.nodes.len()];
        for node in scene.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_ref()) {
            is_joint[id(node)] = true;
        }
        for node in nodes.iter().rev() {
            is_joint[id(node)] |= node.bone.is_some();
            if let Some(parent) = &node.parent {
                is_joint[id(parent)] |= is_joint[id(node)];
            }
        }
        let mut in_bone_order = nodes.clone();
        in_bone_order.sort_by_key(|node| !is_joint[id(node)]);
        let mut skeleton = Self { nodes, bone_indices: vec![None; scene.nodes.len()] };
        for node in in_bone_order {
            let rest = math::placement(&node.local_transform);
            if !rest.is_finite() {
                let fault = Fault::invalid("its transform holds NaN or infinity");
                return Err(fault.at(place("node", &node.element)));
            }
            let rotation = Quat::from_vec4(Vec4::from(rest.rotation).normalize_or(Vec4::W));
            skeleton.bone_indices[id(node)] = Some(bones.len() as u32);
            bones.push(Bone {
                name: sanitize_name(&node.element.name),
                parent: node.parent.as_ref().and_then(|it| skeleton.bone(it.element.typed_id)),
                rest: rest.with_rotation(rotation),
                source: None,
            });
        }
        Ok(skeleton)
    }

    /// Returns the bone of the node with this `typed_id`.
    pub fn bone(&self, node: u32) -> Option<u32> {
        *self.bone_indices.get(node as usize)?
    }
}

/// Returns the node that the author made, given it or one that ufbx added below it.
pub(super) fn authored(mut node: &Node) -> &Node {
    while let Some(parent) = &node.parent
        && (node.is_geometry_transform_helper || node.is_scale_helper)
    {
        node = parent;
    }
    node
}
