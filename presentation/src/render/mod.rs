//! The crowd renderer. It reads a scene, never writes it, and can be rebuilt from it.
//!
//! A frame uploads the rows that changed (`pages`), culls and poses in one compute pass
//! (`compute`), and draws every level of every outfit indirectly (`passes`).

mod binding;
mod cascades;
mod catalogue;
mod clusters;
mod compute;
mod effects;
mod error;
mod frame;
mod gpu;
mod keys;
mod lamps;
mod layout;
mod materials;
mod meshes;
mod meter;
mod mipmaps;
mod offscreen;
mod pages;
mod passes;
mod pipelines;
mod renderer;
mod scratch;
mod settings;
mod staging;
mod stats;
mod survey;
mod targets;
mod variant;

pub use error::RenderError;
pub use gpu::Gpu;
pub use offscreen::{Offscreen, Picture};
pub use renderer::Renderer;
pub use settings::Settings;
pub use stats::{CpuTimes, GpuTimes, Stats};
