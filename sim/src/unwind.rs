//! Provides panic safety: a change to the world is finished even if user code panics in the middle
//! of it.

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
};

/// Holds back the first panic of user code until the world is whole again.
#[derive(Default)]
pub struct DeferredPanic(Option<Box<dyn Any + Send>>);

impl DeferredPanic {
    /// Runs `action`, giving `None` if it panicked.
    #[inline]
    pub(crate) fn catch<R>(&mut self, action: impl FnOnce() -> R) -> Option<R> {
        match catch_unwind(AssertUnwindSafe(action)) {
            Ok(result) => Some(result),
            Err(panic) => {
                self.keep(panic);
                None
            }
        }
    }

    #[cold]
    fn keep(&mut self, panic: Box<dyn Any + Send>) {
        match self.0 {
            // Dropping a payload could itself panic, in the middle of the change.
            Some(_) if !(panic.is::<String>() || panic.is::<&str>()) => std::mem::forget(panic),
            Some(_) => {}
            None => self.0 = Some(panic),
        }
    }

    /// Lets the panic go on, if there was one.
    #[inline]
    pub(crate) fn resume(self) {
        if let Some(panic) = self.0 {
            resume_unwind(panic);
        }
    }

    /// Works like [`resume`](Self::resume), for a destructor, where a second panic would abort.
    pub(crate) fn resume_in_drop(self) {
        if !std::thread::panicking() {
            self.resume();
        }
    }
}

/// Runs `action` on `state`, then `finish`, also if `action` panics.
#[inline]
pub(crate) fn finally<S, R>(
    state: S,
    action: impl FnOnce(&mut S) -> R,
    finish: impl FnMut(&mut S),
) -> R {
    struct Guard<S, F: FnMut(&mut S)>(S, F);
    impl<S, F: FnMut(&mut S)> Drop for Guard<S, F> {
        #[inline]
        fn drop(&mut self) {
            (self.1)(&mut self.0);
        }
    }
    action(&mut Guard(state, finish).0)
}
