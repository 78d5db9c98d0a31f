//! A colour scale, which colours the agents and is drawn as the legend.

use throng::{Color, ColorRamp};

use super::map::ColorMap;
use crate::ticks::round_range;

pub(crate) const SPEED_LABEL: &str = "Speed (m/s)";
pub(crate) const DENSITY_LABEL: &str = "Density (1/m²)";
/// An agent that has no value is this grey.
const MISSING: Color = Color::linear(0.42, 0.42, 0.42);
/// A gradient is looked up in a table of this many colours.
const GRADIENT_STEPS: usize = 256;

#[derive(Clone, Debug)]
pub(crate) struct ColorScale {
    /// This names the quantity, with its unit.
    pub label: String,
    pub domain: Domain,
    colors: Vec<Color>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Domain {
    /// Values run over this range, and those outside it take the colour of its nearer end.
    Range([f64; 2]),
    /// A value is an index in this list of names.
    Categories(Vec<String>),
}

impl ColorScale {
    pub fn new(label: String, domain: Domain, map: Option<ColorMap>) -> Self {
        let colors = match &domain {
            Domain::Range(_) => {
                let map = map.unwrap_or(ColorMap::DEFAULT_GRADIENT);
                let last = (GRADIENT_STEPS - 1) as f64;
                (0..GRADIENT_STEPS).map(|step| map.at(step as f64 / last)).collect()
            }
            Domain::Categories(names) => {
                let map = map.unwrap_or_else(|| ColorMap::default_palette(names.len()));
                (0..names.len()).map(|index| map.category(index, names.len())).collect()
            }
        };
        Self { label, domain, colors }
    }

    pub fn color(&self, value: f64) -> Color {
        let index = match self.domain {
            _ if value.is_nan() => return MISSING,
            Domain::Range([low, high]) => {
                ((value - low) / (high - low)).clamp(0.0, 1.0) * (GRADIENT_STEPS - 1) as f64 + 0.5
            }
            Domain::Categories(_) => value,
        };
        self.colors.get(index as usize).copied().unwrap_or(MISSING)
    }

    /// Returns the colours of a range as a ramp from 0 to 1.
    pub fn ramp(&self) -> ColorRamp {
        let last = (GRADIENT_STEPS - 1) as f32;
        ColorRamp::new((0_u16..).zip(&self.colors).map(|(step, &c)| (f32::from(step) / last, c)))
    }
}

/// Returns a round range from 0 for speeds or densities. It leaves out the top hundredth, so that
/// one fault of tracking does not wash out the colours.
pub(crate) fn range_from_zero(values: &mut Vec<f64>) -> [f64; 2] {
    values.retain(|value| value.is_finite());
    let rank = values.len() * 99 / 100;
    let has_values = rank < values.len();
    let high = has_values.then(|| *values.select_nth_unstable_by(rank, f64::total_cmp).1);
    round_range([0.0, high.unwrap_or(0.0)])
}

/// Returns the least and the greatest of the finite values, if there are any.
pub(crate) fn extremes(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    let ranges = values.filter(|value| value.is_finite()).map(|value| [value; 2]);
    ranges.reduce(|[low, high], [value, _]| [low.min(value), high.max(value)])
}
