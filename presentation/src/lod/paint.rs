//! Colours a coarse mesh with what the real one shows through each of its triangles.

use glam::{Vec3, Vec4};

use super::bounds::Sphere;
use super::raster::{Hit, Views, area_vector, triangle};
use super::reference_views::Portrait;
use super::skin::{Skin, size_of};
use super::surface::Swatch;
use super::vertex::{Coat, Corner, Piece, unorm16};

/// The weight of a guess, against 1 for each pixel seen.
const GUESS: f32 = 0.01;
/// Pixels across, below which a figure's faceted highlights and dithered glass go unnoticed.
const NO_HIGHLIGHT_SIZE: f32 = 24.0;
const NO_DITHER_SIZE: f32 = 12.0;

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
    /// The error of shape that would look about as wrong as its colours do.
    pub smear: f32,
}

/// One pixel of the portrait, and the place on the draft that covers it.
struct Match<'a> {
    hit: Hit,
    swatch: &'a Swatch,
    weight: f32,
}

/// One side of a triangle.
struct Face {
    corners: [usize; 3],
    mean: Swatch,
    /// The pixels that it was seen in.
    weight: f32,
    /// How far its shading follows its corners' normals instead of its own, from 0 to 1.
    roundness: f32,
}

/// Paints a draft that lies within about `error` of the portrait.
pub(super) fn paint(
    portrait: &Portrait,
    draft: &Draft,
    skin: &Skin,
    error: f32,
    both_sides: bool,
) -> Painting {
    let hits = portrait.views.draw(&draft.positions, &draft.indices, |_| true);
    let matches = hits.into_iter().zip(&portrait.pixels).filter_map(|(hit, pixel)| {
        let (hit, (height, swatch)) = (hit?, pixel.as_ref()?);
        // What is far from the triangle belongs to another limb, and counts for little.
        let weight = if (height - hit.height).abs() < 3.0 * error { 1.0 } else { 0.02 };
        Some(Match { hit, swatch, weight })
    });
    let matches: Vec<Match<'_>> = matches.collect();
    let mut faces = average(draft, &matches);
    let normals = round_off(draft, &matches, &mut faces);

    let exposed = if portrait.sheer { None } else { exposed_faces(draft, skin) };
    let is_needed = |&index: &usize| {
        let weight = faces[index].weight;
        let is_outer = index % 2 == 0 || weight >= 1.0 + 0.1 * faces[index - 1].weight;
        let is_buried = weight == 0.0 && exposed.as_ref().is_some_and(|seen| !seen[index]);
        both_sides || (is_outer && !is_buried)
    };
    let kept: Vec<&Face> = (0..faces.len()).filter(is_needed).map(|index| &faces[index]).collect();
    let piece = piece(draft, skin, &kept, &normals, portrait.sheer);
    Painting {
        piece,
        smear: smear(draft, &matches, &faces, size_of(portrait.positions.iter().copied())),
    }
}

/// Each triangle's front and then its back.
fn average(draft: &Draft, matches: &[Match<'_>]) -> Vec<Face> {
    let mut sums = vec![(Swatch::default(), 0.0f32); 2 * draft.indices.len() / 3];
    for Match { hit, swatch, weight } in matches {
        sums[hit.face()].0.add(swatch, *weight);
        sums[hit.face()].1 += weight;
    }
    let faces = (0..).zip(sums).map(|(face, (sum, weight))| {
        let [a, b, c] = triangle(&draft.indices, face / 2);
        let corners = if face % 2 == 0 { [a, b, c] } else { [a, c, b] };
        let normal = area_vector(&draft.positions, corners).normalize_or_zero();
        let mut mean = Swatch::default();
        mean.add(&sum, 1.0 / (weight + GUESS));
        mean.add(&Swatch { normal, ..draft.swatches[a] }, GUESS / (weight + GUESS));
        Face { corners, mean, weight, roundness: 0.0 }
    });
    faces.collect()
}

/// Gives each vertex a normal, and each face the share of them that fits the portrait best, so
/// that a helmet stays round and a box keeps its edges.
fn round_off(draft: &Draft, matches: &[Match<'_>], faces: &mut [Face]) -> Vec<Vec3> {
    let mut normals = vec![Vec3::ZERO; draft.positions.len()];
    for face in faces.iter().step_by(2) {
        face.corners.iter().for_each(|&at| normals[at] += GUESS * face.mean.normal);
    }
    let fronts = matches.iter().filter(|found| !found.hit.is_back);
    for Match { hit, swatch, weight } in fronts.clone() {
        for (&at, share) in faces[hit.face()].corners.iter().zip(hit.shares().to_array()) {
            normals[at] += weight * share * share * swatch.normal;
        }
    }
    normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));

    let mut fits = vec![(0.0, GUESS); faces.len()];
    for Match { hit, swatch, weight } in fronts {
        let (Face { corners, mean, .. }, shares) = (&faces[hit.face()], hit.shares());
        let smooth: Vec3 = (0..3).map(|lane| shares[lane] * normals[corners[lane]]).sum();
        let fit = &mut fits[hit.face()];
        fit.0 += weight * (smooth - mean.normal).dot(swatch.normal - mean.normal);
        fit.1 += weight * (smooth - mean.normal).length_squared();
    }
    for (face, (along, total)) in faces.iter_mut().zip(fits) {
        // Steps between faces show more than an error within one, so this leans to roundness.
        face.roundness = (1.5 * along / total).clamp(0.0, 1.0);
    }
    normals
}

