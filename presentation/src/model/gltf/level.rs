//! Reads a file's scene as separate nodes, each with its own model, for baking levels (maps).

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::Affine3A;
use gltf::json::extensions::scene::khr_lights_punctual as punctual;
use serde_json::Value;

use super::document::Document;
use super::materials::Materials;
use super::nodes::NodeHierarchy;
use super::parts::{MeshBinding, ModelAssembler, skin_joints};
use super::scene::part_name;
use super::schema::known;
use super::{nodes, schema};
use crate::color::Color;
use crate::model::Model;
use crate::model::data::{Bone, ModelData};
use crate::model::error::{Fault, ModelError};
use crate::model::import::files::Files;
use crate::model::import::loader::ModelLoader;
use crate::placement::Placement;

/// The nodes of a glTF scene. Clips are not read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LevelFile {
    /// This is the name of the level's file.
    pub name: String,
    /// The nodes are in depth-first order, so parents come before their children.
    pub nodes: Vec<LevelNode>,
    /// What was skipped or replaced.
    pub warnings: Vec<String>,
}

/// A node of a [`LevelFile`]. Each GPU instance of a mesh is a child of the node that has them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LevelNode {
    /// The node's name, which is safe to print and may be empty.
    pub name: String,
    /// The node's index in the file.
    pub gltf_node: usize,
    /// The parent's index in [`LevelFile::nodes`].
    pub parent: Option<usize>,
    /// The placement relative to the parent.
    pub local: Placement,
    /// The placement relative to the scene, without shear.
    pub world: Placement,
    /// Custom properties, or null. Their text is as in the file, control characters included.
    pub extras: Value,
    /// This is the light that the node carries, if any.
    pub light: Option<LevelLight>,
    /// The node's mesh in the node's own space. Nodes with the same mesh share one model.
    pub model: Option<Model>,
}

/// A `KHR_lights_punctual` light. It shines along its node's -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelLight {
    /// This says where the light shines.
    pub kind: LevelLightKind,
    /// This is the colour that the file gives the light.
    pub color: Color,
    /// The intensity in candela, or in lux for a directional light.
    pub intensity: f32,
    /// The range in metres, or `None` if it has no end.
    pub range: Option<f32>,
}

/// The shape of a [`LevelLight`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LevelLightKind {
    /// The light shines in parallel rays.
    Directional,
    /// The light shines in every direction from a point.
    Point,
    /// The light shines in a cone.
    Spot {
        /// The angle from the axis, in radians, at which the light starts to fade.
        inner: f32,
        /// The angle from the axis, in radians, at which the light ends.
        outer: f32,
    },
}

impl LevelFile {
    /// Reads a `.glb` or `.gltf` file under the rules of [`Model::load`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        Self::load_with(&ModelLoader::new(), path)
    }

    /// Reads a file under a loader's rules.
    pub fn load_with(loader: &ModelLoader, path: impl AsRef<Path>) -> Result<Self, ModelError> {
        loader.read_path(path.as_ref(), read_level)
    }

    /// Reads a file that is in memory, under a loader's rules.
    pub fn from_bytes(loader: &ModelLoader, name: &str, bytes: &[u8]) -> Result<Self, ModelError> {
        loader.read_bytes(name, bytes, read_level)
    }
}

struct Reader<'a> {
    document: &'a Document<'a>,
    hierarchy: &'a NodeHierarchy,
    /// `locals` and `worlds` are indexed by glTF node.
    locals: Vec<Placement>,
    worlds: Vec<Affine3A>,
    materials: Materials,
    /// The models made so far, keyed by glTF mesh.
    models: HashMap<usize, Model>,
    nodes: Vec<LevelNode>,
}

fn read_level(name: &str, bytes: &[u8], files: Files) -> Result<LevelFile, Fault> {
    let document = &Document::open(name, bytes, files)?;
    let hierarchy = &NodeHierarchy::of(document)?;
    let count = hierarchy.order.len();
    let (mut locals, mut worlds) =
        (vec![Placement::IDENTITY; count], vec![Affine3A::IDENTITY; count]);
    for &node in &hierarchy.order {
        let local = nodes::placement(&document.root.nodes.all[node]);
        locals[node] = local.map_err(|fault| fault.at(nodes::place(document, node)))?;
        let above = hierarchy.parents[node].map_or(Affine3A::IDENTITY, |parent| worlds[parent]);
        worlds[node] = above * locals[node].to_affine();
    }
    let (materials, models, nodes) = Default::default();
    let mut reader = Reader { document, hierarchy, locals, worlds, materials, models, nodes };
    let mut indices = vec![None; count];
    for node in hierarchy.scene_nodes() {
        indices[node] = Some(reader.nodes.len());
        let parent = hierarchy.parents[node].and_then(|parent| indices[parent]);
        reader.add(node, parent).map_err(|fault| fault.at(nodes::place(document, node)))?;
    }
    let (name, warnings) = (document.name.clone(), document.take_warnings());
    Ok(LevelFile { name, nodes: reader.nodes, warnings })
}

