//! Works out how far above its node a bar or a label is drawn.

use crate::scene::Scene;

/// A node that shows no model counts as this many metres tall, like the built-in soldier.
const DEFAULT_TOP: f32 = 1.9;

impl Scene {
    /// Gives the height over a row's origin of a point that is `metres` above either that origin
    /// or the top of the figure's rest pose.
    #[inline]
    pub(crate) fn height_above(&self, row: u32, metres: f32, is_from_top: bool) -> f32 {
        if !is_from_top {
            return metres;
        }
        let scale = self.instances.placement(row).scale.y.abs();
        metres + self.outfit(row).map_or(DEFAULT_TOP, |outfit| outfit.top * scale)
    }
}
