//! Defines the rate at which the battle runs.

/// A simulated second has this many ticks.
pub const RATE: u32 = 30;
