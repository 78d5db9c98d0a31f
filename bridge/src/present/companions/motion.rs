//! Moving every live companion to where its entity is at the clock's time. Transforms flow one
//! way, from captures to the scene.

use throng_presentation::{Placement, writer::SceneWriter};

use super::Companions;
use crate::capture::contents::Contents;
use crate::present::prefabs::PrefabRegistry;
use crate::present::timeline::interpolation::Interval;
use crate::present::warnings::{Warnings, describe_id};

/// The scene hides a node that has this placement, because it is not finite.
pub(super) const HIDDEN: Placement = Placement::at(f32::NAN, 0.0, 0.0);

impl Companions {
    /// Places every live companion in one bulk write, and then corrects the few special cases.
    pub fn place(&mut self, writer: &mut SceneWriter<'_>, interval: Interval<'_>) {
        let (slots, ground) = (self.table.slot_of_row(), &self.ground);
        // The test stands outside the loop so that a flat world does not pay for it on each row.
        if ground.has_terrain() {
            writer.place_all(slots, |slot| Some(ground.raise(interval.placement(slot)?)));
        } else {
            writer.place_all(slots, |slot| interval.placement(slot));
        }
        self.hold_teleporting(writer, &interval);
        self.hide_misplaced(writer, &interval);
        self.place_children(writer, &interval);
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
    /// The bulk write does neither.
    fn hide_misplaced(&self, writer: &mut SceneWriter<'_>, interval: &Interval<'_>) {
        for slot in self.table.misplaced() {
            let Some((row, _)) = self.table.live(slot) else { continue };
            let drawable = interval.from.placement(slot).is_some();
            let placement = if drawable { writer.row_mut(row).read().placement() } else { HIDDEN };
            writer.place(row, placement);
        }
    }
}
