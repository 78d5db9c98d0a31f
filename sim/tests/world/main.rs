//! These tests cover the simulation crate through its public API.

mod allocation;
mod bad_snapshots;
mod cleanups;
mod components;
mod differential;
mod hierarchy;
mod queries;
mod snapshots;
mod ticks;
