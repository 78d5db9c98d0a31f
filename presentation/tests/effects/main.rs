//! Lights, particles, sound, world-space UI, picking and the window, through the public API.

#[cfg(feature = "window")]
mod input;
#[cfg(feature = "render")]
mod interface;
#[cfg(feature = "render")]
mod lights;
mod orbit;
mod particles;
mod picking;
#[cfg(feature = "sound")]
mod samples;
#[cfg(feature = "render")]
mod sprays;
#[cfg(feature = "render")]
mod stage;
mod voices;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;