impl Reader<'_> {
    fn add(&mut self, index: usize, parent: Option<usize>) -> Result<(), Fault> {
        let (document, matrix) = (self.document, self.worlds[index]);
        let json = &document.root.nodes.all[index];
        let light = json.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref());
        let light = light.map(|it| document.root.lights.read(it.light.value(), convert_light));
        let model = json.mesh.map(|mesh| self.model(index, mesh.value())).transpose()?;
        let instances = if model.is_some() { nodes::instances(document, json)? } else { None };
        let (name, own_index, local) = (nodes::name(json), self.nodes.len(), self.locals[index]);
        let above = parent.map_or(Placement::IDENTITY, |parent| self.nodes[parent].world);
        let world = world_placement(matrix, above.then(&local))?;
        self.nodes.push(LevelNode {
            name: name.clone(),
            gltf_node: index,
            parent,
            local,
            world,
            extras: json.extras.as_deref().map_or(Ok(Value::Null), schema::parse)?,
            light: light.transpose()?,
            model: model.clone().filter(|_| instances.is_none()),
        });
        let instances = instances.unwrap_or_default();
        document.budget.data(instances.len(), size_of::<LevelNode>() + name.len())?;
        for local in instances {
            self.nodes.push(LevelNode {
                name: name.clone(),
                gltf_node: index,
                parent: Some(own_index),
                local,
                world: world_placement(matrix * local.to_affine(), world.then(&local))?,
                extras: Value::Null,
                light: None,
                model: model.clone(),
            });
        }
        Ok(())
    }

    /// Makes the model of one node's mesh. A skinned mesh stands still in its rest pose.
    fn model(&mut self, index: usize, mesh: usize) -> Result<Model, Fault> {
        let node = &self.document.root.nodes.all[index];
        let shareable = node.skin.is_none() && node.weights.is_none();
        if let Some(model) = self.models.get(&mesh).filter(|_| shareable) {
            return Ok(model.clone());
        }
        let name = part_name(self.document, self.hierarchy, index);
        let root =
            Bone { name: "root".to_owned(), parent: None, rest: Placement::IDENTITY, source: None };
        let mut model = ModelData { name: name.clone(), bones: vec![root], ..ModelData::default() };
        let mut skin = None;
        if let Some(joints) = node.skin.map(|skin| skin_joints(self.document, skin.value())) {
            let into_node = Some(self.worlds[index].inverse()).filter(Affine3A::is_finite);
            let into_node = into_node.unwrap_or(Affine3A::IDENTITY);
            let indices = joints?
                .into_iter()
                .map(|(joint, bind)| model.push_joint(0, into_node * self.worlds[joint] * bind));
            skin = Some(indices.collect::<Result<Vec<u16>, _>>()?);
        }
        let mut assembler = ModelAssembler::new(self.document, &mut self.materials, model);
        let binding =
            MeshBinding { bone: 0, skin: skin.as_deref(), instances: &[Affine3A::IDENTITY] };
        assembler.add_part(name, node, mesh, &binding)?;
        assembler.model.ensure_joint();
        let model = Model(Arc::new(assembler.model.with_rest_bounds()?));
        if shareable {
            self.models.insert(mesh, model.clone());
        }
        Ok(model)
    }
}

/// Composing placements keeps the signs of scales as they were authored, but is wrong for a turned
/// child of an unevenly scaled parent.
fn world_placement(matrix: Affine3A, composed: Placement) -> Result<Placement, Fault> {
    let tolerance = 1e-4 * composed.scale.abs().max_element();
    let agrees = composed.to_affine().matrix3.abs_diff_eq(matrix.matrix3, tolerance);
    let world = if agrees { composed } else { nodes::decompose(matrix.into()) };
    let world = Placement { translation: matrix.translation.into(), ..world };
    if world.is_finite() { Ok(world) } else { Err(Fault::invalid("its transform is too large")) }
}

fn convert_light(json: &punctual::Light) -> Result<LevelLight, Fault> {
    let cone = json.spot.as_ref().map(|spot| (spot.inner_cone_angle, spot.outer_cone_angle));
    let (inner, outer) = cone.unwrap_or((0.0, std::f32::consts::FRAC_PI_4));
    let [red, green, blue] = json.color;
    let numbers = [red, green, blue, json.intensity, json.range.unwrap_or(0.0), inner, outer];
    if !numbers.iter().all(|number| (0.0..f32::INFINITY).contains(number)) {
        return Err(Fault::invalid("the light holds a negative or infinite number"));
    }
    Ok(LevelLight {
        kind: match known(&json.type_, "type")? {
            punctual::Type::Directional => LevelLightKind::Directional,
            punctual::Type::Point => LevelLightKind::Point,
            punctual::Type::Spot => LevelLightKind::Spot { inner: inner.min(outer), outer },
        },
        color: Color::linear(red, green, blue),
        intensity: json.intensity,
        range: json.range.filter(|&range| range > 0.0),
    })
}
