//! The table of instances, and the allocation of its rows from a bitmap.

use std::sync::atomic::{AtomicU64, Ordering};

use super::blocks::BLOCK;
use super::changes::Column;
use super::layout::Style;
use super::surfaces::Surfaces;
use super::transforms::Transforms;
use crate::placement::Placement;
use crate::terrain::Terrain;
use crate::terrain::footing::PackedFooting;

/// Holds every column, and records which rows are in use.
#[derive(Debug)]
pub(crate) struct InstanceTable {
    /// This number differs between any two scenes of a process, so that a reader can tell a new one.
    pub serial: u64,
    pub transforms: Transforms,
    pub styles: Column<Style>,
    pub surfaces: Surfaces,
    /// This lifts and tilts the rows, each as its footing says.
    pub terrain: Option<Terrain>,
    /// For each block, a bit for each row in use.
    used: Vec<u64>,
    /// Every block before this one is full.
    first_free_block: usize,
    revision: AtomicU64,
}

impl InstanceTable {
    pub fn new() -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(1);
        Self {
            serial: SERIALS.fetch_add(1, Ordering::Relaxed),
            transforms: Transforms::default(),
            styles: Column::new(),
            surfaces: Surfaces::new(),
            terrain: None,
            used: Vec::new(),
            first_free_block: 0,
            revision: AtomicU64::new(1),
        }
    }

    /// Ends a revision for a reader, which passes the result to [`Changes::since`] next time.
    /// A reader that has seen nothing passes 0.
    pub fn end_revision(&self) -> u64 {
        self.revision.fetch_add(1, Ordering::Relaxed)
    }

    #[inline]
    pub fn revision(&mut self) -> u64 {
        *self.revision.get_mut()
    }

    /// Counts the rows up to the end of the last block in use. Those after it are vacant.
    pub fn extent(&self) -> usize {
        self.used.iter().rposition(|&rows| rows != 0).map_or(0, |last| (last + 1) * BLOCK)
    }

    /// Makes room for this many rows in all.
    pub fn reserve(&mut self, rows: usize) {
        let more = rows.next_multiple_of(BLOCK).saturating_sub(self.styles.values.len());
        self.transforms.reserve(more);
        self.styles.values.reserve(more);
    }

    /// Takes the lowest free row, which keeps a shrinking crowd packed at the front.
    pub fn allocate(&mut self, placement: Placement) -> u32 {
        let revision = self.revision();
        self.first_free_block +=
            self.used[self.first_free_block..].iter().take_while(|&&rows| rows == u64::MAX).count();
        if self.first_free_block == self.used.len() {
            self.used.push(0);
            self.transforms.push_block(revision);
            self.styles.push_block(Style::VACANT, revision);
        }
        let bit = self.used[self.first_free_block].trailing_ones();
        self.used[self.first_free_block] |= 1 << bit;
        let row = (self.first_free_block * BLOCK) as u32 + bit;
        *self.style_mut(row) = Style::DEFAULT;
        self.place(row, placement);
        row
    }

    pub fn free(&mut self, row: u32) {
        let block = row as usize / BLOCK;
        self.used[block] &= !(1 << (row as usize % BLOCK));
        self.first_free_block = self.first_free_block.min(block);
        *self.style_mut(row) = Style::VACANT;
        let revision = self.revision();
        self.surfaces.clear(row, revision);
        self.stop_following(row);
        // The renderer doubles its draws while any row is mirrored, even a vacant one.
        if self.placement(row).scale.is_negative_bitmask() != 0 {
            self.transforms.place(row, Placement::IDENTITY, revision);
        }
    }

    /// Moves all that a row holds to the lowest free row, and returns that.
    pub fn relocate(&mut self, from: u32) -> u32 {
        let (to, style) = (self.allocate(self.transforms.placement(from)), *self.style(from));
        *self.style_mut(to) = style;
        let revision = self.revision();
        self.transforms.copy_row(from, to, revision);
        self.surfaces.copy_row(from, to, revision);
        self.free(from);
        to
    }

    /// Gives back the memory of the blocks past the last in use.
    pub fn shrink(&mut self) {
        let blocks = self.extent() / BLOCK;
        self.used.truncate(blocks);
        self.used.shrink_to_fit();
        self.first_free_block = self.first_free_block.min(blocks);
        self.transforms.shrink(blocks);
        self.styles.shrink(blocks);
        self.surfaces.shrink();
    }

    /// Gives where a row is drawn, which takes in the terrain.
    #[inline]
    pub fn placement(&self, row: u32) -> Placement {
        let placement = self.transforms.placement(row);
        match &self.terrain {
            Some(terrain) => terrain.support(placement, self.style(row).footing),
            None => placement,
        }
    }

    /// Gives the translation and the vertical scale of [`placement`](Self::placement), for less work.
    #[cfg(feature = "render")]
    #[inline]
    pub fn origin_and_height(&self, row: u32) -> (glam::Vec3, f32) {
        let (origin, height) = self.transforms.origin_and_height(row);
        let Some(terrain) = &self.terrain else { return (origin, height) };
        let footing = self.style(row).footing;
        if footing.in_effect() == crate::terrain::footing::Footing::Tilt {
            return (self.placement(row).translation, height);
        }
        (origin.with_y(terrain.lift(origin.y, terrain.height(origin.x, origin.z), footing)), height)
    }

    /// Gives a box that holds a row's origin until the ticks change, and its largest scale in that
    /// time. It allows for any height of the terrain, which is cheaper than reading that.
    #[cfg(feature = "render")]
    #[inline(always)]
    pub fn swept(&self, row: usize) -> ([glam::Vec3; 2], f32) {
        let ([mut min, mut max], scale) = self.transforms.swept(row);
        if let Some(terrain) = &self.terrain {
            let (footing, [lowest, highest]) =
                (self.styles.values[row].footing, terrain.field.range);
            (min.y, max.y) =
                (terrain.lift(min.y, lowest, footing), terrain.lift(max.y, highest, footing));
        }
        ([min, max], scale)
    }

    #[inline]
    pub fn change_footing(
        &mut self,
        row: u32,
        change: impl FnOnce(PackedFooting) -> PackedFooting,
    ) {
        let footing = change(self.style(row).footing);
        if footing != self.style(row).footing {
            self.style_mut(row).footing = footing;
        }
    }

    /// Sets a row's world placement. One that is not finite hides the row and is not kept.
    #[inline]
    pub fn place(&mut self, row: u32, placement: Placement) {
        let finite = placement.is_finite();
        self.set_flag(row, Style::MISPLACED, !finite);
        let (kept, revision) =
            (if finite { placement } else { self.transforms.placement(row) }, self.revision());
        self.transforms.place(row, kept, revision);
    }

    /// Leaves a row where it is now, whatever its slot does from here on.
    pub fn stop_following(&mut self, row: u32) {
        let revision = self.revision();
        self.transforms.stop_following(row, revision);
    }

    #[inline]
    pub fn style(&self, row: u32) -> &Style {
        &self.styles.values[row as usize]
    }

    #[inline]
    pub fn style_mut(&mut self, row: u32) -> &mut Style {
        let revision = self.revision();
        self.styles.write(row, revision)
    }

    #[inline]
    pub fn has_flag(&self, row: u32, flag: u8) -> bool {
        self.style(row).flags & flag != 0
    }

    #[inline]
    pub fn set_flag(&mut self, row: u32, flag: u8, on: bool) {
        if self.has_flag(row, flag) != on {
            self.style_mut(row).flags ^= flag;
        }
    }
}
