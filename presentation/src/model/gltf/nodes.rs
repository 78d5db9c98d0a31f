//! Checks that the file's nodes form trees, and reads each node's transform and GPU instances.

use std::collections::HashMap;

use glam::{Mat3, Mat4, Quat, Vec3, Vec4};
use gltf::json::Node;
use serde::Deserialize;

use super::document::Document;
use super::extensions::INSTANCING;
use super::schema;
use crate::model::error::{Fault, sanitize_name};
use crate::model::limits;
use crate::placement::Placement;

/// The parents and order of a file's nodes. `parents` and `in_scene` are indexed by glTF node.
pub(super) struct NodeHierarchy {
    pub parents: Vec<Option<usize>>,
    /// Every node, depth first.
    pub order: Vec<usize>,
    /// Whether a node is in the scene that is loaded.
    pub in_scene: Vec<bool>,
}

impl NodeHierarchy {
    pub fn of(document: &Document) -> Result<Self, Fault> {
        let nodes = &document.root.nodes;
        let children = |node: usize| nodes.all[node].children.iter().flatten().map(|it| it.value());
        let mut parents = vec![None; nodes.all.len()];
        for node in 0..nodes.all.len() {
            for child in children(node) {
                nodes.get(child).map_err(|fault| fault.at(place(document, node)))?;
                if let Some(first) = parents[child].replace(node) {
                    let cause = format!("it is a child of both nodes[{first}] and nodes[{node}]");
                    return Err(Fault::invalid(cause).at(place(document, child)));
                }
            }
        }
        let roots = (0..parents.len()).rev().filter(|&node| parents[node].is_none());
        let mut stack: Vec<(usize, usize)> = roots.map(|node| (node, 1)).collect();
        let mut order = Vec::with_capacity(parents.len());
        while let Some((node, depth)) = stack.pop() {
            limits::NODE_DEPTH.check(depth).map_err(|fault| fault.at(place(document, node)))?;
            order.push(node);
            stack.extend(children(node).rev().map(|child| (child, depth + 1)));
        }
        if let Some(node) = find_cycle(&parents, &order) {
            let cause = "it is its own ancestor; parents may not form a cycle";
            return Err(Fault::invalid(cause).at(place(document, node)));
        }
        let mut in_scene = scene_roots(document)?;
        for &node in &order {
            in_scene[node] |= parents[node].is_some_and(|parent| in_scene[parent]);
        }
        Ok(Self { parents, order, in_scene })
    }

    /// Marks every ancestor of a marked node.
    pub fn mark_ancestors(&self, marks: &mut [bool]) {
        for &node in self.order.iter().rev() {
            if let Some(parent) = self.parents[node] {
                marks[parent] |= marks[node];
            }
        }
    }

    pub fn scene_nodes(&self) -> impl Iterator<Item = usize> {
        self.order.iter().copied().filter(|&node| self.in_scene[node])
    }
}

fn find_cycle(parents: &[Option<usize>], reached: &[usize]) -> Option<usize> {
    let mut unreached = vec![true; parents.len()];
    reached.iter().for_each(|&node| unreached[node] = false);
    // A node that no root reaches may only hang from a cycle; enough steps up are on it.
    std::iter::successors(unreached.iter().position(|&unreached| unreached), |&node| parents[node])
        .nth(parents.len())
}

/// Marks the roots of the default scene, or else of the first scene, or else every node.
fn scene_roots(document: &Document) -> Result<Vec<bool>, Fault> {
    let root = &document.root;
    let mut marks = vec![root.scenes.all.is_empty(); root.nodes.all.len()];
    if !root.scenes.all.is_empty() {
        root.scenes.read(root.scene.unwrap_or(0), |scene| {
            scene
                .nodes
                .iter()
                .try_for_each(|&node| root.nodes.get(node).map(|_| marks[node] = true))
        })?;
    }
    Ok(marks)
}

pub(super) fn name(node: &Node) -> String {
    sanitize_name(node.name.as_deref().unwrap_or_default())
}

