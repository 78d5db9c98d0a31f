//! Finds which of a table's columns hold the id, the time and the position, from their names.

use crate::error::{Error, Setting, excerpt};
use crate::limits;
use crate::options::Unit;
use crate::trajectories::Format;

// Each list holds keys, the best first.
const ID: &str = "id agentid persid personid pedestrianid pedid trackid trajectoryid trajid uniqueid objectid \
    vehicleid vehid entityid particleid occupantid userid agent person pedestrian ped track particle who uid pid name";
const TIME: &str =
    "time t simtime timesteptime simulationtime simsec seconds secs sec timestamp datetime times";
const FRAME: &str = "frame frameid fr framenumber framenum frameno frameindex frameidx frames step tick timestep ticks steps";
const PLANAR: &str = "x,y posx,posy xpos,ypos positionx,positiony xposition,yposition startx,starty xest,yest \
    xcenter,ycenter centerx,centery xcoord,ycoord coordx,coordy xcoordinate,ycoordinate xcor,ycor px,py \
    easting,northing east,north localx,localy worldx,worldy globalx,globaly locationx,locationy agentx,agenty \
    personx,persony vehiclex,vehicley";
const GEOGRAPHIC: &str = "lon,lat lng,lat long,lat longitude,latitude";
const PAIR: &str = "pos position xy coordinate coordinates coords location point geometry cell";
const SUMO_PREFIXES: [&str; 3] = ["vehicle_", "person_", "timestep_"];

/// A column's name, taken apart.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    /// The name as written, less its unit.
    pub(crate) text: String,
    /// The lower-case letters and digits of `text`.
    pub(crate) key: String,
    pub(crate) unit: Option<String>,
}

impl Name {
    /// Reads `x`, `x/m`, `X [cm]`, `x (m)`, `x_mm` or Vadere's `startX-PID1`.
    pub(crate) fn parse(written: &str) -> Self {
        let written = written.replace(char::is_control, " ");
        let written = written.trim();
        let processor = written.to_ascii_lowercase().rfind("-pid");
        let written = &written[..processor.unwrap_or(written.len())];
        let suffix = || {
            let (text, unit) = written.rsplit_once(['_', ' '])?;
            let known =
                ["m", "cm", "mm", "ft", "px", "s", "ms", "us", "ns", "sec", "seconds", "deg"];
            known
                .contains(&unit.to_lowercase().as_str())
                .then(|| (text.trim_end_matches(" in"), unit))
        };
        let (text, unit) =
            written.split_once(['[', '(', '/']).or_else(suffix).unwrap_or((written, ""));
        let key = text
            .chars()
            .filter(|letter| letter.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect();
        let mut name = Self { text: text.trim().to_owned(), key, unit: None };
        name.set_unit(unit);
        name
    }

    pub(crate) fn set_unit(&mut self, unit: &str) {
        let unit = unit.trim_matches(|letter| "[]() ".contains(letter));
        let unit = unit.strip_prefix("in ").unwrap_or(unit);
        if !unit.is_empty() && unit != "-" {
            self.unit = Some(unit.to_owned());
        }
    }

    /// The column's unit, if it has one that is a known length.
    pub(crate) fn length_unit(&self) -> Option<Unit> {
        self.unit.as_ref()?.parse().ok()
    }
}

/// Where a row's position is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Position {
    Planar(usize, usize),
    Geographic(usize, usize),
    /// Both coordinates are in one cell.
    Pair(usize),
}

impl Position {
    pub(crate) fn columns(self) -> [usize; 2] {
        match self {
            Self::Planar(x, y) | Self::Geographic(x, y) => [x, y],
            Self::Pair(both) => [both, both],
        }
    }
}

/// The columns that tell SUMO's persons from its vehicles.
#[derive(Clone, Debug, Default)]
pub(crate) struct SumoColumns {
    /// For each `vehicle_` column and its `person_` twin, the one that is read and the one that stands in for it.
    pub(crate) twins: Vec<(usize, usize)>,
    pub(crate) person_id: Option<usize>,
    pub(crate) tag: Option<usize>,
    pub(crate) lane: Option<usize>,
    pub(crate) edge: Option<usize>,
    pub(crate) vehicle_type: Option<usize>,
}

/// What each column of a table is for.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub(crate) names: Vec<Name>,
    pub(crate) format: Format,
    pub(crate) id: usize,
    pub(crate) clock: usize,
    pub(crate) counts_frames: bool,
    pub(crate) position: Position,
    /// The time, x and y at which a footstep ends.
    pub(crate) step_end: Option<[usize; 3]>,
    pub(crate) sumo: SumoColumns,
}

