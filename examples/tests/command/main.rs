//! The `throng` command and the how-to programs, run as a user runs them.

mod battle;
mod how_tos;
mod models;
#[path = "../../examples/platformer/rules.rs"]
mod platformer;
mod replay;
mod run;
#[cfg(target_os = "linux")]
mod window;
