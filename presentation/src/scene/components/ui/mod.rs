//! World-space UI: health bars, labels, rings and lines.

pub(crate) mod bar;
pub(crate) mod label;
pub(crate) mod shapes;
