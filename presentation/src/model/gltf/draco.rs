//! Decompresses primitives that use `KHR_draco_mesh_compression`.

use std::collections::BTreeMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder};
use gltf::json::Accessor;
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked;
use serde::Deserialize;

use super::accessor::normalize;
use super::document::Document;
use super::extensions::DRACO;
use super::schema;
use super::schema::known;
use crate::model::error::{Fault, ModelErrorKind};

/// The decoder's tables take roughly this many bytes for each triangle.
const BYTES_PER_FACE: usize = 128;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DracoExtension {
    buffer_view: usize,
    attributes: BTreeMap<Checked<Semantic>, u32>,
}

pub(super) struct DracoMesh {
    mesh: Mesh,
    attributes: BTreeMap<Checked<Semantic>, u32>,
}

impl DracoMesh {
    /// Decompresses a primitive, or returns `None` if it is not compressed.
    pub fn of(document: &Document, primitive: &Primitive) -> Result<Option<Self>, Fault> {
        let others = primitive.extensions.as_ref().map(|extensions| &extensions.others);
        let extension = schema::extension::<DracoExtension>(others, DRACO, &document.budget)?;
        extension
            .map(|extension| Self::decode(document, extension).map_err(|f| f.at(DRACO)))
            .transpose()
    }

    fn decode(document: &Document, extension: DracoExtension) -> Result<Self, Fault> {
        let source = document.view(extension.buffer_view)?;
        document.budget.data(source.len(), 1)?;
        let left = document.budget.data_left() as u64;
        let faces = left / BYTES_PER_FACE as u64;
        let limits = DecodeLimits::default()
            .with_max_points(3 * faces)
            .with_max_faces(faces)
            .with_max_decoded_bytes(left);
        let mut mesh = Mesh::new();
        let mut buffer = DecoderBuffer::new(source).with_limits(limits);
        MeshDecoder::new().decode(&mut buffer, &mut mesh).map_err(|error| match error.kind() {
            ErrorKind::LimitExceeded => Fault::new(
                ModelErrorKind::Limit,
                format_args!("it is past the \"decoded data\" limit: {error}"),
            ),
            _ => Fault::invalid(format_args!("the compressed data is broken: {error}")),
        })?;
        document.budget.data(mesh.num_faces(), size_of::<[u32; 3]>())?;
        let stored = (0..mesh.num_attributes()).map(|id| mesh.attribute(id).buffer().data_size());
        document.budget.data(stored.sum(), 1)?;
        Ok(Self { mesh, attributes: extension.attributes })
    }

    pub fn vertex_count(&self) -> usize {
        self.mesh.num_points()
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().as_flattened().iter().map(|point| point.0).collect()
    }

    /// Reads an attribute, or returns `None` if it is stored outside the compressed data.
    pub fn floats<const N: usize>(
        &self,
        document: &Document,
        semantic: &Checked<Semantic>,
        accessor: &Accessor,
    ) -> Result<Option<Vec<[f32; N]>>, Fault> {
        let Some(&id) = self.attributes.get(semantic) else { return Ok(None) };
        let attribute = self.mesh.attribute_by_unique_id(id);
        let attribute =
            attribute.filter(|it| usize::from(it.num_components()) == N).ok_or_else(|| {
                Fault::invalid(format_args!(
                    "the compressed data has no attribute {id} of {N} numbers"
                ))
            })?;
        document.budget.data(self.vertex_count(), size_of::<[f32; N]>())?;
        let mut values = attribute.read_f32s(self.vertex_count(), N);
        if accessor.normalized && attribute.data_type() != DataType::Float32 {
            normalize(&mut values, known(&accessor.component_type, "componentType")?.0);
        }
        Ok(Some(values.as_chunks().0.to_vec()))
    }
}
