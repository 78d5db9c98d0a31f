//! A colour for each value of a number.

use std::sync::Arc;

use crate::color::Color;

/// Colours along a scale, mixed between their stops and held beyond the ends.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "Gradient", alias = "Colormap")]
pub struct ColorRamp {
    stops: Arc<[(f32, Color)]>,
}

impl ColorRamp {
    /// A ramp through these values and colours, in any order. With none, it is white.
    pub fn new(stops: impl IntoIterator<Item = (f32, Color)>) -> Self {
        let mut stops: Vec<(f32, Color)> = stops.into_iter().collect();
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { stops: stops.into() }
    }

    /// The colour for `value`.
    pub fn at(&self, value: f32) -> Color {
        let (below, above) =
            self.stops.split_at(self.stops.partition_point(|stop| stop.0 <= value));
        match (below.last(), above.first()) {
            (Some(low), Some(high)) => low.1.mix(high.1, (value - low.0) / (high.0 - low.0)),
            (Some(end), None) | (None, Some(end)) => end.1,
            (None, None) => Color::WHITE,
        }
    }
}
