//! Stores archetype tables, which have one column for each component type and one row for each
//! entity (a structure of arrays).

use std::collections::HashMap;

use super::component_info::DropFn;
use super::entity_allocator::{EntityAllocator, NONE};
use super::erased_array::ErasedArray;
use super::pool_set::PoolSet;
use crate::entity::Entity;
use crate::unwind::DeferredPanic;

/// Holds one bit for each component type of a table, with no trailing zero words.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Signature(Vec<u64>);

impl Signature {
    pub(super) fn of(ids: impl IntoIterator<Item = u32>) -> Self {
        let mut words = Vec::new();
        for id in ids {
            let word = id as usize / 64;
            words.resize(words.len().max(word + 1), 0);
            words[word] |= 1 << (id % 64);
        }
        Self(words)
    }

    #[inline(always)]
    pub(super) fn contains(&self, id: u32) -> bool {
        self.0.get(id as usize / 64).is_some_and(|word| word >> (id % 64) & 1 != 0)
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = u32> {
        (0..self.0.len() as u32 * 64).filter(|&id| self.contains(id))
    }
}

pub(super) struct Column {
    pub(super) id: u32,
    pub(super) data: ErasedArray,
    pub(super) drop: DropFn,
}

/// Caches the destinations of a move between tables, by bundle or component id.
#[derive(Default)]
pub(super) struct Edges(Vec<u32>);

impl Edges {
    #[inline(always)]
    pub(super) fn get(&self, key: u32) -> Option<u32> {
        self.0.get(key as usize).copied().filter(|&table| table != NONE)
    }

    pub(super) fn set(&mut self, key: u32, table: u32) {
        self.0.resize(self.0.len().max(key as usize + 1), NONE);
        self.0[key as usize] = table;
    }
}

/// Holds the entities of one archetype. Every column has a value for each of `entities`, and the
/// columns and `entities` all have room for `capacity` rows.
pub(super) struct Table {
    pub(super) entities: Vec<Entity>,
    pub(super) capacity: usize,
    pub(super) columns: Box<[Column]>,
    pub(super) signature: Signature,
    pub(super) insert_edges: Edges,
    pub(super) remove_edges: Edges,
    needs_drop: bool,
    id: u32,
}

impl Table {
    #[inline(always)]
    pub(super) fn reserve(&mut self, rows: usize, pools: &mut PoolSet) {
        if self.capacity - self.entities.len() < rows {
            self.grow(rows, pools);
        }
    }

    #[cold]
    fn grow(&mut self, rows: usize, pools: &mut PoolSet) {
        self.entities.reserve(rows);
        for column in &mut self.columns {
            column.data.grow(self.entities.capacity());
            pools.list[column.id as usize].columns[self.id as usize] = column.data.base();
        }
        self.capacity = self.entities.capacity();
    }

    /// Gives back the memory of all but twice as many rows as it has.
    pub(super) fn shrink(&mut self, pools: &mut PoolSet) {
        let rows = 2 * self.entities.len() + 1;
        if rows >= self.capacity {
            return;
        }
        self.capacity = rows;
        self.entities.shrink_to(rows);
        for column in &mut self.columns {
            column.data.shrink(rows);
            pools.list[column.id as usize].columns[self.id as usize] = column.data.base();
        }
    }

    /// # Safety
    /// The table has room for a row, whose values are written before anything reads them.
    #[inline(always)]
    pub(super) unsafe fn push(&mut self, entity: Entity) {
        let row = self.entities.len();
        // SAFETY: the caller meets this function's requirements.
        unsafe {
            self.entities.as_mut_ptr().add(row).write(entity);
            self.entities.set_len(row + 1);
        }
    }

    /// # Safety
    /// The row exists, and its values are not used again.
    #[inline(always)]
    pub(super) unsafe fn drop_row(&mut self, row: usize, deferred: &mut DeferredPanic) {
        if self.needs_drop {
            for column in &self.columns {
                // SAFETY: the caller meets this function's requirements.
                unsafe { column.drop.run(column.data.at(row), deferred) }
            }
        }
    }

    /// Moves the last row into `row`.
    ///
    /// # Safety
    /// The row exists, and its values were dropped or moved out.
    #[inline(always)]
    pub(super) unsafe fn swap_remove_row(&mut self, row: usize, allocator: &mut EntityAllocator) {
        let last = self.entities.len() - 1;
        // SAFETY: both rows exist, and every entity of a table has its metadata.
        unsafe {
            if row != last {
                let moved = *self.entities.get_unchecked(last);
                *self.entities.get_unchecked_mut(row) = moved;
                allocator.metas.get_unchecked_mut(moved.index as usize).location.row = row as _;
                for column in &self.columns {
                    column.data.copy(column.data.at(last), column.data.at(row));
                }
            }
            self.entities.set_len(last);
        }
    }

    pub(super) fn clear(&mut self, deferred: &mut DeferredPanic) {
        for column in self.columns.iter().filter(|column| column.drop.is_needed()) {
            for row in 0..self.entities.len() {
                // SAFETY: the row holds a value, and is about to go.
                unsafe { column.drop.run(column.data.at(row), deferred) }
            }
        }
        self.entities.clear();
    }
}

/// Lists the tables in the order of their creation, which is the order of iteration.
#[derive(Default)]
pub(super) struct Tables {
    pub(super) list: Vec<Table>,
    by_signature: HashMap<Signature, u32>,
}

impl Tables {
    pub(super) fn find_or_add(&mut self, signature: Signature, pools: &mut PoolSet) -> u32 {
        if let Some(&table) = self.by_signature.get(&signature) {
            return table;
        }
        let table = self.list.len() as u32;
        let column = |id: u32| {
            let pool = &mut pools.list[id as usize];
            let data = ErasedArray::new(pool.info.layout);
            pool.columns.resize(table as usize, std::ptr::null_mut());
            pool.columns.push(data.base());
            pool.tables.push(table);
            Column { id, data, drop: pool.info.drop }
        };
        let columns: Box<[Column]> = signature.ids().map(column).collect();
        self.by_signature.insert(signature.clone(), table);
        self.list.push(Table {
            entities: Vec::new(),
            capacity: 0,
            needs_drop: columns.iter().any(|column| column.drop.is_needed()),
            columns,
            signature,
            insert_edges: Edges::default(),
            remove_edges: Edges::default(),
            id: table,
        });
        table
    }
}
