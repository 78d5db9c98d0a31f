//! The crowd renderer, a GPU-driven forward renderer. It reads a scene, never writes it, and can be
//! rebuilt from it.
//!
//! `renderer` has the order of a frame. `device` opens the GPU and moves data to and from it,
//! `resources` holds what stays on the GPU between frames, and `passes` records the GPU's work.

pub(crate) mod device;
pub(crate) mod error;
mod frame;
mod layout;
mod linked_shader;
pub(crate) mod offscreen;
mod passes;
mod pipelines;
pub(crate) mod renderer;
mod resources;
pub(crate) mod settings;
pub(crate) mod stats;
mod variant;
mod warm_up;
