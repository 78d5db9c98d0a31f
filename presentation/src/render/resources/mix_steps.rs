//! Keeps one page's mix steps, by which the GPU plays blends, crossfades and morph weights. A
//! chunk's steps are encoded and uploaded again only when one of its mixed figures has changed.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::animation::encode::GpuMixStep;
use crate::animation::system::Animations;
use crate::instances::blocks::{CHUNK, for_each_chunk};
use crate::render::device::staging::Upload;

#[derive(Default)]
struct ChunkSteps {
    /// These are padded to `capacity` with steps that do nothing.
    steps: Vec<GpuMixStep>,
    /// The chunk has room for this many steps in the page's buffer.
    capacity: usize,
    is_uploaded: bool,
}

#[derive(Default)]
pub(super) struct MixSteps {
    chunks: Vec<ChunkSteps>,
}

impl MixSteps {
    /// Encodes the chunks of `rows` that have changed after the revision `seen`, or all of them if
    /// that is `None`.
    pub fn encode(
        &mut self,
        animations: &Animations,
        rows: Range<usize>,
        epoch: f64,
        seen: Option<u64>,
    ) {
        let (first, known) = (rows.start / CHUNK, self.chunks.len());
        self.chunks.resize_with(rows.len().div_ceil(CHUNK), ChunkSteps::default);
        let is_stale = |index: usize| {
            index >= known
                || seen.is_none_or(|seen| animations.has_mix_changed(first + index, seen))
        };
        let stale = (0..self.chunks.len()).filter(|&index| is_stale(index)).count();
        if stale == 0 {
            return;
        }
        let chunks = self.chunks.iter_mut().enumerate().filter(|&(index, _)| is_stale(index));
        for_each_chunk(stale * CHUNK, chunks, |(index, chunk)| {
            // The lengths of neighbouring lists share a cache line, which threads must not fight over.
            let mut steps = std::mem::take(&mut chunk.steps);
            animations.encode_mixes(first + index, index * CHUNK, epoch, &mut steps);
            (chunk.steps, chunk.is_uploaded) = (steps, false);
        });
        // A chunk that outgrows its room, or leaves most of it empty, moves all those after it.
        let mut is_moved = false;
        for chunk in &mut self.chunks {
            let needed = chunk.steps.len();
            if needed > chunk.capacity || needed <= chunk.capacity / 2 && chunk.capacity > 0 {
                (chunk.capacity, is_moved) = (needed + needed / 8, true);
            }
            chunk.is_uploaded &= !is_moved;
            chunk.steps.resize(chunk.capacity, GpuMixStep::zeroed());
        }
    }

    /// Counts the steps, with their padding.
    pub fn len(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.capacity).sum()
    }

    /// Uploads the chunks that the buffer lacks, which is all of them if it `is_new`. It returns
    /// whether there were any.
    pub fn upload(&mut self, upload: &mut Upload<'_>, buffer: &wgpu::Buffer, is_new: bool) -> bool {
        let (mut first, mut is_any_changed) = (0, false);
        for chunk in &mut self.chunks {
            if !std::mem::replace(&mut chunk.is_uploaded, true) || is_new {
                upload.write(buffer, first, &chunk.steps);
                is_any_changed = true;
            }
            first += chunk.capacity;
        }
        is_any_changed
    }
}
