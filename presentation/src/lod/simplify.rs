//! Welds and simplifies each part of a model for the near LODs, once however many pieces hold it.
//!
//! The technique is quadric edge-collapse simplification (meshoptimizer), with normals, colours,
//! UVs and motion as attributes, and with UV seams protected.

use std::collections::HashMap;
use std::sync::OnceLock;

use glam::{Vec2, Vec3, Vec4};
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};

use super::mesh::Shading;
use super::motion_range::MotionRange;
use super::regions::ModelRegions;
use super::shading;
use super::skinning::{MOTION_ATTRIBUTES, Skinner, longest_side};
use super::valence::{BoundedMesh, optimize_vertex_cache};
use super::vertex::{FullVertex, MorphDelta, snorm16, unorm16};
use crate::color::unit_byte;
use crate::model::Model;
use crate::model::data::ModelData;
use crate::model::mesh::Primitive;

/// The errors tried are the model's size halved this many times, and fewer.
const FINEST_HALVINGS: i32 = 10;
const COARSEST_HALVINGS: i32 = 4;
/// Past this many indices, each simplification starts from the one before, which is faster but less
/// exact.
const MANY_INDICES: usize = 30_000;
/// The simplifier's error is a mean over the surface. Silhouettes move about this many times as
/// far.
pub(super) const SILHOUETTE_ERROR_FACTOR: f32 = 1.5;

/// A simplified index buffer for a part, which stays within `error` of the full one, in the model's
/// units.
#[derive(Debug)]
pub(super) struct Simplified {
    pub error: f32,
    pub indices: Vec<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Part {
    pub vertices: Vec<FullVertex>,
    pub indices: Vec<u32>,
    /// These are made on first use, and run from finest to coarsest.
    simplifications: OnceLock<Vec<Simplified>>,
}

/// The welded parts, morph deltas and range of motion that all pieces of one model share.
pub(super) struct PreparedModel {
    pub model: Model,
    pub motion_range: MotionRange,
    pub parts: Vec<Part>,
    pub deltas: Vec<MorphDelta>,
    /// The shading of each of the model's primitives.
    pub shadings: Vec<Shading>,
    skinner: Skinner,
    size: f32,
}

impl PreparedModel {
    pub fn new(model: &Model) -> Self {
        let data = &*model.0;
        let motion_range = MotionRange::new(data);
        let mut parts: Vec<Part> = data.parts.iter().map(|_| Part::default()).collect();
        let mut deltas = MorphDeltaLists::default();
        let mut shadings = shading::shadings(data);
        let regions = ModelRegions::new(data, &mut shadings);
        for (index, primitive) in (0..).zip(&data.primitives) {
            let part = &mut parts[primitive.part as usize];
            let first = part.vertices.len() as u32;
            part.indices.extend(primitive.indices.iter().map(|index| first + index));
            part.vertices.extend((0..primitive.positions.len()).map(|vertex_index| {
                let own = index as usize;
                let mut vertex = pack_vertex(data, primitive, &shadings[own], vertex_index);
                if let Some(regions) = &regions {
                    vertex.regions = regions.vertex(own, primitive, vertex_index);
                }
                vertex.primitive = index;
                vertex.extra.delta_range = deltas.range_of(primitive, vertex_index);
                vertex
            }));
        }
        parts.iter_mut().for_each(Part::weld);
        let skinner = Skinner::new(&motion_range, &data.joints);
        let vertices = parts.iter().flat_map(|part| &part.vertices);
        let size = longest_side(vertices.map(|vertex| skinner.position(vertex)));
        Self {
            model: model.clone(),
            motion_range,
            parts,
            deltas: deltas.all,
            shadings,
            skinner,
            size,
        }
    }

    /// Returns the actual error and the indices of a part's coarsest form that stays within
    /// `error`.
    pub fn part_indices(&self, part: usize, error: f32) -> (f32, &[u32]) {
        let part = &self.parts[part];
        let simplifications = if error > 0.0 {
            &part.simplifications.get_or_init(|| self.simplify(part))[..]
        } else {
            &[]
        };
        let simplified = simplifications.iter().rfind(|simplified| simplified.error <= error);
        simplified
            .map_or((0.0, &part.indices), |simplified| (simplified.error, &simplified.indices))
    }

