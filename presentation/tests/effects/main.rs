//! These tests cover lights, particles, sound, world-space UI, picking and the window.

#[cfg(feature = "render")]
mod harness;
#[cfg(feature = "render")]
mod hud;
#[cfg(feature = "window")]
mod input;
#[cfg(feature = "render")]
mod lights;
#[cfg(feature = "sound")]
mod mixer;
mod orbit;
#[cfg(feature = "render")]
mod particle_rendering;
mod particles;
mod picking;
mod voices;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;
#[cfg(feature = "render")]
mod world_ui;
