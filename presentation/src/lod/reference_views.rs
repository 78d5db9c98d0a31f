//! Rasterizes a whole piece from all around. Its far LODs are matched to these views in coverage
//! and colour.

use glam::Vec3;

use super::mesh::{Shading, Submesh};
use super::raster::{Hit, Rasterizer, area_vector, triangle};
use super::shading::SurfaceSample;
use super::skinning::Skinner;
use super::vertex::FullVertex;
use crate::model::material::{Alpha, Material};

const VIEWS: usize = 14;

/// A whole piece in its reference pose, and what it looks like from all around.
pub(crate) struct ReferenceViews {
    pub vertices: Vec<FullVertex>,
    pub positions: Vec<Vec3>,
    pub indices: Vec<u32>,
    /// The surface at each vertex.
    pub samples: Vec<SurfaceSample>,
    pub rasterizer: Rasterizer,
    /// The number of pixels that the piece covers, over all views.
    pub coverage: f32,
    /// The index, nearness and surface of each pixel that shows one. The back of a one-sided surface does not.
    pub pixels: Vec<(usize, f32, SurfaceSample)>,
    /// Whether any pixel is see-through.
    pub translucent: bool,
}

impl ReferenceViews {
    pub fn new(submeshes: &[Submesh], skinner: &Skinner) -> Self {
        let (mut vertices, mut indices) = (Vec::<FullVertex>::new(), Vec::new());
        let mut materials: Vec<&Material> = Vec::new();
        for submesh in submeshes {
            if let Shading::Material { material, .. } = &submesh.shading {
                indices.extend(submesh.indices.iter().map(|index| index + vertices.len() as u32));
                vertices.extend(&submesh.vertices);
                materials.resize(vertices.len(), material);
            }
        }
        let positions: Vec<Vec3> = vertices.iter().map(|vertex| skinner.position(vertex)).collect();
        let normals: Vec<Vec3> = vertices.iter().map(|vertex| skinner.normal(vertex)).collect();
        let at_vertex = |(vertex, material)| SurfaceSample::of(material, [vertex; 3], Vec3::X);
        let samples = vertices.iter().zip(materials.iter().copied()).map(at_vertex).collect();

        let material = |hit: &Hit| materials[triangle(&indices, hit.triangle)[0]];
        let sample = |hit: &Hit| {
            let (at, barycentrics) = (triangle(&indices, hit.triangle), hit.barycentrics());
            let smooth: Vec3 =
                (0..3).map(|corner| normals[at[corner]] * barycentrics[corner]).sum();
            let normal = smooth.normalize_or(area_vector(&positions, at).normalize_or_zero());
            SurfaceSample {
                normal: if hit.is_back { -normal } else { normal },
                ..SurfaceSample::of(material(hit), at.map(|at| &vertices[at]), barycentrics)
            }
        };
        let rasterizer = Rasterizer::fitted(&positions, &indices, VIEWS);
        let alpha_test =
            |hit: &Hit| material(hit).alpha == Alpha::Opaque || sample(hit).color.w > 0.05;
        let hits = rasterizer.draw(&positions, &indices, alpha_test);
        let coverage = hits.iter().flatten().count() as f32;
        let pixels = hits.into_iter().enumerate().filter_map(|(index, hit)| {
            let hit = hit.filter(|hit| !hit.is_back || material(hit).double_sided)?;
            Some((index, hit.nearness, sample(&hit)))
        });
        let pixels: Vec<_> = pixels.collect();
        let translucent = pixels.iter().any(|(.., sample)| sample.color.w < 1.0);
        Self { vertices, positions, indices, samples, rasterizer, coverage, pixels, translucent }
    }
}
