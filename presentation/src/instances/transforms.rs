//! Where each row is in the world. A row either has a placement of its own, or *follows* a slot:
//! it is then interpolated between two ticks, by the GPU in every frame and by the CPU when asked.

use std::sync::Arc;

use super::blocks::{BLOCK, CHUNK, bits, for_each_chunk};
use super::changes::Changes;
use super::indices::Slot;
use super::own_placements::{OwnBlock, OwnBlockPool, OwnPlacement};
use super::packed_transform::PackedTransform;
use crate::placement::Placement;

/// The transform of every slot at one tick. The scene shares it with the capture that it came in.
pub type Tick = Arc<Vec<PackedTransform>>;

/// When two of this many rows at the start of a block have moved, the others are taken to have moved too.
const SAMPLED_ROWS: usize = 4;

#[derive(Debug, Default)]
struct Block {
    /// This has a bit for each row that has a slot.
    with_slot: u64,
    /// This has a bit for each of those that has not been placed since the ticks were last set.
    following: u64,
    /// These record the writes to each of the two halves.
    changes: [Changes; 2],
    /// This is `None` only while every row follows.
    own: Option<OwnBlock>,
    /// Whether the ticks have been set since the block was added.
    has_followed: bool,
}

impl Block {
    #[inline]
    fn mark(&mut self, rows: u64, revision: u64) {
        self.changes.iter_mut().for_each(|changes| changes.mark(rows, revision));
    }
}

/// Which two of the halves the following rows lie between.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Between {
    pub from: usize,
    pub to: usize,
    pub fraction: f32,
}

/// The placements of all rows. To the GPU they are two columns of 24 bytes, the *halves*. A row
/// that follows has one tick in each half, and a new tick replaces the older one. Any other row
/// has its own placement spread over both.
#[derive(Debug, Default)]
pub(crate) struct Transforms {
    pool: OwnBlockPool,
    slots: Vec<Slot>,
    blocks: Vec<Block>,
    ticks: [Tick; 2],
    between: Between,
}

impl Transforms {
    pub(super) fn reserve(&mut self, more: usize) {
        self.blocks.reserve(more / BLOCK);
        self.slots.reserve(more);
    }

    pub(super) fn push_block(&mut self, revision: u64) {
        self.slots.extend([Slot::NONE; BLOCK]);
        let mut own = self.pool.take();
        own.fill(OwnPlacement::IDENTITY);
        let mut block = Block { own: Some(own), ..Block::default() };
        block.mark(u64::MAX, revision);
        self.blocks.push(block);
        self.pool.reserve(self.blocks.len());
    }

    /// Drops the blocks past this many, with their memory.
    pub(super) fn shrink(&mut self, blocks: usize) {
        self.pool = OwnBlockPool::default();
        self.pool.reserve(blocks);
        self.slots.truncate(blocks * BLOCK);
        self.slots.shrink_to_fit();
        self.blocks.truncate(blocks);
        self.blocks.shrink_to_fit();
    }

    /// Gives a row that has no slot the placement of another, and its slot if it has one.
    pub(super) fn copy_row(&mut self, from: u32, to: u32, revision: u64) {
        self.place(to, self.placement(from), revision);
        if self.slots[from as usize] != Slot::NONE {
            self.set_slot(to, self.slots[from as usize]);
        }
    }

    /// Works out where a row is now.
    #[inline]
    pub fn placement(&self, row: u32) -> Placement {
        match self.ends(row as usize) {
            Some([from, to]) => from.interpolate(to, self.between.fraction),
            None => self.own(row as usize).into(),
        }
    }

    #[inline]
    fn own(&self, row: usize) -> OwnPlacement {
        self.blocks[row / BLOCK].own.as_ref().map_or(OwnPlacement::IDENTITY, |own| own[row % BLOCK])
    }

