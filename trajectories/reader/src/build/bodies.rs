//! Reads from the extra columns how tall each agent is, which floor it is on and where it faces.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::ops::RangeInclusive;

use crate::agent::{Agent, Kind};
use crate::column::{Column, Values};
use crate::error::excerpt;
use crate::layout::Name;
use crate::options::Unit;
use crate::trajectories::{Format, Trajectories};

const BODY_HEIGHTS: RangeInclusive<f32> = 0.8..=2.4;

/// The first column that has one of these keys and holds numbers.
pub(super) fn numbers<'a>(columns: &'a [Column], keys: &[&str]) -> Option<(&'a Column, &'a [f32])> {
    named(columns, keys).find_map(|column| match &column.values {
        Values::Numbers(numbers) => Some((column, &numbers[..])),
        Values::Categories { .. } => None,
    })
}

pub(super) fn named<'a>(columns: &'a [Column], keys: &[&str]) -> impl Iterator<Item = &'a Column> {
    keys.iter()
        .filter_map(|key| columns.iter().find(|column| Name::parse(&column.name).key == *key))
}

fn mean(values: &[f32], agent: &Agent) -> Option<f32> {
    let known = values[agent.samples()].iter().filter(|value| !value.is_nan());
    let (sum, count) =
        known.fold((0.0, 0.0), |(sum, count), &value| (sum + f64::from(value), count + 1.0));
    (count > 0.0).then_some((sum / count) as f32)
}

/// Each agent's height, if nine in ten of the people who have a value would be as tall as people are.
fn heights(agents: &[Agent], values: &[f32], metres: f32) -> Option<Vec<Option<f32>>> {
    let height =
        |agent: &Agent| (agent.kind == Kind::Person).then(|| mean(values, agent)).flatten();
    let all: Vec<_> = agents.iter().map(|agent| Some(height(agent)? * metres)).collect();
    let likely: Vec<_> =
        all.iter().map(|height| height.filter(|height| BODY_HEIGHTS.contains(height))).collect();
    let count = |heights: &[Option<f32>]| heights.iter().flatten().count();
    (count(&likely) > 0 && count(&likely) * 10 >= count(&all) * 9).then_some(likely)
}

/// Takes `height` as body heights, and `z` as either those or floors. `metres` is the size of the positions' unit.
pub(super) fn set_heights_and_floors(data: &mut Trajectories, metres: f32) {
    let scale = |column: &Column| {
        column
            .unit
            .as_ref()
            .and_then(|unit| unit.parse().ok())
            .map_or(metres, |unit: Unit| unit.metres() as f32)
    };
    let mut found = numbers(&data.columns, &["height", "bodyheight", "stature"]).and_then(
        |(column, values)| {
            [scale(column), 1.0, 0.01, 0.001]
                .into_iter()
                .find_map(|metres| heights(&data.agents, values, metres))
        },
    );
    let floor_keys = ["elevation", "altitude"];
    let mut floors = numbers(&data.columns, &floor_keys);
    if let Some((column, values)) = numbers(&data.columns, &["z", "posz", "zpos", "positionz"]) {
        // Whole numbers of metres are floors, even where a person could be that tall.
        let may_be_height = found.is_none()
            && matches!(data.format, Format::Table | Format::Delimited | Format::Juelich)
            && values.iter().any(|value| (value * scale(column)).fract().abs() > 0.0);
        match may_be_height.then(|| heights(&data.agents, values, scale(column))).flatten() {
            Some(heights) => {
                data.assumptions
                    .push(format!("`{}` is taken as each person's height.", excerpt(&column.name)));
                found = Some(heights);
            }
            None => floors = floors.or(Some((column, values))),
        }
    }
    for (agent, height) in data.agents.iter_mut().zip(found.into_iter().flatten()) {
        agent.height = height;
    }

    let Some((column, values)) = floors else { return };
    let (lowest, highest) =
        values.iter().fold((f32::MAX, f32::MIN), |(low, high), &z| (low.min(z), high.max(z)));
    if highest > lowest && ((highest - lowest) * scale(column)).is_finite() {
        let (mut elevations, metres) = (Vec::with_capacity(values.len()), scale(column));
        for agent in &data.agents {
            let values = &values[agent.samples()];
            let mut known = values.iter().copied().find(|z| !z.is_nan()).unwrap_or(lowest);
            elevations.extend(values.iter().map(|&z| {
                known = if z.is_nan() { known } else { z };
                (known - lowest) * metres
            }));
        }
        data.elevations = Some(elevations);
        if !matches!(data.format, Format::Pathfinder | Format::Sumo) {
            data.assumptions
                .push(format!("`{}` is taken as the height of the floor.", excerpt(&column.name)));
        }
    }
}

/// Headings from SUMO's compass angles or from a direction vector. Any other angle has no agreed meaning.
pub(super) fn headings(data: &Trajectories) -> Option<Vec<f32>> {
    let headings: Vec<_> = if data.format == Format::Sumo {
        let (_, angles) = numbers(&data.columns, &["angle"])?;
        angles
            .iter()
            .map(|angle| (FRAC_PI_2 - angle.to_radians() + PI).rem_euclid(TAU) - PI)
            .collect()
    } else {
        let (_, xs) = numbers(&data.columns, &["orix", "orientationx"])?;
        let (_, ys) = numbers(&data.columns, &["oriy", "orientationy"])?;
        xs.iter()
            .zip(ys)
            .map(|(&x, &y)| if x == 0.0 && y == 0.0 { f32::NAN } else { y.atan2(x) })
            .collect()
    };
    headings.iter().any(|heading| !heading.is_nan()).then_some(headings)
}
