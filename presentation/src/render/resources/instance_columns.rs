//! Reads the scene's columns in the form that the GPU holds them, and keeps the summary of the
//! rows up to date on the way.

use super::block_summary::BlockSummary;
use super::column_upload::{ColumnId, ColumnSource};
use crate::animation::encode::GpuPlayhead;
use crate::animation::system::Animations;
use crate::instances::blocks::BLOCK;
use crate::instances::changes::Column;
use crate::instances::layout::Style;
use crate::instances::packed_transform::PackedTransform;
use crate::instances::transforms::Transforms;

/// One of the two halves of the transforms.
pub(super) struct TransformHalf<'a> {
    pub transforms: &'a Transforms,
    pub half: usize,
    pub seen: u64,
    pub summary: &'a mut BlockSummary,
    pub scratch: [PackedTransform; BLOCK],
}

impl ColumnSource for TransformHalf<'_> {
    type Element = PackedTransform;
    const ID: ColumnId = ColumnId::Transforms;

    #[inline]
    fn changes(&self, block: usize) -> u64 {
        self.transforms.changes_since(self.half, block, self.seen)
    }

    #[inline]
    fn row(&mut self, row: usize) -> PackedTransform {
        let packed = self.transforms.half_of_row(self.half, row);
        let mirrored = Transforms::mirrored_in(self.half, &[packed]) << (row % BLOCK);
        self.summary.update_transforms(row / BLOCK, self.half, 1 << (row % BLOCK), mirrored);
        packed
    }

    #[inline]
    fn block(&mut self, block: usize, write: impl FnOnce(&[PackedTransform])) {
        let run = self.transforms.half_of_block(self.half, block, &mut self.scratch);
        write(run);
        let mirrored = Transforms::mirrored_in(self.half, run);
        self.summary.update_transforms(block, self.half, u64::MAX, mirrored);
    }
}

pub(super) struct Styles<'a> {
    pub styles: &'a Column<Style>,
    pub seen: u64,
    pub summary: &'a mut BlockSummary,
}

impl ColumnSource for Styles<'_> {
    type Element = Style;
    const ID: ColumnId = ColumnId::Styles;

    #[inline]
    fn changes(&self, block: usize) -> u64 {
        self.styles.changes[block].since(self.seen)
    }

    #[inline]
    fn row(&mut self, row: usize) -> Style {
        self.summary.update_style(row, &self.styles.values[row]);
        self.styles.values[row]
    }
}

pub(super) struct Playheads<'a> {
    pub animations: &'a Animations,
    pub epoch: f64,
    pub seen: u64,
    /// This is raised to the time at which the last of the encoded playheads comes to rest.
    pub moves_until: &'a mut f32,
}

impl ColumnSource for Playheads<'_> {
    type Element = GpuPlayhead;
    const ID: ColumnId = ColumnId::Playheads;

    #[inline]
    fn changes(&self, block: usize) -> u64 {
        self.animations.playhead_changes(block, self.seen)
    }

    #[inline]
    fn row(&mut self, row: usize) -> GpuPlayhead {
        let playhead = self.animations.playhead(row, self.epoch);
        *self.moves_until = self.moves_until.max(playhead.moves_until());
        playhead
    }
}
