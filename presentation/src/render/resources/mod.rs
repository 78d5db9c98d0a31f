//! What the renderer keeps on the GPU between frames.

pub(crate) mod block_summary;
pub(crate) mod instance_pages;
mod keyframes;
mod light_clusters;
pub(crate) mod lights;
pub(crate) mod looks;
mod materials;
pub(crate) mod meshes;
mod mipmaps;
pub(crate) mod scratch;
pub(crate) mod targets;
