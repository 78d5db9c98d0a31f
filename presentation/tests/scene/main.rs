//! These tests cover the scene graph, animation and looks, and need no GPU.

mod aiming;
mod blends;
mod blends_2d;
mod components;
mod control;
mod graph;
mod harness;
mod looks;
mod markers;
mod planting;
mod samples;
mod surfaces;
mod terrain;
mod test_model;
mod transitions;
