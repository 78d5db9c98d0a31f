//! Each library's ways to do each case. Where it is not plain which is fastest, all are tried.

mod bevy;
mod hecs;
mod shipyard;
mod throng;

use crate::race::Way;

/// Lists a contender's ways as `case, how => sample;`.
macro_rules! ways {
    ($contender:expr; $($case:literal, $how:literal => $sample:expr;)*) => {
        vec![$(Way { contender: $contender, case: $case, how: $how, sample: $sample }),*]
    };
}
use ways;

pub fn all() -> Vec<Way> {
    [throng::recommended(), hecs::all(), bevy::all(), shipyard::all()]
        .into_iter()
        .flatten()
        .collect()
}

pub use throng::storages;
