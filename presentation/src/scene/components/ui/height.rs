//! Works out how far above its node a bar or a label is drawn.

use glam::Vec3;

use crate::scene::Scene;

/// A node that shows no model counts as this many metres tall, like the built-in soldier.
const DEFAULT_TOP: f32 = 1.9;

impl Scene {
    /// Gives the point that is `metres` above either a row's origin or the top of its figure's rest pose.
    #[inline]
    pub(crate) fn point_above(&self, row: u32, metres: f32, is_from_top: bool) -> Vec3 {
        let (Vec3 { x, y, z }, scale) = self.instances.origin_and_height(row);
        Vec3::new(x, y + self.height_above(row, scale, metres, is_from_top), z)
    }

    /// Gives how far that point is above the origin of a node that has this vertical scale.
    #[inline]
    pub(crate) fn height_above(&self, row: u32, scale: f32, metres: f32, is_from_top: bool) -> f32 {
        match is_from_top {
            true => metres + self.outfit(row).map_or(DEFAULT_TOP, |outfit| outfit.top * scale),
            false => metres,
        }
    }
}
