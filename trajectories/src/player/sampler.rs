//! Lists the figures and the trails of a recorded run at any time.

use std::sync::Arc;

use throng_trajectory_reader::Trajectories;

use super::motion::{Motion, position_of};
use super::quantity::Quantity;
use crate::color::density::Density;
use crate::color::scale::{ColorScale, Domain, range_from_zero};
use crate::error::ShowError;
use crate::figure::Figure;
use crate::options::Options;
use crate::plot::trails::{Segment, TrailPoint, TrailTimes};

/// A run is surveyed at this many evenly spread moments.
const MOMENTS: u32 = 41;
/// A survey of speeds or densities skips moments so as to measure about this many.
const SURVEYED_VALUES: usize = 200_000;
/// A moment counts as busy if it has this share of the largest crowd.
const BUSY: f64 = 0.8;

#[derive(Debug)]
pub(super) struct Sampler {
    pub motion: Motion,
    pub quantity: Option<Quantity>,
    /// At this time the crowd is large and under way.
    pub busy_time: f64,
    largest_crowd: usize,
    trail_times: TrailTimes,
    density: Density,
    present: Vec<usize>,
}

impl Sampler {
    pub fn new(data: Arc<Trajectories>, options: &Options) -> Result<Self, ShowError> {
        let find = |name: &String| Quantity::find(name, &data, options);
        let quantity = options.color.as_ref().map(find).transpose()?;
        let mut present = Vec::new();
        let mut count = |start: f64, end: f64| {
            data.present_during(start, end, &mut present);
            present.len()
        };
        let crowds: Vec<(f64, usize)> = moments(&data).map(|at| (at, count(at, at))).collect();
        let (busy_time, largest_crowd) = busy_moment(&crowds);
        let seconds = options.trails.min(data.span().1 - data.span().0);
        let trails = moments(&data).step_by(8).map(|at| count(at - seconds, at)).max();
        let trail_times = TrailTimes::new(seconds, trails.unwrap_or(0).max(largest_crowd));
        let (motion, density) = (Motion::new(data), Density::default());
        Ok(Self { motion, quantity, busy_time, largest_crowd, trail_times, density, present })
    }

    /// Returns the colour scale for the whole run, so that a colour means the same in every frame.
    pub fn scale(&mut self, options: &Options) -> Option<ColorScale> {
        let (data, quantity) = (self.motion.data.clone(), self.quantity.as_ref()?);
        let label = options.color_label.clone().unwrap_or_else(|| quantity.label(&data));
        let domain = match (quantity.domain(&data), options.color_range) {
            (Some(categories @ Domain::Categories(_)), _) => categories,
            (_, Some(range)) => Domain::Range(range),
            (Some(range), None) => range,
            (None, None) => Domain::Range(self.survey_range(&data)),
        };
        Some(ColorScale::new(label, domain, options.color_map))
    }

    fn survey_range(&mut self, data: &Trajectories) -> [f64; 2] {
        let stride = (self.largest_crowd * MOMENTS as usize).div_ceil(SURVEYED_VALUES).clamp(1, 20);
        let (mut figures, mut values) = (Vec::new(), Vec::new());
        for time in moments(data).step_by(stride).chain([self.busy_time]) {
            self.figures(time, &mut figures);
            values.extend(figures.iter().map(|figure| figure.value));
        }
        range_from_zero(&mut values)
    }

    /// Replaces `figures` with those at `time`.
    pub fn figures(&mut self, time: f64, figures: &mut Vec<Figure>) {
        self.motion.data.present_at(time, &mut self.present);
        figures.clear();
        figures.extend(self.present.iter().filter_map(|&agent| {
            let (figure, state) = self.motion.figure(agent, time)?;
            let value = match &self.quantity {
                Some(Quantity::Speed) => figure.speed.into(),
                Some(quantity) => quantity.value(&self.motion, agent, time, &state),
                None => f64::NAN,
            };
            Some(Figure { value, ..figure })
        }));
        if self.quantity == Some(Quantity::Density) {
            self.density.measure(figures);
        }
    }

    /// Replaces `segments` with the trails at `time`, which outlast their agents. A trail shows the
    /// value that its agent had there. Past densities are not kept, so it then has none.
    pub fn trails(&mut self, time: f64, segments: &mut Vec<Segment>) {
        segments.clear();
        let Self { motion, quantity, trail_times, present, .. } = self;
        if trail_times.seconds == 0.0 {
            return;
        }
        motion.data.present_during(time - trail_times.seconds, time, present);
        for &agent in present.iter() {
            let point_at = |time: f64| {
                let state = motion.data.state_at(agent, time).filter(|state| !state.hidden)?;
                let value = quantity.as_ref().map(|q| q.value(motion, agent, time, &state));
                let (position, leg) = (position_of(&state), motion.leg(state.sample));
                Some(TrailPoint { position, leg, value: value.unwrap_or(f64::NAN) })
            };
            trail_times.trace(time, motion.data.agents()[agent].span().into(), point_at, segments);
        }
    }
}

fn moments(data: &Trajectories) -> impl Iterator<Item = f64> + use<> {
    let (first, last) = data.span();
    (0..MOMENTS)
        .map(move |moment| first + (last - first) * f64::from(moment) / f64::from(MOMENTS - 1))
}

/// Returns the middle one of the busy moments, and the size of the largest crowd.
fn busy_moment(crowds: &[(f64, usize)]) -> (f64, usize) {
    let largest = crowds.iter().map(|&(_, crowd)| crowd).max().unwrap_or(0);
    let busy: Vec<_> = crowds.iter().filter(|(_, n)| *n as f64 >= BUSY * largest as f64).collect();
    (busy[busy.len() / 2].0, largest)
}
