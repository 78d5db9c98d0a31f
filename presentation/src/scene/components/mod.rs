//! The built-in node components: lights, particles, sounds and world-space UI. None of it needs a GPU.

#[cfg_attr(not(feature = "sound"), allow(dead_code, reason = "only the mixer reads some of it"))]
pub(crate) mod audio;
pub(crate) mod light;
pub(crate) mod particles;
pub(super) mod store;
pub(crate) mod ui;
