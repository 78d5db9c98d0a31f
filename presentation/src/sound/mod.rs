//! Mixing what the scene says is heard, through kira.

pub(crate) mod mixer;
mod playback;
