//! Reads glTF 2.0 files, and VRM files, which are glTF with extensions. Nothing in a file is trusted: each index, size and path is checked where
//! it is used, and each allocation is charged to a budget first.
//!
//! A file is opened as a [`document`], which [`scene`] turns into one model, or [`level`] into
//! separate nodes.

mod accessor;
mod animations;
mod container;
mod document;
mod draco;
mod extensions;
mod images;
mod lenient;
pub(crate) mod level;
mod materials;
mod meshopt;
mod mtoon;
mod nodes;
mod parts;
mod primitive;
pub(super) mod scene;
mod schema;
mod specular_glossiness;
mod texture_info;
mod vrm;
