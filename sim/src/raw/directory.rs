//! Hands out entity ids, and knows the table and row of each.

use std::num::NonZeroU32;

use crate::entity::Entity;

/// No table, row or index.
pub(super) const NONE: u32 = u32::MAX;

const FULL: &str = "a world holds fewer than 2^32 entities";

#[derive(Clone, Copy)]
pub struct Location {
    pub(super) table: u32,
    pub(super) row: u32,
}

/// While an index is free, its table is `NONE`, its row is the next free index, and its
/// generation is the one that its next user gets.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub(super) generation: NonZeroU32,
    pub(super) location: Location,
}

pub(super) struct Directory {
    pub(super) records: Vec<Record>,
    pub(super) first_free: u32,
    pub(super) alive: usize,
}

impl Default for Directory {
    fn default() -> Self {
        Self { records: Vec::new(), first_free: NONE, alive: 0 }
    }
}

impl Directory {
    #[inline(always)]
    pub(super) fn locate(&self, entity: Entity) -> Option<Location> {
        let record = self.records.get(entity.index as usize)?;
        (record.generation == entity.generation && record.location.table != NONE)
            .then_some(record.location)
    }

    #[inline(always)]
    pub(super) fn allocate(&mut self, location: Location) -> Entity {
        let index = self.first_free;
        // `NONE` is never an index, so one comparison also tells whether the list is empty.
        let entity = if let Some(record) = self.records.get_mut(index as usize) {
            self.first_free = record.location.row;
            record.location = location;
            Entity { index, generation: record.generation }
        } else {
            let index = self.records.len();
            assert!(index < NONE as usize, "{FULL}");
            self.records.push(Record { generation: NonZeroU32::MIN, location });
            Entity { index: index as u32, generation: NonZeroU32::MIN }
        };
        self.alive += 1;
        entity
    }

    pub(super) fn reserve(&mut self, more: usize) {
        assert!(more < NONE as usize - self.alive, "{FULL}");
        self.records.reserve(more.saturating_sub(self.records.len() - self.alive));
    }

    /// Allocates ids for a table's rows up to `end`, as one `allocate` for each would.
    pub(super) fn allocate_rows(&mut self, table: u32, entities: &mut Vec<Entity>, end: usize) {
        while entities.len() < end && self.first_free != NONE {
            entities.push(self.allocate(Location { table, row: entities.len() as u32 }));
        }
        let (first, rows) = (self.records.len(), entities.len() as u32..end as u32);
        assert!(rows.len() <= NONE as usize - first, "{FULL}");
        let generation = NonZeroU32::MIN;
        self.alive += rows.len();
        self.records
            .extend(rows.map(|row| Record { generation, location: Location { table, row } }));
        entities.extend(
            (first as u32..self.records.len() as u32).map(|index| Entity { index, generation }),
        );
    }

    /// Frees a living entity's index. One whose generations have run out is never used again.
    #[inline(always)]
    pub(super) fn free(&mut self, index: u32) {
        let record = &mut self.records[index as usize];
        record.location = Location { table: NONE, row: self.first_free };
        self.alive -= 1;
        if let Some(next) = record.generation.checked_add(1) {
            record.generation = next;
            self.first_free = index;
        }
    }

    /// The free indices, in the order of their reuse.
    pub(super) fn free_list(&self) -> impl Iterator<Item = u32> {
        let mut next = self.first_free;
        std::iter::from_fn(move || {
            let row = self.records.get(next as usize)?.location.row;
            Some(std::mem::replace(&mut next, row))
        })
    }

    pub(super) fn clear(&mut self) {
        for index in (0..self.records.len()).rev() {
            if self.records[index].location.table != NONE {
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
        let mut directory = Directory::default();
        let first = directory.allocate(location);
        directory.free(0);
        directory.records[0].generation = NonZeroU32::MAX;
        let last = directory.allocate(location);
        directory.free(0);
        directory.clear();

        assert_eq!((last.index, directory.allocate(location).index), (0, 1));
        assert!(directory.locate(first).is_none() && directory.locate(last).is_none());
    }
}
