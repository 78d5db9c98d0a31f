//! Turns an outfit into what the renderer draws: levels of detail, bounds and a walk of the
//! skeleton. Nothing here needs a GPU.
//!
//! Near levels keep the model's materials and are simplified part by part, once for each model.
//! Far levels are simplified from the whole outfit, and each of their triangles is painted with
//! the colour that it covers.

pub(crate) mod bounds;
mod coarse;
pub(crate) mod ladder;
mod last;
mod paint;
mod part;
mod portrait;
mod raster;
mod rig;
mod skin;
pub(crate) mod surface;
pub(crate) mod vertex;
pub(crate) mod walk;
mod worn;

pub(crate) use part::Sources;
