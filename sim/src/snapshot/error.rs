//! Defines the errors of taking, reading and restoring a snapshot.

use std::path::PathBuf;

pub(super) type SnapshotResult<T = ()> = Result<T, SnapshotError>;

/// A `SnapshotError` says why a snapshot could not be taken, read, written or restored.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The world holds a type that it was not told how to save.
    #[error("`{type_name}` is not registered; call `World::{remedy}` for it")]
    #[non_exhaustive]
    Unregistered {
        /// This is the Rust name of the type.
        type_name: &'static str,
        /// Calling this method fixes the error.
        remedy: &'static str,
    },
    /// A value's `Serialize` failed, or needs a self-describing format.
    #[error("`{0}` could not be serialized: {1}")]
    Unserializable(&'static str, String),
    /// The named resource is lent out by `World::with_resource`.
    #[error("`{0}` is lent out; save or restore the world outside `World::with_resource`")]
    Lent(&'static str),
    /// The bytes do not start as a snapshot does.
    #[error("this is not a Throng snapshot")]
    NotASnapshot,
    /// The snapshot was written in a later format.
    #[error(
        "the snapshot has version {found}, and this build reads up to {supported}; update Throng"
    )]
    #[non_exhaustive]
    NewerVersion {
        /// The snapshot has this version.
        found: u32,
        /// This build reads versions up to this one.
        supported: u32,
    },
    /// The end of the snapshot is missing.
    #[error("the snapshot is cut short; copy or save it again")]
    Truncated,
    /// The bytes are damaged, in the way given.
    #[error("the snapshot cannot be used: {0}; go back to another one")]
    Corrupt(&'static str),
    /// The snapshot holds a type under a name that this world has not registered.
    #[error("the snapshot holds {0:?}, which is not registered; register it before restoring")]
    UnknownType(String),
    /// The type that is registered under this name is not the one that was saved.
    #[error("the snapshot's {0:?} does not fit the type registered under that name")]
    WrongType(&'static str),
    /// The world's owning groups are not those that the snapshot was taken with.
    #[error("the snapshot was taken with the groups {0}; declare just those before restoring")]
    WrongGroups(String),
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// One of the other errors occurred in a file.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The error occurred in this file.
        path: PathBuf,
        /// This says what is wrong with the file.
        cause: Box<SnapshotError>,
    },
}

/// It prints the message, since that is what `?` in `main` and `unwrap` show.
impl std::fmt::Debug for SnapshotError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, out)
    }
}
