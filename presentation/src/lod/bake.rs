//! Bakes a colour, a material and a normal into each triangle of a proxy mesh. The proxy is
//! rasterized from the reference views, and each triangle takes the mean of the pixels it covers.

use glam::{Vec3, Vec4};

use super::bounds::Sphere;
use super::mesh::{Shading, Submesh};
use super::proxy::ProxyMesh;
use super::raster::{
    DRAWN_PIXELS_PER_TRIANGLE, Hit, MAX_RESOLUTION, Rasterizer, area_vector, drawn_pixels, triangle,
};
use super::reference_views::ReferenceViews;
use super::shading::SurfaceSample;
use super::skinning::{Skinner, longest_side};
use super::vertex::{FullVertex, unorm16};

/// The weight of a fallback value in a mean, where each pixel seen weighs 1.
const FALLBACK_WEIGHT: f32 = 0.01;
/// A figure narrower than this many pixels does not show that its highlights are faceted.
const NO_HIGHLIGHT_PIXELS: f32 = 24.0;
/// A figure narrower than this many pixels does not show that its translucency is dithered.
const NO_DITHER_PIXELS: f32 = 12.0;

pub(super) struct BakedProxy {
    pub submesh: Submesh,
    /// The faces that were left out because others always cover them.
    pub covered: Option<Submesh>,
    /// The geometric error that would look about as wrong as the baked colours do.
    pub color_error: f32,
}

/// One pixel of the reference views, and the point on the proxy that covers it.
struct PixelMatch<'a> {
    hit: Hit,
    sample: &'a SurfaceSample,
    weight: f32,
}

/// One side of a triangle.
struct Face {
    corners: [usize; 3],
    mean: SurfaceSample,
    /// The weighted number of pixels in which the face was seen.
    weight: f32,
    /// How far its shading follows its corners' normals instead of its own, from 0 to 1.
    smoothness: f32,
}

/// Bakes a proxy that lies within about `error` of the reference mesh.
pub(super) fn bake_colors(
    reference: &ReferenceViews,
    proxy: &ProxyMesh,
    skinner: &Skinner,
    error: f32,
) -> BakedProxy {
    let hits = reference.rasterizer.draw(&proxy.positions, &proxy.indices, |_| true);
    let matches = reference.pixels.iter().filter_map(|(index, nearness, sample)| {
        let hit = hits[*index]?;
        // What is far from the triangle belongs to another limb, and counts for little.
        let weight = if (nearness - hit.nearness).abs() < 3.0 * error { 1.0 } else { 0.02 };
        Some(PixelMatch { hit, sample, weight })
    });
    let matches: Vec<PixelMatch<'_>> = matches.collect();
    let mut faces = average_faces(proxy, &matches);
    let normals = fit_normals(proxy, &matches, &mut faces);

    let visible = if reference.translucent { None } else { visible_faces(proxy, skinner) };
    let (mut kept, mut covered) = (Vec::new(), Vec::new());
    for (index, face) in faces.iter().enumerate() {
        let is_outer = index % 2 == 0 || face.weight >= 1.0 + 0.1 * faces[index - 1].weight;
        let is_occluded = face.weight == 0.0 && visible.as_ref().is_some_and(|seen| !seen[index]);
        if is_outer {
            if is_occluded { &mut covered } else { &mut kept }.push(face);
        }
    }
    let build = |faces| build_submesh(proxy, skinner, faces, &normals, reference.translucent);
    BakedProxy {
        submesh: build(&kept),
        covered: (!covered.is_empty()).then(|| build(&covered)),
        color_error: color_error(
            proxy,
            &matches,
            &faces,
            longest_side(reference.positions.iter().copied()),
        ),
    }
}

