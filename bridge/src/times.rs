//! What each stage costs the CPU.

use std::time::Duration;

/// How long each stage took the last time that it ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "profile", alias = "timings")]
pub struct StageTimes {
    /// The time for the systems of one tick, if a [`Simulation`](crate::Simulation) ran them.
    pub tick: Duration,
    /// The time to make one capture, if this process made it.
    pub capture: Duration,
    /// The time for births, values, cues, deaths, exits and transforms.
    pub present: Duration,
    /// The time for clip times and weights, children, effects and destruction.
    pub animate: Duration,
}
