//! Settles the units of time and length from the options, the header and the format, in that order.

use super::rows::Rows;
use crate::error::{Error, Setting, excerpt};
use crate::layout::Position;
use crate::limits;
use crate::options::{ReadOptions, Unit};
use crate::trajectories::Format;

/// What positions are measured in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Measure {
    Known(Unit),
    Degrees,
    /// Nothing says, so metres are tried.
    Unknown,
}

/// Turns every clock into seconds, and returns the frames a second if they counted frames.
pub(super) fn to_seconds(rows: &mut Rows, options: &ReadOptions) -> Result<Option<f64>, Error> {
    rows.check_rate(options)?;
    let latest = rows.clocks.iter().fold(0.0, |latest, clock| clock.abs().max(latest));
    let rate = options.rate.or(rows.stated.rate).filter(|_| rows.layout.counts_frames);
    let name = excerpt(&rows.layout.names[rows.layout.clock].text);
    match (options.rate, rows.stated.rate, rate) {
        (Some(given), Some(stated), Some(_)) if given != stated => {
            rows.warnings.push(format!("The file says {stated} frames a second, but the given {given} is used."));
        }
        (Some(_), _, None) => rows.warnings.push(format!(
            "The given rate is not used, because `{name}` holds times. If it counts frames, name it `frame`."
        )),
        _ => {}
    }
    let per_second = match rate {
        Some(rate) => rate,
        None => ticks_per_second(rows, &name, latest)?,
    };
    if latest / per_second > limits::SECONDS {
        return Err(Error::past_limit(format!("{:e}", limits::SECONDS), "seconds on the clock"));
    }
    if per_second != 1.0 {
        rows.clocks.iter_mut().for_each(|clock| *clock /= per_second);
    }
    Ok(rate)
}

fn ticks_per_second(rows: &mut Rows, name: &str, latest: f64) -> Result<f64, Error> {
    let Some(unit) = &rows.layout.names[rows.layout.clock].unit else {
        // Only a count from 1970 in a finer unit than seconds is this large.
        let finer =
            [(1e17, 1e9, "nanoseconds"), (1e14, 1e6, "microseconds"), (1e11, 1e3, "milliseconds")];
        let (_, ticks, unit) =
            finer.into_iter().find(|&(least, ..)| latest > least).unwrap_or((0.0, 1.0, "seconds"));
        if matches!(rows.layout.format, Format::Table | Format::Delimited | Format::Juelich) {
            rows.assumptions.push(format!("`{name}` is taken to be in {unit}."));
        }
        return Ok(ticks);
    };
    match unit.to_lowercase().as_str() {
        "s" | "sec" | "secs" | "second" | "seconds" | "utc" | "hh:mm:ss" => Ok(1.0),
        "ms" | "msec" | "milliseconds" => Ok(1e3),
        "us" | "µs" | "μs" | "microseconds" => Ok(1e6),
        "ns" | "nanoseconds" => Ok(1e9),
        "min" | "minutes" => Ok(1.0 / 60.0),
        "h" | "hours" => Ok(1.0 / 3_600.0),
        _ => {
            let cause =
                format!("`{name}` is in `{}`, which is no known unit of time.", excerpt(unit));
            Err(Error::needs(Setting::Columns, cause))
        }
    }
}

pub(super) fn measure(rows: &mut Rows, options: &ReadOptions) -> Result<Measure, Error> {
    let [x, y] = rows.layout.position.columns().map(|column| &rows.layout.names[column]);
    let says_degrees =
        x.unit.as_ref().is_some_and(|unit| unit == "°" || unit.to_lowercase().starts_with("deg"));
    if says_degrees || matches!(rows.layout.position, Position::Geographic(..)) {
        if options.unit.is_some() {
            rows.warnings.push(
                "The given unit is not used, because positions are longitude and latitude.".into(),
            );
        }
        return Ok(Measure::Degrees);
    }
    let always_metres =
        matches!(rows.layout.format, Format::JuPedSim | Format::Vadere | Format::Sumo);
    let stated = x
        .length_unit()
        .or(y.length_unit())
        .or(rows.stated.unit)
        .or(always_metres.then_some(Unit::Metres));
    if let Some(given) = options.unit {
        if let Some(stated) = stated.filter(|&stated| stated != given) {
            rows.warnings.push(format!(
                "The file says {stated}, but positions are read as the given {given}."
            ));
        }
        return Ok(Measure::Known(given));
    }
    if let Some(unit) = [x, y]
        .into_iter()
        .find_map(|name| name.unit.as_ref().filter(|_| name.length_unit().is_none()))
    {
        let cause =
            format!("Positions are in `{}`, which is no known unit of length.", excerpt(unit));
        return Err(Error::needs(Setting::Unit, cause));
    }
    if x.length_unit().zip(y.length_unit()).is_some_and(|(x, y)| x != y) {
        return Err(Error::needs(Setting::Unit, "The two coordinates are in different units."));
    }
    Ok(stated.map_or(Measure::Unknown, Measure::Known))
}