/// Averages the pixels of each face. The list has each triangle's front and then its back.
fn average_faces(proxy: &ProxyMesh, matches: &[PixelMatch<'_>]) -> Vec<Face> {
    let mut sums = vec![(SurfaceSample::default(), 0.0f32); 2 * proxy.indices.len() / 3];
    for PixelMatch { hit, sample, weight } in matches {
        sums[hit.face()].0.add(sample, *weight);
        sums[hit.face()].1 += weight;
    }
    let faces = (0..).zip(sums).map(|(face, (sum, weight))| {
        let [a, b, c] = triangle(&proxy.indices, face / 2);
        let corners = if face % 2 == 0 { [a, b, c] } else { [a, c, b] };
        let normal = area_vector(&proxy.positions, corners).normalize_or_zero();
        let mut mean = SurfaceSample::default();
        mean.add(&sum, 1.0 / (weight + FALLBACK_WEIGHT));
        mean.add(
            &SurfaceSample { normal, ..proxy.samples[a] },
            FALLBACK_WEIGHT / (weight + FALLBACK_WEIGHT),
        );
        Face { corners, mean, weight, smoothness: 0.0 }
    });
    faces.collect()
}

/// Returns a normal for each vertex, and gives each face the smoothness that fits the reference
/// best by least squares, so that a helmet stays round and a box keeps its edges.
fn fit_normals(proxy: &ProxyMesh, matches: &[PixelMatch<'_>], faces: &mut [Face]) -> Vec<Vec3> {
    let mut normals = vec![Vec3::ZERO; proxy.positions.len()];
    for face in faces.iter().step_by(2) {
        face.corners.iter().for_each(|&at| normals[at] += FALLBACK_WEIGHT * face.mean.normal);
    }
    let fronts = matches.iter().filter(|found| !found.hit.is_back);
    for PixelMatch { hit, sample, weight } in fronts.clone() {
        for (&at, share) in faces[hit.face()].corners.iter().zip(hit.barycentrics().to_array()) {
            normals[at] += weight * share * share * sample.normal;
        }
    }
    normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));

    let mut fits = vec![(0.0, FALLBACK_WEIGHT); faces.len()];
    for PixelMatch { hit, sample, weight } in fronts {
        let (Face { corners, mean, .. }, barycentrics) = (&faces[hit.face()], hit.barycentrics());
        let smooth: Vec3 =
            (0..3).map(|corner| barycentrics[corner] * normals[corners[corner]]).sum();
        let fit = &mut fits[hit.face()];
        fit.0 += weight * (smooth - mean.normal).dot(sample.normal - mean.normal);
        fit.1 += weight * (smooth - mean.normal).length_squared();
    }
    for (face, (along, total)) in faces.iter_mut().zip(fits) {
        // Steps between faces show more than an error within one, so this favours smoothness.
        face.smoothness = (1.5 * along / total).clamp(0.0, 1.0);
    }
    normals
}

