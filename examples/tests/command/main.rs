//! These tests run the `throng` command and the how-to programs as a user runs them.

mod battle;
mod harness;
mod how_tos;
mod lighting;
mod models;
mod outputs;
#[path = "../../examples/platformer/rules.rs"]
mod platformer;
mod replay;
mod show;
#[cfg(target_os = "linux")]
mod window;
