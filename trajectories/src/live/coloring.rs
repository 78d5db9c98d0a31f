//! Keeps the colour scale of a live run, which grows as new values and categories come.

use std::collections::HashMap;

use super::tick::{Tick, Values};
use crate::color::map::ColorMap;
use crate::color::scale::{
    ColorScale, DENSITY_LABEL, Domain, SPEED_LABEL, extremes, range_from_zero,
};
use crate::error::ShowError;
use crate::figure::Figure;
use crate::options::Options;
use crate::ticks::round_range;

/// A live run may have this many categories.
const MAX_CATEGORIES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Nothing,
    Speed,
    Density,
    Numbers,
    Categories,
}

#[derive(Debug)]
pub(super) struct Coloring {
    pub source: Source,
    label: String,
    labels: Vec<String>,
    indices: HashMap<String, usize>,
    /// This gives the index in `labels` of each of the last tick's own labels.
    recoded: Vec<f64>,
    range: Option<[f64; 2]>,
    values: Vec<f64>,
}

impl Coloring {
    /// Chooses what to colour by. Values in the first tick come before a derived quantity.
    pub fn new(options: &Options, first: &Tick<'_>) -> Result<Self, ShowError> {
        let name = options.color.as_deref();
        let (source, label) = match (first.values, name.map(str::to_lowercase).as_deref()) {
            (Some(Values::Numbers(_)), _) => (Source::Numbers, name),
            (Some(Values::Categories { .. }), _) => (Source::Categories, name),
            (None, None) => (Source::Nothing, None),
            (None, Some("speed")) => (Source::Speed, Some(SPEED_LABEL)),
            (None, Some("density")) => (Source::Density, Some(DENSITY_LABEL)),
            (None, Some(name)) => {
                return Err(ShowError::Tick(format!(
                    "to colour by {name:?}, each tick must bring values. Only speed and density are derived"
                )));
            }
        };
        Ok(Self {
            source,
            label: options.color_label.as_deref().or(label).unwrap_or_default().to_owned(),
            labels: Vec::new(),
            indices: HashMap::new(),
            recoded: Vec::new(),
            range: None,
            values: Vec::new(),
        })
    }

    /// Checks that a tick brings the same kind of values as the first did, and learns its labels.
    pub fn accept(&mut self, tick: &Tick<'_>) -> Result<(), ShowError> {
        // Ticks in which every value was missing did not show which kind would come.
        let is_undecided = self.source == Source::Numbers && self.range.is_none();
        if is_undecided && matches!(tick.values, Some(Values::Categories { .. })) {
            self.source = Source::Categories;
        }
        let labels = match (tick.values, self.source) {
            (None, _) | (Some(Values::Numbers(_)), Source::Numbers) => return Ok(()),
            (Some(Values::Categories { labels, .. }), Source::Categories) => labels,
            _ => {
                let message =
                    "every tick must bring the same kind of values as the first with agents";
                return Err(ShowError::Tick(message.to_owned()));
            }
        };
        self.recoded.clear();
        for label in labels {
            if !self.indices.contains_key(label) {
                if self.labels.len() == MAX_CATEGORIES {
                    return Err(ShowError::Tick(format!(
                        "there are over {MAX_CATEGORIES} categories"
                    )));
                }
                self.indices.insert(label.clone(), self.labels.len());
                self.labels.push(label.clone());
            }
            self.recoded.push(self.indices[label] as f64);
        }
        Ok(())
    }

    /// Returns the value of one agent of the tick that was last accepted.
    pub fn value(&self, tick: &Tick<'_>, index: usize) -> f64 {
        let value = tick.values.and_then(|values| match values {
            Values::Numbers(numbers) => Some(numbers[index]),
            Values::Categories { codes, .. } => self.recoded.get(codes[index] as usize).copied(),
        });
        value.unwrap_or(f64::NAN)
    }

    /// Returns a new scale if the one that is `shown` does not cover these figures.
    pub fn rescale(
        &mut self,
        figures: &[Figure],
        shown: Option<&ColorScale>,
        options: &Options,
    ) -> Option<ColorScale> {
        let values = figures.iter().map(|figure| figure.value);
        let shown = shown.map(|scale| &scale.domain);
        let found = match self.source {
            Source::Nothing => return None,
            Source::Categories => {
                let count = self.labels.len();
                if matches!(shown, Some(Domain::Categories(names)) if names.len() == count) {
                    return None;
                }
                // A palette that was chosen by the count would change as categories come.
                let map = options.color_map.unwrap_or_else(|| ColorMap::default_palette(0));
                let domain = Domain::Categories(self.labels.clone());
                return Some(ColorScale::new(self.label.clone(), domain, Some(map)));
            }
            Source::Numbers => extremes(values),
            Source::Speed | Source::Density => {
                self.values.clear();
                self.values.extend(values);
                Some(range_from_zero(&mut self.values))
            }
        };
        self.range = extremes(self.range.into_iter().chain(found).flatten());
        let range = options.color_range.unwrap_or(round_range(self.range.unwrap_or([0.0, 1.0])));
        let domain = Domain::Range(range);
        (shown != Some(&domain))
            .then(|| ColorScale::new(self.label.clone(), domain, options.color_map))
    }
}