/// Estimates, as a geometric error, what baking loses: patterns within a face, highlights, and
/// smooth transparency.
fn color_error(proxy: &ProxyMesh, matches: &[PixelMatch<'_>], faces: &[Face], size: f32) -> f32 {
    let describe = |face: &Face| {
        let width = (0.5 * area_vector(&proxy.positions, face.corners).length()).sqrt();
        let SurfaceSample { color, metallic_roughness, .. } = face.mean;
        let reflectance = 0.04 + metallic_roughness.x * color.truncate().max_element();
        (face.mean.appearance(), width, (reflectance / metallic_roughness.y.powi(4)).min(4.0))
    };
    let descriptions: Vec<(Vec4, f32, f32)> = faces.iter().map(describe).collect();
    let (mut sums, mut total) = (Vec3::ZERO, FALLBACK_WEIGHT);
    for PixelMatch { hit, sample, weight } in matches {
        let (appearance, width, gloss) = descriptions[hit.face()];
        let pattern = width * (sample.appearance() - appearance).abs().max_element();
        let highlight = width * gloss * sample.normal.distance(faces[hit.face()].mean.normal);
        let dithered = 4.0 * sample.color.w * (1.0 - sample.color.w);
        sums += weight * Vec3::new(pattern, highlight, dithered);
        total += weight;
    }
    let means = 2.0 * sums / total;
    means
        .x
        .max(means.y.min(size / NO_HIGHLIGHT_PIXELS))
        .max(means.z.min(1.0) * size / NO_DITHER_PIXELS)
}

/// Builds the submesh. Each face gets a provoking vertex of its own, which carries its colour and
/// normal.
fn build_submesh(
    proxy: &ProxyMesh,
    skinner: &Skinner,
    faces: &[&Face],
    normals: &[Vec3],
    translucent: bool,
) -> Submesh {
    let indices = faces.iter().flat_map(|face| face.corners.map(|at| at as u32));
    let indices: Vec<u32> = indices.collect();
    let (indices, origins) = meshopt::generate_provoking_indices(&indices, proxy.vertices.len());
    let mut owners = vec![None; origins.len()];
    for (triangle, &face) in indices.chunks_exact(3).zip(faces) {
        owners[triangle[0] as usize] = Some(face);
    }
    let vertices = origins.into_iter().zip(owners).map(|(origin, owner)| {
        let mut vertex = proxy.vertices[origin as usize];
        let to_bind_space = skinner.to_reference_pose(&vertex).matrix3.transpose();
        let bytes = |normal: Vec3, last: f32| {
            let values = (to_bind_space * normal).normalize_or(Vec3::Y).extend(last);
            (127.0 * values).round().to_array().map(|value| value as i8)
        };
        let (mean, smoothness) =
            owner.map_or((SurfaceSample::default(), 0.0), |face| (face.mean, face.smoothness));
        let emissive = mean.emissive.min(Vec4::splat(60_000.0)).to_array();
        let glow = mean.emissive.truncate().max_element();
        vertex.regions = mean.regions.pack(mean.color.truncate(), glow);
        let base = &mut vertex.base;
        base.normal =
            bytemuck::cast([bytes(mean.normal, smoothness), bytes(normals[origin as usize], 0.0)]);
        base.color = unorm16(if translucent { mean.color } else { mean.color.with_w(1.0) });
        base.metallic_roughness = mean.metallic_roughness_bytes();
        base.uv = bytemuck::cast(emissive.map(meshopt::quantize_half));
        vertex
    });
    Submesh { shading: Shading::Baked { translucent }, vertices: vertices.collect(), indices }
}

/// Returns, for the front and back of each triangle, whether any of several poses shows it. A face
/// that none shows is occluded for good, like a head in a helmet. Returns `None` where that is
/// unknown or not worth finding out.
fn visible_faces(proxy: &ProxyMesh, skinner: &Skinner) -> Option<Vec<bool>> {
    const POSES: usize = 4;
    const VIEWS: usize = 7;
    const FEW_TRIANGLES: usize = 300;
    let morphs = proxy.vertices.iter().any(FullVertex::has_morphs);
    if morphs || proxy.indices.len() < 3 * FEW_TRIANGLES {
        return None;
    }
    let mut visible = vec![false; 2 * proxy.indices.len() / 3];
    for round in 1..=POSES {
        let pose = round * (skinner.pose_count() - 1) / POSES;
        let positions: Vec<Vec3> =
            proxy.vertices.iter().map(|at| skinner.position_in_pose(pose, at)).collect();
        let sphere = Sphere::around(positions.iter().copied());
        let drawn = VIEWS as f32 * drawn_pixels(sphere, &positions, &proxy.indices);
        // Fewer pixels would miss faces that show, so a mesh with this much overdraw keeps them all.
        if drawn > DRAWN_PIXELS_PER_TRIANGLE * (proxy.indices.len() / 3) as f32 {
            return None;
        }
        let rasterizer = Rasterizer::new(sphere, VIEWS, round as f32, MAX_RESOLUTION);
        rasterizer.mark_visible(&positions, &proxy.indices, &mut visible);
    }
    Some(visible)
}
