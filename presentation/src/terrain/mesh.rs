//! Makes a terrain's mesh, in tiles that are culled one by one. A tile has every triangle of the
//! height field at any distance, since a simplified hill would bury figures or leave them in the air.

use glam::{IVec2, UVec2, Vec2, Vec3};

use super::Terrain;
use super::height_field::HeightField;
use crate::color::Color;
use crate::error::SceneError;
use crate::look::Look;
use crate::model::Model;
use crate::model::build::ModelBuilder;
use crate::model::build::mesh::Mesh;
use crate::model::material::Material;
use crate::noise::{hash_to_unit, hash_word};
use crate::placement::Placement;

/// A tile has at least this many cells on a side.
const MIN_TILE_CELLS: u32 = 32;
/// Each tile has its own draws, so there are at most this many on a side.
const MAX_TILES: u32 = 8;
/// Two triangles are shaded as one smooth surface unless the cosine of their angle is below this.
/// The edge of a step stays sharp.
const CREASE_COSINE: f32 = 0.77;
/// The corners of a cell's two triangles, counter-clockwise from above.
const TRIANGLES: [[UVec2; 3]; 2] =
    [[UVec2::ZERO, UVec2::ONE, UVec2::X], [UVec2::ZERO, UVec2::Y, UVec2::ONE]];

impl Terrain {
    /// Returns the look of each tile, and its x and z.
    pub(crate) fn tiles(&self) -> Result<Vec<(Look, Placement)>, SceneError> {
        if !self.is_drawn {
            return Ok(Vec::new());
        }
        let cells = self.field.points - 1;
        let side = cells.max_element().div_ceil(MAX_TILES).max(MIN_TILE_CELLS);
        let starts = |cells: u32| (0..cells).step_by(side as usize);
        let firsts = starts(cells.y).flat_map(|z| starts(cells.x).map(move |x| UVec2::new(x, z)));
        firsts.map(|first| self.tile(first, (first + side).min(cells))).collect()
    }

    /// Makes the tile between two points of the grid.
    fn tile(&self, first: UVec2, last: UVec2) -> Result<(Look, Placement), SceneError> {
        let field = &self.field;
        let middle = (first + last) / 2;
        let origin = field.corner + field.spacing * middle.as_vec2();
        let origin = Vec3::new(origin.x, 0.0, origin.y);
        let local = |point: UVec2| {
            let at = field.spacing * (point.as_vec2() - middle.as_vec2());
            Vec3::new(at.x, field.at(point), at.y)
        };
        let mesh = |vertices: &[(UVec2, Vec3)], indices: Vec<u32>| {
            let uv = |point: UVec2| point.as_vec2() / (field.points - 1).as_vec2();
            let colors =
                vertices.iter().map(|&(it, normal)| self.color(origin + local(it), normal));
            Mesh::new(vertices.iter().map(|&(point, _)| local(point)), indices)
                .with_normals(vertices.iter().map(|&(_, normal)| normal))
                .with_uvs(vertices.iter().map(|&(point, _)| uv(point)))
                .with_colors(colors)
        };
        let (vertices, indices) = triangulate(field, first, last);
        // Giving a LOD turns the automatic ones off. This one is for a tile that is far less than a pixel.
        let corners = [first, last.with_y(first.y), first.with_y(last.y), last];
        let speck = self.model(mesh(&corners.map(|it| (it, Vec3::Y)), vec![0, 3, 1, 0, 2, 3]))?;
        let look = Look::new(self.model(mesh(&vertices, indices))?).detail_level(speck, 0.01);
        Ok((look, origin.into()))
    }

    fn model(&self, mesh: Mesh) -> Result<Model, SceneError> {
        let matte = || Material::new(Color::WHITE).with_roughness(1.0);
        let mut builder = ModelBuilder::new(&self.name);
        let root = builder.bone("root", None, Placement::IDENTITY);
        builder.part("ground", root, mesh, self.material.clone().unwrap_or_else(matte));
        builder.build().map_err(|error| SceneError::Invalid(error.to_string()))
    }

