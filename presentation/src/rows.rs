//! The packed per-node data that the renderer uploads. Each node has one row in every column.

use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec3A, Vec4};

use crate::Placement;

/// Rows whose changes are tracked together, one bit each.
pub(crate) const BLOCK: usize = 64;
/// Rows that one thread works on at a time, and that share a list of tracks.
pub(crate) const CHUNK: usize = 2048;

/// A node's placement in the world.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Spot {
    pub translation: [f32; 3],
    pub rotation: [f32; 4],
    pub scale: [f32; 3],
}

impl Spot {
    /// Says whether the new placement differs, with no branch.
    #[inline]
    pub fn replace(&mut self, new: &Placement) -> bool {
        let old = Placement::from(std::mem::replace(self, (*new).into()));
        let moved = Vec3A::from(old.translation).cmpne(new.translation.into())
            | Vec3A::from(old.scale).cmpne(new.scale.into());
        moved.any() | Vec4::from(old.rotation).cmpne(new.rotation.into()).any()
    }
}

impl From<Placement> for Spot {
    #[inline]
    fn from(from: Placement) -> Self {
        Self {
            translation: from.translation.into(),
            rotation: from.rotation.into(),
            scale: from.scale.into(),
        }
    }
}

impl From<Spot> for Placement {
    #[inline]
    fn from(from: Spot) -> Self {
        Self {
            translation: Vec3::from(from.translation),
            rotation: Quat::from_array(from.rotation),
            scale: Vec3::from(from.scale),
        }
    }
}

/// How a node is drawn. It changes rarely.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Style {
    /// An index into the wardrobe, or `NO_OUTFIT`.
    pub outfit: u32,
    /// An sRGB factor on the tinted primitives, then the whole figure's opacity.
    pub tint: [u8; 4],
    /// An sRGB colour that the lit figure is mixed towards, then how far.
    pub flash: [u8; 4],
    /// A second opacity, which exits own. The two are multiplied.
    pub fade: u8,
    pub flags: u8,
    pub unused: [u8; 2],
}

impl Style {
    pub const NO_OUTFIT: u32 = u32::MAX;

    pub const HIDDEN: u8 = 1;
    pub const PARENT_HIDDEN: u8 = 2;
    /// Its placement is not finite, or it has none.
    pub const MISPLACED: u8 = 4;
    /// Nothing of a node is drawn or heard while it has any of these.
    pub const UNSEEN: u8 = Self::HIDDEN | Self::PARENT_HIDDEN | Self::MISPLACED | Self::DOOMED;
    /// It shows an entity, or is the body of one.
    pub const COMPANION: u8 = 8;
    /// Its entity has died, so picking skips it.
    pub const LEAVING: u8 = 16;
    /// It goes at the next safe point.
    pub const DOOMED: u8 = 32;

    pub const PLAIN: Self = Self {
        outfit: Self::NO_OUTFIT,
        tint: [255; 4],
        flash: [0; 4],
        fade: 255,
        flags: 0,
        unused: [0; 2],
    };
    pub const VACANT: Self = Self { flags: Self::MISPLACED, ..Self::PLAIN };

    #[inline]
    pub fn is_live_companion(&self) -> bool {
        self.flags & (Self::COMPANION | Self::LEAVING) == Self::COMPANION
    }

    #[inline]
    pub fn is_seen(&self) -> bool {
        self.flags & Self::UNSEEN == 0
    }
}

/// What poses a figure: nothing, one clip, or a run of tracks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Pose {
    /// `REST`, a clip's index, or `MIXED` plus the number of tracks.
    pub what: u32,
    /// The bits of the clip's time in seconds, or the first track's index in its chunk's list.
    pub at: u32,
}

impl Pose {
    pub const REST: Self = Self { what: 0x7fff_ffff, at: 0 };
    pub const MIXED: u32 = 0x8000_0000;
}

/// One clip's share of a mixed pose, or one morph weight set from code.
///
/// A bone's local placement is the weighted sum over the clip tracks, rotations brought to the
/// side of the sum so far and normalised at the end. A track's weight on a bone goes from
/// `weights[0]` to `weights[1]` with the outfit's mask. Morphs use `weights[0]`, and then morph
/// tracks replace what the clips gave. There is always at least one clip track, and those come first.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Track {
    /// A clip's index, `Pose::REST.what`, or `MORPH` plus a morph's index.
    pub what: u32,
    /// The clip's time in seconds, within its length, or the morph's weight.
    pub at: f32,
    /// Out of 65,535. Each lane sums to that over the clip tracks, give or take rounding.
    pub weights: [u16; 2],
}

impl Track {
    pub const MORPH: u32 = 0x8000_0000;
}

/// Which rows of a block were written, and when.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Changes {
    revision: u64,
    /// The last revision before `revision` in which any row was written.
    earlier: u64,
    rows: u64,
}

impl Changes {
    #[inline]
    pub fn mark(&mut self, rows: u64, revision: u64) {
        if rows == 0 {
            return;
        }
        if self.revision != revision {
            *self = Self { revision, earlier: self.revision, rows: 0 };
        }
        self.rows |= rows;
    }

