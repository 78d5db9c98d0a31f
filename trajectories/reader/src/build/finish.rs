//! The steps from gathered rows to finished trajectories.

use std::convert::identity;
use std::mem::take;
use std::thread;

use glam::DVec2;

use super::order::Order;
use super::rows::Rows;
use super::units::{self, Measure};
use super::{bodies, implied, kinds, motion, sumo};
use crate::agent::{Agent, Kind};
use crate::column::Column;
use crate::error::{Error, Setting, excerpt};
use crate::limits;
use crate::options::ReadOptions;
use crate::presence::Presence;
use crate::projection::Axes;
use crate::trajectories::{Format, Trajectories};

impl Rows {
    pub(crate) fn finish(mut self, options: &ReadOptions) -> Result<Trajectories, Error> {
        let dropped = self.describe_dropped();
        if self.agents.is_empty() {
            return Err(match dropped.first() {
                Some(dropped)
                    if matches!(
                        self.layout.format,
                        Format::Table | Format::Delimited | Format::Juelich
                    ) =>
                {
                    Error::needs(Setting::Columns, format!("No row can be read. {dropped}"))
                }
                Some(dropped) => Error::new(format!(
                    "No row can be read. {dropped} Write the file again with ids, times and positions."
                )),
                None => Error::new("There are no samples: nobody has a position at any time."),
            });
        }
        self.warnings.extend(dropped);
        if !self.step_ends.is_empty() {
            implied::add_step_ends(&mut self);
        }
        let format = self.layout.format;
        if format == Format::Pathfinder {
            implied::complete_last_interval(&mut self);
        }
        let rate = units::to_seconds(&mut self, options)?;
        let mut measure = units::measure(&mut self, options)?;
        let riding = (format == Format::Sumo).then(|| sumo::riders(&self));

        let order = Order::of(&self);
        if order.repeats > 0 {
            let rows = if order.repeats == 1 { "row that repeats" } else { "rows that repeat" };
            self.warnings
                .push(format!("Dropped {} {rows} an earlier row's id and time.", order.repeats));
        }
        self.agents = Vec::new();
        let (clocks, points) = (take(&mut self.clocks), take(&mut self.points));
        let columns = self.columns(&order);
        let hidden = riding
            .map(|riding| with_named_vehicles(order.gather(&riding, identity), &columns))
            .unwrap_or_default();
        let agents = self.sorted_agents(&order, &clocks);

        // Reading the points in the file's order is faster, but a dropped row must not count.
        let (least, greatest) = match order.repeats {
            0 => bounds(points.iter().copied()),
            _ => bounds(order.rows.iter().map(|&row| points[row as usize])),
        };
        let reach = least.abs().max(greatest.abs());
        if format == Format::Sumo && options.unit.is_none() && fits_the_globe(reach) {
            let speeds = bodies::numbers(&columns, &["speed"]);
            let times = order.gather(&clocks, identity);
            let points = order.gather(&points, identity);
            let degrees = speeds
                .and_then(|(speeds, _)| sumo::moves_in_degrees(&agents, &times, &points, speeds));
            measure =
                if degrees.unwrap_or(self.stated.degrees) { Measure::Degrees } else { measure };
        }
        let axes = self.axes(measure, least, greatest)?;
        let (positions, times) = thread::scope(|scope| {
            let gather_times = || order.gather(&clocks, identity);
            let other = thread::Builder::new().spawn_scoped(scope, gather_times).ok();
            let positions = order.gather(&points, |point| axes.place(point));
            (positions, other.and_then(|other| other.join().ok()).unwrap_or_else(gather_times))
        });
        drop((clocks, points, order));

        let mut data = Trajectories {
            format,
            span: agents
                .iter()
                .map(Agent::span)
                .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
                .unwrap_or_default(),
            presence: Presence::new(&agents),
            agents,
            times,
            positions,
            elevations: None,
            headings: None,
            teleports: Vec::new(),
            hidden,
            columns,
            axes,
            bounds: (axes.place(least), axes.place(greatest)),
            rate,
            geometry: None,
            assumptions: self.assumptions,
            warnings: self.warnings,
        };
        kinds::set_kinds(&mut data, options);
        interpret(&mut data, measure)?;
        Ok(data)
    }