/// Three things are lost by painting: patterns within a face, highlights, and smooth transparency.
fn smear(draft: &Draft, matches: &[Match<'_>], faces: &[Face], size: f32) -> f32 {
    let look = |face: &Face| {
        let width = (0.5 * area_vector(&draft.positions, face.corners).length()).sqrt();
        let Swatch { color, finish, .. } = face.mean;
        let reflectance = 0.04 + finish.x * color.truncate().max_element();
        (face.mean.appearance(), width, (reflectance / finish.y.powi(4)).min(4.0))
    };
    let looks: Vec<(Vec4, f32, f32)> = faces.iter().map(look).collect();
    let (mut sums, mut total) = (Vec3::ZERO, GUESS);
    for Match { hit, swatch, weight } in matches {
        let (look, width, gloss) = looks[hit.face()];
        let pattern = width * (swatch.appearance() - look).abs().max_element();
        let highlight = width * gloss * swatch.normal.distance(faces[hit.face()].mean.normal);
        let dithered = 4.0 * swatch.color.w * (1.0 - swatch.color.w);
        sums += weight * Vec3::new(pattern, highlight, dithered);
        total += weight;
    }
    let means = 2.0 * sums / total;
    means.x.max(means.y.min(size / NO_HIGHLIGHT_SIZE)).max(means.z.min(1.0) * size / NO_DITHER_SIZE)
}

/// Gives each face a first vertex of its own, which carries its colour and normal.
fn piece(draft: &Draft, skin: &Skin, faces: &[&Face], normals: &[Vec3], sheer: bool) -> Piece {
    let indices = faces.iter().flat_map(|face| face.corners.map(|at| at as u32));
    let indices: Vec<u32> = indices.collect();
    let (indices, origins) = meshopt::generate_provoking_indices(&indices, draft.corners.len());
    let mut owners = vec![None; origins.len()];
    for (triangle, &face) in indices.chunks_exact(3).zip(faces) {
        owners[triangle[0] as usize] = Some(face);
    }
    let corners = origins.into_iter().zip(owners).map(|(origin, owner)| {
        let mut corner = draft.corners[origin as usize];
        let to_own = skin.reference(&corner).matrix3.transpose();
        let bytes = |normal: Vec3, last: f32| {
            let lanes = (to_own * normal).normalize_or(Vec3::Y).extend(last);
            (127.0 * lanes).round().to_array().map(|lane| lane as i8)
        };
        let (mean, roundness) =
            owner.map_or((Swatch::default(), 0.0), |face| (face.mean, face.roundness));
        let emissive = mean.emissive.min(Vec4::splat(60_000.0)).to_array();
        let vertex = &mut corner.vertex;
        vertex.normal =
            bytemuck::cast([bytes(mean.normal, roundness), bytes(normals[origin as usize], 0.0)]);
        vertex.color = unorm16(if sheer { mean.color } else { mean.color.with_w(1.0) });
        vertex.finish = mean.finish_bytes();
        vertex.uv = bytemuck::cast(emissive.map(meshopt::quantize_half));
        corner
    });
    Piece { coat: Coat::Painted { sheer }, corners: corners.collect(), indices }
}

/// For the front and back of each triangle, whether any of several poses shows it. What none does
/// is buried, like a head in a helmet. `None` where that is unknown or not worth finding out.
fn exposed_faces(draft: &Draft, skin: &Skin) -> Option<Vec<bool>> {
    const POSES: usize = 4;
    const VIEWS: usize = 7;
    const FEW_TRIANGLES: usize = 300;
    let morphs = draft.corners.iter().any(|corner| corner.extra.shifts[1] != 0);
    if morphs || draft.indices.len() < 3 * FEW_TRIANGLES {
        return None;
    }
    let mut exposed = vec![false; 2 * draft.indices.len() / 3];
    for turn in 1..=POSES {
        let pose = turn * (skin.pose_count() - 1) / POSES;
        let positions: Vec<Vec3> =
            draft.corners.iter().map(|at| skin.position_in(pose, at)).collect();
        let views = Views::new(Sphere::around(positions.iter().copied()), VIEWS, turn as f32);
        views.mark_seen(&positions, &draft.indices, &mut exposed);
    }
    Some(exposed)
}
