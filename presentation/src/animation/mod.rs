//! Animation on the CPU: which clips each figure plays, at what times and weights.
//!
//! A figure's state changes only at stamped moments (a parameter, a cue, a call to `play`), and
//! between them its pose is a function of time. That is why the frame rate cannot change a pose.
//! The GPU evaluates that function for each frame, and the CPU only when a pose is asked for.

pub(crate) mod animator;
mod animators;
mod chunk;
pub(crate) mod commands;
pub(crate) mod compiled;
#[cfg(feature = "render")]
pub(crate) mod encode;
pub(crate) mod evaluate;
mod gaits;
mod markers;
pub(crate) mod play;
pub(crate) mod skeleton;
pub(crate) mod state;
pub(crate) mod system;
mod timers;
