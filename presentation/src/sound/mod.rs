//! Positional sound. The scene decides which voices are heard, and a mixer makes them audible.

pub(crate) mod recording;
pub(crate) mod voices;