    /// Gives the transforms between which a row is, if it follows a slot that has them.
    #[inline(always)]
    fn ends(&self, row: usize) -> Option<[&PackedTransform; 2]> {
        if self.blocks[row / BLOCK].following & 1 << (row % BLOCK) == 0 {
            return None;
        }
        let at = |half: usize| {
            self.ticks[half].get(self.slots[row].index()).filter(|packed| packed.is_uniform())
        };
        let from = at(self.between.from)?;
        Some([from, at(self.between.to).unwrap_or(from)])
    }

    /// Gives a row a finite placement of its own. If it has a slot, it follows that again when
    /// the ticks are next set.
    #[inline]
    pub(super) fn place(&mut self, row: u32, placement: Placement, revision: u64) {
        let (block, bit) = (&mut self.blocks[row as usize / BLOCK], 1 << (row as usize % BLOCK));
        let own = block.own.get_or_insert_with(|| self.pool.take());
        let old = std::mem::replace(&mut own[row as usize % BLOCK], placement.into());
        if block.following & bit != 0 || old != placement.into() {
            block.following &= !bit;
            block.mark(bit, revision);
        }
    }

    /// Gives a row the slot that it follows once the ticks are next set.
    pub fn set_slot(&mut self, row: u32, slot: Slot) {
        self.slots[row as usize] = slot;
        self.blocks[row as usize / BLOCK].with_slot |= 1 << (row as usize % BLOCK);
    }

    pub(super) fn stop_following(&mut self, row: u32, revision: u64) {
        if self.slots[row as usize] != Slot::NONE {
            self.place(row, self.placement(row), revision);
            self.slots[row as usize] = Slot::NONE;
            self.blocks[row as usize / BLOCK].with_slot &= !(1 << (row as usize % BLOCK));
        }
    }

    /// Makes every row that has a slot follow it between two ticks.
    pub fn follow(&mut self, from: &Tick, to: &Tick, fraction: f32, revision: u64) {
        let half_of = |ticks: &[Tick; 2], tick| ticks.iter().position(|it| Arc::ptr_eq(it, tick));
        let from = half_of(&self.ticks, from).unwrap_or_else(|| {
            let kept = half_of(&self.ticks, to).unwrap_or(self.between.to);
            self.replace_tick(1 - kept, from, revision)
        });
        let to =
            half_of(&self.ticks, to).unwrap_or_else(|| self.replace_tick(1 - from, to, revision));
        self.between = Between { from, to, fraction };
        let has_transform =
            |slot: &Slot| self.ticks[from].get(slot.index()).is_some_and(|it| it.is_uniform());
        for (block, slots) in self.blocks.iter_mut().zip(self.slots.chunks(BLOCK)) {
            // A block that had a row placed in the last frame is likely to in this one too.
            let is_new = !std::mem::replace(&mut block.has_followed, true);
            let is_settled = if is_new { block.with_slot } else { block.following } == u64::MAX;
            if let Some(own) = block.own.take_if(|_| is_settled && slots.iter().all(has_transform))
            {
                self.pool.put(own, is_new);
            }
            block.mark(block.with_slot & !block.following, revision);
            block.following = block.with_slot;
        }
    }

    /// Puts a tick in a half, marks the rows for which that changes anything, and returns the half.
    fn replace_tick(&mut self, half: usize, new: &Tick, revision: u64) -> usize {
        let old = std::mem::replace(&mut self.ticks[half], new.clone());
        let chunks = self.blocks.chunks_mut(CHUNK / BLOCK).zip(self.slots.chunks(CHUNK));
        for_each_chunk(self.slots.len(), chunks, |(blocks, slots)| {
            let has_moved = |slot: &Slot| old.get(slot.index()) != new.get(slot.index());
            // Rows spread over the chunk show whether all of it is on the move.
            if slots.len() == CHUNK && slots.iter().step_by(CHUNK / SAMPLED_ROWS + 1).all(has_moved)
            {
                blocks.iter_mut().for_each(|it| it.changes[half].mark(it.following, revision));
                return;
            }
            for (block, slots) in blocks.iter_mut().zip(slots.chunks(BLOCK)) {
                let differs = |&bit: &usize| has_moved(&slots[bit]);
                let mut moved = bits(block.following).take(SAMPLED_ROWS).filter(differs);
                let changed = match moved.nth(1) {
                    Some(_) => block.following,
                    None => bits(block.following)
                        .fold(0, |mask, bit| mask | u64::from(differs(&bit)) << bit),
                };
                block.changes[half].mark(changed, revision);
            }
        });
        half
    }

