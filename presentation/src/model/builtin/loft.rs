//! Builds meshes by lofting: a cross-section is swept through rings of different sizes.

use std::collections::{BTreeMap, HashMap};
use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};

use super::normals::{CreasedNormals, position_key};
use super::palette::{MaterialKind, Surface};
use crate::color::Color;
use crate::model::build::ModelBuilder;
use crate::model::build::mesh::Mesh;

/// Two bones, and the second one's share of a vertex.
#[derive(Clone, Copy, Default)]
pub(super) struct BoneWeights(pub usize, pub usize, pub f32);

/// The position and size of one cross-section of a loft. Rings are listed upwards.
#[derive(Clone, Copy)]
pub(super) struct LoftRing {
    centre: Vec3,
    /// The ring's half width along X and half depth along Z.
    half: Vec2,
    /// The ring's rotation about X, in degrees.
    tilt: f32,
    /// The ring's rotation about Z, in degrees.
    roll: f32,
    /// The surface of the band above the ring, and of a cap on it.
    surface: Surface,
    weights: Option<BoneWeights>,
}

pub(super) fn ring(height: f32, half_width: f32, half_depth: f32, surface: Surface) -> LoftRing {
    LoftRing {
        centre: height * Vec3::Y,
        half: vec2(half_width, half_depth),
        tilt: 0.0,
        roll: 0.0,
        surface,
        weights: None,
    }
}

impl LoftRing {
    pub fn x(self, x: f32) -> Self {
        Self { centre: self.centre.with_x(x), ..self }
    }

    pub fn z(self, z: f32) -> Self {
        Self { centre: self.centre.with_z(z), ..self }
    }

    pub fn tilt(self, tilt: f32) -> Self {
        Self { tilt, ..self }
    }

    pub fn roll(self, roll: f32) -> Self {
        Self { roll, ..self }
    }

    pub fn on_bone(self, bone: usize) -> Self {
        self.between_bones(bone, bone, 0.0)
    }

    pub fn between_bones(self, first: usize, second: usize, share: f32) -> Self {
        Self { weights: Some(BoneWeights(first, second, share)), ..self }
    }

    fn point(&self, unit: Vec2) -> Vec3 {
        let Vec2 { x, y: z } = unit * self.half;
        let rolled = Quat::from_rotation_z(self.roll.to_radians()) * vec3(x, 0.0, z);
        self.centre + Quat::from_rotation_x(self.tilt.to_radians()) * rolled
    }
}

/// Returns a regular polygon as (x, z), with a flat side in front.
pub(super) fn regular_section(sides: u8) -> Vec<Vec2> {
    let step = TAU / f32::from(sides);
    let corner = |side| Vec2::from((step * (f32::from(side) + 0.5)).sin_cos());
    (0..sides).map(|side| corner(side) / (step / 2.0).cos()).collect()
}

/// Returns a polygon whose corners lie on the unit circle, for a shape that is shaded smooth.
pub(super) fn round_section(sides: u8) -> Vec<Vec2> {
    regular_section(sides).into_iter().map(Vec2::normalize).collect()
}

/// Returns a square with its corners cut, leaving the share `flat` of each side.
pub(super) fn bevelled_section(flat: f32) -> Vec<Vec2> {
    let half = [vec2(flat, 1.0), vec2(1.0, flat), vec2(1.0, -flat), vec2(flat, -1.0)];
    half.into_iter().chain(half.map(|corner| -corner)).collect()
}

pub(super) const DIAMOND_SECTION: [Vec2; 4] = [Vec2::Y, Vec2::X, Vec2::NEG_Y, Vec2::NEG_X];

/// Interpolates linearly in a table whose rows rise in their first column.
pub(super) fn interpolate<const N: usize>(table: &[[f32; N]], at: f32) -> [f32; N] {
    let next = table.partition_point(|row| row[0] <= at).clamp(1, table.len() - 1);
    let (low, high) = (table[next - 1], table[next]);
    let share = ((at - low[0]) / (high[0] - low[0])).clamp(0.0, 1.0);
    std::array::from_fn(|column| low[column] * (1.0 - share) + high[column] * share)
}

