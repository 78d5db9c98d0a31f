//! Each part of a model, welded and simplified once, however many outfits show it.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, Vec4};
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};

use super::rig::Rig;
use super::skin::{MOTION_LANES, Skin, size_of};
use super::surface;
use super::vertex::{Coat, Corner, Shift, snorm16, unorm16};
use crate::color::unit_byte;
use crate::model::Model;
use crate::model::data::ModelData;
use crate::model::mesh::Primitive;

/// The errors tried are the model's size halved this many times, and fewer.
const FINEST_HALVINGS: i32 = 10;
const COARSEST_HALVINGS: i32 = 4;
/// Past this many indices, each cut starts from the one before, which is faster but less exact.
const MANY_INDICES: usize = 30_000;
/// The simplifier's error is a mean over the surface. Outlines move about this much more.
pub(super) const OUTLINE_FACTOR: f32 = 1.5;

/// Some of a part's triangles, which stay within `error` of the whole, in the model's units.
#[derive(Debug)]
pub(super) struct Cut {
    pub error: f32,
    pub indices: Vec<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Part {
    pub corners: Vec<Corner>,
    pub indices: Vec<u32>,
    /// Ever coarser.
    cuts: OnceLock<Vec<Cut>>,
}

/// What all outfits of one model share.
pub(super) struct Source {
    pub model: Model,
    pub rig: Rig,
    pub parts: Vec<Part>,
    pub shifts: Vec<Shift>,
    /// For each primitive.
    pub coats: Vec<Coat>,
    skin: Skin,
    size: f32,
}

/// The models prepared so far.
#[derive(Default)]
pub(crate) struct Sources(Vec<Arc<Source>>);

impl Sources {
    pub(super) fn get(&mut self, model: &Model) -> Arc<Source> {
        let known = self.0.iter().position(|source| source.model == *model);
        let index = known.unwrap_or_else(|| {
            self.0.push(Arc::new(Source::new(model)));
            self.0.len() - 1
        });
        Arc::clone(&self.0[index])
    }

    pub fn retain(&mut self, mut is_used: impl FnMut(&Model) -> bool) {
        self.0.retain(|source| is_used(&source.model));
    }
}

impl Source {
    fn new(model: &Model) -> Self {
        let data = &*model.0;
        let rig = Rig::new(data);
        let mut parts: Vec<Part> = data.parts.iter().map(|_| Part::default()).collect();
        let mut shifts = ShiftLists::default();
        for (index, primitive) in (0..).zip(&data.primitives) {
            let part = &mut parts[primitive.part as usize];
            let first = part.corners.len() as u32;
            part.indices.extend(primitive.indices.iter().map(|index| first + index));
            part.corners.extend((0..primitive.positions.len()).map(|vertex| {
                let mut corner = corner_of(data, primitive, vertex);
                corner.primitive = index;
                corner.extra.shifts = shifts.of(primitive, vertex);
                corner
            }));
        }
        parts.iter_mut().for_each(Part::weld);
        let skin = Skin::new(&rig, &data.joints);
        let corners = parts.iter().flat_map(|part| &part.corners);
        let size = size_of(corners.map(|corner| skin.position(corner)));
        let coats = surface::coats(data);
        Self { model: model.clone(), rig, parts, shifts: shifts.all, coats, skin, size }
    }

    /// The fewest of a part's triangles that stay within `error`, and their own error.
    pub fn cut(&self, part: usize, error: f32) -> (f32, &[u32]) {
        let part = &self.parts[part];
        let cuts =
            if error > 0.0 { &part.cuts.get_or_init(|| self.simplify(part))[..] } else { &[] };
        let cut = cuts.iter().rfind(|cut| cut.error <= error);
        cut.map_or((0.0, &part.indices), |cut| (cut.error, &cut.indices))
    }

