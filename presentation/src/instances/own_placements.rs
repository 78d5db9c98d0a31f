//! The placements of the rows that follow no slot. They are stored by block, and a block whose rows
//! all follow needs none, so a moving crowd pays nothing for them.

use glam::{Quat, Vec3};

use super::blocks::BLOCK;
use crate::placement::Placement;

/// The storage of this many new blocks is kept for later, so that a small crowd never allocates it twice.
const KEPT_NEW_BLOCKS: usize = 512;

/// A placement with no padding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct OwnPlacement {
    pub translation: Vec3,
    pub rotation: [f32; 4],
    pub scale: Vec3,
}

impl OwnPlacement {
    pub const IDENTITY: Self =
        Self { translation: Vec3::ZERO, rotation: [0.0, 0.0, 0.0, 1.0], scale: Vec3::ONE };
}

impl From<Placement> for OwnPlacement {
    #[inline]
    fn from(Placement { translation, rotation, scale }: Placement) -> Self {
        Self { translation, rotation: rotation.into(), scale }
    }
}

impl From<OwnPlacement> for Placement {
    #[inline]
    fn from(OwnPlacement { translation, rotation, scale }: OwnPlacement) -> Self {
        Self { translation, rotation: Quat::from_array(rotation), scale }
    }
}

pub(super) type OwnBlock = Box<[OwnPlacement; BLOCK]>;

/// An object pool of the blocks that are not in use.
#[derive(Debug, Default)]
pub(super) struct OwnBlockPool(Vec<OwnBlock>);

impl OwnBlockPool {
    /// Makes sure that this many blocks can be put back with no allocation.
    pub fn reserve(&mut self, blocks: usize) {
        self.0.reserve(blocks.saturating_sub(self.0.len()));
    }

    /// Gives a block that may hold any finite placements.
    #[cold]
    pub fn take(&mut self) -> OwnBlock {
        self.0.pop().unwrap_or_else(|| Box::new([OwnPlacement::IDENTITY; BLOCK]))
    }

    /// Keeps a block. One that has served only for its rows' births is freed if there are enough.
    pub fn put(&mut self, block: OwnBlock, is_new: bool) {
        if !is_new || self.0.len() < KEPT_NEW_BLOCKS {
            self.0.push(block);
        }
    }
}
