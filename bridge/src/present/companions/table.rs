//! The state of every companion: which entity is in each slot, and which row of the scene shows it.

use std::collections::BTreeSet;

use throng_presentation::Scene;
use throng_presentation::writer::{Row, Slot};

use crate::ids::SlotsById;
use crate::present::prefabs::PrefabId;
use crate::recycle::{is_oversized, trim};

/// How many companions are at each stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "counts", alias = "statistics")]
pub struct Census {
    /// Those that wait for their prefab or for the spawn budget.
    pub pending: usize,
    /// Those that show a living entity.
    pub live: usize,
    /// The bodies that are in their exits.
    pub leaving: usize,
    /// Those that the scene side destroyed while their entities live.
    pub detached: usize,
}

/// The stage of the companion in one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    /// No entity has the slot.
    Vacant,
    /// The slot is vacant, and the capture being applied removed a live companion from it. A birth
    /// in the same capture is a change of visual.
    JustVacated,
    /// The entity's prefab is not registered, or the spawn budget is spent.
    Pending,
    /// The node in this row shows the entity.
    Live(Row),
    /// The scene side destroyed the companion, and it is not made again.
    Detached,
}

/// One slot of the table, in 16 bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub id: u64,
    pub prefab: PrefabId,
    /// This is a live companion's row, or one of the constants below for the other stages.
    packed_stage: u32,
}

impl Entry {
    const VACANT: u32 = u32::MAX;
    const JUST_VACATED: u32 = u32::MAX - 1;
    const PENDING: u32 = u32::MAX - 2;
    const DETACHED: u32 = u32::MAX - 3;

    #[inline]
    pub fn stage(&self) -> Stage {
        match self.packed_stage {
            Self::VACANT => Stage::Vacant,
            Self::JUST_VACATED => Stage::JustVacated,
            Self::PENDING => Stage::Pending,
            Self::DETACHED => Stage::Detached,
            row => Stage::Live(Row::new(row)),
        }
    }

    /// The companion's row, if it is live.
    #[inline]
    pub fn row(&self) -> Option<Row> {
        (self.packed_stage < Self::DETACHED).then_some(Row::new(self.packed_stage))
    }

    #[inline]
    fn is_occupied(&self) -> bool {
        self.packed_stage < Self::JUST_VACATED
    }
}

/// Every change of stage goes through this type, which keeps its indices and counts in step.
#[derive(Debug, Default)]
pub(crate) struct CompanionTable {
    /// There is one entry for each slot.
    entries: Vec<Entry>,
    /// This holds the slot of each row that is a live companion, and [`Slot::NONE`] for other rows.
    slot_of_row: Vec<Slot>,
    slot_of_id: SlotsById,
    census: Census,
    /// The occupied slots whose entities have had a transform that cannot be drawn.
    misplaced: BTreeSet<Slot>,
    /// The slots whose ids the capture being applied has given to other slots.
    superseded: Vec<Slot>,
}

impl CompanionTable {
    pub fn census(&self) -> Census {
        self.census
    }

    /// The slot's entry, if an entity has the slot.
    #[inline]
    pub fn get(&self, slot: Slot) -> Option<Entry> {
        self.entries.get(slot.index()).copied().filter(Entry::is_occupied)
    }

    /// The row and the entry of a slot whose companion is live.
    #[inline]
    pub fn live(&self, slot: Slot) -> Option<(Row, Entry)> {
        let entry = self.entries.get(slot.index())?;
        Some((entry.row()?, *entry))
    }

    /// Whether the entity `id` still has this slot and waits for its companion.
    pub fn is_pending(&self, slot: Slot, id: u64) -> bool {
        self.get(slot).is_some_and(|entry| entry.id == id && entry.stage() == Stage::Pending)
    }

    #[inline]
    pub fn slot_of(&self, id: u64) -> Option<Slot> {
        self.slot_of_id.get(id, |slot| self.entries[slot.index()].id)
    }

    /// The row of an id's live companion. It also asks the scene, which may have destroyed the
    /// node since the last frame.
    #[inline]
    pub fn row_of(&self, id: u64, scene: &Scene) -> Option<Row> {
        let (row, _) = self.live(self.slot_of(id)?)?;
        row.is_live_companion(scene, id).then_some(row)
    }

    /// The slot of each row, in the form that the scene's bulk writes take.
    pub fn slot_of_row(&self) -> &[Slot] {
        &self.slot_of_row
    }

    /// Every slot, vacant or not, in rising order. The table may change during the iteration.
    pub fn slots(&self) -> impl ExactSizeIterator<Item = Slot> + use<> {
        (0..self.entries.len() as u32).map(Slot::new)
    }

    /// Makes room for a whole population at once.
    pub(super) fn reserve(&mut self, additional: usize) {
        self.entries.reserve(additional);
        self.slot_of_row.reserve(additional);
    }

    /// Puts a pending entity in a vacant slot. If its id has another slot, that one is superseded:
    /// it stays occupied, but the id no longer leads to it.
    pub(super) fn insert(&mut self, slot: Slot, id: u64, prefab: PrefabId) {
        if let Some(former) = self.slot_of(id) {
            self.slot_of_id.remove(id, former);
            self.superseded.push(former);
        }
        let vacant = Entry { id, prefab, packed_stage: Entry::VACANT };
        if self.entries.len() <= slot.index() {
            self.entries.resize(slot.index() + 1, vacant);
        }
        self.entries[slot.index()] = vacant;
        self.slot_of_id.insert(id, slot, |slot| self.entries[slot.index()].id);
        self.set_stage(slot, Stage::Pending);
    }

