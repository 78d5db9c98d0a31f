//! Picking that respects what stands in front, and picking the ground itself.

use glam::{Vec2, Vec3};

use super::ray_space::{Hit, RaySpace, TOLERANCE};
use crate::scene::Scene;
use crate::scene::graph::NodeId;
use crate::scene::node::Node;

impl Scene {
    /// The point of the terrain that is seen at a pixel, counted from the top left of a picture of
    /// `size`. With no terrain, it is the point of level ground at height 0. Figures hide nothing.
    #[doc(alias("raycast", "click"))]
    pub fn pick_ground(&self, pixel: Vec2, size: [u32; 2]) -> Option<Vec3> {
        let ray = self.camera().ray(pixel, size);
        self.terrain().map_or_else(|| ray.on_ground(0.0), |terrain| terrain.cast(ray))
    }

    /// Does what [`pick_where`](Self::pick_where) does, but gives nothing if the terrain or another
    /// figure, such as a wall, hides the figure at that pixel. Bodies hide nothing.
    #[doc(alias("occlusion", "line of sight"))]
    pub fn pick_visible(
        &self,
        pixel: Vec2,
        size: [u32; 2],
        mut wanted: impl FnMut(Node<'_>) -> bool,
    ) -> Option<NodeId> {
        let cover = self.nearest_hit(pixel, size, f32::INFINITY, |node| !wanted(node));
        let cover = cover.map(|(hit, _)| hit).filter(|hit| hit.miss == 0.0);
        let depth =
            cover.map_or(f32::INFINITY, |hit| hit.depth).min(self.terrain_depth(pixel, size));
        self.nearest_hit(pixel, size, depth, wanted).map(|(_, row)| self.id(row))
    }

    /// Returns how far ahead of the eye the terrain is at a pixel, or infinity if it is not there.
    pub(super) fn terrain_depth(&self, pixel: Vec2, size: [u32; 2]) -> f32 {
        let camera = self.camera();
        let point = self.terrain().and_then(|terrain| terrain.cast(camera.ray(pixel, size)));
        point.map_or(f32::INFINITY, |point| camera.forward().dot(point - camera.eye))
    }

    /// Whether a row shows a tile of the terrain, which is picked by its heights and not as a figure.
    pub(super) fn is_terrain_tile(&self, row: u32) -> bool {
        let parent = self.terrain_node.and_then(|node| self.row(node));
        parent.is_some() && self.graph.hierarchy.parent(row) == parent
    }
}

impl Hit {
    /// Whether it is seen in front of a cover at this depth. The ground beside a figure's feet is
    /// nearer than they are, so a near miss gets some slack.
    pub(super) fn is_before(self, cover: f32, ray: &RaySpace) -> bool {
        self.depth <= cover + (1.0 + TOLERANCE * self.miss) * ray.pixel_width_at(self.depth)
    }
}
