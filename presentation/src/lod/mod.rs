//! Turns an outfit into what the renderer draws: levels of detail, bounds and a walk of the
//! skeleton. Nothing here needs a GPU.
//!
//! Near levels keep the model's materials and are simplified part by part, once for each model.
//! Far levels are simplified from the whole outfit, and each of their triangles is painted with
//! the colour that it covers.

pub(crate) mod bounds;
pub(crate) mod chain;
mod coarse;
mod merge;
mod octahedron;
mod paint;
pub(crate) mod part;
mod raster;
mod reference_views;
mod rig;
mod skin;
pub(crate) mod surface;
pub(crate) mod vertex;
pub(crate) mod walk;