#[derive(Default)]
struct MeshData {
    vertices: Vec<(Vec3, Color, BoneWeights)>,
    indices: Vec<u32>,
    /// The index of the vertex that has each position and sRGB colour.
    known: HashMap<([u32; 3], u32), u32>,
}

impl MeshData {
    fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let triangles = self.indices.as_chunks::<3>().0.iter();
        triangles.map(|triangle| triangle.map(|index| self.vertices[index as usize].0))
    }

    fn into_mesh(self) -> Mesh {
        let influences =
            |BoneWeights(first, second, share)| [(first, 1.0 - share), (second, share)];
        Mesh::new(self.vertices.iter().map(|vertex| vertex.0), self.indices)
            .with_colors(self.vertices.iter().map(|vertex| vertex.1))
            .with_influences(self.vertices.iter().map(|vertex| influences(vertex.2)))
    }

    /// Splits each vertex into one for every normal that its triangles give it.
    fn into_smooth_mesh(self, creased: &CreasedNormals) -> Mesh {
        let (mut split, mut normals, mut known) = (Self::default(), Vec::new(), HashMap::new());
        let corners = self.triangles().flat_map(|triangle| creased.of(triangle));
        for (&index, normal) in self.indices.iter().zip(corners) {
            split.indices.push(*known.entry((index, position_key(normal))).or_insert_with(|| {
                split.vertices.push(self.vertices[index as usize]);
                normals.push(normal);
                normals.len() as u32 - 1
            }));
        }
        split.into_mesh().with_normals(normals)
    }
}

/// Collects triangles into one mesh for each kind of material.
#[derive(Default)]
pub(super) struct LoftBuilder {
    meshes: BTreeMap<MaterialKind, MeshData>,
    space: Affine3A,
    /// These weights apply to any vertex that names no bone of its own.
    weights: BoneWeights,
}

impl LoftBuilder {
    /// Sets the space that later shapes are given in, which may be mirrored, and the bone that they
    /// move with.
    pub fn set_space(&mut self, space: Affine3A, bone: usize) -> &mut Self {
        (self.space, self.weights) = (space, BoneWeights(bone, bone, 0.0));
        self
    }

    /// Adds a tube with open ends.
    pub fn tube(&mut self, section: &[Vec2], rings: &[LoftRing]) -> &mut Self {
        self.open_loft(&[section, &section[..1]].concat(), rings)
    }

    /// Adds a tube with closed ends.
    pub fn capped_tube(&mut self, section: &[Vec2], rings: &[LoftRing]) -> &mut Self {
        for (ring, upper) in [(rings[0], false), (rings[rings.len() - 1], true)] {
            let mut corners: Vec<_> =
                section.iter().map(|&unit| self.corner(&ring, unit)).collect();
            if !upper {
                corners.reverse();
            }
            self.add_fan(&corners, ring.surface);
        }
        self.tube(section, rings)
    }

    /// Adds a loft whose cross-section is not closed.
    pub fn open_loft(&mut self, section: &[Vec2], rings: &[LoftRing]) -> &mut Self {
        for &[low, high] in rings.array_windows() {
            for &[from, to] in section.array_windows() {
                let mut quad = [(low, from), (low, to), (high, to), (high, from)];
                // The diagonals of a twisted quad show, so the two sides must mirror each other.
                quad.rotate_left(usize::from(from.x + to.x < 0.0));
                self.add_fan(&quad.map(|(ring, unit)| self.corner(&ring, unit)), low.surface);
            }
        }
        self
    }

