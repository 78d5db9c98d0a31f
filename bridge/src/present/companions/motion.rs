//! Moving every live companion to where its entity is at the clock's time. Transforms flow one
//! way, from captures to the scene.

use throng_presentation::Placement;
use throng_presentation::writer::{SceneWriter, Slot};

use super::Companions;
use crate::capture::contents::Contents;
use crate::present::prefabs::PrefabRegistry;
use crate::present::timeline::interpolation::Interval;
use crate::present::warnings::{Warnings, describe_id};

/// The scene hides a node that has this placement, because it is not finite.
pub(crate) const HIDDEN: Placement = Placement::at(f32::NAN, 0.0, 0.0);

impl Companions {
    /// Hands the scene the two ticks around the clock, and then places the few special cases. Children
    /// are left to [`place_children`](Self::place_children).
    pub fn place(&mut self, writer: &mut SceneWriter<'_>, interval: Interval<'_>) {
        let Interval { from, to, fraction, .. } = interval;
        let ground = &self.ground;
        match from.transforms.shared().zip(to.transforms.shared()) {
            // The GPU cannot call the user's function for the height of the ground.
            Some((from, to)) if !ground.has_terrain() => {
                writer.follow_ticks(from, to, fraction);
                self.place_unevenly_scaled(writer, &interval);
            }
            _ => writer.place_all(|slot| Some(ground.raise(interval.placement(slot)?))),
        }
        self.hold_teleporting(writer, &interval);
        self.hide_misplaced(writer, &interval);
    }

    /// Tells the companions that jump in a capture, so that their emitters leave no trail on the way.
    pub fn apply_teleports(&self, writer: &mut SceneWriter<'_>, contents: &Contents) {
        for (row, _) in contents.teleports.iter().filter_map(|&slot| self.table.live(slot)) {
            writer.break_trails(row);
        }
    }

    /// Warns once of each entity whose transform cannot be drawn.
    pub fn report_misplaced(
        &mut self,
        contents: &Contents,
        prefabs: &PrefabRegistry,
        warnings: &mut Warnings,
    ) {
        for entry in contents.non_finite.iter().filter_map(|&slot| self.table.mark_misplaced(slot))
        {
            warnings.push(format!(
                "{} (\"{}\") has NaN or infinity in its transform, so it is hidden",
                describe_id(entry.id),
                prefabs.visual(entry.prefab)
            ));
        }
    }

    /// Keeps the companions whose transforms cannot be drawn at their last places.
    pub fn hold_misplaced(&self, writer: &mut SceneWriter<'_>, contents: &Contents) {
        for (row, _) in contents.non_finite.iter().filter_map(|&slot| self.table.live(slot)) {
            writer.place(row, HIDDEN);
        }
    }

    /// Places the companions that have three scales, since a packed transform holds only one.
    fn place_unevenly_scaled(&self, writer: &mut SceneWriter<'_>, interval: &Interval<'_>) {
        let Interval { from, to, .. } = interval;
        let is_new =
            |slot: &Slot| from.transforms.get(slot.index()).is_some_and(|it| it.is_uniform());
        let later = to.non_uniform_scales.iter().map(|&(slot, _)| slot).filter(is_new);
        for slot in from.non_uniform_scales.iter().map(|&(slot, _)| slot).chain(later) {
            if let Some((row, _)) = self.table.live(slot)
                && let Some(placement) = interval.placement(slot)
            {
                writer.place(row, placement);
            }
        }
    }

    /// Keeps an entity that is about to teleport at its old place, so that it is never drawn on the way.
    fn hold_teleporting(&self, writer: &mut SceneWriter<'_>, interval: &Interval<'_>) {
        for &slot in interval.teleports {
            if let Some((row, _)) = self.table.live(slot)
                && let Some(before) = interval.from.placement(slot)
            {
                writer.place(row, self.ground.raise(before));
            }
        }
    }

    /// Hides the companions whose transforms cannot be drawn, and shows those that have recovered.
    /// Following the ticks does neither.
    fn hide_misplaced(&self, writer: &mut SceneWriter<'_>, interval: &Interval<'_>) {
        for slot in self.table.misplaced() {
            let Some((row, _)) = self.table.live(slot) else { continue };
            match interval.from.placement(slot) {
                Some(_) => writer.unhide(row),
                None => writer.place(row, HIDDEN),
            }
        }
    }
}