    /// Records that a slot's companion has been made in this row, or has moved there.
    pub(super) fn set_live(&mut self, slot: Slot, row: Row) {
        self.set_stage(slot, Stage::Live(row));
    }

    /// Makes a live slot pending again. Its old node counts as leaving until the scene destroys it.
    pub(super) fn set_pending(&mut self, slot: Slot) {
        self.census.leaving += 1;
        self.set_stage(slot, Stage::Pending);
    }

    /// Empties a slot and returns its entry. A live companion's node counts as leaving from now
    /// until the scene destroys it.
    pub(super) fn remove(&mut self, slot: Slot) -> Option<Entry> {
        let entry = self.get(slot)?;
        self.slot_of_id.remove(entry.id, slot);
        self.misplaced.remove(&slot);
        self.census.leaving += usize::from(entry.row().is_some());
        self.set_stage(slot, Stage::Vacant);
        Some(entry)
    }

    /// Moves an entity from its slot to a vacant one.
    pub(super) fn relocate(&mut self, from: Slot, to: Slot) {
        let Some(entry) = self.get(from) else { return };
        self.slot_of_id.remove(entry.id, from);
        self.set_stage(from, Stage::Vacant);
        self.insert(to, entry.id, entry.prefab);
        self.set_stage(to, entry.stage());
        if self.misplaced.remove(&from) {
            self.misplaced.insert(to);
        }
    }

    /// Forgets the vacant slots past this many. Returns whether they were so many that memory was given back.
    pub(super) fn trim(&mut self, slots: usize) -> bool {
        while self.entries.len() > slots && self.entries.pop_if(|it| !it.is_occupied()).is_some() {}
        while self.slot_of_row.pop_if(|slot| *slot == Slot::NONE).is_some() {}
        let (slots, rows) = (slots.max(self.entries.len()), self.slot_of_row.len());
        let was_oversized = is_oversized(self.entries.capacity(), slots);
        trim(&mut self.entries, slots);
        trim(&mut self.slot_of_row, rows.max(slots));
        self.slot_of_id.trim(slots, |slot| self.entries[slot.index()].id);
        was_oversized
    }

    /// Forgets the slots themselves. Every one of them must be vacant.
    pub(super) fn clear_slots(&mut self) {
        self.entries.clear();
    }

    /// Marks a vacant slot as [`Stage::JustVacated`].
    pub(super) fn set_just_vacated(&mut self, slot: Slot) {
        self.set_stage(slot, Stage::JustVacated);
    }

    pub(super) fn is_just_vacated(&self, slot: Slot) -> bool {
        self.entries.get(slot.index()).is_some_and(|entry| entry.stage() == Stage::JustVacated)
    }

    /// Turns [`Stage::JustVacated`] into [`Stage::Vacant`] in these slots.
    pub(super) fn clear_just_vacated(&mut self, slots: impl Iterator<Item = Slot>) {
        for slot in slots {
            if self.is_just_vacated(slot) {
                self.set_stage(slot, Stage::Vacant);
            }
        }
    }

    /// Takes a superseded slot that is still occupied.
    pub(super) fn pop_superseded(&mut self) -> Option<Slot> {
        while let Some(slot) = self.superseded.pop() {
            if self.get(slot).is_some_and(|entry| self.slot_of(entry.id) != Some(slot)) {
                return Some(slot);
            }
        }
        None
    }

    /// Marks an entity as having had a transform that cannot be drawn. It returns the entry the first time only.
    pub(super) fn mark_misplaced(&mut self, slot: Slot) -> Option<Entry> {
        self.get(slot).filter(|_| self.misplaced.insert(slot))
    }

    pub(super) fn misplaced(&self) -> impl Iterator<Item = Slot> {
        self.misplaced.iter().copied()
    }

    pub(super) fn add_leaving(&mut self, bodies: usize) {
        self.census.leaving += bodies;
    }

    /// Records that the scene has destroyed the node of a leaving companion.
    pub(super) fn finish_leaving(&mut self) {
        self.census.leaving = self.census.leaving.saturating_sub(1);
    }

    /// Records that the scene has destroyed a row's node. If it was a live companion, its entry is returned.
    pub(super) fn detach(&mut self, row: Row) -> Option<Entry> {
        let slot = *self.slot_of_row.get(row.index())?;
        self.get(slot).inspect(|_| self.set_stage(slot, Stage::Detached))
    }

    /// Records that every node is gone, live or leaving.
    pub(super) fn detach_all(&mut self) {
        for row in (0..self.slot_of_row.len() as u32).map(Row::new) {
            self.detach(row);
        }
        self.census.leaving = 0;
    }

    #[inline]
    fn set_stage(&mut self, slot: Slot, stage: Stage) {
        let entry = &mut self.entries[slot.index()];
        match entry.stage() {
            Stage::Vacant | Stage::JustVacated => {}
            Stage::Pending => self.census.pending -= 1,
            Stage::Detached => self.census.detached -= 1,
            Stage::Live(row) => {
                self.census.live -= 1;
                self.slot_of_row[row.index()] = Slot::NONE;
            }
        }
        entry.packed_stage = match stage {
            Stage::Vacant => Entry::VACANT,
            Stage::JustVacated => Entry::JUST_VACATED,
            Stage::Pending => {
                self.census.pending += 1;
                Entry::PENDING
            }
            Stage::Detached => {
                self.census.detached += 1;
                Entry::DETACHED
            }
            Stage::Live(row) => {
                self.census.live += 1;
                if self.slot_of_row.len() <= row.index() {
                    self.slot_of_row.resize(row.index() + 1, Slot::NONE);
                }
                self.slot_of_row[row.index()] = slot;
                row.get()
            }
        };
    }
}

const _: () = assert!(size_of::<Entry>() == 16);
