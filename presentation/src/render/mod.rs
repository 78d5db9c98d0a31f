//! The crowd renderer. It reads a scene, never writes it, and can be rebuilt from it.
//!
//! A frame uploads the rows that changed (`pages`), culls and poses in one compute pass
//! (`compute`), and draws every level of every outfit indirectly (`passes`).

pub(crate) mod device;
pub(crate) mod error;
mod frame;
mod layout;
pub(crate) mod offscreen;
mod passes;
mod pipelines;
pub(crate) mod renderer;
mod resources;
pub(crate) mod settings;
pub(crate) mod stats;
mod variant;