    /// Gives each row that has a slot the placement of that slot, as its own.
    pub fn place_all(
        &mut self,
        placement: impl Fn(Slot) -> Option<Placement> + Sync + Send,
        revision: u64,
    ) {
        for block in 0..self.blocks.len() {
            for row in bits(self.blocks[block].following).map(|bit| (block * BLOCK + bit) as u32) {
                self.place(row, self.placement(row), revision);
            }
        }
        let chunks = self.blocks.chunks_mut(CHUNK / BLOCK).zip(self.slots.chunks(CHUNK));
        for_each_chunk(self.slots.len(), chunks, |(blocks, slots)| {
            for (block, slots) in blocks.iter_mut().zip(slots.chunks(BLOCK)) {
                let Some(own) = &mut block.own else { continue };
                let mut changed = 0;
                for bit in bits(block.with_slot) {
                    if let Some(new) = placement(slots[bit]).map(OwnPlacement::from) {
                        changed |= u64::from(std::mem::replace(&mut own[bit], new) != new) << bit;
                    }
                }
                block.mark(changed, revision);
            }
        });
    }
}

/// What the renderer reads.
#[cfg(feature = "render")]
impl Transforms {
    /// In place of a scale, this says that the halves hold the row's own placement.
    const OWN: f32 = f32::NEG_INFINITY;

    pub fn between(&self) -> Between {
        self.between
    }

    /// Gives a bit for each row of a block whose half may have been written after the revision `seen`.
    #[inline]
    pub fn changes_since(&self, half: usize, block: usize, seen: u64) -> u64 {
        self.blocks[block].changes[half].since(seen)
    }

    /// Gives one half of a row.
    #[inline]
    pub fn half_of_row(&self, half: usize, row: usize) -> PackedTransform {
        if self.blocks[row / BLOCK].following & 1 << (row % BLOCK) != 0 {
            let packed = self.ticks[half].get(self.slots[row].index());
            return packed.copied().unwrap_or(PackedTransform::ABSENT);
        }
        let OwnPlacement { translation, rotation: [x, y, z, w], scale } = self.own(row);
        let (translation, pair) = if half == 0 { (translation, [x, y]) } else { (scale, [z, w]) };
        PackedTransform { translation, scale: Self::OWN, rotation: bytemuck::cast(pair) }
    }

    /// Gives one half of the rows of some blocks, if they all lie side by side in the tick.
    #[inline]
    pub fn contiguous_half(
        &self,
        half: usize,
        blocks: std::ops::Range<usize>,
    ) -> Option<&[PackedTransform]> {
        let slots = &self.slots[blocks.start * BLOCK..blocks.end * BLOCK];
        let first = slots.first()?.get();
        let is_contiguous = |(slots, start): (&[Slot], u32)| {
            let gaps = (start..).zip(slots).map(|(n, slot)| slot.get() ^ first.wrapping_add(n));
            gaps.fold(0, |all, gap| all | gap) == 0
        };
        let run = self.ticks[half].get(first as usize..)?.get(..slots.len())?;
        let is_following = self.blocks[blocks].iter().all(|block| block.following == u64::MAX);
        let mut starts = slots.chunks(BLOCK).zip((0..).step_by(BLOCK));
        (is_following && starts.all(is_contiguous)).then_some(run)
    }