    fn simplify(&self, part: &Part) -> Vec<Cut> {
        const LANES: usize = MOTION_LANES + 9;
        let positions: Vec<Vec3> = part.corners.iter().map(|at| self.skin.position(at)).collect();
        let Ok(adapter) = VertexDataAdapter::new(bytemuck::cast_slice(&positions), 12, 0) else {
            return Vec::new();
        };
        if part.indices.is_empty() || !self.size.is_normal() {
            return Vec::new();
        }
        let mut attributes = Vec::with_capacity(LANES * positions.len());
        for corner in &part.corners {
            attributes.extend((0.15 * self.skin.normal(corner)).to_array());
            attributes.extend(corner.color().to_array().map(f32::sqrt));
            attributes.extend(corner.vertex.uv.map(|lane| 2.0 * lane));
            attributes.extend(self.skin.motion(corner, &self.shifts, self.size));
        }
        let seams = seams(&part.corners, &adapter);
        let options = SimplifyOptions::ErrorAbsolute
            | SimplifyOptions::Permissive
            | SimplifyOptions::Prune
            | SimplifyOptions::ErrorClamped;

        let mut cuts: Vec<Cut> = Vec::new();
        let mut start: Option<usize> = None;
        for halvings in (COARSEST_HALVINGS..=FINEST_HALVINGS).rev() {
            let (from, inherited) =
                start.map_or((&part.indices, 0.0), |cut| (&cuts[cut].indices, cuts[cut].error));
            let allowed = 0.999 * self.size * 0.5f32.powi(halvings);
            let mut error = 0.0;
            let mut indices = meshopt::simplify_with_attributes_and_locks(
                from,
                &adapter,
                &attributes,
                &[1.0; LANES],
                4 * LANES,
                &seams,
                0,
                (allowed * allowed - inherited * inherited).max(0.0).sqrt() / OUTLINE_FACTOR,
                options,
                Some(&mut error),
            );
            if indices.len() >= cuts.last().map_or(part.indices.len(), |cut| cut.indices.len()) {
                continue;
            }
            if from.len() > MANY_INDICES && !indices.is_empty() {
                start = Some(cuts.len());
            }
            meshopt::optimize_vertex_cache_in_place(&mut indices, positions.len());
            cuts.push(Cut { error: inherited.hypot(error * OUTLINE_FACTOR).min(allowed), indices });
        }
        cuts
    }
}

impl Part {
    fn weld(&mut self) {
        if self.indices.is_empty() {
            return self.corners.clear();
        }
        let (count, remap) = meshopt::generate_vertex_remap(&self.corners, Some(&self.indices));
        self.corners = meshopt::remap_vertex_buffer(&self.corners, count, &remap);
        self.indices.iter_mut().for_each(|index| *index = remap[*index as usize]);
        meshopt::optimize_vertex_cache_in_place(&mut self.indices, count);
    }
}

/// Marks where primitives or texture islands meet. A triangle across one would smear the atlas.
fn seams(corners: &[Corner], positions: &VertexDataAdapter<'_>) -> Vec<SimplifyVertex> {
    let chart = |corner: &Corner| (corner.primitive, corner.vertex.uv, corner.extra.second_uv);
    let twins = meshopt::generate_position_remap(positions);
    let mark = |(corner, twin): (&Corner, u32)| {
        let apart = chart(corner) != chart(&corners[twin as usize]);
        if apart { SimplifyVertex::Protect } else { SimplifyVertex::None }
    };
    corners.iter().zip(twins).map(mark).collect()
}

/// Leaves out what the material does not read, so that more vertices weld.
fn corner_of(model: &ModelData, primitive: &Primitive, vertex: usize) -> Corner {
    let material = &model.materials[primitive.material as usize];
    let uv = |set: u8| {
        let is_read = surface::maps(material).iter().flatten().any(|map| map.uv_set == set);
        let uv = primitive.uvs[usize::from(set)].get(vertex).filter(|_| is_read);
        uv.copied().unwrap_or(Vec2::ZERO).to_array()
    };
    let normal = primitive.normals.get(vertex).map_or(Vec3::ZERO, |at| at.normalize_or_zero());
    let color = primitive.colors.get(vertex).copied().unwrap_or(Vec4::ONE);
    let mut corner = Corner::default();
    corner.vertex.position = primitive.positions[vertex].into();
    corner.vertex.normal = snorm16(normal.extend(0.0));
    corner.vertex.color = unorm16(color * material.base_color.to_linear());
    let unlit = f32::from(u8::from(material.unlit));
    corner.vertex.finish = [material.metallic, material.roughness, 0.0, unlit].map(unit_byte);
    (corner.vertex.uv, corner.extra.second_uv) = (uv(0), uv(1));
    if let (Some(tangent), Some(_)) = (primitive.tangents.get(vertex), &material.normal_map) {
        corner.extra.tangent = snorm16(tangent.truncate().normalize_or_zero().extend(tangent.w));
    }
    let sets = primitive.influences.iter().map(|set| set[vertex]);
    corner.set_pulls(sets.flat_map(|set| set.joints.map(usize::from).into_iter().zip(set.weights)));
    corner
}

/// Vertices that morph alike share a list, which lets them weld.
#[derive(Default)]
struct ShiftLists {
    all: Vec<Shift>,
    known: HashMap<Vec<u32>, [u32; 2]>,
}

impl ShiftLists {
    fn of(&mut self, primitive: &Primitive, vertex: usize) -> [u32; 2] {
        let shifts = primitive.targets.iter().map(|target| Shift {
            position: target.positions[vertex].into(),
            morph: target.morph,
            normal: target.normals.get(vertex).copied().unwrap_or(Vec3::ZERO).into(),
            unused: 0,
        });
        let moves = |shift: &Shift| shift.position != [0.0; 3] || shift.normal != [0.0; 3];
        let list: Vec<Shift> = shifts.filter(moves).collect();
        if list.is_empty() {
            return [0, 0];
        }
        *self.known.entry(bytemuck::cast_slice(&list).to_vec()).or_insert_with(|| {
            self.all.extend(&list);
            [(self.all.len() - list.len()) as u32, list.len() as u32]
        })
    }
}
