//! Sharing a query's items among threads.

use std::{
    ops::Range,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use super::{fetch::Query, runs::Bound};

/// How long the calling thread works alone, to learn what an item costs.
const PROBE: Duration = Duration::from_micros(2);
/// Less work than this is done before a sleeping thread would be of use.
const WORTH_SHARING: Duration = Duration::from_micros(120);
/// Enough pieces that a thread which starts late or runs slowly holds nobody up.
const PIECES_PER_THREAD: usize = 16;

/// Visits the matches among a range of the query's candidates.
///
/// # Safety
/// The items in the range may be borrowed for `'w`.
#[inline(never)]
unsafe fn visit<'w, Q: Query, L>(
    bound: Bound<'w, Q>,
    mut range: Range<usize>,
    local: &mut L,
    action: &impl Fn(Q::Item<'w>, &mut L),
) {
    for run in bound.runs() {
        let len = run.entities.len();
        let part = range.start.min(len)..range.end.min(len);
        // SAFETY: the part lies in the run and in the caller's range.
        unsafe { bound.fold(&run, part, (), &mut |(), item| action(item, local)) };
        if range.end <= len {
            return;
        }
        range = range.start.saturating_sub(len)..range.end - len;
    }
}

/// Runs `action` on every item. Each stretch of items gets a local value: `first`, then those of
/// `rest` in order. Where the stretches end depends on timing, but their order is the query's.
///
/// # Safety
/// Every item of the query may be borrowed for `'w`.
pub(super) unsafe fn for_each<'w, Q: Query, L: Default + Send>(
    bound: Bound<'w, Q>,
    first: &mut L,
    rest: &mut Vec<L>,
    action: impl Fn(Q::Item<'w>, &mut L) + Sync,
) {
    // SAFETY: the ranges given to this closure below never overlap.
    let work = |range, local: &mut L| unsafe { visit(bound, range, local, &action) };
    let total: usize = bound.runs().map(|run| run.entities.len()).sum();
    let threads = rayon::current_num_threads();
    if threads == 1 {
        return work(0..total, first);
    }

    // Blocks of growing size run here, until one of them shows that the rest is worth sharing.
    let (mut done, mut block) = (0, (total / 256).max(1));
    let mut started = Instant::now();
    loop {
        let end = total.min(done + block);
        work(done..end, first);
        done = end;
        if done == total {
            return;
        }
        let now = Instant::now();
        let took = now - std::mem::replace(&mut started, now);
        if took >= PROBE && took.mul_f64((total - done) as f64 / block as f64) >= WORTH_SHARING {
            break;
        }
        block *= 4;
    }

    let pieces = (threads * PIECES_PER_THREAD).min(total - done);
    let size = (total - done).div_ceil(pieces);
    rest.resize_with(rest.len().max(pieces), L::default);
    let locals = Mutex::new(rest.iter_mut().enumerate());
    let remaining = AtomicUsize::new(pieces);
    let take_pieces = || {
        while remaining.load(Ordering::Relaxed) > 0 {
            let next = locals.lock().unwrap_or_else(PoisonError::into_inner).next();
            let Some((piece, local)) = next.filter(|&(piece, _)| piece < pieces) else { return };
            remaining.fetch_sub(1, Ordering::Relaxed);
            let start = total.min(done + piece * size);
            work(start..total.min(start + size), local);
        }
    };
    rayon::in_place_scope(|scope| {
        for _ in 1..threads.min(pieces) {
            scope.spawn(|_| take_pieces());
        }
        take_pieces();
    });
}
