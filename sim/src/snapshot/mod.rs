//! Serializes a world's state to bytes, restores it, and hashes it.

mod atomic_write;
mod codec;
pub(crate) mod error;
pub(crate) mod file;
mod fingerprint;
pub(crate) mod registry;
pub(crate) mod state;
