//! Positional sound: the samples, and the choice of which voices are heard.

#[cfg(feature = "sound-files")]
mod decoder;
pub(crate) mod file;
pub(crate) mod sound;
pub(crate) mod voices;
