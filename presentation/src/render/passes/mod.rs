//! Records the passes of a frame, which run in the order `update`, `cull`, `pose`, `shadow`, `opaque`, `sky`,
//! `fades`, `transparent`, `effects` and `post`. `picture` puts those from `opaque` on in order.
//! `outline` draws its mask before `opaque`, and its lines over the finished picture.
//!
//! `compute` holds what the first three share, and `recorder` what the render passes share. Passes
//! that follow each other on the same attachments are recorded into one wgpu pass.

mod compute;
pub(crate) mod cull;
pub(crate) mod effects;
mod fades;
mod opaque;
pub(crate) mod outline;
pub(crate) mod picture;
pub(crate) mod pose;
pub(crate) mod post;
pub(crate) mod recorder;
pub(crate) mod shadow;
pub(crate) mod sky;
mod transparent;
pub(crate) mod update;