    /// Gives one half of a block's rows. Unless they lie side by side in the tick, they are
    /// gathered in `scratch`.
    #[inline]
    pub fn half_of_block<'a>(
        &'a self,
        half: usize,
        block: usize,
        scratch: &'a mut [PackedTransform; BLOCK],
    ) -> &'a [PackedTransform] {
        if let Some(run) = self.contiguous_half(half, block..block + 1) {
            return run;
        }
        let slots = &self.slots[block * BLOCK..][..BLOCK];
        let tick = self.ticks[half].as_slice();
        for (packed, slot) in scratch.iter_mut().zip(slots) {
            *packed = *tick.get(slot.index()).unwrap_or(&PackedTransform::ABSENT);
        }
        for bit in bits(!self.blocks[block].following) {
            scratch[bit] = self.half_of_row(half, block * BLOCK + bit);
        }
        scratch
    }

    /// Gives a bit for each row that is mirrored, by the run of one half that is given. A row with
    /// its own placement is judged by its second half.
    #[inline]
    pub fn mirrored_in(half: usize, run: &[PackedTransform]) -> u64 {
        if run.iter().fold(0, |signs, packed| signs | packed.scale.to_bits()) >> 31 == 0 {
            return 0;
        }
        super::blocks::mask_of(run.iter().map(|packed| {
            let own =
                (half == 1) & (packed.translation.is_negative_bitmask().count_ones() % 2 == 1);
            if packed.scale == Self::OWN { own } else { packed.scale < 0.0 }
        }))
    }

    /// Gives the translation and the vertical scale of [`placement`](Self::placement), for less work.
    #[inline]
    pub fn origin_and_height(&self, row: u32) -> (glam::Vec3, f32) {
        let Some([from, to]) = self.ends(row as usize) else {
            let own = self.own(row as usize);
            return (own.translation, own.scale.y.abs());
        };
        let (fraction, size) = (self.between.fraction, from.scale.abs());
        let origin = from.translation + (to.translation - from.translation) * fraction;
        (origin, size + (to.scale.abs() - size) * fraction)
    }

    /// Gives a bit for each row of a block that follows a slot.
    #[inline]
    pub fn following(&self, block: usize) -> u64 {
        self.blocks[block].following
    }

    /// Gives the box that holds a row's origin until the ticks change, and its largest scale in that time.
    #[inline]
    pub fn swept(&self, row: usize) -> ([glam::Vec3; 2], f32) {
        match self.ends(row) {
            Some([from, to]) => (
                [from.translation.min(to.translation), from.translation.max(to.translation)],
                from.scale.abs().max(to.scale.abs()),
            ),
            None => {
                let own = self.own(row);
                ([own.translation; 2], own.scale.abs().max_element())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;

    fn tick_at(y: f32) -> Tick {
        let pack = |x| PackedTransform::pack(Vec3::new(x, y, 0.0), Quat::IDENTITY, Vec3::ONE);
        Arc::new((0..BLOCK).filter_map(|x| pack(x as f32)).collect())
    }

    #[test]
    fn a_block_holds_own_placements_only_while_a_row_needs_one() {
        let (mut transforms, from, to) = (Transforms::default(), tick_at(0.0), tick_at(2.0));
        transforms.push_block(1);
        (0..BLOCK as u32).for_each(|row| transforms.set_slot(row, Slot::new(row)));
        transforms.follow(&from, &to, 0.5, 2);
        assert!(transforms.blocks[0].own.is_none());

        transforms.place(7, Placement::at(0.0, 9.0, 0.0), 3);
        let heights =
            |transforms: &Transforms| [7, 8].map(|row| transforms.placement(row).translation.y);
        assert_eq!(heights(&transforms), [9.0, 1.0]);
        (4..6).for_each(|revision| transforms.follow(&from, &to, 0.25, revision));
        assert!(transforms.blocks[0].own.is_none());
        assert_eq!(heights(&transforms), [0.5, 0.5]);

        transforms.stop_following(7, 6);
        (7..9).for_each(|revision| transforms.follow(&from, &to, 1.0, revision));
        assert_eq!(heights(&transforms), [0.5, 2.0]);
    }
}
