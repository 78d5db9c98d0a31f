//! Adds a node's mesh to a model as one part: its primitives, materials and morphs, bound to
//! joints.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3, Vec4};
use gltf::json;
use serde_json::Value;

use super::document::Document;
use super::materials::Materials;
use super::primitive::PrimitiveReader;
use super::schema;
use crate::model::data::{ModelData, Morph};
use crate::model::error::{Fault, Within, sanitize_name};
use crate::model::import::winding::MirroredBones;
use crate::model::limits;
use crate::model::material::Material;
use crate::model::mesh::{Influences, Primitive};

/// The bytes charged for a part, primitive or morph beyond its vertices, with room for a name.
const OVERHEAD_BYTES: usize = 512;

/// The bone or skin that moves a mesh.
pub(super) struct MeshBinding<'a> {
    pub bone: u32,
    /// The model's joint for each joint of the node's skin.
    pub skin: Option<&'a [u16]>,
    /// The mesh is shown once at each of these, relative to the bone.
    pub instances: &'a [Affine3A],
}

/// Adds parts to a model, one node at a time.
pub(super) struct ModelAssembler<'a> {
    pub model: ModelData,
    document: &'a Document<'a>,
    materials: &'a mut Materials,
    /// This maps the file's material indices to the model's.
    material_indices: HashMap<Option<usize>, u32>,
    mirrored: MirroredBones,
}

impl<'a> ModelAssembler<'a> {
    /// `model` must have all its bones already.
    pub fn new(document: &'a Document, materials: &'a mut Materials, model: ModelData) -> Self {
        let mirrored = MirroredBones::of(&model);
        Self { model, document, materials, material_indices: HashMap::new(), mirrored }
    }

    /// Adds a node's mesh, and returns the morphs that the node's weights drive.
    pub fn add_part(
        &mut self,
        name: String,
        node: &json::Node,
        mesh: usize,
        binding: &MeshBinding,
    ) -> Result<Range<u32>, Fault> {
        let document = self.document;
        document.root.meshes.read(mesh, |json| {
            document.budget.data(1 + json.primitives.len(), OVERHEAD_BYTES)?;
            let morphs = self.add_morphs(&name, node, json)?;
            let mut rigid_joints = Vec::new();
            for (index, json) in json.primitives.iter().enumerate() {
                let made = self.primitive(json, morphs.start, binding, &mut rigid_joints);
                match made.within("primitives", index)? {
                    Some(primitive) if primitive.indices.is_empty() => {}
                    Some(primitive) => self.model.primitives.push(Arc::new(primitive)),
                    None => document.warn(format_args!(
                        "meshes[{mesh}], primitives[{index}] is skipped: it holds points, lines \
                         or no positions"
                    )),
                }
            }
            self.model.parts.push(name);
            Ok(morphs)
        })
    }

    fn add_morphs(
        &mut self,
        part: &str,
        node: &json::Node,
        mesh: &json::Mesh,
    ) -> Result<Range<u32>, Fault> {
        let counts = mesh.primitives.iter().map(|it| it.targets.as_ref().map_or(0, Vec::len));
        let (first, count) = (self.model.morphs.len(), counts.max().unwrap_or(0));
        limits::MORPHS.check(first + count)?;
        // VRM 0.x files keep the names on each primitive.
        let of_primitive = mesh.primitives.first().and_then(|it| it.extras.as_ref());
        let all_extras = [mesh.extras.as_ref(), of_primitive].map(|it| it.filter(|_| count > 0));
        self.document.budget.data(count, OVERHEAD_BYTES)?;
        self.document
            .budget
            .data(all_extras.iter().flatten().map(|raw| raw.get().len()).sum(), 1)?;
        let all_extras = all_extras.map(|it| it.and_then(|raw| schema::parse::<Value>(raw).ok()));
        let weights = node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
        for index in 0..count {
            let name = all_extras.iter().flatten().find_map(|it| it["targetNames"][index].as_str());
            let name = name.map_or_else(|| format!("{part}.{index}"), sanitize_name);
            let rest = weights.get(index).copied().unwrap_or(0.0);
            if !rest.is_finite() {
                return Err(Fault::invalid("a morph weight is infinite"));
            }
            self.model.morphs.push(Morph { name, rest });
        }
        Ok(first as u32..(first + count) as u32)
    }

