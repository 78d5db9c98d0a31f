//! Iterates over a query's matches, one segment after another.

use super::fetch::Query;
use super::query_plan::{BoundQuery, Segment, Segments};

/// A `QueryIter` yields the items of a [`View`](crate::View), in its order.
///
/// `for_each`, `fold` and `sum` run one tight loop for each table, so they beat a `for` loop.
pub struct QueryIter<'w, Q: Query> {
    segments: Segments<'w, Q>,
    segment: Segment<'w, Q>,
    at: usize,
}

impl<'w, Q: Query> QueryIter<'w, Q> {
    /// # Safety
    /// Every item of the query may be borrowed for `'w`.
    #[inline]
    pub(super) unsafe fn new(bound: BoundQuery<'w, Q>) -> Self {
        Self { segments: bound.segments(), segment: Segment::EMPTY, at: 0 }
    }
}

impl<'w, Q: Query> Iterator for QueryIter<'w, Q> {
    type Item = Q::Item<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if self.at == self.segment.entities.len() {
                self.segment = self.segments.next()?;
                self.at = 0;
                continue;
            }
            self.at += 1;
            // SAFETY: the position is in the segment, and no position is visited twice.
            unsafe {
                if let Some(raw) = self.segments.bound.at(&self.segment, self.at - 1) {
                    return Some(Q::item(raw));
                }
            }
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (if Q::WHOLE_TABLES { self.segment.entities.len() - self.at } else { 0 }, None)
    }

    #[inline]
    fn fold<A, F: FnMut(A, Self::Item) -> A>(mut self, mut accumulator: A, mut step: F) -> A {
        loop {
            let rest = self.at..self.segment.entities.len();
            // SAFETY: the range is the part of the segment that was not visited yet.
            accumulator =
                unsafe { self.segments.bound.fold(&self.segment, rest, accumulator, &mut step) };
            let Some(segment) = self.segments.next() else { return accumulator };
            (self.segment, self.at) = (segment, 0);
        }
    }
}
