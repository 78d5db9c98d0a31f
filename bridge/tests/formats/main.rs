//! These tests cover captures as bytes, recordings, levels and the simulation loop.

mod bodies;
mod damage;
mod delivery;
mod encoding;
mod fixtures;
mod levels;
mod random;
mod random_sources;
mod real_data;
mod recordings;
mod repair;
mod sample_captures;
mod scene_state;
mod simulation;
mod sources;
mod spikes;
mod viewer;
