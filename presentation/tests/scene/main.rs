//! The scene graph, animation and looks, with no GPU.

mod blends;
mod components;
mod graph;
mod looks;
mod markers;
mod puppet;
mod samples;
mod transitions;
