//! Opens a GPU, and moves data to and from it.

pub(crate) mod binding;
pub(crate) mod gpu;
pub(crate) mod queries;
pub(crate) mod staging;