impl Layout {
    /// Finds the columns. `has_rate` says that the user gave a rate, which makes frames win over times.
    pub(crate) fn new(
        written: &[impl AsRef<str>],
        format: Format,
        has_rate: bool,
    ) -> Result<Self, Error> {
        if written.len() > limits::COLUMNS {
            return Err(Error::past_limit(limits::COLUMNS, "columns"));
        }
        let mut names: Vec<_> = written.iter().map(|name| Name::parse(name.as_ref())).collect();
        let has = |keys: &str| keys.split(' ').all(|key| names.iter().any(|name| name.key == key));
        let format = if has("timesteptime") || has("time id x y angle type speed pos slope") {
            Format::Sumo
        } else if has("pedestrianid simtime startx starty") {
            Format::Vadere
        } else if has("t id name active x y z") {
            Format::Pathfinder
        } else {
            format
        };
        let sumo = if format == Format::Sumo {
            strip_sumo_prefixes(&mut names)
        } else {
            SumoColumns::default()
        };

        let find = |keys| column_of(&names, keys);
        let find_two = |pairs: &'static str| {
            pairs
                .split_whitespace()
                .filter_map(|pair| pair.split_once(','))
                .find_map(|(x, y)| find(x).zip(find(y)))
        };
        let missing = |what: &str| {
            let list: Vec<_> = written.iter().map(AsRef::as_ref).collect();
            Error::needs(
                Setting::Columns,
                format!("No column holds {what} among `{}`.", excerpt(&list.join(", "))),
            )
        };
        let position = (find_two(PLANAR).map(|(x, y)| Position::Planar(x, y)))
            .or_else(|| find_two(GEOGRAPHIC).map(|(x, y)| Position::Geographic(x, y)))
            .or_else(|| find(PAIR).map(Position::Pair))
            .ok_or_else(|| missing("the positions, `x` and `y`,"))?;
        let id = find(ID).ok_or_else(|| missing("the agents' `id`"))?;
        let (time, frame) = (find(TIME), find(FRAME));
        let clock = if has_rate { frame.or(time) } else { time.or(frame) };
        let clock = clock.ok_or_else(|| missing("the `time` or the `frame`"))?;
        let step_end = match (find("endtime"), find_two("endx,endy")) {
            (Some(time), Some((x, y))) if format == Format::Vadere => Some([time, x, y]),
            _ => None,
        };
        for column in [id, clock].into_iter().chain(position.columns()) {
            if names.iter().filter(|name| name.key == names[column].key).count() > 1 {
                let cause =
                    format!("More than one column is named `{}`.", excerpt(&names[column].text));
                return Err(Error::needs(Setting::Columns, cause));
            }
        }
        Ok(Self {
            format,
            id,
            clock,
            counts_frames: Some(clock) == frame,
            position,
            step_end,
            sumo,
            names,
        })
    }

    /// The columns that every sample needs.
    pub(crate) fn required(&self) -> [usize; 4] {
        let [x, y] = self.position.columns();
        [self.id, self.clock, x, y]
    }

    pub(crate) fn is_extra(&self, column: usize) -> bool {
        !(self.names[column].key.is_empty()
            || self.required().contains(&column)
            || self.step_end.is_some_and(|end| end.contains(&column))
            || self.sumo.tag == Some(column))
    }
}

fn column_of(names: &[Name], keys: &str) -> Option<usize> {
    keys.split_whitespace().find_map(|key| names.iter().position(|name| name.key == key))
}

/// Gives SUMO's CSV columns the names of the attributes in its XML.
fn strip_sumo_prefixes(names: &mut [Name]) -> SumoColumns {
    let mut sumo =
        SumoColumns { person_id: column_of(names, "personid"), ..SumoColumns::default() };
    for column in 0..names.len() {
        let Name { text, unit, .. } = &names[column];
        let lower = text.to_ascii_lowercase().replace(' ', "_");
        let Some(prefix) = SUMO_PREFIXES.iter().find(|prefix| lower.starts_with(*prefix)) else {
            continue;
        };
        let mut name = Name { unit: unit.clone(), ..Name::parse(&text[prefix.len()..]) };
        if let Some(twin) = column_of(&names[..column], &name.key) {
            sumo.twins.push((twin, column));
            name.key.clear();
        }
        names[column] = name;
    }
    let [tag, lane, edge, vehicle_type] =
        ["tag", "lane", "edge", "type"].map(|key| column_of(names, key));
    SumoColumns { tag, lane, edge, vehicle_type, ..sumo }
}
