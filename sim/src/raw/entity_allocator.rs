//! Allocates generational entity ids from a free list, and maps each id to its table and row.

use std::num::NonZeroU32;

use crate::entity::Entity;

/// This value stands for no table, row or index.
pub(super) const NONE: u32 = u32::MAX;

const TOO_MANY_ENTITIES: &str = "a world holds fewer than 2^32 entities";

#[derive(Clone, Copy)]
pub struct Location {
    pub(super) table: u32,
    pub(super) row: u32,
}

impl Location {
    /// This location is in no table. Look-ups outside the tables take it, and never read it.
    pub(super) const NONE: Self = Self { table: NONE, row: NONE };
}

/// Holds the state of one entity index. While an index is free, its table is `NONE`, its row is the
/// next free index, and its generation is the one that its next user gets.
#[derive(Clone, Copy)]
pub(super) struct EntityMeta {
    pub(super) generation: NonZeroU32,
    pub(super) location: Location,
}

pub(super) struct EntityAllocator {
    pub(super) metas: Vec<EntityMeta>,
    pub(super) first_free: u32,
    pub(super) alive: usize,
}

impl Default for EntityAllocator {
    fn default() -> Self {
        Self { metas: Vec::new(), first_free: NONE, alive: 0 }
    }
}

impl EntityAllocator {
    #[inline(always)]
    pub(super) fn locate(&self, entity: Entity) -> Option<Location> {
        let meta = self.metas.get(entity.index as usize)?;
        (meta.generation == entity.generation && meta.location.table != NONE)
            .then_some(meta.location)
    }

    #[inline(always)]
    pub(super) fn allocate(&mut self, location: Location) -> Entity {
        let index = self.first_free;
        // `NONE` is never an index, so one comparison also tells whether the list is empty.
        let entity = if let Some(meta) = self.metas.get_mut(index as usize) {
            self.first_free = meta.location.row;
            meta.location = location;
            Entity { index, generation: meta.generation }
        } else {
            let index = self.metas.len();
            assert!(index < NONE as usize, "{TOO_MANY_ENTITIES}");
            self.metas.push(EntityMeta { generation: NonZeroU32::MIN, location });
            Entity { index: index as u32, generation: NonZeroU32::MIN }
        };
        self.alive += 1;
        entity
    }

    pub(super) fn reserve(&mut self, more: usize) {
        assert!(more < NONE as usize - self.alive, "{TOO_MANY_ENTITIES}");
        self.metas.reserve(more.saturating_sub(self.metas.len() - self.alive));
    }

    /// Allocates ids for a table's rows up to `end`, as one `allocate` for each would.
    pub(super) fn allocate_rows(&mut self, table: u32, entities: &mut Vec<Entity>, end: usize) {
        while entities.len() < end && self.first_free != NONE {
            entities.push(self.allocate(Location { table, row: entities.len() as u32 }));
        }
        let (first, rows) = (self.metas.len(), entities.len() as u32..end as u32);
        assert!(rows.len() <= NONE as usize - first, "{TOO_MANY_ENTITIES}");
        let generation = NonZeroU32::MIN;
        self.alive += rows.len();
        self.metas
            .extend(rows.map(|row| EntityMeta { generation, location: Location { table, row } }));
        entities.extend(
            (first as u32..self.metas.len() as u32).map(|index| Entity { index, generation }),
        );
    }

    /// Frees a living entity's index. One whose generations have run out is never used again.
    #[inline(always)]
    pub(super) fn free(&mut self, index: u32) {
        let meta = &mut self.metas[index as usize];
        meta.location = Location { table: NONE, row: self.first_free };
        self.alive -= 1;
        if let Some(next) = meta.generation.checked_add(1) {
            meta.generation = next;
            self.first_free = index;
        }
    }

    /// Returns the free indices, in the order of their reuse.
    pub(super) fn free_list(&self) -> impl Iterator<Item = u32> {
        let mut next = self.first_free;
        std::iter::from_fn(move || {
            let row = self.metas.get(next as usize)?.location.row;
            Some(std::mem::replace(&mut next, row))
        })
    }

    pub(super) fn clear(&mut self) {
        for index in (0..self.metas.len()).rev() {
            if self.metas[index].location.table != NONE {
                self.free(index as u32);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_whose_generations_run_out_is_retired() {
        let location = Location { table: 0, row: 0 };
        let mut allocator = EntityAllocator::default();
        let first = allocator.allocate(location);
        allocator.free(0);
        allocator.metas[0].generation = NonZeroU32::MAX;
        let last = allocator.allocate(location);
        allocator.free(0);
        allocator.clear();

        assert_eq!((last.index, allocator.allocate(location).index), (0, 1));
        assert!(allocator.locate(first).is_none() && allocator.locate(last).is_none());
    }
}
