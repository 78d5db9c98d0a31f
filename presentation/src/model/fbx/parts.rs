//! Adds a node's mesh to a model as one part: a primitive for each material, with its morphs and
//! its skinning weights.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::Vec3;
use ufbx::{Face, Mesh, Node, SkinDeformer};

use super::document::{Document, place};
use super::materials::Materials;
use super::math;
use super::primitive::Triangulated;
use super::skeleton::{Skeleton, authored};
use crate::model::data::{ModelData, Morph};
use crate::model::error::{Fault, sanitize_name};
use crate::model::import::winding::MirroredBones;
use crate::model::limits;
use crate::model::mesh::MorphTarget;

/// The bytes charged for a part, primitive or morph beyond its vertices, with room for a name.
const OVERHEAD_BYTES: usize = 512;

/// Adds parts to a model, one node at a time.
pub(super) struct ModelAssembler<'a> {
    pub model: ModelData,
    /// This maps a blend shape channel's `element_id` to its morph.
    pub morph_indices: HashMap<u32, u32>,
    document: &'a Document,
    skeleton: &'a Skeleton<'a>,
    materials: Materials<'a>,
    mirrored: MirroredBones,
    /// Each bone's latest joint. Every mesh has its own list of joints, mostly with the same
    /// matrices, and sharing them keeps the palette of a character in many parts small.
    latest_joints: HashMap<u32, u16>,
}

/// A morph, and the offset of each control point that it moves.
type MorphOffsets = (u32, HashMap<u32, Vec3>);

impl<'a> ModelAssembler<'a> {
    /// `model` must have all its bones already.
    pub fn new(document: &'a Document, skeleton: &'a Skeleton, model: ModelData) -> Self {
        Self {
            mirrored: MirroredBones::of(&model),
            materials: Materials::new(document),
            morph_indices: HashMap::new(),
            latest_joints: HashMap::new(),
            model,
            document,
            skeleton,
        }
    }

    pub fn add_part(&mut self, node: &'a Node) -> Result<(), Fault> {
        let Some(mesh) = node.mesh.as_deref() else { return Ok(()) };
        let (budget, named) = (&self.document.budget, &authored(node).element);
        budget.data(1, OVERHEAD_BYTES + mesh.faces.len() * size_of::<Face>())?;
        budget.triangles(mesh.num_triangles)?;
        if mesh.num_triangles == 0 || !mesh.vertex_position.exists {
            let node = place("node", named);
            let warning = format!("the mesh of {node} is skipped: it has no faces");
            self.document.warnings.add(warning);
            return Ok(());
        }
        let mut faces: BTreeMap<u32, Vec<Face>> = BTreeMap::new();
        for (index, &face) in mesh.faces.iter().enumerate().filter(|(_, it)| it.num_indices >= 3) {
            faces.entry(mesh.face_material.get(index).map_or(0, |&it| it)).or_default().push(face);
        }
        let morphs = self.add_morphs(mesh)?;
        let skin = mesh.skin_deformers.iter().find(|skin| !skin.clusters.is_empty());
        let skin = skin.map(|skin| Ok((&**skin, self.skin_joints(skin)?))).transpose()?;
        for (slot, faces) in faces {
            let lists = [&node.materials, &authored(node).materials, &mesh.materials];
            let material = lists.into_iter().find_map(|list| list.get(slot as usize));
            let loaded = self.materials.get(material.map(|it| &**it), &mut self.model.materials)?;
            budget.data(1 + morphs.len(), OVERHEAD_BYTES)?;
            let mut made = Triangulated::new(mesh, &faces, &loaded, budget)?;
            (made.primitive.part, made.primitive.material) =
                (self.model.parts.len() as u32, loaded.index);
            self.add_targets(&mut made, &morphs)?;
            self.bind(&mut made, node, skin.as_ref())?;
            made.primitive.check()?;
            self.mirrored.correct_winding(&self.model, &mut made.primitive);
            if !made.primitive.indices.is_empty() {
                self.model.primitives.push(Arc::new(made.primitive));
            }
        }
        let name = [named, &mesh.element].into_iter().find(|it| !it.name.is_empty());
        let unnamed = || format!("part {}", self.model.parts.len());
        let name = name.map_or_else(unnamed, |it| sanitize_name(&it.name));
        self.model.parts.push(name);
        Ok(())
    }

