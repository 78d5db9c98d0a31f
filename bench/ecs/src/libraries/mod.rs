//! Lists each library's variants of each case. Where it is not plain which is fastest, all are
//! tried.

mod bevy;
mod hecs;
mod shipyard;
pub mod throng;

use crate::runner::Variant;

pub fn all() -> Vec<Variant> {
    [throng::recommended(), hecs::all(), bevy::all(), shipyard::all()]
        .into_iter()
        .flatten()
        .collect()
}
