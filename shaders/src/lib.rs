//! Part of Throng.

pub mod effects;
