//! Captures as bytes, recordings, levels and the simulation loop.

mod damage;
mod delivery;
mod fixtures;
#[path = "../heap/mod.rs"]
mod heap;
mod levels;
mod recordings;
mod repair;
mod simulation;
mod story;
mod viewer;