    fn add_morphs(&mut self, mesh: &Mesh) -> Result<Vec<MorphOffsets>, Fault> {
        let mut morphs = Vec::new();
        for deformer in &mesh.blend_deformers {
            // Maya names a channel after its deformer too, as in `blendShape1.smile`.
            let prefix = format!("{}.", deformer.element.name);
            for channel in &deformer.channels {
                let Some(full) = channel.keyframes.last() else { continue };
                let (shape, name) = (&full.shape, &*channel.element.name);
                self.document.budget.data(1, OVERHEAD_BYTES + 32 * shape.num_offsets)?;
                let next = self.model.morphs.len() as u32;
                let morph = *self.morph_indices.entry(channel.element.element_id).or_insert(next);
                if morph == next {
                    limits::MORPHS.check(self.model.morphs.len() + 1)?;
                    let name = sanitize_name(name.strip_prefix(&prefix).unwrap_or(name));
                    let rest = channel.weight as f32;
                    if !rest.is_finite() {
                        return Err(Fault::invalid("a morph weight is infinite"));
                    }
                    self.model.morphs.push(Morph { name, rest });
                }
                if channel.keyframes.len() > 1 {
                    let channel = place("blend shape", &channel.element);
                    let warning = format!("{channel} loses its in-between shapes");
                    self.document.warnings.add(warning);
                }
                let reached_at = Some(full.target_weight as f32).filter(|&weight| weight > 0.0);
                let moves = shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate();
                let offsets = moves.map(|(at, (&point, &offset))| {
                    let weight = shape.offset_weights.get(at).map_or(1.0, |&it| it as f32);
                    (point, math::vec3(offset) * weight / reached_at.unwrap_or(1.0))
                });
                morphs.push((morph, offsets.filter(|it| it.1 != Vec3::ZERO).collect()));
            }
        }
        Ok(morphs)
    }

    fn add_targets(&self, made: &mut Triangulated, morphs: &[MorphOffsets]) -> Result<(), Fault> {
        let points = &made.control_points;
        for (morph, offsets) in morphs {
            self.document.budget.data(points.len(), 1)?;
            if points.iter().any(|point| offsets.contains_key(point)) {
                self.document.budget.data(points.len(), size_of::<Vec3>())?;
                let positions =
                    points.iter().map(|it| offsets.get(it).copied().unwrap_or_default());
                let (positions, normals) = (positions.collect(), Vec::new());
                made.primitive.targets.push(MorphTarget { morph: *morph, positions, normals });
            }
        }
        Ok(())
    }

    /// Returns the model's joint for each of a skin's clusters.
    fn skin_joints(&mut self, skin: &SkinDeformer) -> Result<Vec<Option<u16>>, Fault> {
        self.document.budget.data(skin.clusters.len(), size_of::<ufbx::Matrix>())?;
        let joints = skin.clusters.iter().map(|cluster| {
            let Some(node) = &cluster.bone_node else { return Ok(None) };
            self.joint(node, &cluster.geometry_to_bone)
                .map_err(|fault| fault.at(place("joint", &authored(node).element)))
        });
        joints.collect()
    }

    /// Returns a joint that follows a node, or `None` for the file's root, which is no bone.
    fn joint(&mut self, node: &Node, inverse_bind: &ufbx::Matrix) -> Result<Option<u16>, Fault> {
        let Some(bone) = self.skeleton.bone(node.element.typed_id) else { return Ok(None) };
        let inverse_bind = math::affine(inverse_bind);
        if !inverse_bind.is_finite() {
            return Err(Fault::invalid("its inverse bind matrix is not finite"));
        }
        let latest = self.latest_joints.get(&bone).copied();
        let same =
            latest.filter(|&it| self.model.joints[usize::from(it)].inverse_bind == inverse_bind);
        let joint = same.map_or_else(|| self.model.push_joint(bone, inverse_bind), Ok)?;
        self.latest_joints.insert(bone, joint);
        Ok(Some(joint))
    }

    /// Gives each vertex its skinning weights. One with none follows the mesh's own node.
    fn bind(
        &mut self,
        made: &mut Triangulated,
        node: &Node,
        skin: Option<&(&SkinDeformer, Vec<Option<u16>>)>,
    ) -> Result<(), Fault> {
        let (mut influences, mut own_joint) = (Vec::new(), None);
        for &point in &made.control_points {
            influences.clear();
            if let Some((skin, joints)) = skin
                && let Some(vertex) = skin.vertices.get(point as usize)
            {
                // ufbx sorts each vertex's weights, heaviest first.
                let weights = skin.weights.get(vertex.weight_begin as usize..).unwrap_or_default();
                influences.extend(
                    weights.iter().take(vertex.num_weights.min(8) as usize).filter_map(|it| {
                        let weight =
                            Some(it.weight as f32).filter(|&it| it > 0.0 && it.is_finite());
                        Some(((*joints.get(it.cluster_index as usize)?)?, weight?))
                    }),
                );
            }
            if influences.is_empty() {
                if own_joint.is_none() {
                    own_joint = self.joint(node, &node.geometry_to_node)?;
                }
                influences.push((own_joint.unwrap_or_default(), 1.0));
            }
            made.primitive.push_influences(&mut influences);
        }
        Ok(())
    }
}
