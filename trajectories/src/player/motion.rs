//! Says how each agent of a recorded run moves at any time. Positions are the recorded ones, and
//! speeds and headings are derived from them.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use throng::Vehicle;
use throng::glam::Vec3;
use throng_trajectory_reader::{Kind, State, Trajectories};

use super::headings::Headings;
use crate::axes::raise;
use crate::figure::Figure;

/// Speed is a central difference over this many seconds: about a stride, in which sway cancels out.
pub(crate) const SPEED_WINDOW: f64 = 1.0;
/// The window shrinks until it covers at most this many metres, so a fast agent's bends are not cut.
const LONGEST_WINDOW: f32 = 4.0;

#[derive(Debug)]
pub(super) struct Motion {
    pub data: Arc<Trajectories>,
    headings: Headings,
    /// These are the samples that agents jump to, in rising order.
    teleports: Vec<u32>,
}

impl Motion {
    pub fn new(data: Arc<Trajectories>) -> Self {
        let samples = 0..data.times().len() as u32;
        let teleports = samples.filter(|&sample| data.is_teleport(sample as usize)).collect();
        Self { headings: Headings::new(&data), teleports, data }
    }

    /// Returns an agent's figure, which has no value yet, or `None` while the agent is absent.
    pub fn figure(&self, index: usize, time: f64) -> Option<(Figure, State)> {
        let (agent, state) = (&self.data.agents()[index], self.data.state_at(index, time)?);
        let vehicle = vehicle_of(agent.kind());
        // A vehicle's recorded heading is that of its body. A person's is too unsteady to show.
        let recorded = state.heading.filter(|_| vehicle.is_some());
        let heading = recorded.or_else(|| self.headings.at(index, time)).or(state.heading);
        let figure = Figure {
            id: index as u64,
            vehicle,
            position: position_of(&state),
            heading: heading.unwrap_or(-FRAC_PI_2),
            speed: self.speed(index, time, &state),
            height: agent.height(),
            value: f64::NAN,
            is_riding: state.hidden,
        };
        Some((figure, state))
    }

    /// Counts the teleports up to a sample. Two samples of an agent have the same count unless it
    /// jumps between them.
    pub fn leg(&self, sample: usize) -> usize {
        self.teleports.partition_point(|&jump| jump as usize <= sample)
    }

    /// Returns the times between which an agent moves without a jump, around one of its samples.
    fn leg_span(&self, index: usize, sample: usize) -> [f64; 2] {
        let (samples, leg) = (self.data.agents()[index].samples(), self.leg(sample));
        let first = leg.checked_sub(1).map_or(0, |jump| self.teleports[jump] as usize);
        let end = self.teleports.get(leg).map_or(usize::MAX, |&jump| jump as usize);
        [first.max(samples.start), end.min(samples.end) - 1].map(|at| self.data.times()[at])
    }

    /// Returns metres a second over the ground. A jump adds nothing to it.
    pub fn speed(&self, index: usize, time: f64, state: &State) -> f32 {
        let [first, last] = self.leg_span(index, state.sample);
        let over = |seconds: f64| {
            let from = (time - 0.5 * seconds).min(last - seconds).max(first);
            let to = (from + seconds).min(last);
            let [start, end] = [from, to].map(|time| self.data.state_at(index, time));
            let metres = start?.position.distance(end?.position);
            (to > from).then(|| metres / (to - from) as f32)
        };
        let speed = over(SPEED_WINDOW).unwrap_or(0.0);
        let brief = f64::from(LONGEST_WINDOW / speed);
        if brief < SPEED_WINDOW { over(brief).unwrap_or(speed) } else { speed }
    }

    /// Returns an agent's mean position around a time, for a camera that must not sway with it.
    /// Outside its span, that is where it first or last is.
    pub fn steady_position(&self, index: usize, time: f64) -> Vec3 {
        let (first, last) = self.data.agents()[index].span();
        let time = time.clamp(first, last);
        let Some(state) = self.data.state_at(index, time) else { return Vec3::ZERO };
        let [first, last] = self.leg_span(index, state.sample);
        let reach = (0.5 * SPEED_WINDOW).min(time - first).min(last - time).max(0.0);
        let times = (-4..=4).map(|step| time + reach * f64::from(step) / 4.0);
        let states = times.map(|time| self.data.state_at(index, time).unwrap_or(state));
        states.map(|state| position_of(&state)).sum::<Vec3>() / 9.0
    }
}

pub(super) fn position_of(state: &State) -> Vec3 {
    raise(state.position, state.elevation)
}

fn vehicle_of(kind: Kind) -> Option<Vehicle> {
    match kind {
        Kind::Person => None,
        Kind::Bicycle => Some(Vehicle::Bicycle),
        Kind::Bus => Some(Vehicle::Bus),
        Kind::Truck => Some(Vehicle::Lorry),
        _ => Some(Vehicle::Car),
    }
}
