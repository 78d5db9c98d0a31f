//! Uploads the changed rows of a page's columns with few copies. A chunk of which most has changed
//! is copied whole, and the rows of any other join one list of patches that the GPU scatters.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::instances::blocks::{BLOCK, CHUNK, bits};
use crate::render::device::binding;
use crate::render::device::staging::Upload;

/// Names a column in a patch's address, as `scatter.wgsl` expects.
#[derive(Clone, Copy)]
pub(super) enum ColumnId {
    Transforms = 0,
    Styles = 1,
    Playheads = 2,
}

/// A new value for one element of a column.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::render) struct Patch {
    pub address: u32,
    pub words: [u32; 6],
}

/// A column of the scene, as the GPU holds it.
pub(super) trait ColumnSource {
    type Element: Pod;
    const ID: ColumnId;

    /// Gives a bit for each row of a block that has changed since the last upload.
    fn changes(&self, block: usize) -> u64;

    /// Gives the value of one row.
    fn row(&mut self, row: usize) -> Self::Element;

    /// Uploads all of `blocks`, to the elements of `target` from `first`.
    fn write_blocks(
        &mut self,
        blocks: Range<usize>,
        upload: &mut Upload<'_>,
        target: &wgpu::Buffer,
        first: usize,
    ) {
        for (block, first) in blocks.zip((first..).step_by(BLOCK)) {
            let values: [_; BLOCK] = std::array::from_fn(|bit| self.row(block * BLOCK + bit));
            upload.write(target, first, &values);
        }
    }
}

/// One page's uploads in one frame.
pub(super) struct PageUpload<'a, 'b> {
    pub upload: &'a mut Upload<'b>,
    pub patches: &'a mut Vec<Patch>,
    pub rows: Range<usize>,
}

impl PageUpload<'_, '_> {
    /// Uploads the rows of `source` that have changed, and all from `first_new` on, to the elements
    /// of `target` from `first`. It returns whether there were any.
    pub fn column<S: ColumnSource>(
        &mut self,
        source: &mut S,
        first_new: usize,
        target: &wgpu::Buffer,
        first: usize,
    ) -> bool {
        let index_of = |row: usize| first + row - self.rows.start;
        let mut write_whole = |source: &mut S, blocks: Range<usize>| {
            let first = index_of(blocks.start * BLOCK);
            source.write_blocks(blocks, self.upload, target, first);
        };
        // The blocks from `first_whole` up to the current chunk wait to be written together.
        let (mut is_any_changed, mut first_whole) = (false, self.rows.start / BLOCK);
        for start in self.rows.clone().step_by(CHUNK) {
            let blocks = start / BLOCK..self.rows.end.min(start + CHUNK) / BLOCK;
            let mut masks = [0; CHUNK / BLOCK];
            for (mask, block) in masks.iter_mut().zip(blocks.clone()) {
                *mask = if block * BLOCK < first_new { source.changes(block) } else { u64::MAX };
            }
            let changed: usize = masks.iter().map(|mask| mask.count_ones() as usize).sum();
            is_any_changed |= changed > 0;
            if 2 * changed >= blocks.len() * BLOCK {
                continue;
            }
            write_whole(source, std::mem::replace(&mut first_whole, blocks.end)..blocks.start);
            for (block, mask) in blocks.zip(masks) {
                for row in bits(mask).map(|bit| block * BLOCK + bit) {
                    let mut patch = Patch {
                        address: (S::ID as u32) << 30 | index_of(row) as u32,
                        words: [0; 6],
                    };
                    bytemuck::bytes_of_mut(&mut patch.words)[..size_of::<S::Element>()]
                        .copy_from_slice(bytemuck::bytes_of(&source.row(row)));
                    self.patches.push(patch);
                }
            }
        }
        write_whole(source, first_whole..self.rows.end / BLOCK);
        is_any_changed
    }

    /// Uploads the patches. It returns their number, and whether their buffer was replaced.
    pub fn finish(self, buffer: &mut wgpu::Buffer) -> (u32, bool) {
        if self.patches.is_empty() {
            return (0, false);
        }
        let (count, words): (_, &[u32]) =
            (self.patches.len() as u32, bytemuck::cast_slice(self.patches));
        let bytes = size_of_val(&count) + size_of_val(words);
        // The number of patches swings from frame to frame, so their buffer shrinks only with its page.
        let replaced = bytes as u64 > buffer.size()
            && binding::resize_to_fit(self.upload.gpu.device(), buffer, "patches", bytes);
        self.upload.write(buffer, 0, &[count]);
        self.upload.write(buffer, 1, words);
        self.patches.clear();
        (count, replaced)
    }
}
