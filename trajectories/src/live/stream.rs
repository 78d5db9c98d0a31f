//! A live run from its first agent on, which fixes the origin and what it is coloured by.

use throng::Orbit;
use throng::glam::{DVec2, Vec2};
use throng_trajectory_reader::{ReadOptions, Table, Trajectories, Unit};

use super::coloring::{Coloring, Source};
use super::tick::Tick;
use super::tracks::{Sighting, Tracks};
use crate::color::density::Density;
use crate::error::ShowError;
use crate::options::{Options, People};
use crate::plot::Plot;

/// When agents leave the frame, it grows past them by this share of its size.
const GROWTH: f32 = 0.15;
/// A live trail lasts at most this many seconds, which bounds the past that is kept.
const LONGEST_TRAIL: f64 = 600.0;

pub(super) struct Stream {
    pub plot: Plot,
    coloring: Coloring,
    tracks: Tracks,
    density: Density,
    sightings: Vec<Sighting>,
    first_time: f64,
    shown_time: f64,
    /// These are the box around every position so far, and the one that the camera frames.
    seen: Option<(Vec2, Vec2)>,
    framed: Option<(Vec2, Vec2)>,
    /// The camera moves towards this when the frame has grown.
    goal: Orbit,
}

impl Stream {
    pub fn new(options: &Options, first: &Tick<'_>) -> Result<Self, ShowError> {
        let coloring = Coloring::new(options, first)?;
        let near = first.placed().next().map(|(_, at)| at);
        let near = options.bounds.map(|[min, _]| min.into()).or(near).unwrap_or(DVec2::ZERO);
        // Geometry is read on the axes of some trajectories, and one sample is enough to give those.
        let table = Table::new().integers("id", vec![0]).numbers("time", vec![0.0]);
        let table = table.numbers("x", vec![near.x]).numbers("y", vec![near.y]);
        let axes = Trajectories::from_table(&table, &ReadOptions::new().unit(Unit::Metres))?;
        let mut options = options.clone();
        if coloring.source != Source::Nothing {
            options.people.get_or_insert(People::Mannequins);
        }
        let plot = Plot::new(&options, axes.origin(), options.geometry_for(&axes)?.as_ref())?;
        Ok(Self {
            plot,
            coloring,
            tracks: Tracks::default(),
            density: Density::default(),
            sightings: Vec::new(),
            first_time: first.time,
            shown_time: f64::NEG_INFINITY,
            seen: None,
            framed: None,
            goal: Orbit::default(),
        })
    }

    pub fn add(&mut self, tick: &Tick<'_>) -> Result<(), ShowError> {
        self.coloring.accept(tick)?;
        self.sightings.clear();
        self.sightings.extend(tick.placed().map(|(index, at)| Sighting {
            id: tick.ids[index],
            position: (at - self.plot.origin).as_vec2(),
            value: self.coloring.value(tick, index),
            height: tick.height(index),
        }));
        let boxes = self.sightings.iter().map(|seen| (seen.position, seen.position));
        self.seen = boxes.chain(self.seen).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let seen = self.seen.unwrap_or_default();
        let asked = self.plot.options.bounds_from(self.plot.origin);
        let (min, max) = asked.unwrap_or(seen);
        self.tracks.add(tick.time, &self.sightings, max - min, self.trail_seconds());

        self.list_figures(tick.time);
        let Plot { figures, options, .. } = &self.plot;
        if let Some(scale) = self.coloring.rescale(figures, self.plot.scale(), options) {
            self.plot.set_scale(scale);
        }
        self.frame((min, max), asked.is_none() && !self.plot.has_geometry())
    }

    /// Frames a box anew if it has outgrown the frame. A `loose` frame leaves room to grow.
    fn frame(&mut self, (min, max): (Vec2, Vec2), loose: bool) -> Result<(), ShowError> {
        let first = self.framed.is_none();
        let (low, high) = self.framed.unwrap_or((Vec2::INFINITY, Vec2::NEG_INFINITY));
        if min.cmpge(low).all() && max.cmple(high).all() {
            return Ok(());
        }
        let margin = f32::from(loose && !first) * GROWTH * (max - min).max_element();
        let framed = (
            Vec2::select(min.cmplt(low), min - margin, low),
            Vec2::select(max.cmpgt(high), max + margin, high),
        );
        self.goal = self.plot.frame(framed, 0.0)?;
        self.framed = Some(framed);
        if first {
            self.plot.orbit = self.goal;
            // The camera must not swing round when the field changes shape.
            self.plot.options.azimuth = Some(self.goal.yaw.to_degrees().into());
        }
        Ok(())
    }

    /// Shows a time between the last two ticks. The camera moves `share` of the way to its goal.
    pub fn show(&mut self, time: f64, share: f32) -> Result<(), ShowError> {
        if time < std::mem::replace(&mut self.shown_time, time) {
            self.plot.crowd.restart();
        }
        self.list_figures(time);
        let (seconds, by_speed) = (self.trail_seconds(), self.coloring.source == Source::Speed);
        self.tracks.trails(time, seconds, by_speed, &mut self.plot.segments);
        let orbit = &mut self.plot.orbit;
        orbit.target = orbit.target.lerp(self.goal.target, share);
        orbit.distance += (self.goal.distance - orbit.distance) * share;
        self.follow();
        self.plot.show(time, time - self.first_time)
    }

    /// Aims the camera at the agent that the options name, while it is there.
    fn follow(&mut self) {
        let Some(id) = self.plot.options.follow.as_ref().and_then(|id| id.parse().ok()) else {
            return;
        };
        if let Some(figure) = self.plot.figures.iter().find(|figure| figure.id == id) {
            let feet = figure.position;
            self.plot.close_in_on(id, false);
            self.plot.aim_at(feet);
            self.goal = self.plot.orbit;
        }
    }

    fn list_figures(&mut self, time: f64) {
        self.tracks.figures(time, self.coloring.source == Source::Speed, &mut self.plot.figures);
        if self.coloring.source == Source::Density {
            self.density.measure(&mut self.plot.figures);
        }
    }

    fn trail_seconds(&self) -> f64 {
        self.plot.options.trails.min(LONGEST_TRAIL)
    }
}
