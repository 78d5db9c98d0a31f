//! Walking rows in bulk: by bit masks within a block, and in parallel across chunks.

use std::sync::{Mutex, PoisonError};

use crate::workers::{self, Workers};

/// The number of rows in a block. It is the number of bits in the masks that describe one.
pub const BLOCK: usize = 64;
/// The number of rows in a chunk. One thread works on a chunk at a time, and its rows share a
/// list of tracks.
pub const CHUNK: usize = 2048;

/// Below this many rows, waking other threads costs more than they save.
const MIN_PARALLEL_ROWS: usize = 24_000;

/// Splits a row into the index of its chunk and its own index within that chunk.
#[inline]
pub(crate) fn chunk_and_index(row: u32) -> (usize, usize) {
    (row as usize / CHUNK, row as usize % CHUNK)
}

/// Gives a bit for each of a block's rows that passes a test, with no branch on the outcome.
///
/// Neighbours in a crowd do unrelated things, so a branch on what each one does is often
/// mispredicted. The hot loops sort a block into masks first, and then run one kind of work at a time.
#[inline]
pub fn mask_of(tests: impl Iterator<Item = bool>) -> u64 {
    tests.enumerate().fold(0, |mask, (bit, passes)| mask | u64::from(passes) << bit)
}

/// Lists the positions of a mask's set bits, lowest first.
#[inline]
pub fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

/// Runs `work` on each chunk of a column with `rows` in use, on the frame's threads when that pays.
pub fn for_each_chunk<I>(rows: usize, chunks: I, work: impl Fn(I::Item) + Sync + Send)
where
    I: Iterator<Item: Send> + Send,
{
    for_each_chunk_on(&workers::FRAME, rows, chunks, work);
}

/// Runs `work` on each chunk of `rows` entities, on the threads for captures when that pays.
pub fn for_each_capture_chunk<I>(rows: usize, chunks: I, work: impl Fn(I::Item) + Sync + Send)
where
    I: Iterator<Item: Send> + Send,
{
    for_each_chunk_on(&workers::CAPTURE, rows, chunks, work);
}

fn for_each_chunk_on<I>(
    pool: &Workers,
    rows: usize,
    chunks: I,
    work: impl Fn(I::Item) + Sync + Send,
) where
    I: Iterator<Item: Send> + Send,
{
    if rows < MIN_PARALLEL_ROWS || rayon::current_num_threads() == 1 {
        return chunks.for_each(work);
    }
    let queue = Mutex::new(chunks.fuse());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let threads = rayon::current_num_threads().min(rows.div_ceil(CHUNK));
    pool.run(|| workers::fork(threads, &|| std::iter::from_fn(next).for_each(&work)));
}
