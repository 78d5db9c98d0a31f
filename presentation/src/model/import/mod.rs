//! Holds what the readers of model files share. Nothing in a file is trusted: each path is checked
//! before it is followed, and each allocation is charged to a budget first.

pub(crate) mod budget;
pub(crate) mod file_kind;
pub(crate) mod files;
mod image_checks;
pub(crate) mod images;
#[cfg(feature = "ktx2")]
mod ktx2;
pub(crate) mod loader;
pub(crate) mod radiance;
pub(crate) mod texture_baker;
pub(crate) mod uri;
pub(crate) mod warnings;
pub(crate) mod winding;
