//! Defines entity ids, which are generational indices.

use std::{cmp::Ordering, fmt, num::NonZeroU32};

use serde::{Deserialize, Serialize};

/// An `Entity` is the id of an entity: an index that is reused, and a generation that tells its
/// users apart.
///
/// The id of a despawned entity resolves to nothing, whoever takes its index. Ids sort by index.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[doc(alias = "EntityId", alias = "handle")]
pub struct Entity {
    pub(crate) index: u32,
    pub(crate) generation: NonZeroU32,
}

impl Entity {
    /// No world hands out this id.
    pub(crate) const UNUSED: Self = Self { index: u32::MAX, generation: NonZeroU32::MAX };

    /// Returns a small number that no other living entity of the same world has.
    #[inline]
    pub const fn index(self) -> u32 {
        self.index
    }

    /// Returns the id as one number, with the index in the low 32 bits.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        (self.generation.get() as u64) << 32 | self.index as u64
    }

    /// Reverses [`to_bits`](Self::to_bits). Returns `None` for a number that it never gives.
    #[inline]
    pub const fn from_bits(bits: u64) -> Option<Self> {
        match NonZeroU32::new((bits >> 32) as u32) {
            Some(generation) => Some(Self { index: bits as u32, generation }),
            None => None,
        }
    }
}

impl Ord for Entity {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (self.index, self.generation).cmp(&(other.index, other.generation))
    }
}

impl PartialOrd for Entity {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.index, self.generation)
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<Entity> for u64 {
    fn from(entity: Entity) -> Self {
        entity.to_bits()
    }
}
