//! The looks that a scene has registered.

use slotmap::SlotMap;

use super::cache::OutfitCache;
use super::outfit::Outfit;
use super::surface::StartingSurface;
use crate::model::pose_bounds::BoundingBox;
use crate::terrain::footing::{Footing, PackedFooting};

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
    /// With none, a figure keeps the footing that its node has.
    pub footing: Option<Footing>,
    /// Only its size counts.
    pub footprint: PackedFooting,
    pub surface: Option<StartingSurface>,
}

/// Holds the registered looks, and keeps the outfit of each one in the cache for as long as it is registered.
#[derive(Default)]
pub(crate) struct LookRegistry {
    looks: SlotMap<LookId, RegisteredLook>,
    pub outfits: OutfitCache,
}

impl LookRegistry {
    pub fn insert(
        &mut self,
        outfit: Outfit,
        animator: Option<u32>,
        tint: [u8; 4],
        footing: Option<Footing>,
        surface: Option<StartingSurface>,
    ) -> LookId {
        // Hooves and wheels are at about a third of the length from the middle.
        let BoundingBox { min, max } =
            BoundingBox::at_rest(&outfit.model.0).transformed(&outfit.base);
        let footprint =
            PackedFooting::FREE.with_reach((max.z - min.z).max(0.5 * (max.x - min.x)) / 3.0);
        let outfit = self.outfits.pin(outfit);
        self.looks.insert(RegisteredLook { outfit, animator, tint, footing, footprint, surface })
    }

    pub fn remove(&mut self, look: LookId) -> Option<RegisteredLook> {
        self.looks.remove(look).inspect(|look| self.outfits.unpin(look.outfit))
    }

    #[inline]
    pub fn get(&self, look: LookId) -> Option<RegisteredLook> {
        self.looks.get(look).copied()
    }
}
