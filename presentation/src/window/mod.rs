//! A window that shows a scene. This is the only code that touches winit.

pub(crate) mod error;
pub(crate) mod host;
pub(crate) mod input;
pub(crate) mod runner;
mod screen;
mod steering;
