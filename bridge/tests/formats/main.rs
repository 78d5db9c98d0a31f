//! Captures as bytes, recordings, levels and the simulation loop.

mod damage;
mod delivery;
mod fixtures;
mod levels;
mod recordings;
mod repair;
mod simulation;
mod story;
mod viewer;
