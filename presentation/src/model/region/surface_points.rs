//! Scatters points evenly over a model's surface, to measure the colours that it is painted in.

use glam::{Vec2, Vec3, Vec4};

use super::SLOTS;
use super::paint::{PrimitiveRegions, brightness};
use crate::color::linear_from_bytes;
use crate::model::data::ModelData;
use crate::model::mesh::Primitive;
use crate::model::pose::CpuPose;

/// A model gets about this many points, and at least one on each triangle.
const POINTS: f64 = 20_000.0;
/// These are the steps of the R2 sequence, which spreads any number of points evenly.
const R2_STEPS: Vec2 = Vec2::new(0.754_877_7, 0.569_840_3);

pub(crate) struct SurfacePoint {
    pub primitive: usize,
    /// The point stands for this share of the model's area.
    pub share: f32,
    /// This is its place in the rest pose.
    pub position: Vec3,
    pub uvs: [Vec2; 2],
    pub vertex_color: Vec3,
    /// This is the product of the material's colour, its map and the vertex colour.
    pub color: Vec4,
}

/// Visits the points of the primitives that are `wanted`, in the order of the primitives.
pub(crate) fn for_each(
    model: &ModelData,
    wanted: impl Fn(usize) -> bool,
    mut visit: impl FnMut(&SurfacePoint),
) {
    let pose = CpuPose::new(model, None, 0.0);
    let posed = |primitive: &Primitive| -> Vec<Vec3> {
        (0..primitive.positions.len()).map(|at| pose.vertex(primitive, at)).collect()
    };
    let positions: Vec<Vec<Vec3>> = model.primitives.iter().map(|it| posed(it)).collect();
    let triangles = |index: usize| {
        let positions = &positions[index];
        model.primitives[index].indices.as_chunks::<3>().0.iter().map(move |corners| {
            let corners = corners.map(|at| at as usize);
            let [a, b, c] = corners.map(|at| positions[at].as_dvec3());
            (corners, (b - a).cross(c - a).length())
        })
    };
    let total: f64 = (0..positions.len()).flat_map(triangles).map(|(_, area)| area).sum();
    for (index, primitive) in model.primitives.iter().enumerate().filter(|it| wanted(it.0)) {
        let material = &model.materials[primitive.material as usize];
        for (corners, area) in triangles(index).filter(|&(_, area)| area > 0.0) {
            let count = (POINTS * area / total).ceil().max(1.0);
            for step in 0..count as u32 {
                let at = (step as f32 * R2_STEPS + 1.0 / 3.0).fract();
                let at = if at.element_sum() > 1.0 { 1.0 - at } else { at };
                let shares = [1.0 - at.x - at.y, at.x, at.y];
                let uvs = primitive.uvs.each_ref().map(|set| blend(set, corners, shares));
                let uvs = uvs.map(Option::unwrap_or_default);
                let vertex_color = blend(&primitive.colors, corners, shares).unwrap_or(Vec4::ONE);
                let map = material.base_color_map.as_ref();
                let texel = map.map_or([255; 4], |map| map.texel(map.transformed(uvs)));
                visit(&SurfacePoint {
                    primitive: index,
                    share: (area / total / count) as f32,
                    position: blend(&positions[index], corners, shares).unwrap_or_default(),
                    uvs,
                    vertex_color: vertex_color.truncate(),
                    color: material.base_color.to_linear()
                        * vertex_color
                        * linear_from_bytes(texel),
                });
            }
        }
    }
}

/// Interpolates an attribute within a triangle, if the primitive has that attribute.
fn blend<T>(values: &[T], corners: [usize; 3], shares: [f32; 3]) -> Option<T>
where
    T: Copy + std::ops::Mul<f32, Output = T> + std::iter::Sum,
{
    corners.into_iter().zip(shares).map(|(at, share)| Some(*values.get(at)? * share)).sum()
}

/// Returns the mean colour of each region at its mean brightness, or `None` if it covers nothing.
/// A figure's colour is shown as it is given wherever the model has this brightness.
pub(crate) fn mean_region_colors(
    model: &ModelData,
    regions: &[PrimitiveRegions],
) -> [Option<Vec3>; SLOTS] {
    let mut sums = [(Vec4::ZERO, 0.0f32); SLOTS];
    let add = |point: &SurfacePoint| {
        let color = point.color.truncate().clamp(Vec3::ZERO, Vec3::ONE);
        let weights = regions[point.primitive].weights(point.uvs, point.vertex_color);
        for ((sum, total), weight) in sums.iter_mut().zip(weights) {
            *sum += weight * point.share * color.extend(brightness(color));
            *total += weight * point.share;
        }
    };
    for_each(model, |primitive| !regions[primitive].is_empty(), add);
    sums.map(|(sum, total)| {
        let mean = (total > 0.0).then(|| sum / total)?;
        Some(mean.truncate() * (mean.w / brightness(mean.truncate()).max(1e-9)))
    })
}
