//! Why a level could not be loaded.

use throng_presentation::{ModelError, SceneError};

/// A level that cannot be used. Nothing of it is left in the world or the scene.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum LevelError {
    /// The file cannot be read.
    #[error(transparent)]
    File(#[from] ModelError),
    /// A node's custom properties are wrong.
    #[error("{level}: node {node:?}: {problem}")]
    #[non_exhaustive]
    Node {
        /// This is the name of the level's file.
        level: String,
        /// The node's name, or its index if it has none.
        node: String,
        /// This says what is wrong with the node.
        problem: String,
    },
    /// The scene refused a piece of scenery.
    #[error(transparent)]
    Scene(#[from] SceneError),
}

/// It prints the message, since that is what `?` in `main` and `unwrap` show.
impl std::fmt::Debug for LevelError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, out)
    }
}