    fn columns(&mut self, order: &Order) -> Vec<Column> {
        let mut columns = Vec::new();
        for extra in take(&mut self.extras) {
            let name = &self.layout.names[extra.source];
            match extra.finish(name, order) {
                Some(column) => columns.push(column),
                None => self.warnings.push(format!(
                    "The column `{}` is left out, because it has more than {} different texts.",
                    excerpt(&name.text),
                    limits::CATEGORIES
                )),
            }
        }
        columns
    }

    fn sorted_agents(&mut self, order: &Order, clocks: &[f64]) -> Vec<Agent> {
        let ids = take(&mut self.ids).agents;
        let all_vehicles = self.layout.names[self.layout.id].key.starts_with("veh");
        let time = |sample: u32| clocks[order.rows[sample as usize] as usize];
        let agent = |(agent, samples): (usize, std::ops::Range<u32>)| Agent {
            id: ids[agent].0.clone(),
            kind: if ids[agent].1 || all_vehicles { Kind::Car } else { Kind::Person },
            height: None,
            span: (time(samples.start), time(samples.end - 1)),
            samples,
        };
        order.agents.iter().cloned().map(agent).collect()
    }

    fn axes(&mut self, measure: Measure, least: DVec2, greatest: DVec2) -> Result<Axes, Error> {
        let reach = least.abs().max(greatest.abs());
        match measure {
            Measure::Degrees if !fits_the_globe(reach) => Err(Error::needs(
                Setting::Columns,
                "A longitude is beyond 180 degrees, or a latitude beyond 90.",
            )),
            Measure::Degrees => {
                self.assumptions.push(format!(
                    "Positions are longitude and latitude, shown as metres east and north of {:.6}, {:.6}.",
                    least.x, least.y
                ));
                Ok(Axes::geographic(least, greatest))
            }
            _ if reach.max_element() > limits::COORDINATE => Err(Error::new(format!(
                "A coordinate is {:e} in size, and the limit is {:e}. Remove the rows that hold such values.",
                reach.max_element(),
                limits::COORDINATE
            ))),
            Measure::Known(unit) => Ok(Axes::planar(least, greatest, unit.metres())),
            Measure::Unknown => Ok(Axes::planar(least, greatest, 1.0)),
        }
    }
}

fn bounds(points: impl Iterator<Item = DVec2>) -> (DVec2, DVec2) {
    points.fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(least, greatest), at| {
        (least.min(at), greatest.max(at))
    })
}

fn fits_the_globe(reach: DVec2) -> bool {
    reach.x <= 180.0 && reach.y <= 90.0
}

/// Adds the samples for which SUMO names the vehicle that is ridden in. It is empty if nobody rides.
fn with_named_vehicles(mut hidden: Vec<bool>, columns: &[Column]) -> Vec<bool> {
    if let Some(vehicles) = bodies::named(columns, &["vehicle"]).next() {
        hidden
            .iter_mut()
            .enumerate()
            .for_each(|(sample, hidden)| *hidden |= vehicles.label(sample).is_some());
    }
    if hidden.contains(&true) { hidden } else { Vec::new() }
}

/// Works out what the sorted samples imply, and says so.
fn interpret(data: &mut Trajectories, measure: Measure) -> Result<(), Error> {
    let usual = motion::usual_speeds(data);
    if measure == Measure::Unknown {
        motion::check_metres(usual)?;
        data.assumptions.push("No unit is given, so positions are taken to be in metres.".into());
    }
    bodies::set_heights_and_floors(
        data,
        if let Measure::Known(unit) = measure { unit.metres() as f32 } else { 1.0 },
    );
    data.headings = bodies::headings(data);
    data.teleports = motion::teleports(data, usual);
    match data.teleports.iter().filter(|&&teleport| teleport).count() {
        0 => {}
        1 => data
            .assumptions
            .push("1 jump is too fast to be travel, and is taken as a teleport.".into()),
        count => data
            .assumptions
            .push(format!("{count} jumps are too fast to be travel, and are taken as teleports.")),
    }
    if !data.hidden.is_empty() {
        data.assumptions.push(
            "A person at a vehicle's own position is taken to ride in it, and is hidden.".into(),
        );
    }
    Ok(())
}
