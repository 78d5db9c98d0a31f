//! Adds the samples that a format implies but does not write as rows.

use glam::DVec2;

use super::order::Order;
use super::rows::Rows;

/// Adds a later sample of a row's agent, with that row's extra values.
fn add_later(rows: &mut Rows, row: usize, clock: f64, point: DVec2) {
    rows.agents.push(rows.agents[row]);
    rows.clocks.push(clock);
    rows.points.push(point);
    rows.extras.iter_mut().for_each(|extra| extra.repeat(row));
}

/// Adds a row for the end of each footstep, unless the agent's next step has begun by then.
pub(super) fn add_step_ends(rows: &mut Rows) {
    const SAME_TIME: f64 = 1e-6;
    let order = Order::of(rows);
    for (_, range) in order.agents {
        let steps = &order.rows[range.start as usize..range.end as usize];
        for (index, &row) in steps.iter().enumerate() {
            let Some((time, point)) = rows.step_ends[row as usize] else { continue };
            let next =
                steps.get(index + 1).map_or(f64::INFINITY, |&next| rows.clocks[next as usize]);
            if time > rows.clocks[row as usize] && time < next - SAME_TIME {
                add_later(rows, row as usize, time, point);
            }
        }
    }
    rows.step_ends = Vec::new();
}

/// Pathfinder writes rows at a fixed interval, and once more when the run ends. Everyone else's exit shows at
/// the next regular time, so those in the closing rows stay in place until then too.
pub(super) fn complete_last_interval(rows: &mut Rows) {
    let latest_before =
        |limit: f64| rows.clocks.iter().copied().filter(|&clock| clock < limit).reduce(f64::max);
    let Some(end) = latest_before(f64::INFINITY) else { return };
    let Some(regular) = latest_before(end) else { return };
    let Some(interval) = latest_before(regular).map(|before| regular - before) else { return };
    if end - regular < 0.99 * interval {
        let next = regular + interval;
        for row in 0..rows.clocks.len() {
            if rows.clocks[row] == end {
                add_later(rows, row, next, rows.points[row]);
            }
        }
        rows.assumptions.push(format!("The run ends at {end} s, and its last rows are held until the next step, at {next:.3} s."));
    }
}
