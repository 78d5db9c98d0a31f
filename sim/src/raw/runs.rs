//! Splits a query's candidates into runs: stretches that lie side by side in memory.

use std::ops::Range;

use super::{
    fetch::{Fetch, NOWHERE, Query},
    store::Store,
};
use crate::{component::Storage, entity::Entity};

/// A query's state and the store that it is current for.
pub(super) struct Bound<'w, Q: Fetch> {
    pub(super) store: &'w Store,
    pub(super) state: Q::State,
}

impl<Q: Fetch> Clone for Bound<'_, Q> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Q: Fetch> Copy for Bound<'_, Q> {}

// SAFETY: the state only points into the store, whose components are `Send` and `Sync`.
unsafe impl<Q: Fetch> Send for Bound<'_, Q> {}
// SAFETY: as above.
unsafe impl<Q: Fetch> Sync for Bound<'_, Q> {}

/// The rows of one table, or the leading sparse set.
pub(super) struct Run<'w, Q: Fetch> {
    pub(super) entities: &'w [Entity],
    /// Tables: the query's columns. Set unless the run is empty.
    pub(super) cursor: Option<Q::Cursor>,
    /// Sparse: whether every required set has these entities at these positions.
    packed: bool,
}

// SAFETY: the cursor only points into the store, whose components are `Send` and `Sync`.
unsafe impl<Q: Fetch> Send for Run<'_, Q> {}

impl<Q: Fetch> Run<'_, Q> {
    pub(super) const EMPTY: Self = Self { entities: &[], cursor: None, packed: false };
}

/// The runs of a query, in iteration order.
pub(super) struct Runs<'w, Q: Fetch> {
    pub(super) bound: Bound<'w, Q>,
    /// The tables of the rarest required type, or `None` for all tables.
    candidates: Option<&'w [u32]>,
    rest: Range<usize>,
}

impl<'w, Q: Query> Bound<'w, Q> {
    #[inline(always)]
    pub(super) fn new(store: &'w Store) -> Self {
        Self { store, state: Q::state(&store.pools) }
    }

    #[inline]
    pub(super) fn runs(self) -> Runs<'w, Q> {
        if Q::NEEDS_SPARSE {
            return Runs { bound: self, candidates: None, rest: 0..1 };
        }
        let mut candidates: Option<&[u32]> = None;
        Q::required(&self.state, &mut |storage, id| {
            if storage == Storage::Table {
                let tables = self.store.pools.list.get(id as usize).map_or(&[][..], |p| &p.tables);
                if candidates.is_none_or(|best| tables.len() < best.len()) {
                    candidates = Some(tables);
                }
            }
        });
        let count = candidates.map_or(self.store.tables.list.len(), <[u32]>::len);
        Runs { bound: self, candidates, rest: 0..count }
    }

    fn each_required_set(&self, mut visit: impl FnMut(u32)) {
        Q::required(&self.state, &mut |storage, id| {
            if storage == Storage::Sparse {
                visit(id);
            }
        });
    }

    /// The shortest list that holds every match: a required set, or a wholly required group.
    fn sparse_run(&self) -> Run<'w, Q> {
        let pools = &self.store.pools;
        let requires = |member: &u32| {
            let mut found = false;
            self.each_required_set(|id| found |= id == *member);
            found
        };
        let mut best: Option<Run<'w, Q>> = None;
        self.each_required_set(|id| {
            let mut run = Run::EMPTY;
            if let Some(pool) = pools.list.get(id as usize) {
                let group = pools.groups.get(pool.group as usize);
                let group = group.filter(|group| group.members.iter().all(requires));
                run.entities = &pool.dense[..group.map_or(pool.dense.len(), |group| group.len)];
                run.packed = true;
                self.each_required_set(|other| {
                    run.packed &= other == id || group.is_some_and(|g| g.members.contains(&other));
                });
            }
            if best.as_ref().is_none_or(|best| run.entities.len() < best.entities.len()) {
                best = Some(run);
            }
        });
        best.unwrap_or(Run::EMPTY)
    }

    #[inline(always)]
    pub(super) fn find(&self, entity: Entity) -> Option<Q::Raw> {
        let location = match Q::USES_TABLES || !Q::PROVES_LIFE {
            true => self.store.directory.locate(entity)?,
            false => NOWHERE,
        };
        // SAFETY: the state is current, and so is the location if the query reads it.
        unsafe { Q::find(&self.state, entity, location, None) }
    }

    /// # Safety
    /// The run is one of this query's, and `at` is below its length.
    #[inline(always)]
    pub(super) unsafe fn at(&self, run: &Run<'w, Q>, at: usize) -> Option<Q::Raw> {
        // SAFETY: the caller's promise. Entities of a run are alive, so each has a record.
        unsafe {
            let entity = *run.entities.get_unchecked(at);
            if !Q::NEEDS_SPARSE {
                return Q::at_row(&self.state, run.cursor.unwrap_unchecked(), at, entity);
            }
            let location = match Q::USES_TABLES {
                true => self.store.directory.records.get_unchecked(entity.index as usize).location,
                false => NOWHERE,
            };
            Q::find(&self.state, entity, location, run.packed.then_some(at))
        }
    }

    /// Folds over the matches in a part of a run. This is the loop that queries spend their time in.
    ///
    /// # Safety
    /// The run is one of this query's and contains the range, whose items may be borrowed for `'w`.
    #[inline(always)]
    pub(super) unsafe fn fold<A>(
        self,
        run: &Run<'w, Q>,
        range: Range<usize>,
        mut sum: A,
        step: &mut impl FnMut(A, Q::Item<'w>) -> A,
    ) -> A {
        macro_rules! walk {
            ($packed:expr) => {{
                let run = Run { packed: $packed, ..*run };
                for at in range {
                    // SAFETY: the caller's promise.
                    if let Some(item) = unsafe { self.at(&run, at).map(|raw| Q::item(raw)) } {
                        sum = step(sum, item);
                    }
                }
            }};
        }
        // Two loops, so that the packed one has no branch and can use vector instructions.
        if Q::NEEDS_SPARSE && run.packed {
            walk!(true)
        } else {
            walk!(false)
        }
        sum
    }
}

impl<'w, Q: Query> Iterator for Runs<'w, Q> {
    type Item = Run<'w, Q>;

    #[inline]
    fn next(&mut self) -> Option<Run<'w, Q>> {
        if Q::NEEDS_SPARSE {
            return self.rest.next().map(|_| self.bound.sparse_run());
        }
        for at in self.rest.by_ref() {
            let id = self.candidates.map_or(at as u32, |tables| tables[at]);
            let table = &self.bound.store.tables.list[id as usize];
            if !table.entities.is_empty() {
                // SAFETY: the state is current, and the signature is the table's.
                let cursor = unsafe { Q::cursor(&self.bound.state, id, &table.signature) };
                if cursor.is_some() {
                    return Some(Run { entities: &table.entities, cursor, packed: false });
                }
            }
        }
        None
    }
}
