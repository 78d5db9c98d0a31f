//! World-space UI: health bars, labels, rings and lines.

pub(crate) mod bar;
#[cfg(feature = "render")]
pub(crate) mod font;
#[cfg(feature = "render")]
mod height;
pub(crate) mod label;
pub(crate) mod shapes;