/// Returns the words by which an error refers to a node.
pub(super) fn place(document: &Document, node: usize) -> String {
    match name(&document.root.nodes.all[node]) {
        name if name.is_empty() => format!("nodes[{node}]"),
        name => format!("nodes[{node}] \"{name}\""),
    }
}

pub(super) fn placement(node: &Node) -> Result<Placement, Fault> {
    let has_trs = node.translation.is_some() || node.rotation.is_some() || node.scale.is_some();
    let matrix = node.matrix.as_ref().map(Mat4::from_cols_array);
    checked(match matrix.filter(|&matrix| matrix != Mat4::IDENTITY || !has_trs) {
        Some(matrix) => decompose(matrix),
        None => Placement {
            translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        },
    })
}

fn checked(placement: Placement) -> Result<Placement, Fault> {
    if !placement.is_finite() {
        return Err(Fault::invalid("its transform holds NaN or infinity"));
    }
    let rotation = Vec4::from(placement.rotation).normalize_or(Vec4::W);
    Ok(placement.with_rotation(Quat::from_vec4(rotation)))
}

/// Splits a matrix into translation, rotation and scale. Unlike glam's, this copes with axes that
/// are scaled to nothing. Shear is lost.
pub(super) fn decompose(matrix: Mat4) -> Placement {
    let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec4::truncate);
    let mut scale = Vec3::from(axes.map(|axis| axis.as_dvec3().length() as f32));
    let mut axes = axes.map(|axis| axis.as_dvec3().normalize_or_zero().as_vec3());
    if axes[0].dot(axes[1].cross(axes[2])) < 0.0 {
        (scale.x, axes[0]) = (-scale.x, -axes[0]);
    }
    for at in 0..3 {
        if axes[at] == Vec3::ZERO {
            let (next, last) = (axes[(at + 1) % 3], axes[(at + 2) % 3]);
            let any = (next + last)
                .try_normalize()
                .map_or(Vec3::AXES[at], |v| v.any_orthonormal_vector());
            axes[at] = next.cross(last).normalize_or(any);
        }
    }
    let rotation = Vec4::from(Quat::from_mat3(&Mat3::from_cols(axes[0], axes[1], axes[2])));
    let rotation = Quat::from_vec4(rotation.normalize_or(Vec4::W));
    Placement { translation: matrix.w_axis.truncate(), rotation, scale }
}

#[derive(Deserialize)]
struct Instancing {
    attributes: HashMap<String, usize>,
}

/// Returns the placements at which a node's mesh is repeated, relative to the node, or `None` if it
/// is shown just once.
pub(super) fn instances(document: &Document, node: &Node) -> Result<Option<Vec<Placement>>, Fault> {
    let others = node.extensions.as_ref().map(|extensions| &extensions.others);
    let Some(Instancing { attributes }) = schema::extension(others, INSTANCING, &document.budget)?
    else {
        return Ok(None);
    };
    let read = || {
        let counts = attributes.values().map(|&accessor| document.count(accessor));
        let counts = counts.collect::<Result<Vec<_>, _>>()?;
        let Some(&count) = counts.first() else { return Ok(None) };
        if counts.iter().any(|&other| other != count) {
            return Err(Fault::invalid("its attributes differ in length"));
        }
        limits::LIST_LENGTH.check(count)?;
        document.budget.data(count, size_of::<Placement>())?;
        let vectors = |name| attributes.get(name).map(|&it| document.floats::<3>(it)).transpose();
        let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
        let rotations =
            attributes.get("ROTATION").map(|&it| document.floats::<4>(it)).transpose()?;
        let placements = (0..count).map(|at| {
            checked(Placement {
                translation: translations.as_ref().map_or(Vec3::ZERO, |all| all[at].into()),
                rotation: rotations
                    .as_ref()
                    .map_or(Quat::IDENTITY, |all| Quat::from_array(all[at])),
                scale: scales.as_ref().map_or(Vec3::ONE, |all| all[at].into()),
            })
        });
        placements.collect::<Result<_, _>>().map(Some)
    };
    read().map_err(|fault| fault.at(INSTANCING))
}