    /// Adds a grid of quads, for a surface that rings cannot describe. Seen from the front, its rows
    /// run upwards and its columns to the right. `corner` is asked for one more row and column than
    /// there are quads, and may leave a corner's weights to the current bone.
    pub fn patch(
        &mut self,
        [rows, columns]: [usize; 2],
        corner: impl Fn(usize, usize) -> (Vec3, Option<BoneWeights>),
        surface: impl Fn(usize, usize) -> Surface,
    ) -> &mut Self {
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |it| (row, it))) {
            let mut quad = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(up, right)| {
                let (position, weights) = corner(row + up, column + right);
                (self.space.transform_point3(position), weights.unwrap_or(self.weights))
            });
            quad.rotate_left(usize::from(2 * column >= columns));
            self.add_fan(&quad, surface(row, column));
        }
        self
    }

    /// Adds a round rod with closed ends.
    pub fn rod(&mut self, from: Vec3, to: Vec3, radius: f32, surface: Surface) -> &mut Self {
        let (space, (direction, length)) = (self.space, (to - from).normalize_and_length());
        self.space *=
            Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::Y, direction), from);
        let rings = [0.0, length].map(|height| ring(height, radius, radius, surface));
        self.capped_tube(&round_section(7), &rings).space = space;
        self
    }

    /// Adds an ellipsoid with these half sizes, and this many sides round its upright axis.
    pub fn ellipsoid(
        &mut self,
        centre: Vec3,
        half: Vec3,
        sides: u8,
        surface: Surface,
    ) -> &mut Self {
        let bands = sides / 2 + 1;
        let parallel = |band: u8| {
            let height = -(TAU / 2.0 * f32::from(band) / f32::from(bands)).cos();
            let Vec3 { x, z, .. } = half * (1.0 - height * height).sqrt();
            ring(centre.y + half.y * height, x, z, surface).x(centre.x).z(centre.z)
        };
        self.tube(&round_section(sides), &Vec::from_iter((0..=bands).map(parallel)))
    }

    /// Adds a convex polygon, given counter-clockwise from the front.
    pub fn polygon(&mut self, corners: &[[f32; 3]], surface: Surface) -> &mut Self {
        let place = |&corner: &[f32; 3]| (self.space.transform_point3(corner.into()), self.weights);
        self.add_fan(&corners.iter().map(place).collect::<Vec<_>>(), surface);
        self
    }

    /// Moves every vertex made so far.
    pub fn warp(&mut self, warp: impl Fn(Vec3) -> Vec3) {
        for (position, ..) in self.meshes.values_mut().flat_map(|mesh| &mut mesh.vertices) {
            *position = warp(*position);
        }
    }

    /// Returns meshes that are shaded flat.
    pub fn into_meshes(self) -> impl Iterator<Item = (MaterialKind, Mesh)> {
        self.meshes.into_iter().map(|(kind, mesh)| (kind, mesh.into_mesh()))
    }

    /// Adds the meshes to a model as skinned parts. They are shaded smooth, except across edges
    /// sharper than `crease` degrees.
    pub fn add_smooth_parts(self, builder: &mut ModelBuilder, crease: f32) {
        let normals =
            CreasedNormals::new(self.meshes.values().flat_map(MeshData::triangles), crease);
        for (kind, mesh) in self.meshes {
            builder.skinned_part(kind.part(), mesh.into_smooth_mesh(&normals), kind.material());
        }
    }

    fn corner(&self, ring: &LoftRing, unit: Vec2) -> (Vec3, BoneWeights) {
        (self.space.transform_point3(ring.point(unit)), ring.weights.unwrap_or(self.weights))
    }

    fn add_fan(&mut self, corners: &[(Vec3, BoneWeights)], Surface(kind, rgb): Surface) {
        let (mesh, color) = (self.meshes.entry(kind).or_default(), Color::hex(rgb));
        for pair in corners[1..].windows(2) {
            let mut triangle = [corners[0], pair[0], pair[1]];
            if self.space.matrix3.determinant() < 0.0 {
                triangle.swap(1, 2);
            }
            let [a, b, c] = triangle.map(|corner| corner.0);
            if (b - a).cross(c - a).length() < 1e-8 {
                continue;
            }
            for (position, weights) in triangle {
                let index = mesh.known.entry((position_key(position), rgb)).or_insert_with(|| {
                    mesh.vertices.push((position, color, weights));
                    mesh.vertices.len() as u32 - 1
                });
                mesh.indices.push(*index);
            }
        }
    }
}
