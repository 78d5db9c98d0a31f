//! Turns the library's errors into Python's exceptions.

use std::fmt::Display;
use std::io;

use pyo3::PyErr;
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use throng::RenderError;
use throng_trajectories::ShowError;
use throng_trajectories::reader::Spelling;

pyo3::create_exception!(
    throng_crowd,
    GpuError,
    PyRuntimeError,
    "There is no graphics driver, or the GPU could not draw the picture."
);

/// Makes a `ValueError` that starts with the keyword whose value is at fault.
pub(crate) fn bad_value(keyword: &str, cause: impl Display) -> PyErr {
    PyValueError::new_err(format!("{keyword}=: {cause}"))
}

/// Makes the exception that Python's own functions would raise for such a cause.
pub(crate) fn exception(error: impl Into<ShowError>) -> PyErr {
    match error.into() {
        ShowError::Read(error) => {
            let message = error.message(Spelling::Python);
            match error.io_kind() {
                Some(kind) => io::Error::new(kind, message).into(),
                None => PyValueError::new_err(message),
            }
        }
        ShowError::Render(error @ RenderError::TargetTooLarge { .. }) => bad_value("size", error),
        ShowError::Render(error @ RenderError::UnknownAdapter { .. }) => {
            bad_value("adapter", error)
        }
        error @ (ShowError::Film { .. } | ShowError::Render(RenderError::Save { .. })) => {
            PyOSError::new_err(error.to_string())
        }
        ShowError::Render(error) => GpuError::new_err(error.to_string()),
        error => PyValueError::new_err(error.to_string()),
    }
}

/// Does what [`exception`] does, where only `keyword` can hold an option that is wrong.
pub(crate) fn exception_for(keyword: &str, error: ShowError) -> PyErr {
    match error {
        ShowError::Option(cause) => bad_value(keyword, cause),
        error => exception(error),
    }
}
