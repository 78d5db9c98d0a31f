//! Turns a batch into what the renderer draws: a chain of levels of detail (LODs), bounding
//! spheres, and the order in which its skeleton is posed. Nothing here needs a GPU.
//!
//! # How LODs are generated
//!
//! LODs are made once for each [`piece`], which is a set of a model's parts or an attachment's
//! model. [`merge`] makes its LOD 0, and [`generate`] decides which coarser LODs to add. There are
//! three kinds:
//!
//! - Near LODs keep the model's materials. [`simplify`] reduces each part by quadric edge collapse,
//!   once for each model.
//! - Far LODs are [`proxy`] meshes, simplified from the whole piece at once. [`bake`] gives each
//!   triangle the colour that it covers in the [`reference_views`].
//! - The last LOD is an [`octahedron`], coloured in the same way.
//!
//! [`regions`] gives every LOD the weights by which figures are recoloured.
//!
//! The cost is in step with the triangles: [`raster`] draws a small mesh with few pixels, and
//! [`valence`] takes coinciding parts apart for the simplifier.
//!
//! # How a batch gets its LODs
//!
//! [`chain::LodChain::new`] joins the pieces that the batch's figures show. [`thresholds`] chooses a
//! LOD of each piece for each LOD of the batch, and [`placed`] copies their triangles, marked with
//! the [`visibility`] bits that hide them from the other figures.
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
pub(crate) mod piece;
mod placed;
mod proxy;
mod raster;
mod reference_views;
mod regions;
pub(crate) mod shading;
mod simplify;
mod skinning;
pub(crate) mod thresholds;
pub(crate) mod traversal;
mod valence;
pub(crate) mod vertex;
pub(crate) mod visibility;
