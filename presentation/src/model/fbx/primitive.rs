//! Triangulates the faces that share a material. FBX gives each corner of each face its own normal,
//! UVs and colour, so corners that agree in all of them are welded into one vertex.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};
use ufbx::{Face, Mesh};

use super::materials::LoadedMaterial;
use super::math;
use crate::color::Color;
use crate::model::error::Fault;
use crate::model::import::budget::Budget;
use crate::model::mesh::{Influences, Primitive};

pub(super) struct Triangulated {
    /// It has no influences or morph targets yet.
    pub primitive: Primitive,
    /// The mesh's control point for each vertex. Skins and blend shapes refer to these.
    pub control_points: Vec<u32>,
}

/// The attributes of one corner. Those that the mesh lacks are `None`.
struct Corner {
    point: u32,
    normal: Option<Vec3>,
    uvs: [Option<Vec2>; 2],
    color: Option<Vec4>,
}

type CornerBits = (u32, [u32; 3], [[u32; 2]; 2], [u32; 4]);

const VERTEX_BYTES: usize =
    size_of::<Corner>() + size_of::<CornerBits>() + 2 * size_of::<Influences>();

impl Triangulated {
    pub fn new(
        mesh: &Mesh,
        faces: &[Face],
        material: &LoadedMaterial,
        budget: &Budget,
    ) -> Result<Self, Fault> {
        budget.data(mesh.uv_sets.len(), 1)?;
        let uv_sets = material.uv_sets.map(|name| {
            let named = mesh.uv_sets.iter().find(|set| Some(&*set.name) == name);
            name.map(|_| named.map_or(&mesh.vertex_uv, |set| &set.vertex_uv))
        });
        let (normals, colors) = (&mesh.vertex_normal, &mesh.vertex_color);
        let corner = |at: u32| {
            let color = value(&colors.values, &colors.indices, at).map(math::vec4);
            Corner {
                point: mesh.vertex_indices.get(at as usize).map_or(u32::MAX, |&point| point),
                normal: attribute(normals.exists, &normals.values, &normals.indices, at)
                    .map(|normal| math::vec3(normal).normalize_or(Vec3::Y)),
                uvs: uv_sets.map(|set| {
                    attribute(set?.exists, &set?.values, &set?.indices, at).map(math::uv)
                }),
                color: (colors.exists && material.uses_vertex_colors)
                    .then(|| color.unwrap_or(Vec4::ONE)),
            }
        };
        let mut made = Self { primitive: Primitive::default(), control_points: Vec::new() };
        let (mut vertices, mut corners) = (HashMap::new(), Vec::new());
        for &face in faces {
            let most = 3 * (face.num_indices as usize - 2);
            budget.data(most, size_of::<u32>())?;
            corners.resize(most, 0);
            let triangles = mesh.triangulate_face(&mut corners, face) as usize;
            for corner in corners[..3 * triangles].iter().map(|&at| corner(at)) {
                let next = made.control_points.len() as u32;
                let vertex = *vertices.entry(corner.bits()).or_insert(next);
                if vertex == next {
                    budget.vertices(1)?;
                    budget.data(1, VERTEX_BYTES)?;
                    made.push(mesh, &corner)?;
                }
                made.primitive.indices.push(vertex);
            }
        }
        // Colours that are all black are a layer that nobody painted.
        if made.primitive.colors.iter().all(|color| color.truncate() == Vec3::ZERO) {
            made.primitive.colors = Vec::new();
        }
        Ok(made)
    }

    fn push(&mut self, mesh: &Mesh, corner: &Corner) -> Result<(), Fault> {
        let position = mesh.vertices.get(corner.point as usize);
        let position = position.ok_or_else(|| Fault::invalid("a face uses a missing vertex"))?;
        let primitive = &mut self.primitive;
        self.control_points.push(corner.point);
        primitive.positions.push(math::vec3(*position));
        primitive.normals.extend(corner.normal);
        // Unwrapping a face with no area gives NaN in some programs.
        let finite = |uv: Vec2| if uv.is_finite() { uv } else { Vec2::ZERO };
        primitive.uvs.iter_mut().zip(corner.uvs).for_each(|(set, uv)| set.extend(uv.map(finite)));
        primitive.colors.extend(corner.color.map(|it| Color::srgb(it.x, it.y, it.z).to_linear()));
        Ok(())
    }
}

impl Corner {
    fn bits(&self) -> CornerBits {
        use bytemuck::cast;
        let uvs = self.uvs.map(Option::unwrap_or_default);
        (
            self.point,
            cast(self.normal.unwrap_or_default()),
            cast(uvs),
            cast(self.color.unwrap_or_default()),
        )
    }
}

/// Reads an attribute at a corner, or returns `None` if the mesh lacks the attribute.
fn attribute<T: Copy + Default>(exists: bool, values: &[T], indices: &[u32], at: u32) -> Option<T> {
    exists.then(|| value(values, indices, at).unwrap_or_default())
}

fn value<T: Copy>(values: &[T], indices: &[u32], corner: u32) -> Option<T> {
    values.get(*indices.get(corner as usize)? as usize).copied()
}
