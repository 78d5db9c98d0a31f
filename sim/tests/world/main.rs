//! The simulation crate, through its public API.

mod allocation;
mod bad_snapshots;
mod cleanups;
mod hierarchy;
mod model;
mod parts;
mod queries;
mod snapshots;
mod ticks;