    fn color(&self, point: Vec3, normal: Vec3) -> Color {
        match (&self.coloring, &self.material) {
            (Some(coloring), _) => coloring(point, normal),
            (None, Some(_)) => Color::WHITE,
            (None, None) => grass_and_rock(point, normal, self.field.spacing),
        }
    }
}

/// Returns the point and the normal of each vertex between two points of the grid, and the indices
/// of the triangles. A point on a crease has a vertex for each side of it.
fn triangulate(field: &HeightField, first: UVec2, last: UVec2) -> (Vec<(UVec2, Vec3)>, Vec<u32>) {
    let cells = last - first;
    let (mut vertices, mut indices) = (Vec::new(), vec![0; 6 * cells.element_product() as usize]);
    let mut faces = Vec::new();
    let points = (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| UVec2::new(x, z)));
    for point in points {
        faces.clear();
        for (half, corners) in TRIANGLES.iter().enumerate() {
            for (corner, &step) in corners.iter().enumerate() {
                let cell = point.wrapping_sub(step);
                if cell.cmplt(field.points - 1).all() {
                    faces.push((cell, 3 * half + corner, face_normal(field, cell, corners)));
                }
            }
        }
        let first_vertex = vertices.len();
        for &(cell, corner, own) in &faces {
            if cell.cmplt(first).any() || cell.cmpge(last).any() {
                continue;
            }
            let alike = faces.iter().map(|face| face.2).filter(|it| it.dot(own) > CREASE_COSINE);
            let vertex = (point, alike.sum::<Vec3>().normalize_or(own));
            let known = vertices[first_vertex..].iter().position(|&it| it == vertex);
            let index = known.map_or(vertices.len(), |at| first_vertex + at);
            vertices.extend(known.is_none().then_some(vertex));
            let within = cell - first;
            indices[6 * (within.y * cells.x + within.x) as usize + corner] = index as u32;
        }
    }
    (vertices, indices)
}

fn face_normal(field: &HeightField, cell: UVec2, corners: &[UVec2; 3]) -> Vec3 {
    let [a, b, c] = corners
        .map(|step| Vec3::new(step.x as f32, field.at(cell + step) * field.density, step.y as f32));
    (b - a).cross(c - a).normalize_or(Vec3::Y)
}

/// Gives patchy grass, which turns to earth and then to rock as the ground gets steeper.
fn grass_and_rock(point: Vec3, normal: Vec3, spacing: f32) -> Color {
    let ramp = |from: f32, to: f32, value: f32| {
        let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
        share * share * (3.0 - 2.0 * share)
    };
    let at = Vec2::new(point.x, point.z);
    // Patches smaller than a few cells would show the grid.
    let [broad, patch, fine] =
        [23.0, 6.1, 1.7].map(|metres: f32| patches(at / metres.max(2.3 * spacing)));
    let dryness = ramp(0.3, 0.8, 0.55 * broad + 0.3 * patch + 0.15 * fine);
    let grass = Color::hex(0x4f7340).mix(Color::hex(0x7d8a4a), dryness);
    let steepness = 1.0 - normal.y + 0.07 * (patch - 0.5) + 0.04 * (fine - 0.5);
    let rock = Color::hex(0x6f6b64).mix(Color::hex(0x8c867b), fine);
    let color = grass.mix(Color::hex(0x7a6a4b), ramp(0.1, 0.2, steepness));
    color.mix(rock, ramp(0.18, 0.28, steepness)).mix(Color::BLACK, 0.14 * fine)
}

/// Value noise from 0 to 1, with a random value at each whole x and y.
fn patches(at: Vec2) -> f32 {
    // The lattice is turned so that it does not line up with the grid.
    let at = Vec2::new(0.8, 0.6).rotate(at);
    let within = at - at.floor();
    let share = within * within * (3.0 - 2.0 * within);
    let [a, b, c, d] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| {
        let cell = at.floor().as_ivec2().wrapping_add(step).as_uvec2();
        hash_to_unit(hash_word(cell.x).wrapping_add(cell.y))
    });
    let (near, far) = (a + (b - a) * share.x, c + (d - c) * share.x);
    near + (far - near) * share.y
}
