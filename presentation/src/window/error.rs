//! Why a window could not be shown.

use crate::render::error::RenderError;

/// Why a window could not be opened, or had to close.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum WindowError {
    /// There is nowhere to open one, as on a server. The host has not been called.
    #[error("there is no display ({cause}); run on a desktop, or draw to a picture instead")]
    #[non_exhaustive]
    NoDisplay {
        /// What the system said.
        cause: String,
    },
    /// The window system refused something.
    #[error("the window cannot be shown: {cause}")]
    #[non_exhaustive]
    System {
        /// What the system said.
        cause: String,
    },
    /// There is no GPU to draw with, or it cannot draw the scene.
    #[error(transparent)]
    Render(#[from] RenderError),
}

impl WindowError {
    pub(super) fn system(cause: impl std::fmt::Display) -> Self {
        Self::System { cause: cause.to_string() }
    }
}

/// It prints the message, since that is what `?` in `main` and `unwrap` show.
impl std::fmt::Debug for WindowError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, out)
    }
}
