//! Turns an outfit into what the renderer draws: a chain of levels of detail (LODs), bounding
//! spheres, and the order in which its skeleton is posed. Nothing here needs a GPU.
//!
//! # How LODs are generated
//!
//! [`chain::LodChain::new`] is the entry point. It [`merge`]s the outfit's models into LOD 0, and
//! [`generate`] decides which coarser LODs to add. There are three kinds:
//!
//! - Near LODs keep the model's materials. [`simplify`] reduces each part by quadric edge collapse,
//!   once for each model.
//! - Far LODs are [`proxy`] meshes, simplified from the whole outfit at once. [`bake`] gives each
//!   triangle the colour that it covers in the [`reference_views`].
//! - The last LOD is an [`octahedron`], coloured in the same way.
//!
//! The cost is in step with the triangles: [`raster`] draws a small mesh with few pixels, and
//! [`valence`] takes coinciding parts apart for the simplifier.
//!
//! # When a LOD is chosen
//!
//! Selection is not done here. It happens on the GPU in the cull shader
//! (`shaders/src/crowd/cull.wgsl`), which gives each figure the coarsest LOD whose
//! [`error`](mesh::Lod::error) is small enough on screen. To change that rule, edit the shader. To
//! change the sizes on screen that LODs are made for, edit the constants in [`generate`].

mod bake;
pub(crate) mod bounds;
pub(crate) mod chain;
mod generate;
mod merge;
pub(crate) mod mesh;
mod motion_range;
mod octahedron;
mod proxy;
mod raster;
mod reference_views;
pub(crate) mod shading;
pub(crate) mod simplify;
mod skinning;
pub(crate) mod traversal;
mod valence;
pub(crate) mod vertex;
