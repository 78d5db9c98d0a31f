//! A query as an iterator.

use super::{
    fetch::Query,
    runs::{Bound, Run, Runs},
};

/// The items of a [`View`](crate::View), in its order.
///
/// `for_each`, `fold` and `sum` run one tight loop for each table, so they beat a `for` loop.
pub struct QueryIter<'w, Q: Query> {
    runs: Runs<'w, Q>,
    run: Run<'w, Q>,
    at: usize,
}

impl<'w, Q: Query> QueryIter<'w, Q> {
    /// # Safety
    /// Every item of the query may be borrowed for `'w`.
    #[inline]
    pub(super) unsafe fn new(bound: Bound<'w, Q>) -> Self {
        Self { runs: bound.runs(), run: Run::EMPTY, at: 0 }
    }
}

impl<'w, Q: Query> Iterator for QueryIter<'w, Q> {
    type Item = Q::Item<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if self.at == self.run.entities.len() {
                self.run = self.runs.next()?;
                self.at = 0;
                continue;
            }
            self.at += 1;
            // SAFETY: the position is in the run, and no position is visited twice.
            unsafe {
                if let Some(raw) = self.runs.bound.at(&self.run, self.at - 1) {
                    return Some(Q::item(raw));
                }
            }
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (if Q::WHOLE_TABLES { self.run.entities.len() - self.at } else { 0 }, None)
    }

    #[inline]
    fn fold<A, F: FnMut(A, Self::Item) -> A>(mut self, mut sum: A, mut step: F) -> A {
        loop {
            let rest = self.at..self.run.entities.len();
            // SAFETY: the range is the part of the run that was not visited yet.
            sum = unsafe { self.runs.bound.fold(&self.run, rest, sum, &mut step) };
            let Some(run) = self.runs.next() else { return sum };
            (self.run, self.at) = (run, 0);
        }
    }
}
