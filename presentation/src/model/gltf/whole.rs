//! A file's scene as one model.

use std::collections::BTreeMap;

use glam::Affine3A;

use super::animations::{Binding, read_clips};
use super::document::Document;
use super::materials::Materials;
use super::nodes;
use super::nodes::Forest;
use super::parts::{Assembly, Carrier, skin_joints};
use crate::model::data::{Bone, ModelData};
use crate::model::error::{Fault, Within, plain_name};
use crate::placement::Placement;

pub(super) fn read_model(document: &Document) -> Result<ModelData, Fault> {
    let forest = Forest::of(document)?;
    let all = &document.root.nodes.all;
    let mut skins = BTreeMap::new();
    for node in forest.shown_in_order().filter(|&node| all[node].mesh.is_some()) {
        if let Some(skin) = all[node].skin.map(|it| it.value()).filter(|it| !skins.contains_key(it))
        {
            let joints = skin_joints(document, skin);
            skins.insert(skin, joints.map_err(|fault| fault.at(nodes::place(document, node)))?);
        }
    }
    let mut model = ModelData { name: document.name.clone(), ..ModelData::default() };
    let joint_nodes = skins.values().flatten().map(|&(node, _)| node);
    let mut bindings = add_bones(document, &forest, joint_nodes, &mut model)?;
    let bone_of = |bindings: &[Binding], node: usize| bindings[node].bone.unwrap_or_default();
    let mut skin_slots = BTreeMap::new();
    for (skin, joints) in skins {
        let slots =
            joints.iter().map(|&(node, bind)| model.push_joint(bone_of(&bindings, node), bind));
        skin_slots.insert(skin, slots.collect::<Result<Vec<u16>, _>>().within("skins", skin)?);
    }
    let mut materials = Materials::default();
    let mut assembly = Assembly::new(document, &mut materials, model);
    for index in forest.shown_in_order() {
        let node = &all[index];
        let Some(mesh) = node.mesh.map(|mesh| mesh.value()) else { continue };
        let added = nodes::instances(document, node).and_then(|instances| {
            let instances = instances.unwrap_or_else(|| vec![Placement::IDENTITY]);
            let instances: Vec<Affine3A> = instances.iter().map(Placement::to_affine).collect();
            let skin = node.skin.map(|skin| &skin_slots[&skin.value()][..]);
            let carrier = Carrier { bone: bone_of(&bindings, index), skin, instances: &instances };
            assembly.add_part(part_name(document, &forest, index), node, mesh, &carrier)
        });
        bindings[index].morphs = added.map_err(|fault| fault.at(nodes::place(document, index)))?;
    }
    let mut model = assembly.model;
    model.clips = read_clips(document, &bindings)?;
    if model.primitives.is_empty() && model.clips.is_empty() {
        document.warn("the scene has no triangles and the file has no clips");
    }
    model.ensure_joint();
    Ok(ModelData { warnings: document.take_warnings(), ..model.measured()? })
}

/// The skeleton comes first, so that a joint wins over a mesh of the same name.
fn add_bones(
    document: &Document,
    forest: &Forest,
    joint_nodes: impl Iterator<Item = usize>,
    model: &mut ModelData,
) -> Result<Vec<Binding>, Fault> {
    let (mut skeleton, mut scene) = (vec![false; forest.order.len()], forest.shown.clone());
    joint_nodes.for_each(|node| skeleton[node] = true);
    forest.mark_ancestors(&mut skeleton);
    forest.mark_ancestors(&mut scene);
    let first = forest.order.iter().filter(|&&node| skeleton[node]);
    let rest = forest.order.iter().filter(|&&node| scene[node] && !skeleton[node]);
    let mut bindings = vec![Binding::default(); forest.order.len()];
    for &index in first.chain(rest) {
        let node = &document.root.nodes.all[index];
        bindings[index].bone = Some(model.bones.len() as u32);
        model.bones.push(Bone {
            name: nodes::name(node),
            parent: forest.parents[index].and_then(|parent| bindings[parent].bone),
            rest: nodes::placement(node)
                .map_err(|fault| fault.at(nodes::place(document, index)))?,
            source: Some(index as u32),
        });
    }
    Ok(bindings)
}

/// gltfpack moves each mesh to a nameless child of the node that had it.
pub(super) fn part_name(document: &Document, forest: &Forest, index: usize) -> String {
    let root = &document.root;
    let node = &root.nodes.all[index];
    let mesh = node.mesh.and_then(|mesh| root.meshes.all.get(mesh.value())?.name.as_deref());
    let parent = forest.parents[index].and_then(|parent| root.nodes.all[parent].name.as_deref());
    let name = [node.name.as_deref(), mesh, parent].into_iter().flatten().find(|it| !it.is_empty());
    name.map_or_else(|| format!("node {index}"), plain_name)
}
