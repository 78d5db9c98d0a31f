//! Positional sound. The scene decides which voices are heard, and a mixer makes them audible.

#[cfg(feature = "sound")]
pub(crate) mod mixer;
#[cfg(feature = "sound")]
mod playback;
pub(crate) mod recording;
pub(crate) mod voices;
