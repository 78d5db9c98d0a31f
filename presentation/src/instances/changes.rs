//! Change tracking with dirty bits, so that a renderer uploads only the rows that were written.
//!
//! Writes are stamped with a revision number. Each reader remembers the last revision that it saw,
//! so any number of renderers can read one scene without writing to it.

use super::blocks::BLOCK;

/// Records which rows of one block were written, and in which revision.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Changes {
    /// The last revision in which any row was written.
    revision: u64,
    /// The last revision before `revision` in which any row was written.
    previous_revision: u64,
    /// A bit for each row that was written in `revision`.
    dirty: u64,
}

impl Changes {
    /// Records that the rows in the mask `rows` were written in `revision`.
    #[inline]
    pub fn mark(&mut self, rows: u64, revision: u64) {
        if rows == 0 {
            return;
        }
        if self.revision != revision {
            *self = Self { revision, previous_revision: self.revision, dirty: 0 };
        }
        self.dirty |= rows;
    }

    /// Gives a bit for each row that may have been written after the revision `seen`.
    #[inline]
    pub fn since(&self, seen: u64) -> u64 {
        if self.previous_revision > seen {
            u64::MAX
        } else if self.revision > seen {
            self.dirty
        } else {
            0
        }
    }
}

/// One value for each row, and a record of writes for each block. It always holds whole blocks.
#[derive(Debug)]
pub(crate) struct Column<T> {
    pub values: Vec<T>,
    pub changes: Vec<Changes>,
}

impl<T: Copy> Column<T> {
    pub(super) fn new() -> Self {
        Self { values: Vec::new(), changes: Vec::new() }
    }

    /// Appends a block whose rows all hold `vacant` and count as written.
    pub(super) fn push_block(&mut self, vacant: T, revision: u64) {
        self.values.extend([vacant; BLOCK]);
        self.changes.push(Changes { revision, previous_revision: 0, dirty: u64::MAX });
    }

    /// Drops the blocks past this many, with their memory.
    pub(super) fn shrink(&mut self, blocks: usize) {
        self.values.truncate(blocks * BLOCK);
        self.values.shrink_to_fit();
        self.changes.truncate(blocks);
        self.changes.shrink_to_fit();
    }

    /// Marks a row as written in `revision`, and gives its value to change.
    #[inline]
    pub(super) fn write(&mut self, row: u32, revision: u64) -> &mut T {
        let row = row as usize;
        self.changes[row / BLOCK].mark(1 << (row % BLOCK), revision);
        &mut self.values[row]
    }
}
