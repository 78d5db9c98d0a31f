//! Snapshot interpolation: finding where an entity is between the two captures around the clock.

use throng_presentation::Placement;
use throng_presentation::writer::{Slot, interpolate};

use crate::capture::contents::Contents;

/// The two captures around the clock. When the next one has not come, both are the same.
#[derive(Clone, Copy)]
pub(crate) struct Interval<'a> {
    pub from: &'a Contents,
    pub to: &'a Contents,
    /// The slots that jump at the end of the interval, and so must stand still until then.
    pub teleports: &'a [Slot],
    /// How far the clock is from `from` to `to`, from 0 to 1.
    pub fraction: f32,
}

impl<'a> Interval<'a> {
    /// Ignores `next` unless it directly follows `from`.
    pub(super) fn new(from: &'a Contents, next: Option<&'a Contents>, time: f64) -> Self {
        let Some(to) = next.filter(|next| next.stamp.follows(&from.stamp)) else {
            return Self { from, to: from, teleports: &[], fraction: 0.0 };
        };
        let fraction = (time - from.stamp.time) / (to.stamp.time - from.stamp.time);
        Self { from, to, teleports: &to.teleports, fraction: fraction.clamp(0.0, 1.0) as f32 }
    }

    /// Where a slot's entity is in the world, if it can be drawn.
    #[inline]
    pub fn placement(&self, slot: Slot) -> Option<Placement> {
        let from = self.from.transforms.get(slot.index())?;
        match self.to.transforms.get(slot.index()) {
            Some(to) if from.is_uniform() && to.is_uniform() => {
                Some(from.interpolate(to, self.fraction))
            }
            _ => self.placement_slow(slot),
        }
    }

    /// Handles a transform that is absent or unevenly scaled at either end.
    #[inline(never)]
    fn placement_slow(&self, slot: Slot) -> Option<Placement> {
        let from = self.from.placement(slot)?;
        Some(self.to.placement(slot).map_or(from, |to| interpolate(&from, &to, self.fraction)))
    }

    /// Where a child is relative to its parent. Interpolating on the parent's axes keeps the child
    /// in its place on a parent that turns.
    pub fn relative_placement(&self, child: Slot, parent: Slot) -> Option<Placement> {
        let relative = |capture: &Contents| {
            Some(capture.placement(child)?.relative_to(&capture.placement(parent)?))
        };
        let from = relative(self.from)?;
        let to = relative(self.to).filter(|_| self.to.teleports.binary_search(&child).is_err());
        Some(to.map_or(from, |to| interpolate(&from, &to, self.fraction)))
    }
}
