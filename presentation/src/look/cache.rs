//! The outfits of a scene, interned so that each is kept once however many figures have it.

use std::sync::Arc;

use super::outfit::Outfit;
use crate::slab::RefCountedSlab;

/// Outfits that no figure has are kept up to this number, so that swapping a weapon back and forth
/// does not make the renderer prepare it again each time.
const MAX_UNUSED: usize = 16;

#[derive(Debug)]
struct Entry {
    serial: u64,
    outfit: Arc<Outfit>,
    /// This counts the registered looks that start in it. The slab counts the figures that have it.
    looks: u32,
}

#[derive(Debug, Default)]
pub(crate) struct OutfitCache {
    entries: RefCountedSlab<Entry>,
    revision: u64,
}

impl OutfitCache {
    /// Gives the index of an equal outfit, which is added if there is none.
    pub fn intern(&mut self, outfit: Outfit) -> u32 {
        if let Some((index, ..)) = self.entries.iter().find(|(_, entry, _)| *entry.outfit == outfit)
        {
            return index;
        }
        self.evict_unused(MAX_UNUSED);
        self.revision += 1;
        self.entries.insert(Entry { serial: self.revision, outfit: Arc::new(outfit), looks: 0 })
    }

    #[inline]
    pub fn get(&self, index: u32) -> &Arc<Outfit> {
        &self.entries.get(index).outfit
    }

    /// Counts one more figure that has the outfit.
    #[inline]
    pub fn acquire(&mut self, index: u32) {
        self.entries.acquire(index);
    }

    #[inline]
    pub fn release(&mut self, index: u32) {
        self.entries.release(index);
    }

    /// Keeps an outfit for a registered look.
    pub fn pin(&mut self, index: u32) {
        self.entries.get_mut(index).looks += 1;
    }

    pub fn unpin(&mut self, index: u32) {
        self.entries.get_mut(index).looks -= 1;
        self.evict_unused(0);
    }

    /// Gives a number that changes whenever an outfit is added or evicted.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Counts the figures of all outfits.
    pub fn figure_count(&self) -> usize {
        self.entries.iter().map(|(.., figures)| figures as usize).sum()
    }

    /// Lists each outfit's index, a serial that no other outfit of this scene has had, the outfit, and the number of its figures.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u64, &Arc<Outfit>, u32)> {
        self.entries
            .iter()
            .map(|(index, entry, figures)| (index, entry.serial, &entry.outfit, figures))
    }

    fn evict_unused(&mut self, keep: usize) {
        let unused =
            self.entries.iter().filter(|&(_, entry, figures)| entry.looks == 0 && figures == 0);
        let mut unused: Vec<(u64, u32)> =
            unused.map(|(index, entry, _)| (entry.serial, index)).collect();
        unused.sort_unstable();
        for &(_, index) in &unused[..unused.len().saturating_sub(keep)] {
            self.entries.remove(index);
            self.revision += 1;
        }
    }
}
