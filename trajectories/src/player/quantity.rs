//! Finds the quantity that a recorded run is coloured by, and its value for each agent.

use std::collections::BTreeSet;

use throng_trajectory_reader::{Column, Format, Kind, State, Trajectories, Values};

use super::motion::Motion;
use crate::color::scale::{DENSITY_LABEL, Domain, SPEED_LABEL, extremes};
use crate::error::ShowError;
use crate::options::Options;
use crate::ticks::round_range;

/// A column of whole numbers is taken for categories if it has at most this many different ones.
const FEW_NUMBERS: usize = 8;
/// A palette may be asked for on a column with at most this many different numbers.
const MAX_NUMBERS: usize = 10_000;

const DERIVED: [(&str, Quantity); 9] = [
    ("speed", Quantity::Speed),
    ("density", Quantity::Density),
    ("id", Quantity::Id),
    ("kind", Quantity::Kind(Vec::new())),
    ("height", Quantity::Height),
    ("x", Quantity::Axis(0)),
    ("y", Quantity::Axis(1)),
    ("z", Quantity::Elevation),
    ("time", Quantity::Time),
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Quantity {
    Speed,
    Density,
    Id,
    /// It holds the kinds that occur, in order.
    Kind(Vec<Kind>),
    Height,
    Axis(usize),
    Elevation,
    Time,
    /// It holds a column's index.
    Column(usize),
    /// It holds a column's index, and its different numbers in rising order.
    NumberedCategories(usize, Vec<f32>),
}

impl Quantity {
    /// Finds a quantity by name. The data's own column comes before a derived one of the same name.
    pub fn find(name: &str, data: &Trajectories, options: &Options) -> Result<Self, ShowError> {
        let columns = data.columns();
        let found = data.column(name);
        if let Some(index) = columns.iter().position(|c| found.is_some_and(|f| std::ptr::eq(c, f)))
        {
            return Self::of_column(index, &columns[index], options);
        }
        match DERIVED.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            Some((_, Self::Kind(_))) => {
                let kinds: BTreeSet<Kind> =
                    data.agents().iter().map(|agent| agent.kind()).collect();
                Ok(Self::Kind(kinds.into_iter().collect()))
            }
            Some((_, quantity)) => Ok(quantity),
            None => {
                let derived = DERIVED.map(|(name, _)| name);
                let own = columns.iter().map(Column::name).filter(|name| !derived.contains(name));
                let names: Vec<&str> = derived.into_iter().chain(own.take(60)).collect();
                Err(ShowError::Option(format!(
                    "there is no column {name:?} to colour by. Choose one of {}",
                    names.join(", ")
                )))
            }
        }
    }

    fn of_column(index: usize, column: &Column, options: &Options) -> Result<Self, ShowError> {
        let Values::Numbers(numbers) = column.values() else { return Ok(Self::Column(index)) };
        let few = match options.color_map {
            Some(map) if map.is_palette() && options.color_range.is_none() => {
                Some(distinct(numbers, MAX_NUMBERS).ok_or_else(|| {
                    ShowError::Option(format!(
                        "{:?} has over {MAX_NUMBERS} different numbers, which are too many for a \
                         palette. Choose a gradient, such as viridis",
                        column.name()
                    ))
                })?)
            }
            None if options.color_range.is_none() && column.unit().is_none() => {
                distinct(numbers, FEW_NUMBERS).filter(|few| few.iter().all(|n| n.fract() == 0.0))
            }
            _ => None,
        };
        Ok(few.map_or(Self::Column(index), |few| Self::NumberedCategories(index, few)))
    }

    pub fn label(&self, data: &Trajectories) -> String {
        let label = match self {
            Self::Speed => SPEED_LABEL,
            Self::Density => DENSITY_LABEL,
            Self::Id => "Id",
            Self::Kind(_) => "Kind",
            Self::Height => "Height (m)",
            Self::Axis(axis) => ["x (m)", "y (m)"][*axis],
            Self::Elevation => "z (m)",
            Self::Time => "Time (s)",
            Self::Column(index) | Self::NumberedCategories(index, _) => {
                let column = &data.columns()[*index];
                match column.unit().filter(|unit| !unit.is_empty()) {
                    Some(unit) => return format!("{} ({unit})", column.name()),
                    None if data.format() == Format::Sumo && column.name() == "speed" => {
                        SPEED_LABEL
                    }
                    None => column.name(),
                }
            }
        };
        label.to_owned()
    }

    /// Returns the values that occur, or `None` for speed and density, which must be sampled.
    pub fn domain(&self, data: &Trajectories) -> Option<Domain> {
        fn named<T>(all: &[T], name: impl Fn(&T) -> String) -> Option<Domain> {
            Some(Domain::Categories(all.iter().map(name).collect()))
        }
        let widen = |numbers: &[f32]| extremes(numbers.iter().copied().map(f64::from));
        let range = match self {
            Self::Speed | Self::Density => return None,
            Self::Id => return named(data.agents(), |agent| agent.id().to_string()),
            Self::Kind(kinds) => return named(kinds, |kind| format!("{kind:?}")),
            Self::NumberedCategories(_, numbers) => return named(numbers, f32::to_string),
            Self::Column(index) => match data.columns()[*index].values() {
                Values::Categories { labels, .. } => return named(labels, String::clone),
                Values::Numbers(numbers) => widen(numbers),
            },
            Self::Height => {
                extremes(data.agents().iter().filter_map(|agent| agent.height().map(f64::from)))
            }
            Self::Axis(axis) => {
                Some([data.bounds().0, data.bounds().1].map(|at| data.on_file_axes(at)[*axis]))
            }
            Self::Elevation => data.elevations().and_then(widen),
            Self::Time => Some(data.span().into()),
        };
        Some(Domain::Range(round_range(range.unwrap_or([0.0, 1.0]))))
    }

    /// Returns an agent's value, or NaN if it has none. Density is not known for one agent alone.
    pub fn value(&self, motion: &Motion, agent: usize, time: f64, state: &State) -> f64 {
        let data = &motion.data;
        let rank = |found: Result<usize, usize>| found.ok().map(|index| index as f64);
        let value = match self {
            Self::Speed => Some(motion.speed(agent, time, state).into()),
            Self::Density => None,
            Self::Id => Some(agent as f64),
            Self::Kind(kinds) => rank(kinds.binary_search(&data.agents()[agent].kind())),
            Self::Height => data.agents()[agent].height().map(f64::from),
            Self::Axis(axis) => Some(data.on_file_axes(state.position)[*axis]),
            Self::Elevation => Some(state.elevation.into()),
            Self::Time => Some(time),
            Self::Column(index) => Some(match data.columns()[*index].values() {
                Values::Numbers(numbers) => numbers[state.sample].into(),
                Values::Categories { codes, .. } => codes[state.sample].into(),
            }),
            Self::NumberedCategories(index, numbers) => {
                let number = data.columns()[*index].number(state.sample);
                number.and_then(|number| rank(search(numbers, number)))
            }
        };
        value.unwrap_or(f64::NAN)
    }
}

/// Returns the different numbers in rising order, unless there are more than `limit`.
fn distinct(numbers: &[f32], limit: usize) -> Option<Vec<f32>> {
    let mut found = Vec::new();
    for &number in numbers.iter().filter(|number| !number.is_nan()) {
        if let Err(place) = search(&found, number) {
            (found.len() < limit).then(|| found.insert(place, number + 0.0))?;
        }
    }
    Some(found)
}

/// Adding 0 makes -0 equal to 0.
fn search(sorted: &[f32], number: f32) -> Result<usize, usize> {
    sorted.binary_search_by(|known| known.total_cmp(&(number + 0.0)))
}
