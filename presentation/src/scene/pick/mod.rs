//! Picking on the CPU: finding the figures under a pixel or within a rectangle. Bounding spheres
//! choose the candidates, and their posed triangles decide.

mod ray_space;

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use super::Scene;
use super::node::Node;
use crate::instances::layout::Style;
use crate::look::outfit::Outfit;
use crate::model::data::ModelData;
use crate::model::pose::CpuPose;
use crate::scene::graph::NodeId;
use ray_space::{Hit, RaySpace, TOLERANCE};

/// A figure whose rest pose is under this many pixels across is taken as a dot.
const DOT_PIXELS: f32 = 3.0;
/// A clip may take a figure this many radii of its rest pose from that pose's middle.
const CLIP_REACH: f32 = 3.0;
/// Only so many figures are posed for one pick: those that are likeliest to be hit.
const MAX_POSED: usize = 64;

/// The sphere around an outfit's rest pose, in its node's space.
#[derive(Clone, Copy, Default)]
struct BoundingSphere {
    centre: Vec3,
    radius: f32,
    /// This larger radius holds any pose, with the attachments.
    reach: f32,
}

impl BoundingSphere {
    fn around(outfit: &Outfit) -> Self {
        let measure = |model: &ModelData, to_node: Affine3A| {
            let axes = [to_node.x_axis, to_node.y_axis, to_node.z_axis];
            let scale = axes.map(|axis| axis.length()).into_iter().fold(0.0, f32::max);
            (
                to_node.transform_point3(model.min.midpoint(model.max)),
                0.5 * scale * model.min.distance(model.max),
            )
        };
        let model = &*outfit.model.0;
        let (centre, radius) = measure(model, outfit.base);
        let bones =
            if outfit.attachments.is_empty() { Vec::new() } else { model.bone_matrices(None, 0.0) };
        let attached = outfit.attachments.iter().map(|attachment| {
            let socket = outfit.base * bones[attachment.bone as usize];
            let (middle, size) = measure(&attachment.model.0, socket * attachment.offset);
            middle.distance(socket.translation.into()) + size
        });
        let own = if model.clips.is_empty() && model.morphs.is_empty() { 1.0 } else { CLIP_REACH };
        Self { centre, radius, reach: radius * own + attached.fold(0.0, f32::max) }
    }
}

/// A figure that may be picked, with its sphere in the world.
struct Candidate {
    row: u32,
    sphere: BoundingSphere,
}

impl Scene {
    /// The figure at a pixel, counted from the top left of a picture of `size`.
    ///
    /// It tests posed triangles, attachments included. With no direct hit it gives the figure that
    /// comes nearest within four pixels. Hidden and leaving figures are skipped. It walks every
    /// node once and poses at most 64, so call it for a click or once a frame.
    #[doc(alias = "raycast")]
    pub fn pick(&self, pixel: Vec2, size: [u32; 2]) -> Option<NodeId> {
        self.pick_where(pixel, size, |_| true)
    }

    /// [`pick`](Self::pick) among the figures that `wanted` accepts. The others hide nothing.
    pub fn pick_where(
        &self,
        pixel: Vec2,
        size: [u32; 2],
        mut wanted: impl FnMut(Node<'_>) -> bool,
    ) -> Option<NodeId> {
        let ray = RaySpace::new(self.camera(), pixel, size);
        let slant = (ray.pixel.length() * ray.spread).hypot(1.0);
        let mut candidates = Vec::new();
        self.for_each_pickable(|Candidate { row, sphere }| {
            let centre = ray.ray_from_view(ray.view_from_world.transform_point3(sphere.centre));
            let (off, slack) = (centre.xy().length(), TOLERANCE * ray.pixel_width_at(centre.z));
            if off <= sphere.reach * slant + slack
                && centre.z + sphere.reach > ray.near
                && self.node(self.id(row)).is_some_and(&mut wanted)
            {
                // Those whose rest pose the ray passes through come first, from the front.
                let beyond = (off - sphere.radius * slant).max(0.0);
                candidates.push((
                    Hit { miss: beyond, depth: centre.z - sphere.reach },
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
            if let Some(hit) = hit.filter(|hit| best.is_none_or(|(best, _)| *hit < best)) {
                best = Some((hit, row));
            }
        }
        best.map(|(_, row)| self.id(row))
    }

    /// The figures whose middles are seen between two opposite corners, in pixels, whether or not
    /// something stands in front of them. Hidden and leaving figures are skipped.
    #[doc(alias = "box_select")]
    pub fn pick_rectangle(&self, corner: Vec2, opposite: Vec2, size: [u32; 2]) -> Vec<NodeId> {
        let ray = RaySpace::new(self.camera(), corner.midpoint(opposite), size);
        let half = 0.5 * (corner - opposite).abs();
        let mut picked = Vec::new();
        self.for_each_pickable(|Candidate { row, sphere }| {
            let centre = ray.ray_from_view(ray.view_from_world.transform_point3(sphere.centre));
            if (ray.near..ray.far).contains(&centre.z)
                && centre.xy().abs().cmple(half * ray.pixel_width_at(centre.z)).all()
            {
                picked.push(self.id(row));
            }
        });
        picked
    }

    fn for_each_pickable(&self, mut visit: impl FnMut(Candidate)) {
        let mut spheres = Vec::new();
        for (index, _, outfit, _) in self.looks.outfits.iter().filter(|&(.., figures)| figures > 0)
        {
            spheres.resize(spheres.len().max(index as usize + 1), BoundingSphere::default());
            spheres[index as usize] = BoundingSphere::around(outfit);
        }
        for (row, style) in (0..).zip(&self.instances.styles.values[..self.instances.extent()]) {
            let shows = style.flags & (Style::INVISIBLE | Style::LEAVING) == 0
                && style.fade > 0
                && style.tint[3] > 0;
            if let Some(sphere) = spheres.get(style.outfit as usize).filter(|_| shows) {
                let placement = self.instances.placement(row);
                let (centre, scale) =
                    (placement.transform_point(sphere.centre), placement.scale.abs().max_element());
                visit(Candidate {
                    row,
                    sphere: BoundingSphere {
                        centre,
                        radius: sphere.radius * scale,
                        reach: sphere.reach * scale,
                    },
                });
            }
        }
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
