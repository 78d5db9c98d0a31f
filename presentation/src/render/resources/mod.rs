//! Holds what the renderer keeps on the GPU between frames.

pub(crate) mod batches;
pub(crate) mod block_summary;
pub(crate) mod gpu_scene;
pub(crate) mod instance_pages;
mod keyframes;
mod light_clusters;
pub(crate) mod lights;
mod materials;
pub(crate) mod meshes;
mod mipmaps;
mod outfit_table;
mod pieces;
pub(crate) mod scratch;
mod shadow_cascades;
pub(crate) mod targets;
