//! The scene.

pub(crate) mod rows;
