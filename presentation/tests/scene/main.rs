//! These tests cover the scene graph, animation and looks, and need no GPU.

mod blends;
mod components;
mod graph;
mod harness;
mod looks;
mod markers;
mod samples;
mod test_model;
mod transitions;
