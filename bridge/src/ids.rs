//! From a simulation's `u64` ids to slots.

use std::collections::HashMap;

const VACANT: u32 = u32::MAX;

/// Most simulations keep a small index in an id's low half. Such ids are found with one indexed
/// load; any others, and those that share a low half, go to a hash map.
#[derive(Debug, Default)]
pub(crate) struct SlotsById {
    direct: Vec<u32>,
    others: HashMap<u64, u32>,
    len: usize,
}

impl SlotsById {
    /// `id_of` gives the id that a slot holds.
    #[inline]
    pub fn get(&self, id: u64, id_of: impl FnOnce(u32) -> u64) -> Option<u32> {
        match self.direct.get(id as u32 as usize) {
            Some(&slot) if slot != VACANT && id_of(slot) == id => Some(slot),
            _ => self.others.get(&id).copied(),
        }
    }

    pub fn insert(&mut self, id: u64, slot: u32) {
        let index = id as u32 as usize;
        self.len += 1;
        if (self.direct.len()..4 * self.len + 65_536).contains(&index) {
            self.direct.resize(index + 1, VACANT);
        }
        match self.direct.get_mut(index) {
            Some(place) if *place == VACANT => *place = slot,
            _ => drop(self.others.insert(id, slot)),
        }
    }

    pub fn remove(&mut self, id: u64, slot: u32) {
        self.len -= 1;
        match self.direct.get_mut(id as u32 as usize) {
            Some(place) if *place == slot => *place = VACANT,
            _ => drop(self.others.remove(&id)),
        }
    }
}
