//! Runs long work with the GIL released, and lets Ctrl-C end the wait for it.

use std::ops::ControlFlow;
use std::panic::resume_unwind;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::prelude::*;
use throng_trajectories::{Progress, ShowError};

use crate::error::exception;

/// Python's signal handlers run this often during a wait.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Waits for work that cannot be cancelled. After an interrupt it runs to its end on its own thread and
/// its result is dropped, so it must write nothing.
pub(crate) fn wait_for<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> T + Send + 'static,
) -> PyResult<T> {
    let (sender, receiver) = mpsc::channel::<()>();
    let worker = std::thread::Builder::new().spawn(move || {
        let _disconnects_at_the_end = sender;
        work()
    })?;
    py.detach(move || {
        while receiver.recv_timeout(SIGNAL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            Python::attach(|py| py.check_signals())?;
        }
        Ok(worker.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })
}

/// Runs work that draws a film's frames. After each frame it runs Python's signal handlers and calls
/// `progress`, and an exception from either cancels the work and is raised.
pub(crate) fn draw_frames<T: Send>(
    py: Python<'_>,
    progress: Option<&Py<PyAny>>,
    work: impl FnOnce(&mut dyn FnMut(Progress) -> ControlFlow<()>) -> Result<T, ShowError> + Send,
) -> PyResult<T> {
    let mut raised = None;
    let result = py.detach(|| {
        work(&mut |Progress { frames, total, .. }| {
            let outcome = Python::attach(|py| {
                py.check_signals()?;
                progress.map(|progress| progress.call1(py, (frames, total)).map(drop)).transpose()
            });
            raised = outcome.err();
            if raised.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    });
    // Ctrl-C in a terminal ends ffmpeg too, and that failure must not hide the interrupt.
    raised.map_or_else(|| py.check_signals(), Err)?;
    result.map_err(exception)
}
