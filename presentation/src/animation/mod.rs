//! Animation on the CPU: which clips each figure plays, at what times and weights.
//!
//! A figure's state changes only at stamped moments (a parameter, a cue, a call to `play`), and
//! between them its pose is a function of time. That is why the frame rate cannot change a pose.

pub(crate) mod animator;
pub(crate) mod markers;
pub(crate) mod play;
pub(crate) mod player;
pub(crate) mod program;
pub(crate) mod skeleton;
mod steer;
pub(crate) mod tracks;
pub(crate) mod troupe;
