//! Reads the scene's columns in the form that the GPU holds them, and keeps the summary of the
//! rows up to date on the way.

use std::ops::Range;

use wgpu::WriteOnly;

use super::block_summary::{Block, BlockSummary};
use super::column_upload::{ColumnId, ColumnSource};
use crate::animation::encode::GpuPlayhead;
use crate::animation::system::Animations;
use crate::instances::blocks::{BLOCK, CHUNK, for_each_chunk};
use crate::instances::changes::Column;
use crate::instances::layout::Style;
use crate::instances::packed_transform::PackedTransform;
use crate::instances::transforms::Transforms;
use crate::render::device::staging::Upload;
use crate::render::layout::PAGE_ROWS;

const BLOCK_BYTES: usize = BLOCK * size_of::<PackedTransform>();

/// One of the two halves of the transforms.
pub(super) struct TransformHalf<'a> {
    pub transforms: &'a Transforms,
    pub half: usize,
    pub seen: u64,
    pub summary: &'a mut BlockSummary,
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
        self.summary.blocks[row / BLOCK].update_transforms(self.half, 1 << (row % BLOCK), mirrored);
        packed
    }

    /// This is most of what a tick uploads, so several threads write it.
    fn write_blocks(
        &mut self,
        blocks: Range<usize>,
        upload: &mut Upload<'_>,
        target: &wgpu::Buffer,
        first: usize,
    ) {
        if blocks.is_empty() {
            return;
        }
        let (transforms, half) = (self.transforms, self.half);
        let (summaries, last_summaries) =
            self.summary.blocks[blocks.clone()].as_chunks_mut::<{ CHUNK / BLOCK }>();
        let offset = (first * size_of::<PackedTransform>()) as u64;
        upload.write_with(target, offset, blocks.len() * BLOCK_BYTES, |staged| {
            let (whole, last) = staged.into_chunks::<{ CHUNK / BLOCK * BLOCK_BYTES }>();
            stage(transforms, half, blocks.end - last_summaries.len(), last, last_summaries);
            // Mapped memory can go to another thread as an array, but not as a slice of arrays.
            let mut whole = whole.into_iter();
            let mut chunks: [_; PAGE_ROWS / CHUNK] = std::array::from_fn(|_| whole.next());
            let chunks = chunks.iter_mut().map_while(Option::take).zip(summaries);
            let work = blocks.clone().step_by(CHUNK / BLOCK).zip(chunks);
            for_each_chunk(blocks.len() * BLOCK, work, |(first, (staged, summaries))| {
                stage(transforms, half, first, staged.into(), summaries);
            });
        });
    }
}

/// Copies one half of the blocks from `first` on into staging memory, and updates their summaries.
fn stage(
    transforms: &Transforms,
    half: usize,
    first: usize,
    mut staged: WriteOnly<'_, [u8]>,
    summaries: &mut [Block],
) {
    let summarise = |summary: &mut Block, run: &[PackedTransform]| {
        summary.update_transforms(half, u64::MAX, Transforms::mirrored_in(half, run));
    };
    // One long copy is faster than many short ones.
    if let Some(run) = transforms.contiguous_half(half, first..first + summaries.len()) {
        staged.copy_from_slice(bytemuck::cast_slice(run));
        return summaries
            .iter_mut()
            .zip(run.chunks(BLOCK))
            .for_each(|(it, run)| summarise(it, run));
    }
    let mut scratch = [PackedTransform::ABSENT; BLOCK];
    for (index, summary) in summaries.iter_mut().enumerate() {
        let run = transforms.half_of_block(half, first + index, &mut scratch);
        let bytes = index * BLOCK_BYTES..(index + 1) * BLOCK_BYTES;
        staged.slice(bytes).copy_from_slice(bytemuck::cast_slice(run));
        summarise(summary, run);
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
