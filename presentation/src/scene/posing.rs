//! Posing one figure on the CPU, with its aims' targets and the terrain brought into pose space.

use glam::{Vec2, Vec3, vec3};

use super::Scene;
use crate::animation::constraints::solve::Ground;
use crate::animation::skeleton::Posed;
use crate::look::outfit::Outfit;

/// A node whose up axis rises less than this is lying down, and does not plant its feet.
const MIN_UPRIGHTNESS: f32 = 0.3;

impl Scene {
    /// Gives the clips that pose a row, without its constraints.
    pub(super) fn clips_of(&self, row: u32) -> Option<Posed<'_>> {
        let outfit = self.outfit(row)?;
        Some(Posed::new(&outfit.model, &outfit.mask, self.animations.tracks(row)))
    }

    /// Gives a row's whole pose.
    #[inline]
    pub(super) fn posed(&self, row: u32) -> Option<Posed<'_>> {
        let (outfit, mut posed) = (self.outfit(row)?, self.clips_of(row)?);
        if !outfit.constraints.is_empty() {
            self.constrain(row, outfit, &mut posed);
        }
        Some(posed)
    }

    /// `solve_constraints` in `constraints.wgsl` does the same.
    fn constrain(&self, row: u32, outfit: &Outfit, posed: &mut Posed<'_>) {
        let node = self.instances.placement(row);
        let (rotation, scale) = (node.rotation, node.scale * outfit.size);
        let origin = node.transform_point(outfit.base.translation.into());
        if !scale.recip().is_finite() {
            return;
        }
        let mut goals = self.animations.goals(row);
        for ((_, target), chain) in goals.aims.iter_mut().zip(&outfit.constraints.aims) {
            let from_origin = if chain.is_point { *target - origin } else { *target };
            *target = rotation.conjugate() * from_origin / scale;
        }
        let uprightness = (rotation * Vec3::Y).y * scale.y.signum();
        let floor = -outfit.base.translation.y / outfit.size.y;
        let ground = self.terrain().filter(|_| uprightness > MIN_UPRIGHTNESS).map(|terrain| {
            let height_at = move |at: Vec2| {
                let world = origin + rotation * (scale * vec3(at.x, floor, at.y));
                (terrain.height(world.x, world.z) - world.y) * uprightness / scale.y.abs()
            };
            Ground { floor, height_at }
        });
        posed.constrain(&outfit.constraints, outfit.orientation, &goals, ground);
    }
}
