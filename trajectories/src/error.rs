//! Says what can go wrong between trajectories and a picture or a film.

use std::path::PathBuf;

use throng::{ModelError, RenderError, SceneError};

/// Why trajectories could not be shown. Each message names the cause and the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ShowError {
    /// An option is out of range, or names something that the data does not have.
    #[error("{0}")]
    Option(String),
    /// The geometry could not be read.
    #[error(transparent)]
    Read(#[from] throng_trajectory_reader::Error),
    /// The arrays of a live tick are not valid.
    #[error("{0}")]
    Tick(String),
    /// A film could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Film {
        /// This is where the film was to go.
        path: PathBuf,
        /// This says what failed.
        cause: String,
    },
    /// The progress callback asked to stop.
    #[error("the film was cancelled")]
    Cancelled,
    /// The user's model cannot be stood up, or the geometry does not make a valid mesh.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The user's model cannot be shown.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// There is no GPU, the picture is too large for it, or a PNG could not be saved.
    #[error(transparent)]
    Render(#[from] RenderError),
}

/// Refuses a number that is not finite or not within `range`.
pub(crate) fn check_range(
    what: &str,
    value: Option<f64>,
    range: std::ops::RangeInclusive<f64>,
) -> Result<(), ShowError> {
    match value.filter(|value| !range.contains(value)) {
        Some(value) => Err(ShowError::Option(format!(
            "{what} must be from {} to {}, not {value}",
            range.start(),
            range.end()
        ))),
        None => Ok(()),
    }
}
