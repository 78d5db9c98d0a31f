//! What SUMO's rows leave unsaid: who is a vehicle, who rides in one, and whether positions are degrees.

use std::collections::HashSet;

use glam::DVec2;

use super::rows::Rows;
use crate::agent::{Agent, Kind};
use crate::cell::{Cell, decode};
use crate::column::Column;
use crate::layout::Layout;

/// Whether a column holds names, even where they look like numbers.
pub(super) fn holds_names(key: &str) -> bool {
    matches!(key, "type" | "lane" | "edge" | "vehicle" | "leaderid")
}

/// A row's cells, with those of `person_` columns and `vehicle_` columns put together.
pub(super) fn merged_cells<'a>(layout: &Layout, cell: impl Fn(usize) -> Cell<'a>) -> Vec<Cell<'a>> {
    let mut cells: Vec<_> = (0..layout.names.len()).map(cell).collect();
    for &(column, twin) in &layout.sumo.twins {
        if cells[column].is_missing() {
            cells[column] = cells[twin];
        }
    }
    cells
}

pub(super) fn is_vehicle<'a>(layout: &Layout, cell: impl Fn(usize) -> Cell<'a>) -> bool {
    let columns = &layout.sumo;
    let filled = |column: Option<usize>| column.map(&cell).filter(|cell| !cell.is_missing());
    if let Some(Cell::Text(tag)) = filled(columns.tag) {
        return !tag.eq_ignore_ascii_case(b"person");
    }
    if !columns.twins.is_empty() {
        return filled(columns.person_id).is_none();
    }
    // SUMO names all columns after whichever came first, a person or a vehicle. Only a vehicle has a lane,
    // though in a mesoscopic run it has an edge as a person does.
    if filled(columns.lane).is_some() {
        return true;
    }
    if let Some(Cell::Text(name)) = filled(columns.vehicle_type) {
        let name = decode(name);
        // A passenger is a class of car, but is as likely to be the type of a person.
        if let Some(kind) =
            Kind::of_sumo_type(&name).filter(|_| !name.to_lowercase().contains("passenger"))
        {
            return kind != Kind::Person;
        }
    }
    filled(columns.edge).is_none() && columns.person_id.is_none()
}

/// Marks each row of a person who is exactly where a vehicle is at the same time, as SUMO writes a rider.
pub(super) fn riders(rows: &Rows) -> Vec<bool> {
    let is_vehicle = |row: u32| rows.ids.agents[rows.agents[row as usize] as usize].1;
    let point = |row: u32| rows.points[row as usize].to_array().map(f64::to_bits);
    let clock = |row: &u32| rows.clocks[*row as usize];
    let mut by_time = Vec::from_iter(0..rows.agents.len() as u32);
    by_time.sort_unstable_by(|a, b| clock(a).total_cmp(&clock(b)));
    let mut riding = vec![false; by_time.len()];
    for step in by_time
        .chunk_by(|a, b| clock(a) == clock(b))
        .filter(|step| !step.iter().all(|&row| is_vehicle(row)))
    {
        let vehicles: HashSet<_> =
            step.iter().filter(|&&row| is_vehicle(row)).map(|&row| point(row)).collect();
        for &row in step {
            riding[row as usize] = !is_vehicle(row) && vehicles.contains(&point(row));
        }
    }
    riding
}

/// Whether positions that could be degrees are so: recorded speeds then far exceed the change of position.
/// It is `None` where nobody is recorded as moving.
pub(super) fn moves_in_degrees(
    agents: &[Agent],
    times: &[f64],
    points: &[DVec2],
    speeds: &Column,
) -> Option<bool> {
    let (mut recorded, mut seen) = (0.0, 0.0);
    for sample in agents.iter().flat_map(|agent| agent.samples().skip(1)) {
        recorded +=
            f64::from(speeds.number(sample).unwrap_or(0.0)) * (times[sample] - times[sample - 1]);
        seen += points[sample].distance(points[sample - 1]);
    }
    (recorded > 0.0 && seen > 0.0).then_some(recorded > 1_000.0 * seen)
}
