//! Lights, particles, sound, world-space UI, picking and camera control, through the public API.

mod orbit;
mod particles;
mod picking;
#[cfg(feature = "sound")]
mod samples;
mod voices;
