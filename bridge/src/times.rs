//! What each stage costs the CPU.

use std::time::Duration;

/// How long each stage took the last time that it ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StageTimes {
    /// The systems of one tick, if a [`Simulation`](crate::Simulation) ran them.
    pub tick: Duration,
    /// Making one capture, if this process did.
    pub capture: Duration,
    /// Births, values, cues, deaths, exits and transforms.
    pub present: Duration,
    /// Clip times and weights, children, effects and destruction.
    pub animate: Duration,
}
