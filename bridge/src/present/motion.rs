//! Moving every live companion to the clock's time, one way: from captures to the scene.

use std::collections::BTreeSet;

use throng_presentation::{
    Placement,
    writer::{Row, SceneWriter},
};

use super::events::describe;
use super::{Bridge, Ground};
use crate::capture::Contents;
use crate::capture::packed_transform::between;

/// The slots whose entities have been reported for a transform that cannot be drawn.
#[derive(Debug, Default)]
pub(super) struct Misplaced {
    warned: BTreeSet<u32>,
}

impl Misplaced {
    #[inline]
    pub fn forget(&mut self, slot: u32) {
        self.warned.remove(&slot);
    }
}

pub(super) const NOWHERE: Placement = Placement::at(f32::NAN, 0.0, 0.0);

/// Where the ground function gives no finite height, the ground is at 0.
#[inline]
pub(super) fn grounded(ground: &Option<Ground>, mut placement: Placement) -> Placement {
    if let Some(height) = ground {
        let raised =
            placement.translation.y + height(placement.translation.x, placement.translation.z);
        if raised.is_finite() {
            placement.translation.y = raised;
        }
    }
    placement
}

/// The two captures around the clock.
#[derive(Clone, Copy)]
struct Interval<'a> {
    from: &'a Contents,
    to: &'a Contents,
    share: f32,
}

impl Interval<'_> {
    #[inline]
    fn placement(&self, slot: u32) -> Option<Placement> {
        let from = self.from.spots.get(slot as usize)?;
        match self.to.spots.get(slot as usize) {
            Some(to) if from.is_plain() && to.is_plain() => Some(from.toward(to, self.share)),
            _ => self.unusual_placement(slot),
        }
    }

    #[inline(never)]
    fn unusual_placement(&self, slot: u32) -> Option<Placement> {
        let from = self.from.placement(slot)?;
        Some(self.to.placement(slot).map_or(from, |to| between(&from, &to, self.share)))
    }

    /// Interpolating on the parent's axes keeps a rider in its seat while the mount turns.
    fn relative_placement(&self, child: u32, parent: u32) -> Option<Placement> {
        let relative = |capture: &Contents| {
            Some(capture.placement(child)?.relative_to(&capture.placement(parent)?))
        };
        let from = relative(self.from)?;
        let to = relative(self.to).filter(|_| self.to.teleports.binary_search(&child).is_err());
        Some(to.map_or(from, |to| between(&from, &to, self.share)))
    }
}

impl Bridge {
    pub(super) fn place_companions(&mut self, time: f64) {
        let Self { scene, cast, ground, shown, ahead, misplaced, .. } = self;
        let Some(from) = shown.as_ref().map(|shown| &shown.contents) else { return };
        let next =
            ahead.front().map(|next| &next.contents).filter(|next| next.stamp.follows(&from.stamp));
        let share = next.map_or(0.0, |next| {
            ((time - from.stamp.time) / (next.stamp.time - from.stamp.time)).clamp(0.0, 1.0) as f32
        });
        let interval = Interval { from, to: next.unwrap_or(from), share };

        let slots = cast.slot_of_row.as_slice();
        if ground.is_some() {
            SceneWriter::new(scene, time)
                .place_all(slots, |slot| Some(grounded(ground, interval.placement(slot.get())?)));
        } else {
            SceneWriter::new(scene, time).place_all(slots, |slot| interval.placement(slot.get()));
        }
        for &slot in next.map_or(&[][..], |next| &next.teleports) {
            if let (Some((row, _)), Some(before)) = (cast.live(slot), from.placement(slot)) {
                SceneWriter::new(scene, time).place(Row::new(row), grounded(ground, before));
            }
        }
        for &slot in &misplaced.warned {
            if let Some((row, _)) = cast.live(slot) {
                let now = from.placement(slot).map(|_| {
                    SceneWriter::new(scene, time).into_row_mut(Row::new(row)).read().placement()
                });
                SceneWriter::new(scene, time).place(Row::new(row), now.unwrap_or(NOWHERE));
            }
        }
        for &(child, parent) in &interval.to.mounts {
            if let (Some((row, _)), Some((mount, _))) = (cast.live(child), cast.live(parent))
                && let Some(relative) = interval.relative_placement(child, parent)
            {
                let seated = SceneWriter::new(scene, time)
                    .into_row_mut(Row::new(mount))
                    .read()
                    .placement()
                    .then(&relative);
                if seated.is_finite() {
                    SceneWriter::new(scene, time).place(Row::new(row), seated);
                }
            }
        }
    }

    pub(super) fn note_misplaced(&mut self, contents: &Contents) {
        for &slot in &contents.broken {
            if let Some(seat) = self.cast.seat(slot).filter(|_| self.misplaced.warned.insert(slot))
            {
                let visual = self.kinds.list[seat.kind as usize].name;
                self.events.warn(format!(
                    "{} (\"{visual}\") has NaN or infinity in its transform, so it is hidden",
                    describe(seat.id)
                ));
            }
        }
    }
}
