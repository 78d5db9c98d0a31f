//! The renderer, judged by its pixels. These tests need a GPU; a software one will do.
#![cfg(feature = "render")]

mod crowd;
mod errors;
mod golden;
mod levels;
mod lighting;
mod materials;
mod models;
mod posing;
mod stage;
