//! Colours a coarse mesh with what the real one shows through each of its triangles.

use glam::{Vec3, Vec4};

use super::bounds::Sphere;
use super::raster::{Hit, Views};
use super::skin::Skin;
use super::surface::Swatch;
use super::vertex::{Coat, Corner, Piece, snorm16, unorm16};
use crate::color::unit_byte;
use crate::{Alpha, Material};

/// A whole outfit in its reference pose, and what it looks like from all around.
pub(super) struct Portrait {
    pub corners: Vec<Corner>,
    pub positions: Vec<Vec3>,
    pub indices: Vec<u32>,
    /// What each vertex looks like.
    pub swatches: Vec<Swatch>,
    pub views: Views,
    /// The pixels that it covers.
    pub coverage: f32,
    /// The height and look of each pixel. The back of a one-sided surface has none.
    pixels: Vec<Option<(f32, Swatch)>>,
    sheer: bool,
}

impl Portrait {
    pub fn new(pieces: &[Piece], skin: &Skin) -> Self {
        let (mut corners, mut indices) = (Vec::<Corner>::new(), Vec::new());
        let mut materials: Vec<&Material> = Vec::new();
        for piece in pieces {
            if let Coat::Material { material, .. } = &piece.coat {
                indices.extend(piece.indices.iter().map(|index| index + corners.len() as u32));
                corners.extend(&piece.corners);
                materials.resize(corners.len(), material);
            }
        }
        let positions: Vec<Vec3> = corners.iter().map(|corner| skin.position(corner)).collect();
        let normals: Vec<Vec3> = corners.iter().map(|corner| skin.normal(corner)).collect();
        let at_vertex = |(corner, material)| Swatch::of(material, [corner; 3], Vec3::X);
        let swatches = corners.iter().zip(materials.iter().copied()).map(at_vertex).collect();

        let material = |hit: &Hit| materials[triangle(&indices, hit.triangle)[0]];
        let swatch = |hit: &Hit| {
            let (at, shares) = (triangle(&indices, hit.triangle), hit.shares());
            let smooth: Vec3 = (0..3).map(|lane| normals[at[lane]] * shares[lane]).sum();
            let normal = smooth.normalize_or(area_vector(&positions, at).normalize_or_zero());
            Swatch {
                normal: if hit.is_back { -normal } else { normal },
                ..Swatch::of(material(hit), at.map(|at| &corners[at]), shares)
            }
        };
        let views = Views::new(Sphere::around(positions.iter().copied()));
        let is_there =
            |hit: &Hit| material(hit).alpha == Alpha::Opaque || swatch(hit).color.w > 0.05;
        let hits = views.draw(&positions, &indices, is_there);
        let coverage = hits.iter().flatten().count() as f32;
        let pixels = hits.into_iter().map(|hit| {
            let hit = hit.filter(|hit| !hit.is_back || material(hit).double_sided)?;
            Some((hit.height, swatch(&hit)))
        });
        let pixels: Vec<_> = pixels.collect();
        let sheer = pixels.iter().flatten().any(|(_, swatch)| swatch.color.w < 1.0);
        Self { corners, positions, indices, swatches, views, coverage, pixels, sheer }
    }

