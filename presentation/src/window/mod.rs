//! A window that shows a scene. This is the only code that touches winit.

pub(crate) mod error;
pub(crate) mod host;
pub(crate) mod input;
mod orbit_controls;
pub(crate) mod runner;
mod surface;
