//! Plans a query: it picks the shortest list of candidates, and splits it into segments that are
//! contiguous in memory.

use std::ops::Range;

use super::entity_allocator::Location;
use super::fetch::{Fetch, Query};
use super::store::Store;
use crate::component::Storage;
use crate::entity::Entity;

/// Pairs a query's state with the store that it is current for.
pub(super) struct BoundQuery<'w, Q: Fetch> {
    pub(super) store: &'w Store,
    pub(super) state: Q::State,
}

impl<Q: Fetch> Clone for BoundQuery<'_, Q> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Q: Fetch> Copy for BoundQuery<'_, Q> {}

// SAFETY: the state only points into the store, whose components are `Send` and `Sync`.
unsafe impl<Q: Fetch> Send for BoundQuery<'_, Q> {}
// SAFETY: the state only points into the store, whose components are `Send` and `Sync`.
unsafe impl<Q: Fetch> Sync for BoundQuery<'_, Q> {}

/// A segment is the rows of one table, or the sparse set that leads the iteration.
pub(super) struct Segment<'w, Q: Fetch> {
    pub(super) entities: &'w [Entity],
    /// For a table, this points to the query's columns. It is set unless the segment is empty.
    pub(super) cursor: Option<Q::Cursor>,
    /// For a sparse set, this says whether every required set has these entities at these
    /// positions.
    packed: bool,
}

// SAFETY: the cursor only points into the store, whose components are `Send` and `Sync`.
unsafe impl<Q: Fetch> Send for Segment<'_, Q> {}

impl<Q: Fetch> Segment<'_, Q> {
    pub(super) const EMPTY: Self = Self { entities: &[], cursor: None, packed: false };
}

/// Yields the segments of a query, in iteration order.
pub(super) struct Segments<'w, Q: Fetch> {
    pub(super) bound: BoundQuery<'w, Q>,
    /// This lists the tables of the rarest required type, or `None` for all tables.
    candidates: Option<&'w [u32]>,
    rest: Range<usize>,
}

impl<'w, Q: Query> BoundQuery<'w, Q> {
    #[inline(always)]
    pub(super) fn new(store: &'w Store) -> Self {
        Self { store, state: Q::state(&store.pools) }
    }

    #[inline]
    pub(super) fn segments(self) -> Segments<'w, Q> {
        if Q::NEEDS_SPARSE {
            return Segments { bound: self, candidates: None, rest: 0..1 };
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
        Segments { bound: self, candidates, rest: 0..count }
    }

    fn each_required_set(&self, mut visit: impl FnMut(u32)) {
        Q::required(&self.state, &mut |storage, id| {
            if storage == Storage::Sparse {
                visit(id);
            }
        });
    }

    /// Returns the shortest list that holds every match: a required set, or a wholly required
    /// group.
    fn sparse_segment(&self) -> Segment<'w, Q> {
        let pools = &self.store.pools;
        let requires = |member: &u32| {
            let mut found = false;
            self.each_required_set(|id| found |= id == *member);
            found
        };
        let mut best: Option<Segment<'w, Q>> = None;
        self.each_required_set(|id| {
            let mut segment = Segment::EMPTY;
            if let Some(pool) = pools.list.get(id as usize) {
                let group = pools.groups.get(pool.group as usize);
                let group = group.filter(|group| group.members.iter().all(requires));
                segment.entities = &pool.dense[..group.map_or(pool.dense.len(), |group| group.len)];
                segment.packed = true;
                self.each_required_set(|other| {
                    segment.packed &=
                        other == id || group.is_some_and(|g| g.members.contains(&other));
                });
            }
            if best.as_ref().is_none_or(|best| segment.entities.len() < best.entities.len()) {
                best = Some(segment);
            }
        });
        best.unwrap_or(Segment::EMPTY)
    }

    #[inline(always)]
    pub(super) fn find(&self, entity: Entity) -> Option<Q::Raw> {
        let location = match Q::USES_TABLES || !Q::IMPLIES_ALIVE {
            true => self.store.allocator.locate(entity)?,
            false => Location::NONE,
        };
        // SAFETY: the state is current, and so is the location if the query reads it.
        unsafe { Q::find(&self.state, entity, location, None) }
    }

    /// # Safety
    /// The segment is one of this query's, and `at` is below its length.
    #[inline(always)]
    pub(super) unsafe fn at(&self, segment: &Segment<'w, Q>, at: usize) -> Option<Q::Raw> {
        // SAFETY: the caller keeps `at` in range. A segment's entities are alive, so each has its
        // metadata.
        unsafe {
            let entity = *segment.entities.get_unchecked(at);
            if !Q::NEEDS_SPARSE {
                return Q::at_row(&self.state, segment.cursor.unwrap_unchecked(), at, entity);
            }
            let location = match Q::USES_TABLES {
                true => self.store.allocator.metas.get_unchecked(entity.index as usize).location,
                false => Location::NONE,
            };
            Q::find(&self.state, entity, location, segment.packed.then_some(at))
        }
    }

    /// Folds over the matches in a part of a segment. This is the loop that queries spend their
    /// time in.
    ///
    /// # Safety
    /// The segment is one of this query's and contains the range, whose items may be borrowed for
    /// `'w`.
    #[inline(always)]
    pub(super) unsafe fn fold<A>(
        self,
        segment: &Segment<'w, Q>,
        range: Range<usize>,
        mut accumulator: A,
        step: &mut impl FnMut(A, Q::Item<'w>) -> A,
    ) -> A {
        macro_rules! walk {
            ($packed:expr) => {{
                let segment = Segment { packed: $packed, ..*segment };
                for at in range {
                    // SAFETY: the caller meets this function's requirements.
                    if let Some(item) = unsafe { self.at(&segment, at).map(|raw| Q::item(raw)) } {
                        accumulator = step(accumulator, item);
                    }
                }
            }};
        }
        // There are two loops, so that the packed one has no branch and can use vector
        // instructions.
        if Q::NEEDS_SPARSE && segment.packed {
            walk!(true)
        } else {
            walk!(false)
        }
        accumulator
    }
}

impl<'w, Q: Query> Iterator for Segments<'w, Q> {
    type Item = Segment<'w, Q>;

    #[inline]
    fn next(&mut self) -> Option<Segment<'w, Q>> {
        if Q::NEEDS_SPARSE {
            return self.rest.next().map(|_| self.bound.sparse_segment());
        }
        for at in self.rest.by_ref() {
            let id = self.candidates.map_or(at as u32, |tables| tables[at]);
            let table = &self.bound.store.tables.list[id as usize];
            if !table.entities.is_empty() {
                // SAFETY: the state is current, and the signature is the table's.
                let cursor = unsafe { Q::cursor(&self.bound.state, id, &table.signature) };
                if cursor.is_some() {
                    return Some(Segment { entities: &table.entities, cursor, packed: false });
                }
            }
        }
        None
    }
}