    fn simplify(&self, part: &Part) -> Vec<Simplified> {
        const ATTRIBUTES: usize = MOTION_ATTRIBUTES + 9;
        let positions = part.vertices.iter().map(|at| self.skinner.position(at)).collect();
        let BoundedMesh { origins, positions, indices: full } =
            BoundedMesh::new(positions, &part.indices, |at| &part.vertices[at]);
        let vertices: Vec<FullVertex> = origins.iter().map(|&at| part.vertices[at]).collect();
        let Ok(adapter) = VertexDataAdapter::new(bytemuck::cast_slice(&positions), 12, 0) else {
            return Vec::new();
        };
        if part.indices.is_empty() || !self.size.is_normal() {
            return Vec::new();
        }
        let mut attributes = Vec::with_capacity(ATTRIBUTES * positions.len());
        for vertex in &vertices {
            attributes.extend((0.15 * self.skinner.normal(vertex)).to_array());
            attributes.extend(vertex.color().to_array().map(f32::sqrt));
            attributes.extend(vertex.base.uv.map(|value| 2.0 * value));
            attributes.extend(self.skinner.motion_attributes(vertex, &self.deltas, self.size));
        }
        let seams = seams(&vertices, &adapter);
        let options = SimplifyOptions::ErrorAbsolute
            | SimplifyOptions::Permissive
            | SimplifyOptions::Prune
            | SimplifyOptions::ErrorClamped;

        let mut simplifications: Vec<Simplified> = Vec::new();
        let mut start: Option<usize> = None;
        for halvings in (COARSEST_HALVINGS..=FINEST_HALVINGS).rev() {
            let (from, inherited) = start.map_or((&full, 0.0), |simplified| {
                (&simplifications[simplified].indices, simplifications[simplified].error)
            });
            let allowed = 0.999 * self.size * 0.5f32.powi(halvings);
            let mut error = 0.0;
            let mut indices = meshopt::simplify_with_attributes_and_locks(
                from,
                &adapter,
                &attributes,
                &[1.0; ATTRIBUTES],
                4 * ATTRIBUTES,
                &seams,
                0,
                (allowed * allowed - inherited * inherited).max(0.0).sqrt()
                    / SILHOUETTE_ERROR_FACTOR,
                options,
                Some(&mut error),
            );
            if indices.len()
                >= simplifications
                    .last()
                    .map_or(part.indices.len(), |simplified| simplified.indices.len())
            {
                continue;
            }
            if from.len() > MANY_INDICES && !indices.is_empty() {
                start = Some(simplifications.len());
            }
            optimize_vertex_cache(&mut indices, positions.len());
            simplifications.push(Simplified {
                error: inherited.hypot(error * SILHOUETTE_ERROR_FACTOR).min(allowed),
                indices,
            });
        }
        let indices = simplifications.iter_mut().flat_map(|simplified| &mut simplified.indices);
        indices.for_each(|index| *index = origins[*index as usize] as u32);
        simplifications
    }
}

impl Part {
    fn weld(&mut self) {
        if self.indices.is_empty() {
            return self.vertices.clear();
        }
        let (count, remap) = meshopt::generate_vertex_remap(&self.vertices, Some(&self.indices));
        self.vertices = meshopt::remap_vertex_buffer(&self.vertices, count, &remap);
        self.indices.iter_mut().for_each(|index| *index = remap[*index as usize]);
        optimize_vertex_cache(&mut self.indices, count);
    }
}

/// Marks the vertices where primitives or UV islands meet. A triangle across such a seam would
/// stretch the texture.
fn seams(vertices: &[FullVertex], positions: &VertexDataAdapter<'_>) -> Vec<SimplifyVertex> {
    let chart = |vertex: &FullVertex| (vertex.primitive, vertex.base.uv, vertex.extra.second_uv);
    let same_position = meshopt::generate_position_remap(positions);
    let mark = |(vertex, other): (&FullVertex, u32)| {
        let apart = chart(vertex) != chart(&vertices[other as usize]);
        if apart { SimplifyVertex::Protect } else { SimplifyVertex::None }
    };
    vertices.iter().zip(same_position).map(mark).collect()
}

/// Packs one vertex of a primitive. It leaves out what the material does not read, so that more
/// vertices weld.
fn pack_vertex(
    model: &ModelData,
    primitive: &Primitive,
    shading: &Shading,
    vertex_index: usize,
) -> FullVertex {
    let material = &model.materials[primitive.material as usize];
    let maps = match shading {
        Shading::Material { material, .. } => material.maps(),
        Shading::Baked { .. } => Default::default(),
    };
    let uv = |set: u8| {
        let is_read = maps.iter().flatten().any(|map| map.uv_set == set);
        let uv = primitive.uvs[usize::from(set)].get(vertex_index).filter(|_| is_read);
        uv.copied().unwrap_or(Vec2::ZERO).to_array()
    };
    let normal =
        primitive.normals.get(vertex_index).map_or(Vec3::ZERO, |at| at.normalize_or_zero());
    let color = primitive.colors.get(vertex_index).copied().unwrap_or(Vec4::ONE);
    let mut vertex = FullVertex::default();
    vertex.base.position = primitive.positions[vertex_index].into();
    vertex.base.normal = snorm16(normal.extend(0.0));
    vertex.base.color = unorm16(color * material.base_color.to_linear());
    let unlit = f32::from(u8::from(material.unlit));
    vertex.base.metallic_roughness =
        [material.metallic, material.roughness, 0.0, unlit].map(unit_byte);
    (vertex.base.uv, vertex.extra.second_uv) = (uv(0), uv(1));
    if let (Some(tangent), Some(_)) = (primitive.tangents.get(vertex_index), &material.normal_map) {
        vertex.extra.tangent = snorm16(tangent.truncate().normalize_or_zero().extend(tangent.w));
    }
    let sets = primitive.influences.iter().map(|set| set[vertex_index]);
    vertex.set_influences(
        sets.flat_map(|set| set.joints.map(usize::from).into_iter().zip(set.weights)),
    );
    vertex
}

/// The morph deltas of a model. Vertices that morph alike share one list, which lets them weld.
#[derive(Default)]
struct MorphDeltaLists {
    all: Vec<MorphDelta>,
    known: HashMap<Vec<u32>, [u32; 2]>,
}

impl MorphDeltaLists {
    fn range_of(&mut self, primitive: &Primitive, vertex_index: usize) -> [u32; 2] {
        let deltas = primitive.targets.iter().map(|target| MorphDelta {
            position: target.positions[vertex_index].into(),
            morph: target.morph,
            normal: target.normals.get(vertex_index).copied().unwrap_or(Vec3::ZERO).into(),
            unused: 0,
        });
        let moves = |delta: &MorphDelta| delta.position != [0.0; 3] || delta.normal != [0.0; 3];
        let list: Vec<MorphDelta> = deltas.filter(moves).collect();
        if list.is_empty() {
            return [0, 0];
        }
        *self.known.entry(bytemuck::cast_slice(&list).to_vec()).or_insert_with(|| {
            self.all.extend(&list);
            [(self.all.len() - list.len()) as u32, list.len() as u32]
        })
    }
}
