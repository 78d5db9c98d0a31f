//! Simplifies a whole outfit with no regard for seams, for levels that will be painted.

use std::collections::HashMap;

use glam::Vec3;
use meshopt::SimplifyOptions;

use super::paint::Draft;
use super::part::OUTLINE_FACTOR;
use super::raster::{area_vector, triangle};
use super::reference_views::Portrait;
use super::skin::{MOTION_LANES, Skin, box_around};
use super::vertex::Shift;

const LANES: usize = MOTION_LANES + 4;
/// With fewer, the simplifier leaves shards, and the last level does better.
const FEWEST_TRIANGLES: usize = 14;

/// The portrait's mesh, with one vertex wherever several move as one.
pub(super) struct Shell<'a> {
    portrait: &'a Portrait,
    /// For each vertex, one of the portrait's.
    origins: Vec<usize>,
    positions: Vec<[f32; 3]>,
    attributes: Vec<f32>,
    indices: Vec<u32>,
}

impl<'a> Shell<'a> {
    pub fn new(portrait: &'a Portrait, skin: &Skin, shifts: &[Shift], size: f32) -> Self {
        let mut known = HashMap::new();
        let (mut origins, mut looks) = (Vec::new(), Vec::new());
        let welded = portrait.corners.iter().enumerate().map(|(index, corner)| {
            let key = (corner.vertex.position.map(f32::to_bits), corner.vertex.joints);
            let at = *known.entry(key).or_insert_with(|| {
                origins.push(index);
                looks.push((glam::Vec4::ZERO, 0.0));
                origins.len() - 1
            });
            looks[at] = (looks[at].0 + portrait.swatches[index].appearance(), looks[at].1 + 1.0);
            at as u32
        });
        let welded: Vec<u32> = welded.collect();
        let mut attributes = Vec::with_capacity(LANES * origins.len());
        for (&origin, (sum, count)) in origins.iter().zip(looks) {
            attributes.extend((0.35 * sum / count).to_array());
            attributes.extend(skin.motion(&portrait.corners[origin], shifts, size));
        }
        Self {
            portrait,
            positions: origins.iter().map(|&origin| portrait.positions[origin].into()).collect(),
            origins,
            attributes,
            indices: portrait.indices.iter().map(|&index| welded[index as usize]).collect(),
        }
    }

    /// A mesh within about `error` that covers as much as the portrait does, if there is one.
    pub fn draft(&self, error: f32) -> Option<Draft> {
        let (mut indices, mut positions) = (self.indices.clone(), self.positions.clone());
        let count = meshopt::simplify_with_update(
            &mut indices,
            &mut positions,
            &mut self.attributes.clone(),
            &[1.0; LANES],
            4 * LANES,
            None,
            0,
            error / OUTLINE_FACTOR,
            SimplifyOptions::ErrorAbsolute
                | SimplifyOptions::Permissive
                | SimplifyOptions::Prune
                | SimplifyOptions::ErrorClamped,
            None,
        );
        indices.truncate(count);
        if indices.len() < 3 * FEWEST_TRIANGLES {
            return None;
        }
        meshopt::optimize_vertex_cache_in_place(&mut indices, positions.len());

        let mut draft = Draft::default();
        let mut kept = vec![None; positions.len()];
        for index in indices.into_iter().map(|index| index as usize) {
            let at = *kept[index].get_or_insert_with(|| {
                draft.corners.push(self.portrait.corners[self.origins[index]]);
                draft.swatches.push(self.portrait.swatches[self.origins[index]]);
                draft.positions.push(positions[index].into());
                draft.positions.len() as u32 - 1
            });
            draft.indices.push(at);
        }
        swell(&mut draft, self.portrait, 0.5 * error);
        let zoom = match_coverage(&mut draft, self.portrait);
        (0.8..1.25).contains(&zoom).then_some(draft)
    }
}

/// Simplifying cuts corners, which thins a crowd. This pushes the surface out, or in, by at most
/// `most` to make up for it.
fn swell(draft: &mut Draft, portrait: &Portrait, most: f32) {
    let mut normals = vec![(Vec3::ZERO, 1e-30); draft.positions.len()];
    for face in 0..draft.indices.len() as u32 / 3 {
        let at = triangle(&draft.indices, face);
        let area = area_vector(&draft.positions, at);
        for at in at {
            normals[at] = (normals[at].0 + area, normals[at].1 + area.length());
        }
    }
    let pushed = |by: f32| -> Vec<Vec3> {
        let push = |(&at, &(sum, total)): (&Vec3, &(Vec3, f32))| {
            at + by * (2.0 * sum / total).clamp_length_max(1.0)
        };
        draft.positions.iter().zip(&normals).map(push).collect()
    };
    let before = portrait.views.coverage(&draft.positions, &draft.indices);
    let gain = portrait.views.coverage(&pushed(most), &draft.indices) - before;
    if gain > 0.0 {
        draft.positions = pushed(most * ((portrait.coverage - before) / gain).clamp(-0.5, 1.0));
    }
}

/// Scales a mesh about its middle until it covers as much as the portrait, and gives the factor.
pub(super) fn match_coverage(draft: &mut Draft, portrait: &Portrait) -> f32 {
    let covered = portrait.views.coverage(&draft.positions, &draft.indices);
    let zoom = (portrait.coverage / covered.max(1.0)).sqrt();
    let (min, max) = box_around(draft.positions.iter().copied());
    draft.positions.iter_mut().for_each(|at| *at = min.midpoint(max).lerp(*at, zoom));
    zoom
}
