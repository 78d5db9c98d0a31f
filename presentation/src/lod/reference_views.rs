//! What a whole outfit looks like from all around, which its far levels are matched against.

use glam::Vec3;

use super::bounds::Sphere;
use super::raster::{Hit, Views, area_vector, triangle};
use super::skin::Skin;
use super::surface::Swatch;
use super::vertex::{Coat, Corner, Piece};
use crate::model::material::{Alpha, Material};

const VIEWS: usize = 14;

/// A whole outfit in its reference pose, and what it looks like from all around.
pub(crate) struct Portrait {
    pub corners: Vec<Corner>,
    pub positions: Vec<Vec3>,
    pub indices: Vec<u32>,
    /// What each vertex looks like.
    pub swatches: Vec<Swatch>,
    pub views: Views,
    /// The pixels that it covers.
    pub coverage: f32,
    /// The height and look of each pixel. The back of a one-sided surface has none.
    pub pixels: Vec<Option<(f32, Swatch)>>,
    /// Some of it is see-through.
    pub sheer: bool,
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
        let views = Views::new(Sphere::around(positions.iter().copied()), VIEWS, 0.0);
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
}
