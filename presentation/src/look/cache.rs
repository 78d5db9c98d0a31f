//! The outfits of a scene, interned so that each is kept once however many figures have it. An
//! outfit goes with its last figure or look, and lets go of its models then.

use std::collections::HashMap;
use std::sync::Arc;

use super::batches::Batches;
use super::outfit::Outfit;
use crate::slab::RefCountedSlab;

#[derive(Debug)]
pub(crate) struct CachedOutfit {
    /// No other outfit of this scene has had this number.
    pub serial: u64,
    pub outfit: Arc<Outfit>,
    /// This is an index into the cache's batches.
    pub batch: u32,
    /// This counts the registered looks that start in it. The slab counts the figures that have it.
    looks: u32,
}

#[derive(Debug, Default)]
pub(crate) struct OutfitCache {
    entries: RefCountedSlab<CachedOutfit>,
    indices: HashMap<Arc<Outfit>, u32>,
    batches: Batches,
    revision: u64,
}

impl OutfitCache {
    #[inline]
    pub fn get(&self, index: u32) -> &Outfit {
        &self.entries.get(index).outfit
    }

    /// Counts one more figure that has the outfit.
    #[inline]
    pub fn acquire(&mut self, index: u32) {
        self.entries.acquire(index);
    }

    #[inline]
    pub fn release(&mut self, index: u32) {
        if self.entries.release(index) && self.entries.get(index).looks == 0 {
            self.evict(index);
        }
    }

    /// Moves one figure from the outfit at `old` to a changed copy of it, and returns the copy's index.
    pub fn exchange(&mut self, old: u32, outfit: Outfit) -> u32 {
        let index = self.intern(outfit, Some(self.entries.get(old).batch));
        self.acquire(index);
        self.release(old);
        index
    }

    /// Keeps an outfit for a registered look, and returns its index.
    pub fn pin(&mut self, outfit: Outfit) -> u32 {
        let index = self.intern(outfit, None);
        self.entries.get_mut(index).looks += 1;
        index
    }

    pub fn unpin(&mut self, index: u32) {
        // The look goes as a figure would, which evicts the outfit if it was the last user.
        self.acquire(index);
        self.entries.get_mut(index).looks -= 1;
        self.release(index);
    }

    /// Gives a number that changes whenever an outfit or a batch does.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn batches(&self) -> &Batches {
        &self.batches
    }

    /// Counts the figures of all outfits.
    pub fn figure_count(&self) -> usize {
        self.entries.iter().map(|(.., figures)| figures as usize).sum()
    }

    /// Lists each outfit's index, its entry, and the number of its figures.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &CachedOutfit, u32)> {
        self.entries.iter()
    }

    /// Gives the index of an equal outfit, which is added if there is none.
    fn intern(&mut self, outfit: Outfit, origin: Option<u32>) -> u32 {
        if let Some(&index) = self.indices.get(&outfit) {
            return index;
        }
        self.revision += 1;
        if origin.is_none() {
            self.merge(&self.batches.to_merge_for(&outfit));
        }
        let (batch, outfit) = (self.batches.add(&outfit, origin, false), Arc::new(outfit));
        let entry =
            CachedOutfit { serial: self.revision, outfit: Arc::clone(&outfit), batch, looks: 0 };
        let index = self.entries.insert(entry);
        self.indices.insert(outfit, index);
        index
    }

    /// Puts the outfits of these batches together in new ones.
    fn merge(&mut self, batches: &[u32]) {
        if batches.is_empty() {
            return;
        }
        let members = self.entries.iter().filter(|(_, entry, _)| batches.contains(&entry.batch));
        let members: Vec<u32> = members.map(|(index, ..)| index).collect();
        for &index in &members {
            let entry = self.entries.get(index);
            self.batches.remove(entry.batch, &entry.outfit);
        }
        for index in members {
            let entry = self.entries.get_mut(index);
            entry.batch = self.batches.add(&entry.outfit, None, true);
        }
    }

    #[cold]
    fn evict(&mut self, index: u32) {
        let entry = self.entries.get(index);
        self.batches.remove(entry.batch, &entry.outfit);
        self.indices.remove(&entry.outfit);
        self.entries.remove(index);
        self.revision += 1;
    }
}
