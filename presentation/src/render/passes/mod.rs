//! The passes of a frame.

pub(crate) mod cascades;
pub(crate) mod compute;
pub(crate) mod draw;
pub(crate) mod effects;
