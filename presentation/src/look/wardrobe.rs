//! The outfits of a scene, each kept once however many figures wear it.

use std::sync::Arc;

use super::outfit::Outfit;
use crate::shelf::Shelf;

/// Outfits that nobody wears are kept up to this number, so that swapping a weapon back and forth
/// does not make the renderer prepare it again each time.
const MOST_SPARE: usize = 16;

#[derive(Debug)]
struct Entry {
    serial: u64,
    outfit: Arc<Outfit>,
    /// Registered looks that start in it. The shelf counts the wearers.
    looks: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Wardrobe {
    entries: Shelf<Entry>,
    revision: u64,
}

impl Wardrobe {
    /// The index of an equal outfit, which is added if there is none.
    pub fn intern(&mut self, outfit: Outfit) -> u32 {
        if let Some((index, ..)) = self.entries.iter().find(|(_, entry, _)| *entry.outfit == outfit)
        {
            return index;
        }
        self.discard_spare(MOST_SPARE);
        self.revision += 1;
        self.entries.put(Entry { serial: self.revision, outfit: Arc::new(outfit), looks: 0 })
    }

    #[inline]
    pub fn get(&self, index: u32) -> &Arc<Outfit> {
        &self.entries.get(index).outfit
    }

    #[inline]
    pub fn put_on(&mut self, index: u32) {
        self.entries.acquire(index);
    }

    #[inline]
    pub fn take_off(&mut self, index: u32) {
        self.entries.release(index);
    }

    /// Keeps an outfit for a registered look.
    pub fn reserve(&mut self, index: u32) {
        self.entries.get_mut(index).looks += 1;
    }

    pub fn unreserve(&mut self, index: u32) {
        self.entries.get_mut(index).looks -= 1;
        self.discard_spare(0);
    }

    /// Changes whenever an outfit is added or discarded.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Each outfit's index, a serial that no other outfit of this scene has had, the outfit, and its wearers.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u64, &Arc<Outfit>, u32)> {
        self.entries
            .iter()
            .map(|(index, entry, wearers)| (index, entry.serial, &entry.outfit, wearers))
    }

    fn discard_spare(&mut self, keep: usize) {
        let spare =
            self.entries.iter().filter(|&(_, entry, wearers)| entry.looks == 0 && wearers == 0);
        let mut spare: Vec<(u64, u32)> =
            spare.map(|(index, entry, _)| (entry.serial, index)).collect();
        spare.sort_unstable();
        for &(_, index) in &spare[..spare.len().saturating_sub(keep)] {
            self.entries.remove(index);
            self.revision += 1;
        }
    }
}
