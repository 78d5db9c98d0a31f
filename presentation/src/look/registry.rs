//! The looks that a scene has registered.

use slotmap::SlotMap;

use super::cache::OutfitCache;
use super::outfit::Outfit;

slotmap::new_key_type! {
    /// A look that a scene has checked and can give to any number of nodes.
    pub struct LookId;
}

/// What a new figure of one look starts with.
#[derive(Clone, Copy)]
pub(crate) struct RegisteredLook {
    /// This is an index into the outfit cache.
    pub outfit: u32,
    /// A model with no clips or morphs has no animator, and its figures have no animation record.
    pub animator: Option<u32>,
    pub tint: [u8; 4],
}

/// Holds the registered looks, and keeps the outfit of each one in the cache for as long as it is registered.
#[derive(Default)]
pub(crate) struct LookRegistry {
    looks: SlotMap<LookId, RegisteredLook>,
    pub outfits: OutfitCache,
}

impl LookRegistry {
    pub fn insert(&mut self, outfit: Outfit, animator: Option<u32>, tint: [u8; 4]) -> LookId {
        let outfit = self.outfits.pin(outfit);
        self.looks.insert(RegisteredLook { outfit, animator, tint })
    }

    pub fn remove(&mut self, look: LookId) -> Option<RegisteredLook> {
        self.looks.remove(look).inspect(|look| self.outfits.unpin(look.outfit))
    }

    #[inline]
    pub fn get(&self, look: LookId) -> Option<RegisteredLook> {
        self.looks.get(look).copied()
    }
}
