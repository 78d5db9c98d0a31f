//! These tests show generated runs through the crate's public API.

mod colors;
mod films;
mod live;
mod pictures;
mod playback;
mod runs;
