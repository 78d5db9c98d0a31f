//! Modelling by lofting: a cross-section is drawn through rings of different sizes.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};

use super::paint::{Finish, Paint};
use crate::color::Color;
use crate::model::build::mesh::Mesh;

/// Two bones, and the second one's share of a vertex.
#[derive(Clone, Copy, Default)]
pub(super) struct Pull(pub usize, pub usize, pub f32);

/// One station of a loft. Rings are listed upwards.
#[derive(Clone, Copy)]
pub(super) struct Ring {
    centre: Vec3,
    /// Along X and Z.
    half: Vec2,
    /// Degrees about X.
    tilt: f32,
    /// Of the band above the ring, and of a cap on it.
    paint: Paint,
    pull: Option<Pull>,
}

pub(super) fn ring(height: f32, half_width: f32, half_depth: f32, paint: Paint) -> Ring {
    Ring {
        centre: height * Vec3::Y,
        half: vec2(half_width, half_depth),
        tilt: 0.0,
        paint,
        pull: None,
    }
}

impl Ring {
    pub fn x(self, x: f32) -> Self {
        Self { centre: self.centre.with_x(x), ..self }
    }

    pub fn z(self, z: f32) -> Self {
        Self { centre: self.centre.with_z(z), ..self }
    }

    pub fn tilt(self, tilt: f32) -> Self {
        Self { tilt, ..self }
    }

    pub fn on(self, bone: usize) -> Self {
        self.between(bone, bone, 0.0)
    }

    pub fn between(self, first: usize, second: usize, share: f32) -> Self {
        Self { pull: Some(Pull(first, second, share)), ..self }
    }

    fn point(&self, unit: Vec2) -> Vec3 {
        let Vec2 { x, y: z } = unit * self.half;
        self.centre + Quat::from_rotation_x(self.tilt.to_radians()) * vec3(x, 0.0, z)
    }
}

/// A regular cross-section as (x, z), with a flat side in front.
pub(super) fn round(sides: u8) -> Vec<Vec2> {
    let step = TAU / f32::from(sides);
    let corner = |side| Vec2::from((step * (f32::from(side) + 0.5)).sin_cos());
    (0..sides).map(|side| corner(side) / (step / 2.0).cos()).collect()
}

/// A square cross-section with its corners cut, leaving this share of each side.
pub(super) fn bevelled(flat: f32) -> Vec<Vec2> {
    let half = [vec2(flat, 1.0), vec2(1.0, flat), vec2(1.0, -flat), vec2(flat, -1.0)];
    half.into_iter().chain(half.map(|corner| -corner)).collect()
}

pub(super) const DIAMOND: [Vec2; 4] = [Vec2::Y, Vec2::X, Vec2::NEG_Y, Vec2::NEG_X];

#[derive(Default)]
struct Layer {
    vertices: Vec<(Vec3, Color, Pull)>,
    indices: Vec<u32>,
}

/// Flat-shaded triangles, kept apart by finish.
#[derive(Default)]
pub(super) struct Sculpt {
    layers: BTreeMap<Finish, Layer>,
    frame: Affine3A,
    /// For whatever names no bone of its own.
    pull: Pull,
}

impl Sculpt {
    /// What follows is given in `frame`, which may be a mirror, and moves with `bone`.
    pub fn within(&mut self, frame: Affine3A, bone: usize) -> &mut Self {
        (self.frame, self.pull) = (frame, Pull(bone, bone, 0.0));
        self
    }

    /// A tube with open ends.
    pub fn tube(&mut self, section: &[Vec2], rings: &[Ring]) -> &mut Self {
        self.sheet(&[section, &section[..1]].concat(), rings)
    }

    /// A tube with closed ends.
    pub fn solid(&mut self, section: &[Vec2], rings: &[Ring]) -> &mut Self {
        for (ring, upper) in [(rings[0], false), (rings[rings.len() - 1], true)] {
            let mut corners: Vec<_> =
                section.iter().map(|&unit| self.corner(&ring, unit)).collect();
            if !upper {
                corners.reverse();
            }
            self.fan(&corners, ring.paint);
        }
        self.tube(section, rings)
    }

    /// A loft whose cross-section is not closed.
    pub fn sheet(&mut self, section: &[Vec2], rings: &[Ring]) -> &mut Self {
        for &[low, high] in rings.array_windows() {
            for &[from, to] in section.array_windows() {
                let mut quad = [(low, from), (low, to), (high, to), (high, from)];
                // The diagonals of a twisted quad show, so the two sides must mirror each other.
                quad.rotate_left(usize::from(from.x + to.x < 0.0));
                self.fan(&quad.map(|(ring, unit)| self.corner(&ring, unit)), low.paint);
            }
        }
        self
    }

    /// A convex polygon, counter-clockwise from the front.
    pub fn patch(&mut self, corners: &[[f32; 3]], paint: Paint) -> &mut Self {
        let place = |&corner: &[f32; 3]| (self.frame.transform_point3(corner.into()), self.pull);
        self.fan(&corners.iter().map(place).collect::<Vec<_>>(), paint);
        self
    }

    /// Moves every vertex made so far.
    pub fn warp(&mut self, warp: impl Fn(Vec3) -> Vec3) {
        for (position, ..) in self.layers.values_mut().flat_map(|layer| &mut layer.vertices) {
            *position = warp(*position);
        }
    }

    pub fn into_meshes(self) -> impl Iterator<Item = (Finish, Mesh)> {
        self.layers.into_iter().map(|(finish, Layer { vertices, indices })| {
            let weights = |Pull(first, second, share)| [(first, 1.0 - share), (second, share)];
            let mesh = Mesh::new(vertices.iter().map(|vertex| vertex.0), indices)
                .with_colors(vertices.iter().map(|vertex| vertex.1))
                .with_influences(vertices.iter().map(|vertex| weights(vertex.2)));
            (finish, mesh)
        })
    }

    fn corner(&self, ring: &Ring, unit: Vec2) -> (Vec3, Pull) {
        (self.frame.transform_point3(ring.point(unit)), ring.pull.unwrap_or(self.pull))
    }

    fn fan(&mut self, corners: &[(Vec3, Pull)], Paint(finish, color): Paint) {
        let (layer, color) = (self.layers.entry(finish).or_default(), Color::hex(color));
        for pair in corners[1..].windows(2) {
            let mut triangle = [corners[0], pair[0], pair[1]];
            if self.frame.matrix3.determinant() < 0.0 {
                triangle.swap(1, 2);
            }
            let [a, b, c] = triangle.map(|corner| corner.0);
            if (b - a).cross(c - a).length() < 1e-8 {
                continue;
            }
            for (position, pull) in triangle {
                let known = layer.vertices.iter().position(|it| (it.0, it.1) == (position, color));
                layer.indices.push(known.unwrap_or(layer.vertices.len()) as u32);
                if known.is_none() {
                    layer.vertices.push((position, color, pull));
                }
            }
        }
    }
}
