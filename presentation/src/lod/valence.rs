//! Bounds the valence of a mesh, which is the number of triangles that meet at one position.
//!
//! meshoptimizer searches all of a position's triangles for each of them. Its time therefore grows
//! with the square of the valence, which is large where parts coincide and at the hub of a big fan.

use std::collections::{HashMap, HashSet};

use glam::{UVec3, Vec3};

use super::vertex::FullVertex;

const MAX_VALENCE: u32 = 128;
/// The vertex cache is taken to hold this many vertices when a mesh is ordered in linear time.
const FIFO_SIZE: u32 = 16;

/// A mesh for the simplifier, in which no position has more than [`MAX_VALENCE`] triangles.
pub(super) struct BoundedMesh {
    /// For each vertex, this is the index of the one that it was copied from.
    pub origins: Vec<usize>,
    pub positions: Vec<Vec3>,
    pub indices: Vec<u32>,
}

impl BoundedMesh {
    /// Drops the repeated triangles at each position that has too many, and splits it into copies a
    /// few rounding errors apart. Each primitive and set of joints gets copies of its own, so that
    /// parts come apart whole. Any other mesh is left as it is.
    pub fn new<'a>(
        positions: Vec<Vec3>,
        indices: &[u32],
        vertex: impl Fn(usize) -> &'a FullVertex,
    ) -> Self {
        let (sites, valences) = count_valences(&positions, indices);
        let is_crowded = |index: u32| valences[sites[index as usize]] > MAX_VALENCE;
        let extent = positions.iter().map(|at| at.abs().max_element()).fold(0.0, f32::max);
        let mut mesh = Self {
            origins: (0..positions.len()).collect(),
            positions,
            indices: Vec::with_capacity(indices.len()),
        };
        let mut seen = HashSet::new();
        let mut copy_counts = vec![0; valences.len()];
        // Each part has its current copy of a site, and the number of triangles that meet there.
        let (mut current, mut copied) = (HashMap::new(), HashMap::new());
        for &[a, b, c] in indices.as_chunks().0 {
            let lowest_first = [a, b, c].min([b, c, a]).min([c, a, b]);
            if [a, b, c].into_iter().any(is_crowded) && !seen.insert(lowest_first) {
                continue;
            }
            for index in [a, b, c] {
                if !is_crowded(index) {
                    mesh.indices.push(index);
                    continue;
                }
                let (origin, site) = (index as usize, sites[index as usize]);
                let part = (site, vertex(origin).primitive, vertex(origin).base.joints);
                let (copy, valence) = current.entry(part).or_insert((0, MAX_VALENCE));
                if *valence == MAX_VALENCE {
                    copy_counts[site] += 1;
                    (*copy, *valence) = (copy_counts[site], 0);
                }
                *valence += 1;
                let new = *copied.entry((origin, *copy)).or_insert_with(|| {
                    let steps = UVec3::new(*copy % 64, *copy / 64 % 64, *copy / 4096).as_vec3();
                    mesh.origins.push(origin);
                    mesh.positions
                        .push(mesh.positions[origin] + 2.0 * f32::EPSILON * extent * steps);
                    mesh.origins.len() as u32 - 1
                });
                mesh.indices.push(new);
            }
        }
        mesh
    }
}

/// Numbers the distinct positions. It returns each vertex's number, and each number's valence.
fn count_valences(positions: &[Vec3], indices: &[u32]) -> (Vec<usize>, Vec<u32>) {
    let mut known = HashMap::with_capacity(positions.len());
    let site = |position: &Vec3| {
        let next = known.len();
        // Adding zero makes negative zero positive.
        *known.entry((*position + 0.0).to_array().map(f32::to_bits)).or_insert(next)
    };
    let sites: Vec<usize> = positions.iter().map(site).collect();
    let mut valences = vec![0; known.len()];
    indices.iter().for_each(|&index| valences[sites[index as usize]] += 1);
    (sites, valences)
}

/// Orders triangles for the GPU's vertex cache. Where a vertex has too many for the best method, it
/// uses one that takes linear time.
pub(super) fn optimize_vertex_cache(indices: &mut [u32], vertex_count: usize) {
    let mut valences = vec![0; vertex_count];
    indices.iter().for_each(|&index| valences[index as usize] += 1);
    if valences.iter().all(|&valence| valence <= MAX_VALENCE) {
        meshopt::optimize_vertex_cache_in_place(indices, vertex_count);
    } else {
        meshopt::optimize_vertex_cache_fifo_in_place(indices, vertex_count, FIFO_SIZE);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the triangles and the highest valence that are left of a mesh.
    fn bound(positions: Vec<Vec3>, indices: &[u32], joint: impl Fn(usize) -> u16) -> (usize, u32) {
        let mut vertices = vec![FullVertex::default(); positions.len()];
        vertices.iter_mut().zip(0..).for_each(|(vertex, at)| vertex.base.joints[0] = joint(at));
        let mesh = BoundedMesh::new(positions.clone(), indices, |at| &vertices[at]);
        for (&origin, moved) in mesh.origins.iter().zip(&mesh.positions) {
            assert!(moved.distance(positions[origin]) < 1e-4);
        }
        let (_, valences) = count_valences(&mesh.positions, &mesh.indices);
        (mesh.indices.len() / 3, valences.into_iter().max().unwrap())
    }

    #[test]
    fn a_triangle_that_is_repeated_very_often_is_kept_once() {
        assert_eq!(bound(Vec3::AXES.into(), &[0, 1, 2, 1, 2, 0].repeat(500), |_| 0), (1, 1));
        assert_eq!(bound(Vec3::AXES.into(), &[0, 1, 2].repeat(5), |_| 0), (5, 5));
    }

    #[test]
    fn coinciding_parts_on_different_joints_all_stay_and_come_apart() {
        let indices: Vec<u32> = (0..15_000).collect();
        assert_eq!(bound(Vec3::AXES.repeat(5000), &indices, |at| at as u16 / 3), (5000, 1));
    }

    #[test]
    fn the_hub_of_a_large_fan_is_split() {
        let rim = (0..=1000).map(|step| glam::Vec2::from_angle(0.006 * step as f32).extend(0.0));
        let indices: Vec<u32> = (1..=1000).flat_map(|step| [0, step, step + 1]).collect();
        let positions = [Vec3::ZERO].into_iter().chain(rim).collect();
        assert_eq!(bound(positions, &indices, |_| 0), (1000, MAX_VALENCE));
    }
}
