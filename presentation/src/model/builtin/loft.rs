//! Builds meshes by lofting: a cross-section is swept through rings of different sizes.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};

use super::palette::{MaterialKind, Surface};
use crate::color::Color;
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
    /// The surface of the band above the ring, and of a cap on it.
    surface: Surface,
    weights: Option<BoneWeights>,
}

pub(super) fn ring(height: f32, half_width: f32, half_depth: f32, surface: Surface) -> LoftRing {
    LoftRing {
        centre: height * Vec3::Y,
        half: vec2(half_width, half_depth),
        tilt: 0.0,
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

    pub fn on_bone(self, bone: usize) -> Self {
        self.between_bones(bone, bone, 0.0)
    }

    pub fn between_bones(self, first: usize, second: usize, share: f32) -> Self {
        Self { weights: Some(BoneWeights(first, second, share)), ..self }
    }

    fn point(&self, unit: Vec2) -> Vec3 {
        let Vec2 { x, y: z } = unit * self.half;
        self.centre + Quat::from_rotation_x(self.tilt.to_radians()) * vec3(x, 0.0, z)
    }
}

/// Returns a regular polygon as (x, z), with a flat side in front.
pub(super) fn regular_section(sides: u8) -> Vec<Vec2> {
    let step = TAU / f32::from(sides);
    let corner = |side| Vec2::from((step * (f32::from(side) + 0.5)).sin_cos());
    (0..sides).map(|side| corner(side) / (step / 2.0).cos()).collect()
}

/// Returns a square with its corners cut, leaving the share `flat` of each side.
pub(super) fn bevelled_section(flat: f32) -> Vec<Vec2> {
    let half = [vec2(flat, 1.0), vec2(1.0, flat), vec2(1.0, -flat), vec2(flat, -1.0)];
    half.into_iter().chain(half.map(|corner| -corner)).collect()
}

pub(super) const DIAMOND_SECTION: [Vec2; 4] = [Vec2::Y, Vec2::X, Vec2::NEG_Y, Vec2::NEG_X];

#[derive(Default)]
struct MeshData {
    vertices: Vec<(Vec3, Color, BoneWeights)>,
    indices: Vec<u32>,
}

/// Collects flat-shaded triangles into one mesh for each kind of material.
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

    pub fn into_meshes(self) -> impl Iterator<Item = (MaterialKind, Mesh)> {
        self.meshes.into_iter().map(|(kind, MeshData { vertices, indices })| {
            let influences =
                |BoneWeights(first, second, share)| [(first, 1.0 - share), (second, share)];
            let mesh = Mesh::new(vertices.iter().map(|vertex| vertex.0), indices)
                .with_colors(vertices.iter().map(|vertex| vertex.1))
                .with_influences(vertices.iter().map(|vertex| influences(vertex.2)));
            (kind, mesh)
        })
    }

    fn corner(&self, ring: &LoftRing, unit: Vec2) -> (Vec3, BoneWeights) {
        (self.space.transform_point3(ring.point(unit)), ring.weights.unwrap_or(self.weights))
    }

    fn add_fan(&mut self, corners: &[(Vec3, BoneWeights)], Surface(kind, color): Surface) {
        let (mesh, color) = (self.meshes.entry(kind).or_default(), Color::hex(color));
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
                let known = mesh.vertices.iter().position(|it| (it.0, it.1) == (position, color));
                mesh.indices.push(known.unwrap_or(mesh.vertices.len()) as u32);
                if known.is_none() {
                    mesh.vertices.push((position, color, weights));
                }
            }
        }
    }
}
