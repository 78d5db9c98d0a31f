//! Positional sound: the samples, and the choice of which voices are heard.

pub(crate) mod sound;
pub(crate) mod voices;
