//! The order in which pending companions are made, under a budget for each frame.

use std::collections::{BTreeMap, VecDeque};

use throng_presentation::writer::Slot;

use super::table::{CompanionTable, Stage};
use crate::present::prefabs::PrefabId;

/// A queue of the slots whose companions are yet to be made. It only orders the work: whether
/// a companion is still pending is for the table to say.
#[derive(Debug, Default)]
pub(super) struct SpawnQueue {
    /// The most companions that a frame makes, if there is a limit.
    pub budget: Option<usize>,
    /// What is left of this frame's budget.
    remaining: usize,
    /// The slots and ids that wait for the budget, oldest first. Some may have died since.
    waiting: VecDeque<(Slot, u64)>,
    /// The slots that the next frame makes first, whatever the budget.
    urgent: Vec<Slot>,
    /// The prefabs that have been registered since the last frame, each with its place in that order.
    new_prefabs: BTreeMap<PrefabId, usize>,
}

impl SpawnQueue {
    /// Renews the budget, and returns the slots that must be made before anything else.
    pub fn begin_frame(&mut self) -> Vec<Slot> {
        self.remaining = self.budget.unwrap_or(usize::MAX);
        std::mem::take(&mut self.urgent)
    }

    /// Whether the budget covers one more companion as well as all that already wait.
    pub fn has_spare_budget(&self) -> bool {
        self.remaining > self.waiting.len()
    }

    /// Counts one companion against this frame's budget.
    pub fn spend(&mut self) {
        self.remaining = self.remaining.saturating_sub(1);
    }

    pub fn push(&mut self, slot: Slot, id: u64) {
        self.waiting.push_back((slot, id));
    }

    pub fn push_urgent(&mut self, slot: Slot) {
        self.urgent.push(slot);
    }

    pub fn add_prefab(&mut self, prefab: PrefabId) {
        let place = self.new_prefabs.len();
        self.new_prefabs.entry(prefab).or_insert(place);
    }

    /// Queues the pending entities of the new prefabs, in one walk of the table however many those are.
    pub fn push_entities_of_new_prefabs(&mut self, table: &CompanionTable) {
        let places = std::mem::take(&mut self.new_prefabs);
        if places.is_empty() || table.census().pending == 0 {
            return;
        }
        let pending = table.slots().filter_map(|slot| {
            let entry = table.get(slot).filter(|entry| entry.stage() == Stage::Pending)?;
            Some((*places.get(&entry.prefab)?, slot, entry.id))
        });
        let mut pending: Vec<_> = pending.collect();
        pending.sort_unstable();
        self.waiting.extend(pending.into_iter().map(|(_, slot, id)| (slot, id)));
    }

    /// Takes the slot that has waited longest and is still pending, while the budget lasts.
    pub fn pop(&mut self, table: &CompanionTable) -> Option<Slot> {
        while self.remaining > 0 {
            let (slot, id) = self.waiting.pop_front()?;
            if table.is_pending(slot, id) {
                return Some(slot);
            }
        }
        None
    }

    /// Drops the entities that died while they waited, once they are over half of the queue.
    pub fn prune(&mut self, table: &CompanionTable) {
        if self.waiting.len() > 2 * table.census().pending {
            self.waiting.retain(|&(slot, id)| table.is_pending(slot, id));
        }
    }

    /// Follows the waiting entities to their new slots.
    pub fn renumber(&mut self, table: &CompanionTable) {
        for (slot, id) in &mut self.waiting {
            *slot = table.slot_of(*id).unwrap_or(*slot);
        }
    }

    pub fn shrink(&mut self) {
        self.waiting.shrink_to_fit();
    }

    pub fn clear(&mut self) {
        self.waiting.clear();
    }
}
