//! The lifecycle of companions. Numbered cases run by every route that a capture can take.

mod animation;
mod birth_and_death;
mod exits;
mod mirror;
mod motion;
mod oracle;
mod random;
mod rig;
mod signals;
#[path = "../soldier/mod.rs"]
mod soldier;
mod time;
