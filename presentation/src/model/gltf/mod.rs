//! Reading glTF 2.0 files. Nothing in a file is trusted: each index, size and path is checked
//! where it is used, and each allocation is charged to a budget first.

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
mod schema;
mod uri;
mod whole;
