//! Reads glTF 2.0 files. Nothing in a file is trusted: each index, size and path is checked where
//! it is used, and each allocation is charged to a budget first.
//!
//! [`loader`] is the entry point. It opens a [`document`], which [`scene`] turns into one model, or
//! [`level`] into separate nodes.

mod accessor;
mod animations;
mod budget;
mod container;
mod document;
mod draco;
mod extensions;
mod files;
mod images;
pub(crate) mod level;
pub(crate) mod loader;
mod materials;
mod meshopt;
mod nodes;
mod parts;
mod primitive;
mod scene;
mod schema;
mod uri;
mod vrm;
