//! Trajectories as they are kept once read: one array for each quantity, sorted by agent and then by time.

use std::f32::consts::{PI, TAU};
use std::fmt;

use glam::{DVec2, Vec2};

use crate::agent::{Agent, Kind};
use crate::column::Column;
use crate::geometry::Geometry;
use crate::layout::Name;
use crate::presence::Presence;
use crate::projection::Axes;

/// How many seconds before its first sample and after its last an agent is still present.
pub const TIME_TOLERANCE: f64 = 0.001;

/// Where trajectories came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Columns in memory.
    Table,
    /// Delimited text, such as CSV.
    Delimited,
    /// The text of PeTrack and the Jülich data archive.
    Juelich,
    /// JuPedSim's SQLite database.
    JuPedSim,
    /// Vadere's footsteps.
    Vadere,
    /// SUMO's floating car data, as XML or CSV. A vehicle's position is the middle of its front bumper.
    Sumo,
    /// Pathfinder's CSV.
    Pathfinder,
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Table => "columns in memory",
            Self::Delimited => "delimited text",
            Self::Juelich => "Jülich or PeTrack text",
            Self::JuPedSim => "JuPedSim's SQLite",
            Self::Vadere => "Vadere's footsteps",
            Self::Sumo => "SUMO's floating car data",
            Self::Pathfinder => "Pathfinder's CSV",
        })
    }
}

/// An agent at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct State {
    /// Metres from [`Trajectories::origin`].
    pub position: Vec2,
    /// Metres above the lowest floor in the data.
    pub elevation: f32,
    /// The recorded heading, in radians anticlockwise from the x axis.
    pub heading: Option<f32>,
    /// The last sample at or before this time, which is the one to look up in a [`Column`].
    pub sample: usize,
    /// The agent jumps to its next sample, and so waits at this one until then.
    pub before_teleport: bool,
    /// The agent rides in a vehicle, and should not be drawn.
    pub hidden: bool,
}

/// The recorded movement of a set of agents. There is at least one agent, and every time and position is finite.
///
/// Positions are in metres, with x to the east and y to the north, and are recentred so that `f32` holds map
/// coordinates. Times are in seconds on the file's own clock. An agent is named by its index in
/// [`agents`](Self::agents), and a method panics if it is given an index that is out of range.
#[derive(Clone, Debug)]
pub struct Trajectories {
    pub(crate) format: Format,
    pub(crate) agents: Vec<Agent>,
    pub(crate) times: Vec<f64>,
    pub(crate) positions: Vec<Vec2>,
    pub(crate) elevations: Option<Vec<f32>>,
    pub(crate) headings: Option<Vec<f32>>,
    pub(crate) teleports: Vec<bool>,
    /// Empty where nobody rides.
    pub(crate) hidden: Vec<bool>,
    pub(crate) columns: Vec<Column>,
    pub(crate) axes: Axes,
    pub(crate) bounds: (Vec2, Vec2),
    pub(crate) span: (f64, f64),
    pub(crate) rate: Option<f64>,
    pub(crate) presence: Presence,
    pub(crate) geometry: Option<Geometry>,
    pub(crate) assumptions: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

impl Trajectories {
    /// The format that the data was found to have.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Every agent, sorted by id, so the order of the file's rows makes no difference.
    pub fn agents(&self) -> &[Agent] {
        &self.agents
    }

    /// The agent with this id. Where a person and a vehicle share it, that is the person, and `vehicle:ID`
    /// finds the vehicle. It looks through every agent.
    pub fn find(&self, id: &str) -> Option<usize> {
        let named = |agent: &Agent, id: &str| agent.id.to_string() == id;
        self.agents.iter().position(|agent| named(agent, id)).or_else(|| {
            let id = id.strip_prefix("vehicle:")?;
            self.agents.iter().position(|agent| agent.kind != Kind::Person && named(agent, id))
        })
    }

    /// Every sample's time. [`Agent::samples`] says which are whose.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// Every sample's position, in metres from [`origin`](Self::origin).
    pub fn positions(&self) -> &[Vec2] {
        &self.positions
    }

    /// Every sample's floor, in metres above the lowest one, where the data has floors at different heights.
    pub fn elevations(&self) -> Option<&[f32]> {
        self.elevations.as_deref()
    }

    /// Every sample's recorded heading, in radians anticlockwise from the x axis. It is NaN where a sample has none.
    pub fn headings(&self) -> Option<&[f32]> {
        self.headings.as_deref()
    }

