//! Reads an FBX file's whole scene as one model, in which every node is a bone.

use std::collections::HashSet;

use ufbx::{ElementType, Node};

use super::animations::read_clips;
use super::document::{Document, place};
use super::parts::ModelAssembler;
use super::skeleton::{Skeleton, authored};
use crate::model::data::ModelData;
use crate::model::error::Fault;
use crate::model::import::files::Files;

/// Unreal Engine knows collision shapes by these prefixes.
const COLLIDER_PREFIXES: [&str; 4] = ["UCX_", "UBX_", "UCP_", "USP_"];

pub(crate) fn read_model(name: &str, bytes: &[u8], files: Files) -> Result<ModelData, Fault> {
    let document = &Document::open(name, bytes, files)?;
    let mut model = ModelData { name: document.name.clone(), ..ModelData::default() };
    let skeleton = Skeleton::read(document, &mut model.bones)?;
    let mut assembler = ModelAssembler::new(document, &skeleton, model);
    for node in shown_mesh_nodes(document, &skeleton) {
        let at_node = |fault: Fault| fault.at(place("node", &authored(node).element));
        assembler.add_part(node).map_err(at_node)?;
    }
    let ModelAssembler { mut model, morph_indices, .. } = assembler;
    model.clips = read_clips(document, &skeleton, &morph_indices)?;
    if !document.scene.nurbs_surfaces.is_empty() {
        document.warnings.add("NURBS surfaces are skipped; convert them to polygons");
    }
    if model.primitives.is_empty() && model.clips.is_empty() {
        document.warnings.add("the scene has no triangles and the file has no clips");
    }
    model.files = document.files.list(std::iter::empty());
    model.ensure_joint();
    Ok(ModelData { warnings: document.warnings.take(&document.name), ..model.with_rest_bounds()? })
}

/// Returns the nodes with a mesh, but for those that are hidden, are collision shapes or are a
/// coarser LOD of another. If that would leave none, it returns them all.
fn shown_mesh_nodes<'a>(document: &Document, skeleton: &Skeleton<'a>) -> Vec<&'a Node> {
    let all: Vec<&Node> = skeleton.nodes.iter().copied().filter(|it| it.mesh.is_some()).collect();
    let names: HashSet<&str> = all.iter().map(|node| &*authored(node).element.name).collect();
    let mut coarser = HashSet::new();
    for node in &skeleton.nodes {
        let is_group = node.attrib_type == ElementType::LodGroup;
        let kept = if coarser.contains(&node.element.typed_id) { 0 } else { 1 };
        if is_group || kept == 0 {
            coarser.extend(node.children.iter().skip(kept).map(|child| child.element.typed_id));
        }
    }
    let why_skipped = |node: &Node| {
        let name: &str = &node.element.name;
        let has_finer = name.rsplit_once("_LOD").is_some_and(|(stem, level)| {
            level.parse().is_ok_and(|level: u8| level > 0)
                && names.contains(&*format!("{stem}_LOD0"))
        });
        if !node.visible {
            Some("it is hidden")
        } else if COLLIDER_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            Some("it is a collision shape")
        } else if has_finer || coarser.contains(&node.element.typed_id) {
            Some("it is a coarser LOD, and Throng makes its own")
        } else {
            None
        }
    };
    if all.iter().all(|node| why_skipped(authored(node)).is_some()) {
        return all;
    }
    let is_shown = |node: &&Node| {
        let Some(why) = why_skipped(authored(node)) else { return true };
        let node = place("node", &authored(node).element);
        document.warnings.add(format_args!("the mesh of {node} is skipped: {why}"));
        false
    };
    all.into_iter().filter(is_shown).collect()
}
