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
        let summaries = &mut self.summary.blocks[blocks.clone()];
        let offset = (first * size_of::<PackedTransform>()) as u64;
        upload.write_with(target, offset, blocks.len() * BLOCK_BYTES, |staged| {
            let (whole, rest) =
                staged.into_chunks::<BLOCK_BYTES>().0.into_chunks::<{ CHUNK / BLOCK }>();
            let write = |first: usize,
                         staged: WriteOnly<'_, [[u8; BLOCK_BYTES]]>,
                         summaries: &mut [Block]| {
                let mut scratch = [PackedTransform::ABSENT; BLOCK];
                for ((block, staged), summary) in (first..).zip(staged).zip(summaries) {
                    let run = transforms.half_of_block(half, block, &mut scratch);
                    WriteOnly::<[u8]>::from(staged).copy_from_slice(bytemuck::cast_slice(run));
                    summary.update_transforms(half, u64::MAX, Transforms::mirrored_in(half, run));
                }
            };
            let (of_whole, of_rest) = summaries.as_chunks_mut::<{ CHUNK / BLOCK }>();
            write(blocks.end - of_rest.len(), rest, of_rest);
            // Only an array of a fixed size can go to another thread, and not an iterator of them.
            let mut whole = whole.into_iter();
            let mut chunks: [_; PAGE_ROWS / CHUNK] = std::array::from_fn(|_| whole.next());
            let chunks = chunks.iter_mut().map_while(Option::take).zip(of_whole);
            let firsts = blocks.clone().step_by(CHUNK / BLOCK);
            for_each_chunk(
                blocks.len() * BLOCK,
                firsts.zip(chunks),
                |(first, (staged, summaries))| {
                    write(first, staged.into(), summaries);
                },
            );
        });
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