    /// A bit for each row that may have been written after `seen`.
    #[inline]
    pub fn since(&self, seen: u64) -> u64 {
        if self.earlier > seen {
            u64::MAX
        } else if self.revision > seen {
            self.rows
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
    fn new() -> Self {
        Self { values: Vec::new(), changes: Vec::new() }
    }

    fn grow(&mut self, vacant: T, revision: u64) {
        self.values.extend([vacant; BLOCK]);
        self.changes.push(Changes { revision, earlier: 0, rows: u64::MAX });
    }

    #[inline]
    fn write(&mut self, row: u32, revision: u64) -> &mut T {
        let row = row as usize;
        self.changes[row / BLOCK].mark(1 << (row % BLOCK), revision);
        &mut self.values[row]
    }
}

/// Every column, and which rows are in use.
#[derive(Debug)]
pub(crate) struct Rows {
    /// Differs between any two scenes of a process, so that a reader can tell a new one.
    pub serial: u64,
    pub spots: Column<Spot>,
    pub styles: Column<Style>,
    pub poses: Column<Pose>,
    /// For each chunk, the tracks that its mixed poses point into. Made anew every frame.
    pub tracks: Vec<Vec<Track>>,
    /// For each block, a bit for each row in use.
    used: Vec<u64>,
    /// Every block before this one is full.
    first_gap: usize,
    revision: AtomicU64,
}

impl Rows {
    pub fn new() -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(1);
        Self {
            serial: SERIALS.fetch_add(1, Ordering::Relaxed),
            spots: Column::new(),
            styles: Column::new(),
            poses: Column::new(),
            tracks: Vec::new(),
            used: Vec::new(),
            first_gap: 0,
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

    /// The rows up to the end of the last block in use. Those after it are vacant.
    pub fn span(&self) -> usize {
        self.used.iter().rposition(|&rows| rows != 0).map_or(0, |last| (last + 1) * BLOCK)
    }

    /// Makes room for this many rows in all.
    pub fn reserve(&mut self, rows: usize) {
        let more = rows.next_multiple_of(BLOCK).saturating_sub(self.spots.values.len());
        self.spots.values.reserve(more);
        self.styles.values.reserve(more);
        self.poses.values.reserve(more);
    }

    /// Takes the lowest free row, which keeps a shrinking crowd packed at the front.
    pub fn take(&mut self, placement: Placement) -> u32 {
        let revision = self.revision();
        self.first_gap +=
            self.used[self.first_gap..].iter().take_while(|&&rows| rows == u64::MAX).count();
        if self.first_gap == self.used.len() {
            self.used.push(0);
            self.spots.grow(Placement::IDENTITY.into(), revision);
            self.styles.grow(Style::VACANT, revision);
            self.poses.grow(Pose::REST, revision);
            self.tracks.resize_with(self.poses.values.len().div_ceil(CHUNK), Vec::new);
        }
        let bit = self.used[self.first_gap].trailing_ones();
        self.used[self.first_gap] |= 1 << bit;
        let row = (self.first_gap * BLOCK) as u32 + bit;
        *self.style_mut(row) = Style::PLAIN;
        self.place(row, placement);
        row
    }

    pub fn release(&mut self, row: u32) {
        let block = row as usize / BLOCK;
        self.used[block] &= !(1 << (row as usize % BLOCK));
        self.first_gap = self.first_gap.min(block);
        *self.style_mut(row) = Style::VACANT;
    }

    #[inline]
    pub fn placement(&self, row: u32) -> Placement {
        self.spots.values[row as usize].into()
    }

    /// A placement that is not finite hides the row and is not kept.
    #[inline]
    pub fn place(&mut self, row: u32, placement: Placement) {
        let finite = placement.is_finite();
        self.set_flag(row, Style::MISPLACED, !finite);
        if finite && self.spots.values[row as usize] != placement.into() {
            let revision = self.revision();
            *self.spots.write(row, revision) = placement.into();
        }
    }

    pub fn set_pose(&mut self, row: u32, pose: Pose) {
        let revision = self.revision();
        *self.poses.write(row, revision) = pose;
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

/// A bit for each of a block's rows that passes a test, with no branch on the outcome.
///
/// Neighbours in a crowd do unrelated things, so a branch on what each one does is often guessed
/// wrong. The hot loops sort a block into masks first, and then run one kind of work at a time.
#[inline]
pub(crate) fn mask_of(tests: impl Iterator<Item = bool>) -> u64 {
    tests.enumerate().fold(0, |mask, (bit, passes)| mask | u64::from(passes) << bit)
}

/// The set bits of a mask, lowest first.
#[inline]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

/// Below this many rows, waking other threads costs more than they save.
const FEWEST_FOR_THREADS: usize = 24_000;

/// Runs `work` on each chunk of a column with `rows` in use, on rayon's threads when that pays.
pub(crate) fn for_each_chunk<I>(rows: usize, chunks: I, work: impl Fn(I::Item) + Sync + Send)
where
    I: Iterator<Item: Send> + Send,
{
    use rayon::iter::{ParallelBridge, ParallelIterator};
    if rows < FEWEST_FOR_THREADS || rayon::current_num_threads() == 1 {
        chunks.for_each(work);
    } else {
        chunks.par_bridge().for_each(work);
    }
}
