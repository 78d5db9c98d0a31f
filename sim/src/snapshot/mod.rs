//! A world's state as bytes.

mod codec;
mod error;
mod file;
mod registry;
mod shape;
mod state;

pub use error::SnapshotError;
pub use file::Snapshot;
pub(crate) use registry::Registry;
pub(crate) use state::State;
