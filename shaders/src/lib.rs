//! The WGSL sources of Throng's renderer. They change with it, so use them only through it.

pub mod crowd;
pub mod effects;
pub mod post;
