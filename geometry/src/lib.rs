//! Composes translations, rotations and scales (TRS), for a world's `Transform` and a scene's
//! `Placement` alike.
//!
//! A TRS cannot hold shear, so a product is reduced by polar decomposition: it keeps its position,
//! the rotation nearest to its axes, and the lengths of those axes. A product with no shear is exact.
//!
//! This crate is not part of Throng's public API. It serves Throng's crates of the same version alone.

mod chain;
mod polar;
mod trs;

pub use chain::Chain;
pub use polar::nearest_rotation;
pub use trs::{Trs, signs};
