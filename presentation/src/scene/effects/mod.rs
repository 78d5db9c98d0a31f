//! The built-in node components: lights, particles, sounds and world-space UI. None of it needs a GPU.

pub(crate) mod bar;
pub(crate) mod emitter;
pub(crate) mod label;
pub(crate) mod light;
pub(crate) mod marks;
pub(crate) mod noise;
pub(crate) mod particles;
mod presets;
pub(crate) mod sound;
pub(crate) mod stream;
pub(crate) mod voices;