    /// Whether the agent jumped to this sample from its previous one, as it does across a wrapped field.
    pub fn is_teleport(&self, sample: usize) -> bool {
        self.teleports[sample]
    }

    /// Whether the agent rides in a vehicle at this sample.
    pub fn is_hidden(&self, sample: usize) -> bool {
        !self.hidden.is_empty() && self.hidden[sample]
    }

    /// The extra columns, in the file's order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The extra column with this name, in any letter case, and with or without its unit.
    pub fn column(&self, name: &str) -> Option<&Column> {
        let exact = self.columns.iter().find(|column| column.name == name);
        exact.or_else(|| {
            let Name { text, unit, .. } = Name::parse(name);
            self.columns.iter().find(|column| {
                column.name.eq_ignore_ascii_case(name)
                    || (column.name.eq_ignore_ascii_case(&text) && column.unit == unit)
            })
        })
    }

    /// The point that positions are measured from, in whole metres on the file's axes. It is near the middle
    /// of the data. Longitude and latitude become metres east and north of the data's south-west corner.
    pub fn origin(&self) -> DVec2 {
        self.axes.origin
    }

    /// A recentred position as metres on the file's axes.
    pub fn on_file_axes(&self, position: Vec2) -> DVec2 {
        self.axes.origin + position.as_dvec2()
    }

    /// The least and the greatest corner of the box around all positions.
    pub fn bounds(&self) -> (Vec2, Vec2) {
        self.bounds
    }

    /// The first and the last time.
    pub fn span(&self) -> (f64, f64) {
        self.span
    }

    /// The frames a second, where the data counts frames.
    pub fn rate(&self) -> Option<f64> {
        self.rate
    }

    /// The geometry that the file itself holds, as JuPedSim's does.
    pub fn geometry(&self) -> Option<&Geometry> {
        self.geometry.as_ref()
    }

    /// What was taken for granted because the data does not say, as whole sentences.
    pub fn assumptions(&self) -> &[String] {
        &self.assumptions
    }

    /// What was dropped or overridden, as whole sentences.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Replaces the contents of `agents` with those that are present at `time`, in order of their first samples.
    /// The cost depends on how many they are, and not on where in the file the time is.
    pub fn present_at(&self, time: f64, agents: &mut Vec<usize>) {
        self.present_during(time, time, agents);
    }

    /// Like [`present_at`](Self::present_at), for agents that are present at any time from `start` to `end`.
    pub fn present_during(&self, start: f64, end: f64, agents: &mut Vec<usize>) {
        agents.clear();
        self.presence.overlapping(start - TIME_TOLERANCE, end + TIME_TOLERANCE, agents);
    }

    /// Where an agent is at `time`, by linear interpolation, or `None` outside its span. It costs a binary
    /// search of that agent's samples.
    pub fn state_at(&self, agent: usize, time: f64) -> Option<State> {
        let agent = &self.agents[agent];
        if !(agent.span.0 <= time + TIME_TOLERANCE && agent.span.1 >= time - TIME_TOLERANCE) {
            return None;
        }
        let samples = agent.samples();
        let reached = self.times[samples.clone()].partition_point(|&sampled| sampled <= time);
        let mut sample = samples.start + reached.saturating_sub(1);
        let following = |sample: usize| (sample + 1).min(samples.end - 1);
        // A time that was rounded to just short of a jump means the far side of the jump.
        if self.teleports[following(sample)]
            && self.times[following(sample)] - time <= TIME_TOLERANCE
        {
            sample = following(sample);
        }
        let next = following(sample);
        let before_teleport = next != sample && self.teleports[next];
        let fraction = if next == sample || before_teleport {
            0.0
        } else {
            ((time - self.times[sample]) / (self.times[next] - self.times[sample])).max(0.0) as f32
        };
        let heading = self.headings.as_ref().map(|headings| {
            let turn = (headings[next] - headings[sample] + PI).rem_euclid(TAU) - PI;
            headings[sample] + if turn.is_nan() { 0.0 } else { turn * fraction }
        });
        let elevation =
            |floors: &Vec<f32>| floors[sample] + (floors[next] - floors[sample]) * fraction;
        Some(State {
            position: self.positions[sample]
                + (self.positions[next] - self.positions[sample]) * fraction,
            elevation: self.elevations.as_ref().map_or(0.0, elevation),
            heading: heading.filter(|heading| !heading.is_nan()),
            sample,
            before_teleport,
            hidden: self.is_hidden(sample),
        })
    }
}
