//! These tests cover the lifecycle of companions. Most of them run once for each route that a
//! capture can take to the bridge.

mod animation;
#[cfg(feature = "window")]
mod app;
mod birth_and_death;
mod bodies;
mod composition;
#[cfg(feature = "render")]
mod constraints;
mod exits;
mod feed_adapter;
#[cfg(feature = "render")]
mod gpu_playback;
mod harness;
mod interpolation;
mod large_crowd;
mod motion;
#[cfg(feature = "render")]
#[path = "../formats/random.rs"]
mod random;
mod random_operations;
mod reference_model;
mod removal;
mod riders;
mod scale;
mod spikes;
mod terrain;
#[path = "../test_model/mod.rs"]
mod test_model;
mod time;
mod values_and_cues;
mod variety;
mod whole_figure;
