//! Picking on the CPU: finding the figures under a pixel or within a rectangle. Bounding spheres
//! choose the candidates, and their posed triangles decide.

mod occlusion;
mod ray_space;
mod spheres;

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use super::Scene;
use super::node::Node;
use crate::model::data::ModelData;
use crate::model::pose::CpuPose;
use crate::scene::graph::NodeId;
use ray_space::{Hit, RaySpace, TOLERANCE};
use spheres::BoundingSphere;

/// A figure that is under this many pixels across is taken as a dot.
const DOT_PIXELS: f32 = 3.0;
/// Only so many figures are skinned for one pick: those that are likeliest to be hit.
const MAX_POSED: usize = 64;

impl Scene {
    /// The figure at a pixel, counted from the top left of a picture of `size`.
    ///
    /// It tests posed triangles, attachments included. With no direct hit it gives the figure that
    /// comes nearest within four pixels. Hidden and leaving figures are skipped, and so are those
    /// behind the terrain. It walks every node once and skins at most 64,
    /// so call it for a click or once a frame.
    #[doc(alias = "raycast")]
    pub fn pick(&self, pixel: Vec2, size: [u32; 2]) -> Option<NodeId> {
        let hit = self.nearest_hit(pixel, size, self.terrain_depth(pixel, size), |_| true);
        hit.map(|(_, row)| self.id(row))
    }

