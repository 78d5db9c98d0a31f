//! Turns any reader's rows into trajectories: gathers them, sorts them, and settles what they mean.

mod bodies;
mod extras;
mod finish;
mod ids;
mod implied;
mod kinds;
mod motion;
mod order;
pub(crate) mod rows;
mod sumo;
mod units;
