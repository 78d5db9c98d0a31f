//! Looks.

pub(crate) mod outfit;