    /// Paints a mesh that lies within about `error` of the portrait.
    pub fn paint(&self, draft: &Draft, skin: &Skin, error: f32, both_sides: bool) -> Painting {
        let hits = self.views.draw(&draft.positions, &draft.indices, |_| true);
        let matches = hits.iter().zip(&self.pixels).filter_map(|(hit, pixel)| {
            let (hit, (height, swatch)) = (hit.as_ref()?, pixel.as_ref()?);
            // What is far from the triangle belongs to another limb, and counts for little.
            let weight = if (height - hit.height).abs() < 3.0 * error { 1.0 } else { 0.02 };
            Some((2 * hit.triangle as usize + usize::from(hit.is_back), swatch, weight))
        });
        let mut sums = vec![(Swatch::default(), 0.0f32); 2 * draft.indices.len() / 3];
        for (face, swatch, weight) in matches.clone() {
            sums[face].0.add(swatch, weight);
            sums[face].1 += weight;
        }

        let mut faces = Vec::new();
        let mut indices = Vec::new();
        let mut looks = vec![(Vec4::ZERO, 0.0); sums.len()];
        for (face, &(sum, weight)) in sums.iter().enumerate() {
            let [a, b, c] = triangle(&draft.indices, face as u32 / 2);
            let at = if face % 2 == 0 { [a, b, c] } else { [a, c, b] };
            let area = area_vector(&draft.positions, at);
            let mut mean = Swatch::default();
            let guess = Swatch { normal: area.normalize_or_zero(), ..draft.swatches[at[0]] };
            mean.add(&sum, 1.0 / (weight + 0.01));
            mean.add(&guess, 0.01 / (weight + 0.01));
            looks[face] = (mean.appearance(), (0.5 * area.length()).sqrt());
            // A face that is hidden now may show in another pose, unless it is an inner side.
            if face % 2 == 0 || both_sides || weight >= 1.0 + 0.1 * sums[face - 1].1 {
                indices.extend(at.map(|at| at as u32));
                faces.push(mean);
            }
        }

        let (mut smear, mut total) = (0.0, 1e-6);
        for (face, swatch, weight) in matches {
            let (look, width) = looks[face];
            smear += weight * width * (swatch.appearance() - look).abs().max_element();
            total += weight;
        }
        Painting { piece: self.piece(draft, skin, &indices, &faces), smear: smear / total }
    }

    /// Gives each triangle a first vertex of its own, which carries its colour and normal.
    fn piece(&self, draft: &Draft, skin: &Skin, indices: &[u32], faces: &[Swatch]) -> Piece {
        let (indices, origins) = meshopt::generate_provoking_indices(indices, draft.corners.len());
        let mut corners: Vec<Corner> =
            origins.iter().map(|&at| draft.corners[at as usize]).collect();
        for (triangle, face) in indices.chunks_exact(3).zip(faces) {
            let corner = &mut corners[triangle[0] as usize];
            let normal = skin.reference(corner).matrix3.transpose() * face.normal;
            corner.vertex.normal = snorm16(normal.normalize_or(Vec3::Y).extend(0.0));
            corner.vertex.color = unorm16(face.color);
            corner.vertex.finish = face.finish.to_array().map(unit_byte);
            let emissive = face.emissive.min(Vec4::splat(60_000.0)).to_array();
            corner.vertex.uv = bytemuck::cast(emissive.map(meshopt::quantize_half));
        }
        if !self.sheer {
            corners.iter_mut().for_each(|corner| corner.vertex.color[3] = u16::MAX);
        }
        Piece { coat: Coat::Painted { sheer: self.sheer }, corners, indices }
    }
}

/// A coarse mesh that has no colours yet.
#[derive(Default)]
pub(super) struct Draft {
    pub corners: Vec<Corner>,
    /// In the reference pose.
    pub positions: Vec<Vec3>,
    /// For the triangles that no view sees.
    pub swatches: Vec<Swatch>,
    pub indices: Vec<u32>,
}

pub(super) struct Painting {
    pub piece: Piece,
    /// About how far an edge between black and white would have to move to look as wrong.
    pub smear: f32,
}

pub(super) fn triangle(indices: &[u32], triangle: u32) -> [usize; 3] {
    [0, 1, 2].map(|lane| indices[3 * triangle as usize + lane] as usize)
}

/// Along the triangle's normal, and twice its area long.
pub(super) fn area_vector(positions: &[Vec3], [a, b, c]: [usize; 3]) -> Vec3 {
    (positions[b] - positions[a]).cross(positions[c] - positions[a])
}
