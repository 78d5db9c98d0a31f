//! Animation on the CPU: which clips each figure plays, at what times and weights.
//!
//! A figure's state changes only at stamped moments (a parameter, a cue, a call to `play`), and
//! between them its pose is a function of time. That is why the frame rate cannot change a pose.
//! The GPU evaluates that function for each frame, and the CPU only when a pose is asked for.

pub(crate) mod aim;
pub(crate) mod animator;
mod animators;
mod blend;
mod bulk;
mod chunk;
mod clip_time;
pub(crate) mod commands;
pub(crate) mod compiled;
pub(crate) mod constraints;
#[cfg(feature = "render")]
pub(crate) mod encode;
mod ends;
pub(crate) mod evaluate;
pub(crate) mod feet;
mod gaits;
mod markers;
pub(crate) mod motion;
pub(crate) mod one_shot;
pub(crate) mod play;
pub(crate) mod skeleton;
mod spokes;
pub(crate) mod state;
pub(crate) mod system;
mod timers;
mod triangulation;
pub(crate) mod vectors;