    /// [`pick`](Self::pick) among the figures that `wanted` accepts. The others hide nothing, nor
    /// does the terrain; see [`pick_visible`](Self::pick_visible).
    pub fn pick_where(
        &self,
        pixel: Vec2,
        size: [u32; 2],
        wanted: impl FnMut(Node<'_>) -> bool,
    ) -> Option<NodeId> {
        self.nearest_hit(pixel, size, f32::INFINITY, wanted).map(|(_, row)| self.id(row))
    }

    /// Finds the best hit among the figures that `wanted` accepts, no deeper than `cover`.
    fn nearest_hit(
        &self,
        pixel: Vec2,
        size: [u32; 2],
        cover: f32,
        mut wanted: impl FnMut(Node<'_>) -> bool,
    ) -> Option<(Hit, u32)> {
        let ray = RaySpace::new(self.camera(), pixel, size);
        let slant = (ray.pixel.length() * ray.spread).hypot(1.0);
        let within_reach = |sphere: &BoundingSphere| {
            let centre = ray.ray_from_world(sphere.centre);
            let slack = TOLERANCE * ray.pixel_width_at(centre.z + sphere.reach);
            let is_near = centre.xy().length() <= sphere.reach * slant + slack;
            (is_near && centre.z + sphere.reach > ray.near).then_some(centre)
        };
        let (mut candidates, mut bones) = (Vec::new(), Vec::new());
        self.for_each_pickable(|candidate| {
            let row = candidate.row;
            if within_reach(&candidate.loose).is_none()
                || self.is_terrain_tile(row)
                || !wanted(Node::new(self, row))
            {
                return;
            }
            let sphere = self.tight_sphere(&candidate, &mut bones);
            if let Some(centre) = within_reach(&sphere) {
                // Those whose spheres the ray passes through come first, from the front.
                let miss = (centre.xy().length() - sphere.radius * slant).max(0.0);
                candidates.push((
                    Hit { miss, depth: centre.z - sphere.reach },
                    row,
                    centre,
                    sphere,
                ));
            }
        });
        candidates
            .sort_by(|one, other| one.0.partial_cmp(&other.0).unwrap_or(std::cmp::Ordering::Equal));

        let (mut best, mut posed) = (None::<(Hit, u32)>, 0);
        for (front, row, centre, sphere) in candidates {
            let pixel = ray.pixel_width_at(centre.z);
            let hit = if best.is_some_and(|(best, _)| best < Hit { miss: 0.0, ..front }) {
                None
            } else if 2.0 * sphere.radius < DOT_PIXELS * pixel {
                let miss = ((centre.xy().length() - sphere.radius) / pixel).max(0.0);
                (miss <= TOLERANCE && centre.z < ray.far).then_some(Hit { miss, depth: centre.z })
            } else if posed < MAX_POSED {
                posed += 1;
                self.intersect_figure(row, &ray)
            } else {
                None
            };
            let hit = hit.filter(|hit| hit.is_before(cover, &ray));
            if let Some(hit) = hit.filter(|hit| best.is_none_or(|(best, _)| *hit < best)) {
                best = Some((hit, row));
            }
        }
        best
    }

    /// The figures whose middles are seen between two opposite corners, in pixels, whether or not
    /// something stands in front of them. Hidden and leaving figures are skipped.
    #[doc(alias = "box_select")]
    pub fn pick_rectangle(&self, corner: Vec2, opposite: Vec2, size: [u32; 2]) -> Vec<NodeId> {
        let ray = RaySpace::new(self.camera(), corner.midpoint(opposite), size);
        let half = 0.5 * (corner - opposite).abs();
        let slant = ((ray.pixel.abs() + half).length() * ray.spread).hypot(1.0);
        // This gives the metres by which a point lies within the view of the rectangle. It changes
        // by at most `slant` for each metre that the point moves.
        let margin = |point: Vec3| {
            let point = ray.ray_from_world(point);
            let sides = half * ray.pixel_width_at(point.z) - point.xy().abs();
            sides.min_element().min(point.z - ray.near).min(ray.far - point.z)
        };
        let (mut picked, mut bones) = (Vec::new(), Vec::new());
        self.for_each_pickable(|candidate| {
            // Only a figure that may be on either side of an edge needs its bones sampled.
            let mut inside = margin(candidate.loose.centre);
            if inside.abs() <= candidate.loose.radius * slant {
                inside = margin(self.tight_sphere(&candidate, &mut bones).centre);
            }
            if inside >= 0.0 && !self.is_terrain_tile(candidate.row) {
                picked.push(self.id(candidate.row));
            }
        });
        picked
    }

    fn intersect_figure(&self, row: u32, ray: &RaySpace) -> Option<Hit> {
        let (outfit, posed) = (self.outfit(row)?, self.posed(row)?);
        let model = &*outfit.model.0;
        let mut bones = Vec::new();
        self.bone_matrices(row, &mut bones);
        let morphs = (0..model.morphs.len() as u32).map(|morph| posed.morph(morph)).collect();
        let view_from_model =
            ray.view_from_world * self.instances.placement(row).to_affine() * outfit.base;
        let own = intersect_model(
            model,
            &CpuPose::of_bones(model, &bones, morphs),
            &outfit.hidden,
            view_from_model,
            ray,
        );
        let attached = outfit.attachments.iter().filter_map(|attachment| {
            let view_from_model =
                view_from_model * bones[attachment.bone as usize] * attachment.offset;
            intersect_model(
                &attachment.model.0,
                &CpuPose::new(&attachment.model.0, None, 0.0),
                &[],
                view_from_model,
                ray,
            )
        });
        attached.chain(own).reduce(Hit::better)
    }
}

fn intersect_model(
    model: &ModelData,
    pose: &CpuPose,
    hidden: &[bool],
    view_from_model: Affine3A,
    ray: &RaySpace,
) -> Option<Hit> {
    let shown = model
        .primitives
        .iter()
        .filter(|primitive| hidden.get(primitive.part as usize) != Some(&true));
    let hits = shown.filter_map(|primitive| {
        let points: Vec<Vec3> = (0..primitive.positions.len())
            .map(|vertex| {
                ray.ray_from_view(view_from_model.transform_point3(pose.vertex(primitive, vertex)))
            })
            .collect();
        let triangles = primitive.indices.as_chunks::<3>().0.iter();
        triangles
            .filter_map(|corners| ray.intersect(corners.map(|index| points[index as usize])))
            .reduce(Hit::better)
    });
    hits.reduce(Hit::better)
}
