//! Placing the companions of child entities. Each is interpolated on its parent's axes, whether or
//! not that parent has a companion.

use throng_presentation::Placement;
use throng_presentation::writer::{SceneWriter, Slot};

use super::Companions;
use super::table::CompanionTable;
use crate::capture::contents::Contents;
use crate::present::timeline::interpolation::Interval;

/// Where a parent is in this frame.
#[derive(Clone, Copy, Debug)]
struct Space {
    placement: Placement,
    /// Whether it hangs from a companion, and so has been raised to the ground already.
    is_raised: bool,
}

/// A sparse set of the parents that have no node: pivots, and entities that are pending or detached.
#[derive(Debug, Default)]
pub(super) struct UnshownParents {
    index_of_slot: Vec<u32>,
    /// A parent has a space once it has been placed as a child itself.
    entries: Vec<(Slot, Option<Space>)>,
}

impl UnshownParents {
    /// Lists those of the shown capture. The slot of any other holds no transform there.
    fn collect(&mut self, shown: &Contents, table: &CompanionTable) {
        self.entries.clear();
        // The parent of a living child is alive too, and backwards every child comes before its parent.
        for &(child, parent) in shown.parents.iter().rev() {
            if table.live(parent).is_none()
                && self.get_mut(parent).is_none()
                && (table.get(child).is_some() || self.get_mut(child).is_some())
            {
                self.index_of_slot.resize(self.index_of_slot.len().max(parent.index() + 1), 0);
                self.index_of_slot[parent.index()] = self.entries.len() as u32;
                self.entries.push((parent, None));
            }
        }
    }

    #[inline]
    fn get_mut(&mut self, slot: Slot) -> Option<&mut Option<Space>> {
        let (known, space) =
            self.entries.get_mut(*self.index_of_slot.get(slot.index())? as usize)?;
        (*known == slot).then_some(space)
    }
}

impl Companions {
    /// Places the companion of each child entity relative to its parent.
    pub(super) fn place_children(&mut self, writer: &mut SceneWriter<'_>, interval: &Interval<'_>) {
        self.unshown_parents.collect(interval.from, &self.table);
        for &(child, parent) in &interval.to.parents {
            let Some(above) = self.space_of(writer, interval, parent) else { continue };
            let Some(relative) = interval.relative_placement(child, parent) else { continue };
            let placement = above.placement.then(&relative);
            if !placement.is_finite() {
                continue;
            }
            if let Some((row, _)) = self.table.live(child) {
                let raised = if above.is_raised { placement } else { self.ground.raise(placement) };
                writer.place(row, raised);
            } else if let Some(space) = self.unshown_parents.get_mut(child) {
                *space = Some(Space { placement, ..above });
            }
        }
    }

    fn space_of(
        &mut self,
        writer: &mut SceneWriter<'_>,
        interval: &Interval<'_>,
        parent: Slot,
    ) -> Option<Space> {
        if let Some((row, _)) = self.table.live(parent) {
            return Some(Space {
                placement: writer.row_mut(row).read().placement(),
                is_raised: true,
            });
        }
        self.unshown_parents.get_mut(parent)?.or_else(|| {
            let jumps = interval.teleports.binary_search(&parent).is_ok();
            let placement =
                if jumps { interval.from.placement(parent) } else { interval.placement(parent) };
            Some(Space { placement: placement?, is_raised: false })
        })
    }
}
