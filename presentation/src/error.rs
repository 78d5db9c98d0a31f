//! Why the scene refused something.

use crate::names::UnknownName;

/// A look, a node or a name that the scene cannot use. The scene stays as it was.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// No clip, bone, part, cue or parameter has the name.
    #[error(transparent)]
    Name(#[from] UnknownName),
    /// A node or a look was given by an id that is no longer in use.
    #[error("the node or look is no longer in the scene")]
    Gone,
    /// Something that needs a model was asked of a node that has none.
    #[error("{0} shows no model; give it a look first")]
    NoLook(String),
    /// A node would have become its own ancestor.
    #[error("{0} cannot be a child of itself or of one of its descendants")]
    Cycle(String),
    /// A setting is out of range or contradicts another.
    #[error("{0}")]
    Invalid(String),
}

/// It prints the message, since that is what `?` in `main` and `unwrap` show.
impl std::fmt::Debug for SceneError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, out)
    }
}
