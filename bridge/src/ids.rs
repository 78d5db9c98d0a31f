//! A map from a simulation's `u64` ids to slots: a direct-mapped table, with a hash map for collisions.

use std::collections::HashMap;

use throng_presentation::writer::Slot;

use crate::recycle::is_oversized;

const VACANT: Slot = Slot::NONE;
const MIN_DIRECT: usize = 4096;

/// Most simulations keep an index or a counter in an id's low bits. Such ids are found with one
/// indexed load; those that share their low bits go to a hash map. Its size follows the number of
/// ids and not their values, so ids that only ever rise do not make it grow.
///
/// `id_of` gives the id that a slot holds.
#[derive(Debug, Default)]
pub(crate) struct SlotsById {
    /// Its length is 0 or a power of two.
    direct: Vec<Slot>,
    collisions: HashMap<u64, Slot>,
    len: usize,
}

impl SlotsById {
    #[inline]
    pub fn get(&self, id: u64, id_of: impl FnOnce(Slot) -> u64) -> Option<Slot> {
        match self.direct.get(self.index(id)) {
            Some(&slot) if slot != VACANT && id_of(slot) == id => Some(slot),
            _ => self.collisions.get(&id).copied(),
        }
    }

    /// The id must not be there yet.
    #[inline]
    pub fn insert(&mut self, id: u64, slot: Slot, id_of: impl Fn(Slot) -> u64) {
        self.len += 1;
        if 2 * self.len > self.direct.len() {
            self.rebuild(2 * self.direct.len(), &id_of);
        }
        self.put(id, slot, id_of);
    }

    /// Does nothing unless the id leads to this slot.
    pub fn remove(&mut self, id: u64, slot: Slot) {
        let index = self.index(id);
        match self.direct.get_mut(index) {
            Some(place) if *place == slot => *place = VACANT,
            _ if self.collisions.get(&id) == Some(&slot) => drop(self.collisions.remove(&id)),
            _ => return,
        }
        self.len -= 1;
    }

    /// Gives back the memory of a population that was far larger than this many slots.
    pub fn trim(&mut self, slots: usize, id_of: impl Fn(Slot) -> u64) {
        if self.direct.len() > MIN_DIRECT
            && is_oversized(self.direct.len() / 2, slots.max(self.len))
        {
            self.rebuild((2 * self.len).next_power_of_two(), id_of);
        }
    }

    #[inline]
    fn index(&self, id: u64) -> usize {
        id as usize & self.direct.len().wrapping_sub(1)
    }

    /// The new id takes the place in the direct table, because an id that shares it has most often just died.
    #[inline]
    fn put(&mut self, id: u64, slot: Slot, id_of: impl Fn(Slot) -> u64) {
        let index = self.index(id);
        let older = std::mem::replace(&mut self.direct[index], slot);
        if older != VACANT {
            self.collisions.insert(id_of(older), older);
        }
    }

    #[cold]
    fn rebuild(&mut self, size: usize, id_of: impl Fn(Slot) -> u64) {
        let direct = std::mem::replace(&mut self.direct, vec![VACANT; size.max(MIN_DIRECT)]);
        let direct = direct.into_iter().filter(|&slot| slot != VACANT);
        for (id, slot) in
            direct.map(|slot| (id_of(slot), slot)).chain(std::mem::take(&mut self.collisions))
        {
            self.put(id, slot, &id_of);
        }
    }
}
