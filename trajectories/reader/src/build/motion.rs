//! Judges movement by the data's own usual speed: whether metres are a likely unit, and which steps are jumps.

use crate::agent::Kind;
use crate::error::{Error, Setting};
use crate::trajectories::{Format, Trajectories};

/// Metres a second that no crowd of people keeps up, and that no traffic does.
const ABSURD_SPEEDS: [f32; 2] = [15.0, 120.0];
/// SUMO has no wrapped field, so a step that is slower than this many metres a second was driven,
/// however far it goes.
const SUMO_DRIVING_SPEED: f32 = 50.0;
/// About this many steps are enough to find the usual speed.
const STEPS_SAMPLED: usize = 100_000;

/// The upper quartile of the speeds of moving people, and that of moving vehicles. It is 0 where none moves.
pub(super) fn usual_speeds(data: &Trajectories) -> [f32; 2] {
    let stride = data.times.len() / STEPS_SAMPLED + 1;
    let mut speeds = [Vec::new(), Vec::new()];
    for agent in &data.agents {
        for to in agent.samples().skip(1).step_by(stride).filter(|&to| !data.is_hidden(to)) {
            let speed = data.positions[to].distance(data.positions[to - 1])
                / (data.times[to] - data.times[to - 1]) as f32;
            if speed > 0.0 {
                speeds[usize::from(agent.kind != Kind::Person)].push(speed);
            }
        }
    }
    speeds.map(|mut speeds| match speeds.len() {
        0 => 0.0,
        count => *speeds.select_nth_unstable_by((count - 1) * 3 / 4, f32::total_cmp).1,
    })
}

/// Refuses data with no unit if metres make its speeds absurd.
pub(super) fn check_metres(usual: [f32; 2]) -> Result<(), Error> {
    match (0..2).find(|&class| usual[class] > ABSURD_SPEEDS[class]) {
        None => Ok(()),
        Some(class) => {
            let (who, speed) = (["people", "vehicles"][class], usual[class]);
            let cause = format!(
                "Nothing says what unit positions are in, and in metres {who} would move at {speed:.0} m/s."
            );
            Err(Error::needs(Setting::Unit, cause))
        }
    }
}

/// Marks each step that crosses most of the field far faster than is usual, or that nothing could travel.
pub(super) fn teleports(data: &Trajectories, usual: [f32; 2]) -> Vec<bool> {
    let half_field = ((data.bounds.1 - data.bounds.0) / 2.0).max(glam::Vec2::ONE);
    let slowest_wrap = if data.format == Format::Sumo { SUMO_DRIVING_SPEED } else { 0.0 };
    let mut teleports = vec![false; data.times.len()];
    for agent in &data.agents {
        let class = usize::from(agent.kind != Kind::Person);
        let impossible = (2.0 * ABSURD_SPEEDS[class]).max(10.0 * usual[class]);
        let samples = agent.samples();
        let step = |to: usize| {
            (
                (data.positions[to] - data.positions[to - 1]).abs(),
                (data.times[to] - data.times[to - 1]) as f32,
            )
        };
        for to in
            samples.clone().skip(1).filter(|&to| !data.is_hidden(to) && !data.is_hidden(to - 1))
        {
            let (change, seconds) = step(to);
            let crossed = glam::Vec2::select(change.cmpgt(half_field), change, glam::Vec2::ZERO)
                .max_element();
            let wraps = crossed > (2.5 * usual[class]).max(slowest_wrap) * seconds && {
                // An agent that is as fast in the steps before and after is just a fast one.
                let beside = [to - 1, to + 1]
                    .into_iter()
                    .filter(|&to| to > samples.start && to < samples.end);
                let slowest = beside
                    .map(step)
                    .map(|(change, seconds)| change.length() / seconds)
                    .reduce(f32::min);
                crossed > 2.5 * slowest.unwrap_or(0.0) * seconds
            };
            teleports[to] =
                wraps || change.length_squared() > (impossible * seconds).max(3.0).powi(2);
        }
    }
    teleports
}
