//! The thread pools on which the picture's parallel work runs.
//!
//! Rayon's global pool belongs to the program, whose simulation may fill it for seconds. Work that a
//! frame waits for would queue behind that, so it has pools of its own.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// A pool that starts on first use, with as many threads as the global one.
pub(crate) struct Workers {
    name: &'static str,
    /// It holds `None` if the system would not start the threads.
    pool: OnceLock<Option<ThreadPool>>,
}

/// These threads do the short steps of a frame, and nothing else.
pub(crate) static FRAME: Workers = Workers { name: "throng frame", pool: OnceLock::new() };
/// These threads pack captures, so that a simulation's own thread does not hold up those of a frame.
pub(crate) static CAPTURE: Workers = Workers { name: "throng capture", pool: OnceLock::new() };
/// These threads prepare models, which can take many frames.
pub(crate) static LOADING: Workers = Workers { name: "throng loading", pool: OnceLock::new() };

impl Workers {
    /// Runs `work`, whose parallel iterators then use this pool. A caller that has entered a pool
    /// already has chosen its threads, and stays there.
    pub fn run<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        if rayon::current_thread_index().is_none()
            && let Some(pool) = self.pool()
        {
            return pool.install(work);
        }
        work()
    }

    /// Starts `work` on this pool and returns at once. With no threads to be had, it does it now.
    pub fn spawn(&self, work: impl FnOnce() + Send + 'static) {
        match self.pool() {
            Some(pool) => pool.spawn(work),
            None => work(),
        }
    }

    fn pool(&self) -> Option<&ThreadPool> {
        let start = || {
            let name = self.name;
            let builder = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
            builder.thread_name(move |index| format!("{name} {index}")).build().ok()
        };
        self.pool.get_or_init(start).as_ref()
    }
}

/// Runs `work` this many times at once on the current pool. Unlike a scope, it allocates nothing.
pub(crate) fn fork(count: usize, work: &(impl Fn() + Sync)) {
    if count <= 1 {
        work();
    } else {
        rayon::join(|| fork(count / 2, work), || fork(count - count / 2, work));
    }
}
