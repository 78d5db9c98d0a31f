//! Runs a query on several threads. It times the first items to decide whether that pays, and then
//! threads take equal tasks from a shared queue (dynamic scheduling).

use std::{
    ops::Range,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use super::fetch::Query;
use super::query_plan::BoundQuery;

/// The calling thread works alone for at least this long, to learn what an item costs.
const SAMPLE_TIME: Duration = Duration::from_micros(2);
/// Less work than this is done before a sleeping thread would be of use.
const MIN_PARALLEL_TIME: Duration = Duration::from_micros(120);
/// There are enough tasks that a thread which starts late or runs slowly holds nobody up.
const TASKS_PER_THREAD: usize = 16;

/// Visits the matches among a range of the query's candidates.
///
/// # Safety
/// The items in the range may be borrowed for `'w`.
#[inline(never)]
unsafe fn visit<'w, Q: Query, L>(
    bound: BoundQuery<'w, Q>,
    mut range: Range<usize>,
    local: &mut L,
    action: &impl Fn(Q::Item<'w>, &mut L),
) {
    for segment in bound.segments() {
        let len = segment.entities.len();
        let part = range.start.min(len)..range.end.min(len);
        // SAFETY: the part lies in the segment and in the caller's range.
        unsafe { bound.fold(&segment, part, (), &mut |(), item| action(item, local)) };
        if range.end <= len {
            return;
        }
        range = range.start.saturating_sub(len)..range.end - len;
    }
}

/// Runs `action` on every item. Each task gets a local value: `first`, then those of `rest` in
/// order. Where the tasks end depends on timing, but their order is the query's.
///
/// # Safety
/// Every item of the query may be borrowed for `'w`.
pub(super) unsafe fn for_each<'w, Q: Query, L: Default + Send>(
    bound: BoundQuery<'w, Q>,
    first: &mut L,
    rest: &mut Vec<L>,
    action: impl Fn(Q::Item<'w>, &mut L) + Sync,
) {
    // SAFETY: the ranges given to this closure below never overlap.
    let work = |range, local: &mut L| unsafe { visit(bound, range, local, &action) };
    let total: usize = bound.segments().map(|segment| segment.entities.len()).sum();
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
        if took >= SAMPLE_TIME
            && took.mul_f64((total - done) as f64 / block as f64) >= MIN_PARALLEL_TIME
        {
            break;
        }
        block *= 4;
    }

    let tasks = (threads * TASKS_PER_THREAD).min(total - done);
    let size = (total - done).div_ceil(tasks);
    rest.resize_with(rest.len().max(tasks), L::default);
    let locals = Mutex::new(rest.iter_mut().enumerate());
    let remaining = AtomicUsize::new(tasks);
    let run_tasks = || {
        while remaining.load(Ordering::Relaxed) > 0 {
            let next = locals.lock().unwrap_or_else(PoisonError::into_inner).next();
            let Some((task, local)) = next.filter(|&(task, _)| task < tasks) else { return };
            remaining.fetch_sub(1, Ordering::Relaxed);
            let start = total.min(done + task * size);
            work(start..total.min(start + size), local);
        }
    };
    rayon::in_place_scope(|scope| {
        for _ in 1..threads.min(tasks) {
            scope.spawn(|_| run_tasks());
        }
        run_tasks();
    });
}
