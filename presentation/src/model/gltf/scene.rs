//! Reads a file's whole scene as one model, in which every node is a bone.

use std::collections::BTreeMap;

use glam::Affine3A;

use super::animations::{NodeBinding, read_clips};
use super::document::Document;
use super::materials::Materials;
use super::nodes;
use super::nodes::NodeHierarchy;
use super::parts::{MeshBinding, ModelAssembler, skin_joints};
use super::vrm;
use crate::model::data::{Bone, ModelData};
use crate::model::error::{Fault, Within, sanitize_name};
use crate::model::import::files::Files;
use crate::placement::Placement;

pub(crate) fn read_model(name: &str, bytes: &[u8], files: Files) -> Result<ModelData, Fault> {
    let document = &Document::open(name, bytes, files)?;
    let hierarchy = NodeHierarchy::of(document)?;
    let all = &document.root.nodes.all;
    let mut skins = BTreeMap::new();
    for node in hierarchy.scene_nodes().filter(|&node| all[node].mesh.is_some()) {
        if let Some(skin) = all[node].skin.map(|it| it.value()).filter(|it| !skins.contains_key(it))
        {
            let joints = skin_joints(document, skin);
            skins.insert(skin, joints.map_err(|fault| fault.at(nodes::place(document, node)))?);
        }
    }
    let mut model = ModelData { name: document.name.clone(), ..ModelData::default() };
    let joint_nodes = skins.values().flatten().map(|&(node, _)| node);
    let mut bindings = add_bones(document, &hierarchy, joint_nodes, &mut model)?;
    let bone_of = |bindings: &[NodeBinding], node: usize| bindings[node].bone.unwrap_or_default();
    let mut skin_indices = BTreeMap::new();
    for (skin, joints) in skins {
        let indices =
            joints.iter().map(|&(node, bind)| model.push_joint(bone_of(&bindings, node), bind));
        skin_indices.insert(skin, indices.collect::<Result<Vec<u16>, _>>().within("skins", skin)?);
    }
    let mut materials = Materials::default();
    let mut assembler = ModelAssembler::new(document, &mut materials, model);
    for index in hierarchy.scene_nodes() {
        let node = &all[index];
        let Some(mesh) = node.mesh.map(|mesh| mesh.value()) else { continue };
        let added = nodes::instances(document, node).and_then(|instances| {
            let instances = instances.unwrap_or_else(|| vec![Placement::IDENTITY]);
            let instances: Vec<Affine3A> = instances.iter().map(Placement::to_affine).collect();
            let skin = node.skin.map(|skin| &skin_indices[&skin.value()][..]);
            let binding =
                MeshBinding { bone: bone_of(&bindings, index), skin, instances: &instances };
            assembler.add_part(part_name(document, &hierarchy, index), node, mesh, &binding)
        });
        bindings[index].morphs = added.map_err(|fault| fault.at(nodes::place(document, index)))?;
    }
    let mut model = assembler.model;
    model.clips = read_clips(document, &bindings)?;
    model.declared_humanoid = vrm::human_bones(&document.root.vrm0, &document.root.vrm1)
        .into_iter()
        .filter_map(|(name, node)| Some((name, bindings.get(node)?.bone? as usize)))
        .collect();
    if model.primitives.is_empty() && model.clips.is_empty() {
        document.warn("the scene has no triangles and the file has no clips");
    }
    model.ensure_joint();
    model.files = document.list_files();
    Ok(ModelData { warnings: document.take_warnings(), ..model.with_rest_bounds()? })
}

/// Adds a bone for each node. The skeleton comes first, so that a joint wins over a mesh of the
/// same name.
fn add_bones(
    document: &Document,
    hierarchy: &NodeHierarchy,
    joint_nodes: impl Iterator<Item = usize>,
    model: &mut ModelData,
) -> Result<Vec<NodeBinding>, Fault> {
    let (mut skeleton, mut scene) =
        (vec![false; hierarchy.order.len()], hierarchy.in_scene.clone());
    joint_nodes.for_each(|node| skeleton[node] = true);
    hierarchy.mark_ancestors(&mut skeleton);
    hierarchy.mark_ancestors(&mut scene);
    let first = hierarchy.order.iter().filter(|&&node| skeleton[node]);
    let rest = hierarchy.order.iter().filter(|&&node| scene[node] && !skeleton[node]);
    let mut bindings = vec![NodeBinding::default(); hierarchy.order.len()];
    for &index in first.chain(rest) {
        let node = &document.root.nodes.all[index];
        bindings[index].bone = Some(model.bones.len() as u32);
        model.bones.push(Bone {
            name: nodes::name(node),
            parent: hierarchy.parents[index].and_then(|parent| bindings[parent].bone),
            rest: nodes::placement(node)
                .map_err(|fault| fault.at(nodes::place(document, index)))?,
            source: Some(index as u32),
        });
    }
    Ok(bindings)
}

/// Names a part after its node, its mesh or its parent. The parent counts because gltfpack moves
/// each mesh to a nameless child of the node that had it.
pub(super) fn part_name(document: &Document, hierarchy: &NodeHierarchy, index: usize) -> String {
    let root = &document.root;
    let node = &root.nodes.all[index];
    let mesh = node.mesh.and_then(|mesh| root.meshes.all.get(mesh.value())?.name.as_deref());
    let parent = hierarchy.parents[index].and_then(|parent| root.nodes.all[parent].name.as_deref());
    let name = [node.name.as_deref(), mesh, parent].into_iter().flatten().find(|it| !it.is_empty());
    name.map_or_else(|| format!("node {index}"), sanitize_name)
}
