//! Following a stream's births and deaths, to know which entity is in each slot without a scene.

use throng_presentation::writer::Slot;
use throng_sim::Name;

use super::contents::BirthRecord;
use crate::recycle::trim;

/// The living entities after some captures.
#[derive(Debug, Default)]
pub(crate) struct Population {
    /// This holds the id and visual of each slot's entity.
    slots: Vec<Option<(u64, Name)>>,
}

impl Population {
    /// Applies one capture's lists in the order in which they take effect. A full capture starts from nobody.
    pub fn apply(
        &mut self,
        full: bool,
        removals: impl Iterator<Item = Slot>,
        births: impl Iterator<Item = BirthRecord>,
        deaths: impl Iterator<Item = Slot>,
    ) {
        if full {
            self.slots.clear();
        }
        removals.for_each(|slot| self.set(slot, None));
        births.for_each(|birth| self.set(birth.slot, Some((birth.id, birth.visual))));
        deaths.for_each(|slot| self.set(slot, None));
    }

    /// Sets the number of slots, and forgets any entity beyond it.
    pub fn resize(&mut self, slots: usize) {
        self.slots.resize(slots, None);
        trim(&mut self.slots, slots);
    }

    /// Moves a slot's entity, if it has one, to another slot.
    pub fn relocate(&mut self, from: Slot, to: Slot) {
        if let Some(entity) = self.slots.get_mut(from.index()).and_then(Option::take) {
            self.set(to, Some(entity));
        }
    }

    /// Gives the id and the visual of a slot's entity.
    pub fn get(&self, slot: Slot) -> Option<(u64, Name)> {
        *self.slots.get(slot.index())?
    }

    /// Says for each slot in order whether an entity has it.
    pub fn occupancy(&self) -> impl Iterator<Item = bool> {
        self.slots.iter().map(Option::is_some)
    }

    /// The births that would make this population from nothing, by rising slot.
    pub fn births(&self) -> impl Iterator<Item = BirthRecord> {
        let slots = (0..).map(Slot::new).zip(&self.slots);
        slots.filter_map(|(slot, entity)| {
            entity.map(|(id, visual)| BirthRecord { id, visual, slot })
        })
    }

    fn set(&mut self, slot: Slot, entity: Option<(u64, Name)>) {
        if self.slots.len() <= slot.index() {
            self.resize(slot.index() + 1);
        }
        self.slots[slot.index()] = entity;
    }
}
