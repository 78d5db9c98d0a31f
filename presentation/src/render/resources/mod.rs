//! Holds what the renderer keeps on the GPU between frames.

pub(crate) mod batches;
pub(crate) mod block_summary;
pub(super) mod column_upload;
pub(crate) mod constraints;
mod environment_map;
pub(crate) mod fade_layers;
mod figure_table;
pub(crate) mod gpu_scene;
mod instance_columns;
pub(crate) mod instance_pages;
mod keyframes;
mod light_clusters;
pub(crate) mod lights;
mod materials;
pub(crate) mod meshes;
mod mipmaps;
mod mix_steps;
mod outfit_table;
mod pieces;
pub(crate) mod scratch;
mod shadow_cascades;
pub(crate) mod targets;
pub(crate) mod terrain;