    fn primitive(
        &mut self,
        json: &json::mesh::Primitive,
        first_morph: u32,
        binding: &MeshBinding,
        rigid_joints: &mut Vec<u16>,
    ) -> Result<Option<Primitive>, Fault> {
        let Some(reader) = PrimitiveReader::new(self.document, json)? else { return Ok(None) };
        let material = json.material.map(|index| index.value());
        let loaded = self.materials.get(self.document, material)?;
        let mut primitive = reader.read(loaded.uv_sources, first_morph)?;
        if primitive.indices.is_empty() {
            return Ok(Some(primitive));
        }
        if !loaded.uses_vertex_colors {
            primitive.colors = Vec::new();
        }
        primitive.part = self.model.parts.len() as u32;
        primitive.material = self.material_index(material, loaded.material)?;
        if let Some(joints) = binding.skin.filter(|_| reader.has_weights()) {
            reader.read_influences(&mut primitive, joints)?;
            primitive.drop_unused_vertices();
            self.mirrored.correct_winding(&self.model, &mut primitive);
            return Ok(Some(primitive));
        }
        primitive.drop_unused_vertices();
        for &instance in &binding.instances[rigid_joints.len()..] {
            rigid_joints.push(self.model.push_joint(binding.bone, instance)?);
        }
        self.repeat(primitive, rigid_joints).map(Some)
    }

    fn material_index(&mut self, index: Option<usize>, material: Material) -> Result<u32, Fault> {
        let next = self.model.materials.len() as u32;
        let own_index = *self.material_indices.entry(index).or_insert(next);
        if own_index == next {
            self.document.budget.data(1, size_of::<Material>())?;
            self.model.materials.push(material);
        }
        Ok(own_index)
    }

    /// Makes one primitive that holds a copy of `single` on each joint.
    fn repeat(&self, mut single: Primitive, joints: &[u16]) -> Result<Primitive, Fault> {
        if let &[joint] = joints {
            single.bind_rigidly(joint);
            self.mirrored.correct_winding(&self.model, &mut single);
            return Ok(single);
        }
        let (copies, vertices) = (joints.len(), single.positions.len());
        let (budget, more) = (&self.document.budget, copies.saturating_sub(1));
        budget.vertices(more.saturating_mul(vertices))?;
        budget.triangles(more.saturating_mul(single.indices.len() / 3))?;
        budget.data(more, bytes_of(&single))?;
        let mut mirrored = single.clone();
        mirrored.mirror_winding();
        let (mut indices, mut tangents, mut influences) = (Vec::new(), Vec::new(), Vec::new());
        for (copy, &joint) in joints.iter().enumerate() {
            let source =
                if self.mirrored.joint_mirrors(&self.model, joint) { &mirrored } else { &single };
            indices.extend(source.indices.iter().map(|index| index + (copy * vertices) as u32));
            tangents.extend_from_slice(&source.tangents);
            influences.resize(influences.len() + vertices, Influences::only(joint));
        }
        for target in &mut single.targets {
            target.positions = target.positions.repeat(copies);
            target.normals = target.normals.repeat(copies);
        }
        Ok(Primitive {
            positions: single.positions.repeat(copies),
            normals: single.normals.repeat(copies),
            uvs: single.uvs.map(|set| set.repeat(copies)),
            colors: single.colors.repeat(copies),
            influences: vec![influences],
            tangents,
            indices,
            ..single
        })
    }
}

fn bytes_of(primitive: &Primitive) -> usize {
    let Primitive { positions, normals, tangents, uvs, colors, targets, indices, .. } = primitive;
    let offsets: usize = targets.iter().map(|it| it.positions.len() + it.normals.len()).sum();
    (positions.len() + normals.len() + offsets) * size_of::<Vec3>()
        + (tangents.len() + colors.len()) * size_of::<Vec4>()
        + positions.len() * size_of::<Influences>()
        + size_of_val(&uvs[0][..])
        + size_of_val(&uvs[1][..])
        + size_of_val(&indices[..])
}

/// Returns the node and the inverse bind matrix of each joint of a skin.
pub(super) fn skin_joints(
    document: &Document,
    skin: usize,
) -> Result<Vec<(usize, Affine3A)>, Fault> {
    document.root.skins.read(skin, |skin| {
        let count = skin.joints.len();
        limits::JOINTS.check(count)?;
        document.budget.data(count, 2 * size_of::<Affine3A>())?;
        let matrices = match skin.inverse_bind_matrices {
            Some(accessor) => document.floats::<16>(accessor.value())?,
            None => vec![Mat4::IDENTITY.to_cols_array(); count],
        };
        if matrices.len() < count {
            let given = matrices.len();
            return Err(Fault::invalid(format_args!("it has {given} matrices for {count} joints")));
        }
        let joints = skin.joints.iter().zip(&matrices).enumerate().map(|(at, (node, matrix))| {
            document.root.nodes.get(node.value())?;
            match Affine3A::from_mat4(Mat4::from_cols_array(matrix)) {
                matrix if matrix.is_finite() => Ok((node.value(), matrix)),
                _ => Err(Fault::invalid(format_args!("inverse bind matrix {at} is not finite"))),
            }
        });
        joints.collect()
    })
}
